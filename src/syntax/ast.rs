//! Statements as they were written.

use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

pub type Word<'a> = Spanned<&'a str>;

#[derive(Clone, Debug)]
pub struct Statement<'a> {
    pub name: Option<Word<'a>>,
    pub kind: Spanned<Kind>,
    pub operator: Word<'a>,
    pub element: Type<'a>,
    pub clauses: Vec<Spanned<Clause<'a>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    InclusiveScan,
    ExclusiveScan,
    Reduce,
}

/// A name with optional arguments. The length of an array is an argument too.
#[derive(Clone, Debug)]
pub struct Type<'a> {
    pub name: &'a str,
    pub arguments: Vec<Type<'a>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Clause<'a> {
    Workgroup(Word<'a>),
    Strategy(Word<'a>),
    Algorithm(Word<'a>),
    Packed,
    InPlace,
}

impl Clause<'_> {
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Workgroup(_) => "workgroup",
            Self::Strategy(_) => "strategy",
            Self::Algorithm(_) => "algorithm",
            Self::Packed => "packed",
            Self::InPlace => "in_place",
        }
    }
}
