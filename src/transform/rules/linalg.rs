//! The forward rules of factorisations and solvers, and the transposes of the solvers.

use super::application::{Application, Changes, no_rule, total};
use super::crop::cropped;
use super::term::I;
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::expr::Function;
use crate::layout::Layout;
use crate::lower::SMALL_SIDE;
use crate::ops::{DynArray, keep};
use crate::trace::{Factorization, Factors, Primitive, Triangle, Type};
use crate::transform::program::emit;

pub(super) fn tangents(
    at: &Application<'_>,
    how: Factorization,
    given: &[Option<DynArray>],
) -> Result<Changes> {
    use Factorization::*;
    let (a, outputs) = (&at.operands[0], at.outputs);
    let (x, [rows, columns]) = (&outputs[0], a.matrix_shape(at.op)?);
    if let Solve | SolveTriangular(_) = how {
        let read = |da: &DynArray| match how {
            SolveTriangular(triangle) => within(da, triangle),
            _ => Ok(da.clone()),
        };
        let moved = given[0].as_ref().map(|da| read(da)?.matmul(x)?.negative());
        let right = total([given[1].clone().map(Ok), moved])?;
        return Ok(vec![right.map(|right| solved(how, a, &right)).transpose()?]);
    }
    let da = given[0].as_ref().expect("the only operand");
    let is_wanted = |n: usize| at.is_wanted.get(n) == Some(&true);
    Ok(match how {
        Inverse => vec![Some(x.matmul(da)?.matmul(x)?.negative()?)],
        Det => vec![Some(trace_of_product(&adjugate(a)?, da)?)],
        LogDet => {
            let inverse =
                factorized(Inverse, a, &[a.ty(), stacked_type(a, DType::Bool, &[])])?.remove(0);
            let change = trace_of_product(&inverse, da)?;
            let turn = is_complex(a).then(|| change.imag()?.chain(&x.multiply(I)?));
            vec![turn.transpose()?, Some(change.real()?)]
        }
        Cholesky => {
            let divided = |b: &DynArray| solved(SolveTriangular(Triangle::Lower), x, b);
            let inner = divided(&divided(&hermitian(da)?)?.adjoint()?)?;
            let half = lower_half(&inner)?;
            vec![Some(x.matmul(half)?)]
        }
        Lu => vec![Some(lu(x, &outputs[1], da)?)],
        Qr(Factors::Complete) if rows > columns => {
            return Err(no_rule(at.op, "qr with the complete factors of a tall matrix"));
        }
        Qr(_) => qr(x, &outputs[1], da)?,
        Eigh { has_vectors } => {
            let types = [x.ty(), outputs[1].ty(), a.ty()];
            let all = if has_vectors {
                outputs.into()
            } else {
                factorized(Eigh { has_vectors: true }, a, &types)?
            };
            let (vectors, moved) = (&all[2], hermitian(da)?.matmul(&all[2])?);
            let turned =
                || vectors.matmul(vectors.adjoint()?.matmul(&moved)?.chain(&inverse_gaps(x)?)?);
            vec![
                Some(vectors.vecdot(&moved, -2)?.real()?),
                None,
                is_wanted(2).then(turned).transpose()?,
            ]
        }
        Svd(Some(Factors::Complete)) if rows != columns && (is_wanted(2) || is_wanted(3)) => {
            return Err(no_rule(
                at.op,
                "svd with the complete factors of a matrix that is not square",
            ));
        }
        Svd(factors) => {
            let inner = rows.min(columns);
            let (u, vh) = (
                stacked_type(a, a.dtype(), &[rows, inner]),
                stacked_type(a, a.dtype(), &[inner, columns]),
            );
            let all = match factors.is_some() && outputs[2].ty() == u && outputs[3].ty() == vh {
                true => outputs.into(),
                false => {
                    factorized(Svd(Some(Factors::Reduced)), a, &[x.ty(), outputs[1].ty(), u, vh])?
                }
            };
            svd(&all[2], x, &all[3].adjoint()?, da, is_wanted(2) || is_wanted(3))?
        }
        Solve | SolveTriangular(_) => unreachable!("a solver has two operands"),
    })
}

/// The cotangent of a solver's right side.
pub(super) fn transposed(
    how: Factorization,
    a: &DynArray,
    cotangent: &DynArray,
) -> Result<DynArray> {
    let how = match how {
        Factorization::SolveTriangular(triangle) => {
            Factorization::SolveTriangular(triangle.transposed())
        }
        _ => how,
    };
    solved(how, &a.matrix_transpose()?, cotangent)
}

