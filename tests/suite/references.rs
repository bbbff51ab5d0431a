//! The kernels that every host of a manifest runs, each with a sequential reference.

#![allow(dead_code, reason = "each test crate uses a part")]

use std::array::from_fn;

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use fastrand::Rng;
use half::f16;
use serde_json::Value;

use crate::job::{Buffers, Call, list, number};
use crate::support::assert_words;

/// Between them, these have every family and every clause that gives a host more to do.
pub const EVERY_CLAUSE: &[&Case] = &[
    &SCAN,
    &REDUCTION,
    &SELECTION,
    &SORT,
    &CHAINED_SCAN,
    &PARTITION,
    &MAPPED_SORT,
    &WEIGHTED_HISTOGRAM,
    &SORT_BY_OFFSETS,
    &TOP_OF_ROWS,
    &COLUMN_SUMS,
    &PART_SUMS,
    &RUN_SUMS,
    &UNIQUE,
    &EXPANSION,
];

/// A call, and how each buffer that it writes must begin.
pub type Example = (Call, Buffers);

pub struct Case {
    /// It ends with its statement, so that clauses can follow.
    pub program: &'static str,
    pub example: fn(&mut Rng, usize) -> Example,
}

impl Case {
    /// Lengths around the kernel's tile, in an order that leaves a longer run's state in the scratch.
    pub fn examples(&self, tile: usize) -> (Vec<Call>, Vec<Buffers>) {
        let mut random = Rng::with_seed(1);
        let lengths = [5 * tile + 3, 0, 1, tile, 11 * tile - 1, tile + 1, 2 * tile + tile / 3];
        lengths.into_iter().map(|len| (self.example)(&mut random, len)).unzip()
    }

    /// Returns each of those directly, and then with its length on the GPU.
    pub fn examples_both_ways(&self, tile: usize) -> (Vec<Call>, Vec<Buffers>) {
        let (calls, expected) = self.examples(tile);
        let indirect = calls.iter().cloned().map(Call::indirect);
        (calls.iter().cloned().chain(indirect).collect(), [expected.clone(), expected].concat())
    }
}

/// Returns the elements that a workgroup takes in a variant's first pass over them, or more if ten such tiles
/// wouldn't reach every pass.
pub fn tile_of(variant: &Value) -> usize {
    let mut tiles = list(&variant["passes"]).iter().map(|pass| number(&pass["groups"]["per"]));
    let conditions = list(&variant["passes"]).iter().filter_map(|pass| pass["conditions"].as_array()).flatten();
    let last_start = conditions.filter(|it| it["parameter"] == 0).map(|it| number(&it["min"])).max().unwrap_or(0);
    tiles.find(|&per| per > 1).unwrap_or(1).max(last_start.div_ceil(10)) as usize
}

pub fn assert_outputs(calls: &[Call], found: &[Buffers], expected: &[Buffers]) {
    assert_eq!(found.len(), expected.len());
    for ((call, found), expected) in calls.iter().zip(found).zip(expected) {
        for (role, expected) in expected {
            let [found, expected] = [&found[role][..expected.len()], expected].map(pod_collect_to_vec);
            assert_words(&found, &expected, &format!("{role} at length {}", call.len));
        }
    }
}

fn example<T: Pod>(input: &[T], outputs: &[(&str, &[u8])]) -> Example {
    let outputs = outputs.iter().map(|&(role, bytes)| (role.to_owned(), bytes.to_vec()));
    (Call::new(input.len() as u64).with("input", cast_slice(input)), outputs.collect())
}

fn exclusive_scan<T: Pod>(input: impl Iterator<Item = T>, identity: T, combine: fn(T, T) -> T) -> Example {
    let input: Vec<_> = input.collect();
    let prefixes = input.iter().scan(identity, |total, &next| Some(std::mem::replace(total, combine(*total, next))));
    example(&input, &[("output", cast_slice(&prefixes.collect::<Vec<_>>()))])
}

