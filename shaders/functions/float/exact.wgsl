// The exact functions of floats. `F` is f32 or f64, and `U` and `I` are the integers of its size.
//
// A WGSL compiler may assume that there is no NaN or infinity, and may flush subnormals, so
// whatever classifies or compares works on the integer bits.

const FRACTION_BITS_f32 = 23u;
const FRACTION_BITS_f64 = 52u;
const BIAS_f32 = 127i;
const BIAS_f64 = 1023i;

// The bit patterns of floats' parts and special values.
const SIGN_f32 = 0x80000000u;
const SIGN_f64 = 0x8000000000000000lu;
const LEAST_NORMAL_f32 = 0x00800000u;
const LEAST_NORMAL_f64 = 0x0010000000000000lu;
const INFINITY_f32 = 0x7f800000u;
const INFINITY_f64 = 0x7ff0000000000000lu;
const NAN_f32 = 0x7fc00000u;
const NAN_f64 = 0x7ff8000000000000lu;

fn decode_f64(words: vec2u) -> f64 { return bitcast<f64>(decode_u64(words)); }
fn encode_f64(x: f64) -> vec2u { return encode_u64(bitcast<u64>(x)); }

fn magnitude_F(x: F) -> U { return bitcast<U>(x) & ~SIGN_F; }
fn sign_bit_F(x: F) -> U { return bitcast<U>(x) & SIGN_F; }
fn exponent_F(x: F) -> i32 { return i32(magnitude_F(x) >> FRACTION_BITS_F) - BIAS_F; }
// The significand of a normal number, as an integer.
fn digits_F(x: F) -> U { return (bitcast<U>(x) & (LEAST_NORMAL_F - 1)) | LEAST_NORMAL_F; }

// `x`, or the float with these bits. A constant NaN or infinity would not compile.
fn replaced_if_F(condition: bool, bits: U, x: F) -> F {
    return bitcast<F>(select(bitcast<U>(x), bits, condition));
}

fn nan_if_F(condition: bool, x: F) -> F { return replaced_if_F(condition, NAN_F, x); }

// The magnitude of `x`, or else the first of zero, NaN and infinity whose condition holds.
fn size_or_special_F(zero: bool, nan: bool, infinite: bool, x: F) -> F {
    let nonzero = select(select(magnitude_F(x), INFINITY_F, infinite), NAN_F, nan);
    return bitcast<F>(select(nonzero, U(), zero));
}

fn highest_F() -> F { return replaced_if_F(true, INFINITY_F, 0.0); }
fn lowest_F() -> F { return replaced_if_F(true, INFINITY_F | SIGN_F, 0.0); }

fn isnan_F(x: F) -> bool { return magnitude_F(x) > INFINITY_F; }
fn isinf_F(x: F) -> bool { return magnitude_F(x) == INFINITY_F; }
fn isfinite_F(x: F) -> bool { return magnitude_F(x) < INFINITY_F; }
fn iszero_F(x: F) -> bool { return magnitude_F(x) == 0; }
fn signbit_F(x: F) -> bool { return bitcast<I>(x) < 0; }
// A product of the chain rule, in which zero times anything is zero, even an infinity or a NaN.
fn chain_F(a: F, b: F) -> F { return select(multiply_F(a, b), F(), iszero_F(a) | iszero_F(b)); }

fn nan_or_negative_F(x: F) -> bool { return (bitcast<U>(x) > INFINITY_F) & !iszero_F(x); }

// An integer that sorts as `x` does, with both zeros at 0. The integer means nothing for NaN.
fn signed_magnitude_F(x: F) -> I {
    let size = bitcast<I>(magnitude_F(x));
    return select(size, -size, signbit_F(x));
}

fn order_key_F(x: F) -> I { return select(signed_magnitude_F(x), I(~SIGN_F), isnan_F(x)); }
fn precedes_F(a: F, b: F) -> bool { return order_key_F(a) < order_key_F(b); }

fn comparable_F(a: F, b: F) -> bool { return max(magnitude_F(a), magnitude_F(b)) <= INFINITY_F; }

fn equal_F(a: F, b: F) -> bool {
    return comparable_F(a, b) & (signed_magnitude_F(a) == signed_magnitude_F(b));
}

fn less_F(a: F, b: F) -> bool {
    return comparable_F(a, b) & (signed_magnitude_F(a) < signed_magnitude_F(b));
}

fn less_equal_F(a: F, b: F) -> bool {
    return comparable_F(a, b) & (signed_magnitude_F(a) <= signed_magnitude_F(b));
}

fn maximum_F(a: F, b: F) -> F { return replaced_if_F(isnan_F(b) | less_F(a, b), bitcast<U>(b), a); }
fn minimum_F(a: F, b: F) -> F { return replaced_if_F(isnan_F(b) | less_F(b, a), bitcast<U>(b), a); }

// The larger and the smaller magnitude. NaN is larger than everything.
fn larger_F(a: F, b: F) -> F { return bitcast<F>(max(magnitude_F(a), magnitude_F(b))); }
fn smaller_F(a: F, b: F) -> F { return bitcast<F>(min(magnitude_F(a), magnitude_F(b))); }

