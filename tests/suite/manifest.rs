//! A host that knows only the manifest, and runs the very bytes of a SPIR-V module.

use serde_json::Value;
use wgpu::util::DeviceExt;

use crate::support::{Folder, assert_words};

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn count(count: &Value, len: u64, width: u64) -> u64 {
    let per = if count["per"] == "width" { width } else { number(&count["per"]) };
    len.div_ceil(per).clamp(number(&count["min"]), number(&count["max"]))
}

fn size(size: &Value, len: u64, width: u64) -> u64 {
    (number(&size["base"]) + number(&size["each"]) * count(&size["count"], len, width)).next_multiple_of(4)
}

const WIDTH: u64 = 77;

struct Host<'a> {
    device: wgpu::Device,
    queue: wgpu::Queue,
    kernel: &'a Value,
    max_grid: u64,
    layout: wgpu::BindGroupLayout,
    pipelines: Vec<wgpu::ComputePipeline>,
    scratch: Option<wgpu::Buffer>,
}

/// A pass's SPIR-V and its entry point.
type Compile<'a> = &'a dyn Fn(&Value, &Value) -> (Vec<u8>, String);

impl<'a> Host<'a> {
    fn new(manifest: &Value, kernel: &'a Value, compile: Compile) -> Self {
        let push_constants = kernel["params"]["push_constants"] == true;
        let mut required_features = wgpu::Features::PASSTHROUGH_SHADERS | wgpu::Features::IMMEDIATES;
        required_features
            .set(wgpu::Features::SUBGROUP, list(&kernel["needs"]["features"]).contains(&"subgroups".into()));
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let descriptor =
            wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();

        let entry = |binding: &Value, ty| wgpu::BindGroupLayoutEntry {
            binding: number(&binding["binding"]) as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let storage = |binding: &Value| {
            entry(binding, wgpu::BufferBindingType::Storage { read_only: binding["writable"] == false })
        };
        let mut entries: Vec<_> = list(&kernel["bindings"]).iter().map(storage).collect();
        entries.extend((!push_constants).then(|| entry(&kernel["params"], wgpu::BufferBindingType::Uniform)));
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: if push_constants { number(&kernel["params"]["size"]) as u32 } else { 0 },
        });
        let pipeline = |pass| {
            let (spirv, name) = compile(kernel, pass);
            let workgroup_size = (number(&kernel["needs"]["workgroup_threads"]) as u32, 1, 1);
            let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
                spirv: Some(wgpu::util::make_spirv_raw(&spirv)),
                entry_points: vec![wgpu::PassthroughShaderEntryPoint { name: name.as_str().into(), workgroup_size }]
                    .into(),
                ..Default::default()
            };
            // SAFETY: the layout follows the manifest, and another test validates the modules.
            let module = unsafe { device.create_shader_module_passthrough(descriptor) };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some(&name),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        let pipelines = list(&kernel["passes"]).iter().map(pipeline).collect();
        Self { device, queue, kernel, max_grid: number(&manifest["max_grid"]), layout, pipelines, scratch: None }
    }

    /// The first run must be the longest, because it sizes the scratch.
    fn run(&mut self, input: &[u32], len: u64) -> Vec<u32> {
        let (device, queue, kernel) = (&self.device, &self.queue, self.kernel);
        let create = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let mut buffers = Vec::new();
        let mut output = None;
        for binding in list(&kernel["bindings"]) {
            let bytes = size(&binding["size"], len, WIDTH);
            let mut contents = vec![0; bytes.max(4) as usize];
            let role = binding["role"].as_str().unwrap();
            if role == "input" || role == "data" {
                contents[..bytes as usize].copy_from_slice(bytemuck::cast_slice(input));
            }
            let mut buffer = create(&contents, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
            match role {
                "scratch" => buffer = self.scratch.get_or_insert(buffer).clone(),
                "output" | "data" => output = Some((buffer.clone(), bytes)),
                _ => {}
            }
            buffers.push((binding, buffer));
        }
        let mut params = vec![0; number(&kernel["params"]["size"]) as usize];
        for field in list(&kernel["params"]["fields"]) {
            let value = if field["name"] == "len" { len } else { WIDTH };
            params[number(&field["offset"]) as usize..][..4].copy_from_slice(&(value as u32).to_le_bytes());
        }
        let push_constants = kernel["params"]["push_constants"] == true;
        buffers.extend((!push_constants).then(|| (&kernel["params"], create(&params, wgpu::BufferUsages::UNIFORM))));
        let entries = buffers.iter().map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding: number(&binding["binding"]) as u32,
            resource: buffer.as_entire_binding(),
        });
        let entries = &entries.collect::<Vec<_>>();
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries });

        // wgpu places the barriers itself.
        let mut encoder = device.create_command_encoder(&Default::default());
        for (pass, pipeline) in list(&kernel["passes"]).iter().zip(&self.pipelines) {
            let groups = count(&pass["groups"], len, WIDTH);
            let rows = groups.div_ceil(self.max_grid).max(1);
            let mut compute = encoder.begin_compute_pass(&Default::default());
            compute.set_pipeline(pipeline);
            compute.set_bind_group(0, &group, &[]);
            if push_constants {
                compute.set_immediates(0, &params);
            }
            compute.dispatch_workgroups(groups.div_ceil(rows) as u32, rows as u32, 1);
        }
        let (output, bytes) = output.unwrap();
        let staging =
            create(&vec![0; output.size() as usize], wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(&output, 0, &staging, 0, None);
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., Result::unwrap);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).unwrap()[..bytes as usize])
    }
}

