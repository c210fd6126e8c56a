//! Small linear algebra that is made of views, maps and sums.

use crate::error::{Error, Result};
use crate::layout::Axis;
use crate::ops::{DynArray, IntoAxis, Private};

impl DynArray {
    /// The matrix of each element of this vector times each of another.
    pub fn outer(&self, other: impl AsRef<DynArray>) -> Result<DynArray> {
        let other = other.as_ref();
        if self.ndim() != 1 || other.ndim() != 1 {
            let reason =
                format!("shapes {:?} and {:?} are not both vectors", self.shape(), other.shape());
            return Err(Error::invalid("outer", reason));
        }
        self.with_trailing_axes(1).contract("outer", other, 0)
    }

    /// The cross product of the 3-vectors along an axis, with the other axes broadcast.
    pub fn cross(&self, other: impl AsRef<DynArray>, axis: impl IntoAxis) -> Result<DynArray> {
        let axis = axis.signed(Private);
        let [a, b] = self.along("cross", other.as_ref(), axis)?;
        if a.shape().last() != Some(&3) {
            return Err(Error::invalid(
                "cross",
                format!("axis {axis} of shape {:?} does not have length 3", self.shape()),
            ));
        }
        let term = |shift: i32| {
            a.widened().roll(-shift, -1)?.contract("cross", &b.widened().roll(shift, -1)?, 0)
        };
        let dtype = crate::ops::elementwise::promote("cross", &[(&a).into(), (&b).into()])?;
        term(1)?.subtract(term(-1)?)?.cast(dtype).moveaxis(-1, axis)
    }

    /// A view of the diagonal of each matrix in the last two axes, `offset` above the main one.
    pub fn diagonal(&self, offset: isize) -> Result<DynArray> {
        self.diagonal_of("diagonal", offset)
    }

    /// The sum of each [`diagonal`](Self::diagonal).
    pub fn trace(&self, offset: isize) -> Result<DynArray> {
        self.diagonal_of("trace", offset)?.total("trace", (-1).into())
    }

    fn diagonal_of(&self, op: &'static str, offset: isize) -> Result<DynArray> {
        let [rows, columns] = self.matrix_shape(op)?;
        let [top, left] = [offset.min(0), offset.max(0)].map(isize::unsigned_abs);
        let len = rows.saturating_sub(top).min(columns.saturating_sub(left));
        self.restrided(|mut layout| {
            let [across, down] = [0; 2].map(|_| layout.axes.pop().map_or(0, |axis| axis.stride));
            if len > 0 {
                layout.offset += top as i64 * down + left as i64 * across;
            }
            layout.axes.push(Axis::new(len, down + across));
            Ok(layout)
        })
    }
}
