//! Cutting writes at computed positions. The whole job runs once for each chunk of its target, and
//! each run drops the writes that fall outside the chunk.

use super::chunks::independent;
use super::tables::table_chunks;
use crate::dtype::{Constant, DType};
use crate::error::{Result, within_limit};
use crate::expr::{Expr, Function, Value};
use crate::kernels::{Algorithm, Builder, Job, Operand, Stage};
use crate::layout::Layout;
use crate::program::Command;

/// Hands a job to `emit`: once, or once for each chunk of the large tables that it scatters into.
pub(super) fn for_each_target(
    builder: &mut Builder<'_>,
    mut job: Job,
    emit: &dyn Fn(&mut Builder<'_>, Job) -> Result<()>,
) -> Result<()> {
    // Each large target, with the scalar that holds the start of its chunk, and its chunks.
    let mut targets = Vec::new();
    for table in 0..job.store.tables.len() {
        let target = &job.store.tables[table];
        if builder.is_large(target) && job.store.scatters(table) {
            within_limit(
                "eval",
                target.layout.count(),
                "elements in the target of a scatter",
                u32::MAX.into(),
            )?;
            let chunks = chunks_of(builder, target);
            targets.push((table, count_from_scalar(&mut job.store, table), chunks));
        }
    }
    let Some(passes) = targets.iter().map(|target| target.2.len()).max() else {
        return emit(builder, job);
    };
    (0..passes).try_for_each(|pass| {
        let mut job = job.clone();
        for &(table, scalar, ref chunks) in &targets {
            let chunk = &chunks[pass.min(chunks.len() - 1)];
            job.store.tables[table].layout = chunk.clone();
            job.store.scalars[scalar] = Constant::whole(chunk.offset.into(), DType::U32);
        }
        emit(builder, job)
    })
}

/// Emits an atomic scatter of any size into the one write of its store stage, which starts at zero.
pub(super) fn bins(
    builder: &mut Builder<'_>,
    algorithm: &dyn Algorithm,
    mut job: Job,
) -> Result<()> {
    let bins = std::mem::take(&mut job.store).writes.remove(0);
    builder
        .program
        .commands
        .push(Command::Clear(bins.slot.expect("bins are stored"), bins.bytes()));
    chunks_of(builder, &bins).into_iter().try_for_each(|layout| {
        let mut job = job.clone();
        if builder.is_large(&bins) {
            let load = &mut job.loads[0];
            let (bin, start) = (
                load.expr.results[0],
                load.scalar(Constant::whole(layout.offset.into(), DType::U32)),
            );
            load.expr.results[0] = load.expr.apply(Function::Subtract, &[bin, start]);
        }
        job.store.tables.push(Operand { layout, ..bins });
        independent(builder, algorithm, job, &|_| true)
    })
}

fn chunks_of(builder: &Builder<'_>, target: &Operand) -> Vec<Layout> {
    table_chunks(target.layout.count(), target.element_bytes, builder.device).collect()
}

/// Makes a stage subtract a new scalar from the positions that it writes in a table, and returns the
/// index of that scalar.
fn count_from_scalar(stage: &mut Stage, table: usize) -> usize {
    let (scalar, mut expr) = (stage.scalars.len(), Expr::default());
    stage.scalars.push(Constant::whole(0, DType::U32));
    expr.results = expr.inline(&stage.expr, |expr, dtype, value| match *value {
        Value::Scatter(n, [position, element]) if n == table => {
            let start = expr.push(DType::U32, Value::Scalar(scalar));
            let position = expr.apply(Function::Subtract, &[position, start]);
            Some(expr.push(dtype, Value::Scatter(n, [position, element])))
        }
        _ => None,
    });
    stage.expr = expr;
    scalar
}
