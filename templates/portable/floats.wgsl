// Functions of floats that naga's HLSL gets wrong, or that other languages define for fewer arguments than WGSL.

// `T` is `f32` or `f16`. WGSL promises nothing for a subnormal, an infinity or a NaN.
fn binary_exponent(value: T) -> i32 {
    let biased = i32((bitcast<u32>(f32(value)) >> 23u) & 0xffu);
    return select(biased - 126, 0, biased == 0 || biased == 255);
}

// `T` is `f32` or `f16`. The power of two is in two factors, since it may be out of range where the product isn't.
fn scale_by_power_of_two(value: T, exponent: i32) -> T {
    let bounded = min(max(exponent, -252), 254);
    let first = bounded >> 1u;
    let partly = f32(value) * bitcast<f32>(u32(first + 127) << 23u);
    return T(partly * bitcast<f32>(u32(bounded - first + 127) << 23u));
}

// The bits of an `f64` would need 64-bit integers, which are another feature.
fn double_exponent(value: f64) -> i32 {
    var rest = abs(value);
    if !(rest > 0.0 && rest <= 1.7976931348623157e308) {
        return 0;
    }
    var exponent = 0;
    for (; rest >= 0x1p32; rest *= 0x1p-32) { exponent += 32; }
    for (; rest < 0x1p-32; rest *= 0x1p32) { exponent -= 32; }
    for (; rest >= 1.0; rest *= 0.5) { exponent++; }
    for (; rest < 0.5; rest *= 2.0) { exponent--; }
    return exponent;
}

fn scale_double(value: f64, exponent: i32) -> f64 {
    var scaled = value;
    var left = min(max(exponent, -2100), 2100);
    for (; left > 31; left -= 31) { scaled *= 0x1p31; }
    for (; left < 0; left += 31) { scaled *= 0x1p-31; }
    return scaled * f64(1u << u32(left));
}

// The edges may be in either order.
fn smooth_step(start: T, end: T, value: T) -> T {
    let way = saturate((value - start) / (end - start));
    return way * way * (T(3) - T(2) * way);
}
