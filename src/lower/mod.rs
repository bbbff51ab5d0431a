//! A plan's variant to a validated naga module. Every shader target is written from that module.

mod aliases;
mod bits;
pub mod builder;
mod hooks;
mod templates;
mod unroll;

use std::collections::BTreeSet;

use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, Module, ResourceBinding};

use crate::Error;
use crate::check::{PREFIX, Scalar};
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
    assign_bindings(&mut module, plan, params);
    share_staging(&mut module);
    unroll::unroll(&mut module)?;
    restore_user_names(&mut module, &plan.kernel.name);
    aliases::merge(&mut module);
    validate(&module)?;
    compact(&mut module, KeepUnused::No);
    Shader::new(module)
}

impl Shader {
    pub fn new(module: Module) -> Result<Self, Error> {
        Ok(Self { info: validate(&module)?, module })
    }

    /// Those beyond WGSL's basic three, which targets and devices may lack.
    pub fn optional_scalars(&self) -> BTreeSet<Scalar> {
        let declared = self.module.types.iter().map(|(_, ty)| &ty.inner);
        let functions = self.module.functions.iter().map(|(handle, function)| (function, &self.info[handle]));
        let computed = functions.flat_map(|(function, info)| {
            function.expressions.iter().map(|(value, _)| info[value].ty.inner_with(&self.module.types))
        });
        let scalars = declared.chain(computed).filter_map(|ty| Scalar::from_naga(ty.scalar()?));
        scalars.filter(|scalar| scalar.bytes() != 4).collect()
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

/// Drops the prefix where no function of the templates has the name. naga's writers keep the rest
/// apart, but they name types before entry points, so a type must give up a name that the kernel has.
fn restore_user_names(module: &mut Module, kernel: &str) {
    let taken: BTreeSet<_> = module.functions.iter().filter_map(|(_, function)| function.name.clone()).collect();
    let restore = |name: &mut Option<String>| {
        let plain = name.as_deref().and_then(|name| name.strip_prefix(PREFIX)).filter(|plain| !taken.contains(*plain));
        *name = plain.map(String::from).or(name.take());
    };
    for (handle, mut ty) in module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        restore(&mut ty.name);
        ty.name = ty.name.map(|name| if name == kernel { name + "_type" } else { name });
        if module.types.get(&ty).is_none() {
            module.types.replace(handle, ty);
        }
    }
    module.constants.iter_mut().for_each(|(_, constant)| restore(&mut constant.name));
    module.functions.iter_mut().for_each(|(_, function)| restore(&mut function.name));
}

/// Results leave through the workgroup array that the input came through, if it has the right shape.
fn share_staging(module: &mut Module) {
    let find = |name| module.global_variables.fetch_if(|variable| variable.name.as_deref() == Some(name));
    let (Some(input), Some(output)) = (find("staging"), find("output_staging")) else { return };
    if module.global_variables[input].ty == module.global_variables[output].ty {
        let expressions = module.functions.iter_mut().flat_map(|(_, function)| function.expressions.iter_mut());
        for (_, expression) in expressions.filter(|(_, it)| **it == Expression::GlobalVariable(output)) {
            *expression = Expression::GlobalVariable(input);
        }
    }
}

fn assign_bindings(module: &mut Module, plan: &Plan, params: Params) {
    for (_, variable) in module.global_variables.iter_mut() {
        // `uniform` is a word of WGSL's own.
        let name = variable.name.as_deref().map(|name| name.trim_end_matches("_words"));
        let mut numbered = (0..).zip(&plan.bindings);
        let Some((number, binding)) = numbered.find(|(_, binding)| name == Some(binding.role.word())) else {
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
