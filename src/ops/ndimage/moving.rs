//! The sum or the extreme of each window along one axis, at a cost that stops growing with its size.

use super::window::{Span, Window};
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::Reducer;
use crate::ops::{DynArray, Over, Scan};

impl Window {
    /// The fold in `dtype` of the window around each element of `image`. The window has one span.
    pub(super) fn folded(
        &self,
        image: &DynArray,
        dtype: DType,
        reducer: Reducer,
    ) -> Result<DynArray> {
        if self.is_scanned(image) {
            return self.scanned(image, dtype, reducer);
        }
        let views = self.views(image, dtype)?;
        Over::new(self.op, views.shape(), &(-1).into())?.fold(reducer, &views)
    }

    /// Whether the window is so long that two scans are quicker than a step for each element.
    pub(super) fn is_scanned(&self, image: &DynArray) -> bool {
        let longest = image.device().capabilities().profile().longest_folded_window;
        self.count() > longest && image.size() > 0
    }

    /// Van Herk's method. With the axis cut into blocks as long as a window, each window is the end
    /// of one block and the start of the next, which two scans give. Nothing is subtracted, so
    /// neither rounding errors nor NaN pass from one window to another.
    fn scanned(&self, image: &DynArray, dtype: DType, reducer: Reducer) -> Result<DynArray> {
        let span @ Span { axis, size, .. } = self.spans[0];
        let len = image.shape()[axis];
        let blocks = len.div_ceil(size) + 1;
        let longer =
            Window { spans: vec![Span { size: blocks * size - len + 1, ..span }], ..*self };
        let padded = longer.gathered(image, dtype)?;
        let mut cut = padded.shape().to_vec();
        cut.splice(axis..=axis, [blocks, size]);
        let part = |scan: Scan, start: usize| -> Result<DynArray> {
            let folds = padded.reshaped(&cut).scan_by(self.op, reducer, scan)?;
            Ok(folds.reshaped(padded.shape()).narrowed(axis, start, len))
        };
        let along = Scan::along(axis + 1);
        let (ends, starts) =
            (part(along.clone().reverse(true), 0)?, part(along.exclusive(true), size)?);
        DynArray::apply(reducer.function(), &[ends.into(), starts.into()])
    }
}
