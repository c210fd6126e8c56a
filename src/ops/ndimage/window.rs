//! The window that a filter lays around each element.

use super::boundary::Boundary;
use crate::error::{Error, Result, within_limit};
use crate::ops::args::per_axis;
use crate::ops::{Axes, DynArray, Ints};

/// The longest window. With an axis as long, a padded image still fits the coordinates of `pad`.
const MAX_SIZE: u64 = 1 << 28;

/// The axes that an image filter works along, and what it finds past their ends. Bare [`Axes`]
/// have SciPy's defaults: [`Boundary::Reflect`], and a centred window.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[1u8, 9, 2, 3], 4)?;
/// assert_eq!(x.median_filter(3, ..).to_vec()?, [1, 2, 3, 3]);
/// let trailing = Filter::along(0).mode(Boundary::Constant(0.0)).origin(1);
/// assert_eq!(x.maximum_filter(3, trailing).to_vec()?, [1, 9, 9, 9]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Filter {
    axes: Axes,
    mode: Boundary,
    origin: Ints,
}

impl Filter {
    /// A filter along these axes. The others, such as a batch or the channels, are kept apart.
    pub fn along(axes: impl Into<Axes>) -> Filter {
        Filter { axes: axes.into(), mode: Boundary::Reflect, origin: 0.into() }
    }

    /// Sets what lies past the edges.
    pub fn mode(self, mode: Boundary) -> Filter {
        Filter { mode, ..self }
    }

    /// Moves the window toward the start of each axis, or of all by one number. At 0, a window of
    /// `n` has `n / 2` elements before its own. A convolution's window moves the other way.
    pub fn origin(self, origin: impl Into<Ints>) -> Filter {
        Filter { origin: origin.into(), ..self }
    }

    /// The filtered axes of an image, in the order given.
    pub(super) fn axes(&self, op: &'static str, image: &DynArray) -> Result<Vec<usize>> {
        Ok(self.axes.resolve(op, image.ndim())?.to_vec())
    }

    /// The window over `image` that has these sizes along the filtered axes.
    pub(super) fn window(
        &self,
        op: &'static str,
        image: &DynArray,
        sizes: &[i64],
    ) -> Result<Window> {
        let axes = self.axes(op, image)?;
        let sizes = per_axis(op, "size", sizes, axes.len())?;
        let origins = per_axis(op, "origin", &self.origin.0, axes.len())?;
        let mut spans = Vec::new();
        for ((axis, size), origin) in axes.into_iter().zip(sizes).zip(origins) {
            if size < 1 {
                return Err(Error::invalid(op, format!("size {size} must be at least 1")));
            }
            within_limit(op, size as u64, "elements in a window's size", MAX_SIZE)?;
            let (least, most) = (-(size / 2), (size - 1) / 2);
            if !(least..=most).contains(&origin) {
                let reason = format!("origin {origin} is not from {least} to {most}");
                return Err(Error::invalid(op, format!("{reason}, as a size of {size} needs")));
            }
            spans.push(Span { axis, size: size as usize, before: (size / 2 + origin) as usize });
        }
        Ok(Window { op, mode: self.mode, spans })
    }
}

impl<A: Into<Axes>> From<A> for Filter {
    fn from(axes: A) -> Filter {
        Filter::along(axes)
    }
}

/// A window along one axis.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub axis: usize,
    pub size: usize,
    /// How many of the window's elements come before the one that it is laid around.
    pub before: usize,
}

/// A [`Filter`] and its sizes, checked against an image.
pub(super) struct Window {
    pub op: &'static str,
    pub mode: Boundary,
    pub spans: Vec<Span>,
}

impl Window {
    /// How many elements the window covers.
    pub fn count(&self) -> u64 {
        self.spans.iter().fold(1, |count, span| count.saturating_mul(span.size as u64))
    }

    /// The same window, without the axes along which it has one element.
    pub fn squeezed(mut self) -> Window {
        self.spans.retain(|span| span.size > 1);
        self
    }

    /// The window that is turned around its element, as a convolution's is.
    pub fn reversed(mut self) -> Window {
        self.spans.iter_mut().for_each(|span| span.before = span.size - 1 - span.before);
        self
    }

    /// A window for each axis: the passes of a separable filter.
    pub fn passes(&self) -> impl Iterator<Item = Window> {
        self.spans.iter().map(|&span| Window { spans: vec![span], ..*self })
    }
}