fn words(random: &mut Rng, len: usize) -> Vec<u32> {
    (0..len).map(|_| random.u32(..)).collect()
}

pub const SCAN: Case = Case {
    program: "offsets = scan exclusive sum over u32",
    example: |random, len| exclusive_scan(words(random, len).into_iter(), 0, u32::wrapping_add),
};

pub const REDUCTION: Case = Case {
    program: "total = reduce sum over u32",
    example: |random, len| {
        let input = words(random, len);
        example(&input, &[("output", &input.iter().copied().fold(0, u32::wrapping_add).to_le_bytes())])
    },
};

pub const SELECTION: Case = Case {
    program: "
        fn is_odd(x: u32) -> bool { return x % 2 == 1; }
        odd = select is_odd over u32",
    example: |random, len| {
        let input = words(random, len);
        let kept: Vec<_> = input.iter().copied().filter(|word| word % 2 == 1).collect();
        example(&input, &[("output", cast_slice(&kept)), ("count", &(kept.len() as u32).to_le_bytes())])
    },
};

/// The keys' other bits show whether it is stable.
pub const SORT: Case = Case {
    program: "ordered = sort radix over u32 bits 0..12 with index",
    example: |random, len| {
        let input = words(random, len);
        let mut order: Vec<_> = (0..len as u32).collect();
        order.sort_by_key(|&index| input[index as usize] % (1 << 12));
        let keys: Vec<_> = order.iter().map(|&index| input[index as usize]).collect();
        example(&input, &[("input", cast_slice(&keys)), ("values", cast_slice(&order))])
    },
};

/// By columns.
type Matrix = [[f32; 2]; 2];

const IDENTITY: Matrix = [[1.0, 0.0], [0.0, 1.0]];

fn product(left: Matrix, right: Matrix) -> Matrix {
    right.map(|column| from_fn(|row| left[0][row] * column[0] + left[1][row] * column[1]))
}

/// Matrices that don't commute, and whose products are exact and have no negative zero in any grouping.
/// Each may swap the axes, and scales them by powers of two that keep the running product near 1.
fn matrices(random: &mut Rng, len: usize) -> Vec<Matrix> {
    let mut total = IDENTITY;
    let next = |_| {
        let [a, b] = from_fn(|_| 2f32.powi(random.i32(-3..=3)));
        let target = if random.bool() { [[a, 0.0], [0.0, b]] } else { [[0.0, a], [b, 0.0]] };
        let inverse = from_fn(|column| from_fn(|row| total[row][column]).map(|x| if x == 0.0 { x } else { x.recip() }));
        total = target;
        product(inverse, target)
    };
    (0..len).map(next).collect()
}

/// naga's HLSL has a form of its own for matrices of two rows.
pub const MATRICES: Case = Case {
    program: "
        fn times(a: mat2x2f, b: mat2x2f) -> mat2x2f { return a * b; }
        operator times identity mat2x2f(1, 0, 0, 1)
        products = scan exclusive times over mat2x2f",
    example: |random, len| exclusive_scan(matrices(random, len).into_iter(), IDENTITY, product),
};

pub const MATRICES_IN_STRUCTS: Case = Case {
    program: "
        struct Step { turn: mat2x2f, sums: vec2f }
        fn then(a: Step, b: Step) -> Step {
            var both = a;
            both.turn = a.turn * b.turn;
            both.sums += b.sums;
            return both;
        }
        operator then identity Step(mat2x2f(1, 0, 0, 1), vec2f())
        steps = scan exclusive then over Step",
    example: |random, len| {
        let steps = matrices(random, len).into_iter().map(|[x, y]| [x, y, from_fn(|_| random.u8(..16).into())]);
        exclusive_scan(steps, [IDENTITY[0], IDENTITY[1], [0.0; 2]], |a, b| {
            let [x, y] = product([a[0], a[1]], [b[0], b[1]]);
            [x, y, from_fn(|axis| a[2][axis] + b[2][axis])]
        })
    },
};

