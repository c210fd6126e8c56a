// Functions written once for all dtypes, with `T` as the type. These are right for integers; the
// folders beside this file say where floats and complex numbers differ.

const BITS_i32 = 32u;
const BITS_u32 = 32u;
const BITS_i64 = 64u;
const BITS_u64 = 64u;

fn decode_T(bits: u32) -> T { return bitcast<T>(bits); }
fn encode_T(x: T) -> u32 { return bitcast<u32>(x); }

fn decode_u64(words: vec2u) -> u64 { return (u64(words.y) << 32u) | u64(words.x); }
fn encode_u64(x: u64) -> vec2u { return vec2u(u32(x), u32(x >> 32u)); }
fn decode_i64(words: vec2u) -> i64 { return bitcast<i64>(decode_u64(words)); }
fn encode_i64(x: i64) -> vec2u { return encode_u64(bitcast<u64>(x)); }

fn bool_from_T(x: T) -> bool { return x != T(); }
fn i32_from_T(x: T) -> i32 { return i32(x); }
fn u32_from_T(x: T) -> u32 { return u32(x); }
fn i64_from_T(x: T) -> i64 { return i64(x); }
fn u64_from_T(x: T) -> u64 { return u64(x); }
// naga would extend by the sign of the wider type.
fn i64_from_u32(x: u32) -> i64 { return i64(u64(x)); }
// Mesa 22 orders `i64(x)` wrongly against a constant, so the high word is written out.
fn u64_from_i32(x: i32) -> u64 { return decode_u64(vec2u(u32(x), u32(x >> 31u))); }
fn i64_from_i32(x: i32) -> i64 { return bitcast<i64>(u64_from_i32(x)); }
// Unfenced, a cast there and back would vanish, and a product with `false` would swallow a NaN.
fn f32_from_T(x: T) -> f32 { return fenced_f32(f32(x)); }
fn f64_from_T(x: T) -> f64 { return fenced_f64(f64(x)); }
fn c64_from_T(x: T) -> c64 { return c64(f32_from_T(x), fenced_f32(0.0)); }
fn c128_from_T(x: T) -> c128 { return c128(f64_from_T(x), fenced_f64(0.0)); }

fn where_T(condition: bool, a: T, b: T) -> T { return select(b, a, condition); }

fn add_T(a: T, b: T) -> T { return a + b; }
fn subtract_T(a: T, b: T) -> T { return a - b; }
fn multiply_T(a: T, b: T) -> T { return a * b; }
fn fma_T(a: T, b: T, c: T) -> T { return add_T(multiply_T(a, b), c); }
// A step of a matrix product.
fn accumulate_T(sum: T, a: T, b: T) -> T { return add_T(sum, multiply_T(a, b)); }
fn accumulate_f32(sum: f32, a: f32, b: f32) -> f32 { return fma(a, b, sum); }
fn negative_T(x: T) -> T { return T() - x; }
fn positive_T(x: T) -> T { return x; }
fn abs_T(x: T) -> T { return select(x, T() - x, x < T()); }
// The difference has 32 bits, because RADV in Mesa 26.1 crashes on a 64-bit one when `x` is a widened `u32`.
fn sign_T(x: T) -> T { return T(i32(x > T()) - i32(x < T())); }
fn square_T(x: T) -> T { return multiply_T(x, x); }
fn maximum_T(a: T, b: T) -> T { return max(a, b); }
fn minimum_T(a: T, b: T) -> T { return min(a, b); }
fn clip_T(x: T, low: T, high: T) -> T { return minimum_T(maximum_T(x, low), high); }

// The neutral elements of a minimum and a maximum, for custom kernels.
fn highest_T() -> T { return ~lowest_T(); }
fn lowest_T() -> T { return T(); }
fn lowest_i32() -> i32 { return bitcast<i32>(SIGN_f32); }
fn lowest_i64() -> i64 { return bitcast<i64>(SIGN_f64); }

fn real_T(x: T) -> T { return x; }
fn imag_T(x: T) -> T { return T(); }
fn conj_T(x: T) -> T { return x; }

// WGSL rounds toward zero, and defines a / 0 as a.
fn floor_divide_T(a: T, b: T) -> T {
    let quotient = a / b;
    let rounded_up = (quotient * b != a) & ((a < T()) != (b < T()));
    return select(quotient - T(rounded_up), T(), b == T());
}

// Only custom kernels divide integers by this name.
fn divide_T(a: T, b: T) -> T { return floor_divide_T(a, b); }

fn remainder_T(a: T, b: T) -> T {
    return select(a - floor_divide_T(a, b) * b, T(), b == T());
}

// A negative power is zero unless the base is 1 or -1, and then only its parity matters.
fn pow_T(base: T, exponent: T) -> T {
    var result = T(1);
    var power = base;
    for (var bits = select(exponent, exponent & 1, exponent < T()); bits != T(); bits >>= 1u) {
        result *= select(T(1), power, (bits & 1) == 1);
        power *= power;
    }
    return select(result, T(), (exponent < T()) & (abs_T(base) != 1));
}

fn floor_T(x: T) -> T { return x; }
fn ceil_T(x: T) -> T { return x; }
fn round_T(x: T) -> T { return x; }
fn trunc_T(x: T) -> T { return x; }

fn equal_T(a: T, b: T) -> bool { return a == b; }
fn not_equal_T(a: T, b: T) -> bool { return !equal_T(a, b); }
fn less_T(a: T, b: T) -> bool { return a < b; }
fn less_equal_T(a: T, b: T) -> bool { return a <= b; }
fn greater_T(a: T, b: T) -> bool { return less_T(b, a); }
fn greater_equal_T(a: T, b: T) -> bool { return less_equal_T(b, a); }
// The order of a sort.
fn precedes_T(a: T, b: T) -> bool { return less_T(a, b); }
fn isnan_T(x: T) -> bool { return false; }
fn isinf_T(x: T) -> bool { return false; }
fn isfinite_T(x: T) -> bool { return true; }

fn bitwise_and_T(a: T, b: T) -> T { return a & b; }
fn bitwise_or_T(a: T, b: T) -> T { return a | b; }
fn bitwise_xor_T(a: T, b: T) -> T { return a ^ b; }
fn bitwise_invert_T(x: T) -> T { return ~x; }

// WGSL takes a shift count modulo the width, where NumPy shifts everything out.
fn shifts_out_T(count: T) -> bool { return (count & ~T(BITS_T - 1u)) != T(); }

fn bitwise_left_shift_T(x: T, count: T) -> T {
    return select(x << u32(count), T(), shifts_out_T(count));
}

fn bitwise_right_shift_T(x: T, count: T) -> T {
    return select(x >> u32(count), (x >> (BITS_T - 1u)) >> 1u, shifts_out_T(count));
}
