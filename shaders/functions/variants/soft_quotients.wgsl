// Quotients and square roots of f64, correctly rounded, from integers and estimates in f32. They are
// part of the emulation, and every GPU with native f64 takes them too: Vulkan asks of its f64 only
// the accuracy of f32, and Mesa multiplies by the reciprocal, so that 49 / 49 is not 1, 1e308 / 1e308
// is 0 and 1 / NaN is 0. The library writes `/` only for small terms whose limits are handled apart.

fn divide_f64(a: f64, b: f64) -> f64 { return soft_divide_f64(a, b); }
fn root_f64(x: f64) -> f64 { return soft_sqrt_f64(x); }

const INFINITY_WORDS = vec2u(0u, 0x7ff00000u);
const NAN_WORDS = vec2u(0u, 0x7ff80000u);

// Drivers inline every call, and a formula may hold hundreds of operations. So the functions below work
// on pairs of words, low word first, where an operator on u64 may be a call of its own.

fn less_words(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn isnan_words(x: vec2u) -> bool { return ((x.y & ~SIGN_f32) | min(x.x, 1u)) > INFINITY_WORDS.y; }

fn left_shift_words(x: vec2u, count: u32) -> vec2u {
    let near = select(x, vec2u(0u, x.x), count >= 32u);
    let by = count & 31u;
    return vec2u(near.x << by, (near.y << by) | ((near.x >> 1u) >> (31u - by)));
}

// Shifts right by any count, and sets the lowest bit if a one was lost, so that rounding is right.
fn sticky_shift_words(x: vec2u, count: u32) -> vec2u {
    let near = select(vec3u(0u, x), vec3u(x, 0u), count >= 32u);
    let by = min(count, 63u) & 31u;
    let lost = near.x | ((near.y << 1u) << (31u - by));
    return vec2u((near.y >> by) | ((near.z << 1u) << (31u - by)) | min(lost, 1u), near.z >> by);
}

// A size as `digits · 2^(exponent - 52)`.
struct Unpacked { digits: vec2u, exponent: i32 }

fn unpacked(x: vec2u) -> Unpacked {
    let high = x.y & ~SIGN_f32;
    let field = max(high >> 20u, 1u) - 1u;
    return Unpacked(vec2u(x.x, high - (field << 20u)), i32(field) - 1022);
}

// As `unpacked`, with bit 52 of the digits set unless `x` is zero.
fn normalised(x: vec2u) -> Unpacked {
    let parts = unpacked(x);
    let shift = leading_zeros_words(parts.digits) - 11u;
    return Unpacked(left_shift_words(parts.digits, shift), parts.exponent - i32(shift));
}

// The float nearest to `digits · 2^(exponent - 62)`, with the top bit of `sign`. Bit 0 is sticky.
// Bit 62 is set, unless the value is zero or the exponent is the least, -1022.
fn packed(sign: u32, digits: vec2u, exponent: i32) -> vec2u {
    let low = digits.x + 0x1ffu + ((digits.x >> 10u) & 1u);
    let high = digits.y + u32(low < digits.x);
    // The leading bit, and any carry out of it, adds itself to the exponent.
    let field = select(u32(exponent + 1022), 0u, digits.y == 0u);
    let size = vec2u((low >> 10u) | (high << 22u), (high >> 10u) + (field << 20u));
    return select(size, INFINITY_WORDS, field > 2045u) | vec2u(0u, sign & SIGN_f32);
}

// As `packed`, for any exponent.
fn rounded(sign: u32, digits: vec2u, exponent: i32) -> vec2u {
    let raised = max(exponent, -1022);
    return packed(sign, sticky_shift_words(digits, u32(raised - exponent)), raised);
}

// A step of long division: the new rest, and 14 more bits of the quotient. Their estimate is a little
// low, so the rest stays within 0 and twice the divisor, and is right even though its terms wrap.
fn division_step_words(rest: vec2u, divisor: vec2u, inverse: f32) -> vec3u {
    let digit = u32(i32(max(f32(i32(rest.y)) * inverse - 0.4, 0.0)));
    let carry = (digit * (divisor.x >> 16u) + ((digit * (divisor.x & 0xffffu)) >> 16u)) >> 16u;
    let product = vec2u(digit * divisor.x, digit * divisor.y + carry);
    let shifted = vec2u(rest.x << 14u, (rest.y << 14u) | (rest.x >> 18u));
    return vec3u(shifted - product - vec2u(0u, u32(shifted.x < product.x)), digit);
}

// `a / b · 2^62` with bit 0 sticky, where `b` has 53 bits and the quotient is from 1 up to 2.
fn sticky_quotient_words(a: vec2u, b: vec2u) -> vec2u {
    let inverse = 16384.0 / f32(i32(b.y));
    let first = division_step_words(a, b, inverse);
    let second = division_step_words(first.xy, b, inverse);
    let third = division_step_words(second.xy, b, inverse);
    let last = division_step_words(third.xy, b, inverse);
    let short = !less_words(last.xy, b);
    let low = (third.z << 14u) + last.z + u32(short);
    let lost = any(last.xy != select(vec2u(), b, short));
    return vec2u((low << 6u) | u32(lost), (first.z << 16u) + (second.z << 2u) + (low >> 26u));
}

fn soft_divide_f64(a: f64, b: f64) -> f64 {
    let top = encode_f64(a);
    let bottom = encode_f64(b);
    let sign = (top.y ^ bottom.y) & SIGN_f32;
    let x = normalised(top);
    let y = normalised(bottom);
    let below = u32(less_words(x.digits, y.digits));
    let digits = sticky_quotient_words(left_shift_words(x.digits, below), y.digits);
    let result = rounded(sign, digits, x.exponent - y.exponent - i32(below));
    let infinite = (x.exponent > 1023) | (y.digits.y == 0u);
    let vanishes = (x.digits.y == 0u) | (y.exponent > 1023);
    let special = vec2u(0u, sign | select(0u, INFINITY_WORDS.y, infinite));
    let invalid = (infinite & vanishes) | isnan_words(top) | isnan_words(bottom);
    return decode_f64(select(select(result, special, infinite | vanishes), NAN_WORDS, invalid));
}

// The whole root of `digits · 2^54`, 17 bits at a time from an f32's 20. Each remainder is small,
// so it is right even though the squares wrap.
fn soft_sqrt_f64(x: f64) -> f64 {
    let parts = normalised(encode_f64(x));
    let digits = decode_u64(parts.digits) << u32(parts.exponent & 1);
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
    let result = decode_f64(packed(0u, encode_u64((root << 9u) | u64(rest != 0)), parts.exponent >> 1u));
    return nan_if_f64(nan_or_negative_f64(x), select(result, x, iszero_f64(x) | isinf_f64(x)));
}
