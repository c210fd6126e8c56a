// The elementary functions of complex numbers. On a branch cut, the sign of zero picks the side.
//
// The special cases are those of the Array API standard. A compiler may assume that they never
// arise, so each function ends by setting them, and the signs, from the bits of its argument.

// The square root of a finite number.
fn root_C(z: C) -> C {
    let level = level_F(larger_F(z.re, z.im)) >> 1u;
    let levelled = times_real_C(z, power_of_two_F(-2 * level));
    let large = root_F(0.5 * (abs(levelled.re) + abs_C(levelled))) * power_of_two_F(level);
    let small = select(divide_F(abs_F(z.im), 2.0 * large), F(), iszero_F(large));
    let left = less_F(z.re, 0.0);
    return C(select(large, small, left), copysign_F(select(small, large, left), z.im));
}

fn sqrt_C(z: C) -> C {
    let root = root_C(z);
    let left = isinf_F(z.re) & signbit_F(z.re);
    let right = isinf_F(z.re) & !signbit_F(z.re);
    let nan = isnan_C(z) & !isinf_F(z.im);
    let re = size_or_special_F(left & isfinite_F(z.im), nan & !right, isinf_C(z), root.re);
    let im = size_or_special_F(right & isfinite_F(z.im), nan & !left, isinf_C(z), root.im);
    return C(re, copysign_F(im, z.im));
}

// `x` times a positive, finite factor.
fn stretched_F(x: F, factor: F) -> F {
    return replaced_if_F(iszero_F(x) | !isfinite_F(x), bitcast<U>(x), x * factor);
}

fn stretched_C(z: C, factor: F) -> C { return C(stretched_F(z.re, factor), stretched_F(z.im, factor)); }

// The power of two by which to scale down e^x, which may overflow where its product with a sine does
// not.
fn headroom_F(x: F) -> i32 { return select(0, 100, less_F(EXP_LIMIT_F, 2.0 * x)); }

// A function of the real part of an argument, over 2^headroom. `vanishes` tells a true zero from
// an underflow.
struct Amplitude_F { value: F, vanishes: bool }

// What exp, sinh and cosh share: (a · cos y + i b · sin y) · 2^headroom, for z = x + iy.
fn wave_C(z: C, a: Amplitude_F, b: Amplitude_F, y: Circular_F, headroom: i32) -> C {
    let plain = times_real_C(C(fenced_F(a.value * y.cos), fenced_F(b.value * y.sin)), power_of_two_F(headroom));
    let nan = isnan_F(z.re) | !isfinite_F(z.im);
    let infinite = isinf_F(z.re) | isinf_F(b.value);
    let re = size_or_special_F(a.vanishes, nan & !isinf_F(z.re), infinite, plain.re);
    let im = size_or_special_F(b.vanishes | iszero_F(z.im), nan, infinite, plain.im);
    return C(
        negated_if_F(signbit_F(a.value) != signbit_F(y.cos), re),
        negated_if_F(signbit_F(b.value) != signbit_F(y.sin), im),
    );
}

// The amplitude of an exponential of `x` that has this value.
fn growth_F(x: F, value: F) -> Amplitude_F { return Amplitude_F(abs_F(value), isinf_F(x) & signbit_F(x)); }

fn exp_C(z: C) -> C {
    let size = growth_F(z.re, expanded_F(exponential_F(z.re, 0.0), -headroom_F(z.re)));
    return wave_C(z, size, size, circular_F(z.im), headroom_F(z.re));
}

fn exp2_C(z: C) -> C {
    let size = growth_F(z.re, exp2_F(z.re));
    return wave_C(z, size, size, circular_F(stretched_F(z.im, LN_2)), 0);
}

// The real part is (e^x - 1) cos y - (1 - cos y).
fn expm1_C(z: C) -> C {
    let headroom = headroom_F(z.re);
    let power = exponential_F(z.re, 0.0);
    let size = growth_F(z.re, expanded_F(power, -headroom));
    let rise = Amplitude_F(select(size.value, expanded_less_one_F(power), headroom == 0), false);
    let y = circular_F(z.im);
    let wave = wave_C(z, rise, size, y, headroom);
    let versine = select(divide_F(y.sin * y.sin, 1.0 + y.cos), 1.0 - y.cos, signbit_F(y.cos));
    let re = replaced_if_F(!isfinite_F(wave.re), bitcast<U>(wave.re), wave.re - versine);
    return C(select(replaced_if_F(iszero_F(re), U(), re), F(-1), size.vanishes), wave.im);
}

