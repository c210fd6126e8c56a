//! Matrix products: one launch, and a reduction too if a long inner dimension is cut into parts.

use super::groups::{self, Groups};
use super::tiling::Tiling;
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::{Function, Reducer};
use crate::kernels::algorithm::{Algorithm, Job, Pattern, Traits};
use crate::kernels::bind::{read_class, write_class};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::map::Map;
use crate::kernels::reduce::Reduce;
use crate::kernels::stage::{Laned, Operand, Stage};
use crate::kernels::work;
use crate::layout::{Axis, Layout, count};
use crate::program::{Capabilities, Class, ProductShape, Template};

/// The sums of the products of two loads over further, last axes. The kernel finds the rows, the
/// columns and the batch from the strides, so no operand needs a transposed copy.
pub(crate) struct Product {
    /// Whether the loads are `f16` values that were widened, and the results need no more accuracy.
    pub is_half: bool,
}

impl Product {
    /// The most axes that are summed.
    pub const MAX_GROUP_AXES: usize = groups::MAX_AXES;
}

impl Algorithm for Product {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Product, has_hook_per_input: true, scratch_bindings: 1 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        let dtype = job.loads[0].dtype();
        let speedup = u128::from(device.profile().product_speedup);
        let moving = job.work(device, 0) * dtype.words().pow(2) as u128 / speedup;
        let multiply = work::of_function(Function::Multiply, dtype, device);
        moving.max(u128::from(count(&job.shape)) * u128::from(multiply))
    }

    fn emit(&self, builder: &mut Builder<'_>, Job { shape, loads, store, .. }: Job) -> Result<()> {
        builder.product(loads, &shape, store, self.is_half)
    }
}

