//! Householder's QR in panels: one algorithm finds the reflections, and another multiplies them out.
//!
//! The reflections of a panel are `Qᴴ = I - V S Vᴴ`, with vectors `V` and a lower triangle `S`, so
//! that three matrix products apply them all.

use std::ops::Range;

use super::matrices::{Matrices, TRAITS};
use super::steps::{Step, VECTOR_BYTES, product_work};
use crate::dtype::DType;
use crate::error::{Result, within_limit};
use crate::expr::Function;
use crate::kernels::algorithm::{Algorithm, Job, Traits};
use crate::kernels::builder::Builder;
use crate::layout::count;
use crate::program::{Capabilities, Template};

/// A bound on a thread's loop iterations in one step, apart from the loops over the thread's rows.
const STEP_ITERATIONS: usize = 256;

/// How matrices of one shape are cut into panels.
#[derive(Clone, Copy)]
pub(crate) struct Panels {
    dtype: DType,
    rows: usize,
    columns: usize,
    width: usize,
}

impl Panels {
    /// The widest panels that keep a thread within its loop budget.
    pub fn new(device: &Capabilities, dtype: DType, [rows, columns]: [usize; 2]) -> Result<Panels> {
        let profile = device.profile();
        let most_rows = |panels: Panels| {
            let iterations = profile.loop_iterations as usize - panels.width * STEP_ITERATIONS;
            // Each step passes over the rows twice, and the copies take up to eight passes.
            iterations / (2 * panels.width + 8) * panels.most_members(device)
        };
        let mut panels =
            Panels { dtype, rows, columns, width: profile.qr_panel_bytes / dtype.size() };
        while panels.width > 4 && rows > most_rows(panels) {
            panels.width /= 2;
        }
        within_limit("qr", rows as u64, "rows", most_rows(panels) as u64)?;
        let bytes = (rows + panels.triangle_rows()) as u64
            * (columns.next_multiple_of(4) * dtype.size()) as u64;
        within_limit("qr", bytes, "bytes for the factors of one matrix", device.max_binding_bytes)?;
        Ok(panels)
    }

    /// How many reflections there are.
    pub fn steps(self) -> usize {
        self.rows.min(self.columns)
    }

    /// The rows that the triangles take, side by side.
    pub fn triangle_rows(self) -> usize {
        self.width.min(self.steps())
    }

    /// The reflections of each panel.
    fn ranges(self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        (0..self.steps())
            .step_by(self.width)
            .map(move |start| start..self.steps().min(start + self.width))
    }

    /// The vectors across the panel that starts at a column.
    fn across(self, start: usize) -> usize {
        (self.width.min(self.columns - start) * self.dtype.size()).div_ceil(VECTOR_BYTES)
    }

    fn most_members(self, device: &Capabilities) -> usize {
        let profile = device.profile();
        (profile.qr_threads as usize / self.across(0)).min(profile.qr_members as usize)
    }

    /// The work of the largest launch, where the panels are applied to so many columns.
    fn work(self, job: &Job, columns: usize, device: &Capabilities) -> u128 {
        let products = count(&[2, self.rows, self.triangle_rows(), columns]);
        let each = u128::from(products) * u128::from(product_work(self.dtype, device));
        job.work(device, 0).max(each * u128::from(count(job.stack())))
    }
}

/// Factors its input. The result has `R` on and above the diagonal, `V` below it, and in further rows
/// each panel's `S`. The rest of those rows is junk.
pub(crate) struct Reflections(pub Panels);

impl Algorithm for Reflections {
    fn traits(&self) -> Traits {
        TRAITS
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        self.0.work(job, self.0.columns, device)
    }

    fn emit(&self, builder: &mut Builder<'_>, job: Job) -> Result<()> {
        let (panels @ Panels { dtype, rows, columns, width }, stack) = (self.0, job.stack());
        let (matrices, depth) = (count(stack) as usize, panels.triangle_rows());
        let all = Matrices::new(builder, dtype, [matrices, rows + depth, columns]);
        let vectors = Matrices::new(builder, dtype, [matrices, rows, depth]);
        builder.load_matrices(job.loads[0].clone(), stack, &all.block(0..rows, 0..columns))?;
        let sums =
            Sums::new(builder, dtype, [matrices, depth, columns.saturating_sub(width).max(1)]);
        for steps in panels.ranges() {
            let (start, end) = (steps.start, columns.min(steps.start + width));
            let v = vectors.block(start..rows, 0..steps.len());
            builder.factor_panel(
                panels,
                start,
                [&all.block(start..rows + depth, start..end), &v],
            )?;
            if end < columns {
                let s = all.block(rows..rows + steps.len(), steps);
                sums.reflect(
                    builder,
                    [&v, &s],
                    &all.block(start..rows, end..columns),
                    rows - start,
                )?;
            }
        }
        builder.store_matrices(&all, job.store)?;
        sums.release(builder);
        [all, vectors].into_iter().for_each(|scratch| scratch.release(builder));
        Ok(())
    }
}

