// Dtypes of one or two bytes compute in a 32-bit type. After each step, `wrap` brings the value
// back into their own range; a float that becomes an integer goes through `saturate` instead.

fn wrap_u8(x: u32) -> u32 { return x & 0xffu; }
fn wrap_u16(x: u32) -> u32 { return x & 0xffffu; }
fn wrap_i8(x: i32) -> i32 { return (x << 24u) >> 24u; }
fn wrap_i16(x: i32) -> i32 { return (x << 16u) >> 16u; }

fn saturate_u8(x: u32) -> u32 { return min(x, 0xffu); }
fn saturate_u16(x: u32) -> u32 { return min(x, 0xffffu); }
fn saturate_i8(x: i32) -> i32 { return clamp(x, -0x80, 0x7f); }
fn saturate_i16(x: i32) -> i32 { return clamp(x, -0x8000, 0x7fff); }

fn decode_u8(bits: u32) -> u32 { return bits; }
fn decode_u16(bits: u32) -> u32 { return bits; }
fn decode_i8(bits: u32) -> i32 { return wrap_i8(i32(bits)); }
fn decode_i16(bits: u32) -> i32 { return wrap_i16(i32(bits)); }

fn encode_u8(x: u32) -> u32 { return x; }
fn encode_u16(x: u32) -> u32 { return x; }
fn encode_i8(x: i32) -> u32 { return wrap_u8(u32(x)); }
fn encode_i16(x: i32) -> u32 { return wrap_u16(u32(x)); }

// WGSL's own f16 conversions may round either way, and leave overflow and subnormals open.

// The amount that turns an f16's exponent into an f32's.
const REBIAS = 112u << 23u;

fn decode_f16(bits: u32) -> f32 {
    let size = bits & 0x7fffu;
    let normal = (size << 13u) + select(REBIAS, 2u * REBIAS, size >= 0x7c00u);
    let subnormal = bitcast<u32>(f32(i32(size)) * 0x1p-24f);
    return bitcast<f32>(select(normal, subnormal, size < 0x400u) | ((bits & 0x8000u) << 16u));
}

// The bits of an f16, for a value that an f16 holds exactly.
fn encode_f16(x: f32) -> u32 {
    let size = magnitude_f32(x);
    let normal = ((size - select(REBIAS, 0u, size >= INFINITY_f32)) >> 13u) & 0x7fffu;
    let subnormal = bitcast<u32>(fenced_f32(abs_f32(x) + 0.5)) & 0x3ffu;
    return select(normal, subnormal, size < 0x38800000u) | (sign_bit_f32(x) >> 16u);
}

// The bits of 65536, the first size that overflows an f16.
const PAST_F16 = 0x47800000u;

// Rounds to an f16. Adding a term 2^13 times as large leaves only the digits of an f16.
fn wrap_f16(x: f32) -> f32 {
    let term = power_of_two_f32(clamp(exponent_f32(x), -14, 16) + 13);
    let size = fenced_f32(abs_f32(x) + term) - term;
    let overflows = bitcast<u32>(size) - PAST_F16 < INFINITY_f32 - PAST_F16;
    return copysign_f32(replaced_if_f32(overflows, INFINITY_f32, size), x);
}

// Rounding to an odd f32 first keeps the second rounding right.
fn f16_from_f64(x: f64) -> f32 {
    let words = encode_f64(x);
    let odd = (words.x & 0xe0000000u) | (min(words.x & 0x1fffffffu, 1u) << 29u);
    return negated_if_f32(signbit_f64(x), wrap_f16(f32(abs_f64(decode_f64(vec2u(odd, words.y))))));
}

fn f16_from_c128(z: c128) -> f32 { return f16_from_f64(z.re); }

fn nextafter_f16(x: f32, toward: f32) -> f32 {
    let next = nextafter_f32(x, toward);
    let outward = magnitude_f32(next) > magnitude_f32(x);
    let size = (encode_f16(x) & 0x7fffu) + select(0xffffffffu, 1u, outward);
    let stays = equal_f32(x, toward) | isnan_f32(next);
    return select(copysign_f32(decode_f16(size), next), next, stays);
}

// A bf16 is the upper half of an f32.
fn decode_bf16(bits: u32) -> f32 { return bitcast<f32>(bits << 16u); }
fn encode_bf16(x: f32) -> u32 { return bitcast<u32>(x) >> 16u; }

// Rounds to a bf16, with ties to even. A NaN is made quiet, since its other digits may all be lost.
fn wrap_bf16(x: f32) -> f32 {
    let bits = bitcast<u32>(x);
    let rounded = select(bits + 0x7fffu + ((bits >> 16u) & 1u), bits | 0x400000u, isnan_f32(x));
    return bitcast<f32>(rounded & 0xffff0000u);
}

// The lower half of the next f32 is 1 for a step away from zero, and all ones for a step toward zero.
fn nextafter_bf16(x: f32, toward: f32) -> f32 {
    let next = bitcast<u32>(nextafter_f32(x, toward));
    return decode_bf16((next >> 16u) + u32((next & 0xffffu) == 1u));
}

fn highest_i8() -> i32 { return 127; }
fn lowest_i8() -> i32 { return -128; }
fn highest_i16() -> i32 { return 32767; }
fn lowest_i16() -> i32 { return -32768; }
fn highest_u8() -> u32 { return 255; }
fn lowest_u8() -> u32 { return 0; }
fn highest_u16() -> u32 { return 65535; }
fn lowest_u16() -> u32 { return 0; }
