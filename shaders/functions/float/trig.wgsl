// The circular functions and their inverses.

// A size as a whole number of quarter turns, and a rest of at most an eighth of a turn.
struct Angle_F { quarters: u32, rest: F }

// Below these angles, a count of quarter turns is short enough to multiply the parts of π/2 exactly.
const MODEST_ANGLE_f32 = 2048.0;
const MODEST_ANGLE_f64 = 524288.0;

// Cody and Waite's reduction.
fn modest_angle_F(x: F) -> Angle_F {
    let count = nearest_whole_F(x * TWO_OVER_PI);
    let quarters = count.float;
    let most = fenced_F(fenced_F(x - quarters * HALF_PI_F[0]) - quarters * HALF_PI_F[1]);
    let third = quarters * HALF_PI_F[2];
    let high = fenced_F(most - third);
    let low = fenced_F(fenced_F(most - high) - third) - quarters * HALF_PI_F[3];
    return Angle_F(u32(count.int), high + fenced_F(low));
}

// Three integers' worth of the bits of 2/π, from the nth bit of the table on.
fn two_over_pi_window_F(start: u32) -> array<U, 3> {
    var table = TWO_OVER_PI_BITS_F;
    var window = array<U, 3>();
    for (var bit = 0u; bit < 3u * BITS_U; bit += 32u) {
        let at = (start + bit) / 32u;
        let word = (table[at] << (start % 32u)) | ((table[at + 1u] >> 1u) >> (31u - start % 32u));
        window[bit / BITS_U] = ((window[bit / BITS_U] << 16u) << 16u) | U(word);
    }
    return window;
}

// Payne and Hanek's reduction: x · 2/π in fixed point, from only those bits of 2/π that do not
// give whole turns. The table starts with 64 zeros.
fn huge_angle_F(x: F) -> Angle_F {
    let digits = digits_F(x);
    let window = two_over_pi_window_F(u32(exponent_F(x) + 62) - FRACTION_BITS_F);
    let carried = multiply_high_U(digits, window[2]);
    let low = digits * window[1] + carried;
    let high = digits * window[0] + multiply_high_U(digits, window[1]) + U(low < carried);

    // The top two bits count quarters. From half a quarter on, the rest is measured backward.
    let backward = bitcast<I>(high << 2u) < 0;
    let flip = select(U(), ~U(), backward);
    let upper = ((high << 2u) | (low >> (BITS_U - 2u))) ^ flip;
    let zeros = min(leading_zeros_U(upper), BITS_U - 1u);
    let normal = (upper << zeros) | ((((low << 2u) ^ flip) >> 1u) >> (BITS_U - 1u - zeros));
    let radians = bitcast<I>(multiply_high_U(normal, QUARTER_PI_BITS_F) >> 1u);
    let rest = F(radians) * power_of_two_F(2 - i32(BITS_U + zeros));
    return Angle_F(u32(high >> (BITS_U - 2u)) + u32(backward), negated_if_F(backward, rest));
}

struct Circular_F { sin: F, cos: F }

fn circular_F(x: F) -> Circular_F {
    var angle = modest_angle_F(abs_F(x));
    if abs(x) >= MODEST_ANGLE_F {
        angle = huge_angle_F(x);
    }
    let r = fenced_F(angle.rest);
    let z = r * r;
    let odd = r + fenced_F(r * z * sin_series_F(z));
    let even = 1.0 + fenced_F(z * (z * cos_series_F(z) - 0.5));
    let turned = (angle.quarters & 1u) != 0u;
    let below = (angle.quarters & 2u) != 0u;
    return Circular_F(
        nan_if_F(!isfinite_F(x), negated_if_F(below != signbit_F(x), select(odd, even, turned))),
        nan_if_F(!isfinite_F(x), negated_if_F(below != turned, select(even, odd, turned))),
    );
}

fn sin_F(x: F) -> F { return circular_F(x).sin; }
fn cos_F(x: F) -> F { return circular_F(x).cos; }

fn tan_F(x: F) -> F {
    let point = circular_F(x);
    return divide_F(point.sin, point.cos);
}

// atan x, for x of at most 0.5 in size.
fn near_atan_F(x: F) -> F { return x + fenced_F(x * (x * x) * atan_series_F(x * x)); }

// The nearest multiple of π/4, corrected by the arctangent of a small ratio.
fn atan2_F(y: F, x: F) -> F {
    let scale = power_of_two_F(-level_F(larger_F(x, y)));
    let long = fenced_F(larger_F(x, y) * scale);
    let short = fenced_F(smaller_F(x, y) * scale);
    let exactly_diagonal = (magnitude_F(x) == magnitude_F(y)) & !iszero_F(x);
    let diagonal = (2.0 * short > long) | exactly_diagonal;
    let ratio = divide_F(select(short, short - long, diagonal), select(long, short + long, diagonal));
    let small = near_atan_F(select(ratio, F(), exactly_diagonal | iszero_F(long) | isinf_F(long)));

    let steep = magnitude_F(y) > magnitude_F(x);
    let in_quadrant = select(i32(diagonal), 2 - i32(diagonal), steep);
    let eighths = F(select(in_quadrant, 4 - in_quadrant, signbit_F(x)));
    let rest = fenced_F(negated_if_F(steep != signbit_F(x), small) + eighths * QUARTER_PI_F.low);
    return nan_if_F(!comparable_F(x, y), copysign_F(eighths * QUARTER_PI_F.high + rest, y));
}

fn atan_F(x: F) -> F { return atan2_F(x, 1.0); }
fn angle_F(x: F) -> F { return nan_if_F(isnan_F(x), select(F(), F(PI), signbit_F(x))); }

// √(1 - x²).
fn other_leg_F(x: F) -> F {
    // A product that was fused into this difference might be above 1 where `x` is 1.
    let gap = fenced_F(1.0 - fenced_F(abs(x)));
    return sqrt_F(select(1.0 - x * x, 2.0 * gap - gap * gap, abs(x) > 0.5));
}

fn asin_F(x: F) -> F { return atan2_F(x, other_leg_F(x)); }
fn acos_F(x: F) -> F { return atan2_F(other_leg_F(x), x); }
