pub(super) fn shader(device: &wgpu::Device, label: &str, wgsl: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    })
}

/// wgpu doesn't give its version, but this feature came in 31.
fn is_wgpu_30() -> bool {
    wgpu::Features::from_name("CORE_FEATURES_AND_LIMITS").is_none()
}

/// wgpu 30 refuses the directive for `f64` that 31 requires, and has no bitcast between a word
/// and two `f16`s. No other name in a kernel has two underscores in its middle.
fn for_wgpu_30(wgsl: &str) -> String {
    let mut text = wgsl
        .replace("enable wgpu_f64;", "")
        .replace("bitcast<vec2<f16>>(", "to__halves(")
        .replace("bitcast<u32>(vec2<f16>(", "to__word(vec2<f16>(");
    if text.contains("enable f16;") {
        text += "
            fn to__halves(word: u32) -> vec2<f16> { return vec2<f16>(unpack2x16float(word)); }
            fn to__word(halves: vec2<f16>) -> u32 { return pack2x16float(vec2<f32>(halves)); }";
    }
    text
}

pub(super) struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    entry_point: EntryPoint,
}

impl Pipeline {
    pub fn new(
        device: &wgpu::Device,
        module: &wgpu::ShaderModule,
        entry_point: &EntryPoint,
    ) -> Self {
        let label = Some(&entry_point.name[..]);
        let entry = |&(binding, access): &(u32, Access)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: match access {
                    Access::Read => wgpu::BufferBindingType::Storage { read_only: true },
                    Access::Write => wgpu::BufferBindingType::Storage { read_only: false },
                    Access::Uniform | Access::Params => wgpu::BufferBindingType::Uniform,
                },
                has_dynamic_offset: access == Access::Params,
                min_binding_size: None,
            },
            count: None,
        };
        let entries = &entry_point.bindings.iter().map(entry).collect::<Vec<_>>();
        let layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let layouts = wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layouts)),
            module,
            entry_point: Some(&entry_point.name),
            compilation_options: wgpu::PipelineCompilationOptions {
                // Kernels write workgroup memory before they read it.
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Self {
            pipeline,
            layout,
            entry_point: entry_point.clone(),
        }
    }

    /// The slices are in the order of the entry point's bindings.
    pub fn bind<'a>(
        &self,
        device: &wgpu::Device,
        slices: impl IntoIterator<Item = &'a Slice>,
    ) -> wgpu::BindGroup {
        let numbers = self.entry_point.bindings.iter().map(|(number, _)| *number);
        let resources = slices.into_iter().map(Slice::resource);
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&self.entry_point.name),
            layout: &self.layout,
            entries: &numbers.zip(resources).map(entry).collect::<Vec<_>>(),
        })
    }
}

fn zeroed(device: &wgpu::Device, label: &str, size: u64, usage: wgpu::BufferUsages) -> Slice {
    Slice::from(&device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    }))
}

fn filled(device: &wgpu::Device, label: &str, words: &[u32]) -> Slice {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Slice::from(
        &device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some(label),
            contents: &bytes,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE,
        }),
    )
}
