// IEEE binary64 for devices that lack it: rounded to nearest, with subnormals. The linker turns
// each operator, conversion and built-in function on f64 into a call of the `soft_` function of
// its name. The integers here may in turn be emulated.

alias f64 = u64;

// No optimiser can see float arithmetic here.
fn fenced_f64(x: f64) -> f64 { return x; }
fn distinct_f64(x: f64) -> f64 { return x; }

fn soft_select_f64(a: f64, b: f64, second: bool) -> f64 { return select(bitcast<u64>(a), bitcast<u64>(b), second); }
fn soft_negative_f64(x: f64) -> f64 { return negative_f64(x); }
fn soft_abs_f64(x: f64) -> f64 { return abs_f64(x); }
fn soft_equal_f64(a: f64, b: f64) -> bool { return equal_f64(a, b); }
fn soft_less_f64(a: f64, b: f64) -> bool { return less_f64(a, b); }
fn soft_less_equal_f64(a: f64, b: f64) -> bool { return less_equal_f64(a, b); }

// The generic functions below serve the emulated integers too, which never come without this file.
fn soft_not_equal_T(a: T, b: T) -> bool { return !(a == b); }
fn soft_greater_T(a: T, b: T) -> bool { return b < a; }
fn soft_greater_equal_T(a: T, b: T) -> bool { return b <= a; }
fn soft_min_T(a: T, b: T) -> T { return select(a, b, b < a); }
fn soft_max_T(a: T, b: T) -> T { return select(a, b, a < b); }
fn soft_clamp_T(x: T, low: T, high: T) -> T { return min(max(x, low), high); }
fn negated_if_i64(condition: bool, x: i64) -> i64 { return select(x, -x, condition); }

// The product of two numbers of 53 bits, less its lowest 43 bits, which are sticky. With digits of
// 14 bits, no column of the long multiplication overflows.
fn sticky_product_words(a: vec2u, b: vec2u) -> vec2u {
    let x = vec4u(a.x, a.x >> 14u, (a.x >> 28u) | (a.y << 4u), a.y >> 10u) & vec4u(0x3fffu);
    let y = vec4u(b.x, b.x >> 14u, (b.x >> 28u) | (b.y << 4u), b.y >> 10u) & vec4u(0x3fffu);
    let c0 = x.x * y.x;
    let c1 = x.x * y.y + x.y * y.x + (c0 >> 14u);
    let c2 = x.x * y.z + x.y * y.y + x.z * y.x + (c1 >> 14u);
    let c3 = x.x * y.w + x.y * y.z + x.z * y.y + x.w * y.x + (c2 >> 14u);
    let c4 = x.y * y.w + x.z * y.z + x.w * y.y + (c3 >> 14u);
    let c5 = x.z * y.w + x.w * y.z + (c4 >> 14u);
    let lost = ((c0 | c1 | c2) & 0x3fffu) | (c3 & 1u);
    let low = ((c3 & 0x3fffu) >> 1u) | ((c4 & 0x3fffu) << 13u) | (c5 << 27u);
    return vec2u(low | min(lost, 1u), ((x.w * y.w) << 9u) + (c5 >> 5u));
}

// Two floats, of which the first is no smaller in size.
fn by_size_words(a: vec2u, b: vec2u) -> vec4u {
    let swapped = less_words(vec2u(a.x, a.y & ~SIGN_f32), vec2u(b.x, b.y & ~SIGN_f32));
    return select(vec4u(a, b), vec4u(b, a), swapped);
}

// As `packed`, for any digits below 2^63.
fn levelled(sign: u32, digits: vec2u, exponent: i32) -> vec2u {
    let shift = min(leading_zeros_words(digits) - 1u, u32(exponent + 1022));
    return packed(sign, left_shift_words(digits, shift), exponent - i32(shift));
}

