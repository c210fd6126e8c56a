//! Reading at computed positions. A gather fuses into what follows it, and stores its table.

use std::sync::Arc;

use super::selection::{Index, Selection, basic};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::graph::{Kind, Node, View};
use crate::layout::{Axis, Shape, broadcast_shapes, check_shape};
use crate::ops::{DynArray, IntoAxis, common_device};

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
        self.indexed("slice", index.as_ref())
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
        let positions = indices.positions_within(op, axis, len)?;
        self.broadcast_to(&others[..])?.gather(&shape, vec![(axis, positions)])
    }

    pub(crate) fn indexed(&self, op: &'static str, index: &[Index]) -> Result<DynArray> {
        if index.iter().any(|part| part.mask().is_some()) {
            return Err(Error::invalid(op, "what a mask selects must first be counted; use `get`"));
        }
        if index.iter().all(|part| part.array().is_none()) {
            let view = self.restrided(|layout| layout.slice(op, &basic(index)))?;
            return check_shape(op, view.shape()).map(|()| view);
        }
        let table = self.table();
        Ok(Selection::new(op, self, &table.layout, index)?
            .positions()?
            .looked_up(&table, self.dtype()))
    }

    /// The array of `shape` that takes its index along each listed axis from a `u32` array.
    pub(crate) fn gather(&self, shape: &[usize], sources: Vec<(usize, DynArray)>) -> Result<Self> {
        if sources.is_empty() {
            return Ok(self.clone());
        }
        let (table, mut terms) = (self.table(), Vec::new());
        let mut layout = table.layout.clone();
        for (axis, index) in sources {
            terms.push(index.scaled(layout.axes[axis].stride as u32)?);
            layout.axes[axis] = Axis::new(shape[axis], 0);
        }
        let start = DynArray::positions(&self.device, layout);
        Ok(terms.iter().try_fold(start, |sum, term| sum.add(term))?.looked_up(&table, self.dtype()))
    }

    /// The elements at `u32` positions in row-major order, which need no check.
    pub(crate) fn at(&self, positions: &DynArray) -> DynArray {
        positions.looked_up(&View::whole(&self.node.owner()), self.dtype())
    }

    /// This array as a view of a node that is worth storing. A small part of a lazy array is better
    /// stored by itself.
    fn table(&self) -> View {
        let worth_storing =
            |node: &Arc<Node>| node.buffer().is_some() || node.count() / 2 < self.size();
        let view = Some(self.node.view()).filter(|view| view.node().is_some_and(worth_storing));
        view.unwrap_or_else(|| View::whole(&self.node))
    }

    /// The elements at these `u32` positions in the bytes of a node, read as `dtype`.
    pub(crate) fn looked_up(&self, table: &View, dtype: DType) -> DynArray {
        let windows = self.windows_of(table.node().expect("a table is a node"));
        let within = |window: &View, positions: &DynArray| {
            let inputs = [window.clone(), positions.node.view()];
            DynArray::computed(&self.device, dtype, self.shape(), Kind::Gather, inputs)
        };
        let further = |earlier: DynArray, window: &View| {
            let start =
                window.layout.offset as u64 * window.dtype().size() as u64 / dtype.size() as u64;
            self.less(start)?.select(earlier, within(window, &self.subtract(start)?))
        };
        windows[1..]
            .iter()
            .try_fold(within(&windows[0], self), further)
            .expect("all have one shape")
    }
}
