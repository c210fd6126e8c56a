//! Matrices of covariances and of correlations.

use super::common::inexact_dtype;
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::ops::{DynArray, keep};

/// The variables are the rows of this matrix and then those of `y`, or with `rowvar` false their
/// columns. A vector is one variable, and the result for one variable has no axes.
impl DynArray {
    /// The covariance of each pair of variables, with `n - ddof` as its divisor for `n`
    /// observations. NumPy's default is 1. Errors are relative to the spreads, not to the means.
    pub fn cov(&self, y: Option<&DynArray>, rowvar: bool, ddof: f64) -> Result<DynArray> {
        let (deviations, dtype) = self.deviations("cov", y, rowvar)?;
        let divisor = (deviations.shape()[1] as f64 - ddof).max(0.0);
        deviations.gram()?.divide(divisor)?.cast(dtype).squeeze(..)
    }

    /// Pearson's correlation of each pair of variables. It is NaN for a constant variable.
    pub fn corrcoef(&self, y: Option<&DynArray>, rowvar: bool) -> Result<DynArray> {
        let (deviations, dtype) = self.deviations("corrcoef", y, rowvar)?;
        // Rows of unit length have products that neither overflow nor vanish.
        let products = deviations.divide(deviations.vector_norm(keep(1), 2.0)?)?.gram()?;
        let mut clipped = products.real()?.clip(-1, 1)?;
        if dtype.kind() == Kind::Complex {
            clipped = clipped.complex(products.imag()?.clip(-1, 1)?)?;
        }
        clipped.cast(dtype).squeeze(..)
    }

    /// The inner product of each pair of rows.
    fn gram(&self) -> Result<DynArray> {
        let is_complex = self.dtype().kind() == Kind::Complex;
        self.matmul(if is_complex { self.conj()? } else { self.clone() }.t())
    }

    /// A row for each variable, less its mean, and the dtype of the result.
    fn deviations(
        &self,
        op: &'static str,
        y: Option<&DynArray>,
        rowvar: bool,
    ) -> Result<(DynArray, DType)> {
        let dtype = inexact_dtype(op, &[self.into(), y.unwrap_or(self).into()])?;
        let centred = |name: &str, x: &DynArray| {
            let rows = match *x.shape() {
                [] | [_] => x.reshaped(&[1, x.size() as usize]),
                [_, _] if rowvar => x.clone(),
                [_, _] => x.t(),
                _ => {
                    let reason = format!("{name} of shape {:?} has more than 2 axes", x.shape());
                    return Err(Error::invalid(op, reason));
                }
            };
            // One float is too coarse for a large mean, so the first observation goes first.
            let first = rows.narrowed(1, 0, rows.shape()[1].min(1));
            let near = rows.minus(&first, dtype.widened())?;
            near.subtract(near.mean(keep(1))?)
        };
        let rows = centred("the array", self)?;
        let Some(more) = y.map(|y| centred("y", y)).transpose()? else { return Ok((rows, dtype)) };
        let (ours, theirs) = (rows.shape()[1], more.shape()[1]);
        if ours != theirs {
            let reason = format!("y has {theirs} observations, but the array has {ours}");
            return Err(Error::invalid(op, reason));
        }
        Ok((DynArray::concat(&[rows, more], 0)?, dtype))
    }
}
