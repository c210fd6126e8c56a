//! Reads and writes an array through any offset and strides, for a binding whose views alias.

use crate::error::{Error, Result};
use crate::layout::{Axis, Layout, check_shape, sorted_by_key};
use crate::ops::{DynArray, DynOperand};

/// Some of an array's elements, by their row-major positions.
#[derive(PartialEq, Eq)]
pub struct Strided(Layout);

impl Strided {
    /// The positions from `offset` on, with a length and a stride in elements for each axis.
    pub fn new(offset: i64, shape: &[usize], strides: &[isize]) -> Result<Strided> {
        check_shape("view", shape)?;
        if shape.contains(&0) {
            return Ok(Strided(Layout::uniform(shape)));
        }
        let axes = shape.iter().zip(strides).map(|(&len, &stride)| Axis::new(len, stride as i64));
        Ok(Strided(Layout { offset, axes: axes.collect() }))
    }

    /// Whether the strides are not in row-major order: some axis takes longer steps than an
    /// earlier one.
    pub fn is_permuted(&self) -> bool {
        let long_axes = self.0.axes.iter().filter(|axis| axis.size > 1);
        !long_axes.rev().map(|axis| axis.stride.abs()).is_sorted()
    }

    /// The elements of `base` at these positions. With an `order`, the positions count through the
    /// axes of `base` in that order.
    pub fn read(&self, base: &DynArray, order: Option<&[usize]>) -> Result<DynArray> {
        let layout = self.within(base)?;
        Ok(match order {
            Some(order) => base.permute_dims(order)?.viewed(layout),
            None => base.viewed(layout),
        })
    }

    /// `base` with `value` at these positions, which must all differ. `order` is as for `read`.
    pub fn write(
        &self,
        base: &DynArray,
        order: Option<&[usize]>,
        value: DynOperand<'_>,
    ) -> Result<DynArray> {
        let (target, value) = (self.within(base)?, base.operand("assign", value)?);
        let result = match order.filter(|_| target.count() > 0) {
            Some(order) => updated_in_order(base, order, target, &value)?,
            None => base.updated(target.clone(), &value)?,
        };
        result.note_write_over(base);
        Ok(result)
    }

    fn within(&self, base: &DynArray) -> Result<&Layout> {
        let [start, end] = self.0.span();
        match self.0.count() == 0 || (start < end && end <= base.size()) {
            true => Ok(&self.0),
            false => Err(Error::invalid("view", "the strides reach outside the array")),
        }
    }
}

/// `base` with `value` at the positions of `target`, which count through its axes in `order`.
fn updated_in_order(
    base: &DynArray,
    order: &[usize],
    target: &Layout,
    value: &DynArray,
) -> Result<DynArray> {
    let permuted = base.permute_dims(order)?;
    // The write stays in place if strides can reach the same elements in row-major order.
    match Layout::dense(base.shape()).permute(order).compose(base.ndim(), target) {
        Some(target) => base.updated(target, value),
        None => {
            let back = sorted_by_key(0..order.len(), |axis| order[axis] as _);
            permuted.updated(target.clone(), value)?.permute_dims(&back[..])
        }
    }
}
