// Sums and products with their rounding errors, in a form that survives a fast-math compiler.

// `x`, hidden from the optimiser, which would otherwise turn (a + b) - a into b.
fn fenced_F(x: F) -> F { return bitcast<F>(bitcast<U>(x) | U(opaque_zero())); }

// A value as the sum of two.
struct Twofold_F { high: F, low: F }

// `x` rounded to so many significant bits.
fn leading_bits_F(x: F, count: u32) -> F {
    let unit = U(1) << (FRACTION_BITS_F + 1u - count);
    return bitcast<F>((bitcast<U>(x) + (unit >> 1u)) & ~(unit - 1));
}

// Two parts, each so short that the product of any two such is exact.
fn halves_F(x: F) -> Twofold_F {
    let whole = fenced_F(x);
    let high = leading_bits_F(whole, (FRACTION_BITS_F + 1u) / 2u);
    return Twofold_F(high, fenced_F(whole - high));
}

// A sum and its rounding error, where `large` is zero or no smaller in size than `small`.
fn ordered_sum_F(large: F, small: F) -> Twofold_F {
    let a = fenced_F(large);
    let b = fenced_F(small);
    let high = fenced_F(a + b);
    return Twofold_F(high, fenced_F(b - fenced_F(high - a)));
}

fn exact_sum_F(a: F, b: F) -> Twofold_F {
    let ordered = magnitude_F(a) >= magnitude_F(b);
    return ordered_sum_F(select(b, a, ordered), select(a, b, ordered));
}

// Dekker's product. WGSL's `fma` may round twice, and so cannot stand in for this function.
fn exact_product_F(a: F, b: F) -> Twofold_F {
    let x = halves_F(a);
    let y = halves_F(b);
    let high = fenced_F(fenced_F(a) * fenced_F(b));
    let most = fenced_F(fenced_F(x.high * y.high - high) + x.high * y.low);
    return Twofold_F(high, fenced_F(fenced_F(most + x.low * y.high) + x.low * y.low));
}

// Whether the rounding error of a value of this size is itself a normal, finite number.
fn has_room_F(x: F) -> bool { return abs(exponent_F(x)) < BIAS_F - i32(FRACTION_BITS_F) - 3; }

// `twofold_sum_F` and `twofold_product_F` do not renormalise, so the low part may be a few units of the
// high part's last place.
fn twofold_sum_F(a: Twofold_F, b: Twofold_F) -> Twofold_F {
    let sum = exact_sum_F(a.high, b.high);
    return Twofold_F(sum.high, sum.low + (a.low + b.low));
}

fn twofold_product_F(a: Twofold_F, b: Twofold_F) -> Twofold_F {
    let product = exact_product_F(a.high, b.high);
    return Twofold_F(product.high, product.low + (a.high * b.low + a.low * b.high));
}
