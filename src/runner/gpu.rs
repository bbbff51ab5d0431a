//! Finding a device, and moving data to and from it.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, bail};
use pollster::block_on;
use wgpu::{BufferUsages, DeviceType, Features};

use super::host::NVIDIA;
use crate::emit::Unit;
use crate::lower::Feature;
use crate::lower::Params;
use crate::plan::{MAX_BUFFER_BYTES, Plan, Variant};

#[derive(Debug, thiserror::Error)]
#[error("{NO_ADAPTER}")]
pub struct NoAdapter;

const NO_ADAPTER: &str = "found no GPU adapter
help: install your GPU's Vulkan, Metal or Direct3D 12 driver, or the software driver lavapipe:
  Debian, Ubuntu: sudo apt install mesa-vulkan-drivers
  Fedora:         sudo dnf install mesa-vulkan-drivers
  conda:          conda install -c conda-forge mesa-lavapipe
only `scangen bench` needs an adapter";

/// Transfers go in pieces of this many words, to bound the memory that staging takes.
const PIECE_WORDS: usize = 16 << 20;

pub struct Gpu {
    pub info: wgpu::AdapterInfo,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    first_error: Arc<OnceLock<String>>,
}

/// Returns at least one, with the most capable first.
pub fn adapters() -> anyhow::Result<Vec<wgpu::Adapter>> {
    let flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    let descriptor = wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let mut adapters = block_on(wgpu::Instance::new(descriptor.with_env()).enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    if adapters.is_empty() {
        bail!(NoAdapter);
    }
    Ok(adapters)
}

fn features(features: &[Feature]) -> Features {
    features
        .iter()
        .filter_map(|feature| Features::from_name(feature.in_wgpu()))
        .fold(Features::empty(), Features::union)
}

impl Gpu {
    /// Opens the most capable adapter whose name contains `name`, in any case.
    pub fn open(name: &str) -> anyhow::Result<Self> {
        Self::open_with(name, wgpu::Adapter::limits)
    }

    pub(super) fn open_with(name: &str, limits: fn(&wgpu::Adapter) -> wgpu::Limits) -> anyhow::Result<Self> {
        let adapters = adapters()?;
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        let position = names
            .iter()
            .position(|known| known.to_lowercase().contains(&name.to_lowercase()))
            .with_context(|| format!("no adapter's name contains `{name}`; there are: {}", names.join(", ")))?;
        let adapter = &adapters[position];
        let wanted = Features::TIMESTAMP_QUERY
            | Features::SUBGROUP
            | Features::SHADER_F16
            | Features::SHADER_INT64
            | Features::SHADER_F64;
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: limits(adapter),
            ..Default::default()
        }))
        .with_context(|| format!("can't open {}", names[position]))?;

        // wgpu would panic on errors such as running out of memory.
        let first_error = Arc::new(OnceLock::new());
        let slot = Arc::clone(&first_error);
        device.on_uncaptured_error(Arc::new(move |error| _ = slot.set(error.to_string())));
        // After a loss, wgpu's errors speak only of invalid buffers.
        let slot = Arc::clone(&first_error);
        device.set_device_lost_callback(move |_, message| _ = slot.set(format!("the device was lost: {message}")));
        Ok(Self { info: adapter.get_info(), device, queue, first_error })
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    pub fn has_waves(&self) -> bool {
        self.device.features().contains(features(&[Feature::Waves]))
    }

    /// Says whether the variant is for every vendor, or for this one.
    pub fn is_for(&self, variant: &Variant) -> bool {
        variant.vendor.is_none() || variant.vendor == (self.info.vendor == NVIDIA).then_some("nvidia")
    }

    /// Returns the variants that the device can run, in order of preference. There is at least one.
    pub fn units<'a>(&self, plan: &'a Plan) -> anyhow::Result<Vec<Unit<'a>>> {
        let lacking = |unit: &Unit| {
            unit.features().into_iter().find(|&feature| !self.device.features().contains(features(&[feature])))
        };
        let variants = plan.variants.iter().filter(|variant| self.is_for(variant));
        let mut units = variants.map(|it| Unit::new(plan, it, Params::Uniform)).collect::<Result<Vec<_>, _>>()?;
        if let Some(feature) = units.last().and_then(lacking) {
            let has_choice = plan.kernel.hints.strategy.is_some();
            let advice =
                if feature == Feature::Waves && has_choice { "use `strategy shared`" } else { "try `--device sim`" };
            bail!("{} has no {}, which `{}` needs; {advice}", self.info.name, feature.description(), plan.kernel.name);
        }
        let limits = self.device.limits();
        let fits = |unit: &Unit| {
            unit.shader.workgroup_bytes() <= limits.max_compute_workgroup_storage_size
                && unit.variant.tile.threads <= limits.max_compute_invocations_per_workgroup
        };
        units.retain(|unit| lacking(unit).is_none() && (!unit.variant.is_large || fits(unit)));
        Ok(units)
    }

    pub fn max_len(&self, plan: &Plan) -> u32 {
        plan.max_len(self.max_bytes())
    }

    pub fn max_bytes(&self) -> u32 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(MAX_BUFFER_BYTES.into()) as u32
    }

    pub(super) fn check(&self) -> anyhow::Result<()> {
        self.first_error.get().map_or(Ok(()), |error| bail!("{} failed: {error}", self.info.name))
    }

    /// Does what [`Self::check`] does, after compiling this shader. wgpu's error leaves out what is wrong with it.
    pub(super) fn check_shader(&self, wgsl: &str) -> anyhow::Result<()> {
        let Err(error) = self.check() else { return Ok(()) };
        let info = block_on(super::host::shader(&self.device, "refused", wgsl).get_compilation_info());
        let Some(first) = info.messages.first() else { return Err(error) };
        bail!("{} refused the shader: {}", self.info.name, first.message.trim())
    }

    /// Records, submits and waits.
    pub(super) fn submit(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder)?;
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        self.check()
    }

    pub(super) fn buffer(&self, words: usize, usage: BufferUsages) -> anyhow::Result<wgpu::Buffer> {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: words as u64 * 4, usage, mapped_at_creation: false };
        let buffer = self.device.create_buffer(&descriptor);
        self.check().map(|()| buffer)
    }

    pub(super) fn upload(&self, words: &[u32]) -> anyhow::Result<wgpu::Buffer> {
        let buffer = self.buffer(
            words.len(),
            BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        )?;
        for (offset, piece) in (0..).step_by(PIECE_WORDS * 4).zip(words.chunks(PIECE_WORDS)) {
            self.queue.write_buffer(&buffer, offset, bytemuck::cast_slice(piece));
            self.submit(|_| Ok(()))?;
        }
        Ok(buffer)
    }

    pub(super) fn download(&self, buffer: &wgpu::Buffer, words: &mut [u32]) -> anyhow::Result<()> {
        let staging = self.buffer(words.len().min(PIECE_WORDS), BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        for (offset, piece) in (0..).step_by(PIECE_WORDS * 4).zip(words.chunks_mut(PIECE_WORDS)) {
            let size = piece.len() as u64 * 4;
            self.submit(|encoder| {
                encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, size);
                // A failure shows below, where the range is asked for.
                encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, ..size, |_| {});
                Ok(())
            })?;
            bytemuck::cast_slice_mut(piece).copy_from_slice(&staging.get_mapped_range(..size)?);
            staging.unmap();
        }
        Ok(())
    }
}

#[cfg(test)]
mod needs_lavapipe {
    #[test]
    fn a_refused_shader_comes_with_the_cause() {
        let (gpu, wgsl) = (super::Gpu::open("").unwrap(), "fn f() -> u32 { return no_such_name; }");
        assert!(gpu.check_shader(wgsl).is_ok());
        crate::runner::host::shader(&gpu.device, "wrong", wgsl);
        assert!(gpu.check_shader(wgsl).unwrap_err().to_string().contains("no_such_name"));
    }
}
