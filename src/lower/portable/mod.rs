//! Rewrites what naga's writers translate wrongly. These changes reach wgpu's users too, through the WGSL.

mod aliases;

use naga::Module;

use crate::Error;

pub fn rewrite(module: &mut Module) -> Result<(), Error> {
    aliases::merge(module);
    super::validate(module).map(drop)
}
