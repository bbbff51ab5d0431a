//! Keeps test data to the inputs that a map or a predicate accepts.

use std::collections::HashSet;

use bytemuck::{cast_slice, cast_slice_mut};
use fastrand::Rng;

use super::mapper::Mapper;
use super::{Case, data};
use crate::check::{Callback, SCALES, scaled};
use crate::plan::{Plan, Role};

/// This many inputs stand in for the refused ones, and this many are drawn at each scale to find them.
const STAND_INS: usize = 32;
const DRAWS: usize = 512;

/// A uniform, or the stand-in at one index, is drawn again this often.
const RETRIES: usize = 24;

/// This says what an input must do to be kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    /// The function has a result for it.
    Result,
    /// The integers in that result are also the same on every device.
    SameIntegers,
}

/// This says whether any input didn't meet the demand, and whether any of those had no stand-in.
#[derive(Default)]
pub struct Refused {
    pub found: bool,
    pub left: bool,
}

struct Judge<'a> {
    mapper: Mapper<'a>,
    demand: Demand,
    /// Each of these takes long to refuse, so it is tried only once.
    endless: HashSet<Vec<u64>>,
}

impl Judge<'_> {
    fn accepts(&mut self, input: &[u64], index: u32) -> bool {
        if self.endless.contains(input) {
            return false;
        } else if let Err(fault) = self.mapper.attempt(input, index) {
            self.endless.extend(fault.is_endless.then(|| input.to_vec()));
            return false;
        }
        self.demand == Demand::Result || self.mapper.leeway(input, index).is_ok_and(|it| it.iter().all(|&gap| gap == 0))
    }

    fn stand_ins(&mut self, map: &Callback, index: u32, random: &mut Rng) -> Vec<Vec<u64>> {
        let scales = SCALES.into_iter().flat_map(|scale| std::iter::repeat_n(scale, DRAWS));
        let inputs = scales.map(|scale| map.input.scalars().map(|scalar| scaled(scalar, scale, random)).collect());
        let found: Vec<Vec<_>> = inputs.filter(|input: &Vec<_>| self.accepts(input, index)).take(STAND_INS).collect();
        // One lucky input, such as zero, would test less than the unsteady ones do.
        let is_varied = found.iter().any(|input| *input != found[0]);
        if is_varied || self.demand == Demand::Result { found } else { Vec::new() }
    }
}

/// Replaces the inputs that don't meet the demand, and the uniform if the map has no result at all with it.
pub fn restrict(plan: &Plan, map: &Callback, demand: Demand, case: &Case, buffers: &mut [Vec<u32>]) -> Refused {
    let Some(position) = plan.position(Role::INPUT).or(plan.position(Role::DATA)) else { return Refused::default() };
    let (mut random, uniform) = (Rng::with_seed(case.seed.rotate_left(16)), plan.position(Role::UNIFORM));
    let judge = |buffers: &[Vec<u32>]| Judge {
        mapper: Mapper::new(map, uniform.map_or(&[], |at| cast_slice(&buffers[at]))),
        demand,
        endless: HashSet::new(),
    };
    if let (Some(at), Some(element), Demand::Result) = (uniform, &map.uniform, demand) {
        for _ in 0..RETRIES {
            if !judge(buffers).stand_ins(map, 0, &mut random).is_empty() {
                break;
            }
            data::fill_sample(element, data::Pattern::Random, &mut random, cast_slice_mut(&mut buffers[at]));
        }
    }

    let (mut judge, mut stand_ins, mut refused, mut input) = (judge(buffers), None, Refused::default(), Vec::new());
    let elements = cast_slice_mut::<_, u8>(&mut buffers[position]).chunks_mut(map.input.stride as usize);
    for (index, bytes) in (0..case.len).zip(elements) {
        input.clear();
        input.extend(map.input.read(bytes));
        if judge.accepts(&input, index) {
            continue;
        }
        refused.found = true;
        let stand_ins = &*stand_ins.get_or_insert_with(|| judge.stand_ins(map, index, &mut random));
        match (0..RETRIES).filter_map(|_| random.choice(stand_ins)).find(|input| judge.accepts(input, index)) {
            Some(input) => map.input.write(input.iter().copied(), bytes),
            // With no stand-ins, judging the rest could change nothing.
            None if stand_ins.is_empty() => return Refused { found: true, left: true },
            None => refused.left = true,
        }
    }
    refused
}
