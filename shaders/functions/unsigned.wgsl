// Long arithmetic on u32 and u64, from which floats and their functions are built.

fn leading_zeros_u32(x: u32) -> u32 { return countLeadingZeros(x); }
fn leading_zeros_u64(x: u64) -> u32 { return leading_zeros_words(encode_u64(x)); }

fn leading_zeros_words(x: vec2u) -> u32 {
    return countLeadingZeros(select(x.y, x.x, x.y == 0u)) + select(0u, 32u, x.y == 0u);
}

// The upper half of the full product.
fn multiply_high_T(a: T, b: T) -> T {
    const HALF = BITS_T / 2u;
    let mask = ~T() >> HALF;
    let inner = (a >> HALF) * (b & mask) + (((a & mask) * (b & mask)) >> HALF);
    let outer = (a & mask) * (b >> HALF) + (inner & mask);
    return (a >> HALF) * (b >> HALF) + (inner >> HALF) + (outer >> HALF);
}

// An integer as an f32, within two ULP.
fn roughly_u32(x: u32) -> f32 { return f32(x); }
fn roughly_u64(x: u64) -> f32 { return f32(u32(x >> 32u)) * 4294967296.0 + f32(u32(x)); }

struct Division_T { quotient: T, rest: T }

// The quotient of `dividend · 2^shift`, modulo the type's range, and the remainder. The dividend
// is less than twice the divisor, which leaves three bits free.
fn long_division_T(dividend: T, divisor: T, shift: u32) -> Division_T {
    let inverse = 1.0 / roughly_T(divisor);
    var result = Division_T(0, dividend);
    for (var left = shift; left > 0u; left -= min(left, 17u)) {
        // Each digit is estimated a little low, so the rest stays within 0 and twice the divisor.
        let bits = min(left, 17u);
        let digit = T(u32(max(roughly_T(result.rest) * inverse * f32(1u << bits) - 0.4, 0.0)));
        result = Division_T((result.quotient << bits) + digit, (result.rest << bits) - digit * divisor);
    }
    let short = result.rest >= divisor;
    return Division_T(result.quotient + T(short), result.rest - select(T(), divisor, short));
}

// The quotient and the remainder, exactly for numbers of a tile's size. No GPU divides integers fast, and
// software drivers divide them one at a time.
fn small_divmod(n: u32, by: u32) -> vec2u {
    let quotient = u32((f32(n) + 0.5) * (1.0 / f32(by)));
    return vec2u(quotient, n - quotient * by);
}

// Counts a negative index from the end. The sum is the smaller only where it wraps around, so an
// index out of range stays as it is.
fn from_end_u32(index: u32, len: u32) -> u32 { return min(index, index + len); }
