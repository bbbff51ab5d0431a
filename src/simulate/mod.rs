//! Runs a plan's module on the interpreter, as the least forgiving GPU that the specifications allow.
//!
//! It knows nothing of what a kernel computes. It reports what no kernel may do.

mod memory;
mod schedule;
#[cfg(test)]
mod tests;
mod wave;
mod workgroup;

use naga::{AddressSpace, Module};

use crate::emit::Unit;
use crate::interpret::{Code, Number};
use crate::plan::{Arguments, Origin, Plan, grid};
use crate::verify::{Executor, Misbehaviour};
use memory::{Memory, Variable};
use schedule::Schedule;
use workgroup::Dispatch;

/// From the narrowest wave that any API allows to the widest.
pub const WIDTHS: [u32; 6] = [4, 8, 16, 32, 64, 128];

/// WebGPU's default limit. Following the accesses to a word takes eight times its size.
pub const MAX_BUFFER_BYTES: u32 = 128 << 20;

/// The memory that the threads of running workgroups may take.
const RESIDENT_BYTES: usize = 192 << 20;

/// Two workgroups may run however large they are, up to this.
const MAX_WORKGROUP_BYTES: usize = 512 << 20;

/// A thread is stuck once it has done this many operations, and this many more for each word in its
/// share of the buffers. Polling every tile in vain and then reading it stays well below that.
const PATIENCE: [usize; 2] = [100_000, 200];

pub fn max_len(plan: &Plan) -> u32 {
    plan.max_len(MAX_BUFFER_BYTES)
}

/// A variant with its scratch.
pub struct Simulator<'a> {
    unit: &'a Unit<'a>,
    code: Code,
    wave: u32,
    scratch: Vec<Vec<u32>>,
    random: fastrand::Rng,
    /// Instead of a random one for each dispatch.
    schedule: Option<Schedule>,
}

impl<'a> Simulator<'a> {
    pub fn new(unit: &'a Unit, capacity: u32, wave: u32, seed: u64) -> anyhow::Result<Self> {
        let code = Code::compile(&unit.shader.module, &unit.shader.info)?;
        let Unit { plan, variant, .. } = unit;
        let most = MAX_WORKGROUP_BYTES / code.bytes();
        anyhow::ensure!(
            variant.tile.threads as usize <= most,
            "the threads of `{}` have too many variables for the simulator; use `workgroup {most}` or less, or `--device`",
            plan.kernel.name
        );
        let scratch = unit
            .variant
            .scratch
            .iter()
            .map(|size| vec![0; size.at(&Arguments::new(capacity, 1)) as usize / 4])
            .collect();
        let random = fastrand::Rng::with_seed(seed ^ u64::from(wave) << 48);
        Ok(Self { unit, code, wave, scratch, random, schedule: None })
    }

    /// `bindings` are in order of their numbers, and end with the parameters.
    fn run(&mut self, arguments: &Arguments, bindings: &mut [&mut Vec<u32>]) -> Result<(), String> {
        let (module, variant) = (&self.unit.shader.module, self.unit.variant);
        let threads = variant.tile.threads;
        let buffer_words: usize = bindings.iter().map(|words| words.len()).sum();
        let most_resident = (RESIDENT_BYTES / (self.code.bytes() * threads as usize)).max(2);
        let mut idle = Vec::new();
        for pass in variant.passes.iter().filter(|pass| pass.groups_at(arguments) > 0) {
            let params = self.unit.plan.params.iter();
            let words = params.map(|it| if it.origin == Origin::Step { pass.step } else { arguments.get(it.name) });
            *bindings[bindings.len() - 1] = words.collect();
            let partners = self.unit.plan.bindings.iter().map(|binding| binding.swaps_with.filter(|_| pass.swaps));
            let numbers: Vec<_> = (0..).zip(partners).map(|(own, partner)| partner.unwrap_or(own) as usize).collect();
            let grid = grid(pass.groups_at(arguments));
            let schedule = self.schedule.unwrap_or_else(|| Schedule::random(grid, most_resident, &mut self.random));
            let mut dispatch = Dispatch {
                code: &self.code,
                entry_point: &pass.entry_point,
                grid,
                threads,
                wave: self.wave,
                reported_wave: self.wave.max(schedule.least_reported_wave),
                patience: PATIENCE[0] + PATIENCE[1] * buffer_words / threads as usize,
                memory: Memory::new(
                    variables(module, &self.code, |binding| bindings[numbers[binding]]),
                    schedule.staleness,
                ),
                random: &mut self.random,
                idle: &mut idle,
            };
            schedule.run(&mut dispatch).map_err(|fault| format!("in `{}`, {fault}", pass.entry_point))?;
            for (handle, variable) in module.global_variables.iter() {
                if let Some(place) = variable.binding {
                    let values = dispatch.memory.values(handle).iter().map(|&value| value as u32);
                    *bindings[numbers[place.binding as usize]] = values.collect();
                }
            }
        }
        Ok(())
    }
}

/// Buffers are all made of `u32`s.
fn variables<'a, 'b>(module: &Module, code: &'a Code, buffer: impl Fn(usize) -> &'b [u32]) -> Vec<Variable<'a>> {
    let variables = module.global_variables.iter().map(|(handle, variable)| {
        let (name, len) = code.global(handle);
        let Some(place) = variable.binding else { return Variable::shared(name, len.unwrap_or(0)) };
        let values = buffer(place.binding as usize).iter().map(|&word| Number::from(word)).collect();
        let is_writable =
            matches!(variable.space, AddressSpace::Storage { access } if access.contains(naga::StorageAccess::STORE));
        Variable::buffer(name, values, is_writable)
    });
    variables.collect()
}

impl Executor for Simulator<'_> {
    fn execute(&mut self, arguments: &Arguments, buffers: &mut [Vec<u32>]) -> anyhow::Result<()> {
        let mut params = Vec::new();
        let mut scratch = std::mem::take(&mut self.scratch);
        let mut bindings: Vec<_> = buffers.iter_mut().chain(&mut scratch).chain([&mut params]).collect();
        let result = self.run(arguments, &mut bindings);
        if result.is_err() {
            scratch.iter_mut().for_each(|words| words.fill(0));
        }
        self.scratch = scratch;
        Ok(result.map_err(Misbehaviour)?)
    }
}
