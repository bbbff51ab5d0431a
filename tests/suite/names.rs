//! Tries the output's own identifiers as the user's names, in every position and target.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use scangen::{Options, Target};
use serde_json::Value;

use crate::manifest_host::list;
use crate::support::{Folder, compile};

/// It makes naga write most kinds of helper. Its own names start with `my`, and it calls `my_hash`.
const BASE: &str = "
    struct MyPair { my_matrix: mat2x2f, my_words: array<u32, 2> }
    fn my_join(my_a: MyPair, my_b: MyPair) -> MyPair {
        var my_sum = my_a;
        my_sum.my_matrix = my_b.my_matrix;
        for (var my_i = 0; my_i < 2; my_i++) { my_sum.my_words[my_i] += my_hash(my_b.my_words[my_i] / my_a.my_words[1]); }
        return my_sum;
    }
    operator my_join identity MyPair() unchecked
    fn my_lift(my_x: u32, my_by: vec2u) -> MyPair { return MyPair(mat2x2f(), array(my_x % my_by.y, 1u)); }";

const KERNEL: &str = "scan inclusive my_join over MyPair map my_lift uniform vec2u segmented workgroup 1";
const FUNCTION: &str = "scan inclusive my_join over MyPair within workgroup 2 strategy wave";
const PLAIN_HASH: &str = "fn my_hash(my_x: u32) -> u32 { return my_x; }";

/// A declaration and a statement for each position, where `$` is the name and `#` is a number.
const POSITIONS: [(&str, &str); 6] = [
    ("fn $(my_p: ptr<function, u32>) { *my_p += #u; }", "$(&my_y);"),
    ("const $ = array<u32, 2>(#u, 1u);", "my_y += $[my_y & 1u];"),
    ("struct $ { my_member: u32 }", "my_y += $(my_y).my_member;"),
    ("struct My#Holder { $: u32, my_pair: MyPair } ", "my_y += My#Holder(my_y, MyPair()).$;"),
    ("fn my#step($: u32) -> u32 { return $ / #u; }", "my_y += my#step(my_y);"),
    ("", "{ var $ = my_y; $ += 1u; my_y = $; } { let $ = my_y + 1u; my_y = $ * $; }"),
];

/// Each target, and whether it is compiled for Unity and with push constants.
const FORMS: [(Target, bool, bool); 6] = [
    (Target::Wgsl, false, false),
    (Target::Hlsl, false, true),
    (Target::Hlsl, true, false),
    (Target::Glsl, false, true),
    (Target::Msl, false, false),
    (Target::Manifest, false, false),
];

fn write(program: &str, (target, unity, push_constants): (Target, bool, bool)) -> Option<String> {
    let options = Options::new().target(target).unity(unity).push_constants(push_constants);
    Some(scangen::compile(program, &options).ok()?[0].text()?.to_owned())
}

fn code(text: &str) -> &str {
    text.split_once("\n\n").unwrap().1
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// Those that WGSL lets a user declare, without hiding a type that the test needs.
static IDENTIFIERS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let program = format!("{BASE} {PLAIN_HASH} k = {KERNEL}");
    let mut texts: Vec<_> = FORMS[..5].iter().map(|&form| write(&program, form).unwrap()).collect();
    texts.push(compile("k = reduce sum over f64 workgroup 1", Target::Hlsl));
    let extra =
        ["prefix", "simd", "x2", "float3", "log2", "a_", "é", "gl_x", "M_PI_2", "user_x", "user_user_x", "PASS_K"];
    let all: BTreeSet<_> = texts.iter().flat_map(|text| words(code(text))).collect();
    let is_free = |word: &&str| {
        let is_ours = ["my", "My", "__", "mat2x2"].iter().any(|start| word.starts_with(start));
        let declaration = format!("const {word} = 1; fn my_f(my_p: ptr<function, vec2u>) {{}} k = reduce sum over u32");
        !is_ours && !matches!(scangen::compile(&declaration, &refused_options()), Err(scangen::Error::Program { .. }))
    };
    // Of those that differ only in their numbers, one is enough.
    let mut stems = BTreeSet::new();
    let is_new = |word: &&str| stems.insert(word.replace(|c: char| c.is_ascii_digit(), ""));
    all.into_iter()
        .filter(is_new)
        .chain(extra)
        .filter(is_free)
        .map(String::from)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
});

/// With these, a valid program is refused as soon as it has been checked.
fn refused_options() -> Options {
    Options::new().kernel("none")
}

fn using(names: &[String], (declaration, statement): (&str, &str)) -> String {
    let each = |text: &str| -> String {
        (1..)
            .zip(names)
            .map(|(number, name)| text.replace('#', &number.to_string()).replace('$', name) + "\n")
            .collect()
    };
    format!(
        "{BASE} {} fn my_hash(my_x: u32) -> u32 {{ var my_y = my_x; {} return my_y; }}",
        each(declaration),
        each(statement)
    )
}

