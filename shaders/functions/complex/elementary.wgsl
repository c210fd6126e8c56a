// The elementary functions of complex numbers. On a branch cut, the sign of zero picks the side.

fn sqrt_C(z: C) -> C {
    let level = level_F(larger_F(z.re, z.im)) >> 1u;
    let levelled = times_real_C(z, power_of_two_F(-2 * level));
    let large = root_F(0.5 * (abs(levelled.re) + abs_C(levelled))) * power_of_two_F(level);
    let small = select(divide_F(abs_F(z.im), 2.0 * large), F(), iszero_F(large));
    let left = less_F(z.re, 0.0);
    let root = C(select(large, small, left), copysign_F(select(small, large, left), z.im));
    return where_C(isinf_F(z.im), C(abs_F(z.im), z.im), root);
}

// The octaves to hold back from e^x, which may overflow where its product with a sine does not.
fn headroom_F(x: F) -> i32 { return select(0, 100, less_F(EXP_LIMIT_F, 2.0 * x)); }

fn restored_C(z: C, headroom: i32) -> C {
    return times_real_C(C(fenced_F(z.re), fenced_F(z.im)), power_of_two_F(headroom));
}

fn exp_C(z: C) -> C {
    let size = nan_if_F(isnan_F(z.re), expanded_F(exponential_F(z.re, 0.0), -headroom_F(z.re)));
    let result = restored_C(polar_F(size, z.im), headroom_F(z.re));
    let undirected = where_C(signbit_F(z.re), C(), C(z.re, result.im));
    return where_C(isinf_F(z.re) & !isfinite_F(z.im), undirected, result);
}

fn exp2_C(z: C) -> C { return polar_F(exp2_F(z.re), z.im * LN_2); }

fn expm1_C(z: C) -> C {
    let rise = expm1_F(z.re);
    let half = circular_F(0.5 * z.im);
    let versine = 2.0 * half.sin * half.sin;
    return C(rise * (1.0 - versine) - versine, stretched_F(exp_F(z.re), 2.0 * half.sin * half.cos));
}

// ln |z|. Near zero, the result comes from `excess`, which is |z|² - 1.
fn log_size_C(z: C, excess: F) -> F {
    let near = less_F(abs(excess), 0.5);
    let level = select(level_F(larger_F(z.re, z.im)), 0, near);
    let close = ordered_sum_F(1.0, select(F(), excess, near));
    let squares = select(levelled_squares_F(z.re, z.im, level), close.high, near);
    let size = 0.5 * log_plus_F(squares, close.low / close.high) + F(level) * LN_2;
    return replaced_if_F(isinf_C(z), INFINITY_F, size);
}

fn log_C(z: C) -> C {
    let long = larger_F(z.re, z.im);
    let short = smaller_F(z.re, z.im);
    return C(log_size_C(z, fenced_F(long - 1.0) * (long + 1.0) + short * short), angle_C(z));
}

fn log1p_C(z: C) -> C {
    let sum = C(1.0 + z.re, z.im);
    return C(log_size_C(sum, z.re * (2.0 + z.re) + z.im * z.im), angle_C(sum));
}

fn log2_C(z: C) -> C { return times_real_C(log_C(z), LOG2_E); }
fn log10_C(z: C) -> C { return times_real_C(log_C(z), LOG10_E); }

// As in NumPy, a small whole power is found by multiplying.
fn pow_C(base: C, exponent: C) -> C {
    if !bool_from_C(exponent) { return C(1.0, 0.0); }
    if !bool_from_C(base) {
        let zero = nan_if_F(!less_F(0.0, exponent.re), 0.0);
        return C(zero, zero);
    }
    let whole = iszero_F(exponent.im) & equal_F(exponent.re, trunc_F(exponent.re));
    let small = whole & (abs(exponent.re) < 100.0);
    let count = u32(select(F(), abs(exponent.re), small));
    var result = where_C(small, base, exponent);
    var factor = base;
    if !small { factor = log_C(base); }
    // All products share one call, which is much code where floats are emulated. Each lower bit of
    // the count has a step that squares, and if it is set, an odd step that multiplies by `factor`.
    for (var left = select(1u, 2u * firstLeadingBit(count), small); left > 0u; left--) {
        let squares = (left & 1u) == 0u;
        result = multiply_C(result, where_C(squares, result, factor));
        left -= u32(squares & (((count >> ((left - 1u) >> 1u)) & 1u) == 0u));
    }
    if !small { return exp_C(result); }
    return where_C(signbit_F(exponent.re), reciprocal_C(result), result);
}

