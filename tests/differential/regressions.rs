//! The cases of `regressions.wgsl`.

use crate::batch::{Batch, Case, Comparison, Scalars};

pub const NEED_REWRITING: &str = "need_rewriting";

/// Those for which a route has the scalars.
pub fn batches(kinds: &[Scalars]) -> Vec<Batch> {
    // In the company of any other `f16`, this wouldn't show its fault.
    let cases = vec![Case { body: "return vec4(u32(f16(x.x % 2048)));".into(), comparison: Comparison::Exact }];
    let alone = Batch { name: "one_conversion".into(), scalars: Scalars::Half, declarations: String::new(), cases };
    kinds
        .iter()
        .map(|&scalars| batch(scalars))
        .chain([need_rewriting()])
        .chain(kinds.contains(&Scalars::Half).then_some(alone))
        .collect()
}

/// These can't run as they are written. WGSL forbids two pointers into one variable, and constant bounds in the wrong
/// order, though naga doesn't. Mesa crashes at a product of transposes.
fn need_rewriting() -> Batch {
    let declarations = "
        struct Pair { a: u32, b: u32 }
        fn swap_and_add(a: ptr<function, u32>, b: ptr<function, u32>) { let old = *a; *a = *b; *b = old; *a += 1u; }
        fn pass_on(pair: ptr<function, Pair>, part: ptr<function, u32>) { swap_and_add(&(*pair).a, part); }";
    let forbidden = "
        var list = array(x.x, x.y); var pair = Pair(x.z, x.w);
        swap_and_add(&list[x.z & 1], &list[x.w & 1]); pass_on(&pair, &pair.a); pass_on(&pair, &pair.b);
        return vec4(list[0], list[1], pair.a, pair.b) + clamp(x.x, 5u, 1u);";
    let transposes = "
        let v = vec4f(x & vec4(15));
        let product = transpose(mat3x2f(v.xy, v.zw, v.yz)) * transpose(mat2x4f(v, v.wxzy));
        return vec4u(vec4(product[0].xz, product[3].yz));";
    let cases = [forbidden, transposes].map(|body| Case { body: body.into(), comparison: Comparison::Exact }).into();
    Batch { name: NEED_REWRITING.into(), scalars: Scalars::Basic, declarations: declarations.into(), cases }
}

/// The cases that need just these scalars.
fn batch(scalars: Scalars) -> Batch {
    let (mut declarations, mut cases) = (String::new(), Vec::new());
    let text = include_str!("regressions.wgsl").replace("\n// declare ", "\n// case declare ");
    for section in text.split("\n// case ").skip(1) {
        let (title, text) = section.split_once('\n').unwrap();
        if title == format!("declare {scalars:?}") {
            declarations += text;
        } else if title.starts_with(&format!("{scalars:?}:")) {
            cases.push(Case { body: format!("// {title}\n{}", text.trim()), comparison: Comparison::Exact });
        }
    }
    Batch { name: format!("regressions_{scalars:?}"), scalars, declarations, cases }
}
