// Functions that some target once got wrong. Each `case` comment names the scalars that it needs, and starts the body of
// a function from `x: vec4u` to a `vec4u`. A `declare` comment starts declarations for the cases with those scalars.

// declare Basic
struct Pair { a: u32, b: u32 }
struct Twice { first: array<mat2x2f, 2>, second: array<mat3x2f, 1> }
struct Flagged { is_set: bool, count: u32 }
struct Flat { m: mat2x2f, many: array<mat3x2f, 2>, list: array<u32, 3> }
const FLAT = Flat(mat2x2f(1, 2, 3, 4), array(mat3x2f(), mat3x2f(1, 2, 3, 4, 5, 6)), array(7, 8, 9));
const CORNER = vec2u(3, 4);
const ORIGINS = array(vec4(vec3u(), 1), vec4u());
fn increment(p: ptr<function, u32>) { *p += 1u; }
fn double_matrix(p: ptr<function, mat2x2f>) { *p *= 2.0; }
fn column_of(flat: Flat, at: u32) -> vec2f { let chosen = flat.many[at % 2]; return chosen[at % 3]; }
fn first_digit(number: u32) -> u32 { var y = number; loop { if y < 10u { return y; } y /= 10u; } }
fn first_odd(number: u32) -> u32 { for (var y = number; ; y++) { switch y % 2 { case 0 { break; } default { return y; } } } }
fn never_continues(x: u32) -> u32 { loop { switch x % 2 { case 0 { return 1; } default { return 2; } } continuing { break if x > 3; } } }
fn from_switch(x: vec4u) -> u32 {
    for (var at = 1u; at < 4; at++) { switch x.x & 1 { case 1 {} default { if (x.y & 1) == 0 { return at * 7; } } } }
    return x.z;
}
fn from_one_body(x: vec4u) -> u32 {
    for (var at = 1u; at < 4; at++) {
        switch x.x { default { if (x.w & at) == 1 { break; } if (x.z & at) == 2 { continue; } if (x.y & 1) == 0 { return at; } } }
    }
    return x.z;
}
fn from_deep_inside(x: vec4u, steps: ptr<function, u32>) {
    for (var at = 1u; at < 4; at++) {
        switch (x.x + at) % 3 {
            case 0 { for (var by = 0u; by < x.y % 4; by++) { if (x.z & by) == 2 { return; } *steps += 100; } *steps += 10; }
            case 1 { switch x.w & at { case 1 { if (x.y & 4) == 0 { return; } } default {} } *steps += 1000; }
            default {}
        }
        *steps += 1;
    }
}

// case Basic: names after a variable with a constant first value
let rest = x / x;
var scale = mat2x2f(vec2f(-2), vec2f(1));
let first = x.x + 1;
var sum = first_digit(x.y);
let second = sum;
sum += first_digit(x.w);
return rest + vec4(first, second, sum, u32(scale[1].x));

// case Basic: constant vectors within constant vectors
var joined = vec4(vec2u(), 1, 2);
let zero = vec2u();
let corner = CORNER;
let flat = Flat();
joined.x += x.x;
return joined + vec4(zero, 3, 4) + vec4(vec3(corner, 5), 6) + vec4u(vec4(flat.m[0], flat.m[1])) + ORIGINS[x.y % 2];

// case Basic: a `return` from a `switch` in a loop
var steps = 0u;
from_deep_inside(x, &steps);
return vec4(from_switch(x), from_one_body(x), steps, 0);

// case Basic: `continuing` uses values and a pointer of the body
var i = 0u; var s = 0u; var seen = array(0u, 0u, 0u, 0u);
loop {
    if i >= x.x % 5 { break; }
    let old = i; let slot = &seen[i];
    i += 1u;
    continuing { s += old; *slot += i; break if old == x.y; }
}
return vec4(s, seen[0], seen[1], seen[3]);

// case Basic: one variable of a loop trails another
var earlier = 0u; var later = 0u;
for (var left = x.x % 5; left > 0; left--) { later = later * 3 + earlier; earlier = left; }
return vec4(earlier, later, 0, 0);

