//! The `wgsl` and `webgpu` targets.

use naga::back::wgsl::{WriterFlags, write_string};

use super::header::{self, Dialect};
use super::{Unit, patches};
use crate::Error;
use crate::lower::Params;
use crate::plan::Role;

pub fn for_wgpu(unit: &Unit) -> Result<String, Error> {
    let mut needs: Vec<_> =
        unit.features().iter().map(|feature| format!("wgpu::Features::{}", feature.in_wgpu())).collect();
    needs.extend((unit.params == Params::PushConstants).then(|| "wgpu::Features::IMMEDIATES".into()));
    Ok(header(unit, needs) + &body(unit)?)
}

pub fn for_browsers(unit: &Unit) -> Result<String, Error> {
    let needs = unit.features().iter().map(|feature| format!("The WebGPU feature {:?}", feature.name())).collect();
    Ok(header(unit, needs) + &browser_body(unit)?)
}

pub fn browser_body(unit: &Unit) -> Result<String, Error> {
    Ok(browser_prelude(unit).to_owned() + &body(unit)?)
}

/// What browsers need before the [`body`].
pub fn browser_prelude(unit: &Unit) -> &'static str {
    if unit.uses_waves() { patches::WEBGPU_WAVE_DIRECTIVES } else { "" }
}

pub fn body(unit: &Unit) -> Result<String, Error> {
    let text = write_string(&unit.shader.module, &unit.shader.info, WriterFlags::empty()).map_err(Error::internal)?;
    Ok(patches::restore_entry_points(text, &unit.shader.module))
}

fn header(unit: &Unit, needs: Vec<String>) -> String {
    let place = |number, binding: &crate::plan::Binding| match (binding.role, unit.params) {
        (Role::Params, Params::PushConstants) => "immediate data".into(),
        _ => format!("@group(0) @binding({number})"),
    };
    header::write(
        unit,
        &Dialect { needs: needs.iter().map(String::as_str).collect(), place: &place, entry: &str::to_owned },
    )
}
