//! needs: Element among enter leave
//! provides: public_call

fn public_call(value: Element, mask: vec4<u32>) -> Element {
    return leave(among(enter(value), mask));
}
