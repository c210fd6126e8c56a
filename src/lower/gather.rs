//! Gathers: the index arrays of a selection become one position in a stored table.

use std::ops::Range;

use crate::dtype::DType;
use crate::ir::Tensor;
use crate::layout::{Axis, Layout};
use crate::split;
use crate::trace::Selection;

/// The positions of selected elements, as what is known ahead and what the indices add.
pub(super) struct Addresses<'a> {
    /// The positions if every index were zero.
    pub origins: Layout,
    /// The axes of `origins` that the indices broadcast to.
    pub picked: Range<usize>,
    /// How far the indices move each position, in steps of `unit`.
    pub moves: Tensor<'a>,
    pub unit: u32,
    /// If no stride is negative, all the moves are below this.
    pub reach: u64,
    /// In a guarded scatter, whether the indices of each move are in range.
    pub is_valid: Option<Tensor<'a>>,
}

impl<'a> Addresses<'a> {
    /// `layout` has an axis for each of `indices`, and then the axes of the selected elements.
    pub fn new(mut layout: Layout, picked: Range<usize>, indices: &[Tensor<'a>]) -> Addresses<'a> {
        let indexed = &layout.axes[..indices.len()];
        let strides = || indexed.iter().map(|axis| axis.stride).filter(|&stride| stride != 0);
        let is_shared = |&unit: &i64| unit > 0 && strides().all(|stride| stride % unit == 0);
        let unit = strides().min().filter(is_shared).unwrap_or(1);
        let terms = indices
            .iter()
            .zip(indexed)
            .map(|(index, axis)| scaled(index, (axis.stride / unit) as u32));
        let moves = terms.reduce(|sum, term| sum.add(term)).expect("a selection has an index");
        let reach =
            |axis: &Axis| axis.size.saturating_sub(1) as u64 * (axis.stride / unit).unsigned_abs();
        let reach = 1 + indexed.iter().map(reach).sum::<u64>();
        layout.axes.drain(..indices.len());
        Addresses { origins: layout, picked, moves, unit: unit as u32, reach, is_valid: None }
    }

    /// The addresses that a scatter writes to.
    pub fn of_scatter(selection: &Selection, indices: &[Tensor<'a>]) -> Addresses<'a> {
        let axes = indices.iter().zip(&selection.layout.axes).filter(|_| selection.is_guarded);
        let is_valid = axes.map(|(index, axis)| index.less(axis.size));
        let is_valid = is_valid.reduce(|a, b| a.logical_and(b));
        Addresses {
            is_valid,
            ..Addresses::new(selection.layout.clone(), selection.picked.clone(), indices)
        }
    }

    /// A tensor of the picked axes, with the further axes that let it broadcast to the selection.
    pub fn aligned(&self, picked: &Tensor<'a>) -> Tensor<'a> {
        picked.with_trailing_axes(self.origins.rank() - self.picked.end)
    }

    /// [`is_valid`](Self::is_valid), in a shape that broadcasts to the selection.
    pub fn validity(&self) -> Option<Tensor<'a>> {
        self.is_valid.as_ref().map(|is_valid| self.aligned(is_valid))
    }

    pub fn positions(&self) -> Tensor<'a> {
        let moves = self.aligned(&scaled(&self.moves, self.unit));
        if self.origins.offset == 0 && self.origins.fastest_axis().is_none() {
            return moves.broadcast(&self.origins.shape());
        }
        moves.builder.iota(self.origins.clone()).add(moves)
    }
}

pub(super) fn scaled<'a>(x: &Tensor<'a>, factor: u32) -> Tensor<'a> {
    if factor == 1 { x.clone() } else { x.multiply(factor) }
}

/// The selected elements of `x`.
pub(super) fn gather<'a>(
    x: &Tensor<'a>,
    selection: &Selection,
    indices: &[Tensor<'a>],
) -> Tensor<'a> {
    let (table, layout) = table_of(x, &selection.layout);
    let positions = Addresses::new(layout, selection.picked.clone(), indices).positions();
    split::gather(&table, &positions, x.dtype)
}

/// A table that has the elements of `x`, and `layout` translated from positions in `x` to positions
/// in the table.
pub(super) fn table_of<'a>(x: &Tensor<'a>, layout: &Layout) -> (Tensor<'a>, Layout) {
    // A small part of a lazy array is better stored by itself, and a large part is read where it lies.
    let is_worth_storing = |v| {
        let vertex = x.builder.vertex(v);
        vertex.kind.is_input()
            || vertex.count() / x.builder.device.profile().small_part_ratio < x.count()
    };
    let source =
        Some(x.through_view()).filter(|source| source.vertex().is_some_and(is_worth_storing));
    let in_place = source.and_then(|source| {
        source.view.layout.compose(x.rank(), layout).map(|layout| (source, layout))
    });
    in_place.unwrap_or_else(|| (x.dense(), layout.clone()))
}

/// The tensor of `shape` that takes its index along each of `axes` of `x` from a `u32` tensor.
pub(super) fn take_along<'a>(
    x: &Tensor<'a>,
    axes: &[usize],
    indices: &[Tensor<'a>],
    shape: &[usize],
) -> Tensor<'a> {
    gather(x, &Selection::along(&x.shape(), axes.iter().copied(), shape), indices)
}

/// The elements of `x` at `u32` positions in row-major order.
pub(super) fn at<'a>(x: &Tensor<'a>, positions: &Tensor<'a>) -> Tensor<'a> {
    split::gather(&x.dense(), positions, x.dtype)
}

/// The bytes of `x` as elements of another size.
pub(super) fn bitcast<'a>(x: &Tensor<'a>, dtype: DType, shape: &[usize]) -> Tensor<'a> {
    split::gather(&x.dense(), &x.builder.iota(Layout::dense(shape)), dtype)
}
