//! Eigenvalues of Hermitian matrices, singular values, and what is made from singular values.

use super::solve::System;
use super::stack::{DIVERGED, Stack};
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::layout::broadcast_shapes;
use crate::ops::operand::Form;
use crate::ops::{DynArray, DynOperand, keep};
use crate::trace::{Factorization, Factors, Type};

/// NumPy's default cutoff for `pinv`.
const PINV_RTOL: f64 = 1e-15;
/// A cutoff of at least this keeps only singular values of which `f32` finds about three digits.
const COARSE_RTOL: f64 = 1e-4;

/// Spectra of each matrix `A` in the last two axes. A matrix with a NaN or an infinity, or one that does
/// not converge, is an error when a result is read.
impl DynArray {
    /// The eigenvalues in ascending order and the eigenvectors as columns, of a symmetric or Hermitian
    /// `A` of which only the lower triangle is read.
    pub fn eigh(&self) -> Result<(DynArray, DynArray)> {
        let stack = Stack::square("eigh", self)?;
        let outputs = [stack.values(), stack.flags(), stack.factor(stack.rows, stack.rows)];
        let [values, failed, vectors] =
            stack.apply(Factorization::Eigh { has_vectors: true }, None, outputs)?;
        let failed = stack.checked(&failed, DIVERGED)?;
        Ok((stack.nan_if_failed(&values, &failed)?, stack.nan_if_failed(&vectors, &failed)?))
    }

    /// The eigenvalues of [`eigh`](Self::eigh) alone.
    pub fn eigvalsh(&self) -> Result<DynArray> {
        Stack::square("eigvalsh", self)?.spectrum(Factorization::Eigh { has_vectors: false })
    }

    /// `U`, the singular values `s` in descending order, and `Vᴴ`, with `U diag(s) Vᴴ = A`.
    pub fn svd(&self, factors: Factors) -> Result<(DynArray, DynArray, DynArray)> {
        Stack::new("svd", self)?.svd(factors).map(Into::into)
    }

    /// The singular values of [`svd`](Self::svd) alone.
    pub fn svdvals(&self) -> Result<DynArray> {
        self.singular_values("svdvals")
    }

    /// The pseudo-inverse. As in NumPy, it is computed in 64 bits, and singular values up to 10⁻¹⁵ times
    /// the largest count as zero. So do those within their rounding error, `min(m, n)` times the ε of `f64`.
    pub fn pinv(&self) -> Result<DynArray> {
        let [rows, columns] = self.matrix_shape("pinv")?;
        self.pinv_with(PINV_RTOL.max(rows.min(columns) as f64 * f64::EPSILON))
    }

