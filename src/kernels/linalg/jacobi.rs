//! Jacobi's method, for eigenvalues and singular values alike: a square matrix in, and its rotated
//! rows out.
//!
//! Rotations `V` from the left turn `[A I]` into `[W V]`, with `W = V A`. They stop when `W Wᴴ` is
//! diagonal, or for a Hermitian `A` when `W Vᴴ` is. Rows go in blocks, and in the rounds of a sweep
//! each block meets every other once.

use super::matrices::{Matrices, TRAITS};
use super::steps::{Step, VECTOR_BYTES, product_work};
use crate::dtype::DType;
use crate::error::{Result, within_limit};
use crate::kernels::algorithm::{Algorithm, Job, Traits};
use crate::kernels::builder::Builder;
use crate::layout::count;
use crate::program::{BINDING_ALIGNMENT, Capabilities, Template};

/// The sides of a Gram matrix are multiples of this.
const SIDE_UNIT: usize = 8;

/// What the rotated rows are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spectrum {
    /// `W Vᴴ` becomes diagonal.
    Eigen,
    /// `W Wᴴ` becomes diagonal.
    Singular { has_vectors: bool },
}

/// The loads are `[0 I]` and `A`, whose largest element is about 1. The result is `[W V]`, with a NaN
/// in `W` if the matrix has not converged. Zeros pad each half to [`width`](Self::width), and singular
/// values alone have no second half.
#[derive(Clone, Debug)]
pub(crate) struct Jacobi {
    spectrum: Spectrum,
    dtype: DType,
    rows: usize,
    /// The constants of the template.
    side: usize,
    threads: usize,
    tile: usize,
    thread_rows: usize,
}

impl Jacobi {
    /// Returns a limit error for matrices that exceed a binding or a thread's loop budget.
    pub fn new(
        spectrum: Spectrum,
        rows: usize,
        dtype: DType,
        device: &Capabilities,
    ) -> Result<Jacobi> {
        let profile = device.profile();
        let fits = |side: &usize| 2 * side * (side + 1) * dtype.size() <= device.workgroup_bytes;
        let sides = (SIDE_UNIT..=profile.jacobi_side).step_by(SIDE_UNIT);
        let largest = sides.take_while(fits).last().unwrap_or(SIDE_UNIT);
        let side = rows.div_ceil(rows.div_ceil(largest)).next_multiple_of(SIDE_UNIT);
        // Each copy of emulated arithmetic is slow to compile.
        let (tile, thread_rows) = match device.emulates(dtype) {
            true => (1, 1),
            false => (profile.jacobi_tile, profile.jacobi_thread_rows.min(side)),
        };
        let threads = (side * side / 4).min(profile.jacobi_threads).max(side / thread_rows);
        let mut jacobi = Jacobi { spectrum, dtype, rows, side, threads, tile, thread_rows };
        let most_threads = device.max_threads as usize;
        while jacobi.iterations() > profile.loop_iterations && jacobi.threads < most_threads {
            jacobi.threads = most_threads.min(4 * jacobi.threads);
        }

        let op = if spectrum == Spectrum::Eigen { "eigh" } else { "svd" };
        let bytes = rows as u64 * jacobi.columns() as u64 * dtype.size() as u64;
        let most = device.max_binding_bytes - BINDING_ALIGNMENT;
        within_limit(op, bytes, "bytes in one matrix and its vectors", most)?;
        within_limit(op, jacobi.iterations(), "steps in one thread", profile.loop_iterations)?;
        Ok(jacobi)
    }

    /// The columns of one half of the result.
    pub fn width(&self) -> usize {
        self.rows.next_multiple_of(4)
    }

    /// The columns of the result.
    pub fn columns(&self) -> usize {
        let halves =
            if self.spectrum == (Spectrum::Singular { has_vectors: false }) { 1 } else { 2 };
        halves * self.width()
    }

    fn pairs(&self) -> usize {
        self.rows.div_ceil(self.side)
    }

    /// The most rounds: about twice as many as the slowest matrices need, which have clustered or
    /// graded values.
    fn rounds(&self) -> usize {
        let doublings = self.rows.next_power_of_two().ilog2() as usize;
        let sweeps = (doublings + 4) * if self.dtype.real() == DType::F32 { 3 } else { 5 };
        sweeps * (2 * self.pairs() - 1)
    }