const PROGRAM: &str = "
    peaks = scan inclusive max over vec3<f32> workgroup 256
    offsets = scan exclusive sum over u32 strategy shared
    narrow = scan exclusive sum over u32 workgroup 1
    running = scan exclusive sum over u32 in_place
    total = reduce sum over u32
    row_sums = reduce sum over u32 rows
";

/// An input for a kernel of [`PROGRAM`], and its output.
fn example(name: &str, len: u64) -> (Vec<u32>, Vec<u32>) {
    let mut random = fastrand::Rng::with_seed(len);
    if name == "peaks" {
        let mut peak = [f32::NEG_INFINITY; 3];
        let words = |[x, y, z]: [f32; 3]| [x.to_bits(), y.to_bits(), z.to_bits(), 0];
        let points = (0..len).map(|index| {
            let point = [random.f32(), index as f32 - random.f32() * 50.0, -random.f32()];
            peak = std::array::from_fn(|axis| peak[axis].max(point[axis]));
            (words(point), words(peak))
        });
        let (input, output): (Vec<_>, Vec<_>) = points.unzip();
        return (input.concat(), output.concat());
    }
    let input: Vec<u32> = (0..len).map(|_| random.u32(..)).collect();
    if name == "row_sums" {
        let sums =
            input.chunks(WIDTH as usize).map(|row| row.iter().fold(0, |sum, word| word.wrapping_add(sum))).collect();
        return (input, sums);
    }
    let mut sum = 0u32;
    let mut prefixes = Vec::new();
    for &word in &input {
        prefixes.push(sum);
        sum = sum.wrapping_add(word);
    }
    (input, if name == "total" { vec![sum] } else { prefixes })
}

fn check_program(folder: &Folder, manifest: &str, compile: Compile) {
    let manifest: Value = serde_json::from_str(&folder.text(manifest)).unwrap();
    assert_eq!((&manifest["format"], &manifest["version"]), (&"scangen-manifest".into(), &1.into()));
    for kernel in list(&manifest["kernels"]) {
        let name = kernel["name"].as_str().unwrap();
        let past_one_row = number(&kernel["passes"][0]["groups"]["per"]) * (number(&manifest["max_grid"]) + 1) + 1;
        let mut host = Host::new(&manifest, kernel, compile);
        for len in [if name == "narrow" { past_one_row } else { 200_003 }, 0, 1, 50_001, 777, 120_000] {
            let (input, expected) = example(name, len);
            assert_words(&host.run(&input, len), &expected, name);
        }
    }
}

/// With the length in a uniform buffer, and then in push constants.
fn compile_both_ways(target: &str) -> [Folder; 2] {
    [&[][..], &["--push-constants"]].map(|flags| {
        let folder = Folder::new();
        folder
            .scangen(
                &[&["compile", "-e", PROGRAM, "--target", "manifest", "--target", target, "-o", "."], flags].concat(),
            )
            .succeeds();
        folder
    })
}

mod needs_lavapipe {
    use super::*;

    #[test]
    fn the_manifest_and_spirv_are_enough() {
        for folder in compile_both_ways("spirv") {
            check_program(&folder, "kernels.json", &|kernel, pass| {
                (folder.bytes(kernel["files"]["spirv"].as_str().unwrap()), pass["entry_point"].as_str().unwrap().into())
            });
        }
    }

    mod needs_glslang {
        use super::*;
        use crate::support::tool;

        #[test]
        fn glsl_runs_through_glslang() {
            for folder in compile_both_ways("glsl") {
                check_program(&folder, "kernels.json", &|kernel, pass| {
                    let define = format!("-D{}", pass["glsl_macro"].as_str().unwrap());
                    let flags = ["--target-env", "vulkan1.1", "-S", "comp", &define, "-o", "pass.spv"];
                    tool("glslang", &flags)
                        .arg(kernel["files"]["glsl"].as_str().unwrap())
                        .in_folder(&folder)
                        .succeeds();
                    (folder.bytes("pass.spv"), "main".into())
                });
            }
        }
    }
}
