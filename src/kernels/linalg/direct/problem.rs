//! What a direct method is asked to do with each matrix, and what that costs.

use crate::dtype::DType;
use crate::kernels::algorithm::Job;
use crate::kernels::linalg::steps::product_work;
use crate::layout::count;
use crate::program::Capabilities;

/// What the one result of a direct method is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// `L` in the lower triangle, and junk above. A matrix that is not positive definite has zero or
    /// NaN on the diagonal.
    Cholesky,
    /// `L` and `U` in one matrix, and further columns. The last column has, for each row, the row
    /// of the input counted from 1, with signs whose product is that of the permutation.
    Lu,
    /// As `Lu`, of equilibrated rows. The last column has the scale of each row in place of its number.
    ScaledLu,
    /// The solutions for the right sides, and a further row that is nonzero if a pivot is zero. The
    /// rows are equilibrated.
    Solve,
    /// The solutions by the lower triangle, whose diagonal may be taken to be ones.
    Substitute { is_unit: bool },
}

impl Method {
    /// Whether each row is first divided by a power of two. Only [`Resident`](super::Resident) does that.
    pub(super) fn equilibrates(self) -> bool {
        matches!(self, Method::ScaledLu | Method::Solve)
    }
}

/// A direct method, and the dtype and the size of the matrices that it is applied to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Problem {
    pub method: Method,
    pub dtype: DType,
    pub rows: usize,
    pub columns: usize,
    /// The columns of the second input, or 0 if there is none.
    pub sides: usize,
}

impl Problem {
    pub(super) fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        let [rows, columns, sides] = [self.rows, self.columns, self.sides].map(|len| len as u128);
        let factoring = rows * columns * rows.min(columns) / 3;
        let products = match self.method {
            Method::Cholesky => factoring / 2,
            Method::Lu | Method::ScaledLu | Method::Solve => factoring + rows * rows * sides,
            Method::Substitute { .. } => rows * rows * sides / 2,
        };
        let matrices = count(job.stack());
        job.work(device, 0) + products * u128::from(matrices * product_work(self.dtype, device))
    }
}

/// A bound on the iterations of one thread's loops in so many `steps` of `lu.wgsl`, where a team shares
/// the `rows` of each column and the `columns` of each row of U, and swaps rows of `width`.
pub(super) fn iterations(steps: usize, [rows, columns, width]: [usize; 3], team: u64) -> u64 {
    /// The search for a pivot, and the iterations that end loops.
    const EACH_STEP: u64 = 48;
    let (steps, share) = (steps as u64, |len: usize| (len as u64).div_ceil(team));
    steps * ((share(rows) + share(columns)) * (steps / 2 + 5) + share(width) + EACH_STEP)
}
