//! The stand-in for Metal's library: that it computes what WGSL means, and catches what it is meant to.

use bytemuck::{cast_slice, pod_collect_to_vec};

use crate::routes::{Call, Route, metal};
use crate::support::Folder;

/// What the expressions below may use. `x` is from 0 to 15.
const OPERANDS: &str = "
    let a = vec4f(0.11, 0.37, -0.52, 0.83) * (f32(x) + 1.0) / 16.0;
    let b = vec4f(1.5, 2.25, 3.5, 7.0) + f32(x);
    let u = vec4u(0x9e3779b9u, 1u, 0u, 0xfffffff1u) * x;
    let i = bitcast<vec4i>(u);
    var h = vec4h(a);
    let wide = vec4<u64>(u) * 0x100000003lu;
    let long = vec4<i64>(i) * 70001li;
    let m = mat4x4f(a, b, a.wzyx * b, b.yxwz + a.zzxy);
    let held = Held(b.xyz, 2.0);";

/// Each gives four floats, which may differ in their rounding.
const FLOATS: &str = "
    acos(a) + asin(a) + atan(a) + atanh(a) + asinh(a) + acosh(b) + atan2(a, b)
    cos(b) + 2 * sin(b) + tan(a) + cosh(a) + 2 * sinh(a) + tanh(a)
    exp(a) + 2 * exp2(a) + log(b) + 2 * log2(b) + pow(b, a) + sqrt(b) + inverseSqrt(b)
    ceil(a * b) + 3 * floor(a * b) + 9 * round(b) + 27 * trunc(a * b) + fract(a * b)
    abs(a) + sign(a) + saturate(a * b) + min(a, b) + max(a, a.yzwx) + clamp(b, a, b.yxxy)
    fma(a, b, a) + mix(a, b, a) + mix(a, b, 0.25) + step(a, a.wzyx) + smoothstep(a - 1, b, a * b)
    radians(b) + degrees(a) + b % a.wwww + quantizeToF16(a) - (-b)
    modf(a * b).fract + 2 * modf(a * b).whole + frexp(b).fract + vec4f(frexp(b).exp) + ldexp(a, vec4(1, -2, 3, 0))
    vec4(dot(a, b), length(a), distance(a, b), distance(a.x, b.y))
    normalize(a) + reflect(a, b) + refract(a, normalize(b), 0.5) + refract(a, a, 9.0) + faceForward(a, b, a)
    vec4(cross(a.xyz, held.packed) + held.packed * held.after - min(held.packed, a.zyx), held.packed[x % 3])
    m * a + b * m + (m * m)[x % 4] + (m + m * 3.0 - 0.5 * m)[1] + transpose(m)[2]
    vec4(determinant(m), determinant(mat3x3(a.xyz, b.xyz, b.wzx)), determinant(mat2x2(a.xy, b.xy)), m[x % 4][x / 4])
    vec4(mat3x2(a.xy, b.xy, a.zw) * b.xyz, a.xyz * transpose(mat3x2(a.xy, b.xy, a.zw)))
    unpack4x8snorm(u.x) + 3 * unpack4x8unorm(u.x) + vec4(unpack2x16snorm(u.x), unpack2x16unorm(u.x))
    vec4(unpack2x16float(u.x & 0xbfffbfffu), f32(u.x), f32(long.x))
    vec4f(h * 0.5h + h) + vec4f(abs(h)) + vec4f(select(h, -h, h > vec4(0.25h))) + vec4f(floor(h * 8h))
    vec4f(mat2x2f(mat2x2h(h.xy, h.zw))[1], vec2f(mat2x2h(h.xy, h.zw) * vec2(1h, 0h)))";