fn soft_add_f64(a: f64, b: f64) -> f64 {
    let both = by_size_words(encode_u64(a), encode_u64(b));
    let x = unpacked(both.xy);
    let y = unpacked(both.zw);
    let opposed = i32(both.y ^ both.w) < 0;
    let large = left_shift_words(x.digits, 9u);
    let small = sticky_shift_words(left_shift_words(y.digits, 9u), u32(x.exponent - y.exponent));
    let term = select(small, vec2u(0u - small.x, 0u - small.y - min(small.x, 1u)), opposed);
    let sum = large + term + vec2u(0u, u32(large.x + term.x < term.x));
    let cancels = opposed & ((sum.x | sum.y) == 0u);
    let result = levelled(select(both.y, 0u, cancels), sum, x.exponent + 1);
    return decode_u64(select(result, select(both.xy, NAN_WORDS, cancels), x.exponent > 1023));
}

fn soft_subtract_f64(a: f64, b: f64) -> f64 { return a + negative_f64(b); }

fn soft_multiply_f64(a: f64, b: f64) -> f64 {
    let both = by_size_words(encode_u64(a), encode_u64(b));
    let sign = (both.y ^ both.w) & SIGN_f32;
    // If even the larger factor is subnormal, the product vanishes whatever its digits.
    let x = unpacked(both.xy);
    let y = normalised(both.zw);
    let product = sticky_product_words(x.digits, y.digits);
    let carry = product.y >> 30u;
    let digits = select((product << vec2u(1u)) | vec2u(0u, product.x >> 31u), product, carry != 0u);
    let result = rounded(sign, digits, x.exponent + y.exponent + i32(carry));
    let special = select(vec2u(both.x, both.y & ~SIGN_f32), NAN_WORDS, y.digits.y == 0u);
    return decode_u64(select(result, special | vec2u(0u, sign), x.exponent > 1023));
}

fn soft_f64_from_bool(x: bool) -> f64 { return select(f64(), f64(1), x); }
fn soft_f64_from_u32(x: u32) -> f64 { return decode_u64(levelled(0u, vec2u(x, 0u), 62)); }
fn soft_f64_from_i32(x: i32) -> f64 { return negated_if_f64(x < 0, f64(u32(abs(x)))); }
fn soft_f64_from_i64(x: i64) -> f64 { return negated_if_f64(x < 0, f64(u64(abs_i64(x)))); }

fn soft_f64_from_u64(x: u64) -> f64 {
    let spill = u32(x >> 63u);
    return decode_u64(levelled(0u, sticky_shift_words(encode_u64(x), spill), 62 + i32(spill)));
}

fn soft_f64_from_f32(x: f32) -> f64 {
    let exponent = max(exponent_f32(x), -126);
    let digits = vec2u(0u, (magnitude_f32(x) - (u32(exponent + 126) << 23u)) << 7u);
    let result = levelled(sign_bit_f32(x), digits, select(1024, exponent, isfinite_f32(x)));
    return nan_if_f64(isnan_f32(x), decode_f64(result));
}

fn soft_f32_from_f64(x: f64) -> f32 {
    let parts = unpacked(encode_u64(x));
    let kept = sticky_shift_words(parts.digits, 27u + u32(max(-126 - parts.exponent, 0))).x;
    let nearest = (kept + 1u + ((kept >> 2u) & 1u)) >> 2u;
    let size = min((u32(clamp(parts.exponent + 126, 0, 254)) << 23u) + nearest, INFINITY_f32);
    return nan_if_f32(isnan_f64(x), negated_if_f32(signbit_f64(x), bitcast<f32>(size)));
}

// The conversions to integers need a value that fits.
fn soft_u64_from_f64(x: f64) -> u64 {
    let parts = unpacked(encode_u64(x));
    return select((decode_u64(parts.digits) << 11u) >> u32(63 - parts.exponent), u64(), parts.exponent < 0);
}

fn soft_i64_from_f64(x: f64) -> i64 { return negated_if_i64(signbit_f64(x), i64(u64(x))); }
fn soft_u32_from_f64(x: f64) -> u32 { return u32(u64(x)); }
fn soft_i32_from_f64(x: f64) -> i32 { return i32(i64(x)); }
