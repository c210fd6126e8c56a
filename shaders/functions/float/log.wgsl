// Logarithms, and the functions made of them.
//
// With s = f / (2 + f), ln(1 + f) is 2s + ⅔s³ + s⁵ · log_series(s²).

// A size as (1 + excess) · 2^octaves, with the first factor between √½ and √2.
struct Reduced_F { excess: F, octaves: F }

// Counted from √½, the bits of the exponent are the octaves.
fn reduced_F(x: F) -> Reduced_F {
    let parts = as_normal_F(x);
    let octaves = (bitcast<I>(parts.fraction) - bitcast<I>(F(SQRT_HALF))) >> FRACTION_BITS_F;
    let factor = bitcast<F>(bitcast<I>(parts.fraction) - (octaves << FRACTION_BITS_F));
    return Reduced_F(fenced_F(factor - 1.0), F(i32(octaves) + parts.exponent));
}

// ln(1 + f) - f.
fn log_tail_F(f: F) -> F {
    let s = f / (2.0 + f);
    let half_square = 0.5 * f * f;
    let z = s * s;
    return s * (half_square + z * (TWO_THIRDS + z * log_series_F(z))) - half_square;
}

// `result`, unless the logarithm of `x` is not finite.
fn log_limits_F(x: F, result: F) -> F {
    let infinite = select(INFINITY_F, SIGN_F | INFINITY_F, iszero_F(x));
    return nan_if_F(nan_or_negative_F(x), replaced_if_F(iszero_F(x) | isinf_F(x), infinite, result));
}

// ln x + small.
fn log_plus_F(x: F, small: F) -> F {
    let parts = reduced_F(x);
    let tail = fenced_F(log_tail_F(parts.excess) + small + parts.octaves * LN_2_F.low);
    return log_limits_F(x, parts.octaves * LN_2_F.high + fenced_F(parts.excess + tail));
}

fn log_F(x: F) -> F { return log_plus_F(x, 0.0); }

fn log1p_F(x: F) -> F {
    let sum = exact_sum_F(1.0, x);
    return copysign_F(log_plus_F(sum.high, sum.low / sum.high), x);
}

// The logarithm in the base in which 2 and e have these logarithms.
fn log_in_base_F(x: F, of_two: Twofold_F, of_e: Twofold_F) -> F {
    let parts = reduced_F(x);
    let f = halves_F(parts.excess);
    let sum = ordered_sum_F(parts.octaves * of_two.high, f.high * of_e.high);
    let rest = (f.low + log_tail_F(parts.excess)) * (of_e.high + of_e.low);
    let low = sum.low + parts.octaves * of_two.low + f.high * of_e.low;
    return log_limits_F(x, sum.high + fenced_F(rest + low));
}

fn log2_F(x: F) -> F { return log_in_base_F(x, Twofold_F(1.0, 0.0), LOG2_E_F); }
fn log10_F(x: F) -> F { return log_in_base_F(x, LOG10_2_F, LOG10_E_F); }

// ln x with bits to spare, since a power multiplies its error by up to a thousand. The head of s
// is so short that its cube is exact.
fn precise_log_F(x: F) -> Twofold_F {
    let parts = reduced_F(x);
    let f = halves_F(parts.excess);
    let inverse = 1.0 / (2.0 + parts.excess);
    let head = leading_bits_F(parts.excess * inverse, (FRACTION_BITS_F + 1u) / 3u);
    let gap = fenced_F(fenced_F(parts.excess - 2.0 * head) - head * f.high);
    let tail = fenced_F(gap - head * f.low) * inverse;
    let s = head + tail;
    let z = s * s;

    let cube = fenced_F(head * head * head);
    let cubic = halves_F(TWO_THIRDS * cube).high;
    let cubic_low = ONE_THIRD * fenced_F(2.0 * cube - 3.0 * cubic);
    let of_tail = tail * (2.0 + TWO_THIRDS * (z + head * (s + head)));
    let low = of_tail + (cubic_low + s * z * z * log_series_F(z) + parts.octaves * LN_2_F.low);

    let first = ordered_sum_F(parts.octaves * LN_2_F.high, 2.0 * head);
    let second = ordered_sum_F(first.high, cubic);
    return ordered_sum_F(second.high, low + (first.low + second.low));
}

