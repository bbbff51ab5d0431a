use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wgpu::util::DeviceExt as _;

/// The most workgroups that every device allows in one dimension of a dispatch.
const MAX_GRID: u32 = 65_535;

/// The width of a kernel that has no rows.
pub(super) const ONE_ROW: u32 = u32::MAX;

/// Why a kernel can't be created or recorded. Nothing has been recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The device was created without features that the kernel needs.
    MissingFeature(wgpu::Features),
    /// The kernel, or its capacity, needs more than one of the device's limits.
    LimitTooLow {
        /// The name of the limit.
        limit: &'static str,
        /// What the kernel needs.
        needed: u64,
        /// What the device allows.
        allowed: u64,
    },
    /// The argument of this name lacks this usage.
    MissingUsage(&'static str, wgpu::BufferUsages),
    /// The width of a row is zero.
    ZeroWidth,
    /// A buffer or slice is too short.
    ShortBuffer {
        /// The name of the argument.
        buffer: &'static str,
        /// The bytes that it must hold.
        needed: u64,
        /// The bytes that it holds.
        size: u64,
    },
    /// The length is above the capacity given to `new`.
    LengthAboveCapacity {
        /// The length.
        len: u32,
        /// The capacity.
        capacity: u32,
    },
    /// A slice starts where the device can't bind it.
    Misaligned {
        /// The name of the argument.
        buffer: &'static str,
        /// Where the slice starts.
        offset: u64,
        /// What that must be a multiple of.
        alignment: u64,
    },
    /// The two arguments of these names are in one buffer, and one is written.
    SharedBuffer(&'static str, &'static str),
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::MissingFeature(features) => {
                write!(out, "the device lacks the feature {features}")
            }
            Self::LimitTooLow {
                limit,
                needed,
                allowed,
            } => write!(
                out,
                "the kernel needs a {limit} of {needed}, but the device allows {allowed}"
            ),
            Self::MissingUsage(buffer, usage) => {
                let name = usage.iter_names().next().map_or("", |(name, _)| name);
                write!(out, "the `{buffer}` buffer lacks the {name} usage")
            }
            Self::ZeroWidth => write!(out, "the width of a row must be at least 1"),
            Self::ShortBuffer {
                buffer,
                needed,
                size,
            } => write!(
                out,
                "the `{buffer}` buffer is too short: it has {size} bytes and needs {needed}"
            ),
            Self::LengthAboveCapacity { len, capacity } => {
                write!(out, "the length {len} is above the capacity {capacity}")
            }
            Self::Misaligned {
                buffer,
                offset,
                alignment,
            } => write!(
        out,
        "the `{buffer}` slice starts at {offset}, but its alignment must be {alignment}"
    ),
            Self::SharedBuffer(first, second) => {
                write!(out, "`{first}` and `{second}` must be in different buffers")
            }
        }
    }
}

impl std::error::Error for Error {}

/// A buffer argument: a `&wgpu::Buffer` or a `wgpu::BufferSlice`.
#[derive(Clone, Debug)]
pub struct Slice {
    buffer: wgpu::Buffer,
    offset: u64,
    size: u64,
}

impl From<&wgpu::Buffer> for Slice {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self {
            buffer: buffer.clone(),
            offset: 0,
            size: buffer.size(),
        }
    }
}

impl From<wgpu::BufferSlice<'_>> for Slice {
    fn from(slice: wgpu::BufferSlice<'_>) -> Self {
        Self {
            buffer: slice.buffer().clone(),
            offset: slice.offset(),
            size: slice.size(),
        }
    }
}

impl Slice {
    fn check(
        &self,
        buffer: &'static str,
        usage: wgpu::BufferUsages,
        alignment: u64,
    ) -> Result<(), Error> {
        if !self.buffer.usage().contains(usage) {
            return Err(Error::MissingUsage(buffer, usage));
        }
        match self.offset % alignment {
            0 => Ok(()),
            _ => Err(Error::Misaligned {
                buffer,
                offset: self.offset,
                alignment,
            }),
        }
    }

    fn check_holds(&self, buffer: &'static str, needed: u64) -> Result<(), Error> {
        if self.size < needed {
            return Err(Error::ShortBuffer {
                buffer,
                needed,
                size: self.size,
            });
        }
        Ok(())
    }

    fn resource(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.buffer,
            offset: self.offset,
            size: wgpu::BufferSize::new(self.size),
        })
    }
}

