//! Plans and their modules to files, with one module here for each target.

mod addresses;
pub mod binding_limit;
pub mod c;
pub mod csharp;
mod describe;
/// Generated Rust has this same file. Parts of it serve only the runner and that code.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
#[path = "../../templates/host/rust/description.rs"]
pub mod description;
mod features;
mod functions;
mod glsl;
mod header;
mod hlsl;
mod host;
mod host_names;
mod js;
mod manifest;
mod msl;
mod names;
mod overlay;
mod patches;
pub mod preparation;
mod rust;
mod rust_types;
mod shader_files;
pub mod spirv;
mod target;
pub mod unity;
pub mod wgsl;

pub use describe::describe;
#[cfg(feature = "cli")]
pub use host::units;
pub use target::Target;

use crate::Error;
use crate::check::Strategy;
use crate::diagnostic::Problem;
use crate::lower::{Feature, Params, Shader, lower};
use crate::plan::{Pass, Plan, Variant};
use functions::FunctionFile;

/// One generated file.
///
/// ```
/// let outputs = scangen::compile("group_sum = reduce sum over u32 within workgroup 64", &scangen::Options::new())?;
/// assert!(outputs[0].text().is_some_and(|wgsl| wgsl.contains("fn group_sum(")));
/// # Ok::<(), scangen::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    file_name: String,
    target: Target,
    bytes: Vec<u8>,
}

impl Output {
    /// Returns the name of its kernel or program, with the target's extension.
    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// Returns the target that it belongs to.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Returns its contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Returns its contents, unless they are SPIR-V.
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.bytes).ok().filter(|_| self.target != Target::Spirv)
    }

    fn new(stem: &str, target: Target, bytes: impl Into<Vec<u8>>) -> Self {
        Self { file_name: target.file_name(stem), target, bytes: bytes.into() }
    }
}

pub struct Program<'a> {
    pub name: &'a str,
    pub plans: &'a [Plan],
    pub params: Params,
    pub unity: bool,
    pub addresses: bool,
    pub indirect: bool,
    pub split_passes: bool,
    /// This is the version that the user asked for.
    pub manifest_version: Option<u32>,
    /// This shows a problem in its place in the source.
    pub refuse: &'a dyn Fn(Problem) -> Error,
}

impl Program<'_> {
    /// Says where a kernel's addresses go, if it takes them.
    fn layout(&self, plan: &Plan) -> Option<addresses::Layout> {
        self.addresses.then(|| addresses::Layout::of(plan))
    }

    fn preparation_layout(&self) -> Option<addresses::Layout> {
        self.addresses.then_some(addresses::Layout::PREPARATION)
    }

    /// A kernel's name gives one file in each target, unless the user asks for a manifest that offers a choice.
    fn has_files_for(&self, plan: &Plan, variant: &Variant) -> bool {
        self.manifest_version > Some(1) || std::ptr::eq(variant, plan.portable())
    }
}

/// This is a lowered variant, which is what a shader file holds.
pub struct Unit<'a> {
    pub plan: &'a Plan,
    pub variant: &'a Variant,
    pub params: Params,
    pub shader: Shader,
    /// The shader has only this pass's entry point.
    pub sole_pass: Option<&'a Pass>,
}

impl<'a> Unit<'a> {
    pub fn new(plan: &'a Plan, variant: &'a Variant, params: Params) -> Result<Self, Error> {
        Ok(Self { plan, variant, params, shader: lower(plan, variant, params)?, sole_pass: None })
    }

    pub fn uses_waves(&self) -> bool {
        self.variant.strategy == Strategy::Wave
    }
}

