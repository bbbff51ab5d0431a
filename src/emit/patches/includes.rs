//! Makes naga's output fit to be included in another shader.

/// The GLSL writer needs an entry point, which it writes last.
pub fn without_main(glsl: &str) -> String {
    let unwanted = [
        "#version",
        "layout(local_size",
        "#extension GL_ARB_",
        "#extension GL_KHR_shader_subgroup_vote",
        "#extension GL_KHR_shader_subgroup_quad",
    ];
    let is_kept = |line: &&str| !unwanted.iter().any(|start| line.starts_with(start));
    glsl.split_inclusive('\n').take_while(|line| !line.starts_with("void main(")).filter(is_kept).collect()
}

/// Lets Tint accept wave operations in a function that only some lanes call. naga drops this attribute.
pub fn with_wave_attributes(wgsl: &str) -> String {
    format!("enable subgroups;\n{wgsl}").replace("\nfn ", "\n@diagnostic(off, subgroup_uniformity)\nfn ")
}

/// Directives must come before all else, so they are the includer's to write.
pub fn take_directives(text: &str) -> (Vec<&str>, String) {
    let (directives, code): (Vec<_>, Vec<_>) =
        text.lines().partition(|line| line.starts_with("enable ") || line.starts_with("#extension "));
    (directives, code.join("\n").trim().to_owned() + "\n")
}
