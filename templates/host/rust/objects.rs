pub(super) fn shader(device: &wgpu::Device, wgsl: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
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

/// The parameters follow the other bindings.
fn bind_group_layout(
    device: &wgpu::Device,
    mut kinds: Vec<wgpu::BufferBindingType>,
) -> wgpu::BindGroupLayout {
    let params = kinds.len() as u32;
    kinds.push(wgpu::BufferBindingType::Uniform);
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: binding == params,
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
