//! Matrix products: one launch, and a reduction too if a long inner dimension is cut into parts.

use super::tiling::Tiling;
use crate::error::Result;
use crate::expr::{Function, Reducer};
use crate::kernels::algorithm::{Algorithm, Job, Pattern, Traits};
use crate::kernels::bind::read_class;
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Launch, With};
use crate::kernels::map::Map;
use crate::kernels::reduce::Reduce;
use crate::kernels::stage::{Laned, Operand, Stage};
use crate::kernels::work;
use crate::layout::{Axis, Layout, Shape, collapse, count, sort_axes};
use crate::program::{Capabilities, Class, ProductShape, Template};

/// The sums of the products of two loads over a further, last axis. The kernel finds the rows, the
/// columns and the batch from the strides, so no operand needs a transposed copy.
pub(crate) struct Product {
    /// Whether the loads are `f16` values that were widened, and the results need no more accuracy.
    pub is_half: bool,
}

impl Algorithm for Product {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Product, has_hook_per_input: true, scratch_bindings: 1 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        let dtype = job.loads[0].expr.result_dtypes().next().expect("an operand");
        let speedup = u128::from(device.profile().product_speedup);
        let moving = job.work(device, 0) * dtype.words().pow(2) as u128 / speedup;
        let multiply = work::of_function(Function::Multiply, dtype, device);
        moving.max(u128::from(count(&job.shape)) * u128::from(multiply))
    }

    fn emit(&self, builder: &mut Builder<'_>, Job { shape, loads, store, .. }: Job) -> Result<()> {
        builder.product(loads, &shape[shape.len() - 1..], store, self.is_half)
    }
}

impl Builder<'_> {
    fn product(
        &mut self,
        mut loads: Vec<Stage>,
        inner: &[usize],
        mut store: Stage,
        is_half: bool,
    ) -> Result<()> {
        let (mut shape, profile) = (into_matrices(&mut loads, &mut store), self.device.profile());
        let dtype = loads[0].expr.result_dtypes().next().expect("an operand");
        let (y, size_k) = (shape.len() - 1, inner[0] as u64);
        let [size_y, size_x] = [shape[y - 1] as u64, shape[y] as u64];
        let (sides, matrices) = ([size_y, size_x], count(&shape[..y - 1]));
        let tiling = Tiling::new(self.device, dtype, is_half, sides, matrices);
        let [tiles_y, tiles_x] = tiling.tiles(sides);
        let tiles = matrices * tiles_y * tiles_x;

        let cost = loads.iter().map(|load| load.expr.cost()).max().unwrap_or(0);
        let ([shortest, longest], long) = (profile.product_part, profile.product_long_axis);
        let longest = longest.min(if cost > profile.trivial_cost {
            self.loop_budget(cost) / 4
        } else {
            u64::MAX
        });
        let for_accuracy =
            (size_k / (long / 2)).min(profile.product_cheap_partials / count(&shape));
        let wanted =
            if size_k < long { 1 } else { tiling.shape.tiles.div_ceil(tiles).max(for_accuracy) };
        let part = size_k.div_ceil(wanted).max(shortest).min(longest);
        let part = part.max(1).next_multiple_of(16);
        let parts = size_k.div_ceil(part) as usize;
        shape.insert(0, parts);
        let partials = Vec::from_iter((parts > 1).then(|| self.scratch(dtype, &shape)));
        let finish = partials.first().cloned().map(|mut read| {
            read.layout.axes.rotate_left(1);
            let store = std::mem::replace(&mut store, Stage::writing([dtype], partials.clone()));
            Job::fold(vec![read], Reducer::Sum.operator(dtype), store)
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
            if profile.product_aligns_from.is_some_and(|least| uses >= least)
                && self.should_align(&loads, n, lanes[n], &store)
            {
                copies.push(self.align(&mut loads[n], lanes[n])?);
            }
        }
        let Tiling { template, shape: ProductShape { threads, team, .. }, constants, .. } = tiling;
        self.launch(Launch {
            template,
            constants: [
                ("THREADS", threads as u32),
                ("TEAM", team as u32),
                ("Y", y as u32),
                ("X", x as u32),
                ("K", k as u32),
                ("LEFT_INNER", inners[0].into()),
                ("RIGHT_INNER", inners[1].into()),
                ("RAGGED", (template == Template::ProductRegisters && size_k % 4 != 0).into()),
            ]
            .into_iter()
            .chain(constants)
            .collect(),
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
        finish.map_or(Ok(()), |sum| Reduce.run(self, sum))?;
        self.release_all(&partials);
        self.release_all(&copies);
        Ok(())
    }

    /// Whether the nth operand's packs straddle vectors; its copy would be no
    /// larger than what it reads; and the kernel has bindings to spare.
    fn should_align(&self, loads: &[Stage], n: usize, lane_axis: usize, store: &Stage) -> bool {
        let operands = |x: &Stage| x.reads.len() + x.tables.len() + x.writes.len() + x.checks.len();
        let moves = |axis: usize| loads[n].reads.iter().any(|x| x.layout.axes[axis].stride != 0);
        let is_shifted = |Operand { layout, .. }: &Operand| {
            read_class(layout, lane_axis) == Class::Shifted
                && (0..layout.rank()).all(|axis| layout.axes[axis].stride != 0 || !moves(axis))
        };
        loads[n].reads.iter().filter(|x| x.slot.is_some()).any(is_shifted)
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
        Map.run(self, Job::map(Stage { writes: vec![write], ..original })).map(|()| copy)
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
