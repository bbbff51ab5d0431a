//! needs: Element Value
//! provides: enter leave native_inclusive native_exclusive native_reduce

// Between the caller's type and the form in which it is held. The compiler replaces these bodies.

fn enter(element: Element) -> Value { return Value(); }
fn leave(value: Value) -> Element { return Element(); }

// Only if NATIVE: the wave's own instructions.
fn native_inclusive(value: Value) -> Value { return Value(); }
fn native_exclusive(value: Value) -> Value { return Value(); }
fn native_reduce(value: Value) -> Value { return Value(); }
