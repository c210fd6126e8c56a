// Rounding to whole numbers. f64 goes by its bits, because Mesa's own functions are wrong for f64.

// `x`, or for a subnormal, which a device may take for zero, a tiny normal number of its sign.
fn unflushed_f32(x: f32) -> f32 {
    let subnormal = magnitude_f32(x) - 1u < LEAST_NORMAL_f32 - 1u;
    return bitcast<f32>(bitcast<u32>(x) | select(0u, LEAST_NORMAL_f32, subnormal));
}

// A device may drop the sign of a zero result.
fn floor_f32(x: f32) -> f32 { return copysign_f32(floor(unflushed_f32(x)), x); }
fn ceil_f32(x: f32) -> f32 { return copysign_f32(ceil(unflushed_f32(x)), x); }
fn round_f32(x: f32) -> f32 { return copysign_f32(round(x), x); }
fn trunc_f32(x: f32) -> f32 { return copysign_f32(trunc(x), x); }

// The bits that lie below the binary point, for a size of 1 or more.
fn fraction_mask_f64(x: f64) -> u64 { return (LEAST_NORMAL_f64 - 1) >> u32(clamp(exponent_f64(x), 0, 52)); }

// Adds `bias` to the bits and clears the fraction. A size below 1 gives 1 if `grows`, else 0.
fn whole_part_f64(x: f64, bias: u64, grows: bool) -> f64 {
    let cleared = bitcast<f64>((bitcast<u64>(x) + bias) & ~fraction_mask_f64(x));
    return select(cleared, copysign_f64(f64(grows), x), exponent_f64(x) < 0);
}

fn trunc_f64(x: f64) -> f64 { return whole_part_f64(x, 0, false); }
fn ceil_f64(x: f64) -> f64 { return negative_f64(floor_f64(negative_f64(x))); }

fn floor_f64(x: f64) -> f64 {
    let negative = less_f64(x, 0.0);
    return whole_part_f64(x, select(u64(), fraction_mask_f64(x), negative), negative);
}

fn round_f64(x: f64) -> f64 {
    let mask = fraction_mask_f64(x);
    let odd = ((bitcast<u64>(x) & (mask + 1)) != 0) & (mask != 0);
    return whole_part_f64(x, (mask >> 1u) + u64(odd), less_f64(0.5, abs_f64(x)));
}

// The whole number nearest to a modest `x`, as both types. Adding ROUNDER_F rounds off the fraction of
// `x`, and leaves the whole number in the lowest bits of the sum.
struct Whole_F { float: F, int: i32 }

const ROUNDER_f32 = 12582912.0;
const ROUNDER_f64 = 6755399441055744.0;

fn nearest_whole_F(x: F) -> Whole_F {
    let sum = fenced_F(x + ROUNDER_F);
    return Whole_F(fenced_F(sum - ROUNDER_F), i32(bitcast<I>(sum) - bitcast<I>(F(ROUNDER_F))));
}
