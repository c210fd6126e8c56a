//! Maps that fold their own rows first, such as a softmax.

use super::fold::team_for;
use super::launch::{Laned, Launch, With, stops};
use super::{Builder, Fold, Operand, Stage, loop_budget};
use crate::dtype::{Constant, DType};
use crate::error::Result;
use crate::expr::{Operator, Value};
use crate::layout::{Axis, Layout, Shape, collapse, count, sort_axes};
use crate::program::{Template, Tuning};

/// All its operands have all the axes.
pub(super) struct Rowwise<'a> {
    /// The axes that number the rows, and then those of a row.
    pub shape: Shape,
    pub kept: usize,
    /// One of each for each phase. A load may use the [`Value::Total`]s of higher phases.
    pub loads: Vec<Stage>,
    pub operators: &'a [Operator],
    pub store: Stage,
}

impl Builder<'_> {
    pub(super) fn rowwise_whole(&mut self, mut work: Rowwise<'_>) -> Result<()> {
        work.simplify();
        let (kept, last) = (work.kept, work.shape.len() - 1);
        let (rows, packs) =
            (count(&work.shape[..kept]), stops(&work.shape, kept..last + 1, Some(last)));
        let budget = loop_budget(work.cost());
        let (threads, team) = match self.device.tuning {
            Tuning::Gpu => (256, team_for(packs, 256)),
            Tuning::Cpu if packs < 256.min(budget) => (64, 1),
            Tuning::Cpu if packs <= 8 * budget => (8, 8),
            Tuning::Cpu => (64, 64),
        };
        if packs > team * budget || work.has_turned_operand() {
            return self.phase_by_phase(work);
        }

        let operator = work.share_one_item();
        let loads: Vec<_> = work.loads.iter().map(|load| Laned(load, Some(last))).collect();
        self.launch(Launch {
            template: Template::Rowwise(self.teamwork(threads, team)),
            constants: vec![
                ("THREADS", threads as u32),
                ("TEAM", team as u32),
                ("ALONG_ROWS", 1),
                ("IN_ORDER", 0),
                ("RAGGED", (!work.shape[last].is_multiple_of(4)).into()),
                ("HAS_PHASE_1", (loads.len() > 1).into()),
                ("HAS_PHASE_2", (loads.len() > 2).into()),
            ],
            settings: vec![("rows", rows), ("loads", packs)],
            extents: &work.shape,
            outer: kept,
            loop_step: team,
            loads: &loads,
            with: With::Operator(&operator),
            store: Laned(&work.store, Some(last)),
            buffers: &[],
            workgroups: rows.div_ceil(threads / team),
        })
    }

    /// For rows that do not suit a team each: a reduction for each phase, and then a map.
    pub(super) fn phase_by_phase(&mut self, work: Rowwise<'_>) -> Result<()> {
        let (dtypes, starts) = work.fields();
        let Rowwise { shape, kept, loads, operators, store } = work;
        let (slot, totals) = self.fields(&dtypes, &Layout::dense(&shape[..kept]));
        let mut along_rows = totals.clone();
        for total in &mut along_rows {
            total.layout.axes.extend(shape[kept..].iter().map(|&size| Axis::new(size, 0)));
        }
        let total = |value: &Value| -> Option<&Operand> {
            let Value::Total(phase, n) = *value else { return None };
            Some(&along_rows[starts[phase] + n])
        };
        for (phase, load) in loads.into_iter().enumerate().rev() {
            let own = starts[phase]..starts[phase + 1];
            self.reduce(Fold {
                shape: shape.clone(),
                kept,
                load: load.with_reads(total),
                operator: operators[phase].clone(),
                store: Stage::writing(dtypes[own.clone()].to_vec(), totals[own].to_vec()),
            })?;
        }
        self.map(store.with_reads(total))?;
        self.release(slot);
        Ok(())
    }
}

impl Rowwise<'_> {
    /// The fields of all phases, and where those of each phase start and end.
    fn fields(&self) -> (Vec<DType>, Vec<usize>) {
        let (mut dtypes, mut starts) = (Vec::new(), vec![0]);
        for operator in self.operators {
            dtypes.extend(operator.combine.result_dtypes());
            starts.push(dtypes.len());
        }
        (dtypes, starts)
    }

    fn stages(&mut self) -> impl Iterator<Item = &mut Stage> {
        self.loads.iter_mut().chain([&mut self.store])
    }

    /// For one element, through all the loops that it takes part in.
    fn cost(&self) -> u32 {
        let phases = self.loads.iter().zip(self.operators);
        let folding = phases.map(|(load, operator)| load.expr.cost() + operator.combine.cost() + 1);
        folding.sum::<u32>() + self.store.expr.cost()
    }

    /// Whether a large operand runs across the rows, which reductions and transposes suit better.
    fn has_turned_operand(&mut self) -> bool {
        let (kept, all) = (self.kept, count(&self.shape));
        self.stages().flat_map(Stage::layouts).any(|layout| {
            layout.footprint() == all && layout.fastest_axis().is_some_and(|axis| axis < kept)
        })
    }

    /// Orders and collapses the axes to suit the results.
    fn simplify(&mut self) {
        let (lead, kept) = (self.store.writes[0].layout.clone(), self.kept);
        let mut layouts: Vec<_> = self.stages().flat_map(Stage::layouts).collect();
        let [_, kept] = [kept..lead.rank(), 0..kept].map(|axes| {
            sort_axes(&mut layouts, axes.clone(), &lead);
            collapse(&mut layouts, axes)
        });
        (self.shape, self.kept) = (self.store.writes[0].layout.shape(), kept);
    }

    /// Gives each load the fields of the other phases too, and returns the operator on them all.
    fn share_one_item(&mut self) -> Operator {
        let (dtypes, starts) = self.fields();
        for step in self.stages().flat_map(|stage| &mut stage.expr.steps) {
            if let Value::Total(phase, n) = &mut step.value {
                *n += starts[*phase];
            }
        }
        for (load, &start) in self.loads.iter_mut().zip(&starts) {
            let own = std::mem::take(&mut load.expr.results);
            for (n, &dtype) in dtypes.iter().enumerate() {
                let field = own.get(n.wrapping_sub(start)).copied();
                let zero = || load.expr.push(dtype, Value::Literal(Constant::whole(0, dtype)));
                let field = field.unwrap_or_else(zero);
                load.expr.results.push(field);
            }
        }
        let mut all = self.operators[0].clone();
        self.operators[1..].iter().for_each(|operator| all.absorb(operator));
        all
    }
}