/// Each prefix is a small number of units, so every sum is exact. One component's unit is subnormal.
pub const HALVES: Case = Case {
    program: "halves = scan exclusive sum over vec2<f16>",
    example: |random, len| {
        let of_units =
            |[x, y]: [i16; 2]| [f32::from(x), f32::from(y) / (1 << 24) as f32].map(|it| f16::from_f32(it).to_bits());
        let prefixes: Vec<[i16; 2]> =
            (0..=len).map(|at| from_fn(|_| if at == 0 { 0 } else { random.i16(1..999) })).collect();
        let input: Vec<_> =
            prefixes.windows(2).map(|pair| of_units(from_fn(|axis| pair[1][axis] - pair[0][axis]))).collect();
        let output: Vec<_> = prefixes[..len].iter().copied().map(of_units).collect();
        example(&input, &[("output", cast_slice(&output))])
    },
};

pub const LONGS: Case = Case {
    program: "longs = scan exclusive sum over i64",
    example: |random, len| exclusive_scan((0..len).map(|_| random.i64(..)), 0, i64::wrapping_add),
};

/// Whole numbers that an `f32` can't hold, whose sums are exact.
pub const DOUBLES: Case = Case {
    program: "doubles = scan exclusive sum over f64",
    example: |random, len| exclusive_scan((0..len).map(|_| f64::from(random.u32(..))), 0.0, |a, b| a + b),
};

/// It has a declared buffer, which its map reads past the end, and an `init` from a buffer, a `finish` and a `total`.
pub const CHAINED_SCAN: Case = Case {
    program: "
        var<storage> table: array<u32>;
        fn look_up(x: u32) -> u32 { return table[x % 9]; }
        fn tagged(sum: u32, index: u32) -> vec2u { return vec2(sum, index + arrayLength(&table)); }
        chained = scan exclusive sum over u32 map look_up init buffer finish tagged total",
    example: |random, len| {
        let (input, table, init) = (words(random, len), words(random, len % 8), random.u32(..));
        let mut total = init;
        let tagged = input.iter().enumerate().map(|(index, word)| {
            let prefix = total;
            total = total.wrapping_add(*table.get(*word as usize % 9).or(table.last()).unwrap_or(&0));
            [prefix, (index + table.len()) as u32]
        });
        let output: Vec<_> = tagged.collect();
        let (call, expected) = example(&input, &[("output", cast_slice(&output)), ("total", &total.to_le_bytes())]);
        (call.with("table", cast_slice(&table)).with("init", init.to_le_bytes()), expected)
    },
};

/// It has more buffers than Direct3D 11 has registers for constants, and at some lengths its single results share one.
pub const PARTITION: Case = Case {
    program: "
        var<storage> masks: array<u32>;
        var<storage> gains: array<u32>;
        fn is_set(x: u32, index: u32, bias: u32) -> bool { return (x & masks[index % 2]) != 0; }
        fn scaled(x: u32, index: u32, bias: u32) -> u32 { return x * gains[0] + index + bias; }
        parted = select is_set over u32 with u32 uniform u32 finish scaled rest needed dispatch 3",
    example: |random, len| {
        let (input, values, masks) = (words(random, len), words(random, len), [1u32, 6]);
        let (kept, rest): (Vec<_>, Vec<_>) = (0..len).partition(|&at| input[at] & masks[at % 2] != 0);
        let (needed, room) = (kept.len(), if len % 3 == 0 { len / 4 } else { len });
        let kept = &kept[..needed.min(room)];
        let scaled = |part: &[usize]| {
            Vec::from_iter(part.iter().map(|&at| input[at].wrapping_mul(5).wrapping_add(at as u32 + 9)))
        };
        let values_of = |part: &[usize]| Vec::from_iter(part.iter().map(|&at| values[at]));
        let outputs = [
            ("output", scaled(kept)),
            ("values_out", values_of(kept)),
            ("rest", scaled(&rest)),
            ("values_rest", values_of(&rest)),
            ("count", vec![kept.len() as u32]),
            ("rest_count", vec![rest.len() as u32]),
            ("needed", vec![needed as u32]),
            ("dispatch", vec![kept.len().div_ceil(3) as u32, 1, 1]),
        ];
        let (mut call, expected) = example(&input, &outputs.each_ref().map(|(name, words)| (*name, cast_slice(words))));
        call.shares_bindings = len % 2 == 1;
        for (name, words) in [("values", values), ("masks", masks.into()), ("gains", vec![5]), ("uniform", vec![9])] {
            call = call.with(name, cast_slice(&words));
        }
        for (name, room) in [("output", room), ("values_out", room), ("rest", len), ("values_rest", len)] {
            call = call.with(name, vec![0; 4 * room]);
        }
        (call, expected)
    },
};

