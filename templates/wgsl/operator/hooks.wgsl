//! needs: ELEMENT_WORDS VALUE_WORDS Value
//! provides: ElementWords ValueWords operate pick decode encode value_to_words value_from_words

// These hooks hold all that depends on the element's type or the operator. The compiler replaces their bodies.
//
// `Value` is the form in which threads hold elements. It may differ from their form in the buffers.

alias ElementWords = array<u32, ELEMENT_WORDS>;
alias ValueWords = array<u32, VALUE_WORDS>;

fn operate(earlier: Value, later: Value) -> Value { return Value(); }

// This is `select` for any `Value`.
fn pick(if_false: Value, if_true: Value, condition: bool) -> Value { return Value(); }

fn decode(words: ElementWords) -> Value { return Value(); }
fn encode(value: Value) -> ElementWords { return ElementWords(); }

fn value_to_words(value: Value) -> ValueWords { return ValueWords(); }
fn value_from_words(words: ValueWords) -> Value { return Value(); }
