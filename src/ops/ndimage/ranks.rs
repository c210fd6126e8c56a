//! Filters that pick an element of each window by its rank.

use super::window::{Filter, Window};
use crate::dtype::Kind;
use crate::error::{Error, Result};
use crate::expr::Reducer;
use crate::ops::{DynArray, Ints};

/// Rank filters of `scipy.ndimage`. The window has a `size` for each axis of the [`Filter`], or one
/// for all.
impl DynArray {
    /// The smallest element of each window, or NaN if it has one.
    #[doc(alias = "erosion")]
    pub fn minimum_filter(&self, size: impl Into<Ints>, filter: impl Into<Filter>) -> Result<Self> {
        let window = self.ordered_window("minimum_filter", size.into(), filter.into())?;
        self.extremes(&window, Reducer::Min)
    }

    /// The largest element of each window, or NaN if it has one.
    #[doc(alias = "dilation")]
    pub fn maximum_filter(&self, size: impl Into<Ints>, filter: impl Into<Filter>) -> Result<Self> {
        let window = self.ordered_window("maximum_filter", size.into(), filter.into())?;
        self.extremes(&window, Reducer::Max)
    }

    /// The middle element of each window: of two, the larger. NaN is larger than every number.
    pub fn median_filter(&self, size: impl Into<Ints>, filter: impl Into<Filter>) -> Result<Self> {
        self.medians(&self.ordered_window("median_filter", size.into(), filter.into())?)
    }

    fn ordered_window(&self, op: &'static str, size: Ints, filter: Filter) -> Result<Window> {
        if self.dtype().kind() == Kind::Complex {
            return Err(Error::DType { op, dtype: self.dtype() });
        }
        Ok(filter.window(op, self, &size.0)?.squeezed())
    }

    fn extremes(&self, window: &Window, reducer: Reducer) -> Result<Self> {
        window.passes().try_fold(self.clone(), |x, pass| pass.folded(&x, x.dtype(), reducer))
    }

    fn medians(&self, window: &Window) -> Result<Self> {
        if window.spans.is_empty() {
            return Ok(self.clone());
        }
        let views = window.views(self, self.dtype())?;
        views.of_rank(window.op, (window.count() / 2) as usize, window.spans.len())
    }
}
