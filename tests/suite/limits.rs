//! Programs at each limit of `docs/language.md`, and past it.

use scangen::{Options, Target};

use crate::diagnostics::errors;
use crate::support::SUM;

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn with_body(body: &str) -> String {
    format!("fn f(a: u32) -> u32 {{ {body} }}\nreduce sum over u32 map f workgroup 1\n")
}

/// The program compiles at `limit`, to WGSL that can be read again, and is refused beyond.
#[track_caller]
fn holds(limit: usize, cause: &str, program: impl Fn(usize) -> String) {
    let targets = [Target::Wgsl, Target::Spirv, Target::Hlsl, Target::Glsl, Target::Msl];
    let outputs = scangen::compile(&program(limit), &targets.into_iter().fold(Options::new(), Options::target));
    naga::front::wgsl::parse_str(outputs.unwrap()[0].text().unwrap()).unwrap();
    for size in [limit + 1, 10_000] {
        let errors = errors(&program(size));
        assert!(errors.contains(cause), "{size}: {errors:.300}");
    }
}

#[test]
fn brackets() {
    let nested = |open: &str, inner: &str, close: &str, n| open.repeat(n) + inner + &close.repeat(n);
    let cause = "nested too deeply";
    holds(63, cause, |n| with_body(&format!("return {};", nested("abs(", "a", ")", n))));
    holds(63, cause, |n| with_body(&format!("var t = array(0u); return {};", nested("t[", "0", "]", n))));
    holds(63, cause, |n| with_body(&format!("if a == 0 {{}} {} return a;", "else if a == 1 {}".repeat(n - 1))));
    let deepest = format!("return a{};", " + a".repeat(128));
    holds(31, cause, |n| with_body(&(nested("for (var i = 0; i != 1; i++) {", &deepest, "}", n) + "return a;")));
    holds(63, cause, |n| with_body(&(nested("if a > 0 {", &deepest, "}", n) + "return a;")));
    assert!(errors(&format!("reduce sum over {}", "vec2<".repeat(100_000))).contains(cause));
}

#[test]
fn expressions() {
    let cause = "expression is too long";
    holds(128, cause, |n| with_body(&format!("return a{};", " + a".repeat(n))));
    holds(128, cause, |n| with_body(&format!("return {}a;", "~".repeat(n))));
    holds(128, cause, |n| with_body(&format!("let b = a > 0; let c = b{}; return u32(c);", " && b".repeat(n))));
    holds(127, cause, |n| with_body(&format!("let v = vec2(a); return v{}.x;", ".yx".repeat(n))));
    holds(125, cause, |n| with_body(&format!("return a{};", " + array<u32, 1>(a)[0]".repeat(n))));
    holds(63, cause, |n| with_body(&format!("return (a{0}){0} + a;", " + a".repeat(n))));
}

#[test]
fn the_callers_stack_may_be_small() {
    let program = with_body(&format!("return a{};", " + a".repeat(128)));
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    thread.spawn(move || scangen::compile(&program, &Options::new())).unwrap().join().unwrap().unwrap();
}

#[test]
fn long_lists_are_not_deep() {
    let table = each(500, |i| format!("a << {0}, 1 << {0}, ~a + 1, ", i % 30));
    let chains = "if a == 0 {} else if a == 1 {}".repeat(200);
    scangen::compile(&with_body(&format!("{chains} return array<u32, 1500>({table})[a];")), &Options::new()).unwrap();
}

#[test]
fn declarations() {
    let cause = "too many WGSL declarations";
    let chain = |n, link: fn(usize, usize) -> String, last: String| {
        each(n, |i| link(i, i + 1)) + &last + &with_body("return d0(a);")
    };
    holds(1022, cause, |n| chain(n, |i, next| format!("alias d{i} = d{next};\n"), format!("alias d{n} = u32;")));
    holds(1022, cause, |n| {
        let link = |i, next| format!("fn d{i}(a: u32) -> u32 {{ return d{next}(a); }}\n");
        chain(n, link, format!("fn d{n}(a: u32) -> u32 {{ return a; }}"))
    });
}

