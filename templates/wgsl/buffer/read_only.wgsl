//! provides: word

// Each buffer has its own copy of these templates, under a prefix. The compiler numbers the bindings.

@group(0) @binding(0) var<storage, read> buffer: array<u32>;

fn word(index: u32) -> u32 { return buffer[index]; }
