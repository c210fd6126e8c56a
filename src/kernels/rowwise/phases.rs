//! A map with folds of its own rows: one launch with a team for each row, or else a launch for each phase.

use super::held::Held;
use super::parts::Parts;
use crate::dtype::{Constant, DType};
use crate::error::Result;
use crate::expr::{Operator, Value};
use crate::kernels::algorithm::{Algorithm, Job, Pattern, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch, load_count};
use crate::kernels::map::Map;
use crate::kernels::reduce::Reduce;
use crate::kernels::stage::{Laned, Operand, Stage};
use crate::layout::{Axis, Layout, collapse, count, sort_axes};
use crate::program::{Capabilities, Template, TuningProfile};

/// A map whose rows are folded first. The field is the number of leading axes that number the rows.
/// The job has a load and an operator for each phase, and a load may use the [`Value::Total`]s of
/// higher phases. All operands have all the axes.
#[derive(Clone, Copy)]
pub(crate) struct Rowwise(pub usize);

/// A way to append the commands of a job.
type Emit = fn(&mut Builder<'_>, Job) -> Result<()>;

impl Algorithm for Rowwise {
    fn traits(&self) -> Traits {
        Traits {
            pattern: Pattern::FoldedRows(self.0),
            has_hook_per_input: true,
            scratch_bindings: 1,
        }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        job.work(device, job.operator_work(device))
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        let kept = simplify(&mut job, self.0);
        let (last, profile) = (job.shape.len() - 1, builder.device.profile());
        let (rows, packs) =
            (count(&job.shape[..kept]), load_count(&job.shape, kept..last + 1, Some(last)));
        let budget = builder.loop_budget(cost(&job));
        let short = profile.reduce_short_rows.filter(|shape| packs < shape.loads[1].min(budget));
        let shape = short.unwrap_or(profile.reduce_rows);
        let large = profile.rowwise_large_team.filter(|_| packs > shape.team * budget);
        let (threads, team) =
            large.map_or((shape.threads, shape.team_for(packs)), |team| (team, team));
        let wants_parts = profile.rowwise_parts.is_some()
            && !Rowwise::suits_teams(profile, rows, count(&job.shape[kept..]));
        let is_transposed = has_transposed_operand(&job, kept);
        if packs > team * budget || wants_parts || is_transposed {
            if !is_transposed && let Some(parts) = Parts::of(&job, kept, budget, profile) {
                return parts.emit(builder, job.store);
            }
            let (reduce, map): (Emit, Emit) =
                (|b, job| Reduce.run(b, job), |b, job| Map.run(b, job));
            return Rowwise(kept).phase_by_phase(builder, job, reduce, map);
        }

        let held = Held::of(&job, kept, packs, shape, profile).filter(|held| held.packs <= budget);
        let team = held.as_ref().map_or(team, |held| held.team);
        let (strategy, mut constants) = builder.teams(threads, team, true);
        constants.extend([
            ("IN_ORDER", 0),
            ("RAGGED", (!job.shape[last].is_multiple_of(4)).into()),
            ("HAS_PHASE_1", (job.loads.len() > 1).into()),
            ("HAS_PHASE_2", (job.loads.len() > 2).into()),
            ("HOLDS", held.is_some().into()),
            ("HELD", held.as_ref().map_or(0, |held| held.packs as u32)),
        ]);
        let operator = share_one_item(&mut job);
        let fetch = held.map(|held| held.take_reads(&mut job));
        let loads: Vec<_> =
            job.loads.iter().chain(&fetch).map(|load| Laned(load, Some(last))).collect();
        builder.launch(Launch {
            template: Template::Rowwise(strategy),
            constants,
            settings: vec![("rows", rows), ("loads", packs)],
            extents: &job.shape,
            outer: kept,
            loop_step: team,
            loads: &loads,
            injected: Injected::Operator(&operator),
            store: Laned(&job.store, Some(last)),
            buffers: &[],
            workgroups: rows.div_ceil(threads / team),
        })
    }
}

impl Rowwise {
    /// Whether so many rows of this length keep a device busy with at most a workgroup for each.
    pub fn suits_teams(profile: &TuningProfile, rows: u64, len: u64) -> bool {
        let are_many = rows >= profile.rowwise_many_rows;
        len <= if are_many { profile.rowwise_long_row } else { profile.rowwise_short_row }
    }

    /// For rows that do not suit a team each: a reduction for each phase, and then a map.
    pub fn phase_by_phase(
        self,
        builder: &mut Builder<'_>,
        job: Job,
        reduce: Emit,
        map: Emit,
    ) -> Result<()> {
        let (Rowwise(kept), (dtypes, starts)) = (self, fields(&job));
        let Job { shape, loads, operators, store } = job;
        let totals = builder.fields(&dtypes, &Layout::dense(&shape[..kept]));
        let mut along_rows = totals.clone();
        for total in &mut along_rows {
            total.layout.axes.extend(shape[kept..].iter().map(|&size| Axis::new(size, 0)));
        }
        let total = |value: &Value| -> Option<&Operand> {
            let Value::Total(phase, n) = *value else { return None };
            Some(&along_rows[starts[phase] + n])
        };
        for (phase, (load, operator)) in loads.into_iter().zip(operators).enumerate().rev() {
            let own = starts[phase]..starts[phase + 1];
            reduce(
                builder,
                Job {
                    shape: shape.clone(),
                    loads: vec![load.with_reads(total)],
                    operators: vec![operator],
                    store: Stage::writing(dtypes[own.clone()].to_vec(), totals[own].to_vec()),
                },
            )?;
        }
        map(builder, Job::map(store.with_reads(total)))?;
        builder.release_all(&totals);
        Ok(())
    }
}

/// The fields of all phases, and where the fields of each phase start and end.
fn fields(job: &Job) -> (Vec<DType>, Vec<usize>) {
    let (mut dtypes, mut starts) = (Vec::new(), vec![0]);
    for operator in &job.operators {
        dtypes.extend(operator.combine.result_dtypes());
        starts.push(dtypes.len());
    }
    (dtypes, starts)
}

/// The cost of one element, through all the loops that the element takes part in.
fn cost(job: &Job) -> u32 {
    job.stages().map(|stage| stage.expr.cost()).sum::<u32>()
        + job.operator_cost()
        + job.loads.len() as u32
}

/// Whether a large operand runs across the rows, which reductions and transposes suit better.
fn has_transposed_operand(job: &Job, kept: usize) -> bool {
    job.operands().any(|Operand { layout, .. }| {
        layout.footprint() == count(&job.shape)
            && layout.fastest_axis().is_some_and(|axis| axis < kept)
    })
}

/// Orders and collapses the axes to suit the results. Returns how many of them now number the rows.
fn simplify(job: &mut Job, kept: usize) -> usize {
    let lead = job.store.writes[0].layout.clone();
    let mut layouts: Vec<_> = job.stages_mut().flat_map(Stage::layouts).collect();
    let [_, kept] = [kept..lead.rank(), 0..kept].map(|axes| {
        sort_axes(&mut layouts, axes.clone(), &lead);
        collapse(&mut layouts, axes)
    });
    job.shape = job.store.writes[0].layout.shape();
    kept
}

/// Gives each load the fields of the other phases too, and returns the operator on all the fields.
fn share_one_item(job: &mut Job) -> Operator {
    let (dtypes, starts) = fields(job);
    for step in job.stages_mut().flat_map(|stage| &mut stage.expr.steps) {
        if let Value::Total(phase, n) = &mut step.value {
            *n += starts[*phase];
        }
    }
    for (load, &start) in job.loads.iter_mut().zip(&starts) {
        let own = std::mem::take(&mut load.expr.results);
        for (n, &dtype) in dtypes.iter().enumerate() {
            let field = own.get(n.wrapping_sub(start)).copied();
            let zero = || load.expr.push(dtype, Value::Literal(Constant::whole(0, dtype)));
            let field = field.unwrap_or_else(zero);
            load.expr.results.push(field);
        }
    }
    let mut all = job.operators[0].clone();
    job.operators[1..].iter().for_each(|operator| all.absorb(operator));
    all
}
