//! Triangular factors, and determinants.

use super::stack::Stack;
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::Layout;
use crate::ops::DynArray;
use crate::trace::{Factorization, Factors};

/// Factorisations of each matrix in the last two axes. Integers give `f32`, and `f16` is computed in `f32`.
impl DynArray {
    /// The lower triangle `L` with `L Lᴴ = A`, for a symmetric or Hermitian `A` of which only the lower
    /// triangle is read. A matrix that is not positive definite is an error when a result is read.
    pub fn cholesky(&self) -> Result<DynArray> {
        let (stack, [lower, failed]) = self.cholesky_factor()?;
        stack.nan_if_failed(&lower, &stack.checked(&failed, "is not positive definite")?)
    }

    /// [`cholesky`](Self::cholesky), and for each matrix whether it succeeded. The others give NaN.
    #[doc(alias = "cholesky_ex")]
    pub fn cholesky_with_status(&self) -> Result<(DynArray, DynArray)> {
        let (stack, [lower, failed]) = self.cholesky_factor()?;
        Ok((stack.nan_if_failed(&lower, &failed)?, failed.logical_not()?))
    }

    fn cholesky_factor(&self) -> Result<(Stack, [DynArray; 2])> {
        let stack = Stack::square("cholesky", self)?;
        let outputs = [stack.factor(stack.rows, stack.rows), stack.flags()];
        stack.apply(Factorization::Cholesky, None, outputs).map(|outputs| (stack, outputs))
    }

    /// The permutation `P`, the lower triangle `L` with ones on its diagonal, and the upper triangle `U`
    /// with `P L U = A`, by partial pivoting. A singular matrix has a zero on the diagonal of `U`.
    #[doc(alias = "lu_factor")]
    pub fn lu(&self) -> Result<(DynArray, DynArray, DynArray)> {
        let stack = Stack::new("lu", self)?;
        let Stack { rows, columns, .. } = stack;
        let (steps, last) = (rows.min(columns), self.ndim() - 1);
        let outputs = [stack.factor(rows, columns), stack.each(DType::I32, &[rows])];
        let [both, origins] = stack.apply(Factorization::Lu, None, outputs)?;
        let numbers = DynArray::iota(self.device(), Layout::dense(&[rows])).cast(DType::I32);
        let origins = if columns == 0 { numbers.broadcast_to(origins.shape())? } else { origins };
        let permutation = origins.expand_dims(-2)?.equal(numbers.with_trailing_axes(1))?;

        let both = stack.finish(&both);
        let is_diagonal = DynArray::eye(self.device(), rows, steps, 0, DType::Bool)?;
        let lower = is_diagonal.select(1, both.narrowed(last, 0, steps).tril(0)?)?;
        Ok((permutation.cast(stack.dtype), lower, both.narrowed(last - 1, 0, steps).triu(0)?))
    }

    /// `Q` with orthonormal columns and the upper triangle `R` with `Q R = A`.
    pub fn qr(&self, factors: Factors) -> Result<(DynArray, DynArray)> {
        let stack = Stack::new("qr", self)?;
        let inner = factors.vectors(stack.rows, stack.columns);
        let outputs = [stack.factor(stack.rows, inner), stack.factor(inner, stack.columns)];
        let [q, r] = stack.apply(Factorization::Qr(factors), None, outputs)?;
        Ok((stack.finish(&q), stack.finish(&r)))
    }

    /// The determinant.
    pub fn det(&self) -> Result<DynArray> {
        let stack = Stack::square("det", self)?;
        let outputs = [stack.each(stack.matrices.dtype(), &[])];
        let [det] = stack.apply(Factorization::Det, None, outputs)?;
        Ok(stack.finish(&if stack.rows == 0 { det.full_like(1)? } else { det }))
    }

    /// The sign of the determinant and the logarithm of its magnitude, which stay in range where the
    /// determinant does not. A singular matrix gives 0 and -∞.
    pub fn slogdet(&self) -> Result<(DynArray, DynArray)> {
        let stack = Stack::square("slogdet", self)?;
        let dtype = stack.matrices.dtype();
        let outputs = [stack.each(dtype, &[]), stack.each(dtype.real(), &[])];
        let [sign, log] = stack.apply(Factorization::LogDet, None, outputs)?;
        let sign = if stack.rows == 0 { sign.full_like(1)? } else { sign };
        Ok((stack.finish(&sign), stack.finish(&log)))
    }
}
