//! Arrays that are written piece by piece: assignment, concatenation and stacking.

use super::elementwise::promote;
use super::{DynArray, DynOperand, common_device};
use crate::error::{Error, Result};
use crate::graph::{Kind, View};
use crate::layout::{Layout, Slice, check_shape, length};

/// Below this many elements, copying an array costs less than one more kernel.
const CHEAP_TO_COPY: u64 = 1 << 16;

impl DynArray {
    /// Replaces the elements that `index` selects by `value`, which is broadcast to their shape
    /// and cast to this dtype.
    ///
    /// Only this handle changes: clones, views and unevaluated results keep the old values. The
    /// buffer is reused when none of those remains.
    #[doc(alias = "setitem")]
    pub fn assign<'a>(
        &mut self,
        index: impl AsRef<[Slice]>,
        value: impl Into<DynOperand<'a>>,
    ) -> Result<()> {
        let (mut value, dtype) = (value.into(), self.dtype());
        let target = Layout::dense(self.shape()).slice("assign", index.as_ref())?;
        common_device("assign", value.array().into_iter().chain([&*self]))?;
        if let Some(array) = value.array() {
            // NumPy ignores leading axes of length 1 that the target lacks.
            let (extra, shape) = array.shape().split_at(array.ndim().saturating_sub(target.rank()));
            if !extra.is_empty() && extra.iter().all(|&len| len == 1) {
                value = array.reshaped(shape).into();
            }
        }
        let mut piece = value.view("assign", dtype, &target.shape())?;
        if target.count() == 0 {
            return Ok(());
        }
        if target.covers(self.size()) {
            *self = DynArray::of_view(&self.device, dtype, piece).reshaped(self.shape());
            return Ok(());
        }

        let base = self.node.owner();
        let may_read_base = piece
            .node()
            .is_some_and(|node| std::sync::Arc::ptr_eq(node, &base) || node.buffer().is_none());
        if may_read_base && self.size() >= CHEAP_TO_COPY.max(8 * target.count()) {
            // A small piece is stored first, so that the large array can be written in place.
            let (shape, whole) = (target.shape(), vec![Layout::dense(&target.shape())]);
            piece = DynArray::computed(&self.device, dtype, &shape, Kind::Join(whole), [piece])
                .node
                .view();
        }
        let (kind, inputs) = (Kind::Update(Box::new(target)), [View::whole(&base), piece]);
        *self = DynArray::computed(&self.device, dtype, self.shape(), kind, inputs);
        Ok(())
    }

    /// Joins arrays along an axis that they have. All their other lengths must agree.
    #[doc(alias = "concatenate")]
    pub fn concat(arrays: &[impl AsRef<DynArray>], axis: isize) -> Result<DynArray> {
        join("concat", &arrays.iter().map(AsRef::as_ref).collect::<Vec<_>>(), axis)
    }

    /// Joins arrays of one shape along a new axis.
    pub fn stack(arrays: &[impl AsRef<DynArray>], axis: isize) -> Result<DynArray> {
        let mut expanded = Vec::new();
        for array in arrays.iter().map(AsRef::as_ref) {
            let first = arrays[0].as_ref().shape();
            if array.shape() != first {
                return Err(Error::invalid(
                    "stack",
                    format!("shapes {first:?} and {:?} differ", array.shape()),
                ));
            }
            let mut shape = array.node.shape.clone();
            shape.insert(super::args::axis("stack", axis as i64, array.ndim() + 1)?, 1);
            expanded.push(array.reshaped(&shape));
        }
        join("stack", &expanded.iter().collect::<Vec<_>>(), axis)
    }
}

fn join(op: &'static str, arrays: &[&DynArray], axis: isize) -> Result<DynArray> {
    let device = common_device(op, arrays.iter().copied())?;
    let dtype = promote(op, &arrays.iter().map(|&array| array.into()).collect::<Vec<_>>())?;
    let (first, axis) = (arrays[0].shape(), arrays[0].axis(op, axis)?);
    let mut shape = arrays[0].node.shape.clone();
    for other in arrays[1..].iter().map(|array| array.shape()) {
        let agrees = |k: usize| k == axis || first[k] == other[k];
        if other.len() != first.len() || !(0..first.len()).all(agrees) {
            let reason =
                format!("shapes {first:?} and {other:?} may differ only along axis {axis}");
            return Err(Error::invalid(op, reason));
        }
        shape[axis] = length(op, shape[axis] as u128 + other[axis] as u128)?;
    }
    check_shape(op, &shape)?;

    let (mut targets, mut pieces, mut start) = (Vec::new(), Vec::new(), 0);
    for array in arrays.iter().filter(|array| array.size() > 0) {
        let mut target = Layout::dense(&shape);
        target.narrow(axis, start, array.shape()[axis]);
        start += array.shape()[axis];
        targets.push(target);
        pieces.push(array.cast(dtype).node.view());
    }
    Ok(DynArray::computed(device, dtype, &shape, Kind::Join(targets), pieces))
}
