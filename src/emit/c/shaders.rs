//! A kernel's SPIR-V and HLSL as arrays of numbers, because C limits the length of a string.

use super::tables::slots;
use crate::Error;
use crate::check::reserved::Language;
use crate::emit::addresses::{Layout, rewrite};
use crate::emit::host::{fill, lines};
use crate::emit::shader_files::with_only;
use crate::emit::{Target, Unit, hlsl, preparation, spirv};
use crate::plan::{Binding, Pass};

/// Each format has a shader for each entry point, and then the preparation's if the kernel is indirect.
///
/// Those of a unit share their HLSL. They can't share SPIR-V, because NVIDIA's driver would give each the workgroup
/// memory of all. That slows them, and loses the device if it is more than the limit.
pub fn write(units: &[Unit], layout: Option<Layout>) -> Result<String, Error> {
    let plan = units[0].plan;
    let (mut modules, mut texts, mut text_of_module) = (Vec::new(), Vec::new(), Vec::new());
    for unit in units {
        let (text, names) = hlsl::draft(unit)?;
        for Pass { entry_point: name, .. } in unit.variant.entry_points() {
            modules.push(rewrite(spirv::of_shader(&with_only(&unit.shader, name, name)?)?, layout)?);
            text_of_module.push(texts.len());
        }
        texts.push(with_slots(&names.reveal(&text, Language::Hlsl, &[]), &plan.bindings));
    }
    if plan.is_indirect() {
        let text = String::from_utf8(preparation::write(Target::Hlsl, false)?).map_err(Error::internal)?;
        modules.push(rewrite(preparation::write(Target::Spirv, false)?, layout.map(|_| Layout::PREPARATION))?);
        text_of_module.push(texts.len());
        texts.push(with_slots(&text, &preparation::bindings(&preparation::shader()?)));
    }
    let bytes = texts.iter().map(|text| text.bytes().chain([0]).map(u32::from).collect());
    let name = &plan.kernel.name;
    Ok(spirv_function(name, &modules)
        + &function(name, "hlsl", "unsigned char", bytes.collect(), &text_of_module, " - 1"))
}

pub fn spirv_function(name: &str, modules: &[Vec<u8>]) -> String {
    let words =
        modules.iter().map(|module| module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect());
    function(name, "spirv", "uint32_t", words.collect(), &Vec::from_iter(0..modules.len()), "")
}

/// Direct3D 11 has few registers of each kind, so here they have no gaps.
fn with_slots(text: &str, bindings: &[Binding]) -> String {
    const MARK: &str = " : register(";
    let mut pieces = text.split(MARK);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    let slots = slots(bindings);
    for piece in pieces {
        let (register, rest) = piece.split_once(')').expect("a register is in parentheses");
        let number: usize = register[1..].parse().expect("a register has its binding's number");
        text += &format!("{MARK}{}{}){rest}", &register[..1], slots[number]);
    }
    text
}

fn function(
    name: &str,
    format: &str,
    item: &str,
    shaders: Vec<Vec<u32>>,
    order: &[usize],
    less_ending: &str,
) -> String {
    let arrays = shaders.iter().enumerate().map(|(at, numbers)| {
        let rows = numbers.chunks(32).map(|row| String::from_iter(row.iter().map(|it| number(*it) + ",")));
        format!("static const {item} code{at}[] = {{\n{}\n}};", lines(rows))
    });
    let shaders = Vec::from_iter(order.iter().map(|at| format!("{{code{at}, sizeof code{at}{less_ending}}}")));
    let values = [("name", name), ("format", format), ("arrays", &lines(arrays)), ("shaders", &shaders.join(", "))];
    fill(include_str!("../../../templates/host/c/shaders.h.in"), &values)
}

/// In decimal, the greatest words would have a signed type of 64 bits.
fn number(word: u32) -> String {
    if word > i32::MAX as u32 { format!("{word:#x}") } else { word.to_string() }
}
