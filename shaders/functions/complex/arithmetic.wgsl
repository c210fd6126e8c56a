// The arithmetic of complex numbers. `C` is c64 or c128, and `F` is the type of its parts.

struct c64 { re: f32, im: f32 }
struct c128 { re: f64, im: f64 }

fn decode_c64(words: vec2u) -> c64 { return c64(decode_f32(words.x), decode_f32(words.y)); }
fn encode_c64(z: c64) -> vec2u { return vec2u(encode_f32(z.re), encode_f32(z.im)); }
fn decode_c128(words: vec4u) -> c128 { return c128(decode_f64(words.xy), decode_f64(words.zw)); }
fn encode_c128(z: c128) -> vec4u { return vec4u(encode_f64(z.re), encode_f64(z.im)); }

// A cast to a real type drops the imaginary part.
fn bool_from_C(z: C) -> bool { return !iszero_F(larger_F(z.re, z.im)); }
fn i32_from_C(z: C) -> i32 { return i32_from_F(z.re); }
fn u32_from_C(z: C) -> u32 { return u32_from_F(z.re); }
fn i64_from_C(z: C) -> i64 { return i64_from_F(z.re); }
fn u64_from_C(z: C) -> u64 { return u64_from_F(z.re); }
fn f32_from_C(z: C) -> f32 { return f32_from_F(z.re); }
fn f64_from_C(z: C) -> f64 { return f64_from_F(z.re); }
fn c64_from_C(z: C) -> c64 { return c64(f32_from_F(z.re), f32_from_F(z.im)); }
fn c128_from_C(z: C) -> c128 { return c128(f64_from_F(z.re), f64_from_F(z.im)); }

fn complex_F(re: F, im: F) -> C { return C(re, im); }

// An angle of zero gives a real number, even for an infinite size.
fn polar_F(size: F, angle: F) -> C {
    let point = circular_F(angle);
    return C(size * point.cos, select(size * point.sin, point.sin, iszero_F(point.sin)));
}

fn real_C(z: C) -> F { return z.re; }
fn imag_C(z: C) -> F { return z.im; }
fn abs_C(z: C) -> F { return hypot_F(z.re, z.im); }
fn angle_C(z: C) -> F { return atan2_F(z.im, z.re); }

fn where_C(condition: bool, a: C, b: C) -> C {
    return C(select(b.re, a.re, condition), select(b.im, a.im, condition));
}

fn conj_C(z: C) -> C { return C(z.re, negative_F(z.im)); }
fn negative_C(z: C) -> C { return C(negative_F(z.re), negative_F(z.im)); }
fn times_i_C(z: C) -> C { return C(negative_F(z.im), z.re); }
fn over_i_C(z: C) -> C { return C(z.im, negative_F(z.re)); }
fn times_real_C(z: C, factor: F) -> C { return C(z.re * factor, z.im * factor); }
fn round_C(z: C) -> C { return C(round_F(z.re), round_F(z.im)); }

fn add_C(a: C, b: C) -> C { return C(add_F(a.re, b.re), add_F(a.im, b.im)); }
fn subtract_C(a: C, b: C) -> C { return C(subtract_F(a.re, b.re), subtract_F(a.im, b.im)); }
fn multiply_C(a: C, b: C) -> C { return C(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }

fn chain_C(a: C, b: C) -> C {
    let vanishes = (iszero_F(a.re) & iszero_F(a.im)) | (iszero_F(b.re) & iszero_F(b.im));
    return where_C(vanishes, C(), multiply_C(a, b));
}

// Smith's method, which squares nothing. Both numbers are turned so that the divisor's real part
// leads.
fn divide_C(dividend: C, divisor: C) -> C {
    let turn = magnitude_F(divisor.im) > magnitude_F(divisor.re);
    let a = where_C(turn, over_i_C(dividend), dividend);
    let b = where_C(turn, over_i_C(divisor), divisor);
    let slope = fenced_F(select(divide_F(b.im, b.re), F(), iszero_F(b.im)));
    let size = select(b.re + b.im * slope, F(), iszero_F(b.re));
    return C(divide_F(a.re + a.im * slope, size), divide_F(a.im - a.re * slope, size));
}

fn reciprocal_C(z: C) -> C { return divide_C(C(1.0, 0.0), z); }

// A size over 2^level, where the quotient is below 2. One too small to be normal becomes zero.
fn levelled_F(size: Split_F, level: i32) -> F {
    return size.fraction * power_of_two_F(max(size.exponent - level, -BIAS_F));
}

// The parts are scaled by their bits, so that subnormal and huge ones keep their ratio.
fn sign_C(z: C) -> C {
    let re = split_F(z.re);
    let im = split_F(z.im);
    let level = max(re.exponent, im.exponent);
    let x = levelled_F(re, level);
    let y = levelled_F(im, level);
    let size = root_F(x * x + y * y);
    let nan = isnan_C(z) | (isinf_F(z.re) & isinf_F(z.im));
    let on_axis = isinf_C(z) | iszero_F(smaller_F(z.re, z.im));
    let steep = magnitude_F(z.im) > magnitude_F(z.re);
    let unit = where_C(on_axis, where_C(steep, C(0.0, 1.0), C(1.0, 0.0)), C(divide_F(x, size), divide_F(y, size)));
    let signed_unit = C(nan_if_F(nan, copysign_F(unit.re, z.re)), nan_if_F(nan, copysign_F(unit.im, z.im)));
    return where_C(bool_from_C(z), signed_unit, C());
}

fn isnan_C(z: C) -> bool { return isnan_F(z.re) | isnan_F(z.im); }
fn isinf_C(z: C) -> bool { return isinf_F(z.re) | isinf_F(z.im); }
fn isfinite_C(z: C) -> bool { return isfinite_F(z.re) & isfinite_F(z.im); }

fn equal_C(a: C, b: C) -> bool { return equal_F(a.re, b.re) & equal_F(a.im, b.im); }

// NumPy orders by the real part, and then by the imaginary.
fn less_C(a: C, b: C) -> bool {
    let before = less_F(a.re, b.re) & comparable_F(a.im, b.im);
    return before | (equal_F(a.re, b.re) & less_F(a.im, b.im));
}

// NumPy sorts by which parts are NaN, then by the real part, and then by the imaginary part.
fn precedes_C(a: C, b: C) -> bool {
    let class_a = 2 * i32(isnan_F(a.re)) + i32(isnan_F(a.im));
    let class_b = 2 * i32(isnan_F(b.re)) + i32(isnan_F(b.im));
    let by_parts = precedes_F(a.re, b.re) | (!precedes_F(b.re, a.re) & precedes_F(a.im, b.im));
    return select(class_a < class_b, by_parts, class_a == class_b);
}

fn less_equal_C(a: C, b: C) -> bool { return less_C(a, b) | equal_C(a, b); }
fn highest_C() -> C { return C(highest_F(), highest_F()); }
fn lowest_C() -> C { return C(lowest_F(), lowest_F()); }
fn maximum_C(a: C, b: C) -> C { return where_C(isnan_C(a) | less_equal_C(b, a), a, b); }
fn minimum_C(a: C, b: C) -> C { return where_C(isnan_C(a) | less_equal_C(a, b), a, b); }
