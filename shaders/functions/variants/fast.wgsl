// Fast mode: the driver's own f32 functions, with NumPy's answers outside their domains.

// `result`, or NaN where `x` is not in the domain or is NaN itself.
fn defined_if(in_domain: bool, x: f32, result: f32) -> f32 {
    return nan_if_f32(!in_domain | isnan_f32(x), result);
}

fn add_f32(a: f32, b: f32) -> f32 { return a + b; }
fn subtract_f32(a: f32, b: f32) -> f32 { return a - b; }
fn multiply_f32(a: f32, b: f32) -> f32 { return a * b; }
fn fma_f32(a: f32, b: f32, c: f32) -> f32 { return fma(a, b, c); }
fn sqrt_f32(x: f32) -> f32 { return nan_if_f32(nan_or_negative_f32(x), sqrt(x)); }
fn rsqrt_f32(x: f32) -> f32 { return nan_if_f32(nan_or_negative_f32(x), inverseSqrt(x)); }

fn exp_f32(x: f32) -> f32 { return defined_if(true, x, exp(x)); }
fn exp2_f32(x: f32) -> f32 { return defined_if(true, x, exp2(x)); }
fn plain_pow_f32(base: f32, exponent: f32) -> f32 { return pow(base, exponent); }

fn log2_f32(x: f32) -> f32 { return log_limits_f32(x, log2(x)); }
fn log_f32(x: f32) -> f32 { return log2_f32(x) * LN_2; }
fn log10_f32(x: f32) -> f32 { return log_f32(x) * LOG10_E; }

fn circular_f32(x: f32) -> Circular_f32 {
    return Circular_f32(defined_if(isfinite_f32(x), x, sin(x)), defined_if(isfinite_f32(x), x, cos(x)));
}

fn asin_f32(x: f32) -> f32 { return defined_if(abs(x) <= 1.0, x, asin(x)); }
fn acos_f32(x: f32) -> f32 { return defined_if(abs(x) <= 1.0, x, acos(x)); }
fn atan_f32(x: f32) -> f32 { return defined_if(true, x, copysign_f32(atan(x), x)); }

fn sinh_f32(x: f32) -> f32 { return defined_if(true, x, copysign_f32(sinh(x), x)); }
fn cosh_f32(x: f32) -> f32 { return defined_if(true, x, cosh(x)); }
// Some drivers overflow inside tanh; at 10, tanh has already rounded to 1.
fn tanh_f32(x: f32) -> f32 { return defined_if(true, x, tanh(clamp(x, -10.0, 10.0))); }

// At 4, erf has already rounded to 1.
fn erf_f32(x: f32) -> f32 {
    let within = clamp(x, -4.0, 4.0);
    let result = select(within * erf_quotient_f32(within * within), sign(x), abs(x) >= 4.0);
    return defined_if(true, x, clamp(result, -1.0, 1.0));
}
