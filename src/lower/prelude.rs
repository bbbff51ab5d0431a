//! Declares the types and constants that the templates are written against.

use super::layers::templates;
use crate::check::{
    Builtin, Collective, Element, Fold, Kernel, Operation, Operator, PREAMBLE, Scalar, Sort, Type, Work,
};
use crate::plan::{MAX_GRID, Shape, TIMED_CALLS, value_form};

/// The narrowest and the widest wave that any API allows.
const MIN_WAVE: u32 = 4;
const MAX_WAVE: u32 = 128;

/// What a module has once, however many statements it holds. The user's functions come first, because
/// naga wants callees before their callers.
pub fn shared(statements: &[(&Kernel, Shape)]) -> String {
    let roots = statements.iter().flat_map(|(kernel, _)| {
        let functions: Vec<_> = kernel.arithmetic().functions().map(|function| function.name.clone()).collect();
        functions.into_iter().chain(kernel.input().ty.struct_names())
    });
    let roots: Vec<_> = roots.collect();
    let users = statements.first().map(|(kernel, _)| kernel.library.text(roots.iter().map(String::as_str)));
    let sharing =
        statements.iter().filter(|(kernel, _)| matches!(kernel.work, Work::Function(Collective::Workgroup { .. })));
    let most = |words: fn(&Shape) -> u32| sharing.clone().map(|(_, shape)| words(shape)).max().unwrap_or(1);
    let sizes = numbers([
        ("SLOT_WORDS", most(|shape| shape.slots() * shape.carry_words)),
        ("TOTAL_WORDS", most(|shape| shape.carry_words)),
    ]);
    [PREAMBLE, &users.unwrap_or_default(), &sizes, templates!("wide", "function/memory")].concat()
}

/// What each statement has of its own.
pub fn own(kernel: &Kernel, shape: Shape) -> String {
    let (fold, input) = (&*kernel.arithmetic(), kernel.input());
    let value = value_form(fold);
    let held = if is_held_as_words(fold) {
        Type::Array(Type::Scalar(Scalar::U32).into(), value.words())
    } else {
        value.ty.clone()
    };
    let types = [("Value", held), ("Element", input.ty.clone())];
    let mut text: String =
        types.map(|(name, ty)| format!("alias {name} = {};\n", kernel.library.prefixed(&ty.to_string()))).concat();
    text += &numbers([
        ("THREADS", shape.threads),
        ("HOLDERS", shape.holders),
        ("RUN", shape.run),
        ("ROUNDS", shape.rounds),
        ("ROUND_LEN", shape.round_len()),
        ("TILE_LEN", shape.tile_len()),
        ("MIN_TILES", matches!(kernel.work, Work::Select(_)).into()),
        ("LANES", shape.lanes()),
        ("ELEMENT_WORDS", fold.element.words()),
        ("BITS_WORDS", Element::new(input.ty.clone(), true).words()),
        ("VALUE_WORDS", value.words()),
        ("CARRY_WORDS", shape.carry_words),
        ("SLOTS", shape.slots()),
        ("SLOT_SPACING", shape.slot_spacing),
        ("RAKERS", shape.rakers()),
        ("WAVE_STEPS", shape.threads.min(MAX_WAVE).next_power_of_two().ilog2()),
        ("DOUBLINGS", shape.threads.next_power_of_two().ilog2()),
        ("TEAM_SIZE", shape.team_size()),
        ("TEAM_BATCH", shape.team_batch()),
        ("STATE_WORDS", shape.state_words()),
        ("RECORD_WORDS", shape.record_words()),
        ("WINDOW", shape.window),
        ("MAX_POLLS", shape.max_polls),
        ("PART_RUN", shape.part_run()),
        ("MAX_PARTS", shape.max_parts),
        ("MAX_GRID", MAX_GRID),
        ("MIN_WAVE", MIN_WAVE),
        ("MAX_WAVE", MAX_WAVE),
        ("CALLS", TIMED_CALLS),
    ]);
    text += &switches([
        ("EXCLUSIVE", fold.is_exclusive()),
        ("REDUCES", fold.operation == Operation::Reduce),
        ("REVERSE", fold.is_reverse()),
        ("SEGMENTED", fold.is_segmented()),
        ("ROWS", fold.rows),
        ("RESTARTS", fold.restarts()),
        ("HAS_INIT", fold.init.is_some()),
        ("FILLED", fold.map.is_none() && input.stride.is_multiple_of(4)),
        ("NATIVE", native_operator(kernel).is_some()),
        ("HAS_VALUES", kernel.values().is_some()),
        ("WITH_INDEX", kernel.values().is_some_and(|values| values.is_index)),
    ]);
    let identity = fold.identity();
    let init = fold.init.as_ref().map_or(&identity, |(value, _)| value);
    text.extend(
        [("identity_words", &identity), ("init_words", init)].map(|(name, value)| {
            format!("fn {name}() -> ElementWords {{ return array({}); }}\n", words(kernel, value))
        }),
    );
    if let Some(uniform) = fold.uniform() {
        // Plain words have the same layout in every language, which users' types don't.
        let members: String = (0..uniform.words()).map(|index| format!("word{index}: u32, ")).collect();
        text += &format!(
            "struct UniformWords {{ {members}}}\n@group(0) @binding(0) var<uniform> uniform_buffer: UniformWords;\n"
        );
    }
    text + &keys(kernel, shape)
}