// The power of a positive, finite base.
fn plain_pow_F(base: F, exponent: F) -> F {
    let log = precise_log_F(base);
    let product = exact_product_F(exponent, log.high);
    return expanded_F(exponential_F(product.high, product.low + exponent * log.low), 0);
}

fn pow_F(base: F, exponent: F) -> F {
    if equal_F(exponent, 2.0) { return base * base; }
    let size = abs_F(base);
    let whole = equal_F(floor_F(exponent), exponent);
    let odd = whole & !equal_F(floor_F(exponent * 0.5), exponent * 0.5);
    let extreme = iszero_F(size) | isinf_F(size) | isinf_F(exponent);
    let grows = less_F(1.0, size) != signbit_F(exponent);
    var result = replaced_if_F(extreme, select(U(), INFINITY_F, grows), plain_pow_F(size, exponent));
    result = negated_if_F(odd & signbit_F(base), select(result, F(1), equal_F(size, 1.0)));
    let imaginary = less_F(base, 0.0) & isfinite_F(base) & !whole;
    result = nan_if_F(imaginary | !comparable_F(base, exponent), result);
    return select(result, F(1), iszero_F(exponent) | equal_F(base, 1.0));
}

fn logaddexp_F(a: F, b: F) -> F {
    let most = maximum_F(a, b);
    let gap = exact_sum_F(minimum_F(a, b), -most);
    let ratio = exponential_F(gap.high, gap.low);
    // Where both terms are tiny, and ln(1 + x) is x, they are lifted clear of the subnormals.
    let lift = select(0, 32, max(ratio.octaves, exponent_F(most)) < 26 - BIAS_F);
    let lifted = most * power_of_two_F(lift) + log1p_F(expanded_F(ratio, lift));
    let sum = fenced_F(lifted) * power_of_two_F(-lift);
    return replaced_if_F(!isfinite_F(most), bitcast<U>(most), sum);
}

fn xlogy_F(x: F, y: F) -> F {
    return select(multiply_F(x, log_F(y)), F(), iszero_F(x) & !isnan_F(y));
}

// With p the smaller of x and 1 - x, the size is ln(1 + (1 - 2p) / p), which does not cancel at ½.
fn logit_F(given: F) -> F {
    let x = fenced_F(given);
    let lower = less_F(x, 0.5);
    let p = select(fenced_F(1.0 - x), x, lower);
    let odds = exact_sum_F(1.0, divide_F(1.0 - 2.0 * p, p));
    // For a tiny p the odds may overflow, and ln p has the same size.
    let tiny = !has_room_F(p);
    let size = log_plus_F(select(odds.high, p, tiny), select(odds.low / odds.high, F(), tiny));
    return nan_if_F(nan_or_negative_F(p), negated_if_F(lower, abs_F(size)));
}

// ln(1 + excess), or for an `x` so large that its square might overflow, ln 2x.
fn log1p_or_log_double_F(excess: F, x: F) -> F {
    let far = exponent_F(x) > i32(FRACTION_BITS_F) + 2;
    return log1p_F(select(excess, x, far)) + select(F(), F(LN_2), far);
}

fn asinh_F(x: F) -> F {
    let size = abs_F(x);
    let excess = size + divide_F(size * size, 1.0 + root_F(1.0 + size * size));
    return copysign_F(log1p_or_log_double_F(excess, size), x);
}

fn acosh_F(x: F) -> F {
    // A product that was fused into this difference might be below 1 where `x` is 1.
    let over = fenced_F(fenced_F(x) - 1.0);
    let result = log1p_or_log_double_F(over + root_F(over * over + 2.0 * over), x);
    return nan_if_F(!less_equal_F(1.0, x), result);
}

fn atanh_F(x: F) -> F {
    let size = abs_F(x);
    let excess = 2.0 * (size + divide_F(size * size, 1.0 - size));
    let result = replaced_if_F(equal_F(size, 1.0), INFINITY_F, 0.5 * log1p_F(excess));
    return nan_if_F(!less_equal_F(size, 1.0), copysign_F(result, x));
}
