//! The `hlsl` target.

use naga::back::hlsl::{BindTarget, Options, PipelineOptions, ShaderModel, Writer};

use super::header::{self, Dialect};
use super::{Unit, patches};
use crate::Error;
use crate::lower::Shader;
use crate::plan::{Binding, Role};

pub fn write(unit: &Unit) -> Result<String, Error> {
    let mut shader = patches::without_aliases(&unit.shader)?;
    if unit.uses_waves() {
        shader = patches::with_wave_argument(&shader)?;
    }
    let text = from_naga(unit, &shader)?;
    let text = patches::restore_entry_points(patches::unwrap_conditions(&text), &unit.shader.module);
    let model = format!("Shader Model {}", shader_model(unit).to_str().replace('_', "."));
    let dialect = Dialect {
        needs: vec![&model, "Raw (byte address) buffers"],
        place: &|number, binding| format!("register({})", register(number, binding)),
        entry: &str::to_owned,
        notes: Vec::new(),
    };
    Ok(header::write(unit, &dialect) + &text)
}

pub fn shader_model(unit: &Unit) -> ShaderModel {
    if unit.uses_waves() { ShaderModel::V6_0 } else { ShaderModel::V5_0 }
}

/// A register has its binding's number, so that compiling the HLSL for Vulkan needs no shifts.
pub fn register(number: u32, binding: &Binding) -> String {
    match binding {
        Binding { role: Role::Params, .. } => format!("b{number}"),
        Binding { writable: true, .. } => format!("u{number}"),
        Binding { writable: false, .. } => format!("t{number}"),
    }
}

pub fn from_naga(unit: &Unit, shader: &Shader) -> Result<String, Error> {
    let target = |register| BindTarget { register, ..BindTarget::default() };
    let count = unit.plan.bindings.len() as u32;
    let options = Options {
        shader_model: shader_model(unit),
        binding_map: (0..count).map(|binding| (naga::ResourceBinding { group: 0, binding }, target(binding))).collect(),
        fake_missing_bindings: false,
        immediates_target: Some(target(count - 1)),
        zero_initialize_workgroup_memory: false,
        restrict_indexing: false,
        force_loop_bounding: false,
        ..Options::default()
    };
    let mut text = String::new();
    Writer::new(&mut text, &options, &PipelineOptions::default())
        .write(&shader.module, &shader.info, None)
        .map_err(Error::internal)?;
    Ok(text)
}