// case Basic: calls that become operators
let angle = 1.0 / atanh(f32(x.x % 2) * 0.25 + 0.25);
return vec4(pack4xU8(vec4(x.x, 2u, 3u, 4u)) >> 8u, pack4xU8Clamp(x) * 3, pack4xI8(vec4i(x)) >> 8u, u32(angle));

// case Basic: a dot product of unsigned bytes is unsigned
return vec4(dot4U8Packed(x.x, x.y) % x.z, u32(i32(x.w) % dot4I8Packed(x.y, x.z)), min(dot4U8Packed(x.z, x.w), x.x), 0);

// case Basic: dot products of bytes that share an operand
let word = x.x;
return vec4(dot4U8Packed(word, word), u32(dot4I8Packed(word, word)), dot4U8Packed(word, x.y) + dot4U8Packed(word, x.z), 0);

// case Basic: a `break if` that can't be reached
return vec4(never_continues(x.x), 0, 0, 0);

// case Basic: division by zero, and its overflow
let least = bitcast<i32>(0x80000000u | (x.x & x.y & 1));
return vec4(7u / x.x, 7u % x.y, u32(least / (i32(x.z % 3) - 1)), u32(least % (i32(x.z % 3) - 1)));

// case Basic: long shifts
let far = 33u;
return vec4(1u << x.x, x.y >> x.z, u32(i32(x.w) >> x.x), x.y << far);

// case Basic: the results of frexp and modf are values like any other
var split = frexp(vec2f(x.xy % 1000) - 500.5);
var parts = modf(f32(x.z % 1000) * -0.25);
split.exp.y += 1;
return vec4(vec2u(split.exp), bitcast<u32>(split.fract.x), u32(parts.fract * -4 - parts.whole * 8));

// case Basic: ldexp and frexp beside constants that a driver could regroup them with
let large = frexp(f32(x.y % 9 + 1) * 1e32).fract * 16777216.0;
return vec4(bitcast<u32>(ldexp(f32(x.x % 2) * 0.25, 128)), u32(large) >> 8u, bitcast<u32>(ldexp(-f32(x.z % 99 + 1) * 0x1p100, -200)), 0);

// case Basic: ldexp whose power of two is out of range
return vec4(bitcast<u32>(ldexp(0.5f, 127 + i32(x.x % 2))), 0, 0, 0);

// case Basic: pointers to a field, an element and a matrix
var pair = Pair(x.x, x.y); var flat = FLAT;
increment(&pair.b); increment(&flat.list[x.z % 3]); double_matrix(&flat.m);
return vec4(pair.b, flat.list[1], u32(flat.m[1].x), pair.a);

// case Basic: matrices of two rows in a struct
var flat = Flat(mat2x2f(), FLAT.many, array(1, 2, 3));
flat.m = FLAT.m; flat.m[x.x % 2] = vec2(8.0); flat.m[x.y % 2][x.z % 2] = 9.0;
flat.many[x.x % 2][x.y % 3] = vec2(10.0); flat.many[0][x.z % 3].y = 11.0;
return vec4u(vec4(flat.m * vec2(1.0, 16.0), column_of(flat, x.w)));

// case Basic: stores at a computed index, and abs of a vector
var lists = array(FLAT, FLAT); var v = x; var m = mat3x3f();
lists[x.x & 1].list[(x.y & 1) + 1] = x.z; v[x.y & 3] = 5; m[x.x & 1][(x.z & 1) + 1] = 2.0;
return v + vec4(lists[1].list[2], u32(m[1].z), vec2u(abs(vec2i(x.xy))));

// case Basic: the fraction of a negative value that a compiler can work out
var known = -0.125;
return vec4(u32(fract(known) * 8));

// case Basic: a `let` isn't a constant
let one = 1i; let zero = 0u; let wide = vec2(40u); let large = 0x1p100f;
let hidden = select(0u, u32(large * large > 1.0), x.x == 12345);
return vec4(x.x ^ u32(one << 31u), x.y / zero, (x.zw << wide).x, extractBits(x.w, wide.x, 3u) + hidden);

