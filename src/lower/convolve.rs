//! Convolutions: directly for small filters, and by Fourier transforms for large ones.

use super::fold::reduce;
use super::pad::{pad_with_zeros, within};
use super::spectral::Circular;
use crate::dtype::Kind;
use crate::error::Result;
use crate::ir::Tensor;
use crate::layout::{Axis, Layout, Shape, check_shape, count};
use crate::trace::{ConvolveMethod, Fold};

/// Up to this many taps, [`ConvolveMethod::Auto`] promises direct sums of floats.
const DIRECT_TAPS: u64 = 4096;

/// The results of `shape` from `starts` on, among all the results at which `a` and `b` overlap.
pub(super) fn convolve<'a>(
    a: &Tensor<'a>,
    b: &Tensor<'a>,
    starts: &[usize],
    shape: &[usize],
    method: ConvolveMethod,
) -> Result<Tensor<'a>> {
    let (x, filter) = if a.count() < b.count() { (b, a) } else { (a, b) };
    let products = u128::from(count(shape)) * u128::from(filter.count());
    let most_direct = x.count() * x.builder.device.profile().direct_convolution_taps;
    let is_long = filter.count() > DIRECT_TAPS && products > most_direct.into();
    let circular = Circular::new([x, filter], starts, shape);
    match (method, x.dtype.kind() >= Kind::Float) {
        (ConvolveMethod::Fft, _) => circular.rounded(),
        (ConvolveMethod::Auto, true) if is_long => circular.rounded(),
        (ConvolveMethod::Auto, false) if circular.exact_cost().is_some_and(|c| c < products) => {
            circular.exact()
        }
        _ => directly(x, filter, starts, shape),
    }
}

/// Sums the products of the reversed filter and a view that has a sliding window for each result.
fn directly<'a>(
    x: &Tensor<'a>,
    filter: &Tensor<'a>,
    starts: &[usize],
    shape: &[usize],
) -> Result<Tensor<'a>> {
    let (axes, taps) = (0..x.rank(), filter.shape());
    check_shape("convolve", &[shape, &taps].concat())?;
    let before: Vec<_> =
        axes.clone().map(|k| (taps[k] - 1).saturating_sub(starts[k]) as i64).collect();
    let extent: Shape =
        axes.clone().map(|k| before[k] as usize + x.len(k).max(starts[k] + shape[k])).collect();
    let windows = |of: &Tensor<'a>| {
        of.restride(|layout| {
            for k in axes.clone() {
                layout.axes.push(Axis::new(taps[k], layout.axes[k].stride));
                layout.narrow(k, starts[k].saturating_sub(taps[k] - 1), shape[k]);
            }
        })
    };
    let is_padded = extent != x.shape();
    let padded =
        if is_padded { pad_with_zeros(x, &before, &extent).materialize() } else { x.clone() };
    let reversed = axes.clone().fold(filter.clone(), |filter, k| filter.flip(k));
    let mut products = windows(&padded).widened().multiply(reversed.widened());
    if is_padded && x.dtype.kind() >= Kind::Float {
        // An infinite or NaN tap must not meet the padding.
        let index = |k: usize| {
            let in_x = Layout { offset: -before[k], ..Layout::coordinate(&extent, k) };
            (windows(&x.builder.iota(in_x)), x.len(k))
        };
        let overlaps = within(axes.clone().filter(|&k| extent[k] != x.len(k)).map(index));
        products = overlaps.select(&products, 0.0);
    }
    Ok(reduce(&Fold::Sum, &[products], x.rank(), false)[0].cast(x.dtype))
}
