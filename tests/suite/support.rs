//! Running commands, and other things that many tests do.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use scangen::{Options, Target};

pub const HEADLINE: &str = "scan inclusive max over vec3<f32> workgroup 256";
pub const SUM: &str = "scan inclusive sum over u32";
pub const WAVES: [u32; 3] = [4, 8, 16];
pub const SIMULATED_WAVES: [u32; 6] = [4, 8, 16, 32, 64, 128];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn binary() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_scangen"))
}

pub struct Run {
    command: Command,
    input: Vec<u8>,
}

pub struct Finished {
    pub status: i32,
    pub bytes: Vec<u8>,
    pub out: String,
    pub err: String,
}

pub fn tool(program: impl AsRef<OsStr>, arguments: &[&str]) -> Run {
    let mut command = Command::new(program);
    command.args(arguments);
    Run { command, input: Vec::new() }
}

pub fn scangen(arguments: &[&str]) -> Run {
    tool(binary(), arguments)
}

impl Run {
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn in_folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// lavapipe's waves are as wide as its vectors.
    pub fn wave(self, width: u32) -> Self {
        self.env("LP_NATIVE_VECTOR_WIDTH", (width * 32).to_string())
    }

    pub fn finish(mut self) -> Finished {
        let child = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("{:?}: {error}; run scripts/test", self.command));
        let mut stdin = child.stdin.take().unwrap();
        // A command that fails early doesn't read its input.
        std::thread::spawn(move || drop(stdin.write_all(&self.input)));
        let output = child.wait_with_output().unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Finished { status: output.status.code().unwrap_or(-1), bytes: output.stdout, out, err }
    }

    #[track_caller]
    pub fn succeeds(self) -> String {
        let command = format!("{:?}", self.command);
        let Finished { status, out, err, .. } = self.finish();
        assert_eq!(status, 0, "{command}\n{out}\n{err}");
        out
    }

    /// Returns standard error, which must contain `cause`.
    #[track_caller]
    pub fn fails(self, status: i32, cause: &str) -> String {
        let command = format!("{:?}", self.command);
        let finished = self.finish();
        assert_eq!(finished.status, status, "{command}\n{}", finished.err);
        assert!(finished.err.contains(cause), "{command}\nno `{cause}` in:\n{}", finished.err);
        finished.err
    }
}

/// A temporary folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn scangen(&self, arguments: &[&str]) -> Run {
        scangen(arguments).in_folder(self)
    }

    pub fn shell(&self, command: &str) -> String {
        let path = format!("{}:{}", binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
        tool("bash", &["-o", "pipefail", "-c", command]).env("PATH", path).env("LC_ALL", "C").in_folder(self).succeeds()
    }

    /// Runs each line that starts with `$ `, and expects the lines after it as its output.
    pub fn replay(&self, transcript: &str) {
        for step in format!("\n{transcript}").split("\n$ ").skip(1) {
            let (command, output) = step.split_once('\n').unwrap_or((step, ""));
            assert_eq!(self.shell(command).trim_end(), output.trim_end(), "{command}");
        }
    }
}

impl AsRef<Path> for Folder {
    fn as_ref(&self) -> &Path {
        self.0.path()
    }
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

/// The first output's text.
pub fn compile(program: &str, target: Target) -> String {
    scangen::compile(program, &Options::new().target(target)).unwrap()[0].text().unwrap().to_owned()
}

/// The manifest's entry for a program's first kernel.
pub fn kernel_manifest(program: &str) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(&compile(program, Target::Manifest)).unwrap()["kernels"][0].take()
}

pub fn tile_len(statement: &str) -> usize {
    kernel_manifest(statement)["passes"][0]["groups"]["per"].as_u64().unwrap() as usize
}

/// Runs a statement over the words of a buffer, on lavapipe.
pub fn run_words(statement: &str, wave: u32, words: &[u32]) -> Vec<u32> {
    run_words_with(statement, words, |run| run.arg("--device=llvmpipe").wave(wave))
}

pub fn simulate_words(statement: &str, wave: u32, words: &[u32]) -> Vec<u32> {
    run_words_with(statement, words, |run| run.arg(format!("--wave={wave}")))
}

fn run_words_with(statement: &str, words: &[u32], device: impl Fn(Run) -> Run) -> Vec<u32> {
    let folder = Folder::new();
    folder.write("in.bin", bytemuck::cast_slice(words));
    device(folder.scangen(&["run", "-e", statement, "--input", "in.bin", "-o", "out.bin"])).succeeds();
    bytemuck::pod_collect_to_vec(&folder.bytes("out.bin"))
}

/// Verifies one of the programs beside this file.
pub fn verify(program: &str, options: &[&str]) {
    let run = scangen(&[&["verify"], options].concat()).arg(root().join(format!("tests/suite/{program}.scan")));
    assert!(run.succeeds().ends_with(" ok\n"));
}

/// Shows only the first difference, because the arrays are long.
#[track_caller]
pub fn assert_words(found: &[u32], expected: &[u32], context: &str) {
    assert_eq!(found.len(), expected.len(), "{context}: lengths");
    if let Some(index) = found.iter().zip(expected).position(|(found, expected)| found != expected) {
        panic!("{context}: word {index} of {} is {}, not {}", found.len(), found[index], expected[index]);
    }
}

pub fn snapshot(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => root().join("snapshots"), prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Default::default()
    }
}
