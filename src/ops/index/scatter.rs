//! Writing at computed positions.

use std::sync::Arc;

use super::selection::{Index, Selected};
use crate::error::Result;
use crate::expr::Reducer;
use crate::ops::{DynArray, DynOperand};
use crate::program::Effect;
use crate::trace::{Combiner, Primitive, Selection};

/// Updates in which every value counts, even if the index repeats a position, as with NumPy's
/// `add.at`. The index and the values are as for [`assign`](Self::assign).
impl DynArray {
    /// This array with `values` added at `index`. Float results repeat bit for bit.
    #[doc(alias = "index_add")]
    pub fn scatter_add<'a>(
        &self,
        index: impl AsRef<[Index]>,
        values: impl Into<DynOperand<'a>>,
    ) -> Result<DynArray> {
        self.combined(
            "scatter_add",
            Combiner::Repeatable(Reducer::Sum),
            index.as_ref(),
            values.into(),
        )
    }

    /// As [`scatter_add`](Self::scatter_add), but faster for floats in a large array. They may be
    /// added one by one in any order, so the last bits may differ between runs.
    pub fn scatter_add_unordered<'a>(
        &self,
        index: impl AsRef<[Index]>,
        values: impl Into<DynOperand<'a>>,
    ) -> Result<DynArray> {
        self.combined(
            "scatter_add_unordered",
            Combiner::UnorderedSum,
            index.as_ref(),
            values.into(),
        )
    }

    /// This array, lowered to `values` at `index`.
    pub fn scatter_min<'a>(
        &self,
        index: impl AsRef<[Index]>,
        values: impl Into<DynOperand<'a>>,
    ) -> Result<DynArray> {
        self.combined(
            "scatter_min",
            Combiner::Repeatable(Reducer::Min),
            index.as_ref(),
            values.into(),
        )
    }

    /// This array, raised to `values` at `index`.
    pub fn scatter_max<'a>(
        &self,
        index: impl AsRef<[Index]>,
        values: impl Into<DynOperand<'a>>,
    ) -> Result<DynArray> {
        self.combined(
            "scatter_max",
            Combiner::Repeatable(Reducer::Max),
            index.as_ref(),
            values.into(),
        )
    }

    fn combined(
        &self,
        op: &'static str,
        combiner: Combiner,
        index: &[Index],
        values: DynOperand<'_>,
    ) -> Result<DynArray> {
        self.written(op, Some(combiner), index, &self.operand(op, values)?)
    }

    /// As [`written`](Self::written), for an index with no mask. A bad position has `effect`.
    pub(crate) fn scatter(
        &self,
        op: &'static str,
        combiner: Option<Combiner>,
        index: &[Index],
        values: &DynArray,
        effect: Effect,
    ) -> Result<DynArray> {
        let Selected { selection, indices, shape } = Selected::new(op, self, index, effect)?;
        self.scattered(selection, combiner, &indices, &values.fitted(op, &shape)?)
    }

    /// As [`scatter`](Self::scatter), for a selection with checked `indices` and `values` of its shape.
    pub(super) fn scattered(
        &self,
        selection: Selection,
        combiner: Option<Combiner>,
        indices: &[DynArray],
        values: &DynArray,
    ) -> Result<DynArray> {
        if values.size() == 0 {
            return Ok(self.clone());
        }
        let inputs: Vec<_> = [self, values].into_iter().chain(indices).collect();
        DynArray::computed_within_limits(
            self.dtype(),
            self.shape(),
            Primitive::Scatter(Arc::new(selection), combiner),
            &inputs,
        )
    }

    /// The vector that has each of these elements at its `u32` position. The positions must cover it.
    pub(crate) fn placed(&self, positions: &DynArray, len: usize) -> DynArray {
        let inputs = [positions.node.view(), self.node.view()];
        DynArray::computed(&self.device, self.dtype(), &[len], Primitive::Place, inputs)
    }
}
