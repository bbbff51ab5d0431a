//! `examples/godot` and its scripts, in Godot itself on lavapipe.

use serde_json::{Value, json};

use crate::cases::*;
use crate::job::{Call, Job, variants};
use crate::routes::native::installed;
use crate::support::{Finished, Folder, root, tool};

const OPTIONS: &str = "--target spirv,manifest --manifest-version 2 --split-passes --push-constants";

fn project() -> Folder {
    let folder = Folder::new();
    let [example, script] = ["examples/godot/.", "tests/platforms/godot/calls.gd"].map(|path| root().join(path));
    tool("cp", &["-r"]).arg(example).arg(script).arg(folder.path("")).succeeds();
    folder
}

/// Godot comes from a later Debian, so it runs with that one's libraries. After an error in a script, it would idle for ever.
fn godot(project: &Folder, arguments: &[&str]) -> Finished {
    let libraries = installed("target/tools/godot/usr/lib/x86_64-linux-gnu");
    let search_path = std::env::join_paths([&libraries, &libraries.join("pulseaudio")]).unwrap();
    let run = tool(libraries.join("ld-linux-x86-64.so.2"), &["--library-path"]).arg(search_path);
    let run = run.arg(installed("target/tools/godot/usr/bin/godot"));
    let run = ["--audio-driver", "Dummy", "--quit-after", "9"].iter().chain(arguments).fold(run, |run, it| run.arg(it));
    let homes = ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"];
    let finished = homes.iter().fold(run, |run, name| run.env(name, project.path(".home"))).in_folder(project).finish();
    assert_eq!(finished.status, 0, "{}", finished.err);
    finished
}

/// Godot reports every misuse of its API, and every leak, on standard error.
fn complaints(finished: &Finished) -> Vec<&str> {
    let is_ours = |line: &&str| line.contains("ERROR") || line.contains("leaked");
    finished.err.lines().filter(is_ours).collect()
}

fn make_calls(project: &Folder, runs: &[Value]) -> Finished {
    project.write("calls.json", json!(runs).to_string());
    godot(project, &["--script", "calls.gd"])
}

#[test]
fn the_example_sorts_with_the_manuals_command() {
    let (project, manual) = (project(), crate::support::read("docs/godot.md"));
    let command = format!("scangen compile kernels.scan -o kernels/ {OPTIONS}");
    assert!(manual.contains(&command));
    project.shell(&command);
    let finished = godot(&project, &[]);
    assert!(
        finished.out.contains("far to near: [1, 4, 3, 0, 2]") && complaints(&finished).is_empty(),
        "{}",
        finished.err
    );
}

/// Writes the caller's buffers of a job into files under `stem`, and describes its calls for `calls.gd`.
fn describe_calls(project: &Folder, stem: &str, job: &Job, calls: &[Call]) -> Vec<Value> {
    let describe = |(number, (call, arguments)): (usize, (&Call, &Vec<crate::job::Argument>))| {
        let buffers = arguments.iter().map(|it| {
            let path = project.write(&format!("{stem}/{}", it.buffer), &job.buffers[it.buffer]);
            json!({ "name": it.name, "path": path, "offset": it.offset, "bytes": it.bytes })
        });
        let len = call.on_gpu.map_or(json!(call.len), |on_gpu| {
            let path = project.write(&format!("{stem}/len{number}"), bytemuck::cast_slice(&[7, on_gpu.in_buffer]));
            json!({ "name": "len", "path": path, "offset": 4, "bytes": 4 })
        });
        json!({ "buffers": Vec::from_iter(buffers), "len": len, "numbers": call.numbers })
    };
    calls.iter().zip(&job.arguments).enumerate().map(describe).collect()
}

