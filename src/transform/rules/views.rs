//! The transpose of a view: a cotangent and the view's layout go in, and the elements are added to
//! their places in the cotangent of the whole array.

use std::cmp::Reverse;

use super::picks::Picks;
use crate::error::Result;
use crate::expr::Reducer;
use crate::layout::{Axis, Layout, Shape};
use crate::ops::{DynArray, Pad, keep};
use crate::trace::{Combiner, Type};

/// `total`, which is zero if there is none, with each element of `part` added at its position in `layout`.
pub(in crate::transform) fn accumulate(
    mut total: Option<DynArray>,
    ty: &Type,
    layout: &Layout,
    part: DynArray,
) -> Result<DynArray> {
    if layout.covers(ty.count()) {
        return added(total, part, ty);
    }
    let whole = Piece::in_order(layout.clone(), part)?;
    let Some(pieces) = whole.disjoint_pieces() else {
        let total = total.map_or_else(|| DynArray::zeros(whole.part.device(), ty), Ok)?;
        let picks = Picks::at(total.size(), DynArray::iota(total.device(), whole.layout));
        return picks.scatter(&total, &whole.part, Some(Combiner::Repeatable(Reducer::Sum)));
    };
    for piece in pieces {
        total = Some(piece.add_to(total, ty)?);
    }
    Ok(total.expect("there is a piece"))
}

fn added(total: Option<DynArray>, part: DynArray, ty: &Type) -> Result<DynArray> {
    let part = if part.shape() == &ty.shape[..] { part } else { part.reshaped(&ty.shape) };
    total.map_or(Ok(part.clone()), |total| total.add(part))
}

/// Elements and their positions. The axes move forward, each in steps no longer than the one before.
#[derive(Clone)]
struct Piece {
    layout: Layout,
    part: DynArray,
}

impl Piece {
    /// Sums over the axes that a broadcast has made, and flips and sorts the others.
    fn in_order(mut layout: Layout, mut part: DynArray) -> Result<Piece> {
        let axes = |test: fn(&Axis) -> bool| {
            Shape::from_iter((0..layout.rank()).filter(|&k| test(&layout.axes[k])))
        };
        let repeated = axes(|axis| axis.size > 1 && axis.stride == 0);
        let (backward, mut order) =
            (axes(|axis| axis.stride < 0), axes(|axis| axis.size > 1 && axis.stride != 0));
        if !repeated.is_empty() {
            part = part.sum(keep(&repeated[..]))?;
        }
        backward.iter().for_each(|&axis| layout.flip(axis));
        order.sort_by_key(|&k| Reverse((layout.axes[k].stride, layout.axes[k].size)));
        let part = part.flip(&backward[..])?.restrided(|own| Ok(own.permute(&order)))?;
        Ok(Piece { layout: layout.permute(&order), part })
    }

    /// Pieces in each of which no position occurs twice, unless there would be too many pieces.
    fn disjoint_pieces(&self) -> Option<Vec<Piece>> {
        let most = self.part.device().capabilities().profile().overlapping_pieces;
        let (mut left, mut done) = (vec![self.clone()], Vec::new());
        while let Some(piece) = left.pop() {
            let Some((axis, step)) = piece.cut() else {
                done.push(piece);
                continue;
            };
            let len = piece.layout.axes[axis].size;
            if done.len() + left.len() + len.div_ceil(step) > most {
                return None;
            }
            left.extend(
                (0..len)
                    .step_by(step)
                    .map(|start| piece.narrowed(axis, start, step.min(len - start))),
            );
        }
        Some(done)
    }

    /// If two axes overlap, as in sliding windows: the axis to cut, and the length of each part.
    fn cut(&self) -> Option<(usize, usize)> {
        let axes = &self.layout.axes;
        let reach = |k: usize| axes[k].stride * (axes[k].size as i64 - 1);
        let overlaps =
            |&k: &usize| axes[k].size > 1 && axes[k].stride <= (k + 1..axes.len()).map(reach).sum();
        let coarse = (0..axes.len()).rev().find(overlaps)?;
        let fine = (coarse + 1..axes.len()).max_by_key(|&k| reach(k))?;
        let step = (axes[coarse].stride / axes[fine].stride) as usize;
        let parts = axes[fine].size.div_ceil(step);
        Some(if (2..=axes[coarse].size).contains(&parts) { (fine, step) } else { (coarse, 1) })
    }

    fn narrowed(&self, axis: usize, start: usize, len: usize) -> Piece {
        let mut layout = self.layout.clone();
        layout.narrow(axis, start, len);
        Piece { layout, part: self.part.narrowed(axis, start, len) }
    }

    /// `total` with this piece added. A large piece is padded with zeros, which fuses. A small one
    /// is added in place.
    fn add_to(self, total: Option<DynArray>, ty: &Type) -> Result<DynArray> {
        let Piece { layout, part } = self;
        if layout.count() == ty.count() {
            return added(total, part, ty);
        }
        let ratio = part.device().capabilities().profile().small_update_ratio;
        if ty.count() < ratio * layout.count()
            && let Some((shape, widths)) = as_box(&layout, ty.count())
            && let Ok(padded) = part.reshaped(&shape).pad(&widths, Pad::Constant(0.into()))
        {
            return added(total, padded, ty);
        }
        match total {
            Some(total) => total.updated(layout.clone(), &total.viewed(&layout).add(part)?),
            None => DynArray::zeros(part.device(), ty)?.updated(layout, &part),
        }
    }
}

/// The positions of a sorted layout as a box within `count` elements, if they are a box under some
/// shape: the box's shape, and how many elements lie before and after it along each axis.
fn as_box(layout: &Layout, count: u64) -> Option<(Shape, Vec<[usize; 2]>)> {
    let moving = layout.axes.iter().filter(|axis| axis.size > 1).copied();
    let (mut span, mut offset) = (count as i64, layout.offset);
    let (mut shape, mut widths) = (Shape::new(), Vec::new());
    for Axis { size, stride } in moving.chain([Axis { size: 1, stride: 1 }]) {
        let (len, before) = (usize::try_from(span / stride).ok()?, (offset / stride) as usize);
        if span % stride != 0 {
            return None;
        }
        if len > 1 || size > 1 {
            shape.push(size);
            widths.push([before, len.checked_sub(before + size)?]);
        }
        (span, offset) = (stride, offset % stride);
    }
    Some((shape, widths))
}