    /// [`pinv`](Self::pinv), with `rtol` as the cutoff: a number, or one for each matrix. With a
    /// number of at least 10⁻⁴, a matrix of 32 bits or fewer is factored in 32 bits, which is faster.
    pub fn pinv_with<'a>(&self, rtol: impl Into<DynOperand<'a>>) -> Result<DynArray> {
        let (given, rtol) = (Stack::new("pinv", self)?, rtol.into());
        let stack = given.resolving(self, &rtol);
        let [u, values, vh] = stack.svd(Factors::Reduced)?;
        let is_kept = significant(&values, &stack.cutoff(rtol)?)?;
        Ok(given.finish(&stack.shortest_solutions([&u, &values, &vh], &is_kept, Ok)?))
    }

    /// The `i32` number of singular values above `max(m, n) ε` times the largest.
    pub fn matrix_rank(&self) -> Result<DynArray> {
        self.matrix_rank_with(Stack::new("matrix_rank", self)?.tolerance())
    }

    /// [`matrix_rank`](Self::matrix_rank), with `rtol` in place of `max(m, n) ε`: a number, or one for
    /// each matrix.
    pub fn matrix_rank_with<'a>(&self, rtol: impl Into<DynOperand<'a>>) -> Result<DynArray> {
        let stack = Stack::new("matrix_rank", self)?;
        let values = stack.spectrum(Factorization::Svd(None))?;
        significant(&values, &stack.cutoff(rtol.into())?)?.count_nonzero(-1)
    }

    /// The shortest `X` that minimises `‖A X - B‖`, for a right side as in [`solve`](Self::solve). Then
    /// the squared length of each column of `A X - B`, the rank, and the singular values.
    ///
    /// As in NumPy, these are computed in 64 bits, and singular values up to `max(m, n) ε` times the
    /// largest count as zero, where ε is that of `f64`.
    pub fn lstsq(
        &self,
        right: impl AsRef<DynArray>,
    ) -> Result<(DynArray, DynArray, DynArray, DynArray)> {
        self.least_squares(right.as_ref(), None)
    }

    /// [`lstsq`](Self::lstsq), with `rtol` as for [`pinv_with`](Self::pinv_with). A negative `rtol`
    /// means the ε of `f64`, as in NumPy.
    pub fn lstsq_with<'a>(
        &self,
        right: impl AsRef<DynArray>,
        rtol: impl Into<DynOperand<'a>>,
    ) -> Result<(DynArray, DynArray, DynArray, DynArray)> {
        self.least_squares(right.as_ref(), Some(rtol.into()))
    }

    fn least_squares(
        &self,
        right: &DynArray,
        rtol: Option<DynOperand<'_>>,
    ) -> Result<(DynArray, DynArray, DynArray, DynArray)> {
        let system = System::new("lstsq", self, right)?;
        let given = &system.stack;
        let rtol = rtol.unwrap_or((given.rows.max(given.columns) as f64 * f64::EPSILON).into());
        // The rank and the singular values have no axes of the right side's stack.
        let stack = given.resolving(self, &rtol);
        let right = right.cast(stack.dtype).with_trailing_axes((right.ndim() == 1).into());
        let [u, values, vh] = stack.svd(Factors::Reduced)?;
        let rtol = stack.cutoff(rtol)?;
        let is_kept = significant(&values, &rtol.less(0)?.select(f64::EPSILON, &rtol)?)?;
        let x =
            stack.shortest_solutions([&u, &values, &vh], &is_kept, |rows| rows.matmul(&right))?;
        let residuals = stack.matrices.matmul(&x)?.subtract(&right)?;
        let squares = residuals.multiply(residuals.conj()?)?.real()?.sum(-2)?;
        Ok((
            system.shaped(given.finish(&x))?,
            given.finish(&squares),
            is_kept.count_nonzero(-1)?,
            given.finish(&values),
        ))
    }

    pub(super) fn singular_values(&self, op: &'static str) -> Result<DynArray> {
        Stack::new(op, self)?.spectrum(Factorization::Svd(None))
    }
}

impl Stack {
    /// The stack of the `original` matrices, in a precision that resolves singular values down to
    /// `rtol`. Integers are not rounded on the way.
    fn resolving(&self, original: &DynArray, rtol: &DynOperand<'_>) -> Stack {
        let is_coarse = matches!(rtol.0, Form::Scalar(rtol) if rtol.to_f64() >= COARSE_RTOL);
        let least = if is_coarse { DType::F32 } else { DType::F64 };
        let dtype = self.dtype.result_type(least).expect("floats have a common dtype");
        Stack { matrices: original.cast(dtype), dtype, ..*self }
    }

    /// The type of the eigenvalues or the singular values.
    fn values(&self) -> Type {
        self.each(self.matrices.dtype().real(), &[self.rows.min(self.columns)])
    }

    /// The values of a factorisation that has no vectors.
    fn spectrum(&self, how: Factorization) -> Result<DynArray> {
        let [values, failed] = self.apply(how, None, [self.values(), self.flags()])?;
        self.nan_if_failed(&values, &self.checked(&failed, DIVERGED)?)
    }

