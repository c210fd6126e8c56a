// Exponentials, and the functions made of them.

// (1 + excess) · 2^octaves, with the first factor between √½ and √2.
struct Exponential_F { excess: F, octaves: i32 }

// Past this size every result has overflowed or vanished, even after a further factor.
const EXP_LIMIT_f32 = 170.0;
const EXP_LIMIT_f64 = 1400.0;

// e^(x + low), where `low` is too small to be added to `x`.
fn exponential_F(x: F, low: F) -> Exponential_F {
    let bounded = clamp(x, -EXP_LIMIT_F, EXP_LIMIT_F);
    let octaves = nearest_whole_F(bounded * LOG2_E);
    let head = fenced_F(bounded - octaves.float * LN_2_F.high);
    let tail = select(F(), low, abs(x) < EXP_LIMIT_F) - octaves.float * LN_2_F.low;
    return Exponential_F(near_expm1_F(head, tail), octaves.int);
}

// e^(head + tail) - 1, for a sum of at most ln √2 in size.
fn near_expm1_F(head: F, tail: F) -> F {
    let sum = head + tail;
    return fenced_F(head + fenced_F(tail + sum * sum * exp_series_F(sum)));
}

// The value of `power`, times 2^shift.
fn expanded_F(power: Exponential_F, shift: i32) -> F {
    return scaled_F(1.0 + power.excess, power.octaves + shift);
}

fn expanded_less_one_F(power: Exponential_F) -> F {
    let scale = power_of_two_F(clamp(power.octaves, -60, 60));
    return select(power.excess * scale + fenced_F(scale - 1.0), expanded_F(power, 0), power.octaves > 60);
}

fn exp_F(x: F) -> F { return nan_if_F(isnan_F(x), expanded_F(exponential_F(x, 0.0), 0)); }

fn expm1_F(x: F) -> F {
    return nan_if_F(isnan_F(x), copysign_F(expanded_less_one_F(exponential_F(x, 0.0)), x));
}

fn exp2_F(x: F) -> F {
    let bounded = clamp(x, -EXP_LIMIT_F, EXP_LIMIT_F);
    let octaves = nearest_whole_F(bounded);
    let excess = near_expm1_F(fenced_F(bounded - octaves.float) * LN_2, 0.0);
    return nan_if_F(isnan_F(x), expanded_F(Exponential_F(excess, octaves.int), 0));
}

fn sigmoid_F(x: F) -> F {
    let small = exp_F(-abs(x));
    return divide_F(select(F(1), small, signbit_F(x)), 1.0 + small);
}

fn expit_F(x: F) -> F { return sigmoid_F(x); }

struct Hyperbolic_F { sinh: F, cosh: F }

// sinh x and cosh x, both divided by 2^lowered, which must be 0 unless x is far out.
fn hyperbolic_F(x: F, lowered: i32) -> Hyperbolic_F {
    let power = exponential_F(abs(x), 0.0);
    let rise = expanded_less_one_F(power);
    // 1 - e^-|x|, which beyond 2^60 no longer counts.
    let fall = divide_F(rise, rise + 1.0);
    let far = power.octaves > 60;
    let half = expanded_F(power, -1 - lowered);
    let odd = copysign_F(select(0.5 * (rise + fall), half, far), x);
    let even = select(1.0 + fenced_F(0.5 * rise * fall), half + 0.25 / half, power.octaves > 0);
    return Hyperbolic_F(nan_if_F(isnan_F(x), odd), nan_if_F(isnan_F(x), even));
}

fn sinh_F(x: F) -> F { return hyperbolic_F(x, 0).sinh; }
fn cosh_F(x: F) -> F { return hyperbolic_F(x, 0).cosh; }

fn tanh_F(x: F) -> F {
    let rise = expanded_less_one_F(exponential_F(2.0 * min(abs(x), 20.0), 0.0));
    return nan_if_F(isnan_F(x), copysign_F(divide_F(rise, rise + 2.0), x));
}

// erf x, for x of at most 1 in size. The sum is the more accurate form, unless its second term would
// be flushed.
fn near_erf_F(x: F) -> F {
    let excess = erf_series_F(x * x);
    return select(x * fenced_F(1.0 + excess), x + fenced_F(x * excess), has_room_F(x));
}

// erfc x, for x of 0.5 or more. The series gives (1 + 2x) e^(x²) erfc x - 1, which is small
// everywhere.
fn far_erfc_F(given: F) -> F {
    let x = min(given, 30.0);
    let square = exact_product_F(x, x);
    let decay = exponential_F(-square.high, -square.low);
    let series = erfc_series_F(divide_F(x - 2.0, x + 2.0));
    let divisor = ordered_sum_F(2.0 * x, 1.0);
    let excess = decay.excess + fenced_F(series + series * decay.excess);
    let corrected = fenced_F(excess - (1.0 + excess) * divisor.low / divisor.high);
    return scaled_F(divide_F(1.0 + corrected, divisor.high), decay.octaves);
}

fn erf_F(x: F) -> F {
    if abs(x) < 1.0 { return nan_if_F(isnan_F(x), near_erf_F(x)); }
    return nan_if_F(isnan_F(x), copysign_F(1.0 - far_erfc_F(abs(x)), x));
}

fn erfc_F(x: F) -> F {
    if abs(x) < 0.5 { return nan_if_F(isnan_F(x), 1.0 - near_erf_F(x)); }
    let tail = far_erfc_F(abs(x));
    return nan_if_F(isnan_F(x), select(tail, 2.0 - tail, signbit_F(x)));
}

// Halley's method, from a guess in the driver's own f32 functions that has about 12 bits right.
fn erfinv_F(y: F) -> F {
    let size = fenced_F(abs_F(y));
    let gap = fenced_F(1.0 - size);
    let depth = sqrt(max(-log(f32(gap) * (2.0 - f32(gap))), 0.0));
    let linear = size * HALF_SQRT_PI;
    var x = fenced_F(select(F(depth * erfinv_series_f32(depth)), linear, size < 0.015625));
    for (var bits = 12u; bits < FRACTION_BITS_F; bits *= 3u) {
        // Each form of erf x - size starts from an exact difference.
        var residual = F();
        if x < 1.0 {
            residual = fenced_F(x - size) + x * erf_series_F(x * x);
        } else {
            residual = gap - fenced_F(far_erfc_F(x));
        }
        let newton = fenced_F(residual) * HALF_SQRT_PI * exp_F(x * x);
        x = fenced_F(x - divide_F(newton, 1.0 + x * newton));
    }
    let result = replaced_if_F(equal_F(size, 1.0), INFINITY_F, select(linear, x, has_room_F(size)));
    return nan_if_F(!less_equal_F(size, 1.0), copysign_F(result, y));
}
