//! Matrix products: one launch, and a reduction too if a long inner dimension is cut into parts.

use super::bind::read_class;
use super::launch::{Laned, Launch, With};
use super::{Builder, Fold, Operand, Stage, loop_budget};
use crate::error::Result;
use crate::expr::{Reducer, TRIVIAL_COST};
use crate::layout::{Axis, Layout, Shape, collapse, count, sort_axes};
use crate::program::{Class, Template, Tuning};

/// An inner dimension of this length or more is cut into parts, which keeps chains of float additions
/// short and gives a few results many threads.
const LONG: u64 = 2048;
const SHORTEST_PART: u64 = 256;
/// It keeps a thread within the iterations that Mesa 22 allows.
const LONGEST_PART: u64 = 16_384;
/// For accuracy alone, parts are made only while their results have no more elements than this.
const CHEAP_PARTS: u64 = 1 << 21;

/// An operand whose every element is used this often repays a copy with aligned lines.
const WORTH_ALIGNING: u64 = 256;

/// How the results are spread over threads.
struct Tiling {
    template: Template,
    threads: u64,
    team: u64,
    blocks: u64,
    /// The rows and the columns of results in a team's tile.
    tile: [u64; 2],
    /// Teams to aim for.
    teams: u64,
}

impl Builder<'_> {
    pub(super) fn product_whole(
        &mut self,
        mut loads: Vec<Stage>,
        inner: &[usize],
        mut store: Stage,
    ) -> Result<()> {
        let mut shape = into_matrices(&mut loads, &mut store);
        let dtype = loads[0].expr.result_dtypes().next().expect("an operand");
        let (y, size_k) = (shape.len() - 1, inner[0] as u64);
        let [size_y, size_x] = [shape[y - 1] as u64, shape[y] as u64];
        let tiling = Tiling::new(self.device.tuning, size_y, size_x, dtype.words() as u64);
        let [tiles_y, tiles_x] = [size_y.div_ceil(tiling.tile[0]), size_x.div_ceil(tiling.tile[1])];
        let tiles = count(&shape[..y - 1]) * tiles_y * tiles_x;

        let cost = loads.iter().map(|load| load.expr.cost()).max().unwrap_or(0);
        let longest =
            LONGEST_PART.min(if cost > TRIVIAL_COST { loop_budget(cost) / 4 } else { u64::MAX });
        let for_accuracy = (size_k / (LONG / 2)).min(CHEAP_PARTS / count(&shape));
        let wanted = if size_k < LONG { 1 } else { tiling.teams.div_ceil(tiles).max(for_accuracy) };
        let part = size_k.div_ceil(wanted).max(SHORTEST_PART).min(longest);
        let part = part.max(1).next_multiple_of(16);
        let parts = size_k.div_ceil(part) as usize;
        shape.insert(0, parts);
        let planes = Vec::from_iter((parts > 1).then(|| self.scratch(dtype, &shape)));
        let finish = planes.first().map(|plane| {
            let mut read = plane.clone();
            read.layout.axes.rotate_left(1);
            let store = std::mem::replace(&mut store, Stage::writing([dtype], planes.clone()));
            let (shape, operator) = (read.layout.shape(), Reducer::Sum.operator(&[dtype]));
            Fold {
                kept: shape.len() - 1,
                shape,
                load: Stage::reading([dtype], vec![read]),
                operator,
                store,
            }
        });
        let undivided = loads.iter_mut().chain((parts == 1).then_some(&mut store));
        undivided
            .flat_map(Stage::layouts)
            .for_each(|layout| layout.axes.insert(0, Axis::new(parts, 0)));

        let (x, k) = (y + 1, y + 2);
        let is_inner = |load: &Stage, side: usize| {
            let step = |layout: &Layout, axis: usize| {
                layout.axes[axis].stride.unsigned_abs().wrapping_sub(1)
            };
            load.reads.first().is_some_and(|read| step(&read.layout, k) <= step(&read.layout, side))
        };
        let inners = [is_inner(&loads[0], y), is_inner(&loads[1], x)];
        let lanes = [if inners[0] { k } else { y }, if inners[1] { k } else { x }];
        let mut copies = Vec::new();
        for (n, uses) in [size_x, size_y].into_iter().enumerate() {
            if uses >= WORTH_ALIGNING && self.should_align(&loads, n, lanes[n], &store) {
                copies.push(self.align(&mut loads[n], lanes[n])?);
            }
        }
        let Tiling { template, threads, team, blocks, .. } = tiling;
        self.launch(Launch {
            template,
            constants: vec![
                ("THREADS", threads as u32),
                ("TEAM", team as u32),
                ("BLOCKS", blocks as u32),
                ("DEPTH", 16 / dtype.words() as u32),
                ("Y", y as u32),
                ("X", x as u32),
                ("K", k as u32),
                ("LEFT_INNER", inners[0].into()),
                ("RIGHT_INNER", inners[1].into()),
                ("RAGGED", (template == Template::ProductRegisters && size_k % 4 != 0).into()),
            ],
            settings: vec![
                ("size_y", size_y),
                ("size_x", size_x),
                ("size_k", size_k),
                ("part", part),
                ("tiles", tiles * parts as u64),
                ("tiles_y", tiles_y),
                ("tiles_x", tiles_x),
            ],
            extents: &[&shape[..], inner].concat(),
            outer: y,
            loop_step: 0,
            loads: &[0, 1].map(|n| Laned(&loads[n], Some(lanes[n]))),
            with: With::Nothing,
            store: Laned(&store, Some(x)),
            buffers: &[],
            workgroups: (tiles * parts as u64).div_ceil(threads / team),
        })?;
        finish.map_or(Ok(()), |fold| self.reduce(fold))?;
        self.release_all(&planes);
        self.release_all(&copies);
        Ok(())
    }

    /// Whether the nth operand's packs straddle granules, where that is slow; its copy would be no
    /// larger than what it reads; and the kernel has bindings to spare.
    fn should_align(&self, loads: &[Stage], n: usize, lane_axis: usize, store: &Stage) -> bool {
        let operands = |x: &Stage| x.reads.len() + x.tables.len() + x.writes.len() + x.checks.len();
        let moves = |axis: usize| loads[n].reads.iter().any(|x| x.layout.axes[axis].stride != 0);
        let is_shifted = |Operand { layout, .. }: &Operand| {
            read_class(layout, lane_axis) == Class::Shifted
                && (0..layout.rank()).all(|axis| layout.axes[axis].stride != 0 || !moves(axis))
        };
        self.device.tuning == Tuning::Cpu
            && loads[n].reads.iter().filter(|x| x.slot.is_some()).any(is_shifted)
            && loads.iter().chain([store]).map(operands).sum::<usize>() <= self.device.max_bindings
    }

    /// Stores an operand in scratch whose lines are whole packs, and makes `load` read that.
    fn align(&mut self, load: &mut Stage, lane_axis: usize) -> Result<Operand> {
        let dtype = load.expr.result_dtypes().next().expect("an operand");
        let mut read = Layout::uniform(&load.reads[0].layout.shape());
        let (mut len, all) = (1, 0..read.rank());
        for axis in [lane_axis].into_iter().chain(all.rev().filter(|&axis| axis != lane_axis)) {
            if load.layouts().all(|layout| layout.axes[axis].stride == 0) {
                load.layouts().for_each(|layout| layout.narrow(axis, 0, 1));
            } else {
                read.axes[axis].stride = len as i64;
                len = (len * read.axes[axis].size as u64).next_multiple_of(4);
            }
        }
        let copy = Operand::new(self.slot(len * dtype.size() as u64), dtype, read);
        let mut write = copy.clone();
        write.layout.axes.iter_mut().filter(|axis| axis.stride == 0).for_each(|axis| axis.size = 1);
        let original = std::mem::replace(load, Stage::reading([dtype], vec![copy.clone()]));
        self.map(Stage { writes: vec![write], ..original }).map(|()| copy)
    }
}

