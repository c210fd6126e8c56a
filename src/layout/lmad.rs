//! The LMAD (linear memory access descriptor): an offset, and a size and signed stride per axis.
//!
//! A layout maps each index of a view to a position in a flat sequence. Every view, and every
//! operand of a kernel, is one.

use smallvec::SmallVec;

use super::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Axis {
    pub size: usize,
    pub stride: i64,
}

impl Axis {
    pub const UNIT: Axis = Axis { size: 1, stride: 0 };

    /// An axis that is never stepped along gets stride 0, so that equal maps compare equal.
    pub fn new(size: usize, stride: i64) -> Axis {
        Axis { size, stride: if size > 1 { stride } else { 0 } }
    }

    /// The distance from the first position to the last.
    fn reach(&self) -> u64 {
        self.stride.unsigned_abs() * self.size.saturating_sub(1) as u64
    }

    /// The single axis that visits the same positions as this one followed by `inner`.
    pub fn merge(self, inner: Axis) -> Option<Axis> {
        if self.size == 1 || inner.size == 1 {
            return Some(if self.size == 1 { inner } else { self });
        }
        let size = self.size.checked_mul(inner.size)?;
        (self.stride == inner.stride * inner.size as i64).then(|| Axis::new(size, inner.stride))
    }
}

pub(super) type AxisList = SmallVec<[Axis; 4]>;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub offset: i64,
    pub axes: AxisList,
}

/// An axis for each of `items`. Every operation makes layouts, so the usual few axes take no loop and
/// no call, which `collect` would.
#[inline(always)]
fn axes_from<T>(items: &[T], axis: impl Fn(&T) -> Axis) -> AxisList {
    match items.len() {
        rank @ ..=4 => AxisList::from_buf_and_len(
            std::array::from_fn(|k| items.get(k).map_or(Axis::UNIT, &axis)),
            rank,
        ),
        _ => items.iter().map(axis).collect(),
    }
}

impl Clone for Layout {
    #[inline]
    fn clone(&self) -> Layout {
        Layout { offset: self.offset, axes: axes_from(&self.axes, |&axis| axis) }
    }
}

impl Layout {
    /// Row-major order from position 0.
    pub fn dense(shape: &[usize]) -> Layout {
        let mut layout = Layout::uniform(shape);
        let mut stride = 1;
        for axis in layout.axes.iter_mut().rev() {
            *axis = Axis::new(axis.size, stride);
            stride *= axis.size as i64;
        }
        layout
    }

    /// Position 0 at every index.
    pub fn uniform(shape: &[usize]) -> Layout {
        Layout { offset: 0, axes: axes_from(shape, |&size| Axis { size, stride: 0 }) }
    }

    /// The index along `axis` as the position.
    pub fn coordinate(shape: &[usize], axis: usize) -> Layout {
        let mut layout = Layout::uniform(shape);
        layout.axes[axis] = Axis::new(shape[axis], 1);
        layout
    }

    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    pub fn shape(&self) -> Shape {
        self.axes.iter().map(|axis| axis.size).collect()
    }

    /// How many indices there are.
    pub fn count(&self) -> u64 {
        self.axes.iter().map(|axis| axis.size as u64).product()
    }

    /// How many positions are visited, counting a repeated one once. For a layout that
    /// [`overlaps`](Self::overlaps), this is an upper bound.
    pub fn footprint(&self) -> u64 {
        let moving = || self.axes.iter().filter(|axis| axis.stride != 0);
        let indices: u64 = moving().map(|axis| axis.size as u64).product();
        indices.min(1 + moving().map(Axis::reach).sum::<u64>())
    }

    /// Whether the axes that move may meet a position twice, as those of sliding windows do.
    pub fn overlaps(&self) -> bool {
        let step = |k: usize| (self.axes[k].stride.unsigned_abs(), k);
        (0..self.rank()).filter(|&k| self.axes[k].stride != 0).any(|k| {
            let finer = (0..self.rank()).filter(|&other| step(other) < step(k));
            step(k).0 <= finer.map(|other| self.axes[other].reach()).sum()
        })
    }

    /// The lowest position, and the one after the highest.
    pub fn span(&self) -> [u64; 2] {
        let reach = |axis: &Axis| axis.stride * (axis.size as i64 - 1);
        let end =
            |bound: fn(i64, i64) -> i64| self.axes.iter().map(move |axis| bound(reach(axis), 0));
        [end(i64::min).sum::<i64>(), end(i64::max).sum::<i64>() + 1]
            .map(|at| (self.offset + at) as u64)
    }

