use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Features};

use crate::kernels::{self, Error, Narrow, Offsets, Peaks, Running, Waves, Wide};

const POISON: u32 = 0xdead_beef;

/// A device with WebGPU's default limits.
struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    fn new(required_features: Features) -> Self {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    fn with_and_without_waves() -> [Self; 2] {
        [Features::SUBGROUP, Features::empty()].map(Self::new)
    }

    fn create(&self, words: &[u32], usage: BufferUsages) -> Buffer {
        let contents = &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    fn buffer(&self, words: &[u32]) -> Buffer {
        self.create(words, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    fn poisoned(&self, len: usize) -> Buffer {
        self.buffer(&vec![POISON; len])
    }

    fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    fn submit(&self, record: impl FnOnce(&mut CommandEncoder) -> Result<(), Error>) {
        let mut encoder = self.encoder();
        record(&mut encoder).unwrap();
        self.queue.submit([encoder.finish()]);
    }

    #[track_caller]
    fn assert_holds(&self, buffer: &Buffer, expected: &[u32]) {
        let staging = self.create(&vec![0; expected.len() + 1], BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., Result::unwrap);
            Ok(())
        });
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let bytes = staging.get_mapped_range(..).unwrap();
        let words = bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap()));
        assert_eq!(words.zip(expected).position(|(found, expected)| found != *expected), None, "first wrong word");
    }
}

fn input(len: usize) -> Vec<u32> {
    (0..len as u32).map(|index| index.wrapping_mul(2_654_435_761) ^ len as u32).collect()
}

/// The exclusive sums of the first `len` words, and then poison up to the same size.
fn offsets(words: &[u32], len: usize) -> Vec<u32> {
    let sums = words[..len].iter().scan(0u32, |sum, word| Some(std::mem::replace(sum, sum.wrapping_add(*word))));
    sums.chain(std::iter::repeat(POISON)).take(words.len()).collect()
}

#[test]
fn one_encoder_takes_growing_and_shrinking_lengths_in_exact_buffers() {
    for gpu in Gpu::with_and_without_waves() {
        let scan = Offsets::new(&gpu.device, 100_000).unwrap();
        let in_place = Running::new(&gpu.device, 100_000).unwrap();
        let runs = [2304, 2560, 100_000, 0, 1, 50_001, 100_000]
            .map(|len| (input(len), gpu.buffer(&input(len)), gpu.poisoned(len)));
        gpu.submit(|encoder| {
            runs.iter().try_for_each(|(words, input, output)| {
                scan.encode(encoder, input, output, words.len() as u32)?;
                in_place.encode(encoder, input, words.len() as u32)
            })
        });
        for (words, input, output) in &runs {
            gpu.assert_holds(output, &offsets(words, words.len()));
            gpu.assert_holds(input, &offsets(words, words.len()));
        }
    }
}

#[test]
fn slices_are_read_and_written_only_within_the_length() {
    let gpu = Gpu::new(Features::SUBGROUP);
    let words = input(1000);
    let (source, target) = (gpu.buffer(&words), gpu.poisoned(128 + 936));
    let scan = Offsets::new(&gpu.device, 5000).unwrap();
    gpu.submit(|encoder| scan.encode(encoder, source.slice(256..256 + 4 * 333), target.slice(512..), 333));
    gpu.assert_holds(&target, &[vec![POISON; 128], offsets(&words[64..], 333)].concat());
}

#[test]
fn a_bound_kernel_survives_dropped_and_reordered_encoders() {
    for gpu in Gpu::with_and_without_waves() {
        let words = input(90_000);
        let scan = Offsets::new(&gpu.device, 90_000).unwrap();
        let (source, outputs) = (gpu.buffer(&words), [(); 2].map(|()| gpu.poisoned(90_000)));
        let [first, second] = outputs.each_ref().map(|output| scan.bind(&source, output).unwrap());
        drop(scan);
        let record = |bound: &kernels::offsets::Bound, len| {
            let mut encoder = gpu.encoder();
            bound.encode(&mut encoder, len).unwrap();
            encoder.finish()
        };
        let early = record(&first, 40_000);
        drop(record(&first, 90_000));
        gpu.queue.submit([record(&second, 70_000), record(&second, 70_000), early]);
        gpu.assert_holds(&outputs[0], &offsets(&words, 40_000));
        gpu.assert_holds(&outputs[1], &offsets(&words, 70_000));
    }
}

