//! `scangen run`.

mod parts;
mod paths;
mod room;

use anyhow::{Context, ensure};

use super::data::{Data, Extent};
use super::device::{Device, Work, announce_simulator};
use super::{Usage, data, note, progress_bar};
use crate::check::{Element, Operation, Range, Sort};
use crate::diagnostic::one_of;
use crate::plan::{self, Contents, Count, Origin, Plan, Role};
use paths::{Port, Ports};

/// This is the simulator's width without `--wave`.
const COMMONEST_WAVE: u32 = 32;

/// The first of each says how many elements of the others were written.
const COUNTED: [(Role, &[Role]); 2] = [
    (Role::COUNT, &[Role::OUTPUT, Role::KEYS_OUT, Role::VALUES_OUT, Role::STARTS, Role::LENGTHS]),
    (Role::REST_COUNT, &[Role::REST, Role::VALUES_REST]),
];

/// In text, the file of the first has these columns, as far as they have no files of their own.
const COLUMNS: [(Role, &[Role]); 2] =
    [(Role::OUTPUT, &[Role::KEYS_OUT, Role::OUTPUT, Role::VALUES_OUT]), (Role::REST, &[Role::REST, Role::VALUES_REST])];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    paths: paths::Options,
    #[command(flatten)]
    parts: parts::Options,
}

pub fn main(arguments: &Arguments) -> anyhow::Result<()> {
    let program = &arguments.work.program;
    ensure!(
        !(program.is_standard_input() && arguments.paths.reads_standard_input()),
        Usage("the program and the data can't both be on standard input; add --input".into())
    );
    let plans = arguments.work.plans()?;
    let [plan] = &plans[..] else {
        let names = one_of(plans.iter().map(|plan| plan.kernel.name.as_str()));
        return Err(Usage(format!("the program has several statements; choose {names} with --kernel")).into());
    };
    let kernel = &plan.kernel;
    let Ports { inputs, outputs } = arguments.paths.ports(plan, program.path())?;
    arguments.parts.check(&kernel.parts)?;
    let gpu = arguments.work.gpu_if_any()?;
    let device = gpu.as_ref().map(Device::Gpu).unwrap_or_else(|| {
        let wave = arguments.work.wave.unwrap_or(COMMONEST_WAVE);
        announce_simulator(&[wave]);
        Device::Simulator { wave }
    });
    let input = read(plan, &inputs[0])?;
    let len = input.len;
    device.admit(plan, len, &format!("the input has {len} elements"))?;
    let [width, height] = arguments.parts.width_and_height(&kernel.parts, &input)?;
    if let Operation::Sort(Sort { top: Some(wanted), .. }) = kernel.operation
        && kernel.parts.rows
        && width < wanted
    {
        note(&format!("warning: rows of {width} can't fill `top {wanted}`, so each row's results end with zeros"));
    }
    kernel.range().iter().filter(|_| kernel.source.map.is_none()).for_each(|&it| warn_of_strays(it, &input.words));

    let numbers = plan::Arguments::of(plan, len as u32, width).with("height", height);
    let (mut numbers, mut buffers) = fill_buffers(plan, &inputs, input.words, numbers)?;
    let capacity = numbers.get("parts").max(len as u32);
    device.admit(plan, capacity as usize, &format!("there are {capacity} parts"))?;
    let progress = progress_bar(kernel.name.clone(), 2);
    if kernel.counter().is_some() {
        numbers = room::make(device, plan, numbers, &mut buffers)?;
    }
    let suited = plan.clone().for_capacity(capacity);
    let units = device.units(&suited)?;
    let mut loaded = device.load(&units[0], capacity, 1)?;
    progress.inc(1);
    loaded.execute(&numbers, &mut buffers)?;
    drop(progress);

    data::write(&results(plan, &outputs, buffers, &numbers, &input.axes), program.path())
}

fn contents<'a>(plan: &'a Plan, port: &Port) -> &'a Contents {
    plan.bindings[port.position].contents.as_ref().expect("a port is one of the caller's buffers")
}

fn read(plan: &Plan, port: &Port) -> anyhow::Result<Data> {
    let Contents { element, count } = contents(plan, port);
    let extent = match *count {
        Count::ONE => Extent::One,
        // A declared buffer has nothing to do with the rows.
        Count { of, .. } if of != "len" => Extent::List,
        _ if plan.kernel.parts.rows => Extent::Rows,
        _ if plan.kernel.parts.columns => Extent::Planes,
        _ => Extent::List,
    };
    data::read(port.path, element, extent)
}

