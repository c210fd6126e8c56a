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
