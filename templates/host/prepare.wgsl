// Turns a length that is on the GPU into a kernel's parameters and indirect dispatches.

// A pass runs at lengths from `shortest` to `longest`, with `clamp(ceil(len / per), least, most)` workgroups.
struct Rule {
    per: u32,
    least: u32,
    most: u32,
    shortest: u32,
    longest: u32,
}

struct Request {
    len_index: u32,
    longest: u32,
    rules: array<Rule>,
}

@group(0) @binding(0) var<storage, read> lens: array<u32>;
@group(0) @binding(1) var<storage, read> request: Request;
@group(0) @binding(2) var<storage, read_write> params: array<u32>;
@group(0) @binding(3) var<storage, read_write> grids: array<vec4<u32>>;

const MAX_GRID = 65535u;
const STEP_WORDS = 64u;

fn div_ceil(count: u32, per: u32) -> u32 {
    return count / per + u32(count % per != 0u);
}

@compute @workgroup_size(1)
fn prepare() {
    let len = min(lens[request.len_index], request.longest);
    for (var word = 0u; word < arrayLength(&params); word += STEP_WORDS) {
        params[word] = len;
    }
    for (var index = 0u; index < arrayLength(&grids); index++) {
        let rule = request.rules[index];
        let is_skipped = len < rule.shortest || len > rule.longest;
        let groups = select(clamp(div_ceil(len, rule.per), rule.least, rule.most), 0u, is_skipped);
        let rows = max(div_ceil(groups, MAX_GRID), 1u);
        grids[index] = vec4(div_ceil(groups, rows), rows, 1u, 0u);
    }
}
