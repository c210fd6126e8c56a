//! Attention with no scores in memory: one launch, and a reduction too if the keys are cut into parts.

use super::algorithm::{Algorithm, Job, Pattern, Traits};
use super::builder::Builder;
use super::launch::{Injected, Launch};
use super::reduce::Reduce;
use super::stage::{Laned, Operand, Stage};
use super::work;
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::{Expr, Function, Operator, Value};
use crate::layout::{Axis, Layout, Shape, collapse, count};
use crate::program::{Capabilities, Template};

/// The most features and columns. A thread holds a query and its result in registers.
const MAX_WIDTH: usize = 128;
/// The iterations of the template's own loops for four keys, counting the tests that end them.
const OWN_ITERATIONS: u64 = 12;

/// The mean of some values, weighted by `exp(query · key * scale + bias)`. Each query is a member of a
/// stack, with five matrices: itself `[1, features]`, the keys `[keys, features]`, the values
/// `[keys, columns]`, and the scale and the bias `[1, keys]`. The result is `[1, columns]`.
#[derive(Clone, Copy)]
pub(crate) struct Attention {
    keys: usize,
    features: usize,
    columns: usize,
    /// Whether a query whose weights are all zero gives zeros instead of NaN.
    is_guarded: bool,
}

impl Attention {
    /// The features and the columns must be padded with zeros to whole packs.
    pub fn new(keys: usize, features: usize, columns: usize, is_guarded: bool) -> Attention {
        let [features, columns] = [features, columns].map(|len| len.next_multiple_of(4));
        Attention { keys, features, columns, is_guarded }
    }

    /// Whether the keys are too many to unroll, a query fits registers, and the keys fit half a
    /// binding.
    pub fn suits(self, device: &Capabilities) -> bool {
        let widest = self.features.max(self.columns);
        self.keys as u64 > device.profile().unrolled_len
            && self.features > 0
            && widest <= MAX_WIDTH
            && count(&[self.keys, widest, DType::F32.size()]) <= device.max_binding_bytes / 2
    }
}

impl Algorithm for Attention {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Matrices, has_hook_per_input: true, scratch_bindings: 1 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        let of_hook = |n: usize| work::of_expr(&job.loads[n].expr, device) + 2;
        let each = self.features as u64 * of_hook(1)
            + self.columns as u64 * of_hook(2)
            + of_hook(3)
            + of_hook(4)
            + 2 * work::of_function(Function::Exp, DType::F32, device);
        u128::from(count(job.stack())) * self.keys as u128 * u128::from(each)
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        let &Attention { keys, features, columns, is_guarded } = self;
        let (profile, mut shape) = (builder.device.profile(), arrange(&mut job));
        let Job { loads, mut store, .. } = job;
        let (axis, queries) = (shape.len() - 1, shape[shape.len() - 1] as u64);

        let kernel = profile.attention;
        let team = if 2 * queries >= kernel.team { kernel.team } else { 1 };
        let held = if queries >= kernel.team * kernel.queries { kernel.queries } else { 1 };
        let (blocks, stacks) = (queries.div_ceil(team * held), count(&shape[..axis]));
        let iterations =
            |n: usize, calls: u64| calls * work::iterations(&loads[n].expr, builder.device);
        let of_four_keys = OWN_ITERATIONS
            + iterations(1, features as u64)
            + iterations(2, columns as u64)
            + iterations(3, held)
            + iterations(4, held);
        let spare =
            profile.loop_iterations.saturating_sub(iterations(0, held * features as u64 / 4));
        let longest = spare / of_four_keys * 4;
        let wanted = kernel.total_threads.div_ceil(stacks * blocks * team);
        let part = (keys as u64).div_ceil(wanted).max(kernel.least_keys).min(longest);
        let part = part.max(1).next_multiple_of(4);
        shape[0] = (keys as u64).div_ceil(part) as usize;

