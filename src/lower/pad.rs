//! Pads and rolls are gathers, not copies of pieces, so that a periodic stencil is one kernel.

use smallvec::SmallVec;

use super::gather::{table_of, take_along};
use crate::dtype::DType;
use crate::expr::Function;
use crate::ir::{Kind, Tensor};
use crate::layout::{Axis, Layout, Shape};
use crate::split;
use crate::trace::Border;

/// `x`, moved along each axis and extended to `shape`. `fill` is the constant of a constant border.
pub(super) fn pad<'a>(
    x: &Tensor<'a>,
    moves: &[i64],
    shape: &[usize],
    border: Border,
    fill: Option<&Tensor<'a>>,
) -> Tensor<'a> {
    let is_changed = |&axis: &usize| moves[axis] != 0 || shape[axis] != x.len(axis);
    let axes: Shape = (0..shape.len()).filter(is_changed).collect();
    if axes.is_empty() {
        return x.clone();
    }
    // A table must be stored, so the narrow elements are gathered and then cast.
    let (dtype, x) = (x.dtype, &before_widening(x));
    // Each element's index along an axis plus `offset`, as a wrapping `u32`.
    let index = |axis, offset| x.builder.iota(Layout { offset, ..Layout::coordinate(shape, axis) });
    if let Some(fill) = fill {
        // A gather never leaves its table, so the positions of the border can be anything.
        let (table, mut positions) = table_of(x, &Layout::dense(&x.shape()));
        for ((axis, &len), moved) in positions.axes.iter_mut().zip(shape).zip(moves) {
            positions.offset -= moved * axis.stride;
            *axis = Axis::new(len, axis.stride);
        }
        let inside = within(axes.iter().map(|&axis| (index(axis, -moves[axis]), x.len(axis))));
        let gathered = split::gather(&table, &x.builder.iota(positions), x.dtype);
        return inside.select(&gathered.cast(dtype), fill);
    }
    let source = |&axis: &usize| {
        let len = x.len(axis) as i64;
        if border == Border::Wrap && shape[axis] == x.len(axis) {
            // A roll needs no division: the unsigned difference is the smaller only past the end.
            let ahead = index(axis, len - moves[axis]);
            return ahead.minimum(ahead.subtract(len));
        }
        let at = index(axis, -moves[axis]).cast(DType::I32);
        let widest = moves[axis].max(shape[axis] as i64 - len - moves[axis]);
        source_index(&at, len, border, widest < len).cast(DType::U32)
    };
    take_along(x, &axes, &axes.iter().map(source).collect::<SmallVec<[_; 2]>>(), shape).cast(dtype)
}

/// The elements that `x` is a lazy cast of, if they are narrower, and otherwise `x`.
fn before_widening<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    let cast = x.through_view();
    let narrow = |v| {
        let vertex = x.builder.vertex(v);
        let is_cast = matches!(vertex.kind, Kind::Map(Function::Cast));
        let source = x.builder.tensor(vertex.inputs.first().filter(|_| is_cast)?.clone());
        let layout = source.view.layout.compose(source.rank(), &cast.view.layout)?;
        (source.vertex().is_some() && source.dtype.size() < x.dtype.size())
            .then(|| source.with_layout(layout))
    };
    cast.vertex().and_then(narrow).unwrap_or_else(|| x.clone())
}

/// Whether each of some `u32` indices is below its length. There must be at least one index.
pub(super) fn within<'a>(indices: impl Iterator<Item = (Tensor<'a>, usize)>) -> Tensor<'a> {
    let each = indices.map(|(index, len)| index.less(len));
    each.reduce(|all, next| all.logical_and(next)).expect("there is an axis")
}

/// `x`, with `before` zeros ahead of it along each axis, and zeros after it up to `shape`.
pub(super) fn pad_with_zeros<'a>(x: &Tensor<'a>, before: &[i64], shape: &[usize]) -> Tensor<'a> {
    let zeros = x.builder.integer(0, x.dtype, shape);
    if x.count() == 0 { zeros } else { pad(x, before, shape, Border::Constant, Some(&zeros)) }
}

/// Where the element at index `at` comes from, along an axis whose own elements are at `0..len`.
/// A border that `is_narrow`, narrower than the axis, needs no division.
fn source_index<'a>(at: &Tensor<'a>, len: i64, border: Border, is_narrow: bool) -> Tensor<'a> {
    let mirrored = |period: i64, twice_the_mirror: i64| {
        let phase = match is_narrow {
            true => at.maximum(at.negative().add(twice_the_mirror - period)),
            false => at.remainder(period),
        };
        phase.minimum(phase.negative().add(twice_the_mirror))
    };
    match border {
        Border::Constant | Border::Edge => at.clip(0, len - 1),
        Border::Wrap if is_narrow => {
            // Of three indices a period apart, the one within the axis is the least when unsigned.
            let at = at.cast(DType::U32);
            at.minimum(at.add(len)).minimum(at.subtract(len))
        }
        Border::Wrap => at.remainder(len),
        Border::Reflect => mirrored(2 * len - 2, 2 * len - 2),
        Border::Symmetric => mirrored(2 * len, 2 * len - 1),
    }
}
