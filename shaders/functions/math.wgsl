// The inexact functions of f32. They are as accurate as the driver's own, with NumPy's answers
// outside the domains that WGSL defines.

const PI = 3.14159265358979;

fn divide_f32(a: f32, b: f32) -> f32 { return a / b; }
fn reciprocal_f32(x: f32) -> f32 { return 1.0 / x; }

fn floor_divide_f32(a: f32, b: f32) -> f32 {
    // A quotient that rounds up to a whole number, or down to zero, is one too large.
    let quotient = floor(a / b);
    let left = select(fma(-quotient, b, a), a, quotient == 0.0);
    let overshot = isfinite_f32(quotient) & bool_from_f32(left) & (sign_bit(left) != sign_bit(b));
    return replaced_if(isinf_f32(a) & bool_from_f32(b), NAN_BITS, quotient - f32(overshot));
}

fn remainder_f32(a: f32, b: f32) -> f32 {
    let quotient = floor_divide_f32(a, b);
    let left = select(fma(-quotient, b, a), a, !bool_from_f32(quotient));
    return replaced_if(!isfinite_f32(quotient), NAN_BITS, left);
}

fn pow_f32(base: f32, exponent: f32) -> f32 {
    let size = abs_f32(base);
    let whole = floor(exponent) == exponent;
    let odd = whole & (floor(exponent * 0.5) != exponent * 0.5);
    let extreme = !bool_from_f32(size) | isinf_f32(size) | isinf_f32(exponent);
    let grows = (size > 1.0) == (exponent > 0.0);
    var result = replaced_if(extreme, select(0u, INFINITY_BITS, grows), pow(size, exponent));
    result = select(result, size * size, exponent == 2.0);
    result = select(result, 1.0, size == 1.0);
    result = bitcast<f32>(bitcast<u32>(result) | select(0u, sign_bit(base), odd));
    let imaginary = less_f32(base, 0.0) & isfinite_f32(base) & !whole;
    result = replaced_if(imaginary | !comparable(base, exponent), NAN_BITS, result);
    return select(result, 1.0, !bool_from_f32(exponent) | equal_f32(base, 1.0));
}

// `result`, or NaN where `x` is not in the domain or is NaN itself.
fn defined_if(in_domain: bool, x: f32, result: f32) -> f32 {
    return replaced_if(!in_domain | isnan_f32(x), NAN_BITS, result);
}

fn sqrt_f32(x: f32) -> f32 { return defined_if(bitcast<u32>(x) <= SIGN_BIT, x, sqrt(x)); }
fn exp_f32(x: f32) -> f32 { return defined_if(true, x, exp(x)); }

fn log2_f32(x: f32) -> f32 {
    var result = replaced_if(isinf_f32(x), INFINITY_BITS, log2(x));
    result = replaced_if(!bool_from_f32(x), SIGN_BIT | INFINITY_BITS, result);
    return defined_if(bitcast<u32>(x) <= SIGN_BIT, x, result);
}

fn log_f32(x: f32) -> f32 { return log2_f32(x) * 0.693147180559945; }
fn log10_f32(x: f32) -> f32 { return log2_f32(x) * 0.301029995663981; }

fn sin_f32(x: f32) -> f32 { return defined_if(isfinite_f32(x), x, sin(x)); }
fn cos_f32(x: f32) -> f32 { return defined_if(isfinite_f32(x), x, cos(x)); }
fn tan_f32(x: f32) -> f32 { return defined_if(isfinite_f32(x), x, tan(x)); }
fn asin_f32(x: f32) -> f32 { return defined_if(abs(x) <= 1.0, x, asin(x)); }
fn acos_f32(x: f32) -> f32 { return defined_if(abs(x) <= 1.0, x, acos(x)); }
fn atan_f32(x: f32) -> f32 { return defined_if(true, x, atan(x)); }

fn atan2_f32(y: f32, x: f32) -> f32 {
    let rise = abs_f32(y);
    let run = abs_f32(x);
    var angle = atan(select(min(rise, run) / max(rise, run), 1.0, equal_f32(rise, run)));
    angle = select(angle, 0.0, !bool_from_f32(rise));
    angle = select(angle, PI / 2.0 - angle, rise > run);
    angle = select(angle, PI - angle, sign_bit(x) != 0u);
    return replaced_if(!comparable(y, x), NAN_BITS, bitcast<f32>(bitcast<u32>(angle) | sign_bit(y)));
}

fn sinh_f32(x: f32) -> f32 { return defined_if(true, x, sinh(x)); }
fn cosh_f32(x: f32) -> f32 { return defined_if(true, x, cosh(x)); }
// Some drivers overflow inside tanh; at 10 it has already rounded to 1.
fn tanh_f32(x: f32) -> f32 { return defined_if(true, x, tanh(clamp(x, -10.0, 10.0))); }
