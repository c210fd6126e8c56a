// IEEE binary64 for devices that lack it: rounded to nearest, with subnormals. The linker turns
// each operator, conversion and built-in function on f64 into a call of the `soft_` function of
// its name. The integers here may in turn be emulated.

alias f64 = u64;

// No optimiser can see float arithmetic here.
fn fenced_f64(x: f64) -> f64 { return x; }

fn soft_select_f64(a: f64, b: f64, second: bool) -> f64 { return replaced_if_f64(second, bitcast<u64>(b), a); }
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

// A size as `digits · 2^(exponent - 52)`.
struct Unpacked { digits: u64, exponent: i32 }

fn unpacked(x: f64) -> Unpacked {
    let exponent = max(exponent_f64(x), -1022);
    return Unpacked(magnitude_f64(x) - (u64(u32(exponent + 1022)) << 52u), exponent);
}

// As `unpacked`, with bit 52 of the digits set unless `x` is zero.
fn normalised(x: f64) -> Unpacked {
    var parts = unpacked(x);
    if parts.digits < LEAST_NORMAL_f64 {
        let shift = leading_zeros_u64(parts.digits) - 11u;
        parts = Unpacked(parts.digits << shift, parts.exponent - i32(shift));
    }
    return parts;
}

// The float nearest to `digits · 2^(exponent - 62)`. Bit 62 is set unless the value is zero, and
// bit 0 is sticky.
fn rounded(sign: u64, digits: u64, exponent: i32) -> f64 {
    var kept = digits;
    if exponent < -1022 {
        kept = sticky_shift_u64(digits, u32(-1022 - exponent));
    }
    let nearest = (kept + u64(0x1ffu + ((u32(kept) >> 10u) & 1u))) >> 10u;
    // The leading bit, and any carry out of it, adds itself to the exponent.
    let field = select(u32(max(exponent + 1022, 0)), 0u, digits == 0);
    return bitcast<f64>(sign | select((u64(field) << 52u) + nearest, INFINITY_f64, field > 2045u));
}

// As `rounded`, for any digits below 2^63.
fn levelled(sign: u64, digits: u64, exponent: i32) -> f64 {
    let shift = leading_zeros_u64(digits) - 1u;
    return rounded(sign, digits << shift, exponent - i32(shift));
}

fn soft_add_f64(a: f64, b: f64) -> f64 {
    let ordered = magnitude_f64(a) >= magnitude_f64(b);
    let large = select(b, a, ordered);
    let x = unpacked(large);
    let y = unpacked(select(a, b, ordered));
    let opposed = signbit_f64(a) != signbit_f64(b);
    let term = sticky_shift_u64(y.digits << 9u, u32(x.exponent - y.exponent));
    let sum = (x.digits << 9u) + select(term, u64() - term, opposed);
    let result = levelled(select(sign_bit_f64(large), u64(), opposed & (sum == 0)), sum, x.exponent + 1);
    return select(nan_if_f64(opposed & (sum == 0), large), result, isfinite_f64(large));
}

fn soft_subtract_f64(a: f64, b: f64) -> f64 { return a + negative_f64(b); }

fn soft_multiply_f64(a: f64, b: f64) -> f64 {
    let sign = sign_bit_f64(a) ^ sign_bit_f64(b);
    let x = normalised(a);
    let y = normalised(b);
    let left = x.digits << 11u;
    let right = y.digits << 10u;
    let product = multiply_high_u64(left, right) | u64(left * right != 0);
    let carry = u32(product >> 62u);
    let digits = select(product << 1u, product, carry != 0u);
    let result = rounded(sign, digits, x.exponent + y.exponent + i32(carry));
    let special = nan_if_f64(iszero_f64(smaller_f64(a, b)), larger_f64(a, b));
    return replaced_if_f64(!isfinite_f64(larger_f64(a, b)), sign | bitcast<u64>(special), result);
}

