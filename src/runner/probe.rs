//! Checks the one thing that `strategy wave` assumes of a device.

use anyhow::ensure;

use super::timing::Timestamps;
use super::{Gpu, host};
use crate::emit::description::{Access, EntryPoint};

impl Gpu {
    /// Returns the wave width in a workgroup of this size. It fails unless a wave holds consecutive threads, in order.
    pub fn wave_width(&self, threads: u32) -> anyhow::Result<u32> {
        let wgsl = format!("const THREADS = {threads}u;\n{}", include_str!("../../templates/device/probe.wgsl"));
        let mut words = vec![u32::MAX; threads as usize * 3];
        let seen = self.upload(&words)?;
        let record = self.dispatcher(&wgsl, "probe", &[&seen], [1, 1]);
        self.submit(|encoder| record(encoder, None))?;
        self.download(&seen, &mut words)?;
        let width = words[0];
        for (thread, seen) in (0..).zip(words.chunks(3)) {
            ensure!(
                width != 0 && seen == [width, thread % width, thread - thread % width],
                "on {}, a wave doesn't hold consecutive threads: thread {thread} is lane {} of {}, in a wave that \
                 starts with thread {}; use `strategy shared`",
                self.info.name,
                seen[1],
                seen[0],
                seen[2],
            );
        }
        Ok(width)
    }

    /// Returns what records one dispatch of a shader of the runner's own.
    pub(super) fn dispatcher(
        &self,
        wgsl: &str,
        entry_point: &str,
        buffers: &[&wgpu::Buffer],
        [x, y]: [u32; 2],
    ) -> impl Fn(&mut wgpu::CommandEncoder, Timestamps) -> anyhow::Result<()> + use<> {
        // Each of these shaders writes its last buffer, and reads any others.
        let access = |number: usize| if number + 1 == buffers.len() { Access::Write } else { Access::Read };
        let bindings = (0..buffers.len()).map(|number| (number as u32, access(number))).collect();
        let module = host::shader(&self.device, entry_point, wgsl);
        let pipeline = host::Pipeline::new(&self.device, &module, &EntryPoint { name: entry_point.into(), bindings });
        let slices: Vec<_> = buffers.iter().map(|&buffer| buffer.into()).collect();
        let group = pipeline.bind(&self.device, &slices);
        move |encoder, timestamp_writes| {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            pass.set_pipeline(&pipeline.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(x, y, 1);
            Ok(())
        }
    }
}