// case Basic: a vector with a computed component isn't a constant
return vec4(x.xy / vec2(x.z, 0u), x.zw << vec2(33u, x.x));

// case Basic: functions that end in a loop
return vec4(first_digit(x.x), first_odd(x.y), 0, 0);

// case Basic: floats beyond the range of an integer, and the greatest float
let value = f32(x.x % 9) * 0x1p30 - 0x1p32;
return vec4(u32(value), u32(i32(value)), u32(value < 0x1.fffffep127f), u32(value > -0x1.fffffep127f));

// case Basic: abs of a large u32, bounds in the wrong order, and the least snorm
let least = min(unpack4x8snorm(x.x).y, unpack2x16snorm(x.x).x);
return vec4(abs(x.x), clamp(x.x, x.y, x.z), u32(clamp(i32(x.x), i32(x.y), 5)), u32(least < -1.00001));

// case Basic: operators of bools inside a struct or an array
let odd = (x & vec4(1)) == vec4(1);
var flags = array(odd.x & odd.y, odd.y | odd.z, select(odd.x | odd.z, odd.y, odd.w));
var flagged = array(Flagged(odd.x && odd.z, x.y), Flagged(odd.x & odd.w, x.z));
return vec4(u32(flags[x.x % 3]), u32(flags[x.y % 3]), u32(flagged[x.z % 2].is_set), flagged[x.w % 2].count);

// case Basic: two arrays of two-row matrices in a struct, and a struct's vec3 stored in a computed column
let v = vec4f(x & vec4(15));
var twice = Twice(array(mat2x2f(v.xy, v.zw), mat2x2f(v.wz, v.yx)), array(mat3x2f(v.xy, v.zw, v.yz)));
var square = mat3x3f();
square[x.x % 3] = modf(v.xyz * 0.5).whole;
return vec4u(vec4(twice.first[x.y % 2][1], twice.second[0][x.z % 3].y, square[1].z));

// case Half: the exponent of an f16
var both = array(frexp(vec3(f16(x.x % 99))), frexp(vec3(f16(x.y % 99) * 0x1p-12)));
return vec4u(vec4(u32(both[x.z % 2].exp.y * 100 + 2000), vec3u(both[0].fract * 128)));

// case Wide: widening that changes the sign
return vec4(u32(i64(x.x) >> 32u), u32(u64(i32(x.x)) >> 32u), vec2u(vec2<i64>(x.yz) >> vec2(32u)));

// case Wide: floats beyond 32 bits
let value = f32(x.x & 7) * 0x1p60;
return vec4(u32(u64(value)), u32(u64(value) >> 32u), u32(i64(-value)), u32(i64(-value) >> 32u));

// case Wide: the bits of 64-bit integers
let wide = (u64(x.x) << 32u) | u64(x.y);
let found = vec4(countOneBits(wide), firstLeadingBit(wide), countLeadingZeros(wide), u64(firstLeadingBit(i64(wide))));
return vec4u(found) ^ vec4u(found >> vec4(32u));

// case Wide: division of 64-bit integers, and a sign that stays wide
let least = i64(1lu << 63u) | i64(x.x & x.y & 1);
let divisor = i64(x.z % 3) - 1;
return vec4u(vec4(least / divisor, least % divisor, sign(divisor) << 40u, abs(least)) >> vec4(32u));

// case Double: functions of an f64 keep its digits
let value = f64(x.x) * 1024 + f64(x.y % 8) * 0.25 - 0x1p41;
let rounded = vec4(floor(value), ceil(value), round(value), trunc(value));
return vec4u((rounded - value + fract(value) + modf(value).fract + value % 2) * 4 + 64);

// case Double: exponents beyond those of an f32
let value = ldexp(f64(x.x) + 1, i32(x.y % 1800) - 900);
let root = sqrt(value) / value * sqrt(value);
return vec4(u32(frexp(value).exp), u32(frexp(value).fract * 0x1p32), u32(abs(root - 1) < 1e-12), u32(sign(value) + step(value, 0)));
