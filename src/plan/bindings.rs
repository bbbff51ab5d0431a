//! A kernel's buffers.

use super::{Count, Size};
use crate::check::{Element, Kernel, Scalar};

/// A role names what a buffer is for, in templates, in hosts' arguments and in the manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role(pub &'static str);

impl Role {
    pub const INPUT: Self = Self("input");
    /// It is both the input and the output.
    pub const DATA: Self = Self("data");
    pub const VALUES: Self = Self("values");
    pub const FLAGS: Self = Self("flags");
    pub const UNIFORM: Self = Self("uniform");
    pub const OUTPUT: Self = Self("output");
    pub const VALUES_OUT: Self = Self("values_out");
    pub const COUNT: Self = Self("count");
    pub const STARTS: Self = Self("starts");
    /// The kernel around a workgroup function writes the totals here.
    pub const TOTALS: Self = Self("totals");
    /// The kernel around a wave function writes each thread's lane here.
    pub const LANES: Self = Self("lanes");
    pub const SCRATCH: Self = Self("scratch");
    /// Elements pass through these two.
    pub const SPARE: Self = Self("spare");
    pub const SPARE_VALUES: Self = Self("spare_values");
    pub const PARAMS: Self = Self("params");

    pub fn word(self) -> &'static str {
        self.0
    }
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub role: Role,
    /// The variable has this name in shaders.
    pub name: String,
    /// This says whether the shader writes at this binding.
    pub writable: bool,
    pub is_uniform: bool,
    /// In a pass that swaps, the buffer of the binding with this number comes here.
    pub swaps_with: Option<u32>,
    /// Scratch and the parameters aren't the caller's, and have none.
    pub contents: Option<Contents>,
}

#[derive(Clone, Debug)]
pub struct Contents {
    pub element: Element,
    pub count: Count,
}

impl Binding {
    /// Says whether a run may change its buffer.
    pub fn is_written(&self) -> bool {
        self.writable || self.swaps_with.is_some()
    }
}

impl Contents {
    pub fn size(&self) -> Size {
        Size { base: 0, each: self.element.stride, count: self.count }
    }
}

/// A planner asks for a binding with this.
pub struct Buffer {
    role: Role,
    writable: bool,
    partner: Option<Role>,
    contents: Option<Contents>,
}

impl Buffer {
    pub fn read(role: Role, element: &Element, count: Count) -> Self {
        Self { role, writable: false, partner: None, contents: Some(Contents { element: element.clone(), count }) }
    }

    pub fn written(role: Role, element: &Element, count: Count) -> Self {
        Self { writable: true, ..Self::read(role, element, count) }
    }

    pub fn words(role: Role, count: u32) -> Self {
        Self::written(role, &Element::of(Scalar::U32), Count::exactly(count))
    }

    pub fn scratch(role: Role) -> Self {
        Self { role, writable: true, partner: None, contents: None }
    }

    pub fn swapping_with(self, partner: Role) -> Self {
        Self { partner: Some(partner), ..self }
    }
}

/// Returns what a kernel's source and parts read.
pub fn sources(kernel: &Kernel) -> Vec<Buffer> {
    let (source, word) = (&kernel.source, &Element::of(Scalar::U32));
    let input = match kernel.sink.in_place {
        true => Buffer::written(Role::DATA, &source.element, Count::LEN),
        false => Buffer::read(Role::INPUT, &source.element, Count::LEN),
    };
    let others = [
        source.values.as_ref().filter(|it| !it.is_index).map(|it| Buffer::read(Role::VALUES, &it.element, Count::LEN)),
        kernel.parts.segmented.then(|| Buffer::read(Role::FLAGS, word, Count::LEN)),
        kernel.uniform().map(|uniform| Buffer::read(Role::UNIFORM, uniform, Count::ONE)),
    ];
    [input].into_iter().chain(others.into_iter().flatten()).collect()
}

pub fn number(kernel: &Kernel, mut buffers: Vec<Buffer>) -> Vec<Binding> {
    buffers.push(Buffer { writable: false, ..Buffer::scratch(Role::PARAMS) });
    let binding = |buffer: &Buffer| {
        let is_partner = |other: &Buffer| buffer.partner == Some(other.role) || other.partner == Some(buffer.role);
        Binding {
            role: buffer.role,
            name: format!("{}_{}", kernel.name, buffer.role.word()),
            writable: buffer.writable,
            is_uniform: [Role::UNIFORM, Role::PARAMS].contains(&buffer.role),
            swaps_with: buffers.iter().position(is_partner).map(|number| number as u32),
            contents: buffer.contents.clone(),
        }
    };
    buffers.iter().map(binding).collect()
}
