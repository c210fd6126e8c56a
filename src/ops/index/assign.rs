//! Assignment to the elements that an index selects.

use super::selection::{Index, basic, effect_on_write};
use crate::error::Result;
use crate::layout::Layout;
use crate::ops::{DynArray, DynOperand, common_device};
use crate::trace::{Combiner, Primitive};

impl DynArray {
    /// Replaces the elements that `index` selects by `value`, which is broadcast to their shape
    /// and cast to this dtype. Where arrays in the index repeat a position, the last value wins.
    /// It never waits, even for a mask.
    ///
    /// Only this handle changes: clones, views and unevaluated results keep the old values. The
    /// buffer is reused when none of those remains.
    ///
    /// If the device finds an index out of range, or memory runs out, the array keeps its old
    /// value. The next read returns that error, once.
    #[doc(alias = "setitem", alias = "put")]
    #[track_caller]
    pub fn assign<'a>(
        &mut self,
        index: impl AsRef<[Index]>,
        value: impl Into<DynOperand<'a>>,
    ) -> Result<()> {
        let was_unused_view = self.node.is_unused_view();
        let value = self.operand("assign", value.into())?;
        self.finish_write(self.written("assign", None, index.as_ref(), &value)?, was_unused_view);
        Ok(())
    }

    /// This array with `values` of its dtype combined into the elements at `index`, or with no
    /// combiner written there.
    pub(super) fn written(
        &self,
        op: &'static str,
        combiner: Option<Combiner>,
        index: &[Index],
        values: &DynArray,
    ) -> Result<DynArray> {
        let (x, index) = self.with_plain_masks(op, index)?;
        let result = if index.iter().any(|part| part.mask().is_some()) {
            x.written_by_mask(op, combiner, &index, values)?
        } else if combiner.is_some() || index.iter().any(|part| part.array().is_some()) {
            x.scatter(op, combiner, &index, values, effect_on_write(&index))?
        } else {
            x.updated(Layout::dense(x.shape()).slice(op, &basic(&index))?, values)?
        };
        Ok(if result.ndim() == self.ndim() { result } else { result.reshaped(self.shape()) })
    }

    /// This array with `value` at the positions of `target`.
    pub(crate) fn updated(&self, target: Layout, value: &DynArray) -> Result<DynArray> {
        let piece = value.fitted("assign", &target.shape())?;
        if target.count() == 0 {
            return Ok(self.clone());
        }
        if target.covers(self.size()) {
            return Ok(piece.reshaped(self.shape()));
        }
        Ok(self.derived(Primitive::Update(Box::new(target)), [piece.node.view()]))
    }

    /// Values to write into this array, in its dtype.
    pub(crate) fn operand(&self, op: &'static str, value: DynOperand<'_>) -> Result<DynArray> {
        common_device(op, value.array().into_iter().chain([self]))?;
        let shape = value.array().map_or(&[][..], DynArray::shape);
        Ok(DynArray::of_view(&self.device, value.view(op, self.dtype(), shape)?))
    }

    /// These values, broadcast to the shape that they are written to.
    pub(crate) fn fitted(&self, op: &'static str, shape: &[usize]) -> Result<DynArray> {
        // NumPy ignores leading axes of length 1 that the target lacks.
        let (extra, own) = self.shape().split_at(self.ndim().saturating_sub(shape.len()));
        let is_padded = !extra.is_empty() && extra.iter().all(|&len| len == 1);
        let value = if is_padded { &self.reshaped(own) } else { self };
        value.broadcast_for(op, shape)
    }
}
