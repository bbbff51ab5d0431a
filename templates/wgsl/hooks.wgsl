// Everything that depends on the element's type or the operator. The compiler replaces these bodies.
//
// `Value` is the form in which elements are combined. It may differ from their form in the buffers.

alias InputWords = array<u32, INPUT_WORDS>;
alias OutputWords = array<u32, OUTPUT_WORDS>;
alias ValueWords = array<u32, VALUE_WORDS>;

fn operate(earlier: Value, later: Value) -> Value { return Value(); }

// As `select`, for any `Value`.
fn pick(if_false: Value, if_true: Value, condition: bool) -> Value { return Value(); }

// Applies the map, if there is one.
fn read_input(words: InputWords, index: u32) -> Value { return Value(); }

fn decode(words: OutputWords) -> Value { return Value(); }
fn encode(value: Value) -> OutputWords { return OutputWords(); }

fn value_to_words(value: Value) -> ValueWords { return ValueWords(); }
fn value_from_words(words: ValueWords) -> Value { return Value(); }
