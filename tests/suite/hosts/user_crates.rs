//! Builds crates that use scangen, outside the checkout.

use std::path::{Path, PathBuf};

use crate::support::{Folder, Run, read, root, tool};

/// Builds share this folder from run to run, because each compiles wgpu.
pub fn build_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("users")
}

pub fn cargo(arguments: &[&str]) -> Run {
    tool(env!("CARGO"), arguments)
        .env("CARGO_TARGET_DIR", build_folder())
        .env("CARGO_PROFILE_DEV_DEBUG", "0")
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
}

/// Copies one of the project's folders, changing the text of each file.
pub fn copy(from: &Path, to: &Path, edit: &dyn Fn(String) -> String) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (source, name) = (entry.path(), entry.file_name());
        if source.is_file() {
            std::fs::write(to.join(name), edit(std::fs::read_to_string(source).unwrap())).unwrap();
        } else if name != "target" {
            copy(&source, &to.join(name), edit);
        }
    }
}

/// A copy of a crate outside the checkout, on this version of wgpu and otherwise our locked versions.
pub fn user_crate(path: &str, wgpu: &str) -> Folder {
    let folder = Folder::new();
    let to_root = vec![".."; path.split('/').count()].join("/");
    let edit = |text: String| {
        text.replace(&format!("path = {to_root:?}"), &format!("path = {:?}", root()))
            .replace("wgpu = \"31\"", &format!("wgpu = \"{wgpu}\""))
    };
    copy(&root().join(path), folder.as_ref(), &edit);
    folder.write("Cargo.lock", read("Cargo.lock"));
    folder
}

pub fn crate_of_many_kernels(wgpu: &str) -> Folder {
    let folder = user_crate("tests/release/rust", wgpu);
    folder.write("kernels.scan", folder.text("kernels.scan") + &read("tests/users/fused.scan"));
    folder
}

/// `cargo clippy` would check wgpu anew, while this takes the build that other tests have.
pub fn clippy(folder: &Folder) -> Run {
    let run = cargo(&["build"]).env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver");
    run.env("CLIPPY_ARGS", "-Dwarnings").in_folder(folder)
}
