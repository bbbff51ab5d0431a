//! Follows a kernel's manifest, and turns some runs of it into plain buffers and dispatches.

use std::collections::BTreeMap;

use serde_json::Value;

/// Buffers' bytes by their `role` in the manifest.
pub type Buffers = BTreeMap<String, Vec<u8>>;

/// One call of a kernel.
#[derive(Clone)]
pub struct Call {
    pub len: u64,
    /// Only a kernel with `rows` reads this.
    pub width: u64,
    /// Whatever these leave out of the caller's buffers is zero.
    pub inputs: Buffers,
}

impl Call {
    pub fn new(len: u64) -> Self {
        Self { len, width: 1, inputs: Buffers::new() }
    }

    pub fn with(mut self, role: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.inputs.insert(role.into(), bytes.into());
        self
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Uniform,
    PushConstants,
}

pub struct Dispatch {
    /// A place in [`Job::entry_points`].
    pub entry_point: usize,
    pub groups: [u32; 2],
    /// For each binding, a place in [`Job::buffers`].
    pub buffers: Vec<usize>,
}

/// A host creates the buffers, makes the dispatches with a barrier after each, and reads the buffers back.
pub struct Job {
    pub entry_points: Vec<String>,
    pub threads: u32,
    /// By number. The last is the parameters.
    pub bindings: Vec<Access>,
    pub buffers: Vec<Vec<u8>>,
    pub dispatches: Vec<Dispatch>,
    /// What each call writes for its caller.
    outputs: Vec<Vec<Output>>,
}

struct Output {
    role: String,
    buffer: usize,
    bytes: usize,
}

impl Job {
    /// The calls share their scratch, which is zeroed only before the first.
    pub fn new(manifest: &Value, kernel: &Value, calls: &[Call]) -> Self {
        let bindings = list(&kernel["bindings"]);
        let params = if kernel["params"]["push_constants"] == true { Access::PushConstants } else { Access::Uniform };
        let mut job = Self {
            entry_points: Vec::new(),
            threads: number(&kernel["needs"]["workgroup_threads"]) as u32,
            bindings: bindings.iter().map(access).chain([params]).collect(),
            buffers: Vec::new(),
            dispatches: Vec::new(),
            outputs: Vec::new(),
        };
        for pass in list(&kernel["passes"]) {
            if !job.entry_points.iter().any(|name| pass["entry_point"] == **name) {
                job.entry_points.push(text(&pass["entry_point"]).into());
            }
        }
        let scratch = bindings.iter().map(|binding| {
            let longest = calls.iter().map(|call| size(&binding["size"], call)).max().unwrap_or(0);
            binding["element"].is_null().then(|| job.add_buffer(&[], longest, Access::Write))
        });
        let scratch: Vec<_> = scratch.collect();
        for call in calls {
            job.outputs.push(Vec::new());
            let buffer =
                |(binding, scratch): (_, &Option<_>)| scratch.unwrap_or_else(|| job.add_argument(binding, call));
            let buffers: Vec<_> = bindings.iter().zip(&scratch).map(buffer).collect();
            for pass in list(&kernel["passes"]) {
                job.add_pass(number(&manifest["max_grid"]), kernel, pass, call, &buffers);
            }
        }
        job
    }

    /// Picks each call's outputs from the buffers as the job left them.
    pub fn outputs(&self, buffers: &[Vec<u8>]) -> Vec<Buffers> {
        let pick = |output: &Output| (output.role.clone(), buffers[output.buffer][..output.bytes].to_vec());
        self.outputs.iter().map(|outputs| outputs.iter().map(pick).collect()).collect()
    }

    /// No API binds an empty buffer, and Direct3D reads uniform ones 16 bytes at a time.
    fn add_buffer(&mut self, start: &[u8], bytes: usize, access: Access) -> usize {
        let unit = if matches!(access, Access::Uniform | Access::PushConstants) { 16 } else { 4 };
        let mut contents = vec![0; bytes.max(1).next_multiple_of(unit)];
        contents[..start.len()].copy_from_slice(start);
        self.buffers.push(contents);
        self.buffers.len() - 1
    }

    fn add_argument(&mut self, binding: &Value, call: &Call) -> usize {
        let (role, bytes) = (text(&binding["role"]), size(&binding["size"], call));
        let buffer = self.add_buffer(call.inputs.get(role).map_or(&[], Vec::as_slice), bytes, access(binding));
        if binding["writable"] == true || !binding["swaps_with"].is_null() {
            self.outputs.last_mut().unwrap().push(Output { role: role.into(), buffer, bytes });
        }
        buffer
    }

    fn add_pass(&mut self, max_grid: u64, kernel: &Value, pass: &Value, call: &Call, buffers: &[usize]) {
        let groups = count(&pass["groups"], call.len, call.width);
        if groups == 0 || call.len < number(&pass["min_len"]) {
            return;
        }
        let bound = list(&kernel["bindings"]).iter().map(|binding| {
            let partner = binding["swaps_with"].as_u64().filter(|_| pass["swaps"] == true);
            buffers[partner.unwrap_or(number(&binding["binding"])) as usize]
        });
        let params = params(&kernel["params"], pass, call);
        let params = self.add_buffer(&params, params.len(), Access::Uniform);
        let rows = groups.div_ceil(max_grid);
        self.dispatches.push(Dispatch {
            entry_point: self.entry_points.iter().position(|name| pass["entry_point"] == **name).unwrap(),
            groups: [groups.div_ceil(rows) as u32, rows as u32],
            buffers: bound.chain([params]).collect(),
        });
    }
}

fn access(binding: &Value) -> Access {
    match binding["writable"] == true {
        _ if binding["role"] == "uniform" => Access::Uniform,
        true => Access::Write,
        false => Access::Read,
    }
}

fn params(block: &Value, pass: &Value, call: &Call) -> Vec<u8> {
    let mut bytes = vec![0; number(&block["size"]) as usize];
    for field in list(&block["fields"]) {
        let value = match text(&field["name"]) {
            "len" => call.len,
            "width" => call.width,
            "step" => number(&pass["step"]),
            _ => 0,
        };
        bytes[number(&field["offset"]) as usize..][..4].copy_from_slice(&(value as u32).to_le_bytes());
    }
    bytes
}

pub fn count(count: &Value, len: u64, width: u64) -> u64 {
    let per = if count["per"] == "width" { width } else { number(&count["per"]) };
    len.div_ceil(per).clamp(number(&count["min"]), number(&count["max"]))
}

fn size(size: &Value, call: &Call) -> usize {
    let count = count(&size["count"], call.len, call.width);
    (number(&size["base"]) + number(&size["each"]) * count).next_multiple_of(4) as usize
}

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
