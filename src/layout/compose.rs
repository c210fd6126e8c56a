//! Composition of layouts, which pushes a view of an expression down to its operands. The scheduler
//! passes two layouts, and gets their composition if an LMAD can express it.

use smallvec::SmallVec;

use super::lmad::{Axis, AxisList, Layout, merge_runs};

type Digits = SmallVec<[i64; 4]>;

impl Layout {
    /// The layout that applies `view` and then `self`.
    ///
    /// The positions of `view` number the indices of this layout's first `rank` axes in row-major
    /// order. Any further axes are carried along after the axes of `view`. There is no such LMAD
    /// when a step of `view` sometimes carries from one axis into the next and sometimes does not.
    pub fn compose(&self, rank: usize, view: &Layout) -> Option<Layout> {
        let (own, carried) = self.axes.split_at(rank);
        let same_size = |(a, b): (&Axis, &Axis)| a.size == b.size;
        if view.rank() == rank
            && own.iter().zip(&view.axes).all(same_size)
            && view.covers(view.count())
        {
            return Some(self.clone());
        }
        let runs = merge_runs(own);
        let mut layout = match runs[..] {
            [] => Layout::uniform(&view.shape()),
            [run] => view.scaled(run.stride),
            _ => through_runs(&runs, view)?,
        };
        layout.offset += self.offset;
        layout.axes.extend_from_slice(carried);
        Some(layout)
    }

    fn scaled(&self, factor: i64) -> Layout {
        let axes = self.axes.iter().map(|axis| Axis::new(axis.size, axis.stride * factor));
        Layout { offset: self.offset * factor, axes: axes.collect() }
    }
}

/// Writes each step of `view` as a step along every run, and checks that no run overflows.
fn through_runs(runs: &[Axis], view: &Layout) -> Option<Layout> {
    let origin = digits(runs, view.offset);
    let (mut lowest, mut highest) = (origin.clone(), origin.clone());
    let mut axes = AxisList::new();
    for axis in &view.axes {
        let next = digits(runs, view.offset + axis.stride);
        let mut stride = 0;
        for (k, run) in runs.iter().enumerate() {
            let step = next[k] - origin[k];
            let reach = step.checked_mul(axis.size as i64 - 1)?;
            let end = if reach < 0 { &mut lowest[k] } else { &mut highest[k] };
            *end = end.checked_add(reach).filter(|end| (0..run.size as i64).contains(end))?;
            stride += step * run.stride;
        }
        axes.push(Axis::new(axis.size, stride));
    }
    let offset = origin.iter().zip(runs).map(|(digit, run)| digit * run.stride).sum();
    Some(Layout { offset, axes })
}

/// The index along each run of the element at a row-major `position`.
fn digits(runs: &[Axis], mut position: i64) -> Digits {
    let mut digits = Digits::from_elem(0, runs.len());
    for (digit, run) in digits.iter_mut().zip(runs).rev() {
        *digit = position % run.size as i64;
        position /= run.size as i64;
    }
    digits
}

/// How the axes of an array lie in a view that only merges, reorders and flips them: for each, the
/// view's axis and how many of its steps make one.
#[derive(Clone, Debug)]
pub(crate) struct AxisPermutation(Layout, SmallVec<[(Axis, Option<usize>); 4]>);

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
        (view.count() == super::count(shape)).then(|| AxisPermutation(view.clone(), places))
    }

    /// A layout over the view's axes, as one over the array's.
    pub fn back(&self, layout: &Layout) -> Layout {
        let flipped = layout.axes.iter().zip(&self.0.axes).filter(|(_, view)| view.stride < 0);
        let start: i64 = flipped.map(|(axis, _)| axis.stride * (axis.size as i64 - 1)).sum();
        let axis = |&(steps, k): &(Axis, Option<usize>)| {
            Axis::new(steps.size, k.map_or(0, |k| steps.stride * layout.axes[k].stride))
        };
        Layout { offset: layout.offset + start, axes: self.1.iter().map(axis).collect() }
    }
}
