//! Reading at computed positions.

use std::sync::Arc;

use super::selection::{Index, Selected, basic};

use crate::error::{Error, Result};
use crate::graph::View;
use crate::layout::{Layout, Shape, broadcast_shapes, check_shape};
use crate::ops::{DynArray, IntoAxis, common_device};
use crate::program::Effect;
use crate::trace::{Primitive, Selection};

/// Indexing. A negative index counts from the end. One in an array that is out of range touches no
/// other memory, and is an error when a result is read.
impl DynArray {
    /// Indexes as NumPy does; see [`s!`](crate::s). With no array in the index, this is a view.
    /// Masks need [`get`](Self::get).
    ///
    /// # Errors
    /// For a position outside its axis, too many parts or a step of zero.
    #[doc(alias = "getitem")]
    pub fn slice(&self, index: impl AsRef<[Index]>) -> Result<DynArray> {
        let (x, index) = self.with_plain_masks("slice", index.as_ref())?;
        x.indexed("slice", &index).map(|slice| slice.marked_as_view_of(self))
    }

    /// The subarrays at `indices` along an axis, whose place the axes of `indices` take.
    pub fn take(&self, indices: impl AsRef<DynArray>, axis: impl IntoAxis) -> Result<DynArray> {
        let mut index = vec![Index::from(..); self.axis("take", axis)?];
        index.push(indices.as_ref().as_indices("take")?.into());
        self.indexed("take", &index)
    }

    /// From each line along an axis, the elements that the same line of `indices` names. The other
    /// axes of the two broadcast together.
    pub fn take_along_axis(
        &self,
        indices: impl AsRef<DynArray>,
        axis: impl IntoAxis,
    ) -> Result<DynArray> {
        let (op, indices) = ("take_along_axis", indices.as_ref());
        let axis = self.axis(op, axis)?;
        common_device(op, [self, indices])?;
        let mut others: Shape = self.node.shape.clone();
        let len = std::mem::replace(&mut others[axis], 1);
        let shape = broadcast_shapes(op, [&others, indices.shape()]).ok();
        let Some(shape) = shape.filter(|_| indices.ndim() == self.ndim()) else {
            let (own, given) = (self.shape(), indices.shape());
            let reason =
                format!("indices of shape {given:?} do not fit shape {own:?} along axis {axis}");
            return Err(Error::invalid(op, reason));
        };
        others.clone_from(&shape);
        others[axis] = len;
        let positions = indices.positions_within(op, axis, len, Effect::Spoils)?;
        Ok(self.broadcast_to(&others[..])?.gather(&shape, &[(axis, positions)]))
    }

    pub(crate) fn indexed(&self, op: &'static str, index: &[Index]) -> Result<DynArray> {
        if index.iter().any(|part| part.mask().is_some()) {
            return Err(Error::invalid(op, "what a mask selects must first be counted; use `get`"));
        }
        if index.iter().all(|part| part.array().is_none()) {
            let view = self.restrided(|layout| layout.slice(op, &basic(index)))?;
            return check_shape(op, view.shape()).map(|()| view);
        }
        let Selected { selection, indices, shape } =
            Selected::new(op, self, index, Effect::Spoils)?;
        Ok(self.selected(View::of(&self.node), selection, &indices, &shape))
    }

    /// The array of `shape` that takes its index along each listed axis from a `u32` array, which needs
    /// no check.
    pub(crate) fn gather(&self, shape: &[usize], sources: &[(usize, DynArray)]) -> DynArray {
        if sources.is_empty() {
            return self.clone();
        }
        let selection =
            Selection::along(self.shape(), sources.iter().map(|source| source.0), shape);
        self.selected(
            View::of(&self.node),
            selection,
            sources.iter().map(|source| &source.1),
            shape,
        )
    }

    /// The elements of this vector at `u32` positions, which need no check.
    pub(crate) fn at(&self, positions: &DynArray) -> DynArray {
        let mut layout = Layout::uniform(positions.shape());
        layout.axes.insert_from_slice(0, &Layout::dense(self.shape()).axes);
        let selection = Selection::new(layout, 0..positions.ndim());
        self.selected(self.as_table(), selection, [positions], positions.shape())
    }

    /// A selection from `table`, which has the elements of this array. A table that is a view stays
    /// a node of the graph, so that `lower` may store the view and not what lies beneath.
    pub(super) fn selected<'a>(
        &self,
        table: View,
        selection: Selection,
        indices: impl IntoIterator<Item = &'a DynArray>,
        shape: &[usize],
    ) -> DynArray {
        let inputs = [table].into_iter().chain(indices.into_iter().map(|index| index.node.view()));
        DynArray::computed(
            &self.device,
            self.dtype(),
            shape,
            Primitive::Gather(Arc::new(selection)),
            inputs,
        )
    }
}