// ln |z|. Near zero, the result comes from `excess`, which is |z|² - 1.
fn log_size_C(z: C, excess: F) -> F {
    let near = less_F(abs(excess), 0.5);
    let level = select(level_F(larger_F(z.re, z.im)), 0, near);
    let close = ordered_sum_F(1.0, select(F(), excess, near));
    let squares = select(levelled_squares_F(z.re, z.im, level), close.high, near);
    let size = 0.5 * log_plus_F(squares, close.low / close.high) + F(level) * LN_2;
    let number = replaced_if_F(!bool_from_C(z), INFINITY_F | SIGN_F, size);
    return replaced_if_F(isinf_C(z), INFINITY_F, nan_if_F(isnan_C(z), number));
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

fn log2_C(z: C) -> C { return stretched_C(log_C(z), LOG2_E); }
fn log10_C(z: C) -> C { return stretched_C(log_C(z), LOG10_E); }

// As in NumPy, a small whole power is found by multiplying.
fn pow_C(base: C, exponent: C) -> C {
    if !bool_from_C(exponent) { return C(1.0, 0.0); }
    if !bool_from_C(base) {
        let zero = nan_if_F(!less_F(0.0, exponent.re), 0.0);
        return C(zero, zero);
    }
    let whole = iszero_F(exponent.im) & equal_F(exponent.re, trunc_F(exponent.re));
    let small = whole & less_F(abs_F(exponent.re), 100.0);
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
    let headroom = headroom_F(abs_F(z.re));
    let x = hyperbolic_F(z.re, headroom);
    return wave_C(z, Amplitude_F(x.sinh, iszero_F(z.re)), Amplitude_F(x.cosh, false), circular_F(z.im), headroom);
}

fn cosh_C(z: C) -> C {
    let headroom = headroom_F(abs_F(z.re));
    let x = hyperbolic_F(z.re, headroom);
    return wave_C(z, Amplitude_F(x.cosh, false), Amplitude_F(x.sinh, iszero_F(z.re)), circular_F(z.im), headroom);
}

fn tanh_C(z: C) -> C {
    let far = less_F(EXP_LIMIT_F, 4.0 * abs(z.re)) | isinf_F(z.re);
    let x = hyperbolic_F(z.re, 0);
    let y = circular_F(z.im);
    let size = x.sinh * x.sinh + y.cos * y.cos;
    let plain = where_C(far, C(1.0, 0.0), C(divide_F(x.sinh * x.cosh, size), divide_F(y.sin * y.cos, size)));
    let nan = !isinf_F(z.re) & !isfinite_C(z);
    let re = size_or_special_F(iszero_F(z.re), nan, false, plain.re);
    let im = size_or_special_F(iszero_F(z.im), nan, false, plain.im);
    let below = select(signbit_F(y.sin) != signbit_F(y.cos), signbit_F(z.im), isinf_F(z.re));
    return C(copysign_F(re, z.re), negated_if_F(below, im));
}

fn sin_C(z: C) -> C { return over_i_C(sinh_C(times_i_C(z))); }
fn cos_C(z: C) -> C { return cosh_C(times_i_C(z)); }
fn tan_C(z: C) -> C { return over_i_C(tanh_C(times_i_C(z))); }

// Whether `z` is so large that 1 is nothing beside it, and that its square might overflow. NaN is far.
fn is_far_C(z: C) -> bool { return exponent_F(larger_F(z.re, z.im)) > i32(FRACTION_BITS_F) + 2; }

// What asin and acos share. Both follow Kahan, from √(1 - z) and √(1 + z).
struct Roots_C { below: C, above: C, asin_imag: F }

fn roots_C(z: C) -> Roots_C {
    let below = root_C(C(1.0 - z.re, negative_F(z.im)));
    let above = root_C(C(1.0 + z.re, z.im));
    let far = is_far_C(z);
    let sinh = select(abs(below.re * above.im - below.im * above.re), abs_C(times_real_C(z, 0.5)), far);
    let plain = asinh_F(sinh) + select(F(), F(LN_2), far);
    let size = size_or_special_F(false, isnan_C(z) & !isinf_C(z), isinf_C(z), plain);
    let tiny = exponent_F(larger_F(z.re, z.im)) < -60;
    return Roots_C(below, above, select(copysign_F(size, z.im), z.im, tiny));
}

fn asin_C(z: C) -> C {
    let roots = roots_C(z);
    let run = select(multiply_C(roots.below, roots.above).re, abs_F(z.im), is_far_C(z));
    return C(replaced_if_F(iszero_F(z.re), bitcast<U>(z.re), atan2_F(z.re, run)), roots.asin_imag);
}

fn acos_C(z: C) -> C {
    let roots = roots_C(z);
    let far = is_far_C(z);
    let angle = angle_C(where_C(far, C(z.re, abs_F(z.im)), C(roots.above.re, roots.below.re)));
    let re = select(select(2.0 * angle, angle, far), F(PI) * 0.5, iszero_F(z.re));
    return C(abs_F(re), negative_F(roots.asin_imag));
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
    // There the distance is |im|, which is raised to 2^-60 by a factor whose logarithm is added back.
    let near_pole = exponent_F(distance) < -60;
    let height = split_F(z.im);
    let raised = select(distance, height.fraction * 0x1p-60, near_pole);
    let octaves = F(select(0, -60 - height.exponent, near_pole));
    let ratio = divide_F(4.0 * fenced_F(divide_F(x, raised)), raised);
    let stretch = select(0.25 * log1p_F(ratio) + 0.5 * octaves * F(LN_2), F(), isinf_F(distance));
    let turn = select(0.5 * atan2_F(z.im, 0.5 * (gap * (1.0 + x) - z.im * z.im)), F(PI) * 0.5, is_far_C(z));
    let on_segment = iszero_F(z.im) & less_equal_F(x, 1.0);
    let re = size_or_special_F(iszero_F(x) | isinf_C(z), isnan_C(z), on_segment & equal_F(x, 1.0), stretch);
    let im = size_or_special_F(on_segment, isnan_C(z) & !isinf_F(z.im), false, turn);
    return C(copysign_F(re, z.re), copysign_F(im, z.im));
}

fn atan_C(z: C) -> C { return over_i_C(atanh_C(times_i_C(z))); }
