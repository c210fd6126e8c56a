//! Sorts the axes of a product into the batch, the rows, the columns and the inner dimension. Each
//! of the last three is a group of axes, which need not collapse: sliding windows do not.
//!
//! A template counts along one axis for each group, and spreads that number over the group's own
//! axes, which follow. A stage in which the group collapses reads by the number, and others by the axes.

use std::ops::Range;

use crate::kernels::stage::Stage;
use crate::layout::{Axis, Layout, Shape, collapse, count, sort_axes};
use crate::program::TuningProfile;

/// The most axes in a group: the channels or the batch, and three dimensions of space.
pub(super) const MAX_AXES: usize = 4;

/// The template's names for the lengths of each group's axes after the first.
const LENGTHS: [[&str; MAX_AXES - 1]; 3] =
    [["y1", "y2", "y3"], ["x1", "x2", "x3"], ["k1", "k2", "k3"]];

const COLUMNS: usize = 1;
const INNER: usize = 2;

/// The axes of a product's kernel.
pub(super) struct Groups {
    /// How many axes number the matrices. The first is left for the parts of the inner dimension.
    outer: usize,
    /// The lengths of the axes of the rows, the columns and the inner dimension.
    shapes: [Shape; 3],
}

/// How an operand is loaded.
#[derive(Clone, Copy)]
pub(super) struct Packs {
    /// Whether the packs lie along the inner dimension.
    pub are_inner: bool,
    /// The axis of the kernel that the packs lie along. With none, elements are loaded singly.
    pub lane_axis: Option<usize>,
}

impl Groups {
    /// Reorders the axes of all stages, which lie over `space`. The rows are axes along which only
    /// the first operand changes, and the columns those along which only the second does.
    pub fn new(
        space: &[usize],
        loads: &mut [Stage],
        store: &mut Stage,
        profile: &TuningProfile,
    ) -> Groups {
        let lead = store.writes[0].layout.clone();
        let inner = simplify_inner(space, lead.rank(), loads);
        let mut layouts: Vec<_> =
            loads.iter_mut().chain([&mut *store]).flat_map(Stage::layouts).collect();
        sort_axes(&mut layouts, 0..lead.rank(), &lead);
        let rank = collapse(&mut layouts, 0..lead.rank());
        let shape = store.writes[0].layout.shape();

        let is_still = |load: &Stage, axis: usize| {
            load.reads.iter().all(|read| read.layout.axes[axis].stride == 0)
        };
        // Results are stored along the rows, so the columns should be their last axis.
        if is_still(&loads[1], rank - 1) {
            loads.swap(0, 1);
        }
        let side = |still: &Stage, taken: &[usize]| {
            let axes = (0..rank).filter(|axis| is_still(still, *axis) && !taken.contains(axis));
            choose_side(axes.collect(), &shape, profile)
        };
        let columns = side(&loads[0], &[]);
        let rows = side(&loads[1], &columns);
        let matrices: Shape =
            (0..rank).filter(|axis| !rows.contains(axis) && !columns.contains(axis)).collect();
        for layout in loads.iter_mut().chain([&mut *store]).flat_map(Stage::layouts) {
            let old = std::mem::take(&mut layout.axes);
            layout.axes.push(Axis::UNIT);
            layout.axes.extend(matrices.iter().map(|&axis| old[axis]));
            for side in [&rows, &columns] {
                layout.axes.extend(side.iter().map(|&axis| old[axis]));
                layout.axes.extend(side.is_empty().then_some(Axis::UNIT));
            }
            layout.axes.extend_from_slice(&old[rank..]);
        }
        let lengths = |side: Shape| {
            side.iter().map(|&axis| shape[axis]).chain(side.is_empty().then_some(1)).collect()
        };
        Groups { outer: 1 + matrices.len(), shapes: [lengths(rows), lengths(columns), inner] }
    }

    pub fn outer(&self) -> usize {
        self.outer
    }

    /// How many rows, columns and inner steps there are.
    pub fn sizes(&self) -> [u64; 3] {
        [0, 1, 2].map(|group| count(&self.shapes[group]))
    }

    /// How to load the left operand, which is `side` 0, or the right one. Packs lie along the
    /// shorter stride.
    pub fn packs_of_operand(&self, load: &Stage, side: usize) -> Packs {
        let step = |layout: &Layout, group| {
            layout.axes[self.axes(group).end - 1].stride.unsigned_abs().wrapping_sub(1)
        };
        let is_finer = |layout| step(layout, INNER) <= step(layout, side);
        let [across, along] = [side, INNER].map(|group| self.lane_axis(load, group));
        let are_inner = along.is_some()
            && (across.is_none() || load.reads.first().is_some_and(|x| is_finer(&x.layout)));
        Packs { are_inner, lane_axis: if are_inner { along } else { across } }
    }

    pub fn lanes_of_results(&self, store: &Stage) -> Option<usize> {
        self.lane_axis(store, COLUMNS)
    }