#[test]
fn types() {
    let refused = |program: String, place: &str, cause: &str| {
        let errors = errors(&(program + "\n" + SUM));
        assert!(errors.contains(place) && errors.contains(cause), "{errors}");
    };
    let structs = |n| each(n, |i| format!("struct S{} {{ a: S{i} }}\n", i + 1)) + "alias S0 = u32;";
    let kernel = "fn f(a: S32, b: S32) -> S32 { return b; } operator f identity S32() unchecked reduce f over S32";
    scangen::compile(&(structs(32) + kernel), &Options::new()).unwrap();
    refused(structs(1000), "struct S33", "32 levels");
    let aliases = each(1000, |i| format!("alias A{} = array<A{i}, 1>;\n", i + 1));
    refused(aliases + "alias A0 = u32;", "alias A33", "32 levels");
    let values = each(1000, |i| format!("let v{} = array(v{i});\n", i + 1));
    refused(format!("fn f(v0: u32) {{ {values} }}"), "let v33", "32 levels");
    let doubled = each(28, |i| format!("struct S{} {{ a: S{i}, b: S{i} }}\n", i + 1));
    refused(doubled + "alias S0 = u32; fn f(s: S28) {}", "struct S15", "the limit is 65536");
}

#[test]
fn constants() {
    let refused = |program: String| assert!(errors(&program).contains("the limit of 4194304 values"), "{program}");
    let eightfold = |n| {
        "const a0 = array(1,1,1,1,1,1,1,1);".to_owned()
            + &each(n, |i| format!("const a{} = array({});", i + 1, format!("a{i},").repeat(8)))
    };
    refused(eightfold(8) + &with_body("let v = a8; return a;"));
    refused(with_body(&(eightfold(8) + "return a;")));
    // Each mention counts.
    refused(eightfold(4) + &with_body(&("_ = a4[0];".repeat(200) + "return a;")));
    scangen::compile(&(eightfold(3) + &with_body("return u32(a3[1][2][3][4]);")), &Options::new()).unwrap();

    let structs = "alias S0 = u32;".to_owned() + &each(28, |i| format!("struct S{} {{ a: S{i}, b: S{i} }}", i + 1));
    let values = each(28, |i| format!("const s{0} = S{0}(s{i}, /* ) */ (s{i}));", i + 1));
    refused(format!("{structs} const s0 = 1u; {values}") + &with_body("return s28.a.b.a;"));
    refused(structs + &with_body("return u32(S28());"));

    // Neither arithmetic nor taking a part makes a constant larger.
    let step = |i| {
        format!("const c{0} = array(c{i}[1] + c{i}[0] * 0, max(c{i}[0], c{i}[1])); const d{0} = d{i} * d{i};", i + 1)
    };
    let chain = "const c0 = array(1u, 2u); const d0 = 1u;".to_owned() + &each(100, step);
    scangen::compile(&(chain + &with_body("return c100[a % 2] + d100;")), &Options::new()).unwrap();
}

#[test]
fn statements() {
    let kernels = |n| each(n, |i| format!("k{i} = reduce sum over i32 init -1\n"));
    assert_eq!(scangen::compile(&kernels(256), &Options::new().kernel("k255")).unwrap().len(), 1);
    assert!(errors(&kernels(257)).contains("too many kernels"));
    let operator = |i| format!("fn g{i}(a: u32, b: u32) -> u32 {{ return a; }} operator g{i} identity 0 unchecked\n");
    holds(256, "too many operators", |n| each(n, operator) + SUM);
}

#[test]
fn text_and_errors() {
    assert!(errors(&with_body(&"_ = a;".repeat(11_000))).contains("function is too long"));
    assert!(errors(&" ".repeat(2 << 20)).contains("1 MiB"));
    assert!(errors(&"? ;".repeat(1000)).ends_with("and 975 more errors"));
}

#[test]
fn a_path_without_a_result_and_a_constant_divisor_of_zero_are_still_refused() {
    for body in [
        "loop { if a > 0 { break; } return a; }",
        "while true { return a; }",
        "loop { continuing { break if a > 0; } }",
    ] {
        assert!(errors(&with_body(body)).contains("every path must end with a `return`"), "{body}");
    }
    assert!(errors(&with_body("let zero = 0u; return a / zero + a / 0;")).contains("zero"));
}