        // A part's sums are followed by a pack with its maximum and its total weight.
        let stored = if shape[0] > 1 { columns + 4 } else { columns };
        let partials = (shape[0] > 1)
            .then(|| builder.scratch(DType::F32, &[&shape[..], &[1, stored]].concat()));
        let finish = partials.as_ref().map(|partials| {
            let own = Stage::writing([DType::F32], vec![partials.clone()]);
            merging(partials, columns, is_guarded, std::mem::replace(&mut store, own))
        });
        let tasks = shape[0] as u64 * stacks * blocks;
        let lanes = [2, 2, 2, 1, 1].map(|after| Some(axis + after));
        builder.launch(Launch {
            template: Template::Attention,
            constants: vec![
                ("THREADS", kernel.threads as u32),
                ("TEAM", team as u32),
                ("QUERIES", held as u32),
                ("FEATURE_PACKS", features as u32 / 4),
                ("COLUMN_PACKS", columns as u32 / 4),
                ("QUERY", axis as u32),
                ("IN_PARTS", finish.is_some().into()),
                ("GUARDED", is_guarded.into()),
            ],
            settings: vec![
                ("tasks", tasks),
                ("blocks", blocks),
                ("queries", queries),
                ("keys", keys as u64),
                ("part", part),
                ("features", features as u64),
                ("columns", columns as u64),
            ],
            extents: &[&shape[..], &[keys, features.max(stored)]].concat(),
            outer: axis,
            loop_step: 0,
            loads: &Vec::from_iter(loads.iter().zip(lanes).map(|(load, axis)| Laned(load, axis))),
            injected: Injected::None,
            store: Laned(&store, Some(axis + 2)),
            buffers: &[],
            workgroups: tasks.div_ceil(kernel.threads / team),
        })?;
        finish.map_or(Ok(()), |job| Reduce.run(builder, job))?;
        builder.release_all(partials.as_slice());
        Ok(())
    }
}

/// Gives every stage the axes of the template: the parts, the stack, the queries that share their keys
/// and values, the keys, and the features or columns. Returns the shape up to the queries.
fn arrange(job: &mut Job) -> Shape {
    let mut space = Layout::uniform(&job.shape);
    let stack = 0..space.rank() - 2;
    let mut layouts: Vec<_> =
        job.stages_mut().flat_map(Stage::layouts).chain([&mut space]).collect();
    collapse(&mut layouts, stack);
    let rank = space.rank() - 2;

    let is_shared = |&axis: &usize| {
        job.loads[1..3].iter().flat_map(|load| &load.reads).all(|x| x.layout.axes[axis].stride == 0)
    };
    let queries = (0..rank).filter(is_shared).max_by_key(|&axis| space.axes[axis].size);
    for layout in job.loads[3..].iter_mut().flat_map(Stage::layouts) {
        layout.axes.swap(rank, rank + 1);
    }
    for layout in job.stages_mut().flat_map(Stage::layouts).chain([&mut space]) {
        let own = queries.map_or(Axis::UNIT, |axis| layout.axes.remove(axis));
        layout.axes.insert(layout.rank() - 2, own);
        layout.axes.insert(0, Axis::UNIT);
    }
    space.shape()[..space.rank() - 2].into()
}

/// The reduction that merges the parts of each result, and hands the mean to `store`.
fn merging(partials: &Operand, columns: usize, is_guarded: bool, store: Stage) -> Job {
    let field = |start: usize, stride: i64| {
        let mut read = partials.clone();
        let (layout, last) = (&mut read.layout, partials.layout.rank() - 1);
        layout.offset += start as i64;
        layout.axes[last] = Axis::new(columns, stride);
        let parts = std::mem::replace(&mut layout.axes[0], Axis::UNIT);
        layout.axes.push(parts);
        read
    };
    let mut expr = Expr::default();
    let [total, sum] = [1, 2].map(|n| expr.push(DType::F32, Value::Item(n)));
    let mut mean = expr.apply(Function::Divide, &[sum, total]);
    if is_guarded {
        // A total of zero is itself the result that is wanted.
        let sees_any = expr.convert(Function::Cast, total, DType::Bool);
        mean = expr.apply(Function::Where, &[sees_any, mean, total]);
    }
    expr.results =
        expr.inline(&store.expr, |_, _, value| matches!(value, Value::Item(_)).then_some(mean));
    let fields = vec![field(columns, 0), field(columns + 1, 0), field(0, 1)];
    Job::fold(fields, Operator::weighted_sums(DType::F32), Stage { expr, ..store })
}
