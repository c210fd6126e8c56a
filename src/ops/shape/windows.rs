//! Sliding windows, which are a layout and no copy.

use crate::error::{Error, Result};
use crate::layout::{Shape, check_shape};
use crate::ops::args::per_axis;
use crate::ops::{Axes, DynArray, Ints};

/// The windows of [`sliding_window_view`](DynArray::sliding_window_view). A plain length, or a list
/// of them, converts into this.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.arange::<f32>(0.0, 8.0, 1.0).reshape([1, 2, 4]);
/// let pooled = x.sliding_window_view(Windows::new([2, 2]).axes([1, 2]).step(2)).max([-2, -1]);
/// assert_eq!(pooled.to_vec()?, [5.0, 7.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Windows {
    shape: Ints,
    axes: Axes,
    step: Ints,
    dilation: Ints,
}

impl Windows {
    /// Windows of this shape, with a length for every axis, at every position.
    pub fn new(shape: impl Into<Ints>) -> Windows {
        Windows { shape: shape.into(), axes: (..).into(), step: 1.into(), dilation: 1.into() }
    }

    /// The axis for each length of the shape. An axis may be listed again.
    pub fn axes(self, axes: impl Into<Axes>) -> Windows {
        Windows { axes: axes.into(), ..self }
    }

    /// How far apart the windows start: one number, or one for each length.
    #[doc(alias = "stride")]
    pub fn step(self, step: impl Into<Ints>) -> Windows {
        Windows { step: step.into(), ..self }
    }

    /// How far apart a window's elements lie: one number, or one for each length.
    pub fn dilation(self, dilation: impl Into<Ints>) -> Windows {
        Windows { dilation: dilation.into(), ..self }
    }
}

impl<S: Into<Ints>> From<S> for Windows {
    fn from(shape: S) -> Windows {
        Windows::new(shape)
    }
}

impl DynArray {
    /// A view of every window that fits. Each axis that the windows slide along numbers their
    /// positions, and the window's own axes come last. A reduction over those is a pooling or a
    /// moving statistic, and stores no windows.
    #[doc(alias = "unfold", alias = "rolling", alias = "max_pool", alias = "avg_pool")]
    pub fn sliding_window_view(&self, windows: impl Into<Windows>) -> Result<DynArray> {
        self.windows("sliding_window_view", &windows.into())
    }

    pub(crate) fn windows(&self, op: &'static str, windows: &Windows) -> Result<DynArray> {
        let (axes, given) = (windows.axes.resolve_with_repeats(op, self.ndim())?, &windows.shape.0);
        if given.len() != axes.len() {
            let reason = format!("window_shape {given:?} needs a length for each of axes {axes:?}");
            return Err(Error::invalid(op, reason));
        }
        let sizes = at_least(0, op, "window_shape", &windows.shape, axes.len())?;
        let steps = at_least(1, op, "step", &windows.step, axes.len())?;
        let dilations = at_least(1, op, "dilation", &windows.dilation, axes.len())?;
        self.restrided(|mut layout| {
            for (n, &axis) in axes.iter().enumerate() {
                let (spanned, len) = (extent(sizes[n], dilations[n]), layout.axes[axis].size);
                if spanned > len as u128 {
                    let reason = format!(
                        "window_shape {given:?} spans {spanned} elements of axis {axis}, which has {len}"
                    );
                    return Err(Error::invalid(op, reason));
                }
                layout.slide(axis, sizes[n], steps[n], dilations[n]);
                check_shape(op, &layout.shape())?;
            }
            Ok(layout)
        })
    }
}

/// How many elements lie from a window's first to its last.
pub(crate) fn extent(size: usize, dilation: usize) -> u128 {
    size.checked_sub(1).map_or(0, |gaps| gaps as u128 * dilation as u128 + 1)
}

/// The argument `name` as a number from `least` on for each of so many axes. One serves for all.
pub(crate) fn at_least(
    least: usize,
    op: &'static str,
    name: &str,
    Ints(given): &Ints,
    axes: usize,
) -> Result<Shape> {
    let number = |&n: &i64| match usize::try_from(n) {
        Ok(n) if n >= least => Ok(n),
        // Where `usize` has 32 bits, this too reaches past the end of any axis.
        Err(_) if n > 0 => Ok(usize::MAX),
        _ => Err(Error::invalid(op, format!("{name} {given:?} must be at least {least}"))),
    };
    per_axis(op, name, given, axes)?.iter().map(number).collect()
}
