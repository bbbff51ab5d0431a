// HLSL has these only for `f32`, and silently narrows an `f64` to that. Every language gets `trunc`, `round` and `%` from here.

fn double_floor(value: f64) -> f64 {
    let size = abs(value);
    if !(size < 0x1p52) {
        return value;
    }
    let high = f64(u32(size * 0x1p-32)) * 0x1p32;
    let whole = high + f64(u32(size - high));
    return select(whole, -select(whole, whole + 1.0, whole < size), value < 0.0);
}

fn double_trunc(value: f64) -> f64 {
    let whole = floor(abs(value));
    return select(whole, -whole, value < 0.0);
}

fn double_ceil(value: f64) -> f64 {
    return -floor(-value);
}

fn double_round(value: f64) -> f64 {
    let below = floor(value);
    let is_odd = floor(below * 0.5) * 2.0 != below;
    return select(below, below + 1.0, value - below > 0.5 || (value - below == 0.5 && is_odd));
}

fn double_remainder(dividend: T, divisor: T) -> T {
    return dividend - divisor * trunc(dividend / divisor);
}

fn double_sign(value: f64) -> f64 {
    return f64(i32(value > 0.0) - i32(value < 0.0));
}

fn double_step(edge: f64, value: f64) -> f64 {
    return select(0.0lf, 1.0lf, edge <= value);
}

fn double_mix(start: f64, end: f64, way: f64) -> f64 {
    return start * (1.0 - way) + end * way;
}

// Each of Newton's steps doubles the digits of the root that `f32` gives.
fn double_sqrt(value: f64) -> f64 {
    if !(value > 0.0 && value <= 1.7976931348623157e308) {
        return f64(sqrt(f32(select(value, -1.0, value < 0.0))));
    }
    var scaled = value;
    var factor = 1.0lf;
    for (; scaled > 0x1p64; scaled *= 0x1p-64) { factor *= 0x1p32; }
    for (; scaled < 0x1p-64; scaled *= 0x1p64) { factor *= 0x1p-32; }
    var root = f64(sqrt(f32(scaled)));
    root = 0.5 * (root + scaled / root);
    root = 0.5 * (root + scaled / root);
    return root * factor;
}

fn double_inverse_sqrt(value: f64) -> f64 {
    return 1.0 / sqrt(value);
}

// In the rest, `T` is a vector of `N` components, or a matrix.

fn double_dot(a: T, b: T) -> f64 {
    let products = a * b;
    var sum = products[0];
    for (var at = 1; at < N; at++) { sum += products[at]; }
    return sum;
}

fn double_cross(a: T, b: T) -> T {
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

fn double_length(vector: T) -> f64 {
    return sqrt(dot(vector, vector));
}

fn double_scalar_length(value: f64) -> f64 {
    return abs(value);
}

fn double_distance(a: T, b: T) -> f64 {
    return length(a - b);
}

fn double_normalize(vector: T) -> T {
    return vector / length(vector);
}

fn double_face_forward(normal: T, incident: T, reference: T) -> T {
    return select(-normal, normal, dot(incident, reference) < 0.0);
}

fn double_reflect(incident: T, normal: T) -> T {
    return incident - 2.0 * dot(normal, incident) * normal;
}

fn double_refract(incident: T, normal: T, ratio: f64) -> T {
    let along = dot(normal, incident);
    let square = 1.0 - ratio * ratio * (1.0 - along * along);
    if square < 0.0 {
        return T();
    }
    return ratio * incident - (ratio * along + sqrt(square)) * normal;
}

fn double_determinant_2(m: T) -> f64 {
    return m[0].x * m[1].y - m[0].y * m[1].x;
}

fn double_determinant_3(m: T) -> f64 {
    return dot(m[0], cross(m[1], m[2]));
}

fn double_determinant_4(m: T) -> f64 {
    let first = m[1].w * m[0].xyz - m[0].w * m[1].xyz;
    let second = m[3].w * m[2].xyz - m[2].w * m[3].xyz;
    return dot(cross(m[0].xyz, m[1].xyz), second) + dot(cross(m[2].xyz, m[3].xyz), first);
}
