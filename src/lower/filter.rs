//! Sums over sliding windows: the filter algorithm, or a map and a sum where that would not pay.

use super::fold::reduce;
use super::pad::{pad_with_zeros, within};
use crate::dtype::Kind;
use crate::error::Result;
use crate::ir::{Kernel, Tensor};
use crate::kernels::{Filter, MAX_WINDOWS, Window};
use crate::layout::{Axis, Layout, broadcast_shapes, check_shape, count};
use crate::trace::{Fold, ZeroTaps};

/// The results of `shape` from `starts` on, among all the results of the convolution of `x` and
/// `filter`. The axes before those of `starts` broadcast.
pub(super) fn convolve<'a>(
    x: &Tensor<'a>,
    filter: &Tensor<'a>,
    starts: &[usize],
    shape: &[usize],
    zeros: ZeroTaps,
) -> Result<Tensor<'a>> {
    let skips_zeros = zeros == ZeroTaps::Skipped && x.dtype.kind() >= Kind::Float;
    let batch = shape.len() - starts.len();
    check_shape("convolve", &[shape, &filter.shape()[batch..]].concat())?;
    let mut x = x.broadcast(&[&shape[..batch], &x.shape()[batch..]].concat());
    let (mut taps, mut windows) = (filter.clone(), Vec::new());
    for (axis, (&start, &size)) in (batch..).zip(starts.iter().zip(&shape[batch..])) {
        let halo = filter.len(axis) - 1;
        // A filter skips to its first window itself, and so keeps the alignment of the input.
        let first = if halo > 0 { 0 } else { start };
        let len = x.len(axis).min(start + size) - first;
        x = x.narrow(axis, first, len);
        if halo > 0 {
            taps = taps.flip(axis);
            windows.push(Window { axis, len, before: halo as i64 - start as i64 });
        }
    }
    // The taps of each window move to an axis of their own, after those of the results.
    let taps = taps.restride(|layout| {
        for window in &windows {
            let along = std::mem::replace(&mut layout.axes[window.axis], Axis::UNIT);
            layout.axes.push(along);
        }
    });
    let taps = taps.broadcast(&[shape, &taps.shape()[shape.len()..]].concat());
    let x = x.with_trailing_axes(windows.len());
    Ok(match pays(&taps, shape.len(), &windows) {
        true => filtered(&x, &taps, shape.len(), windows, skips_zeros),
        false => mapped_and_summed(&x, &taps, shape.len(), &windows, skips_zeros),
    })
}

/// The sums of the products of `a` and `b` over the axes after the first `kept`, if one operand is
/// a view of sliding windows: a summed axis has the stride of a kept axis, along which the other
/// operand is broadcast. The operands have one dtype and one rank, and broadcast together.
pub(super) fn window_sums<'a>(a: &Tensor<'a>, b: &Tensor<'a>, kept: usize) -> Option<Tensor<'a>> {
    let shape = broadcast_shapes("", [&a.shape()[..], &b.shape()]).ok()?;
    let (a, b) = (a.broadcast(&shape), b.broadcast(&shape));
    sums_of_windows(a.clone(), b.clone(), kept).or_else(|| sums_of_windows(b, a, kept))
}

/// As [`window_sums`], where `x` is the operand with the windows.
fn sums_of_windows<'a>(mut x: Tensor<'a>, mut taps: Tensor<'a>, kept: usize) -> Option<Tensor<'a>> {
    let mut windows: Vec<Window> = Vec::new();
    for _ in 0..MAX_WINDOWS {
        let (own, next) = (x.view.layout.clone(), kept + windows.len());
        let slides = |&(axis, summed): &(usize, usize)| {
            own.axes[axis].stride != 0
                && own.axes[axis].stride.abs() == own.axes[summed].stride.abs()
                && taps.view.layout.axes[axis].stride == 0
                && windows.iter().all(|window| window.axis != axis)
        };
        let mut pairs = (next..x.rank()).rev().flat_map(|k| (0..kept).map(move |axis| (axis, k)));
        let Some((axis, summed)) = pairs.find(slides) else { break };
        if own.axes[axis].stride != own.axes[summed].stride {
            (x, taps) = (x.flip(summed), taps.flip(summed));
        }
        let len = x.len(axis) + x.len(summed) - 1;
        x = x.restride(|layout| (layout.axes[axis].size, layout.axes[summed]) = (len, Axis::UNIT));
        (x, taps) = (x.move_axis(summed, next), taps.move_axis(summed, next));
        windows.push(Window { axis, len, before: 0 });
    }
    pays(&taps, kept, &windows).then(|| filtered(&x, &taps, kept, windows, false))
}

