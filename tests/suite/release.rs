//! What was written against the first release still works.

use std::path::{Path, PathBuf};

use scangen::{Options, Target};
use serde_json::Value;

use crate::manifest_host::list;
use crate::support::{Folder, compile, read, root, tool};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// If this fails, restore the files. A change that they don't survive breaks users too.
#[test]
fn the_fixtures_are_unedited() {
    let files = files_in(&root().join("tests/release"));
    let bytes = files.iter().flat_map(|file| std::fs::read(file).unwrap());
    let checksum =
        bytes.fold(0xcbf2_9ce4_8422_2325u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    assert_eq!((files.len(), checksum), (31, 0xd189_fa7b_dad2_e18e));
}

#[test]
fn its_programs_compile_and_keep_their_interfaces() {
    let recorded: Vec<Value> =
        read("tests/release/interfaces.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for kernels in recorded.chunk_by(|a, b| a["program"] == b["program"]) {
        let program = read(&format!("tests/release/{}", kernels[0]["program"].as_str().unwrap()));
        let manifest: Value = serde_json::from_str(&compile(&program, Target::Manifest)).unwrap();
        assert_eq!((&manifest["version"], list(&manifest["kernels"]).len()), (&1.into(), kernels.len()));
        kernels.iter().zip(list(&manifest["kernels"])).for_each(|(then, now)| assert_same_interface(then, now));
    }
    let options = [Target::WebGpu, Target::Hlsl, Target::Glsl].into_iter().fold(Options::new(), Options::target);
    assert_eq!(scangen::compile(&read("tests/release/programs/functions.scan"), &options).unwrap().len(), 3);
}

fn assert_same_interface(then: &Value, now: &Value) {
    let name = &then["name"];
    for field in ["name", "files", "bindings"] {
        assert!(extends(&now[field], &then[field]), "{name}: {} was {}", now[field], then[field]);
    }
    for field in ["name", "push_constants", "binding", "register", "size"] {
        assert_eq!(now["params"][field], then["params"][field], "{name}");
    }
    // Passes may change, and with them whether any has a step.
    let is_known = |field: &Value| field["name"] == "step" || list(&then["params"]["fields"]).contains(field);
    assert!(list(&now["params"]["fields"]).iter().all(is_known), "{name} reads a new parameter");
    let was_needed = |feature| list(&then["features"]).contains(feature);
    assert!(list(&now["needs"]["features"]).iter().all(was_needed), "{name} needs a new feature");
}

/// An object may have gained fields.
fn extends(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(name, then)| extends(&now[name], then)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| extends(now, then))
        }
        _ => now == then,
    }
}

mod needs_lavapipe {
    use super::*;
    use crate::hosts::{cargo, user_crate};

    #[test]
    fn its_commands_print_the_same() {
        Folder::new().replay(&read("tests/release/commands.txt"));
    }

    #[test]
    fn its_rust_user_passes() {
        let folder = user_crate("tests/release/rust", "31");
        assert!(cargo(&["test", "--lib"]).in_folder(&folder).succeeds().contains("14 passed; 0 failed"));
    }
}

mod needs_dawn {
    use super::*;

    fn passes(script: &str, argument: PathBuf) -> usize {
        let script = root().join("tests/release/javascript").join(script);
        tool("node", &[]).arg(script).arg(argument).succeeds().matches("passed").count()
    }

    #[test]
    fn its_javascript_user_passes() {
        let folder = Folder::new();
        let module = folder.write("kernels.mjs", compile(&read("tests/release/rust/kernels.scan"), Target::Js));
        assert_eq!(passes("user.js", module), 20);
    }

    #[test]
    fn its_manifest_host_runs() {
        let (folder, program) = (Folder::new(), root().join("tests/release/javascript/manifest.scan"));
        folder.scangen(&["compile", "--target", "webgpu,manifest", "-o", "."]).arg(program).succeeds();
        assert_eq!(passes("manifest_host.js", folder.path("")), 7);
    }
}
