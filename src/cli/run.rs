//! `scangen run`.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::device::Device;
use super::{Program, Usage, data, progress_bar};
use crate::diagnostic::one_of;
use crate::runner::Loaded;
use crate::verify::Executor;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    program: Program,
    /// The kernel to run, if the program has several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// A .npy, .bin or text file [default: text on standard input]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// A .npy, .bin or text file [default: text on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    device: Device,
}

pub fn main(arguments: &Arguments) -> anyhow::Result<()> {
    let [input, output] =
        [&arguments.input, &arguments.output].map(|path| path.as_deref().filter(|path| *path != Path::new("-")));
    if input.is_none() && arguments.program.is_standard_input() {
        return Err(Usage("the program and the data can't both be on standard input; add --input".into()).into());
    }
    let plans = arguments.program.plans(arguments.kernel.as_deref())?;
    let [plan] = &plans[..] else {
        let names = one_of(plans.iter().map(|plan| plan.kernel.name.as_str()));
        return Err(Usage(format!("the program has several kernels; choose {names} with --kernel")).into());
    };
    let gpu = arguments.device.open()?;
    let element = plan.kernel.element;
    let mut buffers = vec![data::read(input, element)?];

    let progress = progress_bar(plan.kernel.name.clone(), 2);
    let (len, most) = (buffers[0].len() / element.words() as usize, gpu.max_len(plan));
    ensure!(
        len <= most as usize,
        "the input has {len} elements, but a buffer of {} holds at most {most}",
        gpu.info.name
    );
    let len = len as u32;
    if !plan.kernel.is_in_place() {
        buffers.push(vec![0; (plan.output_len(len) * element.words()) as usize]);
    }
    let mut loaded = Loaded::new(&gpu, plan, gpu.variants(plan)?[0], len)?;
    progress.inc(1);
    loaded.execute(len, &mut buffers)?;
    drop(progress);
    data::write(output, element, &buffers[buffers.len() - 1])
}
