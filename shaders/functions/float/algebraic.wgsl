// Sums, quotients, remainders and roots.

// A formula keeps its order: (a + b) - a is not b, and x - x is NaN for infinity.
fn add_F(a: F, b: F) -> F { return fenced_F(a + b); }
fn subtract_F(a: F, b: F) -> F { return fenced_F(distinct_F(a) - b); }

fn divide_F(a: F, b: F) -> F { return distinct_F(a) / fenced_F(b); }
fn reciprocal_F(x: F) -> F { return divide_F(1.0, x); }

fn fma_F(a: F, b: F, c: F) -> F {
    // Near either end of the range, one factor and the term are moved away from it.
    let size = max(exponent_F(a) + exponent_F(b), exponent_F(c));
    let low = size < 2 * i32(FRACTION_BITS_F) - BIAS_F;
    let high = max(size, exponent_F(larger_F(a, b))) > BIAS_F - 3;
    let shift = select(select(0, -3, high), 2 * i32(FRACTION_BITS_F), low);
    let moves_a = (magnitude_F(a) < magnitude_F(b)) == low;
    let product = exact_product_F(select(b, a, moves_a) * power_of_two_F(shift), select(a, b, moves_a));
    let sum = exact_sum_F(product.high, c * power_of_two_F(shift));
    let fused = fenced_F(sum.high + fenced_F(sum.low + product.low));
    let result = select(sum.high, fused, isfinite_F(fused)) * power_of_two_F(-shift);
    return select(result, c, isinf_F(c) & isfinite_F(larger_F(a, b)));
}

// The exact remainder of a quotient that is rounded toward zero, or if `floored`, down.
fn fmod_F(a: F, b: F, floored: bool) -> F {
    if !isfinite_F(a) | iszero_F(b) | isnan_F(b) { return nan_if_F(true, a); }
    let crosses = floored & (signbit_F(a) != signbit_F(b)) & !iszero_F(a);
    if magnitude_F(a) < magnitude_F(b) { return select(a, a + b, crosses); }
    let x = split_F(a);
    let y = split_F(b);
    let divisor = digits_F(y.fraction);
    var rest = long_division_U(digits_F(x.fraction), divisor, u32(x.exponent - y.exponent)).rest;
    rest = select(rest, divisor - rest, crosses & (rest != 0));
    return copysign_F(scaled_F(F(bitcast<I>(rest)), y.exponent - i32(FRACTION_BITS_F)), a);
}

fn remainder_F(a: F, b: F) -> F { return copysign_F(fmod_F(a, b, true), b); }

fn floor_divide_F(a: F, b: F) -> F {
    let rest = select(fmod_F(a, b, false), F(), iszero_F(b));
    let opposed = signbit_F(a) != signbit_F(b);
    // The quotient is nearly whole already. As in NumPy, a half goes down.
    let quotient = fenced_F(divide_F(fenced_F(a - rest), b)) - F(opposed & !iszero_F(rest));
    let below = floor_F(quotient);
    return negated_if_F(opposed, abs_F(below + F(less_F(0.5, quotient - below))));
}

// The square root of a normal number, zero or infinity.
fn root_F(x: F) -> F { return sqrt(x); }

fn sqrt_F(x: F) -> F {
    // A subnormal is its bits, as an integer, over 2 to this power.
    let places = BIAS_F - 1 + i32(FRACTION_BITS_F);
    let subnormal = bitcast<U>(x) - 1 < LEAST_NORMAL_F - 1;
    let root = root_F(select(x, F(bitcast<I>(x) << u32(places & 1)), subnormal));
    return nan_if_F(nan_or_negative_F(x), select(root, root * power_of_two_F(-places >> 1u), subnormal));
}

fn rsqrt_F(x: F) -> F { return reciprocal_F(fenced_F(sqrt_F(x))); }

// The cube root by Newton's method, from the driver's rough answer.
fn cbrt_F(x: F) -> F {
    let parts = split_F(x);
    let thirds = i32(floor((f32(parts.exponent) + 0.5) / 3.0));
    let cube = parts.fraction * power_of_two_F(parts.exponent - 3 * thirds);
    var root = F(exp2(log2(f32(cube)) / 3.0));
    for (var bits = 14u; bits < 2u * FRACTION_BITS_F; bits *= 2u) {
        root += fenced_F(divide_F(cube, root * root) - root) * ONE_THIRD;
    }
    let result = copysign_F(root * power_of_two_F(thirds), x);
    return replaced_if_F(iszero_F(x) | !isfinite_F(x), bitcast<U>(x), result);
}

// a² + b², divided by 4^level.
fn levelled_squares_F(a: F, b: F, level: i32) -> F {
    let x = fenced_F(a * power_of_two_F(-level));
    let y = fenced_F(b * power_of_two_F(-level));
    return x * x + y * y;
}

fn hypot_F(a: F, b: F) -> F {
    let level = level_F(larger_F(a, b));
    let root = root_F(levelled_squares_F(a, b, level)) * power_of_two_F(level);
    let length = replaced_if_F(iszero_F(smaller_F(a, b)), magnitude_F(larger_F(a, b)), root);
    return replaced_if_F(isinf_F(a) | isinf_F(b), INFINITY_F, nan_if_F(!comparable_F(a, b), length));
}