fn sinh_C(z: C) -> C {
    let x = hyperbolic_F(z.re, headroom_F(abs(z.re)));
    let y = circular_F(z.im);
    return restored_C(C(stretched_F(y.cos, x.sinh), stretched_F(x.cosh, y.sin)), headroom_F(abs(z.re)));
}

fn cosh_C(z: C) -> C {
    let x = hyperbolic_F(z.re, headroom_F(abs(z.re)));
    let y = circular_F(z.im);
    let im = select(stretched_F(x.sinh, y.sin), F(), iszero_F(z.re));
    return restored_C(C(x.cosh * y.cos, im), headroom_F(abs(z.re)));
}

fn tanh_C(z: C) -> C {
    let far = less_F(EXP_LIMIT_F, 4.0 * abs(z.re));
    let x = hyperbolic_F(z.re, 0);
    let y = circular_F(z.im);
    let size = x.sinh * x.sinh + y.cos * y.cos;
    let result = C(divide_F(x.sinh * x.cosh, size), divide_F(y.sin * y.cos, size));
    return where_C(far, C(copysign_F(1.0, z.re), 0.0), result);
}

fn sin_C(z: C) -> C { return over_i_C(sinh_C(times_i_C(z))); }
fn cos_C(z: C) -> C { return cosh_C(times_i_C(z)); }
fn tan_C(z: C) -> C { return over_i_C(tanh_C(times_i_C(z))); }

// Whether `z` is so large that 1 is nothing beside it, and that its square might overflow.
fn is_far_C(z: C) -> bool { return exponent_F(larger_F(z.re, z.im)) > i32(FRACTION_BITS_F) + 2; }

// What asin and acos share. Both follow Kahan, from √(1 - z) and √(1 + z).
struct Roots_C { below: C, above: C, asin_imag: F }

fn roots_C(z: C) -> Roots_C {
    let below = sqrt_C(C(1.0 - z.re, negative_F(z.im)));
    let above = sqrt_C(C(1.0 + z.re, z.im));
    let far = is_far_C(z);
    let sinh = select(abs(below.re * above.im - below.im * above.re), abs_C(times_real_C(z, 0.5)), far);
    let size = asinh_F(sinh) + select(F(), F(LN_2), far);
    let tiny = exponent_F(larger_F(z.re, z.im)) < -60;
    return Roots_C(below, above, select(copysign_F(size, z.im), z.im, tiny));
}

fn asin_C(z: C) -> C {
    let roots = roots_C(z);
    let run = select(multiply_C(roots.below, roots.above).re, abs_F(z.im), is_far_C(z));
    return C(atan2_F(z.re, run), roots.asin_imag);
}

fn acos_C(z: C) -> C {
    let roots = roots_C(z);
    let far = is_far_C(z);
    let angle = angle_C(where_C(far, C(z.re, abs_F(z.im)), C(roots.above.re, roots.below.re)));
    return C(angle * select(F(2), F(1), far), negative_F(roots.asin_imag));
}

fn asinh_C(z: C) -> C { return over_i_C(asin_C(times_i_C(z))); }

fn acosh_C(z: C) -> C {
    let angle = acos_C(z);
    return C(abs_F(angle.im), copysign_F(angle.re, z.im));
}

fn atanh_C(z: C) -> C {
    let x = abs_F(z.re);
    let gap = fenced_F(1.0 - x);
    let distance = hypot_F(gap, z.im);
    // The real part is ¼ ln(1 + 4x / distance²), and near the pole that ratio would overflow.
    let near_pole = exponent_F(distance) < -60;
    let ratio = divide_F(4.0 * fenced_F(divide_F(x, distance)), select(distance, F(2), near_pole));
    let re = select(select(F(0.25), F(0.5), near_pole) * log1p_F(ratio), F(), isinf_F(distance));
    let im = 0.5 * atan2_F(z.im, 0.5 * (gap * (1.0 + x) - z.im * z.im));
    return C(copysign_F(re, z.re), select(im, copysign_F(F(PI) * 0.5, z.im), is_far_C(z) & !isnan_F(z.im)));
}

fn atan_C(z: C) -> C { return over_i_C(atanh_C(times_i_C(z))); }
