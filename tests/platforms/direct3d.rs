//! What is particular to Direct3D.

use crate::cases::{HALVES, SORT, assert_outputs, tile_of};
use crate::routes::Route;
use crate::routes::direct3d::Runtime;

/// Direct3D 11 won't bind a buffer for reading while it is bound for writing.
#[test]
fn a_sort_on_direct3d_11_is_right_only_if_the_host_unbinds() {
    let sort = SORT.compile(Route::Fxc, "workgroup 8 strategy shared");
    let (calls, expected) = SORT.examples(tile_of(&sort));
    let job = sort.job(&calls);
    let shaders = sort.shaders(&job).unwrap();
    assert_outputs(&calls, &Runtime::Dxvk { unbinds: true }.run(&job, &shaders).unwrap(), &expected);
    assert!(Runtime::Dxvk { unbinds: false }.run(&job, &shaders).unwrap() != expected);
}

/// vkd3d can't run them.
#[test]
fn dxc_compiles_halves() {
    for route in [Route::Dxc, Route::WgpuDxc] {
        let kernel = HALVES.compile(route, "workgroup 32");
        let shaders = kernel.shaders(&kernel.job(&[])).unwrap_or_else(|failure| panic!("{failure}"));
        assert!(shaders[0].starts_with(b"DXBC"));
    }
}
