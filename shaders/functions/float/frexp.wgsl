// Numbers as a significand and a power of two, which products carry apart.
//
// Zero, infinity and NaN are their own significands, with an exponent of 0.

fn has_exponent_F(x: F) -> bool { return isfinite_F(x) & !iszero_F(x); }

fn logb_F(x: F) -> i32 { return select(0, split_F(x).exponent, has_exponent_F(x)); }
fn logb_C(z: C) -> i32 { return logb_F(larger_F(z.re, z.im)); }

fn significand_F(x: F) -> F { return select(x, copysign_F(split_F(x).fraction, x), has_exponent_F(x)); }
fn significand_C(z: C) -> C { return scalb_C(-logb_C(z), z); }

// Past the clamp, a significand overflows or vanishes anyway.
fn scalb_F(exponent: i32, x: F) -> F { return scaled_F(x, clamp(exponent, 2 - 2 * BIAS_F, 2 * BIAS_F)); }
fn scalb_C(exponent: i32, z: C) -> C { return C(scalb_F(exponent, z.re), scalb_F(exponent, z.im)); }