    pub fn is_broadcast(&self) -> bool {
        self.axes.iter().any(|axis| axis.size > 1 && axis.stride == 0)
    }

    /// Whether this visits positions `0..count` once each, in order.
    pub fn covers(&self, count: u64) -> bool {
        let mut stride = 1;
        let in_order = self.axes.iter().rev().all(|axis| {
            let fits = axis.size == 1 || axis.stride == stride;
            stride *= axis.size as i64;
            fits
        });
        in_order && self.offset == 0 && stride as u64 == count
    }

    /// Whether this is `other` moved by a few elements, and by less than any step, as two entries
    /// of a stack of small matrices are.
    pub fn is_beside(&self, other: &Layout) -> bool {
        let step = self.fastest_axis().map_or(0, |axis| self.axes[axis].stride.unsigned_abs());
        self.axes == other.axes && self.offset.abs_diff(other.offset) < step.min(64)
    }

    /// The axis with the shortest nonzero stride.
    pub fn fastest_axis(&self) -> Option<usize> {
        let moving = (0..self.rank()).rev().filter(|&axis| self.axes[axis].stride != 0);
        moving.min_by_key(|&axis| self.axes[axis].stride.abs())
    }

    /// The axes listed in `order`. Axes that are left out stay at index 0.
    pub fn permute(&self, order: &[usize]) -> Layout {
        Layout { offset: self.offset, axes: order.iter().map(|&axis| self.axes[axis]).collect() }
    }

    pub fn flip(&mut self, axis: usize) {
        let Axis { size, stride } = self.axes[axis];
        self.offset += stride * (size as i64 - 1);
        self.axes[axis].stride = -stride;
    }

    /// Keeps `size` indices of `axis`, from `start` on.
    pub fn narrow(&mut self, axis: usize, start: usize, size: usize) {
        let stride = self.axes[axis].stride;
        self.offset += stride * start as i64;
        self.axes[axis] = Axis::new(size, stride);
    }

    /// Makes `axis` number windows that start `step` apart, and adds a last axis for the `size`
    /// elements of each, which lie `dilation` apart. A window must fit the axis.
    pub fn slide(&mut self, axis: usize, size: usize, step: usize, dilation: usize) {
        let Axis { size: len, stride } = self.axes[axis];
        let extent = size.checked_sub(1).map_or(0, |gaps| gaps * dilation + 1);
        // A distance past the end of the axis is never stepped, and could overflow.
        let every = |distance: usize| stride * distance.min(len) as i64;
        self.axes[axis] = Axis::new((len - extent) / step + 1, every(step));
        self.axes.push(Axis::new(size, every(dilation)));
    }

    /// Repeats along new leading axes and along axes of size 1, by NumPy's rule.
    pub fn broadcast(&self, shape: &[usize]) -> Option<Layout> {
        let added = shape.len().checked_sub(self.rank())?;
        let mut layout = Layout::uniform(shape);
        layout.offset = self.offset;
        for (target, own) in layout.axes[added..].iter_mut().zip(&self.axes) {
            if own.size != target.size && own.size != 1 {
                return None;
            }
            target.stride = own.stride;
        }
        Some(layout)
    }

    /// The same positions in the same order under another shape of the same count, if an LMAD can
    /// express that.
    pub fn reshape(&self, shape: &[usize]) -> Option<Layout> {
        let mut layout = Layout::uniform(shape);
        if self.count() == 0 {
            return Some(layout);
        }
        layout.offset = self.offset;
        let mut runs = merge_runs(&self.axes);
        let mut run = Axis::UNIT;
        for axis in layout.axes.iter_mut().rev().filter(|axis| axis.size > 1) {
            if run.size == 1 {
                run = runs.pop()?;
            }
            if !run.size.is_multiple_of(axis.size) {
                return None;
            }
            axis.stride = run.stride;
            run = Axis::new(run.size / axis.size, run.stride * axis.size as i64);
        }
        Some(layout)
    }
}

/// The fewest axes that visit the same positions in the same order.
pub(super) fn merge_runs(axes: &[Axis]) -> AxisList {
    let mut runs = AxisList::new();
    for &axis in axes.iter().filter(|axis| axis.size != 1) {
        match runs.last_mut().and_then(|run| Some((run.merge(axis)?, run))) {
            Some((merged, run)) => *run = merged,
            None => runs.push(axis),
        }
    }
    runs
}
