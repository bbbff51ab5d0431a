// Everything that depends on the element's type or the operator. The compiler replaces these bodies.
//
// `Carry` is the form in which values are combined. It may differ from the form in the buffers.

alias ElementWords = array<u32, ELEMENT_WORDS>;
alias CarryWords = array<u32, CARRY_WORDS>;

fn identity() -> Carry { return Carry(); }
fn combine(earlier: Carry, later: Carry) -> Carry { return Carry(); }

// As `select`, for any `Carry`.
fn choose(if_false: Carry, if_true: Carry, condition: bool) -> Carry { return Carry(); }

fn decode(words: ElementWords) -> Carry { return Carry(); }
fn encode(value: Carry) -> ElementWords { return ElementWords(); }

fn to_words(value: Carry) -> CarryWords { return CarryWords(); }
fn from_words(words: CarryWords) -> Carry { return Carry(); }