fn soft_divide_f64(a: f64, b: f64) -> f64 {
    let sign = sign_bit_f64(a) ^ sign_bit_f64(b);
    let x = normalised(a);
    let y = normalised(b);
    let below = u32(x.digits < y.digits);
    let division = long_division_u64(x.digits << below, y.digits, 53u);
    let digits = (division.quotient << 9u) | u64(division.rest != 0);
    var result = rounded(sign, digits, x.exponent - y.exponent - i32(below));
    let infinite = isinf_f64(a) | iszero_f64(b);
    let vanishes = iszero_f64(a) | isinf_f64(b);
    result = replaced_if_f64(infinite | vanishes, sign | select(u64(), INFINITY_f64, infinite), result);
    return nan_if_f64((infinite & vanishes) | !comparable_f64(a, b), result);
}

// The whole root of `digits · 2^54`, 17 bits at a time from an f32's 20. Each remainder is small,
// so it is right even though the squares wrap.
fn soft_sqrt_f64(x: f64) -> f64 {
    let parts = normalised(x);
    let digits = parts.digits << u32(parts.exponent & 1);
    var root = u64(u32(sqrt(roughly_u64(digits)) * 0x1p-7f) - 2u);
    var rest = (digits >> 14u) - root * root;
    for (var shift = 20u; shift <= 54u; shift += 34u) {
        let digit = roughly_u64(rest) / roughly_u64(root) * 0x1p16f;
        root = (root << 17u) + u64(u32(digit)) - 3;
        rest = (digits << shift) - root * root;
    }
    for (var tries = 0; tries < 6 && rest > root + root; tries++) {
        rest -= root + root + 1;
        root += 1;
    }
    let result = rounded(u64(), (root << 9u) | u64(rest != 0), parts.exponent >> 1u);
    return nan_if_f64(nan_or_negative_f64(x), select(result, x, iszero_f64(x) | isinf_f64(x)));
}

fn soft_f64_from_bool(x: bool) -> f64 { return select(f64(), f64(1), x); }
fn soft_f64_from_u32(x: u32) -> f64 { return levelled(u64(), u64(x) << 31u, 31); }
fn soft_f64_from_i32(x: i32) -> f64 { return negated_if_f64(x < 0, f64(u32(abs(x)))); }
fn soft_f64_from_i64(x: i64) -> f64 { return negated_if_f64(x < 0, f64(u64(abs_i64(x)))); }

fn soft_f64_from_u64(x: u64) -> f64 {
    let spill = u32(x >> 63u);
    return levelled(u64(), sticky_shift_u64(x, spill), 62 + i32(spill));
}

fn soft_f64_from_f32(x: f32) -> f64 {
    let exponent = max(exponent_f32(x), -126);
    let digits = u64(magnitude_f32(x) - (u32(exponent + 126) << 23u)) << 39u;
    let result = levelled(u64(sign_bit_f32(x)) << 32u, digits, select(1024, exponent, isfinite_f32(x)));
    return nan_if_f64(isnan_f32(x), result);
}

fn soft_f32_from_f64(x: f64) -> f32 {
    let parts = unpacked(x);
    let kept = u32(sticky_shift_u64(parts.digits, 27u + u32(max(-126 - parts.exponent, 0))));
    let nearest = (kept + 1u + ((kept >> 2u) & 1u)) >> 2u;
    let size = min((u32(clamp(parts.exponent + 126, 0, 254)) << 23u) + nearest, INFINITY_f32);
    return nan_if_f32(isnan_f64(x), negated_if_f32(signbit_f64(x), bitcast<f32>(size)));
}

// The conversions to integers need a value that fits.
fn soft_u64_from_f64(x: f64) -> u64 {
    let parts = unpacked(x);
    return select((parts.digits << 11u) >> u32(63 - parts.exponent), u64(), parts.exponent < 0);
}

fn soft_i64_from_f64(x: f64) -> i64 { return negated_if_i64(signbit_f64(x), i64(u64(x))); }
fn soft_u32_from_f64(x: f64) -> u32 { return u32(u64(x)); }
fn soft_i32_from_f64(x: f64) -> i32 { return i32(i64(x)); }
