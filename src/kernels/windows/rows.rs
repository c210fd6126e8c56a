//! Windows for algorithms that need a whole row at once. A row that is spread over more than a
//! binding, such as a column of a large matrix, goes through dense scratch.

use super::{Algorithm, Job};
use crate::error::Result;
use crate::expr::{Expr, Operator, Order, Transform, Value};
use crate::kernels::rowwise::Rowwise;
use crate::kernels::{Builder, Operand, Stage};
use crate::layout::count;

impl Builder<'_> {
    /// Each row must fit a binding.
    pub fn sort(&mut self, load: Stage, store: Stage, order: Order) -> Result<()> {
        let job = Job { shape: store.writes[0].layout.shape(), loads: vec![load], store };
        self.by_rows(job, order.axis, &|builder, mut job| {
            builder.sort_whole(job.loads.remove(0), job.store, order)
        })
    }

    /// The first of `loads` has the shape `input`.
    pub fn fourier(
        &mut self,
        mut loads: Vec<Stage>,
        input: &[usize],
        transform: &Transform,
        store: Stage,
    ) -> Result<()> {
        let tables = loads.split_off(1);
        self.by_rows(
            Job { shape: input.into(), loads, store },
            transform.axis,
            &|builder, mut job| {
                job.loads.extend_from_slice(&tables);
                builder.fourier_whole(job.loads, &job.shape, transform, job.store)
            },
        )
    }

    /// A map whose rows, the axes after `kept`, are folded first: by each of `loads` with its operator.
    pub fn rowwise(
        &mut self,
        loads: Vec<Stage>,
        operators: &[Operator],
        kept: usize,
        store: Stage,
    ) -> Result<()> {
        let job = Job { shape: store.writes[0].layout.shape(), loads, store };
        let work = |Job { shape, loads, store }| Rowwise { shape, kept, loads, operators, store };
        let (limit, others) = (self.device.max_binding_bytes, |axis| axis < kept);
        let reach = |x: &Operand| (kept..job.shape.len()).map(|axis| x.reach(axis)).sum::<u64>();
        if !job.operands().any(|operand| self.is_large(operand) && reach(operand) > limit / 2) {
            let cost = operators.iter().map(|operator| operator.combine.cost()).sum();
            return self
                .apart(job, cost, &others, &|builder, job| builder.rowwise_whole(work(job)));
        }
        let fields = operators.iter().flat_map(|operator| operator.combine.result_dtypes());
        let item: u64 = fields.map(|dtype| dtype.size() as u64).sum();
        let bindings = (count(&job.shape[..kept]).next_multiple_of(16) * item).div_ceil(limit);
        let Some(cut) = job.cut_into(bindings.into(), &others).filter(|_| bindings > 1) else {
            return self.phase_by_phase(work(job));
        };
        let mut windows = (0..job.pieces(cut)).map(|n| job.window(cut, n));
        windows.try_for_each(|window| self.rowwise(window.loads, operators, kept, window.store))
    }

    fn by_rows(&mut self, job: Job, row: usize, whole: Algorithm<'_>) -> Result<()> {
        let (limit, others) = (self.device.max_binding_bytes, |axis| axis != row);
        let is_spread = |stage: &Stage| {
            let mut operands = stage.reads.iter().chain(&stage.writes);
            operands.any(|operand| self.is_large(operand) && operand.reach(row) > limit / 2)
        };
        let (loads_far, stores_far) = (is_spread(&job.loads[0]), is_spread(&job.store));
        if !loads_far && !stores_far {
            return self.apart(job, 64, &others, whole);
        }
        let shape = job.store.writes[0].layout.shape();
        let widest = job.loads[0].expr.result_dtypes().map(|dtype| dtype.size()).max().unwrap_or(0);
        let bindings = (count(&job.shape).max(count(&shape)) * widest as u64).div_ceil(limit);
        if let Some(cut) = job.cut_into(bindings.into(), &others).filter(|_| bindings > 1) {
            return (0..job.pieces(cut))
                .try_for_each(|n| self.by_rows(job.window(cut, n), row, whole));
        }

        let (mut job, mut scratch) = (job, Vec::new());
        if loads_far {
            let dtypes: Vec<_> = job.loads[0].expr.result_dtypes().collect();
            scratch.extend(dtypes.iter().map(|&dtype| self.scratch(dtype, &job.shape)));
            let load =
                std::mem::replace(&mut job.loads[0], Stage::reading(dtypes, scratch.clone()));
            self.map(Stage { writes: scratch.clone(), ..load })?;
        }
        let finish = stores_far.then(|| self.divert_items(&mut job.store, &shape, &mut scratch));
        self.apart(job, 64, &others, whole)?;
        finish.map_or(Ok(()), |stage| self.map(stage))?;
        self.release_all(&scratch);
        Ok(())
    }

    /// Makes a stage store the fields that it uses in new scratch, and returns the map that does
    /// what it did.
    fn divert_items(
        &mut self,
        store: &mut Stage,
        shape: &[usize],
        scratch: &mut Vec<Operand>,
    ) -> Stage {
        let (mut expr, mut writes) = (Expr::default(), Vec::new());
        let mut finish = std::mem::take(store);
        for step in &mut finish.expr.steps {
            let Value::Item(_) = step.value else { continue };
            let field = std::mem::replace(&mut step.value, Value::Item(writes.len()));
            let id = expr.push(step.dtype, field);
            expr.results.push(id);
            writes.push(self.scratch(step.dtype, shape));
        }
        scratch.extend_from_slice(&writes);
        *store = Stage { expr, writes: writes.clone(), ..Stage::default() };
        finish.reading_items(writes)
    }
}
