//! Unity's form of the `hlsl` target: a `.compute` file.

use super::header::{self, Dialect};
use super::{Feature, Unit, hlsl, patches};
use crate::Error;
use crate::check::{Algorithm, Fold, Kernel, Operation, Strategy, Work};
use crate::plan::{Binding, Role};

pub const EXTENSION: &str = "compute";

pub fn file_name(kernel: &str) -> String {
    format!("{kernel}.{EXTENSION}")
}

/// Unity compiles with FXC by default, and ships to GPUs on which workgroups shouldn't wait for each other.
pub fn apply_defaults(kernel: &mut Kernel) {
    if !kernel.is_function() {
        kernel.strategy.get_or_insert(Strategy::Shared);
    }
    if let Work::Fold(Fold { operation: Operation::Scan { algorithm, .. }, .. }) = &mut kernel.work {
        algorithm.get_or_insert(Algorithm::Multipass);
    }
}

pub fn write(unit: &Unit) -> Result<String, Error> {
    let mut pragmas: Vec<_> =
        unit.variant.entry_points().iter().map(|name| format!("#pragma kernel {name}\n")).collect();
    let mut model = hlsl::model_name(hlsl::shader_model(unit));
    if hlsl::shader_model(unit) >= naga::back::hlsl::ShaderModel::V6_0 {
        model += ", so not Direct3D 11";
        pragmas.push("#pragma use_dxc\n".into());
    }
    let required = unit.features().into_iter().filter_map(|feature| match feature {
        Feature::Waves => Some("WaveBasic WaveBallot"),
        Feature::F16 => Some("Native16Bit"),
        Feature::Int64 => Some("Int64"),
        Feature::F64 => None,
    });
    pragmas.extend(required.map(|features| format!("#pragma require {features}\n")));

    let mut needs = vec![model, "Buffers made with GraphicsBuffer.Target.Raw, each set for every pass".into()];
    needs.extend(unit.features().contains(&Feature::F64).then(|| "Doubles".into()));
    let dialect = Dialect {
        needs,
        place: &|_, binding| setters(unit, binding),
        entry: &|entry_point| format!("FindKernel(\"{entry_point}\")"),
    };
    let uniforms = unit.plan.bindings.iter().filter(|binding| binding.role.is_uniform());
    let code = uniforms.fold(hlsl::code(unit)?, |code, binding| flatten(unit, binding, &code));
    Ok(header::write(unit, &dialect) + &pragmas.concat() + "\n" + &code)
}

fn setters(unit: &Unit, Binding { name, role, .. }: &Binding) -> String {
    match role {
        Role::Params => {
            let setters = unit.plan.numbers().map(|(_, number)| format!("SetInt(\"{name}_{number}\")"));
            setters.collect::<Vec<_>>().join(" and ")
        }
        Role::Uniform => format!("SetInts(\"{name}_words\") with its bits"),
        _ => "SetBuffer".into(),
    }
}

/// Unity can't reflect a struct in a constant buffer. This declares plain variables with the same
/// layout, which C# sets by name, and builds the struct from them.
fn flatten(unit: &Unit, Binding { name, contents, .. }: &Binding, code: &str) -> String {
    let (declarations, values): (String, Vec<_>) = match contents {
        Some(contents) => {
            let words = contents.element.words();
            let word = |index| format!("{name}_words[{}][{}]", index / 4, index % 4);
            (format!("uint4 {name}_words[{}]; ", words.div_ceil(4)), (0..words).map(word).collect())
        }
        None => {
            let variables = unit.plan.fields().iter().map(|number| format!("{name}_{number}"));
            variables.map(|variable| (format!("uint {variable}; "), variable)).unzip()
        }
    };
    let replace = |line: &str| {
        let (buffer, rest) = line.split_once(" { ").filter(|_| line.starts_with(&format!("cbuffer {name}")))?;
        let variable = rest.strip_suffix("; }").filter(|variable| variable.trim_end_matches('_').ends_with(name))?;
        Some(format!("{buffer} {{ {declarations}}}\nstatic {variable} = {{ {} }};", values.join(", ")))
    };
    patches::mend_lines(code, replace)
}
