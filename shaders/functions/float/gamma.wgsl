// The gamma function, its logarithm, and the logarithm's derivative, digamma.
//
// Negative arguments are reflected: Γ(x) Γ(1 - x) = π / sin πx.

// A number as the nearest whole one, and an exact rest of at most ½ in size.
struct Rounded_F { whole: F, rest: F }

fn rounded_apart_F(x: F) -> Rounded_F {
    let whole = round_F(x);
    // A subtraction would flush a subnormal.
    return Rounded_F(whole, select(fenced_F(x - whole), x, iszero_F(whole)));
}

// ln Γ(size), or if `raised`, ln Γ(1 + size), where `size` is `whole` + `rest`. If `whole` is 0, the
// result is ln Γ(2 + rest). The two branches share a product, because that is much emulated code.
fn log_gamma_F(size: F, whole: F, rest: F, raised: bool) -> Twofold_F {
    let log = precise_log_F(size);
    var left = Twofold_F(rest, 0.0);
    var right = Twofold_F(0.0, 0.0);
    var term = Twofold_F(0.0, 0.0);
    if whole <= 2.0 {
        // ln Γ(2 + rest), and a step of Γ(x + 1) = x Γ(x).
        right = ordered_sum_F(DIGAMMA_OF_2_F.high, DIGAMMA_OF_2_F.low + rest * lgamma_series_F(rest));
        let steps = F(i32(raised) - i32(whole == 1.0));
        term = Twofold_F(steps * log.high, steps * log.low);
    } else {
        // Stirling's series, around a product that overflows no sooner than the result.
        let half = select(F(-0.5), F(0.5), raised);
        let inverse = reciprocal_F(size);
        left = ordered_sum_F(size, half);
        right = Twofold_F(fenced_F(log.high - 1.0), log.low);
        let small = LN_SQRT_TWO_PI_F.low + inverse * stirling_series_F(inverse);
        term = ordered_sum_F(LN_SQRT_TWO_PI_F.high + half, small);
    }
    return twofold_sum_F(twofold_product_F(left, right), term);
}

// Γ(x) as e^log / divisor. The divisor is 1 above ½, and 0 at the poles.
struct Gamma_F { log: Twofold_F, divisor: F }

fn gamma_parts_F(given: F) -> Gamma_F {
    let x = fenced_F(given);
    let parts = rounded_apart_F(x);
    let r = parts.rest;
    let reflected = parts.whole < 0.0;
    let log = log_gamma_F(abs_F(x), abs_F(parts.whole), negated_if_F(reflected, r), reflected);
    if reflected {
        let sum = twofold_sum_F(log, Twofold_F(r * r * log_sinc_series_F(r * r), 0.0));
        return Gamma_F(Twofold_F(-sum.high, -sum.low), negated_if_F((I(parts.whole) & 1) != 0, r));
    }
    return Gamma_F(log, select(F(1), select(x, x + fenced_F(x * x), has_room_F(x)), iszero_F(parts.whole)));
}

fn gamma_F(x: F) -> F {
    let parts = gamma_parts_F(x);
    let power = exponential_F(parts.log.high, parts.log.low);
    let quotient = divide_F(fenced_F(1.0 + power.excess), significand_F(parts.divisor));
    var result = scalb_F(power.octaves - logb_F(parts.divisor), quotient);
    let whole = equal_F(round_F(x), x);
    if whole {
        // Rounding to the power of two that divides n! makes the small factorials exact.
        let n = clamp(i32_from_F(x), 1, BIAS_F) - 1;
        let twos = n - countOneBits(n);
        result = round_F(result * power_of_two_F(-twos)) * power_of_two_F(twos);
    }
    result = replaced_if_F(iszero_F(x) | isinf_F(x), sign_bit_F(x) | INFINITY_F, result);
    return nan_if_F(isnan_F(x) | (whole & less_F(x, 0.0)), result);
}

fn lgamma_F(x: F) -> F {
    let parts = gamma_parts_F(x);
    var log = parts.log;
    if x <= 0.5 {
        let below = precise_log_F(abs_F(parts.divisor));
        log = twofold_sum_F(log, Twofold_F(-below.high, -below.low));
    }
    // Beside an overflow, the rounding error is not finite.
    let sum = log.high + select(F(), fenced_F(log.low), isfinite_F(log.low));
    return replaced_if_F(!isfinite_F(x), bitcast<U>(x), replaced_if_F(iszero_F(parts.divisor), INFINITY_F, sum));
}

// ψ(size), or if `raised`, ψ(1 + size), which is 1 / size more.
fn positive_digamma_F(size: F, raised: bool) -> F {
    let inverse = reciprocal_F(size);
    if size >= 2.0 {
        let small = inverse * (select(F(-0.5), F(0.5), raised) + inverse * far_digamma_series_F(inverse));
        return log_plus_F(size, fenced_F(small));
    }
    // The series covers 1 to 2, and has the function's zero as a factor.
    let lifted = size < 1.0;
    let gap = fenced_F(size - fenced_F(DIGAMMA_ZERO_F.high - F(lifted)));
    let excess = digamma_series_F(fenced_F(size - select(F(1.5), F(0.5), lifted)));
    let near = fenced_F(gap + fenced_F(fenced_F(gap - DIGAMMA_ZERO_F.low) * excess - DIGAMMA_ZERO_F.low));
    return near + select(F(), negated_if_F(lifted, inverse), lifted != raised);
}

fn digamma_F(given: F) -> F {
    let x = fenced_F(given);
    let reflected = less_F(x, 0.0);
    var result = fenced_F(positive_digamma_F(abs_F(x), reflected));
    if reflected {
        let r = rounded_apart_F(x).rest;
        // π cot πr, of which both terms are zero at ±½.
        let small = fenced_F(r * (0.25 - r * r) * cot_series_F(r * r));
        let cotangent = fenced_F(reciprocal_F(r) - 4.0 * r) + small;
        result = nan_if_F(iszero_F(r), result - fenced_F(cotangent));
    }
    result = replaced_if_F(iszero_F(x), sign_bit_F(x) ^ (SIGN_F | INFINITY_F), result);
    return nan_if_F(isnan_F(x) | (reflected & isinf_F(x)), result);
}