/// Whether the filter algorithm can do the sums, and has enough results to share their loads.
fn pays(taps: &Tensor<'_>, kept: usize, windows: &[Window]) -> bool {
    let (device, shape) = (taps.builder.device, taps.shape());
    let (results, products) = (count(&shape[..kept]), count(&shape[kept..]));
    let broadcast = taps.view.layout.axes[..kept].iter().filter(|axis| axis.stride == 0);
    let longest = broadcast.map(|axis| axis.size).max().unwrap_or(0);
    (1..=MAX_WINDOWS).contains(&windows.len())
        && taps.dtype.kind() != Kind::Complex
        && !device.emulates(taps.dtype)
        && longest >= device.profile().filter_least_results
        && products / device.profile().filter_taps_per_result <= results
}

/// The results of a [`Filter`], which says what axes `x` and `taps` have.
fn filtered<'a>(
    x: &Tensor<'a>,
    taps: &Tensor<'a>,
    kept: usize,
    windows: Vec<Window>,
    skips_zeros: bool,
) -> Tensor<'a> {
    let (shape, inputs) = (taps.shape(), [x, taps].map(widened_once));
    let filter = Filter { windows, summed: shape[kept..].into(), skips_zeros };
    x.builder.run(Kernel::new(filter, None), &inputs)(0, inputs[0].dtype, &shape[..kept])
        .cast(x.dtype)
}

/// The elements in a dtype of at least 32 bits, as a broadcast wherever `x` is one.
fn widened_once<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    x.unbroadcast(x.rank()).widened().broadcast(&x.shape())
}

/// The same results as [`filtered`], from a view of the padded input that has a window for each
/// result.
fn mapped_and_summed<'a>(
    x: &Tensor<'a>,
    taps: &Tensor<'a>,
    kept: usize,
    windows: &[Window],
    skips_zeros: bool,
) -> Tensor<'a> {
    let (shape, mut extent, mut moves) = (taps.shape(), x.shape(), vec![0; x.rank()]);
    let mut x = x.clone();
    for (n, &Window { axis, len, before }) in windows.iter().enumerate() {
        let skipped = (-before).max(0) as usize;
        x = x.narrow(axis, skipped, len - skipped);
        (extent[axis], moves[axis]) = (shape[axis] + shape[kept + n] - 1, before.max(0));
    }
    let slid = |of: &Tensor<'a>| {
        of.restride(|layout| {
            for (n, &Window { axis, .. }) in windows.iter().enumerate() {
                layout.axes[kept + n] = Axis::new(shape[kept + n], layout.axes[axis].stride);
                layout.narrow(axis, 0, shape[axis]);
            }
        })
    };
    let is_padded = extent != x.shape();
    let padded =
        if is_padded { pad_with_zeros(&x, &moves, &extent).materialize() } else { x.clone() };
    let taps = widened_once(taps);
    let mut products = slid(&padded).widened().multiply(&taps);
    if skips_zeros {
        products = taps.not_equal(0.0).select(&products, 0.0);
    }
    if is_padded && x.dtype.kind() >= Kind::Float {
        // An infinite or NaN tap must not meet the padding.
        let index = |k: usize| {
            let in_x = Layout { offset: -moves[k], ..Layout::coordinate(&extent, k) };
            (slid(&x.builder.iota(in_x)), x.len(k))
        };
        let overlaps = within((0..kept).filter(|&k| extent[k] != x.len(k)).map(index));
        products = overlaps.select(&products, 0.0);
    }
    let sums = match windows {
        [] => products,
        _ => reduce(&Fold::Sum, &[products], kept, false).remove(0),
    };
    sums.cast(x.dtype)
}
