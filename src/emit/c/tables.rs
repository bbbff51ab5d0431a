//! A kernel's description as C's constant data, in the types of `templates/host/c/description.h`.

use heck::ToShoutySnakeCase;

use crate::Error;
use crate::emit::addresses::Layout;
use crate::emit::description::{Access, Buffer, Count, Description, EntryPoint, LEN, Origin, Param, Pass, Per, Size};
use crate::emit::description::{Variant, Within};
use crate::emit::host::{fill, lines};
use crate::emit::shader_files::sole_entry_point;
use crate::emit::{Target, preparation};
use crate::plan::{Binding, Role};

const NONE: &str = "SCANGEN_NONE";

/// A description's parameters must be push constants. In C, an indirect kernel's preparation is one more pass.
pub struct Tables {
    description: Description,
    kernel: Interface,
    preparation: Option<Interface>,
}

/// This says where a shader has each of its bindings, beyond their numbers.
struct Interface {
    slots: Vec<usize>,
    layout: Option<Layout>,
    push_constant_bytes: u32,
}

/// Returns each binding's position among those with its kind of register.
pub fn slots(bindings: &[Binding]) -> Vec<usize> {
    let kind = |binding: &Binding| (binding.is_uniform, binding.writable);
    let slot = |at: usize| bindings[..at].iter().filter(|earlier| kind(earlier) == kind(&bindings[at])).count();
    (0..bindings.len()).map(slot).collect()
}

impl Tables {
    pub fn new(
        mut description: Description,
        kernel_slots: Vec<usize>,
        layout: Option<Layout>,
        is_indirect: bool,
    ) -> Result<Self, Error> {
        let push_constant_bytes = layout.map_or(description.params.len() as u32 * 4, Layout::bytes);
        let kernel = Interface { slots: kernel_slots, layout, push_constant_bytes };
        if !is_indirect {
            return Ok(Self { description, kernel, preparation: None });
        }
        let bindings = preparation::bindings(&preparation::shader()?);
        for variant in &mut description.variants {
            add_preparation(variant, description.buffers.len(), &bindings);
        }
        let layout = layout.map(|_| Layout::PREPARATION);
        let push_constant_bytes = layout.map_or(0, Layout::bytes);
        Ok(Self {
            description,
            kernel,
            preparation: Some(Interface { slots: slots(&bindings), layout, push_constant_bytes }),
        })
    }

    /// Returns the most that any variant has of each thing.
    pub fn counts(&self) -> [(&'static str, usize); 4] {
        let Description { buffers, params, variants, .. } = &self.description;
        let most = |count: fn(&Variant) -> usize| variants.iter().map(count).max().unwrap_or(0);
        [
            // The one more is an indirect run's length, or what stands in for empty slices.
            ("buffers", buffers.len() + most(|it| it.scratch.len()) + 1),
            ("params", params.len()),
            ("entry points", most(|it| it.entry_points.len())),
            ("passes", most(|it| it.passes.len())),
        ]
    }

    pub fn write(&self) -> String {
        let Description { name, max_buffer_bytes, buffers, params, variants } = &self.description;
        let mut arrays = Arrays::default();
        let variants = Vec::from_iter(variants.iter().enumerate().map(|(at, it)| self.variant(at, it, &mut arrays)));
        let fields = [
            format!("{name:?}"),
            self.kernel.layout.is_some().to_string(),
            self.preparation.is_some().to_string(),
            word(*max_buffer_bytes),
            arrays.counted("scangen_buffer", buffers.iter().map(buffer)),
            arrays.counted("scangen_param", params.iter().map(param)),
            self.kernel.slots.last().expect("parameters are the last binding").to_string(),
            arrays.counted("scangen_variant", variants),
        ];
        let values = [("name", &name[..]), ("arrays", &lines(arrays.0)), ("fields", &fields.join(", "))];
        fill(include_str!("../../../templates/host/c/tables.h.in"), &values)
    }

    /// Each entry point has its own position among the shaders, and the preparation's comes after all.
    fn shaders_before(&self, position: usize) -> usize {
        let own = |variant: &Variant| variant.entry_points.len() - usize::from(self.preparation.is_some());
        self.description.variants[..position].iter().map(own).sum()
    }

    fn variant(&self, position: usize, variant: &Variant, arrays: &mut Arrays) -> String {
        let Variant { features, vendor, max_capacity, threads, workgroup_bytes, scratch, entry_points, passes } =
            variant;
        let vendor = if vendor.is_empty() { "ANY_VENDOR".into() } else { vendor.to_shouty_snake_case() };
        let features = features.iter().map(|feature| format!("SCANGEN_{}", feature.to_shouty_snake_case()));
        let features = features.reduce(|a, b| format!("{a} | {b}")).unwrap_or("0".into());
        let entry_points = Vec::from_iter(entry_points.iter().enumerate().map(|(at, it)| match &self.preparation {
            Some(interface) if at + 1 == entry_points.len() => {
                entry_point(it, self.shaders_before(self.description.variants.len()), interface, arrays)
            }
            _ => entry_point(it, self.shaders_before(position) + at, &self.kernel, arrays),
        }));
        let passes = Vec::from_iter(passes.iter().map(|it| pass(it, arrays)));
        let scratch = arrays.counted("scangen_buffer", scratch.iter().map(buffer));
        let entry_points = arrays.counted("scangen_entry_point", entry_points);
        let passes = arrays.counted("scangen_pass", passes);
        let needs = format!("SCANGEN_{vendor}, {}, {features}, {threads}, {workgroup_bytes}", word(*max_capacity));
        format!("{{{needs}, {scratch}, {entry_points}, {passes}}}")
    }
}

/// The request and the grids become the last scratch, and the buffer with the length follows them.
fn add_preparation(variant: &mut Variant, callers_buffers: usize, bindings: &[Binding]) {
    let exactly = |count| Count { of: LEN, per: Per::Number(1), unit: None, min: count, max: count };
    let passes = exactly(variant.passes.len() as u32);
    variant.scratch.extend([
        Buffer { name: "request", access: Access::Read, size: Size { base: 16, each: 20, count: passes } },
        Buffer { name: "grids", access: Access::Write, size: Size { base: 0, each: 16, count: passes } },
    ]);
    debug_assert!(variant.scratch.iter().any(|it| it.name == Role::PREPARED_LEN.word()));
    let position = |binding: &Binding| {
        let scratch = variant.scratch.iter().position(|it| it.name == binding.name);
        callers_buffers + scratch.unwrap_or(variant.scratch.len())
    };
    let (entry_point, buffers) = (variant.entry_points.len(), bindings.iter().map(position).collect());
    variant.passes.insert(0, Pass { entry_point, buffers, step: 0, groups: exactly(1), when: Vec::new() });
    let accesses = bindings.iter().map(|it| if it.writable { Access::Write } else { Access::Read });
    let name = sole_entry_point(preparation::NAME, Target::Spirv).into();
    variant.entry_points.push(EntryPoint { name, bindings: (0..).zip(accesses).collect() });
}

/// C99 has no constant array without a name, so these are declared in turn.
#[derive(Default)]
struct Arrays(Vec<String>);

impl Arrays {
    /// Returns the array's name.
    fn declare(&mut self, ty: &str, items: Vec<String>) -> String {
        let name = format!("{}_{}", ty.trim_start_matches("scangen_").replace("uint32_t", "position"), self.0.len());
        let list = match items.concat().len() {
            0 => return "NULL".into(),
            1..60 => items.join(", "),
            _ => format!("\n    {},\n", items.join(",\n    ")),
        };
        self.0.push(format!("static const {ty} {name}[] = {{{list}}};"));
        name
    }

