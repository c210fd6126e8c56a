//! Gathers, searches and sorts over more than one binding. Where they read depends on the data, so
//! they are put together from the same operation on each window.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{DynArray, Side};
use crate::dtype::DType;
use crate::error::{Result, within_limit};
use crate::expr::Order;
use crate::graph::{Node, View};
use crate::layout::Layout;

/// A table with more windows is left whole, for its evaluation to refuse.
const MAX_WINDOWS: u64 = 1 << 12;
/// Each run of a sort is searched for each other.
const MAX_RUNS: u64 = 256;

impl DynArray {
    /// A node in runs that each fit a binding, to be read as tables.
    pub(crate) fn windows_of(&self, node: &Arc<Node>) -> SmallVec<[View; 1]> {
        let (device, bytes) = (self.device.capabilities(), node.bytes());
        let most = device.max_buffer_bytes.min(MAX_WINDOWS * device.max_binding_bytes);
        if bytes <= device.max_binding_bytes || bytes > most.min(u32::MAX.into()) {
            return [View::whole(node)].into();
        }
        let (len, step) =
            (node.count() as usize, device.max_binding_bytes as usize / node.dtype.size());
        let window = |start: usize| View {
            layout: Layout { offset: start as i64, ..Layout::dense(&[step.min(len - start)]) },
            ..View::whole(node)
        };
        (0..len).step_by(step).map(window).collect()
    }

    /// A vector, cut into parts of `len`.
    fn runs(&self, len: usize) -> Vec<DynArray> {
        let total = self.shape()[0];
        (0..total).step_by(len).map(|at| self.narrowed(0, at, len.min(total - at))).collect()
    }

    /// As `sorted`, for lines of more than `longest` elements.
    pub(crate) fn merged(
        &self,
        order: Order,
        values: Option<&DynArray>,
        longest: usize,
    ) -> Result<Self> {
        let (axis, len) = (order.axis, self.shape()[order.axis]);
        let result = values.unwrap_or(self);
        let most = self.device.capabilities().max_buffer_bytes;
        within_limit("sort", result.node.bytes(), "bytes in one array", most)?;
        within_limit("sort", len as u64, "elements along one axis", MAX_RUNS * longest as u64)?;
        // The stable descending order of a line is the mirror of the ascending order of its mirror.
        let mirrored = |x: DynArray| if order.descending { x.flip(-1) } else { Ok(x) };
        let lines =
            |x: &DynArray| mirrored(x.moveaxis(axis, -1)?)?.reshape([-1, len as isize])?.unstack(0);
        let (keys, values) = (lines(self)?, values.map(lines).transpose()?);
        let order = Order { axis: 0, descending: false, ..order };
        let line = |n: usize| keys[n].merged_line(order, values.as_ref().map(|x| &x[n]), longest);
        let sorted = DynArray::stack(&(0..keys.len()).map(line).collect::<Result<Vec<_>>>()?, 0)?;
        mirrored(sorted.reshaped(result.moveaxis(axis, -1)?.shape()))?.moveaxis(-1, axis)
    }

    /// Sorts each run of a vector. An element's place is then that in its own run, and those that it
    /// would have in all the others.
    fn merged_line(&self, order: Order, values: Option<&DynArray>, longest: usize) -> Result<Self> {
        let (runs, values) = (self.runs(longest), values.map(|values| values.runs(longest)));
        let keys: Vec<_> = runs.iter().map(|run| run.sorted(order, None)).collect::<Result<_>>()?;
        let mut result: Option<DynArray> = None;
        for (n, own) in keys.iter().enumerate() {
            let mut places = DynArray::positions(&self.device, Layout::dense(own.shape()));
            for (k, other) in keys.iter().enumerate().filter(|other| other.0 != n) {
                let side = if k < n { Side::Right } else { Side::Left };
                places = places.add(other.places_of(own, side)?.cast(DType::U32))?;
            }
            let moved = match &values {
                Some(values) => runs[n].sorted(order, Some(&values[n]))?,
                None => own.clone(),
            };
            // A scatter runs once for each window, and should not sort or search again.
            let (places, moved) = (places.unfused(), moved.unfused());
            result = Some(match result {
                Some(result) => result.overwritten(&places, &moved),
                None => moved.placed(&places, self.shape()[0]),
            });
        }
        Ok(result.expect("there are several runs"))
    }
}
