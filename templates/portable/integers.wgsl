// Each function here stands alone, and is made for the types that a program uses it with. `T` is the type of the first
// argument. The built-in functions that it calls may be replaced in turn.

// WGSL divides by one where the quotient has no value.
fn unsigned_divisor(dividend: T, divisor: T) -> T {
    return select(divisor, T(1), divisor == T(0));
}

fn signed_divisor(dividend: T, divisor: T) -> T {
    let overflows = (dividend == T(-2147483648)) & (divisor == T(-1));
    return select(divisor, T(1), (divisor == T(0)) | overflows);
}

// Other languages promise nothing if the bounds are in the wrong order.
fn ordered_clamp(value: T, low: T, high: T) -> T {
    return min(max(value, low), high);
}

// The rest stand for instructions that need an optional feature of Vulkan.

fn pack_bytes(bytes: T) -> u32 {
    let parts = (vec4<u32>(bytes) & vec4(0xffu)) << vec4(0u, 8u, 16u, 24u);
    return parts.x | parts.y | parts.z | parts.w;
}

fn pack_clamped_signed_bytes(bytes: vec4<i32>) -> u32 {
    return pack4xI8(min(max(bytes, vec4(-128)), vec4(127)));
}

fn pack_clamped_bytes(bytes: vec4<u32>) -> u32 {
    return pack4xU8(min(bytes, vec4(255u)));
}

fn unpack_signed_bytes(word: u32) -> vec4<i32> {
    return vec4<i32>(vec4(word) << vec4(24u, 16u, 8u, 0u)) >> vec4(24u);
}

fn unpack_bytes(word: u32) -> vec4<u32> {
    return (vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(0xffu);
}

fn dot_signed_bytes(a: u32, b: u32) -> i32 {
    return dot(unpack4xI8(a), unpack4xI8(b));
}

fn dot_bytes(a: u32, b: u32) -> u32 {
    return dot(unpack4xU8(a), unpack4xU8(b));
}