    /// Returns the array's length and name.
    fn counted(&mut self, ty: &str, items: impl IntoIterator<Item = String>) -> String {
        let items = Vec::from_iter(items);
        format!("{}, {}", items.len(), self.declare(ty, items))
    }
}

fn entry_point(
    EntryPoint { name, bindings }: &EntryPoint,
    shader: usize,
    interface: &Interface,
    arrays: &mut Arrays,
) -> String {
    let bindings = bindings.iter().map(|&(number, its_access)| {
        let offset = interface.layout.map_or(NONE.into(), |layout| layout.offset(number).to_string());
        format!("{{{number}, {}, {offset}, {}}}", interface.slots[number as usize], access(its_access))
    });
    format!(
        "{{{name:?}, {shader}, {}, {}}}",
        interface.push_constant_bytes,
        arrays.counted("scangen_binding", bindings)
    )
}

fn pass(Pass { entry_point, buffers, step, groups, when }: &Pass, arrays: &mut Arrays) -> String {
    let buffers = arrays.declare("uint32_t", buffers.iter().map(usize::to_string).collect());
    let conditions =
        when.iter().map(|&Within { param, min, max }| format!("{{{param}, {}, {}}}", word(min), word(max)));
    format!(
        "{{{entry_point}, {buffers}, {step}, {}, {}}}",
        count(*groups),
        arrays.counted("scangen_condition", conditions)
    )
}

fn param(&Param { name, origin, initial }: &Param) -> String {
    let (origin, buffer) = match origin {
        Origin::Length => ("LENGTH", None),
        Origin::Step => ("STEP", None),
        Origin::Argument => ("ARGUMENT", None),
        Origin::Amount => ("AMOUNT", None),
        Origin::Setting => ("SETTING", None),
        Origin::Limit => ("LIMIT", None),
        Origin::WordIndex(buffer) => ("WORD_INDEX", Some(buffer)),
        Origin::Holder(buffer) => ("HOLDER", Some(buffer)),
        Origin::Elements(buffer) => ("ELEMENTS", Some(buffer)),
    };
    format!("{{{name:?}, SCANGEN_{origin}, {}, {}}}", buffer.map_or(NONE.into(), |it| it.to_string()), word(initial))
}

fn buffer(&Buffer { name, access: its_access, size: Size { base, each, count: elements } }: &Buffer) -> String {
    format!("{{{name:?}, {}, {{{base}, {each}, {}}}}}", access(its_access), count(elements))
}

fn access(access: Access) -> &'static str {
    match access {
        Access::Read => "SCANGEN_READ",
        Access::Write => "SCANGEN_WRITE",
        Access::Uniform | Access::Params => "SCANGEN_UNIFORM",
    }
}

fn count(Count { of, per, unit, min, max }: Count) -> String {
    let per = match per {
        Per::Number(number) => format!("{}, {NONE}", word(number)),
        Per::ValueOf(param) => format!("0, {param}"),
    };
    let unit = unit.map_or(NONE.into(), |param| param.to_string());
    format!("{{{of}, {per}, {unit}, {}, {}}}", word(min), word(max))
}

fn word(word: u32) -> String {
    match word {
        u32::MAX => "UINT32_MAX".into(),
        0x8000_0000.. => format!("{word}U"),
        _ => word.to_string(),
    }
}
