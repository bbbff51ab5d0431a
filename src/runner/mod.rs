//! Executes and times plans on wgpu, through the same host code that the `rust` target ships.

mod gpu;
mod probe;
mod timing;

/// Parts of it serve only generated code.
#[allow(dead_code)]
mod host {
    include!("../../templates/host/rust/plan.rs");
    include!("../../templates/host/rust/error.rs");
    include!("../../templates/host/rust/slice.rs");
    include!("../../templates/host/rust/kernel.rs");
    include!("../../templates/host/rust/bound.rs");
    include!("../../templates/host/rust/objects.rs");
    const PREPARE_WGSL: &str = include_str!("../../templates/host/prepare.wgsl");
}

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use gpu::{Gpu, NoAdapter, adapters};

use crate::emit::{Unit, wgsl};
use crate::plan::{Arguments, Count, MAX_BUFFER_BYTES, Per, Role, Size};
use crate::verify::Executor;

/// A variant's pipelines and scratch on a GPU.
pub struct Loaded<'a> {
    gpu: &'a Gpu,
    kernel: Arc<host::Kernel>,
    writable: Vec<bool>,
    count: Option<usize>,
    /// How long the host took to create them.
    pub creation: Duration,
}

impl<'a> Loaded<'a> {
    pub fn new(gpu: &'a Gpu, unit: &Unit, capacity: u32) -> anyhow::Result<Self> {
        let Unit { plan, variant, .. } = unit;
        let slots: Vec<_> = plan
            .callers_buffers()
            .map(|(binding, contents)| host::Slot {
                name: binding.role.word(),
                writable: binding.writable,
                swaps_with: binding.swaps_with,
                uniform: binding.is_uniform,
                is_count: binding.role == Role::COUNT,
                size: contents.size().into(),
            })
            .collect();
        let passes = variant.passes.iter().map(|pass| host::Pass {
            entry_point: pass.entry_point.as_str(),
            groups: pass.groups.into(),
            step: pass.step,
            min_len: pass.min_len,
            swaps: pass.swaps,
        });
        let wgsl = &wgsl::body(unit)?;
        let variants = &[host::Variant {
            features: gpu::features(&unit.features()),
            threads: variant.tile.threads,
            workgroup_bytes: unit.shader.workgroup_bytes(),
            wgsl,
            browser_prelude: wgsl::browser_prelude(unit),
            scratch: &variant.scratch.iter().copied().map(Into::into).collect::<Vec<_>>(),
            passes: &passes.collect::<Vec<_>>(),
        }];
        let plan = host::Plan {
            name: &plan.kernel.name,
            rows: plan.kernel.parts.rows,
            max_buffer_bytes: MAX_BUFFER_BYTES,
            slots: &slots,
            variants,
        };
        let start = Instant::now();
        let kernel = host::Kernel::new(&gpu.device, &plan, capacity)?;
        let creation = start.elapsed();
        gpu.check_shader(wgsl)?;
        Ok(Self {
            gpu,
            kernel,
            creation,
            count: unit.plan.position(Role::COUNT),
            writable: slots.iter().map(host::Slot::is_written).collect(),
        })
    }

    fn bind(&self, arguments: &Arguments, contents: &[Vec<u32>]) -> anyhow::Result<(Vec<wgpu::Buffer>, host::Bound)> {
        let buffers = contents.iter().map(|words| self.gpu.upload(words)).collect::<Result<Vec<_>, _>>()?;
        let mut slices: Vec<host::Slice> = buffers.iter().map(Into::into).collect();
        if let Some(at) = self.count {
            slices[at] = buffers[at].slice(u64::from(arguments.get("count_index")) * 4..).into();
        }
        let shift = u64::from(arguments.get("range_shift_high")) << 32 | u64::from(arguments.get("range_shift"));
        self.kernel.set_range_shift(shift);
        let bound = self.kernel.bind(slices)?;
        Ok((buffers, bound))
    }

    /// The median time of one run, in seconds. A run that overwrites its input starts with it afresh.
    pub fn time(&self, arguments: &Arguments, contents: &[Vec<u32>]) -> anyhow::Result<f64> {
        let (buffers, bound) = self.bind(arguments, contents)?;
        let original = self.writable[0].then(|| self.gpu.upload(&contents[0])).transpose()?;
        self.gpu.time(|encoder, timestamps| {
            original.iter().for_each(|original| encoder.copy_buffer_to_buffer(original, 0, &buffers[0], 0, None));
            Ok(bound.encode(encoder, arguments.get("len"), arguments.get("width"), timestamps)?)
        })
    }
}

impl Executor for Loaded<'_> {
    fn execute(&mut self, arguments: &Arguments, contents: &mut [Vec<u32>]) -> anyhow::Result<()> {
        let (buffers, bound) = self.bind(arguments, contents)?;
        self.gpu.submit(|encoder| Ok(bound.encode(encoder, arguments.get("len"), arguments.get("width"), None)?))?;
        for ((buffer, words), _) in buffers.iter().zip(contents).zip(&self.writable).filter(|(_, writable)| **writable)
        {
            self.gpu.download(buffer, words)?;
        }
        Ok(())
    }
}

impl From<Count> for host::Count {
    fn from(Count { per, min, max }: Count) -> Self {
        Self(if let Per::Number(number) = per { number } else { 0 }, min, max)
    }
}

impl From<Size> for host::Size {
    fn from(Size { base, each, count }: Size) -> Self {
        Self(base, each, count.into())
    }
}
