//! Rows that several workgroups share: one launch folds each part of a row, and a second combines a
//! row's parts and maps them.

use crate::error::Result;
use crate::expr::Value;
use crate::kernels::algorithm::Job;
use crate::kernels::builder::Builder;
use crate::kernels::fold::{Fold, LaunchConfig};
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::stage::{Laned, Stage};
use crate::layout::Axis;
use crate::program::{ReduceStrategy, Template, TuningProfile};

/// The fold of a map's only phase, and how its rows are cut.
pub(super) struct Parts {
    fold: Fold,
    config: LaunchConfig,
}

impl Parts {
    /// The parts of a job of one phase. `None` if they would be too many for each workgroup to
    /// combine. No thread takes more loads than `budget`.
    pub fn of(job: &Job, kept: usize, budget: u64, profile: &TuningProfile) -> Option<Parts> {
        let shape = profile.rowwise_parts.filter(|_| job.loads.len() == 1)?;
        let (load, operator) = (job.loads[0].clone(), job.operators[0].clone());
        let fold = Fold { shape: job.shape.clone(), kept, load, operator, store: Stage::default() };
        let config = LaunchConfig::new(&fold, true, true, budget, |_, _| shape);
        (2..=shape.workgroups).contains(&(config.parts() as u64)).then_some(Parts { fold, config })
    }

    /// Appends both launches. `store` is the map, which reads the phase's totals.
    pub fn emit(self, builder: &mut Builder<'_>, mut store: Stage) -> Result<()> {
        let Parts { mut fold, config } = self;
        let (kept, parts, operator) = (fold.kept, config.parts(), fold.operator.clone());
        let partials = builder.partials(&fold.shape[..kept], &operator, parts, true);
        let mut extents = fold.shape.clone();
        fold.store = Stage::writing(operator.combine.result_dtypes(), partials.clone());
        builder.launch_fold(fold, &config, parts)?;

        // The template numbers parts by a new first axis.
        let mut load = Stage::reading(operator.combine.result_dtypes(), partials.clone());
        for layout in load.layouts() {
            layout.axes.rotate_right(1);
            layout.axes.extend(extents[kept..].iter().map(|&size| Axis::new(size, 0)));
        }
        store.layouts().for_each(|layout| layout.axes.insert(0, Axis::new(parts, 0)));
        extents.insert(0, parts);
        for step in &mut store.expr.steps {
            if let Value::Total(_, n) = step.value {
                step.value = Value::Item(n);
            }
        }

        let LaunchConfig { threads, loads, loads_per_part, .. } = config;
        let (strategy, constants) = builder.teams(threads, threads, true);
        let (tasks, lane_axis) = (config.tasks * parts as u64, Some(extents.len() - 1));
        builder.launch(Launch {
            template: match strategy {
                ReduceStrategy::Tree => Template::RowPartsTree,
                ReduceStrategy::Subgroups => Template::RowPartsSubgroups,
                ReduceStrategy::Lanes => unreachable!("no subgroup is as large as this workgroup"),
            },
            constants,
            settings: vec![
                ("tasks", tasks),
                ("parts", parts as u64),
                ("loads", loads),
                ("loads_per_part", loads_per_part),
            ],
            extents: &extents,
            outer: kept + 1,
            loop_step: threads,
            loads: &[Laned(&load, lane_axis)],
            injected: Injected::Operator(&operator),
            store: Laned(&store, lane_axis),
            buffers: &[],
            workgroups: tasks,
        })?;
        builder.release_all(&partials);
        Ok(())
    }
}
