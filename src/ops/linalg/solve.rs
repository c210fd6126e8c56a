//! Square systems of equations, inverses and powers.

use super::stack::Stack;
use crate::dtype::Kind;
use crate::error::{Error, Result};
use crate::layout::broadcast_shapes;
use crate::ops::elementwise::promote;
use crate::ops::{DynArray, common_device};
use crate::trace::{Factorization, Triangle, Type};

const SINGULAR: &str = "is singular";

/// Solvers for each matrix `A` in the last two axes. A right side is one vector, or matrices whose stack
/// broadcasts with that of `A`. A singular matrix is an error when a result is read. As in NumPy, that
/// means a pivot of exactly zero; a matrix that is singular only up to rounding gives huge results.
impl DynArray {
    /// `X` with `A X = B`, by Gaussian elimination with partial pivoting.
    pub fn solve(&self, right: impl AsRef<DynArray>) -> Result<DynArray> {
        System::square("solve", self, right.as_ref())?.solution()
    }

    /// [`solve`](Self::solve), and for each matrix whether it succeeded. The others give NaN.
    #[doc(alias = "solve_ex")]
    pub fn solve_with_status(&self, right: impl AsRef<DynArray>) -> Result<(DynArray, DynArray)> {
        System::square("solve", self, right.as_ref())?.solution_with_status()
    }

    /// `X` with `T X = B`, where `T` is a triangle of `A`.
    #[doc(alias = "trsm")]
    pub fn solve_triangular(
        &self,
        right: impl AsRef<DynArray>,
        triangle: Triangle,
    ) -> Result<DynArray> {
        let system = System::square("solve_triangular", self, right.as_ref())?;
        let System { stack, right, .. } = &system;
        let outputs = [Type::new(right.dtype(), right.shape())];
        let [x] = stack.apply(Factorization::SolveTriangular(triangle), Some(right), outputs)?;
        if triangle.is_unit() {
            return system.shaped(stack.finish(&x));
        }
        let failed = stack.matrices.diagonal(0)?.equal(0)?.any(-1)?;
        system.shaped(stack.nan_if_failed(&x, &stack.checked(&failed, SINGULAR)?)?)
    }

    /// The inverse. To multiply by it, [`solve`](Self::solve) is faster and more accurate.
    #[doc(alias = "inverse")]
    pub fn inv(&self) -> Result<DynArray> {
        System::inverting("inv", self)?.solution()
    }

    /// [`inv`](Self::inv), and for each matrix whether it succeeded. The others give NaN.
    #[doc(alias = "inv_ex")]
    pub fn inv_with_status(&self) -> Result<(DynArray, DynArray)> {
        System::inverting("inv", self)?.solution_with_status()
    }

    /// The product of so many copies of `A`, or for a negative exponent of its inverse.
    pub fn matrix_power(&self, exponent: i64) -> Result<DynArray> {
        let op = "matrix_power";
        if exponent == 0 {
            return self.identities(op);
        }
        self.side(op)?;
        let base =
            if exponent < 0 { System::inverting(op, self)?.solution()? } else { self.clone() };
        let bits = exponent.unsigned_abs();
        (0..bits.ilog2()).rev().try_fold(base.clone(), |power, bit| {
            let square = power.matmul(&power)?;
            if bits >> bit & 1 == 1 { square.matmul(&base) } else { Ok(square) }
        })
    }

    /// An identity in place of each square matrix.
    fn identities(&self, op: &'static str) -> Result<DynArray> {
        let side = self.side(op)?;
        DynArray::eye(self.device(), side, side, 0, self.dtype())?.broadcast_to(self.shape())
    }
}

/// Matrices and their right sides, in one dtype and of one rank.
pub(super) struct System {
    pub stack: Stack,
    /// The right sides as matrices, with the stack axes of the solution.
    pub right: DynArray,
    is_vector: bool,
    is_inverse: bool,
}

impl System {
    pub fn new(op: &'static str, a: &DynArray, b: &DynArray) -> Result<System> {
        common_device(op, [a, b])?;
        let dtype = promote(op, &[a.into(), b.into()])?.at_least(Kind::Float);
        let ([rows, _], is_vector) = (a.matrix_shape(op)?, b.ndim() == 1);
        let right = b.with_trailing_axes(is_vector.into());
        let (own, given) = (a.shape(), b.shape());
        let Some((axes, sides)) = right.shape().split_last_chunk::<2>().filter(|x| x.1[0] == rows)
        else {
            let is_stack = b.ndim() > 1 && given.last() == Some(&rows);
            let advice =
                if is_stack { "; a stack of vectors needs a last axis of length 1" } else { "" };
            let reason = format!(
                "a right side of shape {given:?} does not have the {rows} rows of shape {own:?}{advice}"
            );
            return Err(Error::invalid(op, reason));
        };
        let axes = broadcast_shapes(op, [&own[..a.ndim() - 2], axes])?;
        let a = a.reshaped(&[&vec![1; axes.len() + 2 - a.ndim()], own].concat());
        let right = right.cast(dtype.widened()).broadcast_to(&[&axes[..], sides].concat()[..])?;
        Ok(System { stack: Stack::new(op, &a.cast(dtype))?, right, is_vector, is_inverse: false })
    }

    fn square(op: &'static str, a: &DynArray, b: &DynArray) -> Result<System> {
        a.side(op).and_then(|_| System::new(op, a, b))
    }

    fn inverting(op: &'static str, a: &DynArray) -> Result<System> {
        Ok(System { is_inverse: true, ..System::new(op, a, &a.identities(op)?)? })
    }

    /// A solution, without its last axis if the right side was a vector.
    pub fn shaped(&self, solution: DynArray) -> Result<DynArray> {
        if self.is_vector { solution.squeeze(-1) } else { Ok(solution) }
    }

    fn solution(&self) -> Result<DynArray> {
        let [x, failed] = self.eliminated()?;
        self.shaped(self.stack.nan_if_failed(&x, &self.stack.checked(&failed, SINGULAR)?)?)
    }

    fn solution_with_status(&self) -> Result<(DynArray, DynArray)> {
        let [x, failed] = self.eliminated()?;
        let succeeded = failed.logical_not()?.broadcast_to(&x.shape()[..failed.ndim()])?;
        Ok((self.shaped(self.stack.nan_if_failed(&x, &failed)?)?, succeeded))
    }

    fn eliminated(&self) -> Result<[DynArray; 2]> {
        let outputs = [Type::new(self.right.dtype(), self.right.shape()), self.stack.flags()];
        match self.is_inverse {
            true => self.stack.apply(Factorization::Inverse, None, outputs),
            false => self.stack.apply(Factorization::Solve, Some(&self.right), outputs),
        }
    }
}
