//! needs: EXCLUSIVE Element NATIVE REDUCES among enter leave native_exclusive native_inclusive native_reduce
//! provides: public_call

fn public_call(value: Element) -> Element {
    if !NATIVE {
        return leave(among(enter(value), vec4(0xffffffffu)));
    } else if REDUCES {
        return leave(native_reduce(enter(value)));
    } else if EXCLUSIVE {
        return leave(native_exclusive(enter(value)));
    } else {
        return leave(native_inclusive(enter(value)));
    }
}
