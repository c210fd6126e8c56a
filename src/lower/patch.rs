//! Consecutive small writes to one array, such as the writes to the borders of a grid, become one
//! scatter.
//!
//! The writes are cut into pieces that do not overlap, and a copy of what an earlier write has put
//! there takes that write's source. No piece then depends on another, so all can run at once.

use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::pad::within;
use crate::ir::Tensor;
use crate::layout::{Axis, Layout, Shape, count};
use crate::program::Capabilities;
use crate::split;
use crate::trace::{Equation, NOWHERE, Primitive, Source, Trace, ValueId, View};

/// A block of an array: a range of indices along each axis.
type Block = SmallVec<[Range<usize>; 4]>;

/// What some consecutive writes do to the array that the first of them starts from.
#[derive(Clone)]
pub(super) struct Patch {
    base: View<ValueId>,
    pieces: Vec<Piece>,
    writes: usize,
}

/// The new elements of one block of an array.
#[derive(Clone)]
struct Piece {
    block: Block,
    /// The new elements. With no source, they move here from these positions in the array itself.
    source: Option<Source<ValueId>>,
    layout: Layout,
}

/// The patch for each value that ends several writes, where nothing else reads the values between.
pub(super) fn patches(trace: &Trace, device: &Capabilities) -> HashMap<ValueId, Patch> {
    let updates = trace.equations.iter().filter_map(|equation| match &equation.primitive {
        Primitive::Update(target) => Some((equation, target)),
        _ => None,
    });
    let mut patches = HashMap::<ValueId, Patch>::default();
    if updates.clone().nth(1).is_none() {
        return patches;
    }
    let (mut reads, mut is_stored) = (vec![0; trace.values.len()], vec![true; trace.values.len()]);
    for equation in &trace.equations {
        equation.arrays().for_each(|value| reads[value] += 1);
        is_stored[equation.outputs.clone()].fill(false);
    }

    for (Equation { inputs, outputs, .. }, target) in updates {
        let (ty, base, values) = (&trace.values[outputs.start].ty, &inputs[0], &inputs[1]);
        let whole = base.array().filter(|&&value| {
            trace.values[value].ty == *ty && base.layout == Layout::dense(&ty.shape)
        });
        let is_move = whole.is_some() && whole == values.array();
        let is_lazy = values.array().is_some_and(|&value| !is_stored[value]) && !is_move;
        if is_lazy || ty.bytes() > device.max_binding_bytes {
            continue;
        }
        let Some(write) = Piece::of(&ty.shape, target, values, is_move) else { continue };
        let is_temporary = |&&value: &&ValueId| {
            let usage = trace.values[value].usage;
            reads[value] == 1 + usize::from(is_move) && !usage.is_held && !usage.is_root
        };
        let longer = whole.filter(is_temporary).and_then(|value| {
            let patch = patches.get(value)?.clone().with(&write, device)?;
            patches.remove(value).and(Some(patch))
        });
        let first = || Patch { base: base.clone(), pieces: vec![], writes: 0 }.with(&write, device);
        patches.extend(longer.or_else(first).map(|patch| (outputs.start, patch)));
    }
    patches.retain(|_, patch| patch.writes > 1);
    patches
}

impl Patch {
    /// The array after all the writes. `tensor` finds a view of the trace in the graph.
    pub fn lower<'a>(&self, tensor: impl Fn(&View<ValueId>) -> Tensor<'a>) -> Tensor<'a> {
        let (base, space) = (tensor(&self.base).dense(), self.space());
        // The elements of a piece lie at the start of each of the space's last axes.
        let spread = |layout: &Layout| {
            let mut spread = Layout { offset: layout.offset, ..Layout::uniform(&space) };
            let own = layout.axes.iter().filter(|axis| axis.size > 1);
            spread.axes.iter_mut().rev().zip(own.rev()).for_each(|(a, own)| a.stride = own.stride);
            spread
        };
        let (mut moves, mut writes) = (Vec::new(), Vec::new());
        for Piece { block, source, layout } in &self.pieces {
            let mut positions = base.builder.iota(spread(&positions_of(block, &base.shape())));
            if !space.is_empty() {
                let extents = extents(block, space.len());
                let along = |axis| (positions.indices_along(axis), extents[axis]);
                positions = within((0..space.len()).map(along)).select(&positions, NOWHERE);
            }
            let (from, layout) = (base.builder.iota(spread(layout)), spread(layout));
            match source.clone().map(|source| tensor(&View { source, layout })) {
                None => moves.push([positions, from]),
                // Past the end of the piece, strides could leave the array, which a gather cannot.
                Some(x) if x.vertex().is_some() => {
                    writes.push([positions, split::gather(&x, &from, x.dtype)]);
                }
                Some(x) => writes.push([positions, x]),
            }
        }
        base.scatter_all(&moves, &writes)
    }

    /// This patch and then a further write, if one small kernel can do both with no race.
    fn with(mut self, write: &Piece, device: &Capabilities) -> Option<Patch> {
        let (shape, profile) = (self.base.layout.shape(), device.profile());
        let mut added = vec![write.clone()];
        if write.source.is_none() {
            let is_in_order = |from: &Block| positions_of(from, &shape) == write.layout;
            let from = block_of(&write.layout, &shape).filter(is_in_order)?;
            for earlier in &self.pieces {
                let Some(read) = overlap(&from, &earlier.block) else { continue };
                let block = translated(&read, &from, &write.block);
                added = added.iter().flat_map(|piece| piece.outside(&block)).collect();
                added.push(Piece { block, ..earlier.part(read) });
            }
        }
        let kept = self.pieces.iter().flat_map(|piece| piece.outside(&write.block));
        (self.pieces, self.writes) = (kept.chain(added).collect(), self.writes + 1);

        let reads_no_piece = |piece: &Piece| {
            block_of(&piece.layout, &shape).is_some_and(|from| {
                self.pieces.iter().all(|other| overlap(&from, &other.block).is_none())
            })
        };
        (self.pieces.len() <= profile.patch_pieces
            && count(&self.space()) <= profile.patch_elements
            && self.pieces.iter().filter(|piece| piece.source.is_none()).all(reads_no_piece))
        .then_some(self)
    }

    /// The smallest index space that holds the extents of every piece.
    fn space(&self) -> Shape {
        let rank = |piece: &Piece| piece.block.iter().filter(|range| range.len() > 1).count();
        let mut space = Shape::from_elem(1, self.pieces.iter().map(rank).max().unwrap_or(0));
        for piece in &self.pieces {
            let extents = extents(&piece.block, space.len());
            space.iter_mut().zip(extents).for_each(|(most, len)| *most = len.max(*most));
        }
        space
    }
}

