//! Reductions that skip NaN.

use crate::dtype::Kind;
use crate::error::Result;
use crate::expr::Reducer;
use crate::ops::{Axes, DynArray};

impl DynArray {
    /// The sum, with NaN counted as zero.
    pub fn nansum(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.isnan()?.select(false, self)?.total("nansum", axes.into())
    }

    /// The mean of the elements that are not NaN, or NaN if there are none.
    pub fn nanmean(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        let (axes, dtype) = (self.known_axes("nanmean", axes)?, self.dtype());
        if dtype.kind() < Kind::Float {
            return self.mean(axes);
        }
        let count = self.isnan()?.logical_not()?.count_along(axes.clone())?;
        Ok(self.cast(dtype.widened()).nansum(axes)?.divide(count)?.cast(dtype))
    }

    /// The smallest element that is not NaN, or NaN if there is none.
    pub fn nanmin(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.extreme_number("nanmin", Reducer::Min, axes.into())
    }

    /// The largest element that is not NaN, or NaN if there is none.
    pub fn nanmax(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.extreme_number("nanmax", Reducer::Max, axes.into())
    }

    fn extreme_number(&self, op: &'static str, reducer: Reducer, axes: Axes) -> Result<DynArray> {
        if self.dtype().kind() < Kind::Float {
            return self.extreme(op, reducer, axes);
        }
        let numbers = self.isnan()?.select(reducer.identity(self.dtype()).to_scalar(), self)?;
        let extreme = numbers.extreme(op, reducer, axes.clone())?;
        self.isnan()?.all(axes)?.select(f64::NAN, extreme)
    }
}