/// The tangent of both LU factors. With `B = L⁻¹ Pᵀ dA` and `M` the part of `B U⁻¹` below the
/// diagonal, `dL` is `L M`, and `dU` is `B - M U`. Both factors are made square with a part of the
/// identity. `M` does not need the last row's pivot, which is the one that a singular matrix
/// usually lacks.
fn lu(both: &DynArray, origins: &DynArray, da: &DynArray) -> Result<DynArray> {
    let [rows, columns] = both.matrix_shape("lu")?;
    let square = |x: &DynArray, side| {
        cropped(x, &vec![0; x.ndim()], &stacked_type(x, x.dtype(), &[side; 2]).shape)
    };
    let lower = is_diagonal(both, rows)?.select(1, square(&both.tril(-1)?, rows)?)?;
    let upper = square(&both.triu(0)?, columns)?;
    let is_spare =
        DynArray::iota(both.device(), Layout::dense(&[columns])).greater_equal(rows - 1)?;
    let divisor = is_diagonal(both, columns)?.logical_and(is_spare)?.select(1, &upper)?;
    let sources = origins.cast(DType::U32).with_trailing_axes(1);
    let pivoted = da.gather(da.shape(), &[(da.ndim() - 2, sources)]);
    let moved = solved(Factorization::SolveTriangular(Triangle::UnitLower), &lower, &pivoted)?;
    let below = over_upper(&moved, &divisor)?.tril(-1)?;
    lower.matmul(&below)?.add(moved.subtract(below.matmul(upper)?)?.triu(0)?)
}

/// The tangents of `Q` and `R`. `Qᴴ dQ` is skew, and `dR R⁻¹` an upper triangle with a real
/// diagonal. `Q` depends only on the first columns.
fn qr(q: &DynArray, r: &DynArray, da: &DynArray) -> Result<Changes> {
    let (last, side) = (r.ndim() - 1, r.shape()[r.ndim() - 2]);
    let moved = over_upper(&da.narrowed(last, 0, side), &r.narrowed(last, 0, side))?;
    let inner = q.adjoint()?.matmul(&moved)?;
    let half = lower_half(&inner)?;
    let skew = half.subtract(half.adjoint()?)?;
    let dq = q.matmul(skew.subtract(inner)?)?.add(moved)?;
    Ok(vec![Some(dq), Some(q.adjoint()?.matmul(da)?.subtract(skew.matmul(r)?)?.triu(0)?)])
}

/// The tangents of an SVD, after Townsend, "Differentiating the singular value decomposition". A
/// change of phase goes into `U`.
fn svd(
    u: &DynArray,
    values: &DynArray,
    v: &DynArray,
    da: &DynArray,
    has_vectors: bool,
) -> Result<Changes> {
    let moved = da.matmul(v)?;
    let ds = Some(u.vecdot(&moved, -2)?.real()?);
    if !has_vectors {
        return Ok(vec![ds]);
    }
    let (inner, side) = (u.adjoint()?.matmul(&moved)?, values.shape()[values.ndim() - 1]);
    // The values are squared in units of the largest, so that no square overflows or vanishes.
    let largest = values.narrowed(values.ndim() - 1, 0, side.min(1)).stop_gradient();
    let unit = largest.select(&largest, 1)?;
    let shares = values.divide(&unit)?;
    let gaps = inverse_gaps(&shares.square()?)?.divide(unit.with_trailing_axes(1))?;
    let turn = |scaled: DynArray| scaled.add(scaled.adjoint()?)?.chain(&gaps);
    let mut left = turn(inner.multiply(shares.expand_dims(-2)?)?)?;
    let right = turn(inner.multiply(shares.with_trailing_axes(1))?)?;
    let inverse = values.expand_dims(-2)?.reciprocal()?;
    if is_complex(u) {
        let phases = is_diagonal(u, side)?.select(inner.imag()?, 0)?.chain(&inverse)?;
        left = left.add(phases.multiply(I)?)?;
    }
    // The longer vectors also move out of their own span.
    let tangent = |vectors: &DynArray, turn: DynArray, moved: DynArray, inner: DynArray| {
        let outward = (vectors.shape()[vectors.ndim() - 2] > side)
            .then(|| moved.subtract(vectors.matmul(inner)?)?.chain(&inverse));
        Result::<_>::Ok(total([Some(vectors.matmul(turn)), outward])?.expect("there is a term"))
    };
    let dv = tangent(v, right, da.adjoint()?.matmul(u)?, inner.adjoint()?)?;
    Ok(vec![ds, None, Some(tangent(u, left, moved, inner)?), Some(dv.adjoint()?)])
}

