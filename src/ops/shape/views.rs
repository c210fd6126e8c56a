//! Operations that only change a layout.

use crate::error::{Error, Result};
use crate::graph::View;
use crate::layout::{Axis, Layout, Shape, broadcast_shapes, check_shape, count, length};
use crate::ops::{Axes, DynArray, IntoAxis, IntoShape, Ints, Private, args};
use crate::trace::Primitive;

/// Views. They move no data, and never see a later write to the array that they came from.
impl DynArray {
    /// The same elements, in row-major order, under another shape. One length may be -1, for
    /// whatever is left. This copies only when strides cannot express the result.
    pub fn reshape(&self, shape: impl Into<Ints>) -> Result<DynArray> {
        let wanted = shape.into().0;
        let refuse = |why: &str| {
            Error::invalid(
                "reshape",
                format!("cannot turn shape {:?} into {wanted:?}: {why}", self.shape()),
            )
        };
        let known = |&n: &i64| usize::try_from(if n == -1 { 1 } else { n });
        let shape: Result<Shape, _> = wanted.iter().map(known).collect();
        let mut shape = shape.map_err(|_| refuse("a length is out of range"))?;
        check_shape("reshape", &shape)?;

        let mut unknown = (0..wanted.len()).filter(|&axis| wanted[axis] == -1);
        if let Some(axis) = unknown.next() {
            let rest = self.size().checked_div(count(&shape)).filter(|_| unknown.next().is_none());
            let rest = rest.ok_or_else(|| refuse("the length that -1 stands for is ambiguous"))?;
            shape[axis] = length("reshape", rest.into())?;
        }
        if count(&shape) != self.size() {
            return Err(refuse("the numbers of elements differ"));
        }
        Ok(self.reshaped(&shape).marked_as_view_of(self))
    }

    /// All the elements along one axis, in row-major order.
    pub fn flatten(&self) -> Result<DynArray> {
        self.reshape(-1)
    }

    /// Reorders the axes: axis `k` of the result is axis `axes[k]` of this array.
    #[doc(alias = "transpose")]
    pub fn permute_dims(&self, axes: impl Into<Ints>) -> Result<DynArray> {
        let axes = axes.into().axes("permute_dims", self.ndim())?;
        if axes.len() != self.ndim() {
            let reason = format!("{axes:?} does not list every axis of shape {:?}", self.shape());
            return Err(Error::invalid("permute_dims", reason));
        }
        self.restrided(|layout| Ok(layout.permute(&axes)))
    }

    /// Reverses the order of the axes, as NumPy's `.T` does.
    #[must_use]
    pub fn t(&self) -> DynArray {
        let mut view = self.node.view();
        view.layout.axes.reverse();
        DynArray::of_view(&self.device, view).marked_as_view_of(self)
    }

    /// Swaps the last two axes.
    pub fn matrix_transpose(&self) -> Result<DynArray> {
        self.matrix_shape("matrix_transpose")?;
        self.moveaxis(-1, -2)
    }

    /// Moves one axis to another place, leaving the others in order.
    pub fn moveaxis(&self, source: impl IntoAxis, destination: impl IntoAxis) -> Result<DynArray> {
        let (from, to) = (self.axis("moveaxis", source)?, self.axis("moveaxis", destination)?);
        self.restrided(|mut layout| {
            let axis = layout.axes.remove(from);
            layout.axes.insert(to, axis);
            Ok(layout)
        })
    }

    /// Reverses the elements along some axes.
    pub fn flip(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        let axes = axes.into().resolve("flip", self.ndim())?;
        self.restrided(|mut layout| {
            axes.iter().for_each(|&axis| layout.flip(axis));
            Ok(layout)
        })
    }

    /// Inserts an axis of length 1, so that it is axis `axis` of the result.
    pub fn expand_dims(&self, axis: impl IntoAxis) -> Result<DynArray> {
        let mut shape = self.node.shape.clone();
        shape.insert(args::axis("expand_dims", axis.signed(Private) as i64, self.ndim() + 1)?, 1);
        check_shape("expand_dims", &shape)?;
        Ok(self.reshaped(&shape).marked_as_view_of(self))
    }

    /// Removes axes of length 1: those listed, or with `..` all that there are.
    pub fn squeeze(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        let (axes, shape) = (axes.into(), self.shape());
        let listed = axes.resolve("squeeze", self.ndim())?;
        if let Some(&axis) = listed.iter().find(|&&axis| shape[axis] != 1 && !axes.is_all()) {
            let reason =
                format!("axis {axis} of shape {shape:?} has length {}, not 1", shape[axis]);
            return Err(Error::invalid("squeeze", reason));
        }
        let stays = |axis: &usize| shape[*axis] != 1 || !listed.contains(axis);
        self.restrided(|layout| {
            Ok(layout.permute(&(0..shape.len()).filter(stays).collect::<Shape>()))
        })
    }

    /// Repeats the elements along new leading axes and along axes of length 1.
    pub fn broadcast_to(&self, shape: impl IntoShape) -> Result<DynArray> {
        self.broadcast_for("broadcast_to", &args::shape("broadcast_to", shape)?)
    }

    pub(crate) fn broadcast_for(&self, op: &'static str, shape: &[usize]) -> Result<DynArray> {
        Ok(DynArray::of_view(&self.device, self.broadcast_view(op, shape)?))
    }

