//! Sums of products: `matmul` and its relatives.

use crate::error::{Error, Result};
use crate::layout::{Shape, broadcast_shapes};
use crate::ops::elementwise::promote;
use crate::ops::{DynArray, IntoAxis, Ints, Private, common_device};
use crate::trace::{AxisGroup, Primitive};

/// Products. Their operands promote to one dtype, in which integers wrap; `f16` is added in `f32`.
impl DynArray {
    /// The matrix product over the last two axes, with the others broadcast. A vector is a row on
    /// the left and a column on the right, and leaves no axis.
    #[doc(alias = "dot", alias = "gemm")]
    pub fn matmul(&self, other: impl AsRef<DynArray>) -> Result<DynArray> {
        let (op, other) = ("matmul", other.as_ref());
        let (left, right) = (self.shape(), other.shape());
        let refuse = |why| {
            Error::invalid(op, format!("cannot multiply shapes {left:?} and {right:?}: {why}"))
        };
        let (Some(&inner), Some(_)) = (left.last(), right.last()) else {
            return Err(refuse("one has no axes".into()));
        };
        let b = if other.ndim() > 1 { other.matrix_transpose()? } else { other.clone() };
        if b.shape().last() != Some(&inner) {
            return Err(refuse(format!(
                "the inner lengths {inner} and {} differ",
                b.shape()[b.ndim() - 1]
            )));
        }
        if self.ndim() == 1 || other.ndim() == 1 {
            return self.contract(op, &b, 1);
        }
        broadcast_shapes(op, [&left[..left.len() - 2], &right[..right.len() - 2]])?;
        self.expand_dims(-2)?.contract(op, &b.expand_dims(-3)?, 1)
    }

    /// The dot product along an axis, with the first operand conjugated and the other axes broadcast.
    pub fn vecdot(&self, other: impl AsRef<DynArray>, axis: impl IntoAxis) -> Result<DynArray> {
        let [a, b] = self.along("vecdot", other.as_ref(), axis.signed(Private))?;
        a.conj()?.contract("vecdot", &b, 1)
    }

    /// Sums the products over these `axes` and as many of `other`. The result has this array's
    /// remaining axes, and then those of `other`.
    pub fn tensordot(
        &self,
        other: impl AsRef<DynArray>,
        axes: impl Into<Ints>,
        other_axes: impl Into<Ints>,
    ) -> Result<DynArray> {
        let (op, other) = ("tensordot", other.as_ref());
        let ((a, inner), (b, others)) =
            (self.ending_in(op, axes.into())?, other.ending_in(op, other_axes.into())?);
        if inner != others {
            return Err(Error::invalid(
                op,
                format!("the lengths {inner:?} and {others:?} of the summed axes differ"),
            ));
        }
        let [own, added] = [&a, &b].map(|x| x.ndim() - inner.len());
        a.reshaped(&[&a.shape()[..own], &vec![1; added], &inner].concat()).contract(
            op,
            &b,
            inner.len(),
        )
    }

    /// Both arrays with an axis moved to the end, if they agree in its length.
    pub(crate) fn along(
        &self,
        op: &'static str,
        other: &DynArray,
        axis: isize,
    ) -> Result<[Self; 2]> {
        let ((a, own), (b, others)) =
            (self.ending_in(op, axis.into())?, other.ending_in(op, axis.into())?);
        if own != others {
            let reason = format!(
                "shapes {:?} and {:?} differ along axis {axis}",
                self.shape(),
                other.shape()
            );
            return Err(Error::invalid(op, reason));
        }
        Ok([a, b])
    }

    /// The view with these axes last, and their lengths.
    fn ending_in(&self, op: &'static str, axes: Ints) -> Result<(DynArray, Shape)> {
        let axes = axes.axes(op, self.ndim())?;
        let order: Shape =
            (0..self.ndim()).filter(|axis| !axes.contains(axis)).chain(axes.clone()).collect();
        Ok((self.permute_dims(&order[..])?, axes.iter().map(|&axis| self.shape()[axis]).collect()))
    }

    /// Broadcasts the two together, and sums their products over the last `inner` axes.
    pub(crate) fn contract(
        &self,
        op: &'static str,
        other: &DynArray,
        inner: usize,
    ) -> Result<DynArray> {
        let (device, dtype) =
            (common_device(op, [self, other])?, promote(op, &[self.into(), other.into()])?);
        let shape = broadcast_shapes(op, [self.shape(), other.shape()])?;
        let aligned = |x: &DynArray| {
            let own = [&vec![1; shape.len() - x.ndim()], x.shape()].concat();
            x.cast(dtype).broadcast_view(op, &own)
        };
        let (a, b, kept) = (aligned(self)?, aligned(other)?, shape.len() - inner);
        let group = |k: usize| match [&a, &b].map(|x| x.layout.axes[k].size == 1) {
            _ if k >= kept => AxisGroup::Summed,
            [false, true] => AxisGroup::Rows,
            [true, false] => AxisGroup::Columns,
            _ => AxisGroup::Batch,
        };
        let contraction = Primitive::Contract((0..shape.len()).map(group).collect());
        Ok(DynArray::computed(device, dtype, &shape[..kept], contraction, [a, b]))
    }
}