/// Its numbers of bits take one, two and three steps. They need an option that brings version 2.
pub const MAPPED_SORT: Case = Case {
    program: "
        fn key_of(pair: vec2u) -> u32 { return pair.x ^ pair.y; }
        by_key = sort radix over u32 bits 0..20 map key_of with index",
    example: |random, len| {
        let (input, bits) = (Vec::from_iter((0..len).map(|_| [random.u32(..), random.u32(..)])), [5, 11, 20][len % 3]);
        let key = |index: &u32| input[*index as usize][0] ^ input[*index as usize][1];
        let mut order: Vec<_> = (0..len as u32).collect();
        order.sort_by_key(|index| key(index) % (1 << bits));
        let keys: Vec<_> = order.iter().map(key).collect();
        let (call, expected) = example(&input, &[("output", cast_slice(&keys)), ("values_out", cast_slice(&order))]);
        (call.set("key_bits", bits), expected)
    },
};

/// The weights are small whole numbers, so their sums are exact in any order. Its shorter ranges need such an option too.
pub const WEIGHTED_HISTOGRAM: Case = Case {
    program: "
        fn bucket_of(x: u32) -> u32 { return x % 50; }
        fn mass_of(x: u32) -> f32 { return f32(x >> 29); }
        masses = histogram over u32 range 0..40 map bucket_of weight mass_of",
    example: |random, len| {
        let (input, buckets) = (words(random, len), [40, 17, 1][len % 3]);
        let mut masses = vec![0f32; buckets];
        input.iter().for_each(|word| masses[(*word as usize % 50).min(buckets - 1)] += (word >> 29) as f32);
        let (call, expected) = example(&input, &[("output", cast_slice(&masses))]);
        (call.set("range_len", buckets as u64), expected)
    },
};

/// The last plane is often short.
pub const COLUMN_SUMS: Case = Case {
    program: "column_sums = reduce sum over u32 columns",
    example: |random, len| {
        let (width, height) = (1 + len % 7, 1 + len % 11);
        let input = words(random, len - len % width);
        let mut sums = vec![0u32; input.len().div_ceil(width * height) * width];
        for (at, word) in input.iter().enumerate() {
            let sum = &mut sums[at / (width * height) * width + at % width];
            *sum = sum.wrapping_add(*word);
        }
        let (call, expected) = example(&input, &[("output", cast_slice(&sums))]);
        (call.set("width", width as u64).set("height", height as u64), expected)
    },
};

pub const PART_SUMS: Case = Case {
    program: "part_sums = reduce sum over u32 by offsets",
    example: |random, len| {
        let (input, parts) = (words(random, len), len.div_ceil(9));
        let mut offsets = Vec::from_iter((0..=parts).map(|_| random.u32(..=len as u32)));
        offsets.sort_unstable();
        let sum = |ends: &[u32]| input[ends[0] as usize..ends[1] as usize].iter().copied().fold(0, u32::wrapping_add);
        let (call, expected) = example(&input, &[("output", cast_slice(&Vec::from_iter(offsets.windows(2).map(sum))))]);
        (call.with("offsets", cast_slice(&offsets)).set("parts", parts as u64), expected)
    },
};