pub fn emit(program: &Program, targets: &[Target]) -> Result<Vec<Output>, Error> {
    let only_host_code = targets.iter().all(|target| matches!(target, Target::Rust | Target::Js));
    if program.addresses {
        addresses::check_options(program, targets)?;
    } else if program.params == Params::PushConstants {
        if targets.contains(&Target::WebGpu) {
            return Err(Error::Options {
                message: "the `webgpu` target can't use push constants, which browsers lack".into(),
            });
        } else if program.unity {
            return Err(Error::Options {
                message: "Unity has no push constants; C# sets the length with `SetInt`".into(),
            });
        } else if only_host_code {
            return Err(Error::Options {
                message: "push constants are for shader files; host code passes the length itself".into(),
            });
        }
    }
    let version = manifest::version(program)?;
    let only_for_files = [("indirect", program.indirect), ("split passes", program.split_passes)];
    if let Some((option, _)) = only_for_files.iter().find(|(_, is_on)| *is_on && only_host_code) {
        let message = format!("the option `{option}` is for shader files, and changes nothing in Rust or JavaScript");
        return Err(Error::Options { message });
    }
    if program.split_passes && targets == [Target::C] {
        let message = "the option `split passes` is for shader files, and changes nothing in C".into();
        return Err(Error::Options { message });
    }
    let (functions, kernels): (Vec<_>, Vec<_>) = program.plans.iter().partition(|plan| plan.kernel.is_function());
    let file = (!functions.is_empty()).then(|| FunctionFile::new(&functions)).transpose()?;
    let mut outputs = Vec::new();
    let lists_variants = version > 1 && targets.contains(&Target::Manifest);
    let mut units = Vec::new();
    for plan in kernels.iter().filter(|_| !only_host_code && targets != [Target::C]) {
        program.layout(plan).map_or(Ok(()), |layout| layout.check(&plan.kernel)).map_err(program.refuse)?;
        for variant in plan.variants.iter().filter(|it| lists_variants || program.has_files_for(plan, it)) {
            units.push(Unit::new(plan, variant, program.params)?);
        }
    }
    for &target in targets {
        // Beside classes, functions are for the user's own HLSL.
        let language = if target == Target::CSharp && !kernels.is_empty() { Target::Hlsl } else { target };
        if let Some(file) = &file {
            file.check(language, kernels.is_empty(), program.refuse)?;
        }
        if matches!(target, Target::Rust | Target::Js) {
            outputs.extend(host_code(program, file.as_ref(), target)?);
        } else if target == Target::C {
            outputs.push(Output::new(program.name, target, c::write(program, &kernels)?));
        } else if target == Target::Manifest {
            outputs.push(Output::new(program.name, target, manifest::write(program, &units, version)?));
        } else {
            outputs.extend(kernel_files(program, &units, target)?);
            if let Some(file) = file.as_ref().filter(|_| Target::INCLUDABLE.contains(&language)) {
                let is_taken = kernels.iter().any(|plan| plan.kernel.name.eq_ignore_ascii_case(program.name));
                let stem = format!("{}{}", program.name, if is_taken { ".functions" } else { "" });
                outputs.push(Output::new(&stem, language, file.write(language)?));
            }
        }
    }
    Ok(csharp::without_doubles(outputs))
}

fn kernel_files(program: &Program, units: &[Unit], target: Target) -> Result<Vec<Output>, Error> {
    if target == Target::CSharp {
        return csharp::write(program, &Vec::from_iter(units.iter().filter(|unit| unit.is_portable())));
    }
    let mut outputs = Vec::new();
    for unit in units.iter().filter(|unit| program.has_files_for(unit.plan, unit.variant)) {
        outputs.extend(shader_files::write(program, unit, target)?);
    }
    if program.indirect && !units.is_empty() {
        let file_name = preparation::file_name(program.name, target, program.unity);
        let bytes = addresses::rewrite(preparation::write(target, program.unity)?, program.preparation_layout())?;
        outputs.push(Output { file_name, target, bytes });
    }
    Ok(outputs)
}

fn host_code(program: &Program, file: Option<&FunctionFile>, target: Target) -> Result<Vec<Output>, Error> {
    let adjustable: Vec<_> = program.plans.iter().map(Plan::adjustable).collect();
    let kernels = &Vec::from_iter(adjustable.iter().filter(|plan| !plan.kernel.is_function()));
    let lowered = kernels.iter().map(|plan| host::units(plan)).collect::<Result<Vec<_>, _>>()?;
    for unit in lowered.iter().flatten() {
        features::check(&unit.plan.kernel, &unit.features(), target).map_err(program.refuse)?;
    }
    let header = host::header(&adjustable);
    if target == Target::Rust {
        return Ok(vec![Output::new(program.name, target, header + &rust::write(&lowered, file)?)]);
    }
    let declarations = (header.clone() + &js::declarations(kernels, file.is_some())).into();
    Ok(vec![
        Output::new(program.name, target, header + &js::module(&lowered, file)?),
        Output { file_name: format!("{}.d.ts", program.name), target, bytes: declarations },
    ])
}
