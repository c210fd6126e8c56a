//! Direct methods on matrices in scratch, a panel at a time, with most of the work in matrix products.

use std::ops::Range;

use super::problem::{Method, Problem, iterations};
use super::resident::Resident;
use crate::error::{Error, Result, within_limit};
use crate::expr::Function;
use crate::kernels::algorithm::{Algorithm, Job, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::linalg::matrices::{Matrices, TRAITS};
use crate::kernels::linalg::steps::{Step, product_work};
use crate::kernels::stage::{Laned, Stage};
use crate::layout::count;
use crate::program::{Capabilities, Template};

/// A problem whose matrix and right sides each fit a binding. Its method is not `Solve`, and its matrix
/// is not wide.
///
/// Scratch is padded to whole packs, and products run on into the padding so that they store vectors.
/// What they leave there never reaches the matrix.
pub(crate) struct Blocked {
    problem: Problem,
    /// The columns of a panel: a multiple of four.
    width: usize,
    /// The threads that factor a panel of `Lu`.
    threads: u64,
}

impl Blocked {
    pub fn new(op: &'static str, problem: Problem, device: &Capabilities) -> Result<Blocked> {
        let (Problem { method, dtype, rows, columns, .. }, profile) = (problem, device.profile());
        let bytes = count(&[rows.next_multiple_of(4), pitch(columns), dtype.size()]);
        within_limit(op, bytes, "bytes in one matrix with its padding", device.max_binding_bytes)?;

        let most = 1 << device.max_threads.min(256).ilog2();
        // A panel too tall for a thread's loops gets more threads, and then fewer columns.
        let panel_iterations = |width: usize, threads| {
            let moves = 2 * (rows as u64 * width as u64).div_ceil(threads);
            moves + iterations(width.min(columns), [rows, width, pitch(columns)], threads)
        };
        let fits = |blocked: &Blocked| match method {
            Method::Cholesky => diagonal_block(problem, blocked.width, device).is_some(),
            Method::Lu => {
                panel_iterations(blocked.width, blocked.threads) <= profile.loop_iterations
            }
            _ => true,
        };
        let widths = (2..=profile.panel_width.ilog2()).rev().map(|bits| 1 << bits);
        let mut choices = widths.flat_map(|width| {
            [profile.panel_threads, most].map(|threads| Blocked { problem, width, threads })
        });
        choices.find(fits).ok_or_else(|| {
            let limit = rows as u64 * profile.loop_iterations / panel_iterations(4, most);
            Error::Limit {
                op,
                needed: rows as u128,
                what: "rows in one matrix",
                limit,
                culprit: None,
            }
        })
    }

    /// The rows and the columns of each result.
    pub fn result(&self) -> [usize; 2] {
        let Problem { method, rows, columns, sides, .. } = self.problem;
        match method {
            Method::Cholesky => [rows, columns],
            Method::Lu => [rows, pitch(columns)],
            _ => [rows, sides],
        }
    }

    fn panels(&self) -> impl Iterator<Item = Range<usize>> {
        let (columns, width) = (self.problem.columns, self.width);
        (0..columns).step_by(width).map(move |first| first..columns.min(first + width))
    }

    /// Once the columns before `end` are finished: the finished columns to apply, and the later
    /// columns to update with them. This is the order of a recursion by halves, so most of the work
    /// is in a few deep products.
    fn halves(&self, end: usize) -> [Range<usize>; 2] {
        let len = 1 << end.trailing_zeros();
        [end - len..end, end..self.problem.columns.min(end + len)]
    }

    fn cholesky(&self, builder: &mut Builder<'_>, a: &Matrices) -> Result<()> {
        let n = self.problem.rows;
        self.panels().try_for_each(|panel| {
            let (diagonal, below) = (a.block(panel.clone(), panel.clone()), panel.end..n);
            let block = diagonal_block(self.problem, panel.len(), builder.device);
            let job = Job {
                shape: diagonal.shape()[..].into(),
                loads: vec![diagonal.reading()],
                operators: vec![],
                store: diagonal.writing(),
            };
            builder.charged(&block.expect("the width was chosen to fit"), job)?;
            if below.is_empty() {
                return Ok(());
            }
            // X Lᴴ = B is conj(L) Xᵀ = Bᵀ.
            let (triangle, sides) =
                (diagonal.adjoint().transposed(), a.block(below.clone(), panel));
            substitute_block(builder, &triangle, &sides.transposed(), false)?;
            let [done, next] = self.halves(below.start);
            let next = in_packs(next);
            let factors =
                [a.block(below.clone(), done.clone()), a.block(next.clone(), done).adjoint()];
            deduct(builder, a.block(below, next), factors)
        })
    }

    /// Within a block of panels, a panel's columns and rows are brought up to date just before the
    /// panel is factored. Rows can be swapped only while all the columns after the panel are
    /// equally far behind.
    fn lu(&self, builder: &mut Builder<'_>, a: &Matrices) -> Result<()> {
        let Problem { rows, columns, .. } = self.problem;
        let block = builder.device.profile().lu_block_width;
        let update = |builder: &mut Builder<'_>, rows: Range<_>, columns, done: Range<_>| {
            let columns = in_packs(columns);
            let factors = [a.block(rows.clone(), done.clone()), a.block(done, columns.clone())];
            deduct(builder, a.block(rows, columns), factors)
        };
        self.panels().try_for_each(|panel| {
            let Range { start, end } = panel;
            let done = start / block * block..start;
            update(builder, start..rows, start..end, done.clone())?;
            self.lu_panel(builder, a, start..end)?;
            if end == columns {
                return Ok(());
            }
            update(builder, start..end, end..columns, done.clone())?;
            let [triangle, sides] = [start..end, end..columns].map(|x| a.block(start..end, x));
            substitute_block(builder, &triangle, &sides, true)?;
            if end % block == 0 {
                update(builder, end..rows, end..columns, done.start..end)?;
            }
            Ok(())
        })
    }

    fn lu_panel(&self, builder: &mut Builder<'_>, a: &Matrices, panel: Range<usize>) -> Result<()> {
        let ([matrices, _, width], rows) = (a.shape(), self.problem.rows);
        let settings = [
            ("matrices", matrices),
            ("rows", rows),
            ("first", panel.start),
            ("end", panel.end),
            ("reach", panel.end),
            ("origins", width - 1),
        ];
        let transposed = Matrices::new(
            builder,
            a.dtype,
            [matrices, self.width.min(self.problem.columns), pitch(rows)],
        );
        builder.step(Step {
            template: Template::LuPanel,
            constants: vec![
                ("THREADS", self.threads as u32),
                ("TEAM", self.threads as u32),
                ("WIDTH", self.width as u32),
            ],
            settings: settings.map(|(name, value)| (name, value as u64)).into(),
            buffers: &[a, &transposed],
            has_vectors: false,
            workgroups: matrices as u64,
            products: count(&[matrices, rows - panel.start, panel.len(), panel.len()]),
        })?;
        transposed.release(builder);
        Ok(())
    }

    fn substitute(&self, builder: &mut Builder<'_>, a: &Matrices, x: &Matrices) -> Result<()> {
        let Problem { method, rows, sides, .. } = self.problem;
        let updated = if sides == 1 { 0..1 } else { in_packs(0..sides) };
        self.panels().try_for_each(|panel| {
            let (triangle, end) = (a.block(panel.clone(), panel.clone()), panel.end);
            let is_unit = method == Method::Substitute { is_unit: true };
            substitute_block(builder, &triangle, &x.block(panel, 0..sides), is_unit)?;
            if end == rows {
                return Ok(());
            }
            let [done, next] = self.halves(end);
            let factors = [a.block(next.clone(), done.clone()), x.block(done, updated.clone())];
            deduct(builder, x.block(next, updated.clone()), factors)
        })
    }
}

