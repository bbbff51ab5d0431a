//! What the compiler knows before anything runs.

use std::collections::HashMap;

use naga::{Expression, Handle, LocalVariable};

use crate::interpret::code::Place;
use crate::interpret::number::Number;

/// These are the slots that never change. Each value is there once.
pub struct Constants {
    start: usize,
    numbers: Vec<Number>,
    places: HashMap<Vec<Number>, Place>,
    /// This counts the scalars asked for, repeats included, which bounds the time taken.
    pub uses: usize,
}

impl Constants {
    pub fn new(start: usize) -> Self {
        Self { start, numbers: Vec::new(), places: HashMap::new(), uses: 0 }
    }

    pub fn add(&mut self, numbers: &[Number]) -> Place {
        self.uses += numbers.len();
        *self.places.entry(numbers.to_vec()).or_insert_with(|| {
            let start = self.start + self.numbers.len();
            self.numbers.extend(numbers);
            Place { start, len: numbers.len() }
        })
    }

    /// Returns the scalar in this place, if that is all it holds and it is a constant.
    pub fn get(&self, place: Place) -> Option<Number> {
        self.numbers.get(place.start.checked_sub(self.start)?).copied().filter(|_| place.len == 1)
    }

    pub fn after_frames(self) -> Vec<Number> {
        [vec![0; self.start], self.numbers].concat()
    }
}

/// These are the scalar variables that are certain to hold a constant at the point being compiled.
#[derive(Default)]
pub struct Known {
    values: HashMap<Handle<LocalVariable>, Place>,
    assigned: Vec<Handle<LocalVariable>>,
}

impl Known {
    pub fn get(&self, pointer: &Expression) -> Option<Place> {
        let Expression::LocalVariable(variable) = pointer else { return None };
        self.values.get(variable).copied()
    }

    pub fn set(&mut self, pointer: &Expression, constant: Option<Place>) {
        let &Expression::LocalVariable(variable) = pointer else { return };
        self.values.remove(&variable);
        self.values.extend(constant.map(|place| (variable, place)));
        self.assigned.push(variable);
    }

    pub fn mark(&self) -> usize {
        self.assigned.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.assigned.drain(mark..).for_each(|variable| _ = self.values.remove(&variable));
    }

    pub fn forget_all(&mut self) {
        self.values = HashMap::new();
    }
}