    /// Gives a stage the axes of the kernel, in which a group of several follows an axis that numbers it.
    pub fn number(&self, stage: &mut Stage) {
        for group in (0..3).rev().filter(|&group| self.own_axes(group) > 0) {
            let axes = self.axes(group);
            if stage.layouts().any(|layout| layout.rank() < axes.end) {
                continue;
            }
            let collapses = self.collapses(stage, group);
            for layout in stage.layouts() {
                let number = merged(layout, axes.clone()).filter(|_| collapses);
                if collapses {
                    layout.axes[axes.clone()].fill(Axis::UNIT);
                }
                layout.axes.insert(axes.start, number.unwrap_or(Axis::UNIT));
            }
        }
    }

    /// The lengths of the kernel's axes, given the shape of the results.
    pub fn extents(&self, results: &[usize]) -> Shape {
        let mut extents = Shape::from_slice(&results[..self.outer]);
        for (group, shape) in self.shapes.iter().enumerate() {
            extents.push(count(shape) as usize);
            extents.extend_from_slice(&shape[..self.own_axes(group)]);
        }
        extents
    }

    pub fn constants(&self) -> [(&'static str, u32); 5] {
        let [y, x, k] = [0, 1, 2].map(|group| self.numbering_axis(group) as u32);
        let (k_axes, is_grouped) = (self.own_axes(INNER) as u32, self.is_grouped().into());
        [("Y", y), ("X", x), ("K", k), ("K_AXES", k_axes), ("GROUPED", is_grouped)]
    }

    pub fn settings(&self) -> Vec<(&'static str, u64)> {
        let mut settings = Vec::new();
        for (names, shape) in LENGTHS.iter().zip(&self.shapes).filter(|_| self.is_grouped()) {
            let lengths = shape[1..].iter().map(|&len| len as u64).chain(std::iter::repeat(1));
            settings.extend(names.iter().copied().zip(lengths));
        }
        settings
    }

    fn is_grouped(&self) -> bool {
        (0..3).any(|group| self.own_axes(group) > 0)
    }

    /// A group's axes in a stage, before [`number`](Self::number).
    fn axes(&self, group: usize) -> Range<usize> {
        let start = self.outer + self.shapes[..group].iter().map(Shape::len).sum::<usize>();
        start..start + self.shapes[group].len()
    }

    /// How many axes of the kernel follow the one that numbers a group.
    fn own_axes(&self, group: usize) -> usize {
        Some(self.shapes[group].len()).filter(|&axes| axes > 1).unwrap_or(0)
    }

    fn numbering_axis(&self, group: usize) -> usize {
        self.outer + (0..group).map(|earlier| 1 + self.own_axes(earlier)).sum::<usize>()
    }

    fn collapses(&self, stage: &Stage, group: usize) -> bool {
        let mut operands = stage.reads.iter().chain(&stage.writes);
        operands.all(|operand| merged(&operand.layout, self.axes(group)).is_some())
    }

    /// The axis of the kernel along which a stage has whole packs of a group, if there is one.
    fn lane_axis(&self, stage: &Stage, group: usize) -> Option<usize> {
        let (number, shape) = (self.numbering_axis(group), &self.shapes[group]);
        if self.collapses(stage, group) {
            return Some(number);
        }
        shape[shape.len() - 1].is_multiple_of(4).then_some(number + shape.len())
    }
}

/// The one axis that visits the same positions as some `axes` of a layout.
fn merged(layout: &Layout, axes: Range<usize>) -> Option<Axis> {
    layout.axes[axes].iter().try_fold(Axis::UNIT, |outer, &inner| outer.merge(inner))
}

/// Orders and collapses the axes after the first `kept`, and returns their lengths. The order suits
/// an operand that is not windows, since that one may collapse.
fn simplify_inner(space: &[usize], kept: usize, loads: &mut [Stage]) -> Shape {
    let (mut space, axes) = (Layout::uniform(space), kept..space.len());
    let reads = loads.iter().flat_map(|load| &load.reads).map(|read| &read.layout);
    let lead = reads.rev().find(|layout| !layout.overlaps()).unwrap_or(&space).clone();
    let mut layouts: Vec<_> =
        loads.iter_mut().flat_map(Stage::layouts).chain([&mut space]).collect();
    sort_axes(&mut layouts, axes.clone(), &lead);
    collapse(&mut layouts, axes);
    space.shape()[kept..].into()
}

/// Which of some `axes` of `shape` form a side of the matrices: one that fills its tiles, or else
/// as many as a group holds.
fn choose_side(axes: Shape, shape: &[usize], profile: &TuningProfile) -> Shape {
    let fills_tiles = |axis: &&usize| {
        let len = shape[**axis] as u64;
        len.next_multiple_of(profile.product_lone_axis) - len
            <= len / profile.product_lone_overhang_ratio
    };
    match axes.last().filter(fills_tiles) {
        Some(&last) => Shape::from_slice(&[last]),
        None => axes[axes.len().saturating_sub(MAX_AXES)..].into(),
    }
}
