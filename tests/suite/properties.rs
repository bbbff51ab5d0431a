//! Random statements, lengths and data, against an oracle of their own.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Folder, Run, SIMULATED_WAVES, WAVES, assert_words, seeded, tile_len};

/// A program, the options and files that it runs with, and the files that it must write.
#[derive(Clone, Debug)]
struct Example {
    program: String,
    width: Option<usize>,
    inputs: Vec<(&'static str, Vec<u32>)>,
    outputs: Vec<(&'static str, Vec<u32>)>,
}

impl Example {
    fn check(&self, device: impl Fn(Run) -> Run) {
        let folder = Folder::new();
        let mut run = device(folder.scangen(&["run", "-e", &self.program]));
        for (option, words) in &self.inputs {
            folder.write(&format!("{option}.bin"), bytemuck::cast_slice(words));
        }
        for (option, _) in self.inputs.iter().chain(&self.outputs) {
            run = run.arg(format!("--{option}={option}.bin"));
        }
        self.width.iter().fold(run, |run, width| run.arg(format!("--width={width}"))).succeeds();
        for (option, expected) in &self.outputs {
            let found = bytemuck::pod_collect_to_vec(&folder.bytes(&format!("{option}.bin")));
            assert_words(&found, expected, &format!("{option} of {}", self.program));
        }
    }
}

/// The identity and the operator, on bits. Floats are whole numbers here, so that sums are exact.
fn oracle(operator: &str, scalar: &str) -> (u32, fn(u32, u32) -> u32) {
    fn float(a: u32, b: u32, combine: fn(f32, f32) -> f32) -> u32 {
        combine(f32::from_bits(a), f32::from_bits(b)).to_bits()
    }
    match (operator, scalar) {
        ("sum", "f32") => (0, |a, b| float(a, b, |a, b| a + b)),
        ("product", "f32") => (1f32.to_bits(), |a, b| float(a, b, |a, b| a * b)),
        ("min", "f32") => (f32::INFINITY.to_bits(), |a, b| float(a, b, f32::min)),
        ("max", "f32") => (f32::NEG_INFINITY.to_bits(), |a, b| float(a, b, f32::max)),
        ("min", "i32") => (i32::MAX as u32, |a, b| (a as i32).min(b as i32) as u32),
        ("max", "i32") => (i32::MIN as u32, |a, b| (a as i32).max(b as i32) as u32),
        ("min", _) => (u32::MAX, u32::min),
        ("max", _) => (0, u32::max),
        ("sum", _) => (0, u32::wrapping_add),
        ("product", _) => (1, u32::wrapping_mul),
        ("and", _) => (u32::MAX, |a, b| a & b),
        ("or", _) => (0, |a, b| a | b),
        _ => (0, |a, b| a ^ b),
    }
}

fn sample(operator: &str, scalar: &str, random: &mut fastrand::Rng) -> u32 {
    let rare_bit = u32::from(random.u16(..2000) == 0) << random.u32(..32);
    match (operator, scalar) {
        ("sum", "f32") => (random.i32(-99..100) as f32).to_bits(),
        ("product", "f32") => if random.bool() { 1f32 } else { -1f32 }.to_bits(),
        (_, "f32") => (random.i32(..) as f32).to_bits(),
        ("product", _) => random.u32(..) | 1,
        ("and", _) => !rare_bit,
        ("or", _) => rare_bit,
        _ => random.u32(..),
    }
}

fn operator_and_scalar() -> impl Strategy<Value = (&'static str, &'static str)> {
    prop_oneof![
        2 => (select(&["sum", "product", "min", "max"][..]), select(&["u32", "i32", "f32"][..])),
        1 => (select(&["and", "or", "xor"][..]), select(&["u32", "i32"][..])),
    ]
}

fn fold() -> impl Strategy<Value = Example> {
    let choices = (
        select(&["scan inclusive", "scan exclusive", "reduce"][..]),
        operator_and_scalar(),
        (1..=4usize, any::<bool>()),
        prop_oneof![1..=70u32, 1..=1024u32],
        select(&["wave", "wave", "shared"][..]),
        select(&["", "", "algorithm multipass", "in_place"][..]),
        (select(&["", "", "segmented", "rows"][..]), select(&["", "", "reverse"][..]), select(&["", "map f"][..])),
        (0.0..5.0, any::<u64>()),
    );
    choices.prop_map(|(verb, (operator, scalar), (components, packed), threads, strategy, algorithm, clauses, data)| {
        let ((parts, reverse, map), (tiles, seed)) = (clauses, data);
        let element = if components == 1 { scalar.into() } else { format!("vec{components}<{scalar}>") };
        let (layout, stride) = if packed { ("packed", components) } else { ("", components.next_power_of_two()) };
        let (algorithm, parts, reverse) = match verb {
            "reduce" => ("", if parts.is_empty() { "" } else { "rows" }, ""),
            _ => (algorithm, parts, reverse),
        };
        // The map depends on the index, and keeps floats exact.
        let changed = if scalar == "f32" { "-x" } else { "~x" };
        let plain =
            format!("{verb} {operator} over {element} {layout} workgroup {threads} strategy {strategy} {algorithm}");
        let program = format!(
            "fn f(x: {element}, index: u32) -> {element} {{ return select(x, {changed}, index % 1001u == 1000u); }}
             {plain} {parts} {reverse} {map}"
        );
        let mapped = |word: u32, index: usize| match scalar {
            _ if map.is_empty() || index % 1001 != 1000 => word,
            "f32" => word ^ 1 << 31,
            _ => !word,
        };

        let mut random = fastrand::Rng::with_seed(seed);
        let len = (tiles * tile_len(&plain) as f64) as usize;
        // Parts are anything from single elements to several tiles.
        let width = (len as f64).powf(random.f64()).max(1.0) as usize;
        let len = if parts == "rows" { len - len % width } else { len };
        let input: Vec<u32> = (0..len * stride).map(|_| sample(operator, scalar, &mut random)).collect();
        let flags: Vec<u32> = (0..len).map(|_| u32::from(random.usize(..width) == 0) << random.u32(..32)).collect();
        let is_start =
            |index: usize| parts == "rows" && index.is_multiple_of(width) || parts == "segmented" && flags[index] != 0;

        let (identity, combine) = oracle(operator, scalar);
        let start = [vec![identity; components], vec![0; stride - components]].concat();
        let (indices, mut prefixes, mut totals) = (Vec::from_iter(0..len), vec![0; len * stride], Vec::new());
        for part in indices.chunk_by(|_, &next| !is_start(next)) {
            let (mut running, mut part) = (start.clone(), part.to_vec());
            if !reverse.is_empty() {
                part.reverse();
            }
            for index in part {
                let before = running.clone();
                (0..components)
                    .for_each(|at| running[at] = combine(running[at], mapped(input[index * stride + at], index)));
                prefixes[index * stride..][..stride].copy_from_slice(if verb == "scan exclusive" {
                    &before
                } else {
                    &running
                });
            }
            totals.extend(running);
        }
        let expected = match verb {
            "reduce" if len == 0 && parts.is_empty() => start,
            "reduce" => totals,
            _ => prefixes,
        };
        let inputs = [("input", input)].into_iter().chain((parts == "segmented").then_some(("flags", flags))).collect();
        Example { program, width: (parts == "rows").then_some(width), inputs, outputs: vec![("output", expected)] }
    })
}

/// Sorts and selections, whose output is some of the input in some order.
fn rearrangement() -> impl Strategy<Value = Example> {
    let choices = (
        select(&["u32", "i32", "f32", "bits", "range", "select", "select"][..]),
        select(&["", "descending"][..]),
        select(&["", "with index", "with u32"][..]),
        (1..=70u32, select(&["wave", "shared"][..])),
        (0..3000usize, any::<u64>()),
    );
    choices.prop_map(|(kind, descending, with, (threads, strategy), (len, seed))| {
        let mut random = fastrand::Rng::with_seed(seed);
        let (first, bits, limit) = (random.u32(..20), random.u32(1..=12), random.u32(1..300));
        // Equal keys show whether a sort is stable.
        let keys: Vec<u32> = (0..1 << random.u32(..12)).map(|_| random.u32(..) >> (random.u32(..2) * 24)).collect();
        let input: Vec<u32> = (0..len).map(|_| keys[random.usize(..keys.len())]).collect();
        let values: Vec<u32> =
            (0..len).map(|index| if with == "with u32" { random.u32(..) } else { index as u32 }).collect();

        let statement = match kind {
            "select" => format!(
                "fn f(x: u32, index: u32) -> bool {{ return (x ^ index) % 300u < {limit}u; }} select f over u32"
            ),
            "bits" => format!("sort radix over u32 bits {first}..{} {descending}", first + bits),
            "range" => format!("sort counting over u32 range {first}..{} {descending}", first + limit),
            key => format!("sort radix over {key} {descending}"),
        };
        let compare = |a: u32, b: u32| match kind {
            "i32" => a.cast_signed().cmp(&b.cast_signed()),
            "f32" => f32::from_bits(a).total_cmp(&f32::from_bits(b)),
            "bits" => ((a >> first) % (1 << bits)).cmp(&((b >> first) % (1 << bits))),
            "range" => a.clamp(first, first + limit - 1).cmp(&b.clamp(first, first + limit - 1)),
            _ => a.cmp(&b),
        };
        let mut order = Vec::from_iter(0..len);
        match (kind, descending) {
            ("select", _) => order.retain(|&index| (input[index] ^ index as u32) % 300 < limit),
            (_, "") => order.sort_by(|&a, &b| compare(input[a], input[b])),
            _ => order.sort_by(|&a, &b| compare(input[b], input[a])),
        }
        let moved = |words: &[u32]| order.iter().map(|&index| words[index]).collect();
        let mut outputs = vec![("output", moved(&input))];
        outputs.extend((!with.is_empty()).then(|| ("values-out", moved(&values))));
        let inputs = [("input", input)].into_iter().chain((with == "with u32").then_some(("values", values))).collect();
        let program = format!("{statement} {with} workgroup {threads} strategy {strategy}");
        Example { program, width: None, inputs, outputs }
    })
}

fn check_at_every_width(examples: [Example; 6]) {
    for (wave, example) in SIMULATED_WAVES.into_iter().zip(examples) {
        example.check(|run| run.arg(format!("--wave={wave}")));
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn simulated_kernels_match_a_sequential_fold_at_every_width(examples in [(); 6].map(|()| fold().no_shrink())) {
        check_at_every_width(examples);
    }
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn simulated_sorts_and_selections_match_rusts(examples in [(); 6].map(|()| rearrangement().no_shrink())) {
        check_at_every_width(examples);
    }
}

mod needs_lavapipe {
    use super::*;

    proptest! {
        #![proptest_config(seeded(12))]

        #[test]
        fn kernels_match_a_sequential_fold(example in fold(), wave in select(&WAVES[..])) {
            example.check(|run| run.arg("--device=llvmpipe").wave(wave));
        }
    }
}