    /// Broadcasts arrays to their common shape.
    pub fn broadcast_arrays(arrays: &[impl AsRef<DynArray>]) -> Result<Vec<DynArray>> {
        let shape =
            broadcast_shapes("broadcast_arrays", arrays.iter().map(|a| a.as_ref().shape()))?;
        arrays.iter().map(|array| array.as_ref().broadcast_to(&shape[..])).collect()
    }

    /// The subarrays at each position along an axis.
    pub fn unstack(&self, axis: impl IntoAxis) -> Result<Vec<DynArray>> {
        let len = self.shape()[self.axis("unstack", axis)?];
        crate::error::within_limit("unstack", len as u64, "arrays", 1 << 20)?;
        let rows = self.moveaxis(axis, 0)?;
        (0..len).map(|row| rows.slice([row.into()])).collect()
    }

    /// Repeats the whole array along each axis. `counts` is aligned with the last axes, and any
    /// further counts add axes in front.
    pub fn tile(&self, counts: impl Into<Ints>) -> Result<DynArray> {
        let given = counts.into().0;
        let refuse =
            |_| Error::invalid("tile", format!("the counts {given:?} must not be negative"));
        let counts: Result<Shape> =
            given.iter().map(|&n| usize::try_from(n).map_err(refuse)).collect();
        let (mut counts, mut shape) = (counts?, self.node.shape.clone());
        let rank = counts.len().max(shape.len());
        for list in [&mut counts, &mut shape] {
            list.insert_many(0, std::iter::repeat_n(1, rank - list.len()));
        }
        self.reshaped(&shape).repeated("tile", &counts, 0)
    }

    /// Repeats each element `count` times along an axis.
    pub fn repeat(&self, count: usize, axis: impl IntoAxis) -> Result<DynArray> {
        let mut counts = Shape::from_elem(1, self.ndim());
        counts[self.axis("repeat", axis)?] = count;
        self.repeated("repeat", &counts, 1)
    }

    /// Puts a broadcast axis before (`side` 0) or after (1) each axis, and merges each pair.
    fn repeated(&self, op: &'static str, counts: &[usize], side: usize) -> Result<DynArray> {
        let times = |(&len, &count): (&usize, &usize)| length(op, len as u128 * count as u128);
        let shape: Shape = self.shape().iter().zip(counts).map(times).collect::<Result<_>>()?;
        check_shape(op, &shape)?;
        let paired = self.restrided(|mut layout| {
            for (axis, &count) in counts.iter().enumerate() {
                let count = if shape[axis] == 0 { 0 } else { count };
                layout.axes.insert(2 * axis + side, Axis::new(count, 0));
            }
            Ok(layout)
        })?;
        Ok(paired.reshaped(&shape))
    }

    /// These elements under `shape`, which must have as many.
    pub(crate) fn reshaped(&self, shape: &[usize]) -> DynArray {
        let view = self.node.view();
        if let Some(layout) = view.layout.reshape(shape) {
            return DynArray::of_view(&self.device, View { layout, ..view });
        }
        let copy = View::whole(self.node.clone(), shape);
        DynArray::computed(&self.device, self.dtype(), shape, Primitive::View, [copy])
    }

    /// The elements at the row-major positions of a layout.
    pub(crate) fn viewed(&self, layout: &Layout) -> DynArray {
        if layout.covers(self.size()) && layout.shape()[..] == *self.shape() {
            return self.clone();
        }
        let view = self.node.view();
        let view = match view.layout.compose(self.ndim(), layout).filter(|_| layout.count() > 0) {
            Some(layout) => View { layout, ..view },
            None => View { layout: layout.clone(), ..View::of(&self.node) },
        };
        DynArray::of_view(&self.device, view)
    }

    /// The `len` positions along an axis from `start` on.
    pub(crate) fn narrowed(&self, axis: usize, start: usize, len: usize) -> DynArray {
        let mut view = self.node.view();
        view.layout.narrow(axis, start, len);
        DynArray::of_view(&self.device, view)
    }

    pub(crate) fn with_trailing_axes(&self, count: usize) -> DynArray {
        self.reshaped(&[self.shape(), &vec![1; count]].concat())
    }

    pub(crate) fn broadcast_view(&self, op: &'static str, shape: &[usize]) -> Result<View> {
        let view = self.node.view();
        if self.shape() == shape {
            return Ok(view);
        }
        let refuse = || Error::Broadcast {
            op,
            left: self.shape().into(),
            relation: "to",
            right: shape.into(),
        };
        Ok(View { layout: view.layout.broadcast(shape).ok_or_else(refuse)?, ..view })
    }

    /// At most the first and last `edge` positions along each axis: what printing shows.
    pub(crate) fn corners(&self, edge: usize) -> DynArray {
        let mut view = self.node.view();
        let ends = |&Axis { size, stride }: &Axis| match size > 2 * edge {
            true => [Axis::new(2, (size - edge) as i64 * stride), Axis::new(edge, stride)],
            false => [Axis::UNIT, Axis::new(size, stride)],
        };
        view.layout.axes = view.layout.axes.iter().flat_map(ends).collect();
        DynArray::of_view(&self.device, view)
    }
}