pub(super) struct Plan<'a> {
    pub name: &'a str,
    pub max_buffer_bytes: u32,
    /// The caller's buffers, in order of binding. Scratch and the parameters follow them.
    pub slots: &'a [Slot],
    /// In order of preference.
    pub variants: &'a [Variant<'a>],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub name: &'static str,
    pub writable: bool,
    pub uniform: bool,
    pub size: Size,
}

pub(super) struct Variant<'a> {
    pub features: wgpu::Features,
    pub threads: u32,
    pub workgroup_bytes: u32,
    pub wgsl: &'a str,
    /// What browsers need before `wgsl`, and wgpu refuses.
    pub browser_prelude: &'a str,
    pub scratch: Size,
    /// Each entry point, with its number of workgroups.
    pub passes: &'a [(&'a str, Count)],
}

/// `Count(per, min, max)` is `clamp(ceil(len / per), min, max)`. A `per` of 0 is the width.
#[derive(Clone, Copy, Debug)]
pub(super) struct Count(pub u32, pub u32, pub u32);

/// `Size(base, each, count)` is `base + each * count` bytes, in whole words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size(pub u32, pub u32, pub Count);

impl Count {
    fn per(self, width: u32) -> u32 {
        Some(self.0).filter(|&per| per != 0).unwrap_or(width)
    }

    fn at(self, len: u32, width: u32) -> u32 {
        let Self(_, min, max) = self;
        len.div_ceil(self.per(width)).clamp(min, max)
    }
}

impl Size {
    fn at(self, len: u32, width: u32) -> u64 {
        let Self(base, each, count) = self;
        (u64::from(base) + u64::from(each) * u64::from(count.at(len, width)))
            .next_multiple_of(4)
    }

    /// The greatest length up to `len` whose size is at most `bytes`, given that 0 fits.
    fn longest_within(self, bytes: u64, len: u32, width: u32) -> u32 {
        let Self(base, each, count) = self;
        if self.at(len, width) <= bytes {
            return len;
        }
        ((bytes - u64::from(base)) / u64::from(each)) as u32 * count.per(width)
    }
}

/// A plan's pipelines and scratch memory on one device.
#[derive(Debug)]
pub(super) struct Kernel {
    name: String,
    device: wgpu::Device,
    capacity: u32,
    max_buffer_bytes: u32,
    slots: Vec<Slot>,
    layout: wgpu::BindGroupLayout,
    passes: Vec<(wgpu::ComputePipeline, Count)>,
    scratch: wgpu::Buffer,
    prepare: OnceLock<wgpu::ComputePipeline>,
}

impl Kernel {
    pub fn new(
        device: &wgpu::Device,
        plan: &Plan<'_>,
        capacity: u32,
    ) -> Result<Arc<Self>, Error> {
        let lacking = |variant: &Variant<'_>| variant.features - device.features();
        let Some(variant) = plan.variants.iter().find(|it| lacking(it).is_empty()) else {
            return Err(Error::MissingFeature(lacking(
                &plan.variants[plan.variants.len() - 1],
            )));
        };
        check_limits(&device.limits(), plan, variant, capacity)?;

        let storage = |read_only| wgpu::BufferBindingType::Storage { read_only };
        let kinds = plan.slots.iter().map(|slot| {
            if slot.uniform {
                wgpu::BufferBindingType::Uniform
            } else {
                storage(!slot.writable)
            }
        });
        let kinds = kinds.chain([storage(false), wgpu::BufferBindingType::Uniform]);
        let layout = bind_group_layout(device, kinds);
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(plan.name),
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let module = match device.adapter_info().backend {
            wgpu::Backend::BrowserWebGpu => {
                shader(device, &[variant.browser_prelude, variant.wgsl].concat())
            }
            _ => shader(device, variant.wgsl),
        };
        let passes = variant.passes.iter().map(|&(entry_point, groups)| {
            (
                pipeline(device, &module, entry_point, Some(&pipeline_layout)),
                groups,
            )
        });
        Ok(Arc::new(Self {
            name: plan.name.to_owned(),
            device: device.clone(),
            capacity,
            max_buffer_bytes: plan.max_buffer_bytes,
            slots: plan.slots.to_vec(),
            layout,
            passes: passes.collect(),
            scratch: zeroed(
                device,
                variant.scratch.at(capacity, ONE_ROW),
                wgpu::BufferUsages::empty(),
            ),
            prepare: OnceLock::new(),
        }))
    }

    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    pub fn bind(self: &Arc<Self>, mut given: Vec<Slice>) -> Result<Bound, Error> {
        let limits = self.device.limits();
        let most = limits
            .max_storage_buffer_binding_size
            .min(self.max_buffer_bytes.into());
        for (slot, slice) in self.slots.iter().zip(&mut given) {
            // A buffer may be larger than a binding can be.
            slice.size = slice.size.min(slot.size.at(self.capacity, 1)).min(most) / 4 * 4;
        }
        let arguments = || self.slots.iter().zip(&given);
        for (position, (slot, slice)) in arguments().enumerate() {
            let (usage, alignment) = if slot.uniform {
                (
                    wgpu::BufferUsages::UNIFORM,
                    limits.min_uniform_buffer_offset_alignment,
                )
            } else {
                (
                    wgpu::BufferUsages::STORAGE,
                    limits.min_storage_buffer_offset_alignment,
                )
            };
            slice.check(slot.name, usage, alignment.into())?;
            slice.check_holds(slot.name, slot.size.at(0, ONE_ROW))?;
            for (earlier_slot, earlier) in arguments().take(position) {
                let both_used = earlier.size > 0 && slice.size > 0;
                let written = earlier_slot.writable || slot.writable;
                if earlier.buffer == slice.buffer && both_used && written {
                    return Err(Error::SharedBuffer(earlier_slot.name, slot.name));
                }
            }
        }
        // A binding can't be empty.
        let bindable = given.iter().map(|slice| match slice.size {
            0 => Slice::from(&zeroed(&self.device, 4, wgpu::BufferUsages::empty())),
            _ => slice.clone(),
        });
        Ok(Bound {
            kernel: Arc::clone(self),
            bindings: bindable.chain([Slice::from(&self.scratch)]).collect(),
            given,
            last_direct: Mutex::new(None),
            last_indirect: Mutex::new(None),
        })
    }
}

