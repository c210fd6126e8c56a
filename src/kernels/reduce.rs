//! Reductions: one launch, or more when a few long folds must be cut into parts.

use super::fold::{LaunchConfig, team_for};
use super::launch::{Laned, Launch, With, stops};
use super::{Builder, Fold, Stage, loop_budget};
use crate::error::Result;
use crate::layout::{Axis, Layout, collapse, sort_axes};
use crate::program::{Capabilities, Slot, Template, Tuning};

impl Builder<'_> {
    pub(super) fn reduce_whole(&mut self, mut fold: Fold) -> Result<()> {
        let mut scratch = None;
        loop {
            let along_rows = fold.simplify();
            let config =
                LaunchConfig::of_reduction(&fold, along_rows, self.device, scratch.is_none());
            let parts = config.parts();
            let rest = (parts > 1).then(|| self.divert_to_scratch(&mut fold, parts, along_rows));
            self.launch_fold(fold, &config, parts)?;
            scratch.into_iter().for_each(|slot| self.release(slot));
            let Some((slot, next)) = rest else { return Ok(()) };
            (scratch, fold) = (Some(slot), next);
        }
    }

    /// Makes `fold` store each part's item in a scratch buffer, and returns the fold that finishes
    /// the job.
    fn divert_to_scratch(
        &mut self,
        fold: &mut Fold,
        parts: usize,
        along_rows: bool,
    ) -> (Slot, Fold) {
        let (slot, planes) =
            self.planes(&fold.shape[..fold.kept], &fold.operator, parts, along_rows);
        let (shape, dtypes) =
            (planes[0].layout.shape(), Vec::from_iter(fold.operator.combine.result_dtypes()));
        let store =
            std::mem::replace(&mut fold.store, Stage::writing(dtypes.clone(), planes.clone()));
        let load = Stage::reading(dtypes, planes);
        (slot, Fold { shape, kept: fold.kept, load, operator: fold.operator.clone(), store })
    }

    fn launch_fold(&mut self, mut fold: Fold, config: &LaunchConfig, parts: usize) -> Result<()> {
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
        self.launch(Launch {
            template: Template::Reduce(self.teamwork(threads, team)),
            constants: vec![
                ("THREADS", threads as u32),
                ("TEAM", team as u32),
                ("ALONG_ROWS", along_rows.into()),
                ("IN_ORDER", (!fold.operator.commutative).into()),
                ("RAGGED", ragged.into()),
            ],
            settings: vec![("tasks", tasks), ("loads", loads), ("loads_per_part", loads_per_part)],
            extents: &fold.shape,
            outer: fold.kept + 1,
            loop_step: team,
            loads: &[Laned(&fold.load, Some(lane_axis))],
            with: With::Operator(&fold.operator),
            store: Laned(&fold.store, (!along_rows).then_some(lane_axis)),
            buffers: &[],
            workgroups: tasks.div_ceil(threads / team),
        })
    }
}

impl Fold {
    /// Orders and collapses the axes to suit the largest operand. Returns whether packs should
    /// lie along a reduced axis.
    fn simplify(&mut self) -> bool {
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
        self.suits_rows(along_memory)
    }
}

impl LaunchConfig {
    /// Only the first launch is cut into parts for the sake of parallelism.
    fn of_reduction(
        fold: &Fold,
        along_rows: bool,
        device: &Capabilities,
        first: bool,
    ) -> LaunchConfig {
        let lane_axis = if along_rows { fold.shape.len() - 1 } else { fold.kept - 1 };
        let tasks = stops(&fold.shape, 0..fold.kept, Some(lane_axis));
        let loads = stops(&fold.shape, fold.kept..fold.shape.len(), Some(lane_axis));
        let side_by_side = |most: u64| tasks.next_power_of_two().min(most);

        // So many lines lie in few enough pages for a processor's TLB.
        let near = ((64 << 10) / fold.shape[lane_axis] as u64).clamp(64, 1024);

        // Workgroup size, team size, workgroups to aim for, and the range of loads for a thread.
        let (threads, team, groups, fewest, most) = match (device.tuning, along_rows) {
            // To keep the order, each thread folds a run of its own.
            (Tuning::Gpu, _) if !fold.operator.commutative => (64, 1, 4096, 16, 64),
            (Tuning::Cpu, true) if !fold.operator.commutative => (8, 1, 1, 1036, 1036),
            (Tuning::Cpu, false) if !fold.operator.commutative => (8, 1, 1, 64, 64),
            (Tuning::Gpu, true) => (256, team_for(loads, 256), 1024, 8, 4096),
            (Tuning::Gpu, false) => (256, team_for(loads, 256 / side_by_side(32)), 1024, 8, 4096),
            (Tuning::Cpu, true) if loads < 256 && tasks >= 8 => (64, 1, 1, 256, 256),
            (Tuning::Cpu, true) => (8, 8, 64, 256, 1024),
            (Tuning::Cpu, false) if loads < 32 => (64, 1, 1, 32, 32),
            (Tuning::Cpu, false) => {
                (8, 8 / side_by_side(8), 64, 64, if first { near } else { 1024 })
            }
        };
        let parts = if first { u64::div_ceil(groups, tasks.div_ceil(threads / team)) } else { 1 };
        let budget = loop_budget(fold.load.expr.cost() + fold.operator.combine.cost());
        let each = loads.div_ceil(parts * team).clamp(fewest, most).min(budget);
        LaunchConfig {
            along_rows,
            lane_axis,
            threads,
            team,
            tasks,
            loads,
            loads_per_part: each * team,
        }
    }
}
