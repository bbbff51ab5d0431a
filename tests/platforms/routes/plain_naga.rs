//! Translates WGSL as wgpu 31's Direct3D 12 and Metal back ends do: one entry point at a time, with
//! their checks on, and with none of our patches.

use naga::back::{hlsl, msl, pipeline_constants};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ResourceBinding, ShaderStage};

use super::Failure;
use super::job::Access;

fn parse(wgsl: &str, entry_point: &str) -> Result<(Module, ModuleInfo), Failure> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    let info = info.map_err(|error| error.emit_to_string(wgsl))?;
    let stage = Some((ShaderStage::Compute, entry_point));
    let (module, info) = pipeline_constants::process_overrides(&module, &info, stage, &Default::default())
        .map_err(|error| error.to_string())?;
    Ok((module.into_owned(), info.into_owned()))
}

/// The text, and what naga named the entry point.
pub fn hlsl(
    wgsl: &str,
    entry_point: &str,
    bindings: &[Access],
    shader_model: hlsl::ShaderModel,
) -> Result<(String, String), Failure> {
    let (module, info) = parse(wgsl, entry_point)?;
    let count = bindings.len() as u32;
    let target = |register| hlsl::BindTarget { register, ..Default::default() };
    let options = hlsl::Options {
        shader_model,
        binding_map: (0..count).map(|binding| (ResourceBinding { group: 0, binding }, target(binding))).collect(),
        fake_missing_bindings: false,
        special_constants_binding: Some(target(count)),
        // wgpu's default is to zero it, and the generated host's is not to. Each compiler gets one of those.
        zero_initialize_workgroup_memory: shader_model >= hlsl::ShaderModel::V6_0,
        restrict_indexing: true,
        force_loop_bounding: true,
        ..Default::default()
    };
    let pipeline =
        hlsl::PipelineOptions { entry_point: Some((ShaderStage::Compute, entry_point.into())), ..Default::default() };
    let mut text = String::new();
    let reflection = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None);
    let name = reflection.map_err(|error| error.to_string())?.entry_point_names.remove(0);
    Ok((text, name.map_err(|error| error.to_string())?))
}

pub struct Msl {
    pub text: String,
    pub entry_point: String,
    /// The bindings whose sizes the kernel takes in one more buffer, in order.
    pub sized: Vec<u32>,
}

pub fn msl(wgsl: &str, entry_point: &str, bindings: &[Access]) -> Result<Msl, Failure> {
    let (module, info) = parse(wgsl, entry_point)?;
    let targets = (0..).zip(bindings).map(|(number, &access): (u8, _)| {
        let target = msl::BindTarget { buffer: Some(number), mutable: access == Access::Write, ..Default::default() };
        (ResourceBinding { group: 0, binding: number.into() }, target)
    });
    let resources = msl::EntryPointResources {
        resources: targets.collect(),
        immediates_buffer: None,
        sizes_buffer: Some(bindings.len() as u8),
    };
    let options = msl::Options {
        lang_version: (3, 2),
        per_entry_point_map: [(entry_point.to_owned(), resources)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            buffer: BoundsCheckPolicy::Restrict,
            ..Default::default()
        },
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: true,
        emit_int_div_checks: true,
        ..Default::default()
    };
    let pipeline =
        msl::PipelineOptions { entry_point: Some((ShaderStage::Compute, entry_point.into())), ..Default::default() };
    let (text, mut reflection) =
        msl::write_string(&module, &info, &options, &pipeline).map_err(|error| error.to_string())?;
    let sized = module.global_variables.iter().filter_map(|(_, variable)| {
        let binding = variable.binding?.binding;
        module.types[variable.ty].inner.needs_host_buffer_byte_size(&module.types).then_some(binding)
    });
    let entry_point = reflection.entry_point_names.remove(0).map_err(|error| error.to_string())?;
    Ok(Msl { text, entry_point, sized: sized.collect() })
}
