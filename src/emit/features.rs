//! Which targets can't express what a shader needs.

use super::{Target, Unit};
use crate::check::Kernel;
use crate::diagnostic::Problem;
use crate::lower::Feature;

impl Feature {
    fn is_lacking_in(self, target: Target) -> bool {
        match self {
            Self::Waves => false,
            Self::F16 => target == Target::Glsl,
            Self::Int64 => matches!(target, Target::WebGpu | Target::Js | Target::Glsl),
            Self::F64 => matches!(target, Target::WebGpu | Target::Js | Target::Glsl | Target::Msl),
        }
    }
}

impl Unit<'_> {
    pub fn features(&self) -> Vec<Feature> {
        self.shader.features(self.uses_waves())
    }
}

pub fn suit(features: &[Feature], target: Target) -> bool {
    features.iter().all(|feature| !feature.is_lacking_in(target))
}

pub fn check(kernel: &Kernel, features: &[Feature], target: Target) -> Result<(), Problem> {
    let Some(feature) = features.iter().rfind(|feature| feature.is_lacking_in(target)) else { return Ok(()) };
    let message = format!("the `{}` target has no {}", target.name(), feature.description());
    let others = if kernel.is_function() { &Target::INCLUDABLE[..] } else { &Target::SHADERS };
    let others = others.iter().filter(|&&other| suit(features, other)).map(|other| other.name());
    Err(Problem::new(message, kernel.span.clone(), format!("`{}` needs that to compute with this type", kernel.name))
        .help(format!("use 32-bit types, or the target {}", crate::diagnostic::one_of(others))))
}
