// i64 and u64 for devices that lack them. The linker turns each operator, conversion and built-in
// function on those types into a call of the `soft_` function of its name.

struct Pair { low: u32, high: u32 }
alias u64 = Pair;
alias i64 = Pair;

fn decode_u64(words: vec2u) -> u64 { return Pair(words.x, words.y); }
fn encode_u64(x: u64) -> vec2u { return vec2u(x.low, x.high); }

fn soft_u32_from_T(x: Pair) -> u32 { return x.low; }
fn soft_i32_from_T(x: Pair) -> i32 { return i32(x.low); }
fn soft_u64_from_T(x: T) -> Pair { return Pair(u32(x), 0u); }
fn soft_u64_from_i32(x: i32) -> Pair { return u64_from_i32(x); }
fn soft_u64_from_i64(x: Pair) -> Pair { return x; }
fn soft_i64_from_T(x: T) -> i64 { return bitcast<i64>(u64(x)); }

fn soft_u64_from_f32(x: f32) -> Pair {
    let high = trunc(x * 0x1p-32f);
    return Pair(u32(x - high * 0x1p32f), u32(high));
}

fn soft_i64_from_f32(x: f32) -> i64 { return negated_if_i64(x < 0.0, i64(u64(abs(x)))); }

// Thirty bits and a sticky one round as the whole would.
fn soft_f32_from_u64(x: u64) -> f32 {
    let shift = 33u - min(leading_zeros_u64(x), 33u);
    return f32(i32(sticky_shift_words(encode_u64(x), shift).x)) * power_of_two_f32(i32(shift));
}

fn soft_f32_from_i64(x: i64) -> f32 { return negated_if_f32(x < 0, f32(u64(abs_i64(x)))); }

fn soft_select_T(a: Pair, b: Pair, second: bool) -> Pair {
    return Pair(select(a.low, b.low, second), select(a.high, b.high, second));
}

fn soft_and_T(a: Pair, b: Pair) -> Pair { return Pair(a.low & b.low, a.high & b.high); }
fn soft_or_T(a: Pair, b: Pair) -> Pair { return Pair(a.low | b.low, a.high | b.high); }
fn soft_xor_T(a: Pair, b: Pair) -> Pair { return Pair(a.low ^ b.low, a.high ^ b.high); }
fn soft_invert_T(x: Pair) -> Pair { return Pair(~x.low, ~x.high); }

fn soft_equal_T(a: Pair, b: Pair) -> bool { return (a.low == b.low) & (a.high == b.high); }
fn soft_less_u64(a: Pair, b: Pair) -> bool { return select(a.high < b.high, a.low < b.low, a.high == b.high); }

fn soft_less_i64(a: Pair, b: Pair) -> bool {
    return select(i32(a.high) < i32(b.high), a.low < b.low, a.high == b.high);
}

fn soft_less_equal_T(a: T, b: T) -> bool { return !(b < a); }

fn soft_add_T(a: Pair, b: Pair) -> Pair {
    let low = a.low + b.low;
    return Pair(low, a.high + b.high + u32(low < a.low));
}

fn soft_subtract_T(a: Pair, b: Pair) -> Pair {
    return Pair(a.low - b.low, a.high - b.high - u32(a.low < b.low));
}

fn soft_negative_T(x: T) -> T { return T() - x; }

fn soft_multiply_T(a: Pair, b: Pair) -> Pair {
    return Pair(a.low * b.low, multiply_high_u32(a.low, b.low) + a.low * b.high + a.high * b.low);
}

// As in WGSL, a count is taken modulo the width, and a / 0 is a.
fn soft_left_shift_T(x: Pair, count: u32) -> Pair {
    let words = left_shift_words(vec2u(x.low, x.high), count & 63u);
    return Pair(words.x, words.y);
}

fn soft_right_shift_u64(x: Pair, count: u32) -> Pair {
    let near = select(vec2u(x.low, x.high), vec2u(x.high, 0u), (count & 32u) != 0u);
    let by = count & 31u;
    return Pair((near.x >> by) | ((near.y << 1u) << (31u - by)), near.y >> by);
}

fn soft_right_shift_i64(x: i64, count: u32) -> i64 {
    let sign = select(u64(), ~u64(), x < 0);
    return i64(((u64(x) ^ sign) >> count) ^ sign);
}

fn soft_divide_u64(a: u64, b: u64) -> u64 {
    if b == 0 { return a; }
    var quotient = u64();
    var rest = a;
    for (var bit = i32(leading_zeros_u64(b)) - i32(leading_zeros_u64(a)); bit >= 0; bit--) {
        let part = b << u32(bit);
        quotient = (quotient << 1u) | u64(part <= rest);
        rest -= select(u64(), part, part <= rest);
    }
    return quotient;
}

fn soft_divide_i64(a: i64, b: i64) -> i64 {
    return negated_if_i64((a < 0) != (b < 0), i64(u64(abs_i64(a)) / u64(abs_i64(b))));
}
