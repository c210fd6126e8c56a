//! Maps in which some operands are contiguous along another axis than the results.
//!
//! The load hook reads those operands along their own axis, the template transposes them, and the
//! store hook computes the whole expression.

use super::builder::Builder;
use super::launch::{Injected, Launch};
use super::stage::{Laned, Operand, Stage};
use crate::error::Result;
use crate::layout::{Axis, CopyKind, classify, count};
use crate::program::{Template, TuningProfile};

/// The elements in a workgroup's tile, as both templates assume.
const TILE: u64 = 1024;
/// A tile of items of this size fits, with its padding, in 16 KiB of workgroup memory.
const MAX_ITEM_BYTES: usize = 12;

fn transposed_axis(read: &Operand, target: &Operand) -> Option<usize> {
    match classify(&read.layout, &target.layout) {
        CopyKind::Transpose(axis)
            if read.slot.is_some() && read.element_bytes <= MAX_ITEM_BYTES =>
        {
            Some(axis)
        }
        _ => None,
    }
}

/// The axis to swap with the last one, if the matrices are large enough to fill tiles.
pub(super) fn worthwhile_axis(stage: &Stage, profile: &TuningProfile) -> Option<usize> {
    let target = &stage.writes[0];
    let size = |axis: usize| target.layout.axes[axis].size as u64;
    let fills_tiles = |&axis: &usize| {
        size(axis) * size(target.layout.rank() - 1) >= profile.transpose_least_elements
    };
    stage.reads.iter().filter_map(|read| transposed_axis(read, target)).find(fills_tiles)
}

impl Builder<'_> {
    pub(super) fn transpose(&mut self, mut store: Stage, axis: usize) -> Result<()> {
        let mut load = split_off_transposed(&mut store, axis);
        for layout in load.layouts().chain(store.layouts()) {
            let transposed = layout.axes.remove(axis);
            layout.axes.insert(layout.rank() - 1, transposed);
            if layout.rank() == 2 {
                layout.axes.insert(0, Axis::UNIT);
            }
        }
        let extents = store.writes[0].layout.shape();
        let (y, x) = (extents.len() - 2, extents.len() - 1);
        let (size_y, size_x) = (extents[y] as u64, extents[x] as u64);
        let (tile_y, tile_x) =
            tile_shape(size_y, size_x, self.device.profile().transpose_tile_rows);
        let (tiles_y, tiles_x) = (size_y.div_ceil(tile_y), size_x.div_ceil(tile_x));
        let tiles = count(&extents[..y]) * tiles_y * tiles_x;
        self.launch(Launch {
            template: match self.device.profile().transposes_in_workgroup_memory {
                true => Template::TransposeTile,
                false => Template::TransposeRegisters,
            },
            constants: vec![
                ("Y", y as u32),
                ("X", x as u32),
                ("TILE_Y", tile_y as u32),
                ("TILE_X", tile_x as u32),
            ],
            settings: vec![
                ("tiles", tiles),
                ("tiles_y", tiles_y),
                ("tiles_x", tiles_x),
                ("size_y", size_y),
                ("size_x", size_x),
            ],
            extents: &extents,
            outer: y,
            loop_step: 0,
            loads: &[Laned(&load, Some(y))],
            injected: Injected::None,
            store: Laned(&store, Some(x)),
            buffers: &[],
            workgroups: tiles,
        })
    }
}

/// The rows and columns of a tile: `usual_y` rows, unless one side is too narrow to fill that.
fn tile_shape(size_y: u64, size_x: u64, usual_y: u64) -> (u64, u64) {
    let side = |size: u64, usual: u64| size.next_power_of_two().clamp(4, usual);
    let tile_x = side(size_x, TILE / side(size_y, usual_y));
    (TILE / tile_x, tile_x)
}

/// Moves the reads that run along `axis` into a stage of their own, whose item replaces them.
fn split_off_transposed(stage: &mut Stage, axis: usize) -> Stage {
    let target = stage.writes[0].clone();
    stage.split_off_reads(|read, transposed| {
        let widest =
            transposed.iter().fold(read.element_bytes.max(4), |most, x| x.element_bytes.max(most));
        (transposed.len() + 1) * widest <= MAX_ITEM_BYTES
            && transposed_axis(read, &target) == Some(axis)
    })
}
