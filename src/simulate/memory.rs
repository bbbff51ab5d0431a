//! Buffers and workgroup memory, with enough of their history to find races and to give stale values.

use std::collections::HashMap;
use std::fmt;

use naga::{AtomicFunction, GlobalVariable, Handle, Scalar, SubgroupOperation};

use crate::interpret::{Number, combine, describe_undefined, is_undefined};

/// This holds a workgroup, a thread in it, and how many barriers for this kind of memory they have passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Access(u64);

impl Access {
    const NONE: Self = Self(u64::MAX);
    const EPOCH: u64 = (1 << 30) - 1;

    pub fn new(group: u32, thread: usize, epoch: u32) -> Self {
        Self(u64::from(group) << 40 | (thread as u64) << 30 | u64::from(epoch) & Self::EPOCH)
    }

    fn group(self) -> u64 {
        self.0 >> 40
    }

    /// Nothing orders two workgroups within a dispatch, and only a barrier orders two threads.
    fn is_unordered_with(self, other: Self) -> bool {
        let same_epoch = (self.0 ^ other.0) & Self::EPOCH == 0;
        self != Self::NONE && self != other && (same_epoch || self.group() != other.group())
    }
}

impl fmt::Display for Access {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "thread {} of workgroup {}", self.0 >> 30 & 1023, self.group())
    }
}

#[derive(Clone, Copy)]
struct History {
    writer: Access,
    /// These are the latest, and one that is unordered with it. A write races with some read only if with one of these.
    readers: [Access; 2],
}

const UNTOUCHED: History = History { writer: Access::NONE, readers: [Access::NONE; 2] };

#[derive(Clone)]
pub struct Variable<'a> {
    pub name: &'a str,
    /// This says whether each workgroup has one of its own, which starts out undefined.
    pub is_shared: bool,
    values: Vec<Number>,
    /// This is empty if it can't be written.
    histories: Vec<History>,
}

impl<'a> Variable<'a> {
    pub fn shared(name: &'a str, len: usize) -> Self {
        Self { name, is_shared: true, values: vec![0; len], histories: vec![UNTOUCHED; len] }
    }

    pub fn buffer(name: &'a str, values: Vec<Number>, is_writable: bool) -> Self {
        let histories = vec![UNTOUCHED; if is_writable { values.len() } else { 0 }];
        Self { name, is_shared: false, values, histories }
    }

    /// An error continues a sentence that starts with the thread.
    pub fn read(&mut self, at: usize, by: Access, is_atomic: bool) -> Result<Number, String> {
        let value = *self.values.get(at).ok_or_else(|| self.out_of_bounds("reads", at))?;
        let Some(History { writer, readers }) = self.histories.get_mut(at) else { return Ok(value) };
        if self.is_shared && *writer == Access::NONE {
            return Err(format!("reads scalar {at} of `{}`, which nothing has written", self.name));
        } else if is_atomic {
            return Ok(value);
        } else if writer.is_unordered_with(by) {
            return Err(format!("reads scalar {at} of `{}` in a data race with a write by {writer}", self.name));
        }
        let is_foreign = |reader: Access| reader != Access::NONE && reader.group() != by.group();
        if readers[0].is_unordered_with(by) && !is_foreign(readers[1]) {
            readers[1] = readers[0];
        }
        readers[0] = by;
        Ok(value)
    }

    pub fn write(&mut self, at: usize, value: Number, by: Access, is_atomic: bool) -> Result<(), String> {
        let history = *self.histories.get(at).ok_or_else(|| self.out_of_bounds("writes", at))?;
        if is_undefined(value) {
            return Err(format!("writes {} to scalar {at} of `{}`", describe_undefined(value), self.name));
        }
        let earlier = [("write", history.writer), ("read", history.readers[0]), ("read", history.readers[1])];
        if let Some((kind, other)) = earlier.into_iter().find(|(_, other)| !is_atomic && other.is_unordered_with(by)) {
            return Err(format!("writes scalar {at} of `{}` in a data race with a {kind} by {other}", self.name));
        }
        (self.values[at], self.histories[at].writer) = (value, by);
        Ok(())
    }

    fn out_of_bounds(&self, verb: &str, at: usize) -> String {
        format!("{verb} word {at} of `{}`, which is out of bounds for {} words", self.name, self.values.len())
    }
}

pub fn updated(function: AtomicFunction, scalar: Scalar, old: Number, operand: Number) -> Number {
    let with = |operation| combine(operation, scalar, old, operand);
    match function {
        AtomicFunction::Add => with(SubgroupOperation::Add),
        AtomicFunction::Subtract if is_undefined(operand) => operand,
        AtomicFunction::Subtract => combine(SubgroupOperation::Add, scalar, old, operand.wrapping_neg()),
        AtomicFunction::And => with(SubgroupOperation::And),
        AtomicFunction::ExclusiveOr => with(SubgroupOperation::Xor),
        AtomicFunction::InclusiveOr => with(SubgroupOperation::Or),
        AtomicFunction::Min => with(SubgroupOperation::Min),
        AtomicFunction::Max => with(SubgroupOperation::Max),
        AtomicFunction::Exchange { .. } => operand,
    }
}

pub type Word = (Handle<GlobalVariable>, usize);

/// For each atomic word in a buffer, this says how many of its changes a workgroup has seen.
pub type Seen = HashMap<Word, usize>;

/// This holds what the workgroups of a dispatch share.
pub struct Memory<'a> {
    pub variables: Vec<Variable<'a>>,
    /// These are the values that each atomic word has had before its present one.
    superseded: HashMap<Word, Vec<Number>>,
    staleness: f32,
}

impl<'a> Memory<'a> {
    pub fn new(variables: Vec<Variable<'a>>, staleness: f32) -> Self {
        Self { variables, superseded: HashMap::new(), staleness }
    }

    pub fn values(&self, variable: Handle<GlobalVariable>) -> &[Number] {
        &self.variables[variable.index()].values
    }

    /// Call this just before an atomic word changes.
    pub fn supersede(&mut self, word: Word, seen: &mut Seen) {
        let Some(&old) = self.values(word.0).get(word.1) else { return };
        let superseded = self.superseded.entry(word).or_default();
        superseded.push(old);
        seen.insert(word, superseded.len());
    }

    /// A relaxed load may give any value that is no older than the last one seen of the same word.
    /// So changes to different words can be seen in any order.
    pub fn stale(&self, word: Word, seen: &mut Seen, random: &mut fastrand::Rng) -> Option<Number> {
        let superseded = self.superseded.get(&word)?;
        let count = seen.entry(word).or_default();
        *count = if random.f32() < self.staleness { random.usize(*count..=superseded.len()) } else { superseded.len() };
        superseded.get(*count).copied()
    }
}
