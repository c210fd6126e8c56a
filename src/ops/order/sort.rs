//! Sorting and searching.

use crate::dtype::{DType, Kind, Rounding, Scalar};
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
    /// Before the equal elements.
    Left,
    /// After the equal elements.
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

    /// For each of `values`, the `i32` place in this sorted vector at which it belongs. Values
    /// of another dtype are compared exactly.
    #[doc(alias = "bucketize")]
    pub fn searchsorted<'a>(&self, values: impl Into<DynOperand<'a>>, side: Side) -> Result<Self> {
        let (op, values) = ("searchsorted", values.into());
        if self.ndim() != 1 {
            return Err(Error::invalid(op, format!("shape {:?} is not a vector", self.shape())));
        }
        common_device(op, values.array().into_iter().chain([self]))?;
        crate::ops::numberable(op, self.size())?;
        let number = match values.0 {
            Form::Array(values) => return self.search_array(&values, side),
            Form::Scalar(number) => number,
        };
        let (dtype, number) = if number.meets_by_promotion(self.dtype()) {
            (promote(op, &[self.into(), number.into()])?, number)
        } else {
            let rounding = if side == Side::Left { Rounding::Up } else { Rounding::Down };
            let dtype = self.dtype().at_least(Kind::Integer);
            match number.rounded(dtype, rounding) {
                Some(neighbour) => (dtype, neighbour),
                None => {
                    let is_last = side == Side::Left || number.is_nan();
                    let place = if is_last { self.size() } else { 0 };
                    return DynArray::full(&self.device, [], place, DType::I32);
                }
            }
        };
        self.cast(dtype).places(&DynArray::full(&self.device, [], number, dtype)?, side)
    }

    fn search_array(&self, values: &DynArray, side: Side) -> Result<DynArray> {
        if let Some(common) = self.dtype().exact_common(values.dtype()) {
            return self.cast(common).places(&values.cast(common), side);
        }
        // No element lies between a value and its neighbour in the table's dtype. So the value
        // belongs just before or just after the elements that equal that neighbour.
        let table = if self.dtype().is_narrow_float() { self.widened() } else { self.clone() };
        let near = match (table.dtype().iinfo(), values.dtype().iinfo()) {
            (Some(to), Some(from)) => {
                let [min, max] = [to.min.max(from.min), to.max.min(from.max)].map(Scalar::Int);
                values.clip(min, max)?.cast(table.dtype())
            }
            _ => values.cast(table.dtype()),
        };
        let is_after = if side == Side::Left { near.less(values) } else { near.less_equal(values) };
        let [after, before] = [Side::Right, Side::Left].map(|side| table.places(&near, side));
        values.isnan()?.select(self.size(), is_after?.select(after?, before?)?)
    }

    /// The places in this sorted vector of `values`, which have its dtype.
    pub(super) fn places(&self, values: &DynArray, side: Side) -> Result<DynArray> {
        if self.size() == 0 {
            return DynArray::full(&self.device, values.shape(), 0, DType::I32);
        }
        let search = Primitive::Search { after_equals: side == Side::Right };
        let inputs = [self.as_table(), values.node.view()];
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
