//! `wgpu-user KERNEL FILE...` replaces the elements in each file with their scan. The test writes `kernels.rs`.

use std::error::Error;

use wgpu::BufferUsages as Usages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

mod kernels {
    include!("../kernels.rs");
}

const CAPACITY: u32 = 1 << 20;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let scalars = wgpu::Features::SHADER_F16 | wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64;
    let required_features = scalars | wgpu::Features::SUBGROUP;
    let (device, queue) = pollster::block_on(
        adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() }),
    )?;

    macro_rules! scan_files {
        ($kernel:ty) => {{
            let kernel = <$kernel>::new(&device, CAPACITY)?;
            for path in &arguments[2..] {
                scan_file(&device, &queue, path, |encoder, input, output, bytes| {
                    kernel.encode(encoder, input, output, (bytes / <$kernel>::INPUT_STRIDE) as u32)
                })?;
            }
            Ok(())
        }};
    }
    match arguments[1].as_str() {
        "halves" => scan_files!(kernels::Halves),
        "doubles" => scan_files!(kernels::Doubles),
        "copies" => scan_files!(kernels::Copies),
        other => Err(format!("there is no kernel {other}").into()),
    }
}

fn scan_file(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    path: &str,
    encode: impl Fn(&mut wgpu::CommandEncoder, &wgpu::Buffer, &wgpu::Buffer, u64) -> Result<(), kernels::Error>,
) -> Result<(), Box<dyn Error>> {
    let elements = std::fs::read(path)?;
    // A buffer that is mapped can't be empty.
    let padded = [&elements[..], &[0; 8]].concat();
    let buffer = |usage, contents| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let zeros = vec![0; padded.len()];
    let input = buffer(Usages::STORAGE, &padded);
    let output = buffer(Usages::STORAGE | Usages::COPY_SRC, &zeros);
    let readable = buffer(Usages::MAP_READ | Usages::COPY_DST, &zeros);

    let mut encoder = device.create_command_encoder(&Default::default());
    encode(&mut encoder, &input, &output, elements.len() as u64)?;
    encoder.copy_buffer_to_buffer(&output, 0, &readable, 0, None);
    encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., Result::unwrap);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(std::fs::write(path, &readable.get_mapped_range(..)?[..elements.len()])?)
}
