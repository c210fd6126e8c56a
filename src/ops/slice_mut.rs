//! A part of an array that is borrowed for writing.

use super::{DynArray, DynOperand, Index};
use crate::dtype::Scalar;
use crate::error::{Error, Result};

/// A part of a [`DynArray`], from [`slice_mut`](DynArray::slice_mut). Each write into it changes that
/// array at once.
#[must_use = "a slice does nothing until it is written to"]
pub struct DynSliceMut<'a> {
    array: &'a mut DynArray,
    /// The index into the array, and then the index of each slice of a slice.
    path: Vec<Vec<Index>>,
}

impl DynArray {
    /// The elements that `index` selects, borrowed for writing. A write returns an error if the index
    /// does not fit.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let mut x = DynArray::arange(&gpu, 0, 4, 1, DType::I32)?;
    /// x.slice_mut(s![..2]).fill(7)?;
    /// x.slice_mut(s![1..]).update(|part| part.multiply(10))?;
    /// assert_eq!(Array::<i32>::try_from(x)?.to_vec()?, [7, 70, 20, 30]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    pub fn slice_mut(&mut self, index: impl AsRef<[Index]>) -> DynSliceMut<'_> {
        DynSliceMut { array: self, path: vec![index.as_ref().to_vec()] }
    }
}

impl DynSliceMut<'_> {
    /// A part of this part.
    pub fn slice_mut(&mut self, index: impl AsRef<[Index]>) -> DynSliceMut<'_> {
        let path = self.path.iter().cloned().chain([index.as_ref().to_vec()]).collect();
        DynSliceMut { array: self.array, path }
    }

    /// The elements as they are now, in an array that sees no later write.
    pub fn to_array(&self) -> Result<DynArray> {
        self.path.iter().try_fold(self.array.clone(), |part, index| part.slice(index))
    }

    /// Replaces the elements by `value`, which is broadcast to their shape and cast to their dtype.
    #[track_caller]
    pub fn assign<'b>(&mut self, value: impl Into<DynOperand<'b>>) -> Result<()> {
        assign_along(self.array, &self.path, value.into())
    }

    /// Sets every element to one number.
    #[track_caller]
    pub fn fill(&mut self, value: impl Into<Scalar>) -> Result<()> {
        self.assign(value.into())
    }

    /// Replaces the elements by a function of them, as `+=` does with a sum.
    ///
    /// # Errors
    /// When the result is of a higher kind than the array, as a float is beside an integer.
    #[track_caller]
    pub fn update(&mut self, function: impl FnOnce(DynArray) -> Result<DynArray>) -> Result<()> {
        let was_unused_view = self.array.node.is_unused_view();
        let new = function(self.to_array()?)?;
        let (from, to) = (new.dtype(), self.array.dtype());
        if from.kind() > to.kind() {
            let reason = format!("the result is {from}, but the array is {to}; cast the result");
            return Err(Error::invalid("update", reason));
        }
        self.assign(new)?;
        self.array.watch_write(was_unused_view);
        Ok(())
    }
}

#[track_caller]
fn assign_along(array: &mut DynArray, path: &[Vec<Index>], value: DynOperand<'_>) -> Result<()> {
    let (index, inner) = path.split_first().expect("a slice has an index");
    if inner.is_empty() {
        return array.assign(index, value);
    }
    let mut part = array.slice(index)?;
    assign_along(&mut part, inner, value)?;
    array.assign(index, part)
}