/// Two texts must differ only in names, and within a declaration no two things may have come to share one.
#[track_caller]
fn assert_same_but_for_names(neutral: &str, tried: &str) {
    // The user's declarations come first, in the order of their names, so this compares the rest.
    let declarations = |text: &str| -> Vec<String> { code(text).split("\n}").map(String::from).collect() };
    let (neutral, tried) = (declarations(neutral), declarations(tried));
    let (mut neutral, mut tried) = (neutral.iter().rev(), tried.iter().rev());
    let mut compared = 0;
    for (neutral, tried) in neutral.by_ref().zip(tried.by_ref()).take_while(|(it, _)| !it.contains("my_hash(")) {
        let (neutral, tried) = (free_words(neutral), free_words(tried));
        assert_eq!(neutral.len(), tried.len());
        let mut meanings = HashMap::new();
        for (meaning, word) in neutral.iter().zip(tried) {
            assert_eq!(*meanings.entry(word).or_insert(meaning), meaning, "`{word}` has two meanings");
        }
        compared += 1;
    }
    assert!(compared > 3);
}

fn free_words(text: &str) -> Vec<&str> {
    let pieces = text.split(['.', '@']).flat_map(|piece| piece.split("::"));
    pieces.enumerate().flat_map(|(at, piece)| words(piece).skip(usize::from(at > 0))).collect()
}

/// Each name in a header or a manifest must be declared.
#[track_caller]
fn assert_declares_its_interface(text: &str, manifest: &Value, target: Target) {
    let (header, declared): (_, BTreeSet<_>) = (text.split_once("\n\n").unwrap().0, words(code(text)).collect());
    let bindings = header
        .lines()
        .skip_while(|line| !line.contains("Bindings"))
        .take_while(|line| !line.contains("Dispatch"))
        .filter_map(|line| line.split_once(", "));
    let bindings: Vec<_> =
        bindings.filter_map(|(name, _)| name.strip_prefix("//   ").filter(|it| !it.contains(' '))).collect();
    let quoted = header.split('"').skip(1).step_by(2);
    for name in bindings.iter().copied().chain(quoted) {
        assert!(declared.contains(name), "{target:?} has no `{name}`");
    }
    let kernel = &manifest["kernels"][0];
    assert_eq!(bindings.len(), list(&kernel["bindings"]).len() + 1);
    let entry_points = list(&kernel["passes"]).iter().map(|pass| pass["entry_point"].as_str().unwrap());
    for name in entry_points.filter(|_| target != Target::Glsl && !header.contains("FindKernel")) {
        assert!(
            [format!("fn {name}("), format!("void {name}(")].iter().any(|it| text.contains(it)),
            "{target:?} has no `{name}`"
        );
    }
    if matches!(target, Target::Wgsl | Target::Hlsl) && !header.contains("FindKernel") {
        assert!(list(&kernel["bindings"]).iter().zip(bindings).all(|(binding, name)| binding["name"] == name));
    }
}

fn assert_valid_wgsl(text: &str) {
    let module = naga::front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
    let (flags, capabilities) = (naga::valid::ValidationFlags::all(), naga::valid::Capabilities::all());
    naga::valid::Validator::new(flags, capabilities).validate(&module).unwrap();
}

#[test]
fn no_name_in_users_wgsl_changes_a_kernels_interface_or_meaning() {
    let names = &*IDENTIFIERS;
    assert!(names.len() > 150);
    for position in POSITIONS {
        let program = format!("{} k = {KERNEL}", using(names, position));
        let neutral: Vec<_> = (0..names.len()).map(|number| format!("my{number}name")).collect();
        let neutral = format!("{} k = {KERNEL}", using(&neutral, position));
        let manifest: Value = serde_json::from_str(&compile(&program, Target::Manifest)).unwrap();
        for form in &FORMS[..5] {
            let text = write(&program, *form).unwrap();
            assert_declares_its_interface(&text, &manifest, form.0);
            assert_same_but_for_names(&write(&neutral, *form).unwrap(), &text);
        }
        assert_valid_wgsl(&compile(&program, Target::Wgsl));
    }
}

