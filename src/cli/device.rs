//! `scangen devices`, and the arguments of the commands that run kernels.

use anyhow::{bail, ensure};

use super::{Program, Usage, note, print, table};
use crate::emit::Unit;
use crate::plan::Plan;
use crate::runner::{Gpu, Loaded, NoAdapter, adapters};
use crate::simulate::{self, Simulator, WIDTHS};
use crate::verify::Executor;

/// This is what `--device` calls the simulator.
const SIMULATOR: &str = "sim";

/// Which kernels to run, and where.
#[derive(clap::Args)]
pub struct Work {
    #[command(flatten)]
    pub program: Program,
    /// Only the kernel or function of this name
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Part of an adapter's name, as `scangen devices` lists them, or `sim` [default: the first]
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// The simulator's wave width: 4, 8, 16, 32, 64 or 128
    #[arg(long, value_name = "N", value_parser = parse_wave)]
    pub wave: Option<u32>,
}

fn parse_wave(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|wave| WIDTHS.contains(wave)).ok_or("expected 4, 8, 16, 32, 64 or 128")
}

impl Work {
    pub fn plans(&self) -> anyhow::Result<Vec<Plan>> {
        self.program.plans(self.kernel.as_deref())
    }

    pub fn text_and_plans(&self) -> anyhow::Result<(String, Vec<Plan>)> {
        self.program.text_and_plans(self.kernel.as_deref())
    }

    /// Only the simulator has a width that can be chosen.
    fn asks_for_simulator(&self) -> anyhow::Result<bool> {
        let is_named = self.device.as_ref().map(|name| name.eq_ignore_ascii_case(SIMULATOR));
        ensure!(self.wave.is_none() || is_named != Some(false), Usage("--wave is only for `--device sim`".into()));
        Ok(is_named.unwrap_or(self.wave.is_some()))
    }

    pub fn gpu(&self) -> anyhow::Result<Gpu> {
        if self.asks_for_simulator()? {
            bail!(Usage("the simulator's speed says nothing of a GPU's; choose an adapter".into()));
        }
        let gpu = Gpu::open(self.device.as_deref().unwrap_or(""))?;
        note(&format!("device: {} ({:?}, {})", gpu.info.name, gpu.info.backend, driver(&gpu.info)));
        Ok(gpu)
    }

    /// Returns `None` if the simulator is asked for, or is all there is.
    pub fn gpu_if_any(&self) -> anyhow::Result<Option<Gpu>> {
        if self.asks_for_simulator()? {
            return Ok(None);
        }
        match self.gpu() {
            Err(error) if error.is::<NoAdapter>() && self.device.is_none() => {
                note("found no GPU adapter, so this runs only on the simulator; see `scangen devices`");
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Device<'a> {
    Gpu(&'a Gpu),
    Simulator { wave: u32 },
}

impl<'a> Device<'a> {
    /// Returns the name that `--device` takes.
    pub fn name(self) -> &'a str {
        match self {
            Self::Gpu(gpu) => &gpu.info.name,
            Self::Simulator { .. } => SIMULATOR,
        }
    }

    /// Refuses more elements or parts than a kernel can have here. `given` says what they are.
    pub fn admit(self, plan: &Plan, count: usize, given: &str) -> anyhow::Result<()> {
        let (name, most) = (&plan.kernel.name, plan.max_len(self.max_bytes()));
        if let Some(stated) = plan.kernel.hints.capacity {
            ensure!(count <= stated as usize, "{given}, but `{name}` has a `capacity` of {stated}");
        }
        ensure!(count <= most as usize, "{given}, but `{name}` can take at most {most} on {}", self.name());
        Ok(())
    }

    pub fn max_bytes(self) -> u32 {
        match self {
            Self::Gpu(gpu) => gpu.max_bytes(),
            Self::Simulator { .. } => simulate::MAX_BUFFER_BYTES,
        }
    }

    /// Returns the variants that it can run, in order of preference.
    pub fn units(self, plan: &Plan) -> anyhow::Result<Vec<Unit<'_>>> {
        match self {
            Self::Gpu(gpu) => gpu.units(plan),
            Self::Simulator { .. } => Ok(crate::emit::units(plan)?),
        }
    }

    pub fn load(self, unit: &'a Unit, capacity: u32, seed: u64) -> anyhow::Result<Box<dyn Executor + 'a>> {
        Ok(match self {
            Self::Gpu(gpu) => Box::new(Loaded::new(gpu, unit, capacity)?),
            Self::Simulator { wave } => Box::new(Simulator::new(unit, capacity, wave, seed)?),
        })
    }
}

pub fn announce_simulator(waves: &[u32]) {
    let waves = crate::diagnostic::either(waves.iter().map(u32::to_string).collect());
    note(&format!("device: {SIMULATOR} (the simulator on the CPU, with waves of {waves})"));
}

pub fn driver(info: &wgpu::AdapterInfo) -> String {
    format!("{} {}", info.driver, info.driver_info).trim().to_owned()
}

pub fn list() -> anyhow::Result<()> {
    let mut rows = vec![["name", "kind", "API", "driver", "waves", "largest buffer"].map(String::from).to_vec()];
    for adapter in adapters().inspect_err(|error| note(&error.to_string())).unwrap_or_default() {
        let info = adapter.get_info();
        let waves = match (info.subgroup_min_size, info.subgroup_max_size) {
            _ if !adapter.features().contains(wgpu::Features::SUBGROUP) => "none".into(),
            (min, max) if min == max => min.to_string(),
            (min, max) => format!("{min} to {max}"),
        };
        let largest = format!("{} MiB", adapter.limits().max_storage_buffer_binding_size >> 20);
        let (kind, api) = (format!("{:?}", info.device_type), format!("{:?}", info.backend));
        rows.push(vec![info.name.clone(), kind, api, driver(&info), waves, largest]);
    }
    let waves = format!("{} to {}", WIDTHS[0], WIDTHS[WIDTHS.len() - 1]);
    let largest = format!("{} MiB", simulate::MAX_BUFFER_BYTES >> 20);
    rows.push([SIMULATOR, "Simulator", "-", "-", &waves, &largest].map(String::from).to_vec());
    print(table(&rows))
}

/// Fits the help of [`Work`] to a command that times kernels, which the simulator can't.
pub fn without_simulator(argument: clap::Arg) -> clap::Arg {
    match argument.get_id().as_str() {
        "wave" => argument.hide(true),
        "device" => argument.help("Part of an adapter's name, as `scangen devices` lists them [default: the first]"),
        _ => argument,
    }
}
