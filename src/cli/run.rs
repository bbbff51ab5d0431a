//! `scangen run`.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::data::{Data, Extent};
use super::device::{Device, Work, announce_simulator};
use super::{Usage, data, note, progress_bar};
use crate::check::{Element, FoldKind, Range, Scope};
use crate::diagnostic::one_of;
use crate::files;
use crate::plan::{self, Plan, Role};

/// This is the simulator's width without `--wave`.
const COMMONEST_WAVE: u32 = 32;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    work: Work,
    /// A .npy, .bin or text file [default: text on standard input]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// A .npy, .bin or text file [default: text on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// For `with`: the value of each element
    #[arg(long, value_name = "FILE")]
    values: Option<PathBuf>,
    /// For `with`: where the values go [default: after each element, in text]
    #[arg(long, value_name = "FILE")]
    values_out: Option<PathBuf>,
    /// For `starts`: where they go
    #[arg(long, value_name = "FILE")]
    starts_out: Option<PathBuf>,
    /// A `u32` for each element. For `segmented`, not zero where a segment starts. For a wave function, zero for
    /// an inactive lane, and the same for the lanes of a mask
    #[arg(long, value_name = "FILE")]
    flags: Option<PathBuf>,
    /// For `uniform`: its one value
    #[arg(long, value_name = "FILE")]
    uniform: Option<PathBuf>,
    /// For `rows`: the elements in a row [default: by the shape of the input]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
}

pub fn main(arguments: &Arguments) -> anyhow::Result<()> {
    let [input, output] =
        [&arguments.input, &arguments.output].map(|path| path.as_deref().filter(|path| *path != Path::new("-")));
    if input.is_none() && arguments.work.program.is_standard_input() {
        return Err(Usage("the program and the data can't both be on standard input; add --input".into()).into());
    }
    let plans = arguments.work.plans()?;
    let [plan] = &plans[..] else {
        let names = one_of(plans.iter().map(|plan| plan.kernel.name.as_str()));
        return Err(Usage(format!("the program has several statements; choose {names} with --kernel")).into());
    };
    check_options(arguments, plan, output)?;
    let kernel = &plan.kernel;
    let gpu = arguments.work.gpu_if_any()?;
    let device = gpu.as_ref().map(Device::Gpu).unwrap_or_else(|| {
        let wave = arguments.work.wave.unwrap_or(COMMONEST_WAVE);
        announce_simulator(&[wave]);
        Device::Simulator { wave }
    });
    let Data { words, len, width: file_width } = data::read(input, &kernel.source.element, extent(plan, Role::INPUT))?;
    let most = device.max_len(plan);
    ensure!(len <= most as usize, "the input has {len} elements, but {} can take at most {most}", device.name());
    let len = len as u32;
    let width = if kernel.parts.rows { row_width(arguments.width, file_width, len)? } else { 1 };
    kernel.range().iter().for_each(|&range| warn_of_strays(range, &words));

    let numbers = &plan::Arguments::new(len, width);
    let mut buffers = other_buffers(arguments, plan, words, numbers)?;
    let progress = progress_bar(kernel.name.clone(), 2);
    let units = device.units(plan)?;
    let mut loaded = device.load(&units[0], len, 1)?;
    progress.inc(1);
    loaded.execute(numbers, &mut buffers)?;
    drop(progress);

    let kept = plan.position(Role::COUNT).map(|position| buffers[position][0]);
    let is_reduction = kernel.fold().is_some_and(|fold| fold.kind == FoldKind::Reduce);
    let mut take = |roles: &[Role]| {
        let position = roles.iter().find_map(|&role| plan.position(role))?;
        let contents = plan.bindings[position].contents.as_ref()?;
        let len = kept.unwrap_or(contents.count.at(numbers)) as usize;
        let words = std::mem::take(&mut buffers[position]);
        Some((&contents.element, Data { words, len, width: file_width.filter(|_| !is_reduction) }))
    };
    let mut outputs = vec![(output, Vec::from_iter(take(&[Role::OUTPUT, Role::DATA, Role::INPUT])))];
    let values = take(&[Role::VALUES_OUT, Role::VALUES]).filter(|_| kernel.source.values.is_some());
    match &arguments.values_out {
        Some(path) => outputs.push((Some(path), Vec::from_iter(values))),
        None => outputs[0].1.extend(values),
    }
    outputs.extend(take(&[Role::STARTS]).map(|starts| (arguments.starts_out.as_deref(), vec![starts])));
    data::write(&outputs, arguments.work.program.path())
}

