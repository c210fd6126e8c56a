// The arithmetic that the templates of Fourier transforms share.

// The sines of a third and of an eighth of a turn.
const SIN_THIRD_F = F(0.8660254037844386);
const SIN_EIGHTH_F = F(0.7071067811865476);

// -i z. Unlike `over_i_C`, this has no fence.
fn clockwise_C(z: C) -> C { return C(z.im, -z.re); }
fn halved_C(z: C) -> C { return times_real_C(z, 0.5); }
// a x + b y.
fn mixed_C(a: C, x: F, b: C, y: F) -> C { return add_C(times_real_C(a, x), times_real_C(b, y)); }

// Products with the first and the third of the eighth roots of unity.
fn by_eighth_C(z: C) -> C { return times_real_C(add_C(clockwise_C(z), z), SIN_EIGHTH_F); }
fn by_three_eighths_C(z: C) -> C { return times_real_C(subtract_C(clockwise_C(z), z), SIN_EIGHTH_F); }

// The discrete Fourier transform of four points.
fn dft4_C(a: C, b: C, c: C, d: C) -> array<C, 4> {
    let sums = array(add_C(a, c), add_C(b, d));
    let gaps = array(subtract_C(a, c), clockwise_C(subtract_C(b, d)));
    return array(add_C(sums[0], sums[1]), add_C(gaps[0], gaps[1]), subtract_C(sums[0], sums[1]), subtract_C(gaps[0], gaps[1]));
}

// Twice the kth element of a real row's spectrum, from elements k and len - k of the transform of its
// pairs, and the kth root of unity. With conjugates, the same formula also leads back.
fn untangled_C(z: C, mirror: C, twiddle: C) -> C {
    let other = conj_C(mirror);
    return add_C(add_C(z, other), multiply_C(clockwise_C(subtract_C(z, other)), twiddle));
}