impl Tiling {
    fn new(tuning: Tuning, rows: u64, columns: u64, words: u64) -> Tiling {
        let in_registers = |threads, team, blocks, teams| {
            let (template, tile) = (Template::ProductRegisters, [4 * blocks, 4 * team]);
            Tiling { template, threads, team, blocks, tile, teams }
        };
        match tuning {
            Tuning::Gpu if rows.min(columns) >= 24 => {
                let blocks = if words == 1 && rows * columns >= 1 << 20 { 2 } else { 1 };
                let (template, tile) = (Template::ProductShared, [64 * blocks, 64]);
                Tiling { template, threads: 256, team: 256, blocks, tile, teams: 256 }
            }
            Tuning::Gpu => in_registers(64, 1, 1, 1 << 15),
            Tuning::Cpu if columns >= 16 => {
                in_registers(8, 8, if rows >= 12 { 4 / words } else { 1 }, 8)
            }
            Tuning::Cpu => in_registers(8, 1, 1, 32),
        }
    }
}

/// Orders and collapses the axes of the results, and moves to their end one along which only the
/// first operand changes, and then one along which only the second does. Returns their shape.
fn into_matrices(loads: &mut [Stage], store: &mut Stage) -> Shape {
    let lead = store.writes[0].layout.clone();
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
    let side = |still: &Stage, other: Option<usize>| {
        let axes = (0..rank).filter(|&axis| is_still(still, axis) && Some(axis) != other);
        axes.max_by_key(|&axis| shape[axis].min(64))
    };
    let x = side(&loads[0], None);
    let sides = [side(&loads[1], x), x];
    for layout in loads.iter_mut().chain([&mut *store]).flat_map(Stage::layouts) {
        let old = std::mem::take(&mut layout.axes);
        layout
            .axes
            .extend((0..rank).filter(|&axis| !sides.contains(&Some(axis))).map(|axis| old[axis]));
        layout.axes.extend(sides.map(|axis| axis.map_or(Axis::UNIT, |axis| old[axis])));
        layout.axes.extend_from_slice(&old[rank..]);
    }
    store.writes[0].layout.shape()
}
