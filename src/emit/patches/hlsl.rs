//! The changes to naga's HLSL.

use super::{mend_lines, missing, replace};
use crate::Error;
use crate::emit::names::{Kind, Names};
use crate::lower::Shader;
use crate::lower::builder::Builder;
use crate::lower::portable::{FROM_WORDS, TO_WORDS};

/// naga gives a constant buffer the name of its variable, or for root constants another than the manifest's.
pub fn name_constant_buffer(hlsl: &str, names: &mut Names, binding: &str) -> Result<String, Error> {
    let variable = names.find(Kind::Binding, binding).ok_or_else(|| missing(binding))?;
    let named = format!("cbuffer {} :", names.split_binding(binding));
    replace(hlsl, &format!("cbuffer {variable} :"), &named)
        .or_else(|_| replace(hlsl, &format!("cbuffer {variable}_block :"), &named))
}

const JOIN: &str = "return asdouble($.x, $.y);";
const SPLIT: &str = "uint low, high;\n    asuint($, low, high);\n    return uint2(low, high);";

/// These are the functions that put an `f64` together and take it apart, for the templates and for users, with their
/// HLSL.
const DOUBLE_CASTS: [(&str, &str); 4] =
    [("join_f64", JOIN), ("split_f64", SPLIT), (FROM_WORDS, JOIN), (TO_WORDS, SPLIT)];

/// naga's HLSL can't bitcast an `f64`. This empties the functions that do, for [`fill_double_casts`].
pub fn without_double_casts(shader: &Shader) -> Result<Shader, Error> {
    let (mut module, helpers) = (shader.module.clone(), Default::default());
    for (_, function) in module.functions.iter_mut() {
        if DOUBLE_CASTS.iter().any(|(name, _)| function.name.as_deref() == Some(name)) {
            let mut body = Builder::new(&mut module.types, function, &helpers);
            let value = Some(body.add(naga::Expression::ZeroValue(body.result_type())));
            body.push(naga::Statement::Return { value });
        }
    }
    Shader::new(module)
}

pub fn fill_double_casts(hlsl: String, names: &Names) -> Result<String, Error> {
    DOUBLE_CASTS.iter().try_fold(hlsl, |text, (helper, body)| {
        let Some(name) = names.find(Kind::Global, helper) else { return Ok(text) };
        let filled = || {
            // A definition comes before its calls.
            let (before, rest) = text.split_once(&format!(" {name}("))?;
            let (parameter, rest) = rest.split_once(")\n{\n")?;
            let body = body.replace('$', parameter.rsplit(' ').next()?);
            Some(format!("{before} {name}({parameter})\n{{\n    {body}\n}}{}", rest.split_once("\n}")?.1))
        };
        filled().ok_or_else(|| missing(helper))
    })
}

/// naga makes atomic loads of group-shared memory into interlocked operations, and our stores there are exchanges. Those
/// are slow, and FXC takes a variable that has had no others to be uninitialised. Plain ones of 32 bits are atomic already.
/// An exchange whose result is used stays.
pub fn with_plain_shared_accesses(hlsl: &str) -> String {
    let plain = |function: &str, line: &str| {
        let (before, call) = line.split_once("; Interlocked")?;
        if let Some(arguments) = call.strip_prefix("Or(") {
            return Some(format!("{before} = {};", arguments.rsplit_once(", 0, ")?.0));
        }
        let (indent, result) = before.split_once("uint ")?;
        let words = function.split(|c: char| !c.is_alphanumeric() && c != '_');
        // This line names the result twice.
        if !result.starts_with("_e") || words.filter(|word| *word == result).count() > 2 {
            return None;
        }
        let (arguments, _) = call.strip_prefix("Exchange(")?.rsplit_once(", _e")?;
        let mut depth = 0;
        let (target, value) = arguments.split_once(|c| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            depth == 0 && c == ','
        })?;
        Some(format!("{indent}{target} ={value};"))
    };
    hlsl.split_inclusive("\n}\n").map(|function| mend_lines(function, |line| plain(function, line))).collect()
}

/// DXC warns about naga's `if ((a == b))`, which stops builds that treat warnings as errors.
pub fn unwrap_conditions(hlsl: &str) -> String {
    let unwrap = |line: &str| {
        let (indent, condition) = line.strip_suffix(")) {")?.split_once("if ((")?;
        let mut depths = condition.chars().scan(0, |depth, c| {
            *depth += i32::from(c == '(') - i32::from(c == ')');
            Some(*depth)
        });
        depths.all(|depth| depth >= 0).then(|| format!("{indent}if ({condition}) {{"))
    };
    mend_lines(hlsl, unwrap)
}

