//! The `manifest` target, and what its versions share. `docs/manifest.md` defines them, and users' hosts rely on that.

mod version_1;
mod version_2;

use serde::Serialize;

use super::{Feature, Program, Target, Unit, features, hlsl};
use crate::Error;
use crate::check::Choice;
use crate::lower::Params;
use crate::plan::Contents;

const FORMAT: &str = "scangen-manifest";

/// Returns the version that the user asked for, or else the lowest that can describe the program.
pub fn version(program: &Program) -> Result<u32, Error> {
    let newer = program.plans.iter().find(|plan| !plan.kernel.is_function() && !plan.suits_version_1());
    let message = match (program.manifest_version, newer) {
        (None | Some(1), None) => return Ok(1),
        (None | Some(2), _) => return Ok(2),
        (Some(1), Some(plan)) if plan.policy.is_adjustable => {
            "a version 1 manifest can't describe what the other options and targets ask for; use version 2".into()
        }
        (Some(1), Some(plan)) if plan.kernel.hints.capacity.is_some() => {
            format!("a version 1 manifest can't describe the `capacity` of `{}`; use version 2", plan.kernel.name)
        }
        (Some(1), Some(plan)) => {
            format!("a version 1 manifest can't describe the buffers or parameters of `{}`; use version 2", plan.kernel)
        }
        (Some(other), _) => format!("there is no version {other} of the manifest; use 1 or 2"),
    };
    Err(Error::Options { message })
}

/// The units of one kernel are neighbours, in order of preference.
pub fn write(program: &Program, units: &[Unit], version: u32) -> Result<String, Error> {
    let text = match version {
        1 => serde_json::to_string_pretty(&version_1::manifest(units, program.unity)),
        _ => serde_json::to_string_pretty(&version_2::manifest(program, units)?),
    };
    Ok(text.map_err(Error::internal)? + "\n")
}

/// Returns the shader targets that can express a unit.
fn targets(unit: &Unit) -> impl Iterator<Item = Target> {
    let (features, params) = (unit.features(), unit.params);
    let suits = move |&target: &Target| {
        features::suit(&features, target) && (target != Target::WebGpu || params == Params::Uniform)
    };
    Target::SHADERS.into_iter().filter(suits)
}

#[derive(Serialize)]
struct Needs {
    features: Vec<&'static str>,
    shader_model: String,
    workgroup_threads: u32,
    workgroup_bytes: u32,
}

impl Needs {
    fn of(unit: &Unit) -> Self {
        Self {
            features: unit.features().into_iter().map(Feature::name).collect(),
            shader_model: hlsl::shader_model(unit).to_str().replace('_', "."),
            workgroup_threads: unit.variant.tile.threads,
            workgroup_bytes: unit.shader.workgroup_bytes(),
        }
    }
}

#[derive(Serialize)]
struct Element {
    #[serde(rename = "type")]
    name: String,
    stride: u32,
    components: Vec<Component>,
}

#[derive(Serialize)]
struct Component {
    #[serde(rename = "type")]
    scalar: &'static str,
    offset: u32,
}

impl Element {
    fn of(Contents { element, .. }: &Contents) -> Self {
        let components =
            element.leaves.iter().map(|leaf| Component { scalar: leaf.scalar.word(), offset: leaf.offset });
        Self { name: element.to_string(), stride: element.stride, components: components.collect() }
    }
}
