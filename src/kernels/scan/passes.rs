//! Scans: one launch, or for a few long rows the totals of their parts, a scan of the totals, and
//! then the results. Where the grouping of items cannot change the results, long rows take one
//! launch too.

use super::tiling::{Pass, Tiling};
use crate::error::Result;
use crate::expr::{Expr, Sweep, Value};
use crate::kernels::algorithm::{Algorithm, Job, Pattern, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::fold::Fold;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::stage::{Laned, Operand, Stage, into_rows};
use crate::layout::Axis;
use crate::program::{Capabilities, Template, TuningProfile};

/// Folds each item with all before it. A normalized job goes forward along its last axis, and has a
/// second load, whose reads are the item before each row if there is one.
pub(crate) struct Scan(pub Sweep);

impl Algorithm for Scan {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Scan(self.0), has_hook_per_input: false, scratch_bindings: 1 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        job.work(device, u64::from(device.profile().scan_combines) * job.operator_work(device))
    }

    fn normalize(&self, _: &mut Builder<'_>, mut job: Job) -> Option<Job> {
        let Sweep { axis, reverse, .. } = self.0;
        job.shape[axis..].rotate_left(1);
        for layout in job.stages_mut().flat_map(Stage::layouts) {
            if reverse {
                layout.flip(axis);
            }
            layout.axes[axis..].rotate_left(1);
        }
        job.loads.push(Stage::default());
        Some(job)
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        let carries = job.loads.remove(1).reads;
        builder.scan(job.into(), carries, self.0.exclusive, true)
    }
}

impl Builder<'_> {
    /// Scans forward along the last axis. `carries`, if there are any, hold the item before each
    /// row.
    fn scan(
        &mut self,
        mut fold: Fold,
        mut carries: Vec<Operand>,
        exclusive: bool,
        first: bool,
    ) -> Result<()> {
        let along_rows = orient(&mut fold, &mut carries, self.device.profile());
        let mut tiling = Tiling::new(self, &fold, along_rows, first);
        let looks_back = self.may_look_back(&fold, &carries, &tiling);
        if looks_back {
            tiling.config.loads_per_part = tiling.tile_loads();
        }
        let (parts, pass) =
            (tiling.config.parts(), if exclusive { Pass::Exclusive } else { Pass::Inclusive });
        for layout in fold.load.layouts().chain(fold.store.layouts()) {
            layout.axes.insert(0, Axis::new(parts, 0));
        }
        let (dtypes, kept) = (|| fold.operator.combine.result_dtypes(), fold.kept);
        let row = Some(Axis::new(fold.shape[kept], 0));
        carries.iter_mut().for_each(|carry| carry.layout.narrow(kept, 0, parts));
        if parts == 1 || looks_back {
            let carried =
                (!carries.is_empty()).then(|| after_prefixes(&fold, parts_first(carries, row)));
            let launch = if looks_back { Self::launch_look_back } else { Self::launch_scan };
            return launch(self, &fold, carried.as_ref().unwrap_or(&fold.store), &tiling, pass);
        }

        let [totals, prefixes] =
            [(); 2].map(|()| self.partials(&fold.shape[..kept], &fold.operator, parts, along_rows));
        let store = Stage::writing(dtypes(), parts_first(totals.clone(), None));
        self.launch_scan(&fold, &store, &tiling, Pass::Totals)?;

        let store = Stage::writing(dtypes(), prefixes.clone());
        self.scan(
            Job::fold(totals.clone(), fold.operator.clone(), store).into(),
            carries,
            true,
            false,
        )?;

        self.launch_scan(
            &fold,
            &after_prefixes(&fold, parts_first(prefixes.clone(), row)),
            &tiling,
            pass,
        )?;
        self.release_all(&totals);
        self.release_all(&prefixes);
        Ok(())
    }

    fn launch_scan(
        &mut self,
        fold: &Fold,
        store: &Stage,
        tiling: &Tiling,
        pass: Pass,
    ) -> Result<()> {
        let config = &tiling.config;
        let template = match self.device.subgroups {
            _ if config.team == 1 => Template::ScanSerial,
            Some(_) => Template::ScanSubgroups,
            None => Template::ScanRaking,
        };
        let tiles = config.loads_per_part.min(config.loads).div_ceil(tiling.tile_loads());
        let lane_axis = Some(config.lane_axis + 1);
        self.launch(Launch {
            template,
            constants: tiling.constants(pass),
            settings: vec![("tasks", tiling.tasks()), ("loads", config.loads), ("tiles", tiles)],
            extents: &[&[config.parts()], &fold.shape[..]].concat(),
            outer: fold.kept + 1,
            loop_step: 1,
            loads: &[Laned(&fold.load, lane_axis)],
            injected: Injected::Operator(&fold.operator),
            store: Laned(store, lane_axis.filter(|_| pass != Pass::Totals || !config.along_rows)),
            buffers: &[],
            workgroups: tiling.tasks().div_ceil(config.threads / config.team),
        })
    }
}

/// Simplifies the axes before the last. Returns whether packs should lie along the last axis.
fn orient(fold: &mut Fold, carries: &mut Vec<Operand>, profile: &TuningProfile) -> bool {
    let (last, reads) = (fold.shape.len() - 1, fold.load.reads.len());
    let along_memory = fold.store.writes[0].layout.fastest_axis().is_none_or(|axis| axis == last);
    fold.load.reads.append(carries);
    fold.shape = into_rows(&mut fold.load, &mut fold.store, last);
    *carries = fold.load.reads.split_off(reads);
    fold.kept = fold.shape.len() - 1;
    fold.suits_rows(along_memory, profile)
}

/// Moves the last axis of each field's partials to the front, and may add another in its place.
fn parts_first(mut partials: Vec<Operand>, last: Option<Axis>) -> Vec<Operand> {
    for Operand { layout, .. } in &mut partials {
        layout.axes.rotate_right(1);
        layout.axes.extend(last);
    }
    partials
}

/// The fold's store stage, changed to first combine each item with the prefix of its part.
fn after_prefixes(fold: &Fold, prefixes: Vec<Operand>) -> Stage {
    let (mut store, mut expr) = (fold.store.clone(), Expr::default());
    let first = store.reads.len();
    let whole = expr.inline(&fold.operator.combine, |expr, dtype, value| match *value {
        Value::Item(n) => Some(expr.push(dtype, Value::Read(first + n))),
        Value::Other(n) => Some(expr.push(dtype, Value::Item(n))),
        _ => None,
    });
    expr.results = expr.inline(&store.expr, |_, _, value| match *value {
        Value::Item(n) => Some(whole[n]),
        _ => None,
    });
    store.reads.extend(prefixes);
    Stage { expr, ..store }
}
