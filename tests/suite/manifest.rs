//! Kernels in each shader language, run by a host that has only their version 1 manifest.

use serde_json::Value;

use crate::job::version_1::count;
use crate::job::{Call, Job, list, number};
use crate::manifest_host::{Compile, run};
use crate::support::{Folder, assert_words};

const WIDTH: u64 = 77;

const PROGRAM: &str = "
    peaks = scan inclusive max over vec3<f32> workgroup 256
    offsets = scan exclusive sum over u32 strategy shared
    narrow = scan exclusive sum over u32 workgroup 1
    running = scan exclusive sum over u32 in_place
    total = reduce sum over u32
    row_sums = reduce sum over u32 rows
";

/// Small workgroups, because lavapipe is slow to compile a sort.
const MOVES: &str = "
    fn is_odd(x: u32) -> bool { return x % 2 == 1; }
    ordered = sort radix over u32 bits 0..18 with index workgroup 32
    counted = sort counting over u32 range 5..1000 strategy shared workgroup 32
    odd = select is_odd over u32 workgroup 64
    shades = histogram over u32 range 0..100
    doubling = scan exclusive sum over u32 algorithm hillis_steele
    tree = scan exclusive sum over u32 algorithm blelloch workgroup 2
";

/// The outputs of a kernel of [`MOVES`] that isn't a scan, in the order of their names.
fn moved(name: &str, input: &[u32]) -> Option<Vec<u32>> {
    let sorted_by = |key: fn(u32) -> u32| {
        let mut order: Vec<u32> = (0..input.len() as u32).collect();
        order.sort_by_key(|&index| key(input[index as usize]));
        [order.iter().map(|&index| input[index as usize]).collect(), order]
    };
    Some(match name {
        "ordered" => sorted_by(|key| key % (1 << 18)).concat(),
        "counted" => sorted_by(|key| key.clamp(5, 999))[0].clone(),
        "shades" => (0..100).map(|bucket| input.iter().filter(|&&key| key.min(99) == bucket).count() as u32).collect(),
        "odd" => {
            let mut kept: Vec<_> = input.iter().copied().filter(|key| key % 2 == 1).collect();
            let count = kept.len() as u32;
            kept.resize(input.len(), 0);
            [vec![count], kept].concat()
        }
        _ => return None,
    })
}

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
    let input: Vec<u32> = (0..len).map(|_| random.u32(..) >> random.u32(..32)).collect();
    if let Some(output) = moved(name, &input) {
        return (input, output);
    }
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

fn words_of(outputs: &crate::job::Buffers) -> Vec<u32> {
    outputs.values().flat_map(|bytes| bytemuck::pod_collect_to_vec::<_, u32>(bytes)).collect()
}

fn check_program(folder: &Folder, target: &str, compile: Compile) {
    let manifest: Value = serde_json::from_str(&folder.text("kernels.json")).unwrap();
    assert_eq!((&manifest["format"], &manifest["version"]), (&"scangen-manifest".into(), &1.into()));
    for kernel in list(&manifest["kernels"]) {
        let name = kernel["name"].as_str().unwrap();
        let past_one_row = number(&kernel["passes"][0]["groups"]["per"]) * (number(&manifest["max_grid"]) + 1) + 1;
        let examples = [if name == "narrow" { past_one_row } else { 200_003 }, 0, 1, 50_001, 777, 120_000].map(|len| {
            let (input, expected) = example(name, len);
            let input = bytemuck::cast_slice(&input);
            (Call::new(len).set("width", WIDTH).with("input", input).with("data", input), expected)
        });
        let (calls, expected): (Vec<_>, Vec<_>) = examples.into_iter().unzip();
        for (found, expected) in run(&Job::new(&manifest, kernel, kernel, target, &calls), compile).iter().zip(expected)
        {
            assert_words(&words_of(found), &expected, name);
        }
    }
}

/// Floats are small whole numbers, so that their arithmetic is exact. Integers are odd, so that products last.
fn sample(binding: &Value, len: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(number(&binding["binding"]));
    let stride = number(&binding["element"]["stride"]) as usize;
    let mut bytes = vec![0; stride * count(&binding["size"]["count"], len, WIDTH) as usize];
    for element in bytes.chunks_mut(stride) {
        for component in list(&binding["element"]["components"]) {
            let value = match component["type"].as_str().unwrap() {
                _ if binding["role"] == "flags" => u32::from(random.u8(..) == 0).to_le_bytes().to_vec(),
                "f16" => half::f16::from_f32(random.i16(-4..=4).into()).to_le_bytes().to_vec(),
                "f32" => f32::from(random.i16(-999..999)).to_le_bytes().to_vec(),
                "f64" => f64::from(random.i16(..)).to_le_bytes().to_vec(),
                "u64" | "i64" => (random.u64(..) | 1).to_le_bytes().to_vec(),
                _ => (random.u32(..) | 1).to_le_bytes().to_vec(),
            };
            element[number(&component["offset"]) as usize..][..value.len()].copy_from_slice(&value);
        }
    }
    bytes
}

