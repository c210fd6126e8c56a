//! Scans: one launch, or for a few long rows the totals of their parts, a scan of those, and then
//! the results.

use super::fold::LaunchConfig;
use super::launch::{Laned, Launch, With, stops};
use super::{Builder, Fold, Operand, Stage, into_rows, loop_budget};
use crate::error::Result;
use crate::expr::{Expr, Value};
use crate::layout::Axis;
use crate::program::{Capabilities, Template, Tuning};

/// What a launch stores.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Totals,
    Inclusive,
    Exclusive,
}

impl Builder<'_> {
    /// Forward along the last axis. `carries`, if there are any, hold the item before each row.
    pub(super) fn scan_whole(
        &mut self,
        mut fold: Fold,
        mut carries: Vec<Operand>,
        exclusive: bool,
        first: bool,
    ) -> Result<()> {
        let along_rows = orient(&mut fold, &mut carries);
        let config = LaunchConfig::of_scan(&fold, along_rows, self.device, first);
        let (parts, pass) =
            (config.parts(), if exclusive { Pass::Exclusive } else { Pass::Inclusive });
        for layout in fold.load.layouts().chain(fold.store.layouts()) {
            layout.axes.insert(0, Axis::new(parts, 0));
        }
        let (dtypes, kept) = (|| fold.operator.combine.result_dtypes(), fold.kept);
        let row = Some(Axis::new(fold.shape[kept], 0));
        carries.iter_mut().for_each(|carry| carry.layout.narrow(kept, 0, parts));
        if parts == 1 && carries.is_empty() {
            return self.launch_scan(&fold, &fold.store, &config, pass);
        } else if parts == 1 {
            let store = after_prefixes(&fold, parts_first(carries, row));
            return self.launch_scan(&fold, &store, &config, pass);
        }

        let mut planes = || self.planes(&fold.shape[..kept], &fold.operator, parts, along_rows);
        let ((totals_slot, totals), (prefixes_slot, prefixes)) = (planes(), planes());
        let store = Stage::writing(dtypes(), parts_first(totals.clone(), None));
        self.launch_scan(&fold, &store, &config, Pass::Totals)?;

        let of_totals = Fold {
            shape: totals[0].layout.shape(),
            load: Stage::reading(dtypes(), totals),
            store: Stage::writing(dtypes(), prefixes.clone()),
            ..fold.clone()
        };
        self.scan_whole(of_totals, carries, true, false)?;

        self.launch_scan(&fold, &after_prefixes(&fold, parts_first(prefixes, row)), &config, pass)?;
        self.release(totals_slot);
        self.release(prefixes_slot);
        Ok(())
    }

    fn launch_scan(
        &mut self,
        fold: &Fold,
        store: &Stage,
        config: &LaunchConfig,
        pass: Pass,
    ) -> Result<()> {
        let &LaunchConfig { along_rows, threads, team, loads, loads_per_part, .. } = config;
        let (parts, tiles) = (config.parts(), loads_per_part.min(loads).div_ceil(team));
        let (lane_axis, tasks) = (Some(config.lane_axis + 1), config.tasks * parts as u64);
        self.launch(Launch {
            template: Template::Scan,
            constants: vec![
                ("THREADS", threads as u32),
                ("TEAM", team as u32),
                ("ALONG_ROWS", along_rows.into()),
                ("EXCLUSIVE", (pass == Pass::Exclusive).into()),
                ("TOTALS", (pass == Pass::Totals).into()),
            ],
            settings: vec![("tasks", tasks), ("loads", loads), ("tiles", tiles)],
            extents: &[&[parts], &fold.shape[..]].concat(),
            outer: fold.kept + 1,
            loop_step: team,
            loads: &[Laned(&fold.load, lane_axis)],
            with: With::Operator(&fold.operator),
            store: Laned(store, lane_axis.filter(|_| pass != Pass::Totals || !along_rows)),
            buffers: &[],
            workgroups: tasks.div_ceil(threads / team),
        })
    }
}

/// Simplifies the axes before the last. Returns whether packs should lie along that one.
fn orient(fold: &mut Fold, carries: &mut Vec<Operand>) -> bool {
    let (last, reads) = (fold.shape.len() - 1, fold.load.reads.len());
    let along_memory = fold.store.writes[0].layout.fastest_axis().is_none_or(|axis| axis == last);
    fold.load.reads.append(carries);
    fold.shape = into_rows(&mut fold.load, &mut fold.store, last);
    *carries = fold.load.reads.split_off(reads);
    fold.kept = fold.shape.len() - 1;
    fold.suits_rows(along_memory)
}

/// Moves the last axis of each plane to the front, and may add another in its place.
fn parts_first(mut planes: Vec<Operand>, last: Option<Axis>) -> Vec<Operand> {
    for plane in &mut planes {
        plane.layout.axes.rotate_right(1);
        plane.layout.axes.extend(last);
    }
    planes
}

/// The store stage, for items that still lack what the parts before their own hold.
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

impl LaunchConfig {
    /// Only the first level is cut into parts for the sake of parallelism.
    fn of_scan(fold: &Fold, along_rows: bool, device: &Capabilities, first: bool) -> LaunchConfig {
        let lane_axis = if along_rows { fold.kept } else { fold.kept - 1 };
        let tasks = stops(&fold.shape, 0..fold.kept, Some(lane_axis));
        let loads = stops(&fold.shape, fold.kept..fold.kept + 1, Some(lane_axis));

        // Workgroup size, team size, workgroups to aim for, and the range of tiles in a part. The
        // most keeps chains of float additions short.
        let (threads, team, groups, fewest, most) = match (device.tuning, along_rows) {
            (Tuning::Gpu, true) => (256, (1 << (loads.ilog2() & !1)).min(256), 1024, 4, 256),
            (Tuning::Gpu, false) => (256, 1, 256, 32, 256),
            // Not a power of two, so that the threads' streams fall in different cache sets.
            (Tuning::Cpu, true) => (8, 1, 1, 268, 268),
            (Tuning::Cpu, false) => (8, 1, 1, 256, 256),
        };
        let wanted = if first { u64::div_ceil(groups, tasks.div_ceil(threads / team)) } else { 1 };
        let cost =
            fold.load.expr.cost() + fold.store.expr.cost() + 5 * fold.operator.combine.cost();
        let tiles = loads.div_ceil(wanted * team).clamp(fewest, most).min(loop_budget(cost));
        LaunchConfig {
            along_rows,
            lane_axis,
            threads,
            team,
            tasks,
            loads,
            loads_per_part: tiles * team,
        }
    }
}
