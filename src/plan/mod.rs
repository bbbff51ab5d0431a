//! Kernels to plans: buffers, parameters and passes, with the templates and constants of each variant, as plain data.
//!
//! A plan knows nothing of shader languages or of any graphics API. A function's plan is that of a
//! kernel that calls it, in order to test it.

mod bindings;
mod count;
mod families;
mod indirect;
mod layers;
mod params;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod variant;

pub use bindings::{Binding, Contents, Role};
pub use count::{Count, MAX_GRID, Per, Size};
#[cfg(feature = "cli")]
pub use families::function::TIMED_CALLS;
pub use families::sort_passes::sorted_roles;
#[cfg(feature = "cli")]
pub use params::Arguments;
pub use params::{Origin, Param};
pub use variant::{Constant, Pass, Tile, Variant, Within};

use crate::check::{Algorithm, FoldKind, Kernel, Operation, Strategy};

/// HLSL addresses bytes with 32 bits, and a tile may reach past the end.
pub const MAX_BUFFER_BYTES: u32 = u32::MAX - (1 << 20) + 1;

/// A sort's look-back has 30 bits for a count. Only a buffer of keys that are shorter than a word could have more.
const MAX_SORTED: u32 = (1 << 30) - 1;

#[derive(Clone, Debug)]
pub struct Plan {
    pub kernel: Kernel,
    /// These are in order of their numbers: the caller's buffers, then scratch, and then the parameters.
    pub bindings: Vec<Binding>,
    /// Each is a word of the block of parameters, in order.
    pub params: Vec<Param>,
    /// These are in order of preference.
    pub variants: Vec<Variant>,
    pub policy: Policy,
}

/// These choices hold for every family. Tests lower the limits to force rare paths.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Unity compiles with FXC, and ships to GPUs on which workgroups shouldn't wait for each other.
    pub is_for_unity: bool,
    /// An adjustable plan has parameters that hosts for a version 1 manifest don't know of.
    pub is_adjustable: bool,
    /// After this many fruitless polls of an earlier tile, a workgroup computes that tile's total itself.
    pub max_polls: u32,
    /// Every other tile then computes the total of the one before it, and a sort runs as if it had found atomics
    /// out of order. So the cost of those can be measured.
    pub forces_fallback: bool,
    /// A pass in which no workgroup waits for another has at most this many.
    pub max_shares: u32,
    pub max_window: u32,
    /// Each round of a tile costs barriers and code.
    pub max_rounds: u32,
    /// One pass merges at most this many sorted runs.
    pub max_runs: u32,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            is_for_unity: false,
            is_adjustable: false,
            max_polls: 64,
            forces_fallback: false,
            max_shares: 2048,
            max_window: 128,
            max_rounds: 6,
            max_runs: 32,
        }
    }
}

fn max_capacity(kernel: &Kernel) -> u32 {
    let sorts_halves = matches!(&kernel.operation, Operation::Sort(it) if it.top.is_none() && it.key.bytes() < 4);
    kernel.hints.capacity.unwrap_or(u32::MAX).min(if sorts_halves { MAX_SORTED } else { u32::MAX })
}

impl Plan {
    pub fn new(mut kernel: Kernel, policy: Policy) -> Self {
        if policy.is_for_unity && !kernel.is_function() {
            kernel.hints.strategy.get_or_insert(Strategy::Shared);
            if kernel.fold().is_some_and(|fold| fold.kind != FoldKind::Reduce) {
                kernel.hints.algorithm.get_or_insert(Algorithm::Multipass);
            }
        }
        let families::Design { buffers, mut variants } = families::design(&kernel, policy);
        variants.iter_mut().for_each(|variant| variant.limit_to(max_capacity(&kernel)));
        // No host would get past the first of two that are for the same devices and capacities.
        variants.dedup_by_key(|it| (it.strategy, it.is_large, it.is_lean, it.vendor, it.max_capacity));
        let params = params::of(&kernel, &buffers, policy);
        Self { bindings: bindings::number(&kernel, buffers, &variants), params, variants, kernel, policy }
    }

    /// Returns the form that generated hosts run.
    pub fn adjustable(&self) -> Self {
        Self::new(self.kernel.clone(), Policy { is_adjustable: true, ..self.policy })
    }

