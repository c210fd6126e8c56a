// The elementary functions of complex numbers. On a branch cut, the sign of zero picks the side.

fn sqrt_C(z: C) -> C {
    // Halved first where the sum would overflow.
    let scale = select(F(1), F(0.25), exponent_F(larger_F(z.re, z.im)) > 0);
    let sum = abs(z.re) * scale + abs_C(times_real_C(z, scale));
    let large = sqrt_F(sum * select(F(2), F(0.5), scale == 1.0));
    let small = select(divide_F(abs_F(z.im), 2.0 * large), F(), iszero_F(large));
    let left = less_F(z.re, 0.0);
    let root = C(select(large, small, left), copysign_F(select(small, large, left), z.im));
    return where_C(isinf_F(z.im), C(abs_F(z.im), z.im), root);
}

fn exp_C(z: C) -> C {
    let result = polar_F(exp_F(z.re), z.im);
    return where_C(isinf_F(z.re) & signbit_F(z.re) & !isfinite_F(z.im), C(), result);
}

fn exp2_C(z: C) -> C { return polar_F(exp2_F(z.re), z.im * LN_2); }

fn expm1_C(z: C) -> C {
    let rise = expm1_F(z.re);
    let half = circular_F(0.5 * z.im);
    let versine = 2.0 * half.sin * half.sin;
    return C(rise * (1.0 - versine) - versine, stretched_F(exp_F(z.re), 2.0 * half.sin * half.cos));
}

// ln |z|. Where that is near zero it comes from `excess`, which is |z|² - 1.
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
    if !(iszero_F(exponent.im) & equal_F(exponent.re, trunc_F(exponent.re)) & (abs(exponent.re) < 100.0)) {
        return exp_C(multiply_C(exponent, log_C(base)));
    }
    let count = u32(abs(exponent.re));
    var result = base;
    for (var bit = (1u << firstLeadingBit(count)) >> 1u; bit > 0u; bit >>= 1u) {
        result = multiply_C(result, result);
        if (count & bit) != 0u { result = multiply_C(result, base); }
    }
    return where_C(signbit_F(exponent.re), reciprocal_C(result), result);
}

fn sinh_C(z: C) -> C {
    let x = hyperbolic_F(z.re);
    let y = circular_F(z.im);
    return C(stretched_F(y.cos, x.sinh), stretched_F(x.cosh, y.sin));
}

fn cosh_C(z: C) -> C {
    let x = hyperbolic_F(z.re);
    let y = circular_F(z.im);
    return C(x.cosh * y.cos, select(stretched_F(x.sinh, y.sin), F(), iszero_F(z.re)));
}

fn tanh_C(z: C) -> C {
    let far = less_F(EXP_LIMIT_F, 4.0 * abs(z.re));
    let x = hyperbolic_F(z.re);
    let y = circular_F(z.im);
    let size = x.sinh * x.sinh + y.cos * y.cos;
    let result = C(divide_F(x.sinh * x.cosh, size), divide_F(y.sin * y.cos, size));
    return where_C(far, C(copysign_F(1.0, z.re), 0.0), result);
}

fn sin_C(z: C) -> C { return over_i_C(sinh_C(times_i_C(z))); }
fn cos_C(z: C) -> C { return cosh_C(times_i_C(z)); }
fn tan_C(z: C) -> C { return over_i_C(tanh_C(times_i_C(z))); }

// The inverses follow Kahan, from √(1 - z) and √(1 + z).
struct Roots_C { below: C, above: C }

fn roots_C(z: C) -> Roots_C {
    return Roots_C(sqrt_C(C(1.0 - z.re, negative_F(z.im))), sqrt_C(C(1.0 + z.re, z.im)));
}

fn asin_imag_C(roots: Roots_C) -> F { return asinh_F(multiply_C(conj_C(roots.below), roots.above).im); }

fn asin_C(z: C) -> C {
    let roots = roots_C(z);
    return C(atan2_F(z.re, multiply_C(roots.below, roots.above).re), asin_imag_C(roots));
}

fn acos_C(z: C) -> C {
    let roots = roots_C(z);
    return C(2.0 * atan2_F(roots.below.re, roots.above.re), negative_F(asin_imag_C(roots)));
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
    let re = 0.25 * log1p_F(divide_F(4.0 * fenced_F(divide_F(x, distance)), distance));
    let im = 0.5 * atan2_F(z.im, 0.5 * (gap * (1.0 + x) - z.im * z.im));
    return C(copysign_F(re, z.re), im);
}

fn atan_C(z: C) -> C { return over_i_C(atanh_C(times_i_C(z))); }