#[test]
fn an_indirect_length_is_clamped_to_the_capacity_and_the_buffers() {
    for gpu in Gpu::with_and_without_waves() {
        let scan = Offsets::new(&gpu.device, 40_000).unwrap();
        let total = kernels::Result::new(&gpu.device, 40_000).unwrap();
        // The buffers' length, the length on the GPU, and the length used.
        for (size, asked, used) in
            [(50_000, 33_333, 33_333), (50_000, u32::MAX, 40_000), (700, 800, 700), (9, 0, 0), (0, 5, 0)]
        {
            let words = input(size);
            let (source, output, sum) = (gpu.buffer(&words), gpu.poisoned(size), gpu.poisoned(1));
            let lens = gpu.buffer(&[vec![7; 67], vec![asked]].concat());
            gpu.submit(|encoder| {
                scan.encode_indirect(encoder, &source, &output, lens.slice(67 * 4..))?;
                total.bind(&source, &sum)?.encode_indirect(encoder, lens.slice(67 * 4..))
            });
            gpu.assert_holds(&output, &offsets(&words, used));
            gpu.assert_holds(&sum, &[words[..used].iter().fold(0, |sum, word| word.wrapping_add(sum))]);
        }
    }
}

#[test]
fn an_indirect_length_may_come_from_the_same_encoder_and_need_several_rows() {
    let gpu = Gpu::new(Features::SUBGROUP);
    let words = input(4_000_100);
    let (source, output, len) = (gpu.buffer(&words), gpu.poisoned(words.len()), gpu.poisoned(1));
    gpu.submit(|encoder| {
        kernels::Result::new(&gpu.device, 2)?.encode(encoder, &gpu.buffer(&[4_000_000, 21]), &len, 2)?;
        Narrow::new(&gpu.device, 4_000_100)?.encode_indirect(encoder, &source, &output, &len)
    });
    gpu.assert_holds(&output, &offsets(&words, 4_000_021));
}

#[test]
fn a_reduction_of_nothing_is_written() {
    let gpu = Gpu::new(Features::empty());
    let output = gpu.poisoned(4);
    gpu.submit(|encoder| kernels::Map::new(&gpu.device, 0)?.encode(encoder, &gpu.buffer(&[]), &output, 0));
    gpu.assert_holds(&output, &[i32::MAX as u32, i32::MAX as u32, i32::MAX as u32, POISON]);
}

