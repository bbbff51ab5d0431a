// Functions of floats that naga's HLSL gets wrong, or that other languages define for fewer arguments than WGSL.

// `T` is `f32` or `f16`. WGSL promises nothing for a subnormal, an infinity or a NaN.
fn binary_exponent(value: T) -> i32 {
    let biased = i32((bitcast<u32>(f32(value)) >> 23u) & 0xffu);
    return select(biased - 126, 0, biased == 0 || biased == 255);
}

// `T` is `f32` or `f16`. This works on bits, because drivers regroup products, and the power of two may be out of range.
fn scale_by_power_of_two(value: T, exponent: i32) -> T {
    let bits = bitcast<u32>(f32(value));
    let biased = (bits >> 23u) & 0xffu;
    let digits = (bits & 0x7fffffu) | (min(biased, 1u) << 23u);
    let zeros = 23u - firstLeadingBit(digits | 1u);
    let normalised = digits << zeros;
    let scaled = i32(max(biased, 1u)) - i32(zeros) + min(max(exponent, -300), 300);
    // A subnormal result is rounded to even.
    let lost = u32(min(max(1 - scaled, 1), 25));
    let subnormal = (normalised + (1u << (lost - 1u)) - 1u + ((normalised >> lost) & 1u)) >> lost;
    let normal = min((u32(min(max(scaled, 1), 255) - 1) << 23u) + normalised, 0x7f800000u);
    let result = (bits & 0x80000000u) | select(normal, subnormal, scaled < 1);
    return T(bitcast<f32>(select(result, bits, (digits == 0u) | (biased == 255u))));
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