#[test]
fn kernels_match_their_references_directly_and_indirectly() {
    let (project, mut runs, mut checks) = (project(), Vec::new(), Vec::new());
    let cases = EVERY_CLAUSE.iter().map(|&case| (case, true)).chain([(&SCAN, false), (&REDUCTION, false)]);
    for (number, (case, has_waves)) in cases.enumerate() {
        project.write("k.scan", format!("{} workgroup 16", case.program));
        project.shell(&format!("scangen compile k.scan -o {number}/ {OPTIONS} --indirect"));
        let manifest: Value = serde_json::from_str(&project.text(&format!("{number}/k.json"))).unwrap();
        let kernel = &manifest["kernels"][0];
        let variant = if has_waves { variants(kernel).first() } else { variants(kernel).last() }.unwrap();
        let (calls, expected) = case.examples_both_ways(tile_of(variant));
        let job = Job::new(&manifest, kernel, variant, "spirv", &calls);
        runs.push(json!({
            "manifest": format!("res://{number}/k.json"),
            "kernel": kernel["name"],
            "features": job.features,
            // The longest call is an odd one, so the capacity cuts that, and the buffers cut the others.
            "capacity": calls.iter().map(|call| call.len).max(),
            "calls": describe_calls(&project, &number.to_string(), &job, &calls),
        }));
        checks.push((job, calls, expected));
    }
    let finished = make_calls(&project, &runs);
    assert!(complaints(&finished).is_empty(), "{}", finished.err);
    for (number, (job, calls, expected)) in checks.iter().enumerate() {
        let buffers =
            (0..job.buffers.len()).map(|at| std::fs::read(project.path(&format!("{number}/{at}"))).unwrap_or_default());
        assert_outputs(calls, &job.outputs(&Vec::from_iter(buffers)), expected);
    }
}

#[test]
fn mistakes_are_explained_and_record_nothing() {
    let project = project();
    project.write("k.scan", "sums = reduce sum over u32 rows workgroup 4");
    project.shell(&format!("scangen compile k.scan -o good/ {OPTIONS}; cp good/k.json alone.json"));
    project.shell("scangen compile k.scan --target manifest -o old.json");
    project.shell("scangen compile k.scan --target manifest --manifest-version 2 -o whole.json");
    project.shell(&format!("scangen compile -e 'sums = reduce sum over u32 rows capacity 98' -o few/ {OPTIONS}"));
    let paths = ["input", "output"].map(|name| project.write(name, [1; 64]));
    let buffer = |name: &str, file: usize, offset: u32, bytes: u32| json!({ "name": name, "path": paths[file], "offset": offset, "bytes": bytes });
    let (input, output) = (buffer("input", 0, 0, 64), buffer("output", 1, 0, 64));
    let good = json!({ "buffers": [input, output], "len": 16, "numbers": { "width": 2 } });
    let calls = [
        ("len", json!(17), "`input` has 64 bytes, and needs 68"),
        ("len", json!(100), "`len` is 100, not an integer from 0 to 99"),
        ("len", json!(-1), "`len` is -1"),
        ("len", input.clone(), "wasn't compiled with --indirect"),
        ("numbers", json!({}), "`width` is <null>"),
        ("numbers", json!({ "width": 0 }), "`width` is 0, not an integer from 1"),
        ("numbers", json!({ "width": 2, "step": 1 }), "it takes no number `step`"),
        ("buffers", json!([input]), r#"it takes the buffers ["input", "output"], not ["input"]"#),
        ("buffers", json!([input, buffer("output", 1, 0, 28)]), "`output` has 28 bytes, and needs 32"),
        ("buffers", json!([buffer("input", 0, 4, 60), output]), "`input` can't start at byte 4"),
        ("buffers", json!([input, buffer("output", 0, 0, 64)]), "`input` and `output` can't share a buffer"),
    ];
    let changed = |original: &Value, field: &str, value: &Value| {
        let mut changed = original.clone();
        changed[field] = value.clone();
        changed
    };
    let bad_calls = Vec::from_iter(calls.iter().map(|(field, value, _)| changed(&good, field, value)));
    let run =
        json!({ "manifest": "good/k.json", "kernel": "sums", "features": [], "capacity": 99, "calls": bad_calls });
    let kernels = [
        ("manifest", json!("absent.json"), "isn't a version 2 manifest"),
        ("manifest", json!("old.json"), "isn't a version 2 manifest"),
        ("manifest", json!("whole.json"), "no variant of `sums` suits"),
        ("manifest", json!("alone.json"), "couldn't load sums.shared."),
        ("manifest", json!("few/sums.json"), "at most 98, not 99"),
        ("kernel", json!("sum"), "there is no kernel `sum`"),
        ("capacity", json!(u32::MAX), "`sums` has a capacity of at most"),
    ];
    let runs = kernels.iter().map(|(field, value, _)| changed(&run, field, value)).chain([run.clone()]);
    let finished = make_calls(&project, &Vec::from_iter(runs));
    let (found, expected) = (complaints(&finished), kernels.iter().chain(&calls));
    assert_eq!(found.len(), expected.clone().count(), "{}", finished.err);
    found.iter().zip(expected).for_each(|(found, (.., expected))| assert!(found.contains(expected), "{found}"));
    assert_eq!((finished.out.matches("refused").count(), project.bytes("output")), (calls.len(), vec![1; 64]));
}