/// Returns all of the caller's buffers, given the first, and adds the numbers that depend on them.
fn fill_buffers(
    plan: &Plan,
    inputs: &[Port],
    first: Vec<u32>,
    mut numbers: plan::Arguments,
) -> anyhow::Result<(plan::Arguments, Vec<Vec<u32>>)> {
    let mut buffers = vec![first];
    for (position, (binding, contents)) in plan.callers_buffers().enumerate().skip(1) {
        let port = inputs.iter().find(|port| port.position == position);
        let given = port.and_then(|port| Some((port.path?, port)));
        let given = given.map(|(path, port)| read(plan, port).map(|data| (path, data))).transpose()?;
        if let Some(param) = plan.params.iter().find(|param| param.origin == Origin::Elements(binding.role)) {
            // An output gets room for every element of the input.
            let len = given.as_ref().map_or(Ok(numbers.get("len")), |(_, data)| data.len.try_into())?;
            numbers = numbers.with(param.name, len);
        }
        if let (Some((path, data)), Role::OFFSETS) = (&given, binding.role) {
            let parts = parts::of_offsets(&data.words, numbers.get("len")).context(path.display().to_string())?;
            numbers = numbers.with("parts", parts);
        }
        let count = contents.count.at(&numbers) as usize;
        buffers.push(match (given, binding.role) {
            (Some((path, data)), _) => {
                let (path, width) = (path.display(), numbers.get("width"));
                let why = match contents.count {
                    Count::ONE => "",
                    Count::LEN => ", as the input does",
                    _ => ", one for each part",
                };
                ensure!(data.len == count, "{path} has {} elements, but must have {count}{why}", data.len);
                if let Some(own) = data.axes.last().filter(|&&own| own != width) {
                    note(&format!("warning: {path} has rows of {own}, and is read as one list for rows of {width}"));
                }
                data.words
            }
            (None, Role::VALUES) if plan.kernel.is_function() => buffers[0].clone(),
            (None, role) => vec![u32::from(role == Role::FLAGS); contents.size().at(&numbers) as usize / 4],
        });
    }
    Ok((numbers, buffers))
}

/// Returns the main output and those that have a file. `axes` are those of the input.
fn results<'a>(
    plan: &'a Plan,
    outputs: &[Port<'a>],
    mut buffers: Vec<Vec<u32>>,
    numbers: &plan::Arguments,
    axes: &[u32],
) -> Vec<data::Output<'a>> {
    let named = |role: &Role| outputs.iter().find(|port| port.role == *role);
    let counts = COUNTED.map(|(count, roles)| Some((buffers[named(&count)?.position][0], roles)));
    let mut take = |port: &Port| {
        let Contents { element, count } = contents(plan, port);
        let written = counts.iter().flatten().find(|(_, roles)| roles.contains(&port.role));
        let len = written.map_or(count.at(numbers), |(written, _)| written + count.plus) as usize;
        let axes = match (count.multiple_of, axes) {
            (Some(_), [outer @ .., _, width]) => [outer, &[*width]].concat(),
            (None, [outer @ .., _]) if count.times > 1 && plan.kernel.parts.rows => [outer, &[count.times]].concat(),
            _ if *count == Count::LEN => axes.to_vec(),
            _ => Vec::new(),
        };
        (element, Data { words: std::mem::take(&mut buffers[port.position]), len, axes })
    };
    let wanted = outputs.iter().filter(|port| port.role == Role::OUTPUT || port.path.is_some());
    let file = |port: &Port<'a>| {
        let roles = COLUMNS.iter().find(|(role, _)| *role == port.role);
        let columns = roles.map_or(std::slice::from_ref(&port.role), |(_, roles)| roles).iter().filter_map(named);
        let columns = columns.filter(|it| it.role == port.role || it.path.is_none());
        let (kept, dropped): (Vec<_>, Vec<_>) =
            columns.partition(|it| it.role == port.role || data::is_text(port.path));
        for name in dropped.iter().map(|it| it.role.word()) {
            note(&format!("note: `{name}` is dropped; add --out {name}=FILE to keep it"));
        }
        (port.path, kept.into_iter().map(&mut take).collect())
    };
    wanted.map(file).collect()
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