/// The determinant times the inverse, which a singular matrix has too.
fn adjugate(a: &DynArray) -> Result<DynArray> {
    match a.shape()[a.ndim() - 1] {
        1 => a.full_like(1),
        side @ ..=SMALL_SIDE => cofactors(a, side)?.matrix_transpose(),
        side => adjugate_by_elimination(a, side),
    }
}

/// The signed determinant of each minor. These have derivatives of their own at every rank.
fn cofactors(a: &DynArray, side: usize) -> Result<DynArray> {
    let (stack, minors) = (&a.shape()[..a.ndim() - 2], [side, side, side - 1, side - 1]);
    let [row, column, i, j] =
        [0, 1, 2, 3].map(|axis| DynArray::iota(a.device(), Layout::coordinate(&minors, axis)));
    let past = |n: &DynArray, skipped| n.add(n.greater_equal(skipped)?.cast(DType::U32));
    let sources = [(a.ndim(), past(&i, &row)?), (a.ndim() + 1, past(&j, &column)?)];
    let copies = a.reshaped(&[stack, &[1, 1, side, side]].concat());
    let copies = copies.broadcast_to(&[stack, &[side; 4]].concat()[..])?;
    let minors = copies.gather(&[stack, &minors].concat(), &sources);
    let dets = factorized(Factorization::Det, &minors, &[a.ty()])?.remove(0);
    let indices = DynArray::iota(a.device(), Layout::dense(&[side]));
    indices.add(indices.with_trailing_axes(1))?.bitwise_and(1)?.select(dets.negative()?, dets)
}

/// The adjugate from an LU factorisation, as `det(P) adj(U) L⁻¹ Pᵀ`.
///
/// Let `W` be the inverse of `U` with ones in place of its zero pivots `k₁ < … < kₘ`. Then `adj(U)` is
/// column `k₁` of `W` times row `kₘ`, times the other pivots and each link `W[kᵢ, kᵢ₊₁]`. Where no earlier
/// pivot is zero, the last pivot is replaced instead, whatever its value, and multiplies the other columns
/// of `W`. So nothing is divided by it, and the result has a derivative of its own as it passes zero.
fn adjugate_by_elimination(a: &DynArray, side: usize) -> Result<DynArray> {
    let (scales, rows, end) = (row_scales(a)?, a.ndim() - 2, side - 1);
    let types = [a.ty(), stacked_type(a, DType::I32, &[side])];
    let factors = factorized(Factorization::Lu, &a.divide(&scales)?, &types)?;
    let (both, origins) = (&factors[0], factors[1].cast(DType::U32).with_trailing_axes(1));
    let indices = DynArray::iota(a.device(), Layout::dense(&[side]));
    let (permutation, diagonal) = (origins.equal(&indices)?, is_diagonal(a, side)?);

    // These have the shape of a column, with an element for each pivot, or else one element.
    let (pivots, steps) = (both.diagonal(0)?.with_trailing_axes(1), indices.with_trailing_axes(1));
    let is_zero = pivots.equal(0)?;
    let first = is_zero.select(&steps, end)?.min(keep(-2))?;
    let last = is_zero.select(&steps, 0)?.max(keep(-2))?.maximum(&first)?;
    let is_later = is_zero.matrix_transpose()?.logical_and(indices.greater(&steps)?)?;
    let next = is_later.select(&indices, end)?.min(keep(-1))?;
    let (is_first, lacks_earlier) = (steps.equal(&first)?, first.less(end)?);
    let is_replaced = is_zero.logical_or(&is_first)?;

    let both = diagonal.logical_and(&is_replaced)?.select(1, both)?;
    let inverse = |triangle, b: &DynArray| {
        let b = b.cast(a.dtype()).broadcast_to(a.shape())?;
        solved(Factorization::SolveTriangular(triangle), &both, &b)
    };
    let w = inverse(Triangle::Upper, &diagonal)?;
    let inner = inverse(Triangle::UnitLower, &permutation)?;
    let row = w.gather(w.narrowed(rows, 0, 1).shape(), &[(rows, last.clone())]).matmul(&inner)?;
    let replaced = lacks_earlier.select(0, pivots.narrowed(rows, end, 1))?;
    // The columns of `W` that do not count may have overflowed.
    let columns = lacks_earlier.greater(is_first.matrix_transpose()?)?.select(0, &w)?;
    let product = columns.matmul(is_first.select(row, inner.multiply(replaced)?)?)?;

    let links = w.gather(pivots.shape(), &[(rows + 1, next)]);
    let terms = steps.equal(last)?.select(1, is_replaced.select(links, &pivots)?)?;
    // Each column has the scales of all rows but its own. A single product cannot overflow on the way.
    let restored = terms.multiply(scales.gather(scales.shape(), &[(rows, origins.clone())]))?;
    let factor = permutation.select(terms, restored)?.prod(keep(-2))?;
    let swaps =
        origins.greater(origins.matrix_transpose()?)?.triu(1)?.count_nonzero(keep([-2, -1]))?;
    let adjugate = product.multiply(swaps.bitwise_and(1)?.select(factor.negative()?, factor)?)?;

    // The factors have no derivative at an earlier zero pivot, so the result's must be NaN throughout.
    let undefined = lacks_earlier.select(f64::NAN, a.full_like(0)?)?.matmul(a)?;
    Ok(adjugate.with_derivatives_of(&adjugate.add(undefined)?))
}

