use scangen::{Builder, Error, Options, Output, Target};

const TARGETS: [Target; 9] = [
    Target::Wgsl,
    Target::WebGpu,
    Target::Spirv,
    Target::Hlsl,
    Target::Glsl,
    Target::Msl,
    Target::Rust,
    Target::Js,
    Target::Manifest,
];

fn main() -> Result<(), Error> {
    use_the_library()?;
    let shaders = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("shaders");
    let builder = Builder::new("kernels.scan").kernel("result").out_dir(&shaders);
    builder.clone().target(Target::Spirv).push_constants(true).build()?;
    builder.unity(true).build()?;
    assert!(shaders.join("result.spv").exists() && shaders.join("result.compute").exists());
    scangen::build("kernels.scan")
}

fn use_the_library() -> Result<(), Error> {
    let options = TARGETS.into_iter().fold(Options::default(), Options::target);
    let options = options.kernel("k").file_name("dir/p.scan").unity(false).push_constants(false);
    let outputs: Vec<Output> = scangen::compile("k = histogram over u32 range 0..2 workgroup 1", &options)?;
    let names: Vec<&str> = outputs.iter().map(Output::file_name).collect();
    assert_eq!(names.join(" "), "k.wgsl k.webgpu.wgsl k.spv k.hlsl k.glsl k.metal p.rs p.js p.d.ts p.json");
    for output in &outputs {
        assert_eq!(output.text().map(str::as_bytes), Some(output.bytes()).filter(|_| output.target() != Target::Spirv));
    }
    let refusal = |program, options| scangen::compile(program, &options).unwrap_err();
    assert!(matches!(refusal("scan", Options::new()), Error::Program { message, .. } if !message.is_empty()));
    assert!(matches!(refusal("reduce sum over u32", Options::new().kernel("x")), Error::Options { .. }));
    let unwritable = Builder::new("kernels.scan").kernel("result").out_dir("build.rs").build().unwrap_err();
    assert!(matches!(&unwritable, Error::File { path, cause: _, .. } if path.starts_with("build.rs")));
    let _: Box<dyn std::error::Error + Send + Sync> = unwritable.into();
    Ok(())
}