type Last<K, V> = Mutex<Option<(K, V)>>;

/// A kernel with its buffers. It keeps the GPU objects of its last call, for the next like it.
#[derive(Debug)]
pub(super) struct Bound {
    kernel: Arc<Kernel>,
    given: Vec<Slice>,
    bindings: Vec<Slice>,
    last_direct: Last<[u32; 2], wgpu::BindGroup>,
    last_indirect: Last<(wgpu::Buffer, u64, u32), Indirect>,
}

#[derive(Clone, Debug)]
struct Indirect {
    prepare: wgpu::BindGroup,
    kernel: wgpu::BindGroup,
    grids: wgpu::Buffer,
}

impl Bound {
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        len: u32,
        width: u32,
        timestamps: Option<wgpu::ComputePassTimestampWrites<'_>>,
    ) -> Result<(), Error> {
        let Kernel {
            device,
            capacity,
            slots,
            passes,
            ..
        } = &*self.kernel;
        if width == 0 {
            return Err(Error::ZeroWidth);
        }
        if len > *capacity {
            return Err(Error::LengthAboveCapacity {
                len,
                capacity: *capacity,
            });
        }
        for (slot, slice) in slots.iter().zip(&self.given) {
            slice.check_holds(slot.name, slot.size.at(len, width))?;
        }
        // Each length has a buffer of its own: a queued write would reach earlier calls too.
        let group = remembered(&self.last_direct, [len, width], || {
            self.bind_group(&filled(
                device,
                &[len, width, 0, 0],
                wgpu::BufferUsages::UNIFORM,
            ))
        });
        let mut pass = self.begin(encoder, timestamps);
        pass.set_bind_group(0, &group, &[]);
        for (pipeline, groups) in passes {
            let groups = groups.at(len, width);
            if groups > 0 {
                let rows = groups.div_ceil(MAX_GRID);
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
            }
        }
        Ok(())
    }

    pub fn encode_indirect(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        len: Slice,
        width: u32,
    ) -> Result<(), Error> {
        if width == 0 {
            return Err(Error::ZeroWidth);
        }
        len.check("len", wgpu::BufferUsages::STORAGE, 4)?;
        len.check_holds("len", 4)?;
        let Kernel {
            device,
            passes,
            prepare,
            ..
        } = &*self.kernel;
        let prepare = prepare
            .get_or_init(|| pipeline(device, &shader(device, PREPARE_WGSL), "prepare", None));
        let place = (len.buffer.clone(), len.offset, width);
        let indirect = remembered(&self.last_indirect, place, || {
            self.indirect(prepare, len, width)
        });
        let mut pass = self.begin(encoder, None);
        pass.set_pipeline(prepare);
        pass.set_bind_group(0, &indirect.prepare, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        pass.set_bind_group(0, &indirect.kernel, &[]);
        for (position, (pipeline, _)) in (0..).zip(passes) {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups_indirect(&indirect.grids, position * 16);
        }
        Ok(())
    }

    fn indirect(&self, prepare: &wgpu::ComputePipeline, len: Slice, width: u32) -> Indirect {
        let Kernel {
            device,
            capacity,
            slots,
            passes,
            ..
        } = &*self.kernel;
        let longest = slots
            .iter()
            .zip(&self.given)
            .fold(*capacity, |len, (slot, slice)| {
                slot.size.longest_within(slice.size, len, width)
            });
        let skipped =
            len.offset % u64::from(device.limits().min_storage_buffer_offset_alignment);
        let mut request = vec![skipped as u32 / 4, longest, width, 0];
        for &(_, Count(per, min, max)) in passes {
            request.extend([per, min, max, 0]);
        }
        let params = zeroed(device, 16, wgpu::BufferUsages::UNIFORM);
        let grids = zeroed(
            device,
            passes.len() as u64 * 16,
            wgpu::BufferUsages::INDIRECT,
        );
        let bindings = [
            Slice {
                buffer: len.buffer,
                offset: len.offset - skipped,
                size: skipped + 4,
            },
            Slice::from(&filled(device, &request, wgpu::BufferUsages::STORAGE)),
            Slice::from(&params),
            Slice::from(&grids),
        ];
        Indirect {
            prepare: bind_group(device, &prepare.get_bind_group_layout(0), &bindings),
            kernel: self.bind_group(&params),
            grids,
        }
    }

    fn bind_group(&self, params: &wgpu::Buffer) -> wgpu::BindGroup {
        let bindings = [&self.bindings[..], &[Slice::from(params)]].concat();
        bind_group(&self.kernel.device, &self.kernel.layout, &bindings)
    }

    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
    ) -> wgpu::ComputePass<'a> {
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(&self.kernel.name),
            timestamp_writes,
        })
    }
}