    /// The rounds in one launch. A lone pair waits for no other workgroup, and so takes as many
    /// rounds as its loops allow.
    fn launch_rounds(&self, device: &Capabilities) -> usize {
        let allowed = (device.profile().loop_iterations / self.iterations()) as usize;
        if self.pairs() == 1 { allowed.min(self.rounds()) } else { 1 }
    }

    /// The products of two elements for one pair in one launch.
    fn products(&self, device: &Capabilities) -> u64 {
        let each = self.width() + self.columns() + 6 * self.side;
        (self.side * self.side * each * self.launch_rounds(device)) as u64
    }

    fn vectors(&self, elements: usize) -> usize {
        elements * self.dtype.size() / VECTOR_BYTES
    }

    /// A thread's loop iterations in one round, if no loop is unrolled. Leaving a loop takes one too.
    fn iterations(&self) -> u64 {
        /// Enough for the two square roots of a rotation, if they are emulated.
        const ROTATION: usize = 24;
        let Jacobi { side, threads, tile, thread_rows, .. } = *self;
        let shared = |items: usize, each: usize| items.div_ceil(threads) * (each + 1) + 1;
        let per_vector = (tile + 1) * (tile + 2) + 1;
        let gram = shared((side / tile).pow(2), (self.vectors(self.width()) + 1) * per_vector);
        let sweep = side * (1 + shared(side / 2, ROTATION) + shared(side * side / 4, 0));
        let passes = self.vectors(self.columns()).div_ceil(threads / (side / thread_rows));
        (gram + sweep + passes * (side + 2) * (thread_rows + 2)) as u64
    }

    /// Queues every round. The launches that follow a matrix's convergence leave it alone.
    fn rotate(&self, builder: &mut Builder<'_>, rows: &Matrices) -> Result<()> {
        let (device, stack) = (builder.device, rows.shape()[0]);
        let status = Matrices::new(builder, DType::U32, [stack, 1, 1]);
        let (pairs, products) = (stack * self.pairs(), self.products(device));
        let work = products * product_work(self.dtype, device);
        let launch_pairs = (device.profile().max_work / work).clamp(1, pairs as u64) as usize;
        let (rounds, launch_rounds) = (self.rounds(), self.launch_rounds(device));
        let constants = [
            ("THREADS", self.threads),
            ("SIDE", self.side),
            ("TILE", self.tile),
            ("ROWS", self.thread_rows),
            ("PER_VECTOR", VECTOR_BYTES / self.dtype.size()),
        ];
        for first_round in (0..rounds).step_by(launch_rounds) {
            for first_pair in (0..pairs).step_by(launch_pairs) {
                let workgroups = launch_pairs.min(pairs - first_pair);
                let settings = [
                    ("rows", self.rows),
                    ("width", self.vectors(self.width())),
                    ("whole_width", self.vectors(self.columns())),
                    ("is_hermitian", (self.spectrum == Spectrum::Eigen).into()),
                    ("pairs", self.pairs()),
                    ("first_pair", first_pair),
                    ("end_pair", first_pair + workgroups),
                    ("rounds", rounds),
                    ("first_round", first_round),
                    ("end_round", rounds.min(first_round + launch_rounds)),
                ];
                builder.step(Step {
                    template: Template::Jacobi,
                    constants: constants.map(|(name, value)| (name, value as u32)).into(),
                    settings: settings.map(|(name, value)| (name, value as u64)).into(),
                    buffers: &[rows, &status],
                    has_vectors: true,
                    workgroups: workgroups as u64,
                    products: products * workgroups as u64,
                })?;
            }
        }
        status.release(builder);
        Ok(())
    }
}

impl Algorithm for Jacobi {
    fn traits(&self) -> Traits {
        TRAITS
    }

    /// The work of one launch, since cutting the stack further would only add launches.
    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        let pairs = count(job.stack()) * self.pairs() as u64;
        let each = self.products(device) * product_work(self.dtype, device);
        job.work(device, 0).max(u128::from(pairs) * u128::from(each))
    }

    fn emit(&self, builder: &mut Builder<'_>, job: Job) -> Result<()> {
        let stack = &job.shape[..job.shape.len() - 2];
        let shape = [count(stack) as usize, self.rows, self.columns()];
        let rows = Matrices::new(builder, self.dtype, shape);
        let targets = [rows.clone(), rows.block(0..self.rows, 0..self.rows)];
        for (load, target) in job.loads.into_iter().zip(&targets) {
            builder.load_matrices(load, stack, target)?;
        }
        self.rotate(builder, &rows)?;
        builder.store_matrices(&rows, job.store)?;
        rows.release(builder);
        Ok(())
    }
}
