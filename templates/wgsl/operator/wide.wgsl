//! provides: join_u64 split_u64 join_i64 split_i64 join_f64 split_f64

// These convert 64-bit scalars to and from their words. naga's WGSL can't bitcast between the two directly.

fn join_u64(words: vec2<u32>) -> u64 { return u64(words.x) | (u64(words.y) << 32u); }
fn split_u64(value: u64) -> vec2<u32> { return vec2(u32(value & 0xfffffffflu), u32(value >> 32u)); }

fn join_i64(words: vec2<u32>) -> i64 { return bitcast<i64>(join_u64(words)); }
fn split_i64(value: i64) -> vec2<u32> { return split_u64(bitcast<u64>(value)); }

fn join_f64(words: vec2<u32>) -> f64 { return bitcast<f64>(join_u64(words)); }
fn split_f64(value: f64) -> vec2<u32> { return split_u64(bitcast<u64>(value)); }