fn keys(kernel: &Kernel, shape: Shape) -> String {
    let Some(key) = kernel.input().ty.component() else { return String::new() };
    let mut text = switches([
        ("SIGNED_KEYS", key.is_signed()),
        ("FLOAT_KEYS", key.is_float()),
        ("DESCENDING", matches!(kernel.work, Work::Sort(Sort { descending: true, .. }))),
    ]);
    if let Some(range) = kernel.range() {
        text += &numbers([
            ("RANGE_START", range.start as u32),
            ("RANGE_START_HIGH", (range.start >> 32) as u32),
            ("BUCKETS", range.buckets),
            ("LOCAL_BUCKETS", Shape::local_buckets(range)),
            ("BUCKET_GROUPS", shape.bucket_groups(range)),
        ]);
    }
    if let Work::Sort(sort) = &kernel.work {
        let [first, end] = sort.bits();
        text += &numbers([
            ("FIRST_BIT", first),
            ("END_BIT", end),
            ("DIGIT_BITS", shape.digit_bits),
            ("STEPS", shape.steps(sort)),
            ("PASSAGES", shape.passages),
        ]);
        text += &switches([("KEYS_ALONE", sort.has_keys_alone())]);
    }
    text
}

/// Whether values have their type only while the operator runs. NVIDIA's driver keeps arrays of 64-bit scalars, and
/// some of `f16`s, in memory rather than in registers. On an H100, a scan of 2^26 `u64` took 1,998 µs, and 402 as words.
pub fn is_held_as_words(fold: &Fold) -> bool {
    let value = value_form(fold);
    // A lone `f16` has a register either way.
    value.stride > 2 && value.scalars().any(|scalar| scalar.bytes() != 4)
}

/// A function's operator, if waves have an instruction for what it needs. They scan only sums and products,
/// and other sizes of scalar would need a further feature. Floats could use the integer `min` and `max` of
/// their ranks, but NVIDIA's driver 580 then gives the first of two calls the result of the second.
pub fn native_operator(kernel: &Kernel) -> Option<Builtin> {
    let fold = kernel.fold().filter(|fold| value_form(fold).scalars().all(|scalar| scalar.bytes() == 4))?;
    match (&fold.operator, &kernel.work) {
        (&Operator::Builtin(builtin @ (Builtin::Sum | Builtin::Product)), _) => Some(builtin),
        (&Operator::Builtin(builtin), Work::Function(Collective::Wave { .. }))
            if fold.operation == Operation::Reduce && !fold.element.scalars().any(Scalar::is_float) =>
        {
            Some(builtin)
        }
        _ => None,
    }
}

fn numbers<const N: usize>(constants: [(&str, u32); N]) -> String {
    constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat()
}

fn switches<const N: usize>(constants: [(&str, bool); N]) -> String {
    constants.map(|(name, value)| format!("const {name} = {value};\n")).concat()
}

/// A constant comes as bits, because WGSL has no way to write an infinity.
fn words(kernel: &Kernel, value: &[u64]) -> String {
    let fold = kernel.arithmetic();
    let mut bytes = vec![0; fold.element.words() as usize * 4];
    fold.element.write(value.iter().copied(), &mut bytes);
    // Metal's fast math may assume that no float is infinite, so its compiler must not see that one is.
    // No length has its top bit set. A function has no parameters to take such a zero from.
    let is_infinite = |(scalar, bits): (Scalar, &u64)| scalar.is_float() && scalar.float(*bits).is_infinite();
    let is_hidden = !kernel.is_function() && value_form(&fold).scalars().zip(value).any(is_infinite);
    let zero = if is_hidden { " + (params.len >> 31u) * params.len" } else { "" };
    bytes.as_chunks().0.iter().map(|&word| format!("{:#x}u{zero}, ", u32::from_le_bytes(word))).collect()
}
