//! provides: scratch EMPTY TOTAL PREFIX

// In a single pass, tiles tell one another how far they are. The flag is in the two low bits of each word.

@group(0) @binding(0) var<storage, read_write> scratch: array<atomic<u32>>;

const EMPTY = 0u;
// The value is the total of this tile.
const TOTAL = 1u;
// The value is the total of this tile and all earlier ones.
const PREFIX = 2u;
