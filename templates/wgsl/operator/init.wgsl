//! needs: HAS_INIT Value decode init_words operate
//! provides: after_init

fn after_init(value: Value) -> Value {
    if HAS_INIT {
        return operate(decode(init_words()), value);
    } else {
        return value;
    }
}