impl Builder<'_> {
    fn product(
        &mut self,
        mut loads: Vec<Stage>,
        space: &[usize],
        mut store: Stage,
        is_half: bool,
    ) -> Result<()> {
        let profile = self.device.profile();
        let groups = Groups::new(space, &mut loads, &mut store, profile);
        let dtype = loads[0].dtype();
        let ([size_y, size_x, size_k], mut shape) =
            (groups.sizes(), store.writes[0].layout.shape());
        let (sides, matrices) = ([size_y, size_x], count(&shape) / (size_y * size_x));
        let packs = [0, 1].map(|n| groups.packs_of_operand(&loads[n], n));
        let is_cooperative = is_half
            && packs.iter().all(|packs| packs.lane_axis.is_some())
            && !needs_atomics(&groups, &loads, &store);
        let is_vector = size_y == 1 && dtype == DType::F32 && packs[0].are_inner;
        let vector = Tiling::vector(profile, packs[1].are_inner).filter(|_| is_vector);
        // The vector's kernel cuts its own chains of additions.
        let is_chained = vector.is_none();
        let tiling = vector
            .unwrap_or_else(|| Tiling::new(self.device, dtype, is_cooperative, sides, matrices));
        let [tiles_y, tiles_x] = tiling.tiles(sides);
        let tiles = matrices * tiles_y * tiles_x;

        let cost = loads.iter().map(|load| load.expr.cost()).max().unwrap_or(0);
        let ([shortest, longest], long) = (profile.product_part, profile.product_long_axis);
        let longest = longest.min(if cost > profile.trivial_cost {
            self.loop_budget(cost) / 4
        } else {
            u64::MAX
        });
        let for_accuracy = (size_k / (long / 2))
            .min(profile.product_cheap_partials / count(&shape))
            * u64::from(is_chained);
        let wanted =
            if size_k < long { 1 } else { tiling.shape.tiles.div_ceil(tiles).max(for_accuracy) };
        let part = size_k.div_ceil(wanted).max(shortest).min(longest);
        let part = part.max(1).next_multiple_of(16);
        let parts = size_k.div_ceil(part) as usize;
        shape[0] = parts;
        let partials = Vec::from_iter((parts > 1).then(|| self.scratch(dtype, &shape)));
        let finish = partials.first().cloned().map(|mut read| {
            let part = std::mem::replace(&mut read.layout.axes[0], Axis::UNIT);
            read.layout.axes.push(part);
            let store = std::mem::replace(&mut store, Stage::writing([dtype], partials.clone()));
            Job::fold(vec![read], Reducer::Sum.operator(dtype), store)
        });
        let result_lanes = groups.lanes_of_results(&store);
        loads.iter_mut().chain([&mut store]).for_each(|stage| groups.number(stage));

        let mut copies = Vec::new();
        for (n, uses) in [size_x, size_y].into_iter().enumerate() {
            if profile.product_aligns_from.is_some_and(|least| uses >= least)
                && let Some(lane_axis) = packs[n].lane_axis
                && self.should_align(&loads, n, lane_axis, &store)
            {
                copies.push(self.align(&mut loads[n], lane_axis)?);
            }
        }
        let Tiling { template, shape: ProductShape { threads, team, .. }, constants, .. } = tiling;
        let is_in_registers =
            matches!(template, Template::ProductRegisters | Template::ProductVector);
        self.launch(Launch {
            template,
            constants: [
                ("THREADS", threads as u32),
                ("TEAM", team as u32),
                ("LEFT_INNER", packs[0].are_inner.into()),
                ("RIGHT_INNER", packs[1].are_inner.into()),
                ("LEFT_SINGLY", packs[0].lane_axis.is_none().into()),
                ("RIGHT_SINGLY", packs[1].lane_axis.is_none().into()),
                ("STORES_SINGLY", result_lanes.is_none().into()),
                ("RAGGED", (is_in_registers && size_k % 4 != 0).into()),
            ]
            .into_iter()
            .chain(groups.constants())
            .chain(constants)
            .collect(),
            settings: [
                ("size_y", size_y),
                ("size_x", size_x),
                ("size_k", size_k),
                ("part", part),
                ("tiles", tiles * parts as u64),
                ("tiles_y", tiles_y),
                ("tiles_x", tiles_x),
            ]
            .into_iter()
            .chain(groups.settings())
            .collect(),
            extents: &groups.extents(&shape),
            outer: groups.outer(),
            loop_step: 0,
            loads: &[0, 1].map(|n| Laned(&loads[n], packs[n].lane_axis)),
            injected: Injected::None,
            store: Laned(&store, result_lanes),
            buffers: &[],
            workgroups: (tiles * parts as u64).div_ceil(threads / team),
        })?;
        finish.map_or(Ok(()), |sum| Reduce.run(self, sum))?;
        self.release_all(&partials);
        self.release_all(&copies);
        Ok(())
    }

    /// Whether to copy the nth operand to aligned scratch: its packs straddle vectors, the copy
    /// would be no larger than what the operand reads, and the kernel has bindings to spare.
    fn should_align(&self, loads: &[Stage], n: usize, lane_axis: usize, store: &Stage) -> bool {
        let operands = |x: &Stage| x.reads.len() + x.tables.len() + x.writes.len() + x.checks.len();
        let moves = |axis: usize| loads[n].reads.iter().any(|x| x.layout.axes[axis].stride != 0);
        let is_shifted = |Operand { layout, element_bytes, .. }: &Operand| {
            *element_bytes >= 4
                && read_class(layout, lane_axis) == Class::Shifted
                && (0..layout.rank()).all(|axis| layout.axes[axis].stride != 0 || !moves(axis))
        };
        loads[n].reads.iter().filter(|x| x.slot.is_some()).any(is_shifted)
            && !loads[n].reads.iter().any(|x| x.layout.overlaps())
            && loads.iter().chain([store]).map(operands).sum::<usize>() <= self.device.max_bindings
    }

    /// Stores an operand in scratch whose lines are whole packs, and makes `load` read the scratch.
    fn align(&mut self, load: &mut Stage, lane_axis: usize) -> Result<Operand> {
        let dtype = load.dtype();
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

/// Whether a product's hooks flag errors or store parts of words, which takes atomics. naga writes
/// invalid SPIR-V for a shader that has both atomics on buffers and cooperative matrices.
fn needs_atomics(groups: &Groups, loads: &[Stage], store: &Stage) -> bool {
    let (lane_axis, mut numbered) = (groups.lanes_of_results(store), store.clone());
    groups.number(&mut numbered);
    let shares_words = |x: &Operand| {
        x.element_bytes < 4
            && lane_axis.is_none_or(|axis| write_class(&x.layout, axis, 0) != Class::Aligned)
    };
    loads.iter().chain([store]).any(|stage| !stage.checks.is_empty())
        || numbered.writes.iter().any(shares_words)
        || (0..store.tables.len()).any(|n| store.scatters(n))
}
