//! `scangen devices`, and the `--device` argument.

use super::{note, print, table};
use crate::runner::{Gpu, adapters};

#[derive(clap::Args)]
pub struct Device {
    /// Part of an adapter's name, as `scangen devices` lists them [default: the first]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

impl Device {
    pub fn open(&self) -> anyhow::Result<Gpu> {
        let gpu = Gpu::open(self.device.as_deref().unwrap_or(""))?;
        note(&format!("device: {} ({:?}, {})", gpu.info.name, gpu.info.backend, driver(&gpu.info)));
        Ok(gpu)
    }
}

pub fn driver(info: &wgpu::AdapterInfo) -> String {
    format!("{} {}", info.driver, info.driver_info).trim().to_owned()
}

pub fn list() -> anyhow::Result<()> {
    let mut rows = vec![["name", "kind", "API", "driver", "waves", "largest buffer"].map(String::from).to_vec()];
    for adapter in adapters()? {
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
    print(table(&rows))
}
