@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

fn compose(x: u32) -> Affine { return Affine(x | 1u, x); }

@compute @workgroup_size(40)
fn main(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    let x = input[id.x];
    let scanned: value_result = value_with_total(compose(x), index);
    // A reduction can end a loop that has barriers.
    var peak = f32(x);
    var rounds = 0u;
    while peak3(vec3(peak), index).y > 1.0 {
        peak *= 0.5;
        rounds++;
    }
    output[id.x * 6u] = lane;
    output[id.x * 6u + 1u] = value(compose(x), index).bias2;
    output[id.x * 6u + 2u] = scanned.total.bias2;
    output[id.x * 6u + 3u] = rounds;
    if x % 5u != 0u {
        output[id.x * 6u + 4u] = multi_sum(x, peers(x % 3u));
        output[id.x * 6u + 5u] = u32(lane_sum(i32(x)));
    }
}
