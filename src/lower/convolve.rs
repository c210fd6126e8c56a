//! Convolutions: directly for small filters, and by Fourier transforms for large ones.

use super::contract::contract;
use super::fourier::{smooth_length, transform};
use super::pad::pad_with_zeros;
use crate::dtype::Kind;
use crate::error::Result;
use crate::ir::Tensor;
use crate::layout::{Axis, Shape, check_shape, count};
use crate::trace::{AxisGroup, Fourier, Scaling, Sides};

/// The results of `shape` from `starts` on, among all the results at which `a` and `b` overlap.
pub(super) fn convolve<'a>(
    a: &Tensor<'a>,
    b: &Tensor<'a>,
    starts: &[usize],
    shape: &[usize],
) -> Result<Tensor<'a>> {
    let (x, filter) = if a.count() < b.count() { (b, a) } else { (a, b) };
    let products = u128::from(count(shape)) * u128::from(filter.count());
    let most_direct = x.count() * x.builder.device.profile().direct_convolution_taps;
    match x.dtype.kind() >= Kind::Float && products > most_direct.into() {
        true => by_transforms(x, filter, starts, shape),
        false => directly(x, filter, starts, shape),
    }
}

/// Contracts the reversed filter with a view that has a sliding window for each result.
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
    let padded = if extent == x.shape() {
        x.clone()
    } else {
        pad_with_zeros(x, &before, &extent).materialize()
    };
    let windows = padded.restride(|layout| {
        for k in axes.clone() {
            layout.axes.push(Axis::new(taps[k], layout.axes[k].stride));
            layout.narrow(k, starts[k].saturating_sub(taps[k] - 1), shape[k]);
        }
    });
    let reversed = axes.fold(filter.clone(), |filter, k| filter.flip(k));
    let reversed = reversed.broadcast(&[&vec![1; x.rank()], &taps[..]].concat());
    let groups = [AxisGroup::Rows, AxisGroup::Summed].map(|group| vec![group; x.rank()]).concat();
    Ok(contract(&windows, &reversed, &groups, false))
}

fn by_transforms<'a>(
    x: &Tensor<'a>,
    filter: &Tensor<'a>,
    starts: &[usize],
    shape: &[usize],
) -> Result<Tensor<'a>> {
    // Long enough that what wraps around lands before the results that are kept.
    let length = |k: usize| {
        let least = (x.len(k) + filter.len(k) - 1 - starts[k]).max(starts[k] + shape[k]);
        2 * smooth_length(least.div_ceil(2))
    };
    let (axes, lengths): (Shape, Shape) = (0..x.rank()).map(|k| (k, length(k))).unzip();
    for &len in &lengths {
        x.builder.device.check_transform("convolve", len as u64, x.dtype)?;
    }
    check_shape("convolve", &lengths)?;
    let [there, back] = match x.dtype.kind() {
        Kind::Complex => [Sides::Complex; 2],
        _ => [Sides::RealToHalf, Sides::HalfToReal],
    };
    let forward = Fourier { axes, lengths, sides: there, inverse: false, scaling: Scaling::One };
    let spectrum = transform(x, &forward)?.multiply(transform(filter, &forward)?);
    let circular = transform(
        &spectrum,
        &Fourier { sides: back, inverse: true, scaling: Scaling::Points, ..forward },
    )?;
    Ok((0..x.rank()).fold(circular, |all, k| all.narrow(k, starts[k], shape[k])).cast(x.dtype))
}
