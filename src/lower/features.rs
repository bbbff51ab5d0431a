//! What a shader needs beyond basic compute.

use super::Shader;
use crate::check::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Waves,
    F16,
    Int64,
    F64,
}

impl Feature {
    /// The name is in WebGPU's style, where WebGPU has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Waves => "subgroups",
            Self::F16 => "shader-f16",
            Self::Int64 => "shader-int64",
            Self::F64 => "shader-f64",
        }
    }

    pub fn in_wgpu(self) -> &'static str {
        match self {
            Self::Waves => "SUBGROUP",
            Self::F16 => "SHADER_F16",
            Self::Int64 => "SHADER_INT64",
            Self::F64 => "SHADER_F64",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Waves => "wave operations",
            Self::F16 => "`f16`",
            Self::Int64 => "64-bit integers",
            Self::F64 => "`f64`",
        }
    }
}

impl Shader {
    pub fn features(&self, uses_waves: bool) -> Vec<Feature> {
        let of_scalar = |scalar| match scalar {
            Scalar::F16 => Feature::F16,
            Scalar::F64 => Feature::F64,
            _ => Feature::Int64,
        };
        let mut features: Vec<_> = uses_waves.then_some(Feature::Waves).into_iter().collect();
        features.extend(self.optional_scalars().into_iter().map(of_scalar));
        features.dedup();
        features
    }
}
