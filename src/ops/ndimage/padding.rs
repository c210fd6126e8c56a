//! The padded image that a window slides over.

use super::window::{Span, Window};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Shape, check_shape};
use crate::ops::DynArray;
use crate::trace::Primitive;

/// The elements that a kernel moves together, where they are aligned.
const PACK: usize = 4;

/// An image with at least the border that the windows reach into.
pub(super) struct Padded {
    pub image: DynArray,
    /// Where the first window starts along each axis.
    pub starts: Shape,
}

impl Window {
    /// `image` in `dtype`, with just the border that the windows reach into. Each element is gathered.
    pub(super) fn gathered(&self, image: &DynArray, dtype: DType) -> Result<DynArray> {
        let mut widths = vec![[0; 2]; image.ndim()];
        for span in self.spans.iter().filter(|span| image.shape()[span.axis] > 0) {
            widths[span.axis] = [span.before, span.size - 1 - span.before];
        }
        let image = self.before_padding(image, dtype);
        Ok(image.pad(&widths, self.mode.padding(image.dtype()))?.cast(dtype))
    }

    /// `image` in `dtype` with its border: a stored copy where that is quicker than gathers.
    pub(super) fn padded(&self, image: &DynArray, dtype: DType) -> Result<Padded> {
        let mut starts = Shape::from_elem(0, image.ndim());
        if !self.copies(image) {
            return Ok(Padded { image: self.gathered(image, dtype)?, starts });
        }
        let mut image = self.before_padding(image, dtype);
        for span in self.spans.iter().filter(|span| span.size > 1) {
            (image, starts[span.axis]) = self.copied(&image, span)?;
        }
        Ok(Padded { image: image.cast(dtype), starts })
    }

    /// The window around each element of `image`, in `dtype`, along a new last axis for each span.
    pub(super) fn views(&self, image: &DynArray, dtype: DType) -> Result<DynArray> {
        let sizes = self.spans.iter().map(|span| span.size);
        let shape = Vec::from_iter(image.shape().iter().copied().chain(sizes));
        check_shape(self.op, &shape)?;
        if image.size() == 0 {
            return DynArray::full(image.device(), shape, 0, dtype);
        }
        let stored = if self.mode.fits(image.dtype()) { image.dtype() } else { dtype };
        let Padded { image: mut padded, starts } = self.padded(image, stored)?;
        if !self.copies(image) {
            // Stored, the border is worked out once and not for each window that meets an element.
            padded = padded.derived(Primitive::Materialize, []);
        }
        let views = padded.restrided(|mut layout| {
            for &Span { axis, size, .. } in &self.spans {
                layout.narrow(axis, starts[axis], shape[axis] + size - 1);
                layout.slide(axis, size, 1, 1);
            }
            Ok(layout)
        })?;
        Ok(views.cast(dtype))
    }

    /// `image`, as `dtype` only if the constant needs that. A pad reads a stored array, so a cast
    /// before the pad would be stored.
    fn before_padding(&self, image: &DynArray, dtype: DType) -> DynArray {
        if self.mode.fits(image.dtype()) { image.clone() } else { image.cast(dtype) }
    }

    /// Whether the image is large enough, also beside its border, to repay the launches of a copy.
    pub(super) fn copies(&self, image: &DynArray) -> bool {
        let least = image.device().capabilities().profile().copied_image_least;
        least.is_some_and(|least| image.size() >= least)
            && self.spans.iter().all(|span| span.size.max(PACK) <= image.shape()[span.axis])
    }

    /// `image` between its two borders along one axis, and where the first window starts. Each of
    /// the three pieces is whole packs long, so that the image moves as aligned vectors.
    fn copied(&self, image: &DynArray, span: &Span) -> Result<(DynArray, usize)> {
        let &Span { axis, size, before } = span;
        let len = image.shape()[axis];
        let (head, body) = (before.next_multiple_of(PACK), len / PACK * PACK);
        let end = (len + size - 1 - before).next_multiple_of(PACK);
        // One pad for both ends would be stored whole.
        let extended = |added| image.padded_along(axis, added, self.mode.padding(image.dtype()));
        let pieces = [
            extended([head, 0])?.narrowed(axis, 0, head),
            image.narrowed(axis, 0, body),
            extended([0, end - len])?.narrowed(axis, body, end - body),
        ];
        Ok((DynArray::concat(&pieces, axis)?, head - before))
    }
}
