//! The threads of one workgroup. They never run in lockstep: each goes on alone until it must wait.

use naga::{AtomicFunction, Barrier, BuiltIn};

use super::memory::{Access, Memory, Seen, Variable, updated};
use super::wave;
use crate::interpret::{Address, Code, Effect, Invocation, Status, WaveEffect, undefined};

/// After this many steps of pure computation, a thread is taken to be in an endless loop.
const MAX_STEPS: usize = 100_000_000;

pub struct Dispatch<'a, 'run> {
    pub code: &'a Code,
    pub entry_point: &'a str,
    pub grid: [u32; 2],
    pub threads: u32,
    pub wave: u32,
    pub reported_wave: u32,
    /// A thread may have this many effects.
    pub patience: usize,
    pub memory: Memory<'a>,
    pub random: &'run mut fastrand::Rng,
    /// Those of finished threads, for use again.
    pub idle: &'run mut Vec<Invocation<'a>>,
}

pub struct Thread<'a> {
    pub invocation: Invocation<'a>,
    state: State<'a>,
    effects: usize,
}

#[derive(Clone, Copy)]
enum State<'a> {
    Ready,
    AtWaveOperation(&'a WaveEffect),
    AtBarrier(Barrier),
    Finished,
}

pub struct Workgroup<'a> {
    pub number: u32,
    threads: Vec<Thread<'a>>,
    /// This holds the first thread of each wave that can go on.
    awake: Vec<usize>,
    /// This holds its own copy of each variable in workgroup memory.
    shared: Vec<Option<Variable<'a>>>,
    /// These count the barriers passed for buffers, and for workgroup memory.
    epochs: [u32; 2],
    seen: Seen,
    is_turn_over: bool,
}

impl<'a> Workgroup<'a> {
    pub fn new(dispatch: &mut Dispatch<'a, '_>, number: u32) -> Self {
        let Dispatch { grid: [columns, rows], threads, wave, reported_wave, .. } = *dispatch;
        let thread = |index: u32| {
            let mut invocation = dispatch.idle.pop().unwrap_or_else(|| Invocation::new(dispatch.code));
            invocation.start_entry_point(dispatch.entry_point, |builtin| match builtin {
                BuiltIn::LocalInvocationIndex | BuiltIn::LocalInvocationId => [index, 0, 0],
                BuiltIn::WorkGroupId => [number % columns, number / columns, 0],
                BuiltIn::GlobalInvocationId => [number % columns * threads + index, number / columns, 0],
                BuiltIn::NumWorkGroups => [columns, rows, 1],
                BuiltIn::SubgroupSize => [reported_wave; 3],
                BuiltIn::SubgroupInvocationId => [index % wave; 3],
                BuiltIn::SubgroupId => [index / wave; 3],
                BuiltIn::NumSubgroups => [threads.div_ceil(wave); 3],
                other => unreachable!("naga has validated that {other:?} is in no compute shader"),
            });
            Thread { invocation, state: State::Ready, effects: 0 }
        };
        Self {
            number,
            threads: (0..threads).map(thread).collect(),
            awake: (0..threads as usize).step_by(wave as usize).collect(),
            shared: dispatch.memory.variables.iter().map(|it| it.is_shared.then(|| it.clone())).collect(),
            epochs: [0; 2],
            seen: Seen::new(),
            is_turn_over: false,
        }
    }

    pub fn retire(self, dispatch: &mut Dispatch<'a, '_>) {
        dispatch.idle.extend(self.threads.into_iter().map(|thread| thread.invocation));
    }

    /// Goes on until an atomic operation on a buffer, which is all that another workgroup may see.
    /// Returns whether it has finished.
    pub fn take_turn(&mut self, dispatch: &mut Dispatch<'a, '_>) -> Result<bool, String> {
        self.is_turn_over = false;
        while !self.is_turn_over {
            if self.awake.is_empty() {
                if !self.pass_barrier()? {
                    return Ok(true);
                }
                self.awake.extend((0..self.threads.len()).step_by(dispatch.wave as usize));
            }
            let chosen = dispatch.random.usize(..self.awake.len());
            if !self.advance_wave(self.awake[chosen], dispatch)? {
                self.awake.swap_remove(chosen);
            }
        }
        Ok(false)
    }

    /// Returns whether the wave can go on.
    fn advance_wave(&mut self, first: usize, dispatch: &mut Dispatch<'a, '_>) -> Result<bool, String> {
        let count = (self.threads.len() - first).min(dispatch.wave as usize);
        // Any odd stride visits each lane once.
        let (start, stride) = (dispatch.random.usize(..128), dispatch.random.usize(..128) | 1);
        let lanes = (0..dispatch.wave as usize).map(|at| (start + at * stride) & (dispatch.wave as usize - 1));
        for index in lanes.filter(|&lane| lane < count).map(|lane| first + lane).collect::<Vec<_>>() {
            if matches!(self.threads[index].state, State::Ready) {
                self.advance_thread(index, dispatch).map_err(|fault| format!("{} {fault}", self.describe(index)))?;
            }
        }
        let lanes = &mut self.threads[first..first + count];
        if lanes.iter().any(|lane| matches!(lane.state, State::Ready)) {
            return Ok(true);
        }
        // The lanes that are furthest behind go first, so that the wave comes together again.
        let (mut behind, mut active) = (None::<(&Thread, &WaveEffect)>, 0u128);
        for (lane, thread) in lanes.iter().enumerate() {
            let State::AtWaveOperation(effect) = thread.state else { continue };
            match behind.map(|(other, _)| thread.invocation.compare_progress(&other.invocation)) {
                Some(std::cmp::Ordering::Greater) => {}
                Some(std::cmp::Ordering::Equal) => active |= 1 << lane,
                _ => (behind, active) = (Some((thread, effect)), 1 << lane),
            }
        }
        let Some((_, &effect)) = behind else { return Ok(false) };
        wave::operate(&effect, lanes, active);
        (0..count).filter(|lane| active >> lane & 1 == 1).for_each(|lane| lanes[lane].state = State::Ready);
        Ok(true)
    }