fn negated_if_F(condition: bool, x: F) -> F {
    return bitcast<F>(bitcast<U>(x) ^ select(U(), SIGN_F, condition));
}

// Unfenced, x + -x would be 0 even for infinity.
fn negative_F(x: F) -> F { return fenced_F(negated_if_F(true, x)); }
fn abs_F(x: F) -> F { return bitcast<F>(magnitude_F(x)); }
fn copysign_F(x: F, sign: F) -> F { return bitcast<F>(magnitude_F(x) | sign_bit_F(sign)); }
fn sign_F(x: F) -> F { return nan_if_F(isnan_F(x), select(copysign_F(1.0, x), F(), iszero_F(x))); }

fn nextafter_F(x: F, toward: F) -> F {
    let outward = less_F(x, toward) != signbit_F(x);
    let moved = bitcast<F>(bitcast<U>(x) + select(~U(), U(1), outward));
    let next = replaced_if_F(iszero_F(x), sign_bit_F(toward) | 1, moved);
    return nan_if_F(!comparable_F(x, toward), replaced_if_F(equal_F(x, toward), bitcast<U>(toward), next));
}

// 2^exponent, for a normal exponent.
fn power_of_two_F(exponent: i32) -> F {
    return bitcast<F>(U(u32(exponent + BIAS_F)) << FRACTION_BITS_F);
}

// x · 2^exponent, for up to twice a normal exponent.
fn scaled_F(x: F, exponent: i32) -> F {
    return fenced_F(x * power_of_two_F(exponent >> 1u)) * power_of_two_F(exponent - (exponent >> 1u));
}

// The exponent by which to scale down, so that `x` can be squared.
fn level_F(x: F) -> i32 { return clamp(exponent_F(x), 1 - BIAS_F, BIAS_F - 1); }

// A magnitude as `fraction · 2^exponent`.
struct Split_F { fraction: F, exponent: i32 }

// A subnormal is its bits, as an integer, times the least subnormal. Any other magnitude is returned as
// it is.
fn as_normal_F(size: F) -> Split_F {
    let subnormal = bitcast<U>(size) < LEAST_NORMAL_F;
    let least = 1 - BIAS_F - i32(FRACTION_BITS_F);
    return Split_F(select(size, F(bitcast<I>(size)), subnormal), select(0, least, subnormal));
}

// The magnitude of `x`, with the fraction in [1, 2).
fn split_F(x: F) -> Split_F {
    let normal = as_normal_F(abs_F(x));
    let fraction = digits_F(normal.fraction) | bitcast<U>(F(1));
    return Split_F(bitcast<F>(fraction), exponent_F(normal.fraction) + normal.exponent);
}

fn bool_from_F(x: F) -> bool { return !iszero_F(x); }

fn f64_from_f32(x: f32) -> f64 {
    let subnormal = negated_if_f64(signbit_f32(x), f64(magnitude_f32(x)) * 0x1p-149);
    return select(f64(x), subnormal, magnitude_f32(x) < LEAST_NORMAL_f32);
}

// A device may flush a subnormal result, so such a result is rounded here, from 30 digits and a sticky
// bit.
fn f32_from_f64(x: f64) -> f32 {
    let words = encode_f64(x);
    let exponent = i32((words.y >> 20u) & 0x7ffu) - BIAS_f64;
    let digits = 0x40000000u | ((words.y & 0xfffffu) << 10u) | (words.x >> 22u) | min(words.x << 10u, 1u);
    let shift = u32(clamp(-119 - exponent, 1, 31));
    let nearest = (digits + (1u << (shift - 1u)) - 1u + ((digits >> shift) & 1u)) >> shift;
    let subnormal = select(nearest, 0u, exponent < -150) | (words.y & SIGN_f32);
    return fenced_f32(replaced_if_f32(exponent <= -BIAS_f32, subnormal, f32(x)));
}

// WGSL saturates at the largest integer that is also a float, and leaves NaN undefined. `limit`
// is the exponent from which a value no longer fits.
fn overflows_F(x: F, limit: i32) -> bool { return exponent_F(x) >= limit; }

fn i32_from_F(x: F) -> i32 {
    let end = 0x7fffffff ^ -i32(signbit_F(x));
    return select(select(i32(x), end, overflows_F(x, 31)), 0, isnan_F(x));
}

fn i64_from_F(x: F) -> i64 {
    let end = 0x7fffffffffffffffli ^ -i64(signbit_F(x));
    return select(select(i64(x), end, overflows_F(x, 63)), i64(), isnan_F(x));
}

fn u32_from_F(x: F) -> u32 {
    return select(select(u32(x), ~0u, overflows_F(x, 32)), 0u, nan_or_negative_F(x));
}

fn u64_from_F(x: F) -> u64 {
    return select(select(u64(x), ~u64(), overflows_F(x, 64)), u64(), nan_or_negative_F(x));
}
