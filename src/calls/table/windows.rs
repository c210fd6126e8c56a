//! Sliding windows and convolution layers.

use super::common::all;
use crate::calls::convert::Padding;
use crate::calls::operation::operations;
use crate::ops::{Axes, Conv, DynArray, Ints, Windows};

fn valid() -> Padding {
    Padding::Widths(vec![0], vec![0])
}

fn options(stride: Ints, padding: Padding, dilation: Ints, groups: usize) -> Conv {
    let options = Conv::new().stride(stride).dilation(dilation).groups(groups);
    match padding {
        Padding::Same => options.same_padding(),
        Padding::Widths(before, after) => options.uneven_padding(before, after),
    }
}

operations! { |gpu|
    /// A view of every window that fits, with the window's own axes last.
    sliding_window_view(x: DynArray, window_shape: Ints, axis: Axes = all(), step: Ints = 1.into(), dilation: Ints = 1.into()) {
        x.sliding_window_view(Windows::new(window_shape).axes(axis).step(step).dilation(dilation))
    }
    /// A convolution layer on `[batch, channels, ...]`, with weights `[results, channels / groups, ...]`.
    conv(x: DynArray, weight: DynArray, stride: Ints = 1.into(), padding: Padding = valid(), dilation: Ints = 1.into(), groups: usize = 1) {
        x.conv(weight, options(stride, padding, dilation, groups))
    }
    /// The transpose of `conv`, with weights `[channels, results / groups, ...]`.
    conv_transpose(x: DynArray, weight: DynArray, stride: Ints = 1.into(), padding: Padding = valid(), output_padding: Ints = 0.into(), groups: usize = 1, dilation: Ints = 1.into()) {
        x.conv_transpose(weight, options(stride, padding, dilation, groups).output_padding(output_padding))
    }
}