/// Each of the output's identifiers, and each start of one that a suffix of ours could complete.
#[test]
fn no_name_of_a_kernel_changes_its_interface_or_meaning() {
    let mut random = fastrand::Rng::with_seed(1);
    let suffixes = ["_input", "_output", "_flags", "_uniform", "_params", "_scratch", "_count", "_data", "_totals"];
    let names = &*IDENTIFIERS;
    let stems = names.iter().filter_map(|name| suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)));
    let known = [
        "tile",
        "window",
        "simd",
        "gl",
        "ray",
        "workgroup",
        "storage",
        "read",
        "function",
        "main",
        "type_1",
        "ret",
        "naga",
    ];
    let sampled = names.iter().map(String::as_str).filter(|_| random.u8(..16) == 0);
    let select = "fn my_odd(my_x: u32) -> bool { return my_x % 2 == 1; } $ = select my_odd over u32 workgroup 1";
    let mut accepted = 0;
    for name in stems.chain(known).chain(sampled).collect::<BTreeSet<_>>() {
        let program = match name {
            "tile" => select.into(),
            _ => {
                "$ = scan inclusive sum over u32 segmented workgroup 1 strategy shared".to_owned()
                    + if name == "ray" { " in_place" } else { "" }
            }
        };
        let Some(manifest) = write(&program.replace('$', name), FORMS[5]) else { continue };
        for form in &FORMS[..5] {
            let text = write(&program.replace('$', name), *form).unwrap();
            assert_declares_its_interface(&text, &serde_json::from_str(&manifest).unwrap(), form.0);
            if form.0 == Target::Wgsl {
                assert_valid_wgsl(&text);
            }
        }
        accepted += 1;
    }
    assert!(accepted > 15);
}

/// Programs whose functions, structs or members have the names, all of which callers see.
fn function_files() -> Vec<String> {
    let names = &*IDENTIFIERS;
    let mut structs = String::new();
    for (number, names) in names.chunks(60).enumerate() {
        structs.extend(names.iter().map(|name| format!("struct {name} {{ my_member: u32 }}\n")));
        let members: String = names.iter().map(|name| format!("{name}: {name}, ")).collect();
        structs +=
            &format!("struct My{number}All {{ {members} }} my{number}f = match over My{number}All within wave\n");
    }
    let scan = |name| {
        format!(
            "fn my_{name}(my_a: {name}, my_b: {name}) -> {name} {{ return my_a; }} operator my_{name} identity {name}() unchecked
             my_scan_{name} = scan inclusive my_{name} over {name} within workgroup 2\n"
        )
    };
    let is_accepted = |statement: &String| {
        !matches!(scangen::compile(statement, &refused_options()), Err(scangen::Error::Program { .. }))
    };
    let functions = names
        .iter()
        .step_by(8)
        .chain(names.iter().filter(|name| ["read", "workgroup", "ret"].contains(&name.as_str())));
    let mut distinct = BTreeSet::new();
    let functions = functions.filter(|name| distinct.insert(name.to_lowercase().replace('_', "")));
    let functions = functions.map(|name| format!("{name} = reduce sum over u32 within wave\n")).filter(is_accepted);
    let base = format!("{BASE} {PLAIN_HASH} my_scan = {FUNCTION}\n");
    let functions: BTreeSet<_> = functions.collect();
    vec![base.clone() + &structs + &["prefix", "total", "ret"].map(scan).concat(), base + &String::from_iter(functions)]
}

#[test]
fn no_name_breaks_a_file_of_wgsl_functions() {
    function_files().iter().for_each(|program| assert_valid_wgsl(&compile(program, Target::Wgsl)));
}

fn kernels() -> impl Iterator<Item = String> {
    let names = &*IDENTIFIERS;
    POSITIONS.into_iter().map(move |position| format!("{} k = {KERNEL}", using(names, position)))
}

mod needs_glslang {
    use super::*;
    use crate::compilers::glslang;

    #[test]
    fn glslang_accepts_every_name() {
        let folder = Folder::new();
        for program in kernels() {
            folder.write("k.glsl", compile(&program, Target::Glsl));
            glslang(&folder, "k.glsl", &["PASS_K"]);
        }
        for program in function_files() {
            let text = compile(&program, Target::Glsl);
            let directives: String =
                text.lines().filter_map(|line| Some(format!("#{}\n", line.strip_prefix("//     #")?))).collect();
            folder.write("user.glsl", format!("#version 450\n{directives}{text}\nvoid main() {{}}\n"));
            glslang(&folder, "user.glsl", &[]);
        }
    }
}

mod needs_slang {
    use super::*;
    use crate::compilers::slang;

    #[test]
    #[ignore = "slow, so scripts/test-platforms runs it"]
    fn slang_accepts_every_name() {
        let folder = Folder::new();
        for program in kernels() {
            folder.write("k.hlsl", compile(&program, Target::Hlsl));
            slang(&folder, "k.hlsl", "k");
        }
        let user = "[numthreads(2, 1, 1)] void my_main() { my_scan((MyPair)0, 0); $ }";
        for (program, call) in
            function_files().iter().zip(["prefix my_it = my_scan_prefix_with_total((prefix)0, 0).prefix;", ""])
        {
            folder.write("user.hlsl", compile(program, Target::Hlsl) + &user.replace('$', call));
            slang(&folder, "user.hlsl", "my_main");
        }
    }
}
