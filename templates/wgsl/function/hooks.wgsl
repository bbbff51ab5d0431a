//! needs: Element Value
//! provides: enter leave native_inclusive native_exclusive native_reduce

// These convert between the caller's type and the form in which it is held. The compiler replaces their bodies.

fn enter(element: Element) -> Value { return Value(); }
fn leave(value: Value) -> Element { return Element(); }

// These are the wave's own instructions, which only NATIVE operators have.
fn native_inclusive(value: Value) -> Value { return Value(); }
fn native_exclusive(value: Value) -> Value { return Value(); }
fn native_reduce(value: Value) -> Value { return Value(); }