#[test]
fn rows_flags_and_uniforms_reach_the_kernel() {
    use kernels::{row_sums::Uniform, scangen::structs::Tuning};
    let _: Uniform = Tuning { scale: 10, shift: [0, 0, 1], r#box: [[0, 0], [0, 100]], ..Default::default() };
    for gpu in Gpu::with_and_without_waves() {
        let tuning = gpu.create(&[10, 9, 9, 9, 0, 0, 1, 9, 0, 0, 0, 100], BufferUsages::UNIFORM);
        let (data, direct, indirect) = (gpu.buffer(&[1, 2, 3, 4, 5]), gpu.poisoned(4), gpu.poisoned(1));
        let sums = kernels::RowSums::new(&gpu.device, 5).unwrap();
        gpu.submit(|encoder| {
            assert_eq!(sums.encode(encoder, &data, &tuning, &direct, 5, 0), Err(Error::ZeroWidth));
            assert_eq!(
                sums.bind(&data, &data, &direct).unwrap_err(),
                Error::MissingUsage { buffer: "uniform", usage: BufferUsages::UNIFORM }
            );
            sums.encode(encoder, &data, &tuning, &direct, 5, 2)?;
            sums.encode_indirect(encoder, &data, &tuning, &indirect, &gpu.buffer(&[5]), 3)?;
            kernels::Segments::new(&gpu.device, 5)?.encode(encoder, &data, &gpu.buffer(&[0, 0, 7, 0, 0]), 5)
        });
        gpu.assert_holds(&direct, &[232, 272, 151, POISON]);
        gpu.assert_holds(&indirect, &[363]);
        gpu.assert_holds(&data, &[1, 3, 3, 7, 12]);
    }
}

#[test]
fn a_selection_feeds_a_sort_through_a_count_at_any_offset() {
    for gpu in Gpu::with_and_without_waves() {
        let odd = kernels::Odd::new(&gpu.device, 9000).unwrap();
        let ordered = kernels::Ordered::new(&gpu.device, 9000).unwrap();
        // One object sorts more than it did before, and then nothing.
        for len in [4608, 5120, 9000, 0] {
            let words = input(len);
            let (keys, indices, counts) = (gpu.poisoned(len), gpu.poisoned(len), gpu.poisoned(69));
            gpu.submit(|encoder| {
                odd.encode(encoder, &gpu.buffer(&words), &keys, &indices, counts.slice(67 * 4..), len as u32)?;
                ordered.encode_indirect(encoder, &keys, &indices, counts.slice(67 * 4..))
            });
            let mut kept: Vec<(u32, u32)> = words.into_iter().zip(0..).filter(|(word, _)| word % 2 == 1).collect();
            kept.sort_by_key(|(word, _)| word % (1 << 18));
            gpu.assert_holds(&counts, &[vec![POISON; 67], vec![kept.len() as u32, POISON]].concat());
            kept.resize(len, (POISON, POISON));
            let (sorted, order): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
            gpu.assert_holds(&keys, &sorted);
            gpu.assert_holds(&indices, &order);
        }
    }
}

#[test]
fn a_range_moves_for_later_runs_only() {
    let gpu = Gpu::new(Features::SUBGROUP);
    let keys = [6, -1i32 as u32, 7, 0, 6];
    let (source, before, after, starts) = (gpu.buffer(&keys), gpu.poisoned(3), gpu.poisoned(3), gpu.poisoned(5));
    let (shades, cells) = (kernels::Shades::new(&gpu.device, 5).unwrap(), kernels::Cells::new(&gpu.device, 5).unwrap());
    gpu.submit(|encoder| {
        shades.encode(encoder, &source, &before, 5)?;
        let bound = shades.bind(&source, &after)?;
        bound.encode(encoder, 5)?;
        shades.set_range_start(-1);
        bound.encode(encoder, 5)?;
        cells.set_range_start(4);
        cells.encode(encoder, &source, &starts, 5)
    });
    gpu.assert_holds(&before, &[2, 2, 1]);
    gpu.assert_holds(&after, &[1, 1, 3]);
    gpu.assert_holds(&source, &[keys[1], 0, 6, 6, 7]);
    gpu.assert_holds(&starts, &[0, 2, 2, 4, 5]);
}

#[test]
fn passes_that_depend_on_the_length_follow_an_indirect_one() {
    let gpu = Gpu::new(Features::empty());
    let (words, scan) = (input(3000), kernels::Doubling::new(&gpu.device, 3000).unwrap());
    for len in [3000, 1024, 1025, 1] {
        let output = gpu.poisoned(3000);
        gpu.submit(|encoder| scan.encode_indirect(encoder, &gpu.buffer(&words), &output, &gpu.buffer(&[len])));
        gpu.assert_holds(&output, &offsets(&words, len as usize));
    }
}

#[test]
fn too_few_storage_buffers_are_an_error() {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let descriptor =
        wgpu::DeviceDescriptor { required_limits: wgpu::Limits::downlevel_defaults(), ..Default::default() };
    let (device, _) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let limit = "max_storage_buffers_per_shader_stage";
    assert_eq!(kernels::Ordered::new(&device, 1).unwrap_err(), Error::LimitTooLow { limit, needed: 5, allowed: 4 });
}

#[test]
fn functions_are_constants() {
    assert!(kernels::FUNCTIONS_WGSL.contains("\nfn group_sum("));
    assert!([kernels::FUNCTIONS_HLSL, kernels::FUNCTIONS_GLSL].iter().all(|text| text.contains("\nuint group_sum(")));
}

#[test]
fn element_types_match_their_strides() {
    let _: (kernels::peaks::Input, kernels::map::Output) = ([0f32; 4], [0i32; 3]);
    assert_eq!((Peaks::INPUT_STRIDE, kernels::Map::OUTPUT_STRIDE, Running::DATA_STRIDE), (16, 12, 4));
}

#[test]
fn errors_name_the_cause_and_record_nothing() {
    let gpu = Gpu::new(Features::empty());
    let device = &gpu.device;
    let scan = Offsets::new(device, 100).unwrap();
    let (source, output, short) = (gpu.poisoned(200), gpu.poisoned(200), gpu.poisoned(9));
    let uniform = gpu.create(&[0; 200], BufferUsages::UNIFORM);
    let mut encoder = gpu.encoder();
    let results = [
        (Waves::new(device, 1).map(drop), "lacks the feature SUBGROUP"),
        (Wide::new(device, 1).map(drop), "max_compute_invocations_per_workgroup of 1024"),
        (Peaks::new(device, u32::MAX).map(drop), "but the device allows"),
        (Offsets::new(device, (32 << 20) + 1).map(drop), "max_storage_buffer_binding_size"),
        (scan.encode(&mut encoder, &uniform, &output, 10), "`input` buffer lacks the STORAGE usage"),
        (scan.encode(&mut encoder, &source, &short, 10), "`output` buffer is too short: it has 36 bytes and needs 40"),
        (scan.encode(&mut encoder, &source, &output, 101), "length 101 is above the capacity 100"),
        (scan.encode(&mut encoder, source.slice(4..), &output, 10), "`input` slice starts at 4"),
        (scan.encode(&mut encoder, output.slice(..256), output.slice(256..), 10), "different buffers"),
        (scan.encode_indirect(&mut encoder, &source, &output, short.slice(2..)), "`len` slice starts at 2"),
        (scan.encode_indirect(&mut encoder, &source, &output, &uniform), "`len` buffer lacks"),
        (kernels::Box::new(device, 9).unwrap().bind(&source, &gpu.buffer(&[])).map(drop), "needs 4"),
    ];
    for (result, cause) in results {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    gpu.queue.submit([encoder.finish()]);
    gpu.assert_holds(&output, &[POISON; 200]);
}
