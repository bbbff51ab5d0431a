/// A plan's pipelines and scratch memory on one device.
#[derive(Debug)]
pub(super) struct Kernel {
    name: String,
    device: wgpu::Device,
    capacity: u32,
    rows: bool,
    range_shift: AtomicU64,
    max_buffer_bytes: u32,
    slots: Vec<Slot>,
    layout: wgpu::BindGroupLayout,
    passes: Vec<Pass<wgpu::ComputePipeline>>,
    scratch: Vec<wgpu::Buffer>,
    prepare: OnceLock<wgpu::ComputePipeline>,
}

impl Kernel {
    pub fn new(
        device: &wgpu::Device,
        plan: &Plan<'_>,
        capacity: u32,
    ) -> Result<Arc<Self>, Error> {
        let check = |variant: &Variant<'_>| {
            let lacking = variant.features - device.features();
            if !lacking.is_empty() {
                return Err(Error::MissingFeature(lacking));
            }
            check_limits(&device.limits(), plan, variant, capacity)
        };
        // The last asks the least, so its error is the one to give.
        let suitable = plan.variants.iter().find(|it| check(it).is_ok());
        let variant = suitable.unwrap_or(&plan.variants[plan.variants.len() - 1]);
        check(variant)?;

        let storage = |read_only| wgpu::BufferBindingType::Storage { read_only };
        let kinds = plan.slots.iter().map(|slot| {
            if slot.uniform {
                wgpu::BufferBindingType::Uniform
            } else {
                storage(!slot.writable)
            }
        });
        let scratch = variant.scratch.iter().map(|_| storage(false));
        let layout = bind_group_layout(device, kinds.chain(scratch).collect());
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(plan.name),
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let module = match device.adapter_info().backend {
            wgpu::Backend::BrowserWebGpu => {
                shader(device, &[variant.browser_prelude, variant.wgsl].concat())
            }
            _ if is_wgpu_30() => shader(device, &for_wgpu_30(variant.wgsl)),
            _ => shader(device, variant.wgsl),
        };
        let mut pipelines = std::collections::HashMap::new();
        let passes = variant.passes.iter().map(|pass| {
            let create = || pipeline(device, &module, pass.entry_point, Some(&pipeline_layout));
            Pass {
                entry_point: pipelines
                    .entry(pass.entry_point)
                    .or_insert_with(create)
                    .clone(),
                groups: pass.groups,
                step: pass.step,
                min_len: pass.min_len,
                swaps: pass.swaps,
            }
        });
        let scratch = variant.scratch.iter().map(|size| {
            zeroed(
                device,
                size.at(capacity, ONE_ROW),
                wgpu::BufferUsages::empty(),
            )
        });
        Ok(Arc::new(Self {
            name: plan.name.to_owned(),
            device: device.clone(),
            capacity,
            rows: plan.rows,
            range_shift: AtomicU64::new(0),
            max_buffer_bytes: plan.max_buffer_bytes,
            slots: plan.slots.to_vec(),
            layout,
            passes: passes.collect(),
            scratch: scratch.collect(),
            prepare: OnceLock::new(),
        }))
    }

    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    pub fn set_range_shift(&self, shift: u64) {
        self.range_shift.store(shift, Ordering::Relaxed);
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
            } else if slot.is_count {
                (wgpu::BufferUsages::STORAGE, 4)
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
                let written = earlier_slot.is_written() || slot.is_written();
                if earlier.buffer == slice.buffer && both_used && written {
                    let (first, second) = (earlier_slot.name, slot.name);
                    return Err(Error::SharedBuffer { first, second });
                }
            }
        }
        let mut count_index = 0;
        let bindable = arguments().map(|(slot, slice)| match slice.size {
            // A binding can't be empty.
            0 => Slice::from(&zeroed(&self.device, 4, wgpu::BufferUsages::empty())),
            _ if slot.is_count => {
                let (aligned, index) = slice.around_word(&limits);
                count_index = index;
                aligned
            }
            _ => slice.clone(),
        });
        Ok(Bound {
            kernel: Arc::clone(self),
            bindings: bindable
                .chain(self.scratch.iter().map(Slice::from))
                .collect(),
            count_index,
            given,
            last_direct: Mutex::new(None),
            last_indirect: Mutex::new(None),
        })
    }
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
    let buffers =
        plan.slots.iter().filter(|slot| !slot.uniform).count() + variant.scratch.len();
    let allowed = limits.max_storage_buffers_per_shader_stage.into();
    check(
        "max_storage_buffers_per_shader_stage",
        buffers as u64,
        allowed,
    )?;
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
    let scratch = variant
        .scratch
        .iter()
        .map(|size| size.at(capacity, ONE_ROW));
    let scratch = scratch.max().unwrap_or(0);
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
