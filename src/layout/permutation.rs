//! Views that only merge, reorder and flip the axes of an array. The scheduler passes such a view,
//! and can then turn a layout over the view's axes into one over the array's.

use smallvec::SmallVec;

use super::lmad::{Axis, Layout};
use super::shape::count;

/// How the axes of an array lie in a view that only merges, reorders and flips them.
#[derive(Clone, Debug)]
pub(crate) struct AxisPermutation {
    view: Layout,
    /// For each axis of the array: its size, with its stride in steps of the view's axis that holds
    /// it, and the number of that axis. An axis of size 1 lies in none.
    places: SmallVec<[(Axis, Option<usize>); 4]>,
}

impl AxisPermutation {
    /// `None` unless `view` is such a view of a dense array of `shape`.
    pub fn of(view: &Layout, shape: &[usize]) -> Option<AxisPermutation> {
        let place = |own: &Axis| {
            let span = |axis: &Axis| axis.stride.abs() * axis.size as i64;
            let holds = |axis: &Axis| {
                axis.stride != 0 && own.stride % axis.stride == 0 && span(axis) % span(own) == 0
            };
            if own.size == 1 {
                return Some((Axis::UNIT, None));
            }
            let k = view.axes.iter().position(holds)?;
            Some((Axis::new(own.size, own.stride / view.axes[k].stride), Some(k)))
        };
        let places = Layout::dense(shape).axes.iter().map(place).collect::<Option<_>>()?;
        (view.count() == count(shape)).then(|| AxisPermutation { view: view.clone(), places })
    }

    /// A layout over the view's axes, as one over the array's.
    pub fn back(&self, layout: &Layout) -> Layout {
        let flipped = layout.axes.iter().zip(&self.view.axes).filter(|(_, view)| view.stride < 0);
        let start: i64 = flipped.map(|(axis, _)| axis.stride * (axis.size as i64 - 1)).sum();
        let axis = |&(steps, k): &(Axis, Option<usize>)| {
            Axis::new(steps.size, k.map_or(0, |k| steps.stride * layout.axes[k].stride))
        };
        Layout { offset: layout.offset + start, axes: self.places.iter().map(axis).collect() }
    }
}