fn remembered<K: PartialEq, V: Clone>(
    last: &Last<K, V>,
    key: K,
    make: impl FnOnce() -> V,
) -> V {
    let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|(known, _)| *known != key);
    last.get_or_insert_with(|| (key, make())).1.clone()
}

fn check_limits(
    limits: &wgpu::Limits,
    plan: &Plan<'_>,
    variant: &Variant<'_>,
    capacity: u32,
) -> Result<(), Error> {
    let check = |limit, needed: u64, allowed: u64| {
        if needed > allowed {
            return Err(Error::LimitTooLow {
                limit,
                needed,
                allowed,
            });
        }
        Ok(())
    };
    let threads = variant.threads.into();
    let allowed = limits.max_compute_invocations_per_workgroup.into();
    check("max_compute_invocations_per_workgroup", threads, allowed)?;
    let allowed = limits.max_compute_workgroup_size_x.into();
    check("max_compute_workgroup_size_x", threads, allowed)?;
    let (needed, allowed) = (
        variant.workgroup_bytes,
        limits.max_compute_workgroup_storage_size,
    );
    check(
        "max_compute_workgroup_storage_size",
        needed.into(),
        allowed.into(),
    )?;
    let scratch = variant.scratch.at(capacity, ONE_ROW);
    check("max_buffer_size", scratch, limits.max_buffer_size)?;
    let sizes = plan
        .slots
        .iter()
        .map(|slot| slot.size.at(capacity, ONE_ROW));
    let allowed = limits
        .max_storage_buffer_binding_size
        .min(plan.max_buffer_bytes.into());
    check(
        "max_storage_buffer_binding_size",
        sizes.fold(scratch, u64::max),
        allowed,
    )
}

pub(super) fn shader(device: &wgpu::Device, wgsl: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    })
}

pub(super) fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    entry_point: &str,
    layout: Option<&wgpu::PipelineLayout>,
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry_point),
        layout,
        module,
        entry_point: Some(entry_point),
        compilation_options: wgpu::PipelineCompilationOptions {
            // Kernels write workgroup memory before they read it.
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    })
}

fn bind_group_layout(
    device: &wgpu::Device,
    kinds: impl Iterator<Item = wgpu::BufferBindingType>,
) -> wgpu::BindGroupLayout {
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &(0..).zip(kinds).map(entry).collect::<Vec<_>>(),
    })
}

pub(super) fn bind_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    slices: &[Slice],
) -> wgpu::BindGroup {
    let resources = slices.iter().map(Slice::resource);
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &(0..).zip(resources).map(entry).collect::<Vec<_>>(),
    })
}

/// A storage buffer, which may have another use too.
fn zeroed(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage: usage | wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    })
}

fn filled(device: &wgpu::Device, words: &[u32], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: &bytes,
        usage,
    })
}
