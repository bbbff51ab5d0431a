//! The order in which the workgroups of a dispatch start and take turns.

use super::workgroup::{Dispatch, Workgroup};

#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// This many workgroups run at once.
    pub resident: usize,
    /// A workgroup may get as few as one in two to this power of the turns that another gets.
    pub unfairness: u32,
    pub starved: Option<Starved>,
    /// This is the chance that an atomic load may miss the latest changes.
    pub staleness: f32,
    /// The device reports its waves to be this wide, unless they are wider.
    pub least_reported_wave: u32,
}

/// Such a workgroup stops until all the others have finished.
#[derive(Clone, Copy, Debug)]
pub struct Starved {
    /// This many start before it.
    pub order: usize,
    /// It stops after this many turns. A turn ends at an atomic operation on a buffer.
    pub turns: u32,
}

struct Running<'a> {
    workgroup: Workgroup<'a>,
    share: u32,
    turns_left: Option<u32>,
}

impl Schedule {
    pub fn random([x, y]: [u32; 2], most_resident: usize, random: &mut fastrand::Rng) -> Self {
        let groups = (x * y).max(2) as usize;
        let longest_run = if random.bool() { 4 } else { 30 };
        let starved = Starved { order: random.usize(..groups - 1), turns: random.u32(1..=longest_run) };
        Self {
            resident: if random.bool() { most_resident } else { random.usize(1..=most_resident.min(8)) },
            unfairness: random.u32(..9),
            starved: (random.u8(..4) > 0).then_some(starved),
            staleness: [0.0, 0.3, 0.9][random.usize(..3)],
            least_reported_wave: [0, 0, 32, 128][random.usize(..4)],
        }
    }

    pub fn run(self, dispatch: &mut Dispatch) -> Result<(), String> {
        let mut waiting: Vec<u32> = (0..dispatch.grid[0] * dispatch.grid[1]).collect();
        dispatch.random.shuffle(&mut waiting);
        let mut waiting = waiting.into_iter().enumerate();
        let (mut running, mut starving) = (Vec::new(), None::<Running>);
        loop {
            for (order, number) in waiting.by_ref().take(self.resident.saturating_sub(running.len())) {
                let turns_left = self.starved.filter(|starved| starved.order == order).map(|starved| starved.turns);
                let share = 1 << dispatch.random.u32(..=self.unfairness);
                running.push(Running { workgroup: Workgroup::new(dispatch, number), share, turns_left });
            }
            if running.is_empty() {
                let Some(last) = starving.take() else { return Ok(()) };
                running.push(Running { turns_left: None, ..last });
            }
            let chosen = choose(&running, dispatch.random);
            let Running { workgroup, turns_left, .. } = &mut running[chosen];
            let has_finished = workgroup.take_turn(dispatch).map_err(|fault| match &starving {
                Some(starved) => format!("{fault}, while workgroup {} is starved", starved.workgroup.number),
                None => fault,
            })?;
            *turns_left = turns_left.map(|turns| turns - 1);
            if has_finished {
                running.swap_remove(chosen).workgroup.retire(dispatch);
            } else if *turns_left == Some(0) {
                starving = Some(running.swap_remove(chosen));
            }
        }
    }
}

fn choose(running: &[Running], random: &mut fastrand::Rng) -> usize {
    let ticket = random.u32(..running.iter().map(|it| it.share).sum::<u32>());
    let ends = running.iter().scan(0, |end, it| {
        *end += it.share;
        Some(*end)
    });
    ends.take_while(|&end| end <= ticket).count()
}
