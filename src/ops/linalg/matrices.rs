//! Small linear algebra that is made of views, maps and sums.

use crate::dtype::Kind;
use crate::error::{Error, Result};
use crate::layout::Axis;
use crate::ops::{Axes, DynArray, IntoAxis, Private};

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
        self.diagonal_of("trace", offset)?.sum(-1)
    }

    /// The `order`-norm over some axes, as a real float. Order 2 is the Euclidean length, 0 counts
    /// the nonzero elements, and the infinities give the largest and the smallest magnitude.
    #[doc(alias = "norm")]
    pub fn vector_norm(&self, axes: impl Into<Axes>, order: f64) -> Result<DynArray> {
        self.norm("vector_norm", axes.into(), order)
    }

    /// The Frobenius norm of each matrix in the last two axes.
    #[doc(alias = "frobenius")]
    pub fn matrix_norm(&self) -> Result<DynArray> {
        self.matrix_shape("matrix_norm")?;
        self.norm("matrix_norm", [-2, -1].into(), 2.0)
    }

    fn norm(&self, op: &'static str, axes: Axes, order: f64) -> Result<DynArray> {
        axes.resolve(op, self.ndim())?;
        let dtype = self.dtype().at_least(Kind::Float);
        let x = self.cast(dtype.widened());
        let norm = match order {
            0.0 => x.not_equal(0)?.count_along(axes)?,
            1.0 => x.abs()?.sum(axes)?,
            2.0 if dtype.kind() == Kind::Complex => {
                x.real()?.square()?.add(x.imag()?.square()?)?.sum(axes)?.sqrt()?
            }
            2.0 => x.square()?.sum(axes)?.sqrt()?,
            f64::INFINITY if self.size() == 0 => x.abs()?.sum(axes)?,
            f64::INFINITY => x.abs()?.max(axes)?,
            f64::NEG_INFINITY => x.abs()?.extreme(op, crate::expr::Reducer::Min, axes)?,
            _ => x.abs()?.pow(order)?.sum(axes)?.pow(order.recip())?,
        };
        Ok(norm.cast(dtype.real()))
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
