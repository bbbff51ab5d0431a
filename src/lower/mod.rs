//! A plan's variant to a validated naga module. Every shader target is written from that module.

mod builder;
mod hooks;
mod templates;
mod unroll;

use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ResourceBinding};

use crate::Error;
use crate::plan::{Plan, Role, Variant};

pub struct Shader {
    pub module: Module,
    pub info: ModuleInfo,
}

/// How a kernel gets its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Params {
    Uniform,
    PushConstants,
}

pub fn lower(plan: &Plan, variant: &Variant, params: Params) -> Result<Shader, Error> {
    let source = templates::source(plan, variant);
    let mut module =
        naga::front::wgsl::parse_str(&source).map_err(|error| Error::Internal(error.emit_to_string(&source)))?;
    hooks::install(&mut module, &plan.kernel);
    name_entry_points(&mut module, variant);
    yield_type_name(&mut module, &plan.kernel.name);
    assign_bindings(&mut module, plan, params);
    unroll::unroll(&mut module)?;
    validate(&module)?;
    compact(&mut module, KeepUnused::No);
    Shader::new(module)
}

impl Shader {
    pub fn new(module: Module) -> Result<Self, Error> {
        Ok(Self { info: validate(&module)?, module })
    }

    /// Counted as WebGPU counts it against the device's limit.
    pub fn workgroup_bytes(&self) -> u32 {
        let variables = self.module.global_variables.iter().map(|(_, variable)| variable);
        variables
            .filter(|variable| variable.space == AddressSpace::WorkGroup)
            .map(|variable| self.module.types[variable.ty].inner.size(self.module.to_ctx()).next_multiple_of(16))
            .sum()
    }
}

fn validate(module: &Module) -> Result<ModuleInfo, Error> {
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).map_err(Error::internal)
}

/// Also drops the entry points that the variant doesn't run.
fn name_entry_points(module: &mut Module, variant: &Variant) {
    module.entry_points.retain_mut(|entry_point| {
        let pass = variant.passes.iter().find(|pass| pass.step == entry_point.name);
        pass.inspect(|pass| {
            entry_point.name.clone_from(&pass.entry_point);
            entry_point.function.name = Some(pass.entry_point.clone());
        })
        .is_some()
    });
}

/// naga names types before entry points, so a type would keep a name that both have.
fn yield_type_name(module: &mut Module, name: &str) {
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
    if let Some((handle, inner)) = found.map(|(handle, ty)| (handle, ty.inner.clone())) {
        module.types.replace(handle, naga::Type { name: Some(format!("{name}_type")), inner });
    }
}

fn assign_bindings(module: &mut Module, plan: &Plan, params: Params) {
    for (_, variable) in module.global_variables.iter_mut() {
        let mut numbered = (0..).zip(&plan.bindings);
        let Some((number, binding)) =
            numbered.find(|(_, binding)| variable.name.as_deref() == Some(binding.role.word()))
        else {
            continue;
        };
        variable.name = Some(binding.name.clone());
        variable.binding = Some(ResourceBinding { group: 0, binding: number });
        if binding.role == Role::Params && params == Params::PushConstants {
            variable.space = AddressSpace::Immediate;
            variable.binding = None;
        }
    }
}