/// naga builds a constant array or struct by calling a function, which Slang refuses. A plain array
/// gets braces. The rest become variables, because braces would have to list a struct's padding.
pub fn without_calls_in_constants(hlsl: &str) -> String {
    let has_call = |value: &str| value.contains("Construct") || value.contains("ZeroValue");
    let mend = |line: &str| {
        let (declaration, value) = line.strip_prefix("static const ")?.split_once(" = ")?;
        let items = value.strip_suffix(");").and_then(|call| Some(call.split_once('(')?.1));
        match items.filter(|items| declaration.ends_with(']') && value.starts_with("Construct") && !has_call(items)) {
            Some(items) => Some(format!("static const {declaration} = {{{items}}};")),
            None => has_call(value).then(|| format!("static {declaration} = {value}")),
        }
    };
    mend_lines(hlsl, mend)
}

/// Slang reads the sizes in naga's `(uint[2][3])0` in the opposite order to FXC and DXC. All agree on a typedef.
pub fn name_nested_array_casts(hlsl: &str) -> String {
    let mut count = 0;
    let name = |line: &str| {
        let (before, ty) = line.strip_suffix(")0;")?.rsplit_once('(')?;
        let (element, sizes) = ty.split_once('[').filter(|(_, sizes)| sizes.contains('['))?;
        let indent = &line[..line.len() - line.trim_start().len()];
        count += 1;
        Some(format!("{indent}typedef {element} zeros_{count}[{sizes};\n{before}(zeros_{count})0;"))
    };
    mend_lines(hlsl, name)
}

/// naga fills a member that is an array of two-row matrices by casting them to structs of columns. Slang refuses that.
pub fn copy_matrices_by_columns(hlsl: &str) -> String {
    let copy = |line: &str| {
        let (member, cast) = line.strip_prefix("    ret.")?.strip_suffix(';')?.split_once(" = (__mat")?;
        let ((ty, argument), columns) = (cast.split_once(')')?, cast.chars().next()?.to_digit(10)?);
        let (mut loops, mut indices) = (String::new(), String::new());
        for (depth, len) in ty.split(['[', ']']).skip(1).step_by(2).enumerate() {
            loops += &format!("for (int at{depth} = 0; at{depth} < {len}; at{depth}++) ");
            indices += &format!("[at{depth}]");
        }
        let copies =
            (0..columns).map(|column| format!("ret.{member}{indices}._{column} = {argument}{indices}[{column}]; "));
        // In HLSL, a loop's counter outlives the loop.
        Some(format!("    {{ {loops}{{ {}}} }}", copies.collect::<String>()))
    };
    mend_lines(hlsl, copy)
}

const SELECT: &str = "#ifndef scangen_select
#if __HLSL_VERSION >= 2021 || defined(__SLANG__)
#define scangen_select(condition, accept, reject) select(condition, accept, reject)
#else
#define scangen_select(condition, accept, reject) ((condition) ? (accept) : (reject))
#endif
#endif

";

/// naga writes `?:` for vectors too. HLSL 2021, which is DXC's default, has `select` for those, and FXC doesn't.
pub fn with_portable_selects(hlsl: &str) -> String {
    let rewritten: String = hlsl.split_inclusive('\n').map(|line| replace_ternaries(line.into())).collect();
    if rewritten == hlsl { rewritten } else { SELECT.to_owned() + &rewritten }
}

/// A ternary fills its brackets, or else what is assigned or returned.
fn replace_ternaries(mut line: String) -> String {
    while let Some(question) = line.find(" ? ") {
        let (before, after) = (&line[..question], &line[question + 3..]);
        let opening = at_top_level(before.char_indices().rev(), [')', '('], '(');
        let after_word = |word: &str| Some(before.find(word)? + word.len());
        let start = opening.map(|at| at + 1).or_else(|| after_word(" = ")).or_else(|| after_word(" return "));
        let colon = at_top_level(after.char_indices(), ['(', ')'], ':');
        let end = at_top_level(after.char_indices(), ['(', ')'], if opening.is_some() { ')' } else { ';' });
        let (Some(start), Some(colon), Some(end)) = (start, colon, end) else { break };
        let (condition, accept, reject) = (&before[start..], after[..colon].trim(), after[colon + 1..end].trim());
        line = format!("{}scangen_select({condition}, {accept}, {reject}){}", &before[..start], &after[end..]);
    }
    line
}

/// Returns the position of the first `wanted` that is in no brackets.
fn at_top_level(
    mut text: impl Iterator<Item = (usize, char)>,
    [enter, leave]: [char; 2],
    wanted: char,
) -> Option<usize> {
    let mut depth = 0;
    text.find_map(|(at, c)| {
        let found = (depth == 0 && c == wanted).then_some(at);
        depth += i32::from(c == enter) - i32::from(c == leave);
        found
    })
}
