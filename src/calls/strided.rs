//! Reads and writes an array through any offset and strides, for a binding whose views alias.

use crate::error::{Error, Result};
use crate::layout::{Axis, Layout, check_shape};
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

    /// The elements of `base` at these positions.
    pub fn read(&self, base: &DynArray) -> Result<DynArray> {
        Ok(base.viewed(self.within(base)?))
    }

    /// `base` with `value` at these positions, which must all differ.
    pub fn write(&self, base: &DynArray, value: DynOperand<'_>) -> Result<DynArray> {
        let result = base.updated(self.within(base)?.clone(), &base.operand("assign", value)?)?;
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
