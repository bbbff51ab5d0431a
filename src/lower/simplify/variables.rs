//! What each local variable holds. A store waits here until something needs it to be in the variable.

use std::collections::BTreeMap;

use naga::{Expression, Handle, LocalVariable, Statement, Type};

use super::values::{Scope, Values};
use crate::lower::builder::Value;

pub type Variable = Handle<LocalVariable>;

#[derive(Clone, PartialEq)]
pub enum Contents {
    /// Only the variable has it.
    Unknown,
    Known {
        /// It is the part of `whole` at `path`, for which no expression is made until one is needed.
        whole: Value,
        path: Vec<u32>,
        is_stored: bool,
        /// This tells one assignment from another of the same value.
        assignment: usize,
    },
    Parts(Vec<Contents>),
}

#[derive(Clone)]
pub struct Place {
    pub variable: Variable,
    pub path: Vec<u32>,
}

impl Place {
    pub fn whole(variable: Variable) -> Self {
        Self { variable, path: Vec::new() }
    }

    fn part(&self, index: u32) -> Self {
        Self { variable: self.variable, path: [&self.path[..], &[index]].concat() }
    }

    /// A vector's component may have no type in the module.
    fn ty(&self, values: &Values) -> Option<Handle<Type>> {
        let whole = values.function.local_variables[self.variable].ty;
        self.path.iter().try_fold(whole, |ty, &index| values.composite_part(ty, index))
    }

    fn part_count(&self, values: &Values) -> usize {
        self.ty(values).map_or(0, |ty| values.part_types(&values.module.types[ty].inner).len())
    }
}

impl Contents {
    fn split(&mut self, count: usize) -> &mut Vec<Self> {
        let part = |index| match self.clone() {
            Self::Known { whole, mut path, is_stored, assignment } => {
                path.push(index);
                Self::Known { whole, path, is_stored, assignment }
            }
            other => other,
        };
        if !matches!(self, Self::Parts(_)) {
            *self = Self::Parts((0..count as u32).map(part).collect());
        }
        let Self::Parts(parts) = self else { unreachable!("it has just been split") };
        parts
    }

    fn all(&self, holds: &impl Fn(&Self) -> bool) -> bool {
        if let Self::Parts(parts) = self { parts.iter().all(|part| part.all(holds)) } else { holds(self) }
    }

    fn value(&self, place: &Place, values: &mut Values) -> Option<Value> {
        match self {
            Self::Known { whole, path, .. } => Some(values.part(*whole, path)),
            Self::Parts(parts) if self.all(&|part| *part != Self::Unknown) => {
                let components = (0..).zip(parts).map(|(index, part)| part.value(&place.part(index), values));
                let components = components.collect::<Option<_>>()?;
                Some(values.add(Expression::Compose { ty: place.ty(values)?, components }))
            }
            _ => None,
        }
    }

    fn flush(&mut self, place: &Place, values: &mut Values) {
        if self.all(&|part| matches!(part, Self::Known { is_stored: false, .. }))
            && let Some(value) = self.value(place, values)
        {
            let variable = values.add(Expression::LocalVariable(place.variable));
            let pointer = values.part(variable, &place.path);
            values.push(Statement::Store { pointer, value });
            self.mark_stored();
        } else if let Self::Parts(parts) = self {
            (0..).zip(parts).for_each(|(index, part)| part.flush(&place.part(index), values));
        }
    }

    fn mark_stored(&mut self) {
        match self {
            Self::Known { is_stored, .. } => *is_stored = true,
            Self::Parts(parts) => parts.iter_mut().for_each(Self::mark_stored),
            Self::Unknown => {}
        }
    }

    /// Makes this, which is from before a branch, hold after it. What any path has changed goes into the variable.
    fn merge(&mut self, place: &Place, paths: &mut [(&mut Self, &mut Scope)], values: &mut Values) {
        if paths.iter().all(|(after, _)| *after == self) {
            return;
        }
        if paths.iter().any(|(after, _)| matches!(after, Self::Parts(_))) {
            let count = place.part_count(values);
            for (index, before) in (0..).zip(self.split(count)) {
                let parts =
                    paths.iter_mut().map(|(after, scope)| (&mut after.split(count)[index as usize], &mut **scope));
                before.merge(&place.part(index), &mut parts.collect::<Vec<_>>(), values);
            }
            return;
        }
        let before = self.clone();
        for (after, scope) in paths {
            if **after == before {
                self.flush(place, values);
            } else {
                values.within(scope, |values| after.flush(place, values));
            }
        }
        *self = Self::Unknown;
    }
}

#[derive(Clone, Default)]
pub struct Variables(BTreeMap<Variable, Contents>);

impl Variables {
    /// Notes a value that no assignment has given.
    pub fn know(&mut self, place: &Place, value: Value, is_stored: bool, values: &Values) {
        *self.at(place, values) = Contents::Known { whole: value, path: Vec::new(), is_stored, assignment: 0 };
    }

    fn at(&mut self, place: &Place, values: &Values) -> &mut Contents {
        let mut contents = self.0.entry(place.variable).or_insert(Contents::Unknown);
        let mut walked = Place::whole(place.variable);
        for &index in &place.path {
            contents = &mut contents.split(walked.part_count(values))[index as usize];
            walked.path.push(index);
        }
        contents
    }

    pub fn knows_part_of(&mut self, place: &Place, values: &Values) -> bool {
        !self.at(place, values).all(&|part| *part == Contents::Unknown)
    }

    pub fn load(&mut self, place: &Place, values: &mut Values) -> Option<Value> {
        self.at(place, values).value(place, values)
    }

    pub fn store(&mut self, place: &Place, value: Value, assignment: usize, values: &mut Values) {
        let contents = self.at(place, values);
        if !matches!(contents, Contents::Known { .. }) || contents.value(place, values) != Some(value) {
            *contents = Contents::Known { whole: value, path: Vec::new(), is_stored: false, assignment };
        }
    }

    pub fn flush(&mut self, place: &Place, values: &mut Values) {
        self.at(place, values).flush(place, values);
    }

    /// Call this before something changes the place in a way that can't be followed.
    pub fn surrender(&mut self, place: &Place, values: &mut Values) {
        self.flush(place, values);
        *self.at(place, values) = Contents::Unknown;
    }

    /// These are from before a branch, and `paths` are those of its ways that reach its end.
    pub fn merge(&mut self, paths: &mut [(Self, &mut Scope)], values: &mut Values) {
        for (&variable, before) in &mut self.0 {
            let paths = paths
                .iter_mut()
                .map(|(after, scope)| (after.0.entry(variable).or_insert(Contents::Unknown), &mut **scope));
            before.merge(&Place::whole(variable), &mut paths.collect::<Vec<_>>(), values);
        }
    }

    /// Returns those that have been assigned to, in any part, since this assignment.
    pub fn assigned_since(&self, last: usize) -> impl Iterator<Item = Variable> {
        let is_older = move |part: &Contents| !matches!(*part, Contents::Known { assignment, .. } if assignment > last);
        self.0.iter().filter(move |(_, contents)| !contents.all(&is_older)).map(|(variable, _)| *variable)
    }
}
