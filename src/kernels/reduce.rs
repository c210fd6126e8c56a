//! Reductions: one launch, or more when a few long folds must be cut into parts.

use super::algorithm::{Algorithm, Job, Pattern, Traits};
use super::builder::Builder;
use super::fold::{Fold, LaunchConfig};
use super::launch::{Injected, Launch};
use super::stage::{Laned, Stage};
use crate::error::Result;
use crate::layout::{Axis, Layout, collapse, sort_axes};
use crate::program::{Capabilities, TeamShape, Template, TuningProfile};

/// Folds the axes that the job's store stage lacks.
pub(crate) struct Reduce;

impl Algorithm for Reduce {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Reduction, has_hook_per_input: false, scratch_bindings: 1 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        job.work(device, job.operator_work(device))
    }

    fn emit(&self, builder: &mut Builder<'_>, job: Job) -> Result<()> {
        let (mut fold, mut scratch, profile) =
            (Fold::from(job), Vec::new(), builder.device.profile());
        loop {
            let (along_rows, first) = (fold.simplify(profile), scratch.is_empty());
            let budget = builder.loop_budget(fold.load.expr.cost() + fold.operator.combine.cost());
            let choose =
                |tasks, loads| team_shape(&fold, along_rows, first, [tasks, loads], profile);
            let config = LaunchConfig::new(&fold, along_rows, first, budget, choose);
            let parts = config.parts();
            let rest =
                (parts > 1).then(|| builder.divert_to_partials(&mut fold, parts, along_rows));
            builder.launch_fold(fold, &config, parts)?;
            builder.release_all(&scratch);
            let Some(rest) = rest else { return Ok(()) };
            (scratch, fold) = (rest.load.reads.clone(), rest);
        }
    }
}

impl Builder<'_> {
    /// Makes `fold` store each part's item in scratch, and returns the fold that finishes the job.
    fn divert_to_partials(&mut self, fold: &mut Fold, parts: usize, along_rows: bool) -> Fold {
        let partials = self.partials(&fold.shape[..fold.kept], &fold.operator, parts, along_rows);
        let store = Stage::writing(fold.operator.combine.result_dtypes(), partials.clone());
        Job::fold(partials, fold.operator.clone(), std::mem::replace(&mut fold.store, store)).into()
    }

    pub(super) fn launch_fold(
        &mut self,
        mut fold: Fold,
        config: &LaunchConfig,
        parts: usize,
    ) -> Result<()> {
        // The template numbers parts by a new first axis.
        for layout in fold.load.layouts() {
            layout.axes.insert(0, Axis::new(parts, 0));
        }
        for layout in fold.store.layouts() {
            let part = if parts > 1 { layout.axes.pop() } else { None };
            layout.axes.insert(0, part.unwrap_or(Axis::UNIT));
        }
        fold.shape.insert(0, parts);

        let &LaunchConfig { along_rows, threads, team, loads, loads_per_part, .. } = config;
        let lane_axis = config.lane_axis + 1;
        let ragged = along_rows && !fold.shape[lane_axis].is_multiple_of(4);
        let tasks = config.tasks * parts as u64;
        let (strategy, mut constants) = self.teams(threads, team, along_rows);
        constants
            .extend([("IN_ORDER", (!fold.operator.commutative).into()), ("RAGGED", ragged.into())]);
        self.launch(Launch {
            template: Template::Reduce(strategy),
            constants,
            settings: vec![("tasks", tasks), ("loads", loads), ("loads_per_part", loads_per_part)],
            extents: &fold.shape,
            outer: fold.kept + 1,
            loop_step: team,
            loads: &[Laned(&fold.load, Some(lane_axis))],
            injected: Injected::Operator(&fold.operator),
            store: Laned(&fold.store, (!along_rows).then_some(lane_axis)),
            buffers: &[],
            workgroups: tasks.div_ceil(threads / team),
        })
    }
}

impl Fold {
    /// Orders and collapses the axes to suit the largest operand. Returns whether packs should
    /// lie along a reduced axis.
    fn simplify(&mut self, profile: &TuningProfile) -> bool {
        let mut space = Layout::uniform(&self.shape);
        let largest =
            self.load.reads.iter().filter(|read| read.slot.is_some()).max_by_key(|r| r.bytes());
        let lead = largest.map_or_else(|| Layout::dense(&self.shape), |read| read.layout.clone());
        let along_memory = lead.fastest_axis().is_none_or(|axis| axis >= self.kept);

        let mut layouts: Vec<_> = self.load.layouts().chain([&mut space]).collect();
        if self.operator.commutative {
            sort_axes(&mut layouts, self.kept..lead.rank(), &lead);
        }
        collapse(&mut layouts, self.kept..lead.rank());
        layouts.extend(self.store.layouts());
        sort_axes(&mut layouts, 0..self.kept, &lead);
        self.kept = collapse(&mut layouts, 0..self.kept);
        self.shape = space.shape();
        self.suits_rows(along_memory, profile)
    }

    /// Whether an operand varies along both the kept and the folded axes. The two operands of an
    /// outer product do not.
    fn walks_down(&self) -> bool {
        self.load.reads.iter().filter(|read| read.slot.is_some()).any(|read| {
            let moves = |axes: &[Axis]| axes.iter().any(|axis| axis.stride != 0);
            moves(&read.layout.axes[..self.kept]) && moves(&read.layout.axes[self.kept..])
        })
    }
}

/// The threads for so many folds of so many loads.
fn team_shape(
    fold: &Fold,
    along_rows: bool,
    first: bool,
    [tasks, loads]: [u64; 2],
    profile: &TuningProfile,
) -> TeamShape {
    let if_short = |shape: Option<TeamShape>| shape.filter(|shape| loads < shape.loads[1]);
    match (fold.operator.commutative, along_rows) {
        (false, true) => profile.reduce_rows_in_order,
        (false, false) => profile.reduce_columns_in_order,
        (true, true) => if_short(profile.reduce_short_rows)
            .filter(|short| short.team > 1 || tasks >= profile.reduce_rows.team)
            .unwrap_or(profile.reduce_rows),
        (true, false) => if_short(profile.reduce_short_columns).unwrap_or_else(|| {
            let (mut shape, columns) = (profile.reduce_columns, fold.shape[fold.kept - 1] as u64);
            shape.team /= tasks.next_power_of_two().min(profile.reduce_columns_abreast);
            if let Some(span) = profile.reduce_columns_span.filter(|_| first && fold.walks_down()) {
                shape.loads[1] = (span / columns).clamp(shape.loads[0], shape.loads[1]);
            }
            shape
        }),
    }
}