/// Computes the given number of leading columns of `Q`. The inputs are `V` with its ones and zeros,
/// the rows of `S`, and those columns of the identity.
pub(crate) struct Basis(pub Panels, pub usize);

impl Algorithm for Basis {
    fn traits(&self) -> Traits {
        TRAITS
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        self.0.work(job, self.1, device)
    }

    fn emit(&self, builder: &mut Builder<'_>, job: Job) -> Result<()> {
        let (Basis(panels @ Panels { dtype, rows, .. }, columns), stack) = (self, job.stack());
        let (matrices, depth) = (count(stack) as usize, panels.triangle_rows());
        let inputs = [[*rows, panels.steps()], [depth, panels.steps()], [*rows, *columns]]
            .map(|[rows, columns]| Matrices::new(builder, *dtype, [matrices, rows, columns]));
        for (load, input) in job.loads.iter().zip(&inputs) {
            builder.load_matrices(load.clone(), stack, input)?;
        }
        let ([vectors, triangles, q], sums) =
            (&inputs, Sums::new(builder, *dtype, [matrices, depth, *columns]));
        // From the last panel back, so that the columns before a panel are still those of the identity.
        let mut filled = *columns;
        for steps in panels.ranges().rev() {
            let (start, s) =
                (steps.start, triangles.block(0..steps.len(), steps.clone()).adjoint());
            let target = q.block(start..*rows, start..*columns);
            sums.reflect(
                builder,
                [&vectors.block(start..*rows, steps), &s],
                &target,
                filled - start,
            )?;
            filled = *rows;
        }
        builder.store_matrices(q, job.store)?;
        sums.release(builder);
        inputs.into_iter().for_each(|scratch| scratch.release(builder));
        Ok(())
    }
}

/// Scratch for the two products on the way to an update.
struct Sums([Matrices; 2]);

impl Sums {
    fn new(builder: &mut Builder<'_>, dtype: DType, shape: [usize; 3]) -> Sums {
        Sums([shape; 2].map(|shape| Matrices::new(builder, dtype, shape)))
    }

    /// Subtracts `v s vᴴ target` from `target`, which is zero after its first `filled` rows.
    fn reflect(
        &self,
        builder: &mut Builder<'_>,
        [v, s]: [&Matrices; 2],
        target: &Matrices,
        filled: usize,
    ) -> Result<()> {
        let (steps, columns) = (v.shape()[2], target.shape()[2]);
        let [products, multiples] = self.0.each_ref().map(|x| x.block(0..steps, 0..columns));
        let factors =
            [&v.block(0..filled, 0..steps).adjoint(), &target.block(0..filled, 0..columns)];
        builder.multiply_matrices(&products, None, factors)?;
        builder.multiply_matrices(&multiples, None, [s, &products])?;
        builder.multiply_matrices(target, Some(Function::Subtract), [v, &multiples])
    }

    fn release(self, builder: &mut Builder<'_>) {
        self.0.into_iter().for_each(|scratch| scratch.release(builder));
    }
}

impl Builder<'_> {
    /// Factors the panel that starts at a column, and copies its vectors if there are columns after it.
    fn factor_panel(
        &mut self,
        panels: Panels,
        start: usize,
        buffers: [&Matrices; 2],
    ) -> Result<()> {
        let ([matrices, rows, steps], columns) = (buffers[1].shape(), buffers[0].shape()[2]);
        let (profile, across) = (self.device.profile(), panels.across(start) as u64);
        let members = (rows as u64)
            .div_ceil(profile.qr_member_rows)
            .min(panels.most_members(self.device) as u64);
        self.step(Step {
            template: Template::Householder,
            constants: vec![
                ("THREADS", profile.qr_threads as u32),
                ("ELEMENTS", (VECTOR_BYTES / panels.dtype.size()) as u32),
            ],
            settings: vec![
                ("matrices", matrices as u64),
                ("rows", rows as u64),
                ("steps", steps as u64),
                ("across", across),
                ("members", members),
                ("copies_vectors", (start + columns < panels.columns).into()),
            ],
            buffers: &buffers,
            has_vectors: true,
            workgroups: (matrices as u64).div_ceil(profile.qr_threads / (across * members)),
            products: count(&[2, matrices, rows, columns, steps]),
        })
    }
}
