//! Wave operations.

use naga::{CollectiveOperation, ScalarKind, SubgroupOperation};

use super::workgroup::Thread;
use crate::interpret::{Number, WaveEffect, WaveOperation, combine, is_undefined, undefined};

/// `active` has a bit for each lane that takes part.
pub fn operate(effect: &WaveEffect, lanes: &mut [Thread], active: u128) {
    let is_active = |lane: i64| (0..128).contains(&lane) && active >> lane & 1 == 1;
    let members = || (0..128 - active.leading_zeros() as usize).filter(|&lane| is_active(lane as i64));
    for component in 0..effect.value.len {
        let value = |lanes: &[Thread], lane: usize| lanes[lane].invocation.get(effect.value)[component];
        let gather = |lanes: &mut [Thread], source: &dyn Fn(i64, i64) -> i64| {
            for lane in members() {
                let operand = lanes[lane].invocation.get(effect.lane)[0];
                lanes[lane].invocation.get_mut(effect.to)[component] = match source(lane as i64, operand as i64) {
                    _ if is_undefined(operand) => operand,
                    source if is_active(source) => value(lanes, source as usize),
                    source => undefined(source.clamp(i16::MIN.into(), i16::MAX.into()) as i16),
                };
            }
        };
        match effect.operation {
            WaveOperation::First => gather(lanes, &|_, _| active.trailing_zeros().into()),
            WaveOperation::Shuffle => gather(lanes, &|_, source| source),
            WaveOperation::ShuffleUp => gather(lanes, &|lane, gap| lane - gap),
            WaveOperation::Ballot => {
                let spoiler = members().map(|lane| value(lanes, lane)).find(|&vote| is_undefined(vote));
                let votes = members().fold(0, |votes, lane| votes | u128::from(value(lanes, lane) & 1) << lane);
                let words = [0, 32, 64, 96].map(|shift| spoiler.unwrap_or(((votes >> shift) as u32).into()));
                members().for_each(|lane| lanes[lane].invocation.get_mut(effect.to).copy_from_slice(&words));
            }
            WaveOperation::Collective(operation, kind) => {
                let mut total = None;
                for lane in members() {
                    let (before, own) = (total, value(lanes, lane));
                    total = Some(before.map_or(own, |before| combine(operation, effect.scalar, before, own)));
                    let result = if kind == CollectiveOperation::ExclusiveScan { before } else { total };
                    lanes[lane].invocation.get_mut(effect.to)[component] = result.unwrap_or(empty(effect, operation));
                }
                for lane in members().filter(|_| kind == CollectiveOperation::Reduce) {
                    lanes[lane].invocation.get_mut(effect.to)[component] = total.unwrap_or_default();
                }
            }
        }
    }
}

/// Returns what an exclusive scan starts with. Only sums and products have one.
fn empty(effect: &WaveEffect, operation: SubgroupOperation) -> Number {
    match (operation, effect.scalar.kind) {
        (SubgroupOperation::Mul, ScalarKind::Float) => 1f64.to_bits(),
        (SubgroupOperation::Mul, _) => 1,
        _ => 0,
    }
}
