//! needs: THREADS Thread run_pass touch_params wave_width
//! provides: entry_point

// Each pass gets a copy of this, under its own names. naga's HLSL loses wave built-ins that stand in a struct.
@compute @workgroup_size(THREADS)
fn entry_point(
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) reported_width: u32,
    @builtin(workgroup_id) group: vec3<u32>,
) {
    touch_params();
    run_pass(Thread(index, lane, wave_width(index), reported_width), group);
}