fn check_options(arguments: &Arguments, plan: &Plan, output: Option<&Path>) -> anyhow::Result<()> {
    let Arguments { values, values_out, starts_out, flags, uniform, width, .. } = arguments;
    let (kernel, has) = (&plan.kernel, |role| plan.position(role).is_some());
    let takes_values = kernel.source.values.as_ref().is_some_and(|values| !values.is_index);
    let is_masked = kernel.scope == Scope::Wave { masked: true };
    let flagged = if is_masked { "masked" } else { "segmented" };
    let needs_flags = has(Role::FLAGS) && (is_masked || !kernel.is_function());
    let has_values = kernel.source.values.is_some();
    // Each option, its clause, whether it is given, whether it may be, and whether it must be.
    for (option, clause, is_given, is_allowed, is_needed) in [
        ("--flags", flagged, flags.is_some(), has(Role::FLAGS), needs_flags),
        ("--uniform", "uniform", uniform.is_some(), has(Role::UNIFORM), has(Role::UNIFORM)),
        ("--width", "rows", width.is_some(), kernel.parts.rows, false),
        ("--values", "with TYPE", values.is_some(), takes_values, takes_values),
        ("--values-out", "with", values_out.is_some(), has_values, has_values && !data::is_text(output)),
        ("--starts-out", "starts", starts_out.is_some(), has(Role::STARTS), has(Role::STARTS)),
    ] {
        let when = if option == "--values-out" { " when -o isn't text" } else { "" };
        ensure!(is_given || !is_needed, Usage(format!("`{}` has `{clause}`, so it needs {option}{when}", kernel.name)));
        let or = if option == "--flags" { ", or a wave function" } else { "" };
        ensure!(is_allowed || !is_given, Usage(format!("{option} is only for a kernel with `{clause}`{or}")));
    }
    let mut others = [values, values_out, starts_out, flags, uniform].into_iter().flatten();
    ensure!(others.all(|path| path != Path::new("-")), Usage("only --input and -o may be `-`".into()));
    let mut outputs = Vec::new();
    for path in [output, values_out.as_deref(), starts_out.as_deref()].into_iter().flatten() {
        files::protect(arguments.work.program.path(), path)?;
        // The file may not be there yet.
        let absolute = std::path::absolute(path)?;
        let in_real_folder = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
        let real = absolute.canonicalize().ok().or_else(in_real_folder).unwrap_or(absolute);
        ensure!(!outputs.contains(&real), Usage(format!("two outputs are both {}", path.display())));
        outputs.push(real);
    }
    Ok(())
}

fn warn_of_strays(range: Range, words: &[u32]) {
    let element = Element::of(range.key);
    let keys = bytemuck::cast_slice(words).chunks(element.stride as usize).flat_map(|bytes| element.read(bytes));
    let mut strays =
        keys.map(|key| range.key.integer(key)).filter(|key| !(0..range.buckets.into()).contains(&(key - range.start)));
    if let Some(first) = strays.next() {
        let count = 1 + strays.count();
        note(&format!(
            "warning: keys outside {range} count as its nearest end ({count} of them; the first is {first})"
        ));
    }
}

/// Returns all of the caller's buffers, given the first.
fn other_buffers(
    arguments: &Arguments,
    plan: &Plan,
    input: Vec<u32>,
    numbers: &plan::Arguments,
) -> anyhow::Result<Vec<Vec<u32>>> {
    let mut buffers = vec![input];
    for (binding, contents) in plan.callers_buffers().skip(1) {
        let count = contents.count.at(numbers) as usize;
        let path = match binding.role {
            Role::VALUES => &arguments.values,
            Role::FLAGS => &arguments.flags,
            Role::UNIFORM => &arguments.uniform,
            _ => &None,
        };
        buffers.push(match (path, binding.role) {
            (Some(path), _) => {
                let data = data::read(Some(path), &contents.element, extent(plan, binding.role))?;
                ensure!(data.len == count, "{} has {} elements, but must have {count}", path.display(), data.len);
                data.words
            }
            (None, Role::VALUES) if plan.kernel.is_function() => buffers[0].clone(),
            (None, role) => vec![u32::from(role == Role::FLAGS); contents.size().at(numbers) as usize / 4],
        });
    }
    Ok(buffers)
}

fn extent(plan: &Plan, role: Role) -> Extent {
    match role {
        Role::UNIFORM => Extent::One,
        _ if plan.kernel.parts.rows => Extent::Rows,
        _ => Extent::List,
    }
}

fn row_width(given: Option<u32>, of_file: Option<u32>, len: u32) -> anyhow::Result<u32> {
    let width = given
        .or(of_file)
        .ok_or_else(|| Usage("a kernel with `rows` needs --width, or an input that is a table of rows".into()))?;
    ensure!(of_file.is_none_or(|it| it == width), "--width is {width}, but the input's rows have another width");
    ensure!(len.is_multiple_of(width), "the input's {len} elements aren't a whole number of rows of {width}");
    Ok(width.max(1))
}