    /// Stops after an atomic operation, too, so that others can come between two of them.
    fn advance_thread(&mut self, index: usize, dispatch: &mut Dispatch<'a, '_>) -> Result<(), String> {
        loop {
            let thread = &mut self.threads[index];
            let effect = match thread.invocation.resume(MAX_STEPS).map_err(|fault| format!("fails: {fault}"))? {
                Status::Waiting(effect) => effect,
                Status::Paused => return Err(format!("makes no progress in {MAX_STEPS} steps")),
                Status::Finished => {
                    thread.state = State::Finished;
                    return Ok(());
                }
            };
            thread.effects += 1;
            thread.state = match effect {
                Effect::Barrier(barrier) => State::AtBarrier(*barrier),
                Effect::Wave(effect) => State::AtWaveOperation(effect),
                Effect::Load { address, .. } | Effect::Store { address, .. } | Effect::Update { address, .. } => {
                    self.access(index, *address, effect, dispatch)?;
                    if address.is_atomic {
                        return Ok(());
                    }
                    continue;
                }
            };
            if thread.effects > 2 * dispatch.patience {
                return Err(format!("makes no progress in {} operations", thread.effects));
            }
            return Ok(());
        }
    }

    fn access(
        &mut self,
        index: usize,
        address: Address,
        effect: &Effect,
        dispatch: &mut Dispatch<'a, '_>,
    ) -> Result<(), String> {
        let (Thread { invocation, effects, .. }, memory) = (&mut self.threads[index], &mut dispatch.memory);
        let (at, is_atomic) = (invocation.get(address.offset)[0] as usize, address.is_atomic);
        let own = self.shared[address.variable.index()].as_mut();
        let by = Access::new(self.number, index, self.epochs[usize::from(own.is_some())]);
        let mut stale = None;
        if is_atomic && own.is_none() {
            self.is_turn_over = true;
            match effect {
                Effect::Load { .. } => stale = memory.stale((address.variable, at), &mut self.seen, dispatch.random),
                _ => memory.supersede((address.variable, at), &mut self.seen),
            }
        }
        let variable = own.unwrap_or(&mut memory.variables[address.variable.index()]);
        // An atomic is the likeliest thing to be waiting for, so that is the one to name.
        if *effects > dispatch.patience * if is_atomic { 1 } else { 2 } {
            return Err(format!("makes no progress in {effects} operations, at scalar {at} of `{}`", variable.name));
        }
        match *effect {
            Effect::Load { to, .. } => {
                for (offset, slot) in invocation.get_mut(to).iter_mut().enumerate() {
                    *slot = stale.unwrap_or(variable.read(at + offset, by, is_atomic)?);
                }
            }
            Effect::Store { from, .. } => {
                for (offset, &value) in invocation.get(from).iter().enumerate() {
                    variable.write(at + offset, value, by, is_atomic)?;
                }
            }
            Effect::Update { function, scalar, operand, to, .. } => {
                let old = match variable.read(at, by, true) {
                    // An exchange may be the first write, so long as its result goes unused.
                    Err(_) if matches!(function, AtomicFunction::Exchange { .. }) => undefined(-1),
                    read => read?,
                };
                variable.write(at, updated(function, scalar, old, invocation.get(operand)[0]), by, true)?;
                invocation.get_mut(to).fill(old);
            }
            Effect::Barrier(_) | Effect::Wave(_) => {}
        }
        Ok(())
    }

    /// Every thread has finished or is at a barrier. Returns whether there was one.
    fn pass_barrier(&mut self) -> Result<bool, String> {
        let waiting = self.threads.iter().enumerate().find_map(|(index, thread)| match thread.state {
            State::AtBarrier(barrier) => Some((index, barrier)),
            _ => None,
        });
        let Some((first, barrier)) = waiting else { return Ok(false) };
        for (index, thread) in self.threads.iter().enumerate() {
            let elsewhere = match thread.state {
                State::Finished => "has finished".into(),
                _ if thread.invocation.compare_progress(&self.threads[first].invocation).is_eq() => continue,
                _ => format!("is at another, in `{}`", thread.invocation.function_name()),
            };
            return Err(format!("{} is at a barrier, but thread {index} {elsewhere}", self.describe(first)));
        }
        self.epochs[0] += u32::from(barrier.contains(Barrier::STORAGE));
        self.epochs[1] += u32::from(barrier.contains(Barrier::WORK_GROUP));
        self.threads.iter_mut().for_each(|thread| thread.state = State::Ready);
        Ok(true)
    }

    fn describe(&self, index: usize) -> String {
        let function = self.threads[index].invocation.function_name();
        let function = function.strip_prefix(crate::check::PREFIX).unwrap_or(function);
        format!("thread {index} of workgroup {} (in `{function}`)", self.number)
    }
}
