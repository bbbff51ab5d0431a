//! The changes to naga's WGSL.

use naga::{Span, Type, TypeInner};

use crate::Error;
use crate::lower::Shader;

/// naga enables a scalar only if it is among the module's types, which the result of a conversion or a literal needn't be.
/// Returns `None` if nothing is missing.
pub fn with_scalars_declared(shader: &Shader) -> Result<Option<Shader>, Error> {
    let is_declared = |scalar| shader.module.types.iter().any(|(_, ty)| ty.inner.scalar() == Some(scalar));
    let scalars = shader.optional_scalars().into_iter().map(|scalar| scalar.naga());
    let missing: Vec<_> = scalars.filter(|&scalar| !is_declared(scalar)).collect();
    if missing.is_empty() {
        return Ok(None);
    }
    let mut module = shader.module.clone();
    for scalar in missing {
        module.types.insert(Type { name: None, inner: TypeInner::Scalar(scalar) }, Span::UNDEFINED);
    }
    Shader::new(module).map(Some)
}

/// naga writes the shortest decimal that rounds to the greatest `f32`. That is a little greater, so Tint refuses it.
pub fn with_exact_greatest_float(wgsl: &str) -> String {
    wgsl.replace(&format!("{}f", f32::MAX), "0x1.fffffep+127f")
}
