//! Factorisations and solvers.

use super::common::{Operand, Three, Two};
use crate::calls::operation::operations;
use crate::error::Result;
use crate::ops::DynArray;
use crate::trace::{Factors, Triangle};

type Four = (DynArray, DynArray, DynArray, DynArray);

fn transposed_if(is_so: bool, x: DynArray) -> Result<DynArray> {
    if is_so { x.matrix_transpose() } else { Ok(x) }
}

fn triangle(is_lower: bool, is_unit: bool) -> Triangle {
    match (is_lower, is_unit) {
        (true, false) => Triangle::Lower,
        (true, true) => Triangle::UnitLower,
        (false, false) => Triangle::Upper,
        (false, true) => Triangle::UnitUpper,
    }
}

operations! { |gpu|
    /// The lower triangle `L` with `L Lᴴ = x`, or with `upper` its conjugate transpose. Only that triangle of `x` is read.
    cholesky(x: DynArray, upper: bool = false) {
        transposed_if(upper, x).and_then(|x| transposed_if(upper, x.cholesky()?))
    }
    /// The lower `cholesky`, and for each matrix whether it succeeded. The others give NaN, and no error.
    cholesky_with_status(x: DynArray) -> Two { x.cholesky_with_status() }
    /// The permutation `P` and the triangles `L` and `U` with `P L U = a`.
    lu(a: DynArray) -> Three { a.lu() }
    /// `Q` with orthonormal columns and the upper triangle `R` with `Q R = x`.
    qr(x: DynArray, mode: Factors = Factors::Reduced) -> Two { x.qr(mode) }
    /// The determinant of each matrix.
    det(x: DynArray) { x.det() }
    /// The sign of each determinant, and the logarithm of its magnitude.
    slogdet(x: DynArray) -> Two { x.slogdet() }

    /// The solution of `x1 X = x2`, where `x2` is one vector or a stack of matrices.
    solve(x1: DynArray, x2: DynArray) { x1.solve(x2) }
    /// `solve`, and for each matrix whether it succeeded. The others give NaN, and no error.
    solve_with_status(x1: DynArray, x2: DynArray) -> Two { x1.solve_with_status(x2) }
    /// `solve` with one triangle of `a`.
    solve_triangular(a: DynArray, b: DynArray, lower: bool = false, unit_diagonal: bool = false) {
        a.solve_triangular(b, triangle(lower, unit_diagonal))
    }
    /// The inverse of each matrix.
    inv(x: DynArray) { x.inv() }
    /// `inv`, and for each matrix whether it succeeded. The others give NaN, and no error.
    inv_with_status(x: DynArray) -> Two { x.inv_with_status() }
    /// The product of `n` copies of each matrix, or for a negative `n` of its inverse.
    matrix_power(x: DynArray, n: isize) { x.matrix_power(n as i64) }

    /// The ascending eigenvalues and the eigenvectors of each Hermitian matrix, from its lower triangle.
    eigh(x: DynArray) -> Two { x.eigh() }
    /// The eigenvalues of `eigh` alone.
    eigvalsh(x: DynArray) { x.eigvalsh() }
    /// `U`, the descending singular values and `Vᴴ` of each matrix.
    svd(x: DynArray, full_matrices: bool = true) -> Three {
        x.svd(if full_matrices { Factors::Complete } else { Factors::Reduced })
    }
    /// The singular values of `svd` alone.
    svdvals(x: DynArray) { x.svdvals() }
    /// The pseudo-inverse. Singular values up to `rtol` times the largest count as zero; by default 1e-15, or `min(m, n)` times the ε of float64 if that is more.
    pinv(x: DynArray, rtol: Option<Operand> = None) { rtol.map_or_else(|| x.pinv(), |rtol| x.pinv_with(rtol)) }
    /// The number of singular values above `rtol` times the largest; by default `max(m, n) ε`.
    matrix_rank(x: DynArray, rtol: Option<Operand> = None) {
        rtol.map_or_else(|| x.matrix_rank(), |rtol| x.matrix_rank_with(rtol))
    }
    /// The shortest least-squares solution, its squared residuals, the rank and the singular values.
    lstsq(a: DynArray, b: DynArray, rcond: Option<Operand> = None) -> Four {
        rcond.map_or_else(|| a.lstsq(&b), |rcond| a.lstsq_with(&b, rcond))
    }
}
