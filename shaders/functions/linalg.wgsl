// The arithmetic of factorisations, for real and complex elements alike. A template has no operators
// on `F`, which may be emulated.

// The distance from 1 to the next float.
const EPSILON_f32 = 0x1p-23f;
const EPSILON_f64 = f64(0x1p-52);

fn number_F(x: f32) -> F { return F(x); }

fn from_real_F(x: F) -> F { return x; }
fn from_real_C(x: F) -> C { return C(x, F()); }
fn one_T() -> T { return from_real_T(F(1)); }

// sum - a · b, which is a step of an elimination.
fn deduct_F(sum: F, a: F, b: F) -> F { return sum - a * b; }
fn deduct_f32(sum: f32, a: f32, b: f32) -> f32 { return fma(-a, b, sum); }
fn deduct_C(sum: C, a: C, b: C) -> C {
    let product = multiply_C(a, b);
    return C(sum.re - product.re, sum.im - product.im);
}

fn times_real_F(x: F, factor: F) -> F { return x * factor; }
fn over_real_F(x: F, divisor: F) -> F { return divide_F(x, divisor); }
fn over_real_C(z: C, divisor: F) -> C { return C(divide_F(z.re, divisor), divide_F(z.im, divisor)); }

fn squared_abs_F(x: F) -> F { return x * x; }
fn squared_abs_C(z: C) -> F { return z.re * z.re + z.im * z.im; }

// The size of the larger part, which is within √2 of the magnitude and cannot overflow. NaN is larger
// than everything.
fn larger_part_F(x: F) -> F { return abs_F(x); }
fn larger_part_C(z: C) -> F { return larger_F(z.re, z.im); }

// The size by which LAPACK chooses a pivot.
fn sum_of_parts_F(x: F) -> F { return abs_F(x); }
fn sum_of_parts_C(z: C) -> F { return abs_F(z.re) + abs_F(z.im); }

// The sizes of a row's largest entry, and of its smallest entry that is not zero.
struct Extremes_F { largest: F, least: F }

fn extended_F(extremes: Extremes_F, size: F) -> Extremes_F {
    let is_missing = iszero_F(smaller_F(extremes.least, size));
    let least = where_F(is_missing, larger_F(extremes.least, size), smaller_F(extremes.least, size));
    return Extremes_F(larger_F(extremes.largest, size), least);
}

// The exponent by which a row is equilibrated before an elimination. It brings the largest entry near 1,
// but lowers no entry past the square root of the least float. So columns of any scales keep their digits.
fn row_level_F(extremes: Extremes_F) -> i32 {
    return min(level_F(extremes.largest), max(level_F(extremes.least) + (BIAS_F >> 1u), 0));
}