/// Each gives four integers or booleans, which must be exact.
const INTEGERS: &str = "
    u / u.yzwx + u % u.yzwx * 3 + (u & u.wzyx) + (u | u.wzyx) * 5 + (u ^ ~u.yyww)
    i / i.yzwx + i % i.yzwx * 3 + abs(i) + sign(i) - i.wzyx + -i * 7
    (u << vec4(x)) + (u >> u) + vec4u(i >> vec4(x * 2))
    min(i, i.yzwx) + max(i, i.wzyx) * 3 + clamp(i, vec4(-9), vec4(9)) + dot(i, i)
    countOneBits(i) + countLeadingZeros(i) * 64 + countTrailingZeros(i) * 4096 + reverseBits(i)
    firstLeadingBit(i) + firstTrailingBit(i) * 64 + vec4i(firstLeadingBit(u)) * 4096
    extractBits(u, x * 2, 9u) + vec4u(extractBits(i, 3u, x * 2)) + insertBits(u, u.wzyx, x, x * 2)
    vec4(pack4x8snorm(a), pack4x8unorm(a), pack2x16snorm(a.zw), pack2x16unorm(a.zw))
    vec4(pack4xI8(i), pack4xU8(u), pack4xI8Clamp(i), pack4xU8Clamp(u))
    vec4(pack2x16float(b.xy), bitcast<u32>(vec2h(b.zw)), dot4U8Packed(u.x, u.w), u32(dot4I8Packed(u.x, u.w)))
    unpack4xU8(u.x) + vec4u(unpack4xI8(u.x)) * 256
    vec4i(a * b * 9.0) + vec4i(vec4u(b)) + vec4i(h * 9h) + vec4i(vec4<i64>(b))
    (a < a.yzwx) | !(u >= u.yzwx) & (i != i.wzyx)
    vec4(any(u == vec4(1u)), all(i <= vec4(9)), any(vec4<bool>(u)), bool(x))
    (wide * wide + (wide >> vec4(x * 4))) / 0x10001lu + wide % 77lu + max(wide, wide.wzyx)
    (long * long >> vec4(33u)) + long / 7li + abs(long) + min(long, long.wzyx)";

const SAMPLES: usize = 16;

/// Pairs each expression with the components that the stand-in and the simulator give for it.
fn evaluate(route: Route, expressions: &'static str, to_words: &str) -> Vec<(&'static str, u32, u32)> {
    let expressions: Vec<_> = expressions.trim().lines().collect();
    let case = |(index, expression)| format!("case {index}u {{ return {to_words}({expression}); }}\n");
    let cases: String = expressions.iter().enumerate().map(case).collect();
    let program = format!(
        "struct Held {{ packed: vec3f, after: f32 }}
        fn evaluate(sample: u32) -> vec4u {{
            let x = sample % {SAMPLES};
            {OPERANDS}
            switch sample / {SAMPLES} {{ {cases} default {{ return vec4u(); }} }}
        }}
        values = reduce sum over vec4u map evaluate rows workgroup 4"
    );
    let samples: Vec<_> = (0..(expressions.len() * SAMPLES) as u32).collect();
    let call = Call::new(samples.len() as u64).with("input", cast_slice(&samples));
    let found = route.run(&program, &[call]).unwrap_or_else(|failure| panic!("{failure}"));

    let folder = Folder::new();
    folder.write("in.bin", cast_slice(&samples));
    folder.scangen(&["run", "-e", &program, "--wave=32", "--width=1", "--input=in.bin", "-o", "out.bin"]).succeeds();
    let [found, expected] = [&found[0]["output"], &folder.bytes("out.bin")].map(|bytes| pod_collect_to_vec(bytes));
    assert_eq!([found.len(), expected.len()], [samples.len() * 4; 2]);
    (0..found.len()).map(|word| (expressions[word / 4 / SAMPLES], found[word], expected[word])).collect()
}

#[test]
fn its_floats_agree_with_the_simulator() {
    for (expression, found, expected) in evaluate(Route::WgpuMetal, FLOATS, "bitcast<vec4u>") {
        let [found, expected] = [found, expected].map(f32::from_bits);
        assert!((found - expected).abs() <= 1e-4 * expected.abs().max(1.0), "{expression}: {found}, not {expected}");
    }
}

#[test]
fn its_integers_agree_with_the_simulator() {
    for (expression, found, expected) in evaluate(Route::WgpuMetal, INTEGERS, "vec4u") {
        assert_eq!(found, expected, "{expression}");
    }
}

/// Runs a kernel with this body, in the place of a scan of 64 words.
fn failure_of(body: &str) -> String {
    let scan = Route::Metal.compile("k = scan inclusive sum over u32 workgroup 64").unwrap();
    let msl = format!(
        "#include <metal_stdlib>
        struct Last {{ uint words[1]; }};
        kernel void k(
          uint index [[thread_index_in_threadgroup]]
        , device Last& output [[buffer(1)]]\n) {{ {body} }}"
    );
    let shader = metal::compile(&msl, "k", &[]).unwrap();
    metal::run(&scan.job(&[Call::new(64)]), &[shader]).expect_err(body)
}

#[test]
fn it_catches_an_index_past_an_arrays_declared_size() {
    assert!(failure_of("output.words[index] = 1;").contains("index 1 out of bounds"));
}

#[test]
fn it_catches_an_access_past_a_buffers_end() {
    assert!(failure_of("(&output)[index + 1].words[0] = 1;").contains("SEGV"));
}

#[test]
fn it_catches_a_barrier_that_some_threads_skip() {
    let body = "if (index > 0) metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);";
    assert!(failure_of(body).contains("only some threads reached a barrier"));
}
