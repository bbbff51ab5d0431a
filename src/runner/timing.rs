//! Timing work with the GPU's own clock.

use std::time::{Duration, Instant};

use anyhow::ensure;
use wgpu::BufferUsages;

use super::Gpu;
use crate::emit::description::grid;

const SAMPLES: u32 = 21;

/// An idle GPU runs at a fraction of its clock speed, and takes about this long to leave that state.
const WARM_UP: Duration = Duration::from_millis(400);

const COPY_THREADS: u32 = 256;

pub type Timestamps<'a> = Option<wgpu::ComputePassTimestampWrites<'a>>;

impl Gpu {
    /// Returns the median time of the recorded work, which is one compute pass, in seconds.
    pub(super) fn time(
        &self,
        record: impl Fn(&mut wgpu::CommandEncoder, Timestamps) -> anyhow::Result<()>,
    ) -> anyhow::Result<f64> {
        ensure!(
            self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            "{} has no timestamps",
            self.info.name
        );
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: SAMPLES * 2 };
        let query_set = &self.device.create_query_set(&descriptor);
        let around = |sample| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(sample * 2),
            end_of_pass_write_index: Some(sample * 2 + 1),
        };
        let mut ticks = [0u64; SAMPLES as usize * 2];
        let resolved = self.buffer(ticks.len() * 2, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;

        // Batches grow, so that short work keeps the GPU busy and long work doesn't overrun.
        let (start, mut batch) = (Instant::now(), 1);
        while start.elapsed() < WARM_UP {
            self.submit(|encoder| (0..batch).try_for_each(|_| record(encoder, None)))?;
            batch = (batch * 2).min(128);
        }
        self.submit(|encoder| {
            for sample in 0..SAMPLES {
                record(encoder, Some(around(sample)))?;
            }
            encoder.resolve_query_set(query_set, 0..SAMPLES * 2, &resolved, 0);
            Ok(())
        })?;
        self.download(&resolved, bytemuck::cast_slice_mut(&mut ticks))?;
        let mut spans: Vec<u64> = ticks.chunks(2).map(|pair| pair[1].saturating_sub(pair[0])).collect();
        spans.sort_unstable();
        let median = spans[spans.len() / 2];
        ensure!(median > 0, "the clock of {} is too coarse for this work; try a greater length", self.info.name);
        Ok(median as f64 * f64::from(self.queue.get_timestamp_period()) * 1e-9)
    }

    /// Returns the median time to copy these words, less the last few that don't fill a `vec4`.
    pub fn time_copy(&self, words: &[u32]) -> anyhow::Result<f64> {
        let words = if words.len() < 4 { &[1; 4] } else { &words[..words.len() / 4 * 4] };
        let (source, destination) = (self.upload(words)?, self.buffer(words.len(), BufferUsages::STORAGE)?);
        let groups = (words.len() as u32 / 4).div_ceil(COPY_THREADS);
        let wgsl = format!("const THREADS = {COPY_THREADS}u;\n{}", include_str!("../../templates/device/copy.wgsl"));
        self.time(self.dispatcher(&wgsl, "copy", &[&source, &destination], grid(groups)))
    }
}
