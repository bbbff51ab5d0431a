//! needs: THREADS Thread run_pass touch_params
//! provides: entry_point

// Each pass gets a copy of this, under its own names.
@compute @workgroup_size(THREADS)
fn entry_point(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3<u32>) {
    touch_params();
    run_pass(Thread(index), group);
}