impl Piece {
    /// The write of `values` to the positions `target` of an array, if those positions are a block.
    fn of(shape: &[usize], target: &Layout, values: &View<ValueId>, moves: bool) -> Option<Piece> {
        let block = block_of(target, shape)?;
        let layout = values.layout.reshape(&Shape::from_iter(block.iter().map(Range::len)))?;
        Some(Piece { block, source: (!moves).then(|| values.source.clone()), layout })
    }

    fn part(&self, block: Block) -> Piece {
        let mut layout = self.layout.clone();
        for (axis, (part, own)) in block.iter().zip(&self.block).enumerate() {
            layout.narrow(axis, part.start - own.start, part.len());
        }
        Piece { block, source: self.source.clone(), layout }
    }

    /// The parts of this piece that lie outside a block.
    fn outside(&self, block: &Block) -> Vec<Piece> {
        let Some(hole) = overlap(&self.block, block) else { return vec![self.clone()] };
        let (mut rest, mut parts) = (self.block.clone(), Vec::new());
        for (axis, hole) in hole.into_iter().enumerate() {
            let sides = [rest[axis].start..hole.start, hole.end..rest[axis].end];
            for side in sides.into_iter().filter(|side| !side.is_empty()) {
                rest[axis] = side;
                parts.push(self.part(rest.clone()));
            }
            rest[axis] = hole;
        }
        parts
    }
}

/// The block of an array whose elements a layout visits, if the layout visits just that block, in
/// order.
fn block_of(layout: &Layout, shape: &[usize]) -> Option<Block> {
    let range = |axis| {
        let [start, end] = Layout::coordinate(shape, axis).compose(shape.len(), layout)?.span();
        Some(start as usize..end as usize)
    };
    let block: Block = (0..shape.len()).map(range).collect::<Option<_>>()?;
    let moving = |layout: &Layout| -> SmallVec<[Axis; 4]> {
        layout.axes.iter().copied().filter(|axis| axis.size > 1).collect()
    };
    (moving(&positions_of(&block, shape)) == moving(layout)).then_some(block)
}

fn positions_of(block: &Block, shape: &[usize]) -> Layout {
    let mut layout = Layout::dense(shape);
    block
        .iter()
        .enumerate()
        .for_each(|(axis, range)| layout.narrow(axis, range.start, range.len()));
    layout
}

/// The lengths of a block that are above 1, padded in front with ones up to `rank`.
fn extents(block: &Block, rank: usize) -> Shape {
    let mut extents: Shape = block.iter().map(Range::len).filter(|&len| len > 1).collect();
    extents.insert_many(0, std::iter::repeat_n(1, rank - extents.len()));
    extents
}

fn overlap(a: &Block, b: &Block) -> Option<Block> {
    let both = a.iter().zip(b).map(|(a, b)| a.start.max(b.start)..a.end.min(b.end));
    both.map(|range| (!range.is_empty()).then_some(range)).collect()
}

/// Where a part of the block `from` goes, when that block moves onto `to`.
fn translated(part: &Block, from: &Block, to: &Block) -> Block {
    let moved = |axis: usize, index: usize| index - from[axis].start + to[axis].start;
    part.iter().enumerate().map(|(axis, x)| moved(axis, x.start)..moved(axis, x.end)).collect()
}