impl Algorithm for Blocked {
    fn traits(&self) -> Traits {
        TRAITS
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        self.problem.work(job, device)
    }

    fn emit(&self, builder: &mut Builder<'_>, Job { shape, loads, store, .. }: Job) -> Result<()> {
        let Problem { method, dtype, rows, columns, sides } = self.problem;
        let (stack, mut scratch) = (&shape[..shape.len() - 2], Vec::new());
        let sizes = [
            (columns, [rows.next_multiple_of(4), pitch(columns)]),
            (sides, [rows, sides.next_multiple_of(4)]),
        ];
        for (load, (loaded, [height, width])) in loads.into_iter().zip(sizes) {
            let padded = Matrices::new(builder, dtype, [count(stack) as usize, height, width]);
            builder.load_matrices(load, stack, &padded.block(0..rows, 0..loaded))?;
            scratch.push(padded);
        }
        let (a, last) = (&scratch[0], &scratch[scratch.len() - 1]);
        match method {
            Method::Cholesky => self.cholesky(builder, a)?,
            Method::Lu => self.lu(builder, a)?,
            _ => self.substitute(builder, a, last)?,
        }
        builder.store_matrices(&last.block(0..rows, 0..self.result()[1]), store)?;
        scratch.into_iter().for_each(|matrices| matrices.release(builder));
        Ok(())
    }
}

/// The length of a row in scratch. A further pack has room for the row's number, and keeps a column
/// from falling into one cache set.
fn pitch(columns: usize) -> usize {
    columns.next_multiple_of(4) + 4
}

/// The range, with its end rounded up to a whole pack.
fn in_packs(columns: Range<usize>) -> Range<usize> {
    columns.start..columns.end.next_multiple_of(4)
}

fn diagonal_block(whole: Problem, side: usize, device: &Capabilities) -> Option<Resident> {
    Resident::new(Problem { rows: side, columns: side, ..whole }, device)
}

/// Subtracts the product of two factors from `target`.
fn deduct(builder: &mut Builder<'_>, target: Matrices, factors: [Matrices; 2]) -> Result<()> {
    builder.multiply_matrices(&target, Some(Function::Subtract), factors.each_ref())
}

/// Replaces right sides by their solutions for the lower triangle of a panel.
fn substitute_block(
    builder: &mut Builder<'_>,
    triangle: &Matrices,
    sides: &Matrices,
    is_unit: bool,
) -> Result<()> {
    let (extents, threads) = (sides.shape(), builder.device.profile().substitution_threads);
    let [matrices, rows, columns] = extents.map(|len| len as u64);
    let (groups, loads): (_, [Stage; 2]) =
        (columns.div_ceil(threads), [triangle, sides].map(Matrices::reading));
    builder.work = count(&extents) * rows * product_work(sides.dtype, builder.device);
    builder.launch(Launch {
        template: Template::Substitution,
        constants: vec![("THREADS", threads as u32)],
        settings: vec![
            ("matrices", matrices),
            ("rows", rows),
            ("sides", columns),
            ("groups", groups),
            ("is_unit", is_unit.into()),
        ],
        extents: &extents,
        outer: 1,
        loop_step: 0,
        loads: &loads.each_ref().map(|load| Laned(load, None)),
        injected: Injected::None,
        store: Laned(&sides.writing(), None),
        buffers: &[],
        workgroups: matrices * groups,
    })
}
