// The arithmetic of Jacobi's method: plane rotations, and inner products of the elements in 16 bytes.

// The matrix [[1 + shrink, sine], [-conj(sine), 1 + shrink]]. A cosine would round to 1 for every
// small angle, and rows would grow.
struct Rotation_T { sine: T, shrink: F }

// The rotation R for which R G Rᴴ is diagonal, where G is [[first, off], [conj(off), second]].
fn rotation_T(first: F, second: F, off: T) -> Rotation_T {
    let gap = (first - second) * 0.5;
    let square = squared_abs_T(off);
    let adjacent = abs_F(gap) + root_F(gap * gap + square);
    let radius = root_F(adjacent * adjacent + square);
    let sine = times_real_T(off, copysign_F(reciprocal_F(radius), gap));
    return Rotation_T(sine, -divide_F(square, radius * (radius + adjacent)));
}

// The first of two numbers after a rotation.
fn rotated_T(x: T, y: T, sine: T, shrink: F) -> T {
    return add_T(x, accumulate_T(times_real_T(x, shrink), sine, y));
}

// The squared rounding noise in the off-diagonal element between the diagonal elements `first` and
// `second`. Eigenvalues or squared singular values below `least` count as `least`.
fn squared_noise_F(first: F, second: F, least: F, is_hermitian: bool) -> F {
    let unit = EPSILON_F * EPSILON_F;
    let large = larger_F(first, second);
    let other = larger_F(select(smaller_F(first, second), large, is_hermitian), least);
    return unit * select(larger_F(large, unit), other, is_hermitian) * other;
}

// sum + Σ x · conj(y)
fn add_dot_f32(sum: f32, x: vec4u, y: vec4u) -> f32 { return sum + dot(bitcast<vec4f>(x), bitcast<vec4f>(y)); }
fn add_dot_T(sum: T, x: vec4u, y: vec4u) -> T {
    let first = accumulate_T(sum, decode_T(x.xy), conj_T(decode_T(y.xy)));
    return accumulate_T(first, decode_T(x.zw), conj_T(decode_T(y.zw)));
}
fn add_dot_c128(sum: c128, x: vec4u, y: vec4u) -> c128 {
    return accumulate_c128(sum, decode_c128(x), conj_c128(decode_c128(y)));
}
