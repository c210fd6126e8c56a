// Householder reflections, and arithmetic on the one, two or four elements in a vector of 16 bytes.

// The reflection I - tau v vᴴ, whose adjoint takes a column to `diagonal` and zeros. The first element
// of v is 1, and the others are those of the levelled column times `factor`.
struct Reflector_T { diagonal: T, tau: T, factor: T }

// `x` over 2^level. Unfenced, a product of two such numbers could be formed before either is scaled.
fn at_level_F(x: F, level: i32) -> F { return fenced_F(x * power_of_two_F(-level)); }
fn at_level_C(z: C, level: i32) -> C { return C(at_level_F(z.re, level), at_level_F(z.im, level)); }

// As LAPACK's larfg. Below `head` the column has this `largest` part, and these `squares` at `level`.
fn reflector_T(head: T, largest: F, squares: F, level: i32) -> Reflector_T {
    let alpha = at_level_T(head, level);
    let beta = copysign_F(sqrt_F(squared_abs_T(alpha) + squares), negative_F(real_T(head)));
    // A device that flushes subnormals finds no length in a column of them.
    let is_kept = iszero_F(larger_F(largest, imag_T(head))) | iszero_F(beta);
    let gap = subtract_T(alpha, from_real_T(beta));
    return Reflector_T(
        from_real_T(where_F(is_kept, real_T(head), beta * power_of_two_F(level))),
        where_T(is_kept, T(), over_real_T(gap, negative_F(beta))),
        where_T(is_kept, T(), over_real_T(conj_T(gap), squared_abs_T(gap))),
    );
}

fn element_of_f32(vector: vec4u, n: u32) -> f32 {
    let half = select(vector.xy, vector.zw, n > 1u);
    return decode_f32(select(half.x, half.y, (n & 1u) == 1u));
}
fn element_of_T(vector: vec4u, n: u32) -> T { return decode_T(select(vector.xy, vector.zw, n == 1u)); }
fn element_of_c128(vector: vec4u, n: u32) -> c128 { return decode_c128(vector); }

fn vector_of_f32(x: f32) -> vec4u { return vec4u(encode_f32(x)); }
fn vector_of_T(x: T) -> vec4u { return vec4u(encode_T(x), encode_T(x)); }
fn vector_of_c128(x: c128) -> vec4u { return encode_c128(x); }

// sum + x · vector.
fn axpy_f32(sum: vec4u, x: f32, vector: vec4u) -> vec4u {
    return bitcast<vec4u>(fma(vec4f(x), bitcast<vec4f>(vector), bitcast<vec4f>(sum)));
}
fn axpy_T(sum: vec4u, x: T, vector: vec4u) -> vec4u {
    let low = accumulate_T(decode_T(sum.xy), x, decode_T(vector.xy));
    let high = accumulate_T(decode_T(sum.zw), x, decode_T(vector.zw));
    return vec4u(encode_T(low), encode_T(high));
}
fn axpy_c128(sum: vec4u, x: c128, vector: vec4u) -> vec4u {
    return encode_c128(accumulate_c128(decode_c128(sum), x, decode_c128(vector)));
}