    /// Returns a form that comes to every pass within a few tiles, for an executor that can't afford more.
    #[cfg(feature = "cli")]
    pub fn hastened(&self) -> Self {
        Self::new(self.kernel.clone(), Policy { max_runs: 2, ..self.policy })
    }

    /// Says whether a host for a version 1 manifest can run it.
    pub fn suits_version_1(&self) -> bool {
        self.kernel.suits_version_1() && !self.policy.is_adjustable
    }

    #[cfg(test)]
    pub fn of(statement: &str) -> Self {
        crate::compile::plans_with_warnings(statement, &crate::Options::new()).unwrap().0.remove(0)
    }

    #[cfg(all(test, feature = "cli"))]
    pub fn tuned(statement: &str, tune: impl Fn(&mut Policy)) -> Self {
        let mut policy = Policy::default();
        tune(&mut policy);
        Self::new(Self::of(statement).kernel, policy)
    }

    /// Returns the variant that shader files hold.
    pub fn portable(&self) -> &Variant {
        let suits = |it: &&Variant| !it.is_large && it.vendor.is_none() && it.max_capacity == self.max_capacity();
        self.variants.iter().find(suits).expect("every strategy has one")
    }

    pub fn max_capacity(&self) -> u32 {
        max_capacity(&self.kernel)
    }

    /// Keeps only the variants that a host could choose for this capacity.
    #[cfg(feature = "cli")]
    pub fn for_capacity(mut self, capacity: u32) -> Self {
        self.variants.retain(|variant| variant.max_capacity >= capacity);
        self
    }

    /// For a workgroup function, this does the same as macro headers do, if that fits.
    #[cfg(feature = "cli")]
    pub fn baseline(&self) -> Option<Self> {
        Some(Self { variants: vec![families::function::baseline(&self.kernel)?], ..self.clone() })
    }

    /// For a function, this is a kernel that calls it [`TIMED_CALLS`] times.
    #[cfg(feature = "cli")]
    pub fn repeating(&self) -> Self {
        let mut plan = self.clone();
        let passes = plan.variants.iter_mut().flat_map(|variant| &mut variant.passes);
        passes.for_each(|pass| *pass = Pass::new(&self.kernel, "repeat", pass.groups));
        plan
    }

    pub fn callers_buffers(&self) -> impl Iterator<Item = (&Binding, &Contents)> {
        self.bindings.iter().filter_map(|binding| Some((binding, binding.contents.as_ref()?)))
    }

    /// The parameters have none.
    pub fn size(&self, variant: &Variant, role: Role) -> Option<Size> {
        let sizes = self.callers_buffers().map(|(_, contents)| contents.size()).chain(variant.scratch.iter().copied());
        self.bindings.iter().zip(sizes).find(|(binding, _)| binding.role == role).map(|(_, size)| size)
    }

    pub fn position(&self, role: Role) -> Option<usize> {
        self.bindings.iter().position(|binding| binding.role == role)
    }

    /// Returns the position of the buffer that a pass has at a binding.
    pub fn buffer_at(&self, pass: &Pass, number: usize) -> usize {
        let binding = &self.bindings[number];
        let borrowed = pass.borrows.filter(|&(role, _)| role == binding.role).and_then(|(_, it)| self.position(it));
        let partner = binding.swaps_with.filter(|_| pass.swaps).map(|partner| partner as usize);
        borrowed.or(partner).unwrap_or(number)
    }

    pub fn param(&self, origin: Origin) -> Option<&Param> {
        self.params.iter().find(|param| param.origin == origin)
    }

    /// Returns the offset and the name of each parameter that shader files read.
    pub fn numbers(&self) -> impl Iterator<Item = (u32, &'static str)> {
        let has_steps = self.portable().passes.iter().any(|pass| pass.step > 0);
        let is_read = move |(_, param): &(u32, &Param)| param.is_read && (param.origin != Origin::Step || has_steps);
        (0..).step_by(4).zip(&self.params).filter(is_read).map(|(offset, param)| (offset, param.name))
    }

    /// Returns the greatest length at which no buffer has more than this many bytes.
    pub fn max_len(&self, bytes: u32) -> u32 {
        let scratch = self.variants.iter().flat_map(|variant| variant.scratch.iter().copied());
        let sizes = self.callers_buffers().map(|(_, contents)| contents.size()).chain(scratch);
        sizes.map(|size| size.max_len(bytes)).fold(self.max_capacity(), u32::min)
    }
}
