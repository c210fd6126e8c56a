// The exact functions of f32. A WGSL compiler may assume that there is no NaN or infinity, and
// may flush subnormals, so whatever classifies or compares works on the integer bits.

const SIGN_BIT = 0x80000000u;
const INFINITY_BITS = 0x7f800000u;
const NAN_BITS = 0x7fc00000u;

fn magnitude_bits(x: f32) -> u32 { return bitcast<u32>(x) & ~SIGN_BIT; }
fn sign_bit(x: f32) -> u32 { return bitcast<u32>(x) & SIGN_BIT; }

// `x`, or the float with these bits. A constant NaN or infinity would not compile.
fn replaced_if(condition: bool, bits: u32, x: f32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(x), bits, condition));
}

fn isnan_f32(x: f32) -> bool { return magnitude_bits(x) > INFINITY_BITS; }
fn isinf_f32(x: f32) -> bool { return magnitude_bits(x) == INFINITY_BITS; }
fn isfinite_f32(x: f32) -> bool { return magnitude_bits(x) < INFINITY_BITS; }

// An integer that sorts as `x` does, with both zeros at 0. It means nothing for NaN.
fn signed_magnitude(x: f32) -> i32 {
    let magnitude = i32(magnitude_bits(x));
    return select(magnitude, -magnitude, bitcast<i32>(x) < 0);
}

fn order_key_f32(x: f32) -> i32 { return select(signed_magnitude(x), 0x7fffffff, isnan_f32(x)); }

fn comparable(a: f32, b: f32) -> bool {
    return max(magnitude_bits(a), magnitude_bits(b)) <= INFINITY_BITS;
}

fn equal_f32(a: f32, b: f32) -> bool {
    return comparable(a, b) & (signed_magnitude(a) == signed_magnitude(b));
}

fn less_f32(a: f32, b: f32) -> bool {
    return comparable(a, b) & (signed_magnitude(a) < signed_magnitude(b));
}

fn less_equal_f32(a: f32, b: f32) -> bool {
    return comparable(a, b) & (signed_magnitude(a) <= signed_magnitude(b));
}

fn maximum_f32(a: f32, b: f32) -> f32 {
    return replaced_if(isnan_f32(b) | less_f32(a, b), bitcast<u32>(b), a);
}

fn minimum_f32(a: f32, b: f32) -> f32 {
    return replaced_if(isnan_f32(b) | less_f32(b, a), bitcast<u32>(b), a);
}

fn negative_f32(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ SIGN_BIT); }
fn abs_f32(x: f32) -> f32 { return bitcast<f32>(magnitude_bits(x)); }

fn sign_f32(x: f32) -> f32 {
    return replaced_if(isnan_f32(x), NAN_BITS, f32(sign(signed_magnitude(x))));
}

fn floor_f32(x: f32) -> f32 { return floor(x); }
fn ceil_f32(x: f32) -> f32 { return ceil(x); }
fn round_f32(x: f32) -> f32 { return round(x); }
fn trunc_f32(x: f32) -> f32 { return trunc(x); }

fn bool_from_f32(x: f32) -> bool { return magnitude_bits(x) != 0u; }

// WGSL saturates at the largest integer that is also a float, and leaves NaN undefined.
fn i32_from_f32(x: f32) -> i32 {
    return select(select(i32(x), 0x7fffffff, x >= 2147483648.0), 0, isnan_f32(x));
}

fn u32_from_f32(x: f32) -> u32 {
    return select(select(u32(x), 0xffffffffu, x >= 4294967296.0), 0u, isnan_f32(x));
}
