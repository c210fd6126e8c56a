//! The operands of one kernel share an index space; `kernels` passes their layouts here, to have
//! that space simplified for all of them at once.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::{Axis, Layout, Shape};

/// The indices in the order of their keys, with ties in rising order. Each use of the standard
/// library's sorts would add 12 KB to the WebAssembly module.
pub(crate) fn sorted_by_key(
    indices: impl IntoIterator<Item = usize>,
    key: impl Fn(usize) -> u64,
) -> Shape {
    let heap: BinaryHeap<_> = indices.into_iter().map(|index| (key(index), index)).collect();
    heap.into_sorted_vec().into_iter().map(|(_, index)| index).collect()
}

/// Reorders `axes` in every layout so that `lead` takes its longest steps first.
pub(crate) fn sort_axes(layouts: &mut [&mut Layout], axes: Range<usize>, lead: &Layout) {
    // Stride 0 wraps to the largest key: an axis that does not move goes outermost.
    let step = |axis: usize| !lead.axes[axis].stride.unsigned_abs().wrapping_sub(1);
    let order = sorted_by_key(axes.clone(), step);
    for layout in layouts {
        let sorted = layout.permute(&order);
        layout.axes[axes.clone()].copy_from_slice(&sorted.axes);
    }
}

/// Merges neighbours among `axes` wherever they merge in every layout. Returns how many of the axes
/// are left, which is at least one.
pub(crate) fn collapse(layouts: &mut [&mut Layout], axes: Range<usize>) -> usize {
    if axes.is_empty() {
        layouts.iter_mut().for_each(|layout| layout.axes.insert(axes.start, Axis::UNIT));
        return 1;
    }
    let mut left = axes.len();
    for inner in axes.skip(1).rev() {
        let merged = |layout: &Layout| layout.axes[inner - 1].merge(layout.axes[inner]);
        if layouts.iter().all(|layout| merged(layout).is_some()) {
            for layout in layouts.iter_mut() {
                layout.axes[inner - 1] = merged(layout).expect("checked for every layout");
                layout.axes.remove(inner);
            }
            left -= 1;
        }
    }
    left
}

/// How data moves between two layouts that have been sorted by the target and collapsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CopyKind {
    /// One contiguous run on both sides.
    Block,
    /// The target is contiguous along its last axis, and the source along this other one.
    Transpose(usize),
    Strided,
}

pub(crate) fn classify(source: &Layout, target: &Layout) -> CopyKind {
    let last = target.rank() - 1;
    let contiguous = |axis: Axis| axis.stride == 1 || axis.size == 1;
    if !contiguous(target.axes[last]) {
        return CopyKind::Strided;
    }
    if last == 0 && contiguous(source.axes[0]) {
        return CopyKind::Block;
    }
    match source.axes.iter().position(|axis| axis.stride.abs() == 1) {
        Some(axis) if source.axes[last].stride.abs() > 1 => CopyKind::Transpose(axis),
        _ => CopyKind::Strided,
    }
}
