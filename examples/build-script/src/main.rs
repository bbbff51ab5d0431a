use wgpu::BufferUsages as Usages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        // Optional, but kernels are faster with it.
        required_features: adapter.features() & wgpu::Features::SUBGROUP,
        ..Default::default()
    }))?;

    let counts: [u32; 5] = [3, 1, 4, 1, 5];
    let contents = bytemuck::cast_slice(&counts);
    let buffer = |usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let input = buffer(Usages::STORAGE);
    let output = buffer(Usages::STORAGE | Usages::COPY_SRC);
    let readable = buffer(Usages::MAP_READ | Usages::COPY_DST);

    let offsets = kernels::Offsets::new(&device, 1_000_000)?;
    let mut encoder = device.create_command_encoder(&Default::default());
    offsets.encode(&mut encoder, &input, &output, counts.len() as u32)?;

    encoder.copy_buffer_to_buffer(&output, 0, &readable, 0, None);
    encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., Result::unwrap);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    println!("{:?}", bytemuck::cast_slice::<u8, u32>(&readable.get_mapped_range(..)?));
    Ok(())
}
