//! Sorting and searching.

use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::layout::Layout;
use crate::ops::elementwise::promote;
use crate::ops::operand::Form;
use crate::ops::{DynArray, DynOperand, IntoAxis, Private, common_device};
use crate::trace::Primitive;

/// How a sort goes along an axis. A bare axis is the ascending sort.
///
/// Every sort is stable: equal elements keep their order, in both directions. NaN is larger than
/// every number, and complex numbers go by their real parts and then by their imaginary parts.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[3, 1, 4, 1], 4)?;
/// assert_eq!(x.sort(0).to_vec()?, [1, 1, 3, 4]);
/// assert_eq!(x.argsort(Sort::along(0).descending(true)).to_vec()?, [2, 0, 1, 3]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Sort {
    axis: isize,
    descending: bool,
}

impl Sort {
    /// From the smallest element to the largest.
    pub fn along(axis: impl IntoAxis) -> Sort {
        Sort { axis: axis.signed(Private), descending: false }
    }

    /// Whether to go from the largest element to the smallest.
    pub fn descending(self, descending: bool) -> Sort {
        Sort { descending, ..self }
    }
}

impl<A: IntoAxis> From<A> for Sort {
    fn from(axis: A) -> Sort {
        Sort::along(axis)
    }
}

/// On which side of equal elements a value belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Before them.
    Left,
    /// After them.
    Right,
}

/// Sorting. These take an axis or a [`Sort`].
impl DynArray {
    /// The elements of each line along an axis, in order.
    pub fn sort(&self, sort: impl Into<Sort>) -> Result<DynArray> {
        self.reorder("sort", None, sort.into())
    }

    /// The `i32` positions along an axis that would put each line in order.
    pub fn argsort(&self, sort: impl Into<Sort>) -> Result<DynArray> {
        self.order("argsort", sort.into())
    }

    /// The elements of each line in the order of `keys`, which are broadcast to this shape.
    pub fn sort_by_key(&self, keys: impl AsRef<DynArray>, sort: impl Into<Sort>) -> Result<Self> {
        let (op, keys) = ("sort_by_key", keys.as_ref());
        common_device(op, [self, keys])?;
        keys.broadcast_for(op, self.shape())?.reorder(op, Some(self), sort.into())
    }

    /// The `k` largest elements along an axis, from the largest down, and their `i32` positions.
    pub fn top_k(&self, k: usize, axis: impl IntoAxis) -> Result<(DynArray, DynArray)> {
        let (sort, axis) = (Sort::along(axis).descending(true), self.axis("top_k", axis)?);
        let len = self.shape()[axis];
        if k > len {
            let reason = format!("cannot take {k} elements from axis {axis} of length {len}");
            return Err(Error::invalid("top_k", reason));
        }
        let positions = self.order("top_k", sort)?.narrowed(axis, 0, k);
        Ok((self.gather(positions.shape(), &[(axis, positions.cast(DType::U32))]), positions))
    }

    /// For each of `values`, the `i32` place in this sorted vector at which it belongs.
    #[doc(alias = "digitize", alias = "bucketize")]
    pub fn searchsorted<'a>(&self, values: impl Into<DynOperand<'a>>, side: Side) -> Result<Self> {
        self.search("searchsorted", values.into(), side)
    }

    pub(crate) fn search(
        &self,
        op: &'static str,
        values: DynOperand<'_>,
        side: Side,
    ) -> Result<Self> {
        if self.ndim() != 1 {
            return Err(Error::invalid(op, format!("shape {:?} is not a vector", self.shape())));
        }
        common_device(op, values.array().into_iter().chain([self]))?;
        crate::ops::numberable(op, self.size())?;
        let dtype = promote(op, &[self.into(), values.clone()])?;
        if let (&Form::Scalar(Scalar::Int(n)), Some(info)) = (&values.0, dtype.iinfo())
            && !(info.min..=info.max).contains(&n)
        {
            return DynArray::full(
                &self.device,
                [],
                if n < 0 { 0 } else { self.size() },
                DType::I32,
            );
        }
        let values = self.cast(dtype).operand(op, values)?;
        if self.size() == 0 {
            return DynArray::full(&self.device, values.shape(), 0, DType::I32);
        }
        let (search, inputs) = (
            Primitive::Search { after_equals: side == Side::Right },
            [self.cast(dtype).as_table(), values.node.view()],
        );
        Ok(DynArray::computed(&self.device, DType::I32, values.shape(), search, inputs))
    }

    pub(crate) fn order(&self, op: &'static str, sort: Sort) -> Result<DynArray> {
        let positions = Layout::coordinate(self.shape(), self.axis(op, sort.axis)?);
        let positions = DynArray::iota(&self.device, positions);
        Ok(self.reorder(op, Some(&positions), sort)?.cast(DType::I32))
    }

    /// `values`, or else these keys themselves, in the order of these keys.
    pub(crate) fn reorder(
        &self,
        op: &'static str,
        values: Option<&DynArray>,
        sort: Sort,
    ) -> Result<Self> {
        let (axis, dtype) = (self.axis(op, sort.axis)?, values.unwrap_or(self).dtype());
        within_limit(op, self.shape()[axis] as u64, "elements along one axis", i32::MAX as u64)?;
        let inputs: Vec<_> = [self].into_iter().chain(values).collect();
        DynArray::computed_within_limits(
            dtype,
            self.shape(),
            Primitive::Sort { axis, descending: sort.descending },
            &inputs,
        )
    }
}
