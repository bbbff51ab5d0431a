//! Kernels to plans: the algorithm, passes, bindings and sizes, as plain data.
//!
//! A plan knows nothing of shader languages or of any graphics API.

mod tuning;

pub use tuning::Shape;

use crate::check::{Algorithm, Kernel, Operation, Strategy};

/// The most workgroups that every API allows in one dimension of a dispatch.
pub const MAX_GRID: u32 = 65_535;

/// The most bytes in a buffer. HLSL addresses bytes with 32 bits, and a tile may reach past the end.
pub const MAX_BUFFER_BYTES: u32 = u32::MAX - (1 << 20) + 1;

#[derive(Clone, Debug)]
pub struct Plan {
    pub kernel: Kernel,
    pub algorithm: Algorithm,
    /// In order of binding number.
    pub bindings: Vec<Binding>,
    /// In order of preference. Shader files hold the first.
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub strategy: Strategy,
    pub shape: Shape,
    pub scratch: Size,
    pub passes: Vec<Pass>,
}

#[derive(Clone, Debug)]
pub struct Pass {
    /// The entry point's name in the templates.
    pub step: &'static str,
    pub entry_point: String,
    pub groups: Count,
}

/// `clamp(ceil(len / per), min, max)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Count {
    pub per: u32,
    pub min: u32,
    pub max: u32,
}

/// `base + each * count` bytes.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Size {
    pub base: u32,
    pub each: u32,
    pub count: Count,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub role: Role,
    /// The variable's name in shaders.
    pub name: String,
    pub writable: bool,
    /// What the caller's buffer holds. Scratch and parameters aren't the caller's.
    pub contents: Option<Contents>,
}

#[derive(Clone, Copy, Debug)]
pub struct Contents {
    pub element: crate::check::Element,
    pub count: Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    /// Both input and output.
    Data,
    Scratch,
    Params,
}

impl Role {
    pub fn word(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Output => "output",
            Self::Data => "data",
            Self::Scratch => "scratch",
            Self::Params => "params",
        }
    }
}

impl Contents {
    pub fn size(self) -> Size {
        Size { base: 0, each: self.element.stride(), count: self.count }
    }
}

impl Count {
    pub const ONE: Self = Self { per: 1, min: 1, max: 1 };
    pub const LEN: Self = Self::one_per(1);

    const fn one_per(per: u32) -> Self {
        Self { per, min: 0, max: u32::MAX }
    }
}

impl Plan {
    pub fn new(kernel: Kernel) -> Self {
        Self::with_shapes(kernel, Shape::new)
    }

    fn with_shapes(kernel: Kernel, shape: impl Fn(&Kernel, Strategy) -> Shape) -> Self {
        let algorithm = match kernel.operation {
            Operation::Scan { algorithm: Some(algorithm), .. } => algorithm,
            Operation::Scan { in_place: false, .. } => Algorithm::Lookback,
            Operation::Scan { in_place: true, .. } | Operation::Reduce => Algorithm::Multipass,
        };
        let strategies = kernel.strategy.map_or(vec![Strategy::Wave, Strategy::Shared], |strategy| vec![strategy]);
        let variants = strategies
            .into_iter()
            .map(|strategy| variant(&kernel, algorithm, strategy, shape(&kernel, strategy)))
            .collect();
        Self { bindings: bindings(&kernel), kernel, algorithm, variants }
    }

    #[cfg(test)]
    pub fn of(statement: &str) -> Self {
        crate::compile::plans(statement, &crate::Options::new()).unwrap().remove(0)
    }

    #[cfg(all(test, feature = "cli"))]
    pub fn tuned(statement: &str, tune: impl Fn(&mut Shape)) -> Self {
        Self::with_shapes(Self::of(statement).kernel, |kernel, strategy| {
            let mut shape = Shape::new(kernel, strategy);
            tune(&mut shape);
            shape
        })
    }

    pub fn callers_buffers(&self) -> impl Iterator<Item = (&Binding, Contents)> {
        self.bindings.iter().filter_map(|binding| Some((binding, binding.contents?)))
    }

    #[cfg(feature = "cli")]
    pub fn output_len(&self, len: u32) -> u32 {
        if self.kernel.operation == Operation::Reduce { 1 } else { len }
    }

    pub fn max_len(&self) -> u32 {
        MAX_BUFFER_BYTES / self.kernel.element.stride()
    }
}

fn bindings(kernel: &Kernel) -> Vec<Binding> {
    let callers: &[_] = match kernel.operation {
        Operation::Scan { in_place: true, .. } => &[(Role::Data, Count::LEN)],
        Operation::Scan { .. } => &[(Role::Input, Count::LEN), (Role::Output, Count::LEN)],
        Operation::Reduce => &[(Role::Input, Count::LEN), (Role::Output, Count::ONE)],
    };
    let callers = callers.iter().map(|&(role, count)| (role, Some(Contents { element: kernel.element, count })));
    callers
        .chain([(Role::Scratch, None), (Role::Params, None)])
        .map(|(role, contents)| Binding {
            role,
            name: format!("{}_{}", kernel.name, role.word()),
            writable: !matches!(role, Role::Input | Role::Params),
            contents,
        })
        .collect()
}

fn variant(kernel: &Kernel, algorithm: Algorithm, strategy: Strategy, shape: Shape) -> Variant {
    let tiles = Count::one_per(shape.tile_len());
    let parts = Count { max: shape.max_parts, ..tiles };
    let pass = |step, groups| Pass { step, entry_point: format!("{}_{step}", kernel.name), groups };
    let (scratch, passes) = match algorithm {
        Algorithm::Lookback => {
            let record = shape.record_words() * 4;
            let only = Pass { entry_point: kernel.name.clone(), ..pass("lookback", tiles) };
            (Size { base: record, each: record, count: tiles }, vec![only])
        }
        Algorithm::Multipass => {
            let passes = match kernel.operation {
                Operation::Reduce => vec![pass("totals", parts), pass("finish", Count::ONE)],
                Operation::Scan { .. } => {
                    vec![pass("totals", parts), pass("offsets", Count { max: 1, ..tiles }), pass("apply", parts)]
                }
            };
            (Size { base: 0, each: shape.carry_words * 4, count: Count { min: 1, ..parts } }, passes)
        }
    };
    Variant { strategy, shape, scratch, passes }
}
