//! From a factorisation to the rule for matrices of its size.

use super::{direct, qr, small, spectral};
use crate::error::Result;
use crate::ir::Tensor;
use crate::trace::Factorization;

/// The outputs of a factorisation, in their order.
pub(in crate::lower) fn factorize<'a>(
    how: Factorization,
    inputs: &[Tensor<'a>],
) -> Result<Vec<Tensor<'a>>> {
    if let Some(outputs) = small::factorize(how, inputs) {
        return Ok(outputs);
    }
    let a = &inputs[0];
    Ok(match how {
        Factorization::Cholesky => direct::cholesky(a)?.into(),
        Factorization::Lu => direct::lu(a)?.into(),
        Factorization::Solve => direct::solve(a, &inputs[1])?.into(),
        Factorization::Inverse => direct::inverse(a)?.into(),
        Factorization::SolveTriangular(triangle) => {
            vec![direct::solve_triangular(a, &inputs[1], triangle)?]
        }
        Factorization::Det => vec![direct::det(a)?],
        Factorization::LogDet => direct::log_det(a)?.into(),
        Factorization::Qr(factors) => qr::qr(a, factors)?.into(),
        Factorization::Eigh { has_vectors } => spectral::eigh(a, has_vectors)?,
        Factorization::Svd(factors) => spectral::svd(a, factors)?,
    })
}