pub const RUN_SUMS: Case = Case {
    program: "run_sums = reduce sum over u32 by key u32",
    example: |random, len| {
        let (input, keys) = (words(random, len), Vec::from_iter((0..len).map(|_| random.u32(..2))));
        let mut rest = input.iter().copied();
        let runs = keys.chunk_by(u32::eq).map(|run| (run[0], rest.by_ref().take(run.len()).fold(0, u32::wrapping_add)));
        let (firsts, sums): (Vec<_>, Vec<_>) = runs.unzip();
        let count = (sums.len() as u32).to_le_bytes();
        let (call, expected) =
            example(&input, &[("output", cast_slice(&sums)), ("keys_out", cast_slice(&firsts)), ("count", &count)]);
        (call.with("keys", cast_slice(&keys)), expected)
    },
};

pub const UNIQUE: Case = Case {
    program: "runs = unique over u32 lengths",
    example: |random, len| {
        let input = Vec::from_iter((0..len).map(|_| random.u32(..2)));
        let (firsts, lengths): (Vec<_>, Vec<_>) = input.chunk_by(u32::eq).map(|run| (run[0], run.len() as u32)).unzip();
        let count = (firsts.len() as u32).to_le_bytes();
        example(&input, &[("output", cast_slice(&firsts)), ("lengths", cast_slice(&lengths)), ("count", &count)])
    },
};

/// At some lengths, the outputs don't all fit.
pub const EXPANSION: Case = Case {
    program: "
        fn copies_of(x: u32) -> u32 { return x % 4; }
        copies = expand copies_of over u32 needed",
    example: |random, len| {
        let (input, room) = (words(random, len), len * (1 + len % 3));
        let all = (0u32..).zip(&input).flat_map(|(index, word)| (0..word % 4).map(move |number| [index, number]));
        let all = Vec::from_iter(all);
        let kept = &all[..all.len().min(room)];
        let [count, needed] = [kept.len(), all.len()].map(|it| (it as u32).to_le_bytes());
        let (call, expected) = example(&input, &[("output", cast_slice(kept)), ("count", &count), ("needed", &needed)]);
        (call.with("output", vec![0; 8 * room]), expected)
    },
};

pub const SORT_BY_OFFSETS: Case = Case {
    program: "lists = sort radix over u32 bits 0..8 by offsets with index",
    example: |random, len| {
        let (input, offsets) = (words(random, len), [0, len / 200, len / 200, len / 20, len].map(|it| it as u32));
        let mut order: Vec<_> = (0..len as u32).collect();
        order.sort_by_key(|&index| (offsets.partition_point(|&it| it <= index), input[index as usize] % 256));
        let keys: Vec<_> = order.iter().map(|&index| input[index as usize]).collect();
        let (call, expected) = example(&input, &[("input", cast_slice(&keys)), ("values", cast_slice(&order))]);
        (call.with("offsets", cast_slice(&offsets)).set("parts", 4), expected)
    },
};

pub const TOP_OF_ROWS: Case = Case {
    program: "best = top 3 over u32 rows with index",
    example: |random, len| {
        let (input, width) = (words(random, len), len / 2 + 3);
        let best = |row: &[u32]| {
            let mut pairs: Vec<_> = row.iter().copied().zip(0u32..).collect();
            pairs.sort_by_key(|&(key, _)| !key);
            pairs.into_iter().take(3)
        };
        let (keys, indices): (Vec<_>, Vec<_>) = input.chunks(width).flat_map(best).unzip();
        let (call, expected) = example(&input, &[("output", cast_slice(&keys)), ("values_out", cast_slice(&indices))]);
        (call.set("width", width as u64), expected)
    },
};
