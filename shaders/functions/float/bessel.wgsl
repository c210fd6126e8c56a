// The modified Bessel functions of the first kind. As in SciPy, they are NaN at infinity.

// Where the series of `far_bessel_F` are taken, for a size of 2 or more.
fn bessel_argument_F(size: F) -> F { return divide_F(size - 10.0, size + 10.0); }

// (1 + series) e^size / √(8 size), which overflows later than e^size does.
fn far_bessel_F(size: F, series: F) -> F {
    let growth = exponential_F(size, 0.0);
    let excess = fenced_F(growth.excess + fenced_F(series + series * growth.excess));
    return scaled_F(divide_F(1.0 + excess, root_F(8.0 * size)), growth.octaves);
}

// Both functions have overflowed by this size.
const BESSEL_LIMIT = 720.0;

fn i0_F(x: F) -> F {
    let size = fenced_F(smaller_F(x, BESSEL_LIMIT));
    if size < 2.0 { return 1.0 + fenced_F(size * size * i0_series_F(size * size)); }
    return nan_if_F(!isfinite_F(x), far_bessel_F(size, far_i0_series_F(bessel_argument_F(size))));
}

fn i1_F(x: F) -> F {
    let size = fenced_F(smaller_F(x, BESSEL_LIMIT));
    if size < 2.0 {
        return copysign_F(0.5 * size + fenced_F(size * (size * size * i1_series_F(size * size))), x);
    }
    let far = far_bessel_F(size, far_i1_series_F(bessel_argument_F(size)));
    return nan_if_F(!isfinite_F(x), copysign_F(far, x));
}