/// Compiles each kernel of `program.scan`. Runs the chosen ones, and compares them with `scangen run`,
/// which other tests hold to the reference.
fn compare_with_run(folder: &Folder, compile: Compile, chosen: &[&str]) {
    let manifest: Value = serde_json::from_str(&folder.text("program.json")).unwrap();
    let (to_run, rest): (Vec<_>, Vec<_>) =
        list(&manifest["kernels"]).iter().partition(|kernel| chosen.iter().any(|name| kernel["name"] == *name));
    assert_eq!(to_run.len(), chosen.len());
    for kernel in rest {
        Job::new(&manifest, kernel, kernel, "hlsl", &[]).entry_points.iter().for_each(|it| drop(compile(it)));
    }
    for kernel in to_run {
        let name = kernel["name"].as_str().unwrap();
        // Two tiles, because with more the rounding could depend on timing.
        let len = (number(&kernel["passes"][0]["groups"]["per"]) * 3 / 2).next_multiple_of(WIDTH);
        let mut call = Call::new(len).set("width", WIDTH);
        let mut command = folder.scangen(&["run", "program.scan", "--kernel", name, "-o", "output.bin"]);
        for binding in list(&kernel["bindings"]) {
            let role = binding["role"].as_str().unwrap().replace("data", "input");
            if role != "output" && role != "scratch" {
                call = call.with(binding["role"].as_str().unwrap(), sample(binding, len));
                command =
                    command.arg(format!("--{role}")).arg(folder.write(&format!("{role}.bin"), sample(binding, len)));
            }
        }
        if list(&kernel["params"]["fields"]).iter().any(|field| field["name"] == "width") {
            command = command.arg(format!("--width={WIDTH}"));
        }
        command.succeeds();
        let found = words_of(&run(&Job::new(&manifest, kernel, kernel, "hlsl", &[call]), compile)[0]);
        assert_words(&found, &bytemuck::pod_collect_to_vec(&folder.bytes("output.bin")), name);
    }
}

/// With the length in a uniform buffer, and then in push constants.
fn compile_both_ways(target: &str) -> [Folder; 2] {
    [(PROGRAM.to_owned() + MOVES, &[][..]), (PROGRAM.into(), &["--push-constants"])].map(|(program, flags)| {
        let folder = Folder::new();
        folder
            .scangen(
                &[&["compile", "-e", &program, "--target", "manifest", "--target", target, "-o", "."], flags].concat(),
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
            check_program(&folder, "spirv", &|entry_point| folder.bytes(&entry_point.file));
        }
    }

    mod needs_glslang {
        use super::*;
        use crate::compilers::through_glslang;

        #[test]
        #[ignore = "slow, so scripts/test-platforms runs it"]
        fn glsl_runs_through_glslang() {
            for folder in compile_both_ways("glsl") {
                check_program(&folder, "glsl", &through_glslang(&folder));
            }
        }
    }

    mod needs_slang {
        use super::*;
        use crate::compilers::through_slang;
        use crate::support::read;

        fn check_against_run(program: &str, flags: &[&str], chosen: &[&str]) {
            let folder = Folder::new();
            folder.write("program.scan", program);
            let compile = ["compile", "program.scan", "--target", "hlsl,manifest", "-o", "."];
            folder.scangen(&[&compile, flags].concat()).succeeds();
            compare_with_run(&folder, &through_slang(&folder), chosen);
        }

        #[test]
        #[ignore = "slow, so scripts/test-platforms runs it"]
        fn hlsl_runs_through_slang() {
            for folder in compile_both_ways("hlsl") {
                check_program(&folder, "hlsl", &through_slang(&folder));
            }
        }

        /// Running them all would take lavapipe's compiler minutes.
        #[test]
        #[ignore = "slow, so scripts/test-platforms runs it"]
        fn slang_takes_every_kind_of_type_and_clause() {
            check_against_run(&read("tests/suite/kinds.scan"), &[], &["row_ends", "nested"]);
        }

        /// naga has helpers of its own for these.
        #[test]
        fn slang_runs_matrices_of_two_rows_and_selects_of_vectors() {
            let program = "
                struct Pair { sums: mat2x2f, peaks: vec2i }
                fn add(a: Pair, b: Pair) -> Pair {
                    var sum = a;
                    sum.sums = a.sums + b.sums - b.sums;
                    for (var i = 0; i < 2; i++) { sum.sums[i] += b.sums[i]; }
                    sum.peaks = select(a.peaks, b.peaks, b.peaks > a.peaks) / (a.peaks % vec2(1) + 1);
                    return sum;
                }
                operator add identity Pair(mat2x2f(), vec2(-2147483648))
                pairs = scan inclusive add over Pair workgroup 4 strategy shared";
            check_against_run(program, &[], &["pairs"]);
        }

        #[test]
        #[ignore = "slow, so scripts/test-platforms runs it"]
        fn slang_takes_every_width_of_scalar() {
            check_against_run(&read("tests/suite/widths.scan"), &[], &["mixed", "doubles"]);
        }

        #[test]
        fn unitys_form_runs_with_its_manifest() {
            let program = "
                struct Weights { gain: vec3u, bias: vec2u }
                const ZERO = array<vec2u, 2>();
                const STEPS = array(Weights(vec3(3), vec2(5, 7)), Weights(vec3(9, 2, 4), vec2(6)));
                fn weigh(x: u32, it: Weights) -> u32 {
                    return x * it.gain.z + it.gain.x + it.bias.y * STEPS[x % 4 / 2].gain.y + ZERO[x % 4 / 2].x;
                }
                fn lift(x: u32, it: Weights) -> vec4u { return vec4(weigh(x, it), x, it.gain.y, it.bias.x); }
                weighed = scan inclusive sum over vec4u map lift uniform Weights segmented rows workgroup 16";
            check_against_run(program, &["--unity"], &["weighed"]);
        }
    }
}