/// A column of the powers of two that equilibrate the rows, by the rule of `row_level_F` in the shaders.
fn row_scales(a: &DynArray) -> Result<DynArray> {
    let (sizes, info) = (a.stop_gradient().abs()?, a.dtype().finfo().expect("a float"));
    let least = sizes.select(&sizes, f64::INFINITY)?.min(keep(-1))?;
    let limit = least.divide(info.smallest_normal.sqrt())?.maximum(1)?;
    let size = sizes.max(keep(-1))?.minimum(limit)?;
    let size = size.select(size.clip(info.smallest_normal, info.smallest_normal.recip())?, 1)?;
    size.divide(size.mapped(Function::Significand, size.dtype()))
}

fn factorized(how: Factorization, a: &DynArray, types: &[Type]) -> Result<Vec<DynArray>> {
    emit(Primitive::Factorize(how), std::slice::from_ref(a), types)
}

/// The solution by a solver, with no check: the step that is being differentiated reports the same
/// failures.
fn solved(how: Factorization, a: &DynArray, right: &DynArray) -> Result<DynArray> {
    let types = [right.ty(), stacked_type(a, DType::Bool, &[])];
    let types = &types[..if how == Factorization::Solve { 2 } else { 1 }];
    Ok(emit(Primitive::Factorize(how), &[a.clone(), right.clone()], types)?.remove(0))
}

/// `x U⁻¹`
fn over_upper(x: &DynArray, upper: &DynArray) -> Result<DynArray> {
    let how = Factorization::SolveTriangular(Triangle::Upper);
    transposed(how, upper, &x.matrix_transpose()?)?.matrix_transpose()
}

/// The type of an array of `shape` for each matrix of a stack.
fn stacked_type(stack: &DynArray, dtype: DType, shape: &[usize]) -> Type {
    Type::new(dtype, &[&stack.shape()[..stack.ndim() - 2], shape].concat())
}

fn trace_of_product(known: &DynArray, tangent: &DynArray) -> Result<DynArray> {
    tangent.chain(&known.matrix_transpose()?)?.sum([-2, -1])
}

/// The elements that a triangular solver reads.
fn within(x: &DynArray, triangle: Triangle) -> Result<DynArray> {
    let past = isize::from(triangle.is_unit());
    if triangle.is_lower() { x.tril(-past) } else { x.triu(past) }
}

/// The lower triangle of each square matrix, with its diagonal halved.
fn lower_half(x: &DynArray) -> Result<DynArray> {
    is_diagonal(x, x.shape()[x.ndim() - 1])?.select(x.multiply(0.5)?, x.tril(-1)?)
}

/// The Hermitian matrix that a lower triangle stands for.
fn hermitian(x: &DynArray) -> Result<DynArray> {
    let below = x.tril(-1)?;
    is_diagonal(x, x.shape()[x.ndim() - 1])?.select(x.real()?, below.add(below.adjoint()?)?)
}

/// The matrix of `1 / (x[j] - x[i])`, with zeros on its diagonal.
fn inverse_gaps(x: &DynArray) -> Result<DynArray> {
    let gaps = x.expand_dims(-2)?.subtract(x.with_trailing_axes(1))?;
    is_diagonal(x, x.shape()[x.ndim() - 1])?.select(0, gaps.reciprocal()?)
}

/// A mask of the diagonal, on the device of `beside`.
fn is_diagonal(beside: &DynArray, side: usize) -> Result<DynArray> {
    DynArray::eye(beside.device(), side, side, 0, DType::Bool)
}

fn is_complex(x: &DynArray) -> bool {
    x.dtype().kind() == Kind::Complex
}