    fn svd(&self, factors: Factors) -> Result<[DynArray; 3]> {
        let Stack { rows, columns, .. } = *self;
        let left = self.factor(rows, factors.vectors(rows, columns));
        let right = self.factor(factors.vectors(columns, rows), columns);
        let outputs = [self.values(), self.flags(), left, right];
        let [values, failed, u, vh] =
            self.apply(Factorization::Svd(Some(factors)), None, outputs)?;
        let failed = self.checked(&failed, DIVERGED)?;
        let finished = |output| self.nan_if_failed(output, &failed);
        Ok([finished(&u)?, finished(&values)?, finished(&vh)?])
    }

    /// The pseudo-inverse, from the singular values that `is_kept` marks, times a right side.
    fn shortest_solutions(
        &self,
        [u, values, vh]: [&DynArray; 3],
        is_kept: &DynArray,
        times_right: impl Fn(DynArray) -> Result<DynArray>,
    ) -> Result<DynArray> {
        let x = vh.adjoint()?.matmul(divided(&times_right(u.adjoint()?)?, values, is_kept)?)?;
        if !self.matrices.node.is_transformed() {
            return Ok(x);
        }
        // The vectors of close values have no useful derivatives. Near this matrix and at its rank, any
        // bases G of the rows and H of the columns give the pseudo-inverse as G (Hᴴ A G)⁻¹ Hᴴ.
        let ([u, values, vh], a) = ([u, values, vh].map(DynArray::stop_gradient), &self.matrices);
        let rows = divided(&u.adjoint()?.matmul(a)?, &values, is_kept)?.adjoint()?;
        let columns = divided(&vh.matmul(a.adjoint()?)?, &values, is_kept)?;
        let side = self.rows.min(self.columns);
        let ones = DynArray::eye(a.device(), side, side, 0, a.dtype())?;
        let unused = is_kept.with_trailing_axes(1).select(0, ones)?;
        let middle = columns.matmul(a)?.matmul(&rows)?.add(unused)?;
        Ok(x.with_derivatives_of(&rows.matmul(middle.inv()?.matmul(times_right(columns)?)?)?))
    }

    /// The share of the largest singular value that rounding alone can give another.
    fn tolerance(&self) -> f64 {
        let side = self.rows.max(self.columns) as f64;
        match self.dtype {
            // From 128 rows on, the usual share would be all. The factorisation itself is in `f32`.
            DType::BF16 => self.epsilon().max(side * f64::from(f32::EPSILON)),
            _ => side * self.epsilon(),
        }
    }

    fn epsilon(&self) -> f64 {
        self.dtype.finfo().expect("a float").eps
    }

    /// `rtol` in the dtype of the singular values, if it is real and broadcasts with the stack.
    fn cutoff(&self, rtol: DynOperand<'_>) -> Result<DynArray> {
        if rtol.array().is_some_and(|rtol| rtol.dtype().kind() == Kind::Complex) {
            return Err(Error::invalid(self.op, "rtol must be real"));
        }
        let like = DynArray::full(self.matrices.device(), [], 0, self.matrices.dtype().real())?;
        let rtol = like.operand(self.op, rtol)?;
        broadcast_shapes(self.op, [rtol.shape(), self.axes()]).map(|_| rtol)
    }
}

/// Whether each singular value is above `rtol` times the largest of its matrix.
fn significant(values: &DynArray, rtol: &DynArray) -> Result<DynArray> {
    let largest = values.vector_norm(keep(-1), f64::INFINITY)?;
    values.greater(largest.multiply(rtol.with_trailing_axes(1))?)
}

/// Each row divided by its singular value if that `is_kept`, and otherwise zero.
fn divided(rows: &DynArray, values: &DynArray, is_kept: &DynArray) -> Result<DynArray> {
    rows.divide(is_kept.select(values, f64::INFINITY)?.with_trailing_axes(1))
}
