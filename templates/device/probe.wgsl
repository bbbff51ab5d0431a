// Records each thread's wave width, its lane, and the first thread of its wave.

@group(0) @binding(0) var<storage, read_write> seen: array<u32>;

@compute @workgroup_size(THREADS)
fn probe(
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) width: u32,
) {
    seen[thread * 3u] = width;
    seen[thread * 3u + 1u] = lane;
    seen[thread * 3u + 2u] = subgroupShuffle(thread, 0u);
}
