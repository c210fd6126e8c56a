//! Cholesky's and LU factorisations, and the solutions and determinants that are made from them.

use super::matrix::{
    coordinates, diagonal, exponents, folded, part_sizes, sides, times_power_of_two,
};
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::Function;
use crate::ir::{Kernel, Tensor};
use crate::kernels::linalg::{Blocked, Method, Problem, Resident};
use crate::layout::count;
use crate::lower::gather::take_along;
use crate::trace::{Fold, Triangle};

pub(super) fn cholesky<'a>(a: &Tensor<'a>) -> Result<[Tensor<'a>; 2]> {
    let factor = run("cholesky", Method::Cholesky, a, None)?;
    let [row, column] = coordinates(a);
    let pivots = diagonal(&factor).real();
    let failed = along_last(Fold::Min, &number(0.0, &pivots).less(&pivots)).equal(0);
    Ok([row.less(column).select(&number(0.0, a), &factor), failed])
}

pub(super) fn lu<'a>(a: &Tensor<'a>) -> Result<[Tensor<'a>; 2]> {
    let (last, [rows, columns]) = (a.rank() - 1, sides(a));
    let is_whole = rows >= columns || resident(Method::Lu, a, None).is_some();
    let lu = Lu::new("lu", &if is_whole { a.clone() } else { a.narrow(last, 0, rows) })?;
    let origins = lu.origins().cast(DType::I32);
    if is_whole {
        return Ok([lu.factors, origins]);
    }
    let rest = lu.forward("lu", &a.narrow(last, rows, columns - rows))?;
    Ok([a.builder.concat(&[lu.factors, rest], last), origins])
}

pub(super) fn solve<'a>(a: &Tensor<'a>, b: &Tensor<'a>) -> Result<[Tensor<'a>; 2]> {
    let (op, [n, _], row) = ("solve", sides(a), a.rank() - 2);
    let (b, restore) = side_by_side(a, b);
    if let Some(x) = resident(Method::Solve, a, Some(&b)) {
        let flag = x.restride(|layout| {
            layout.narrow(row, n, 1);
            layout.axes.truncate(row);
        });
        return Ok([restore(x.narrow(row, 0, n)), flag.not_equal(0)]);
    }
    let scales = row_scales(a);
    let lu = Lu::new(op, &over_scales(a, &scales))?;
    let x = lu.forward(op, &over_scales(&b, &scales))?;
    let x = substitute(op, &lu.factors, &x, Triangle::Upper)?;
    Ok([restore(x), along_last(Fold::Max, &diagonal(&lu.factors).equal(0))])
}

pub(super) fn inverse<'a>(a: &Tensor<'a>) -> Result<[Tensor<'a>; 2]> {
    let [row, column] = coordinates(a);
    solve(a, &row.equal(column).cast(a.dtype))
}

pub(super) fn solve_triangular<'a>(
    a: &Tensor<'a>,
    b: &Tensor<'a>,
    triangle: Triangle,
) -> Result<Tensor<'a>> {
    let (b, restore) = side_by_side(a, b);
    substitute("solve_triangular", a, &b, triangle).map(restore)
}

pub(super) fn det<'a>(a: &Tensor<'a>) -> Result<Tensor<'a>> {
    // A sum with zero takes the sign from a zero.
    Ok(along_last(Fold::Product, &signed_pivots("det", a)?).add(0.0))
}

pub(super) fn log_det<'a>(a: &Tensor<'a>) -> Result<[Tensor<'a>; 2]> {
    let pivots = signed_pivots("slogdet", a)?;
    let sign = along_last(Fold::Product, &pivots.apply(Function::Sign, &[]));
    let logs = pivots.apply(Function::Abs, &[]).apply(Function::Log, &[]);
    // A product of complex signs drifts off the unit circle.
    Ok([sign.apply(Function::Sign, &[]), along_last(Fold::Sum, &logs)])
}

/// The numbers whose product is the determinant.
fn signed_pivots<'a>(op: &'static str, a: &Tensor<'a>) -> Result<Tensor<'a>> {
    let (lu, scales) = match resident(Method::ScaledLu, a, None) {
        Some(all) => {
            let lu = Lu::parts(&all, a);
            let scales = lu.labels.real().apply(Function::Abs, &[]);
            (lu, scales)
        }
        None => {
            let scales = row_scales(a);
            let lu = Lu::new(op, &over_scales(a, &scales))?;
            let scales = take_along(&scales, &[a.rank() - 2], &[lu.origins()], &scales.shape());
            (lu, scales)
        }
    };
    let pivots = exponents(&scales).apply(Function::Scalb, &[diagonal(&lu.factors)]);
    Ok(lu.labels.real().less(0.0).select(&pivots.negative(), &pivots))
}

/// For each row, a size whose power of two equilibrates that row; see `row_level_F` in the shaders.
/// Otherwise the largest rows would take all the pivots, and the multipliers of the smallest could
/// underflow.
fn row_scales<'a>(a: &Tensor<'a>) -> Tensor<'a> {
    let sizes = part_sizes(a);
    let least = along_last(Fold::Min, &sizes.not_equal(0.0).select(&sizes, f64::INFINITY));
    let room = a.dtype.finfo().expect("a float").smallest_normal.sqrt().recip();
    along_last(Fold::Max, &sizes).minimum(least.multiply(room).maximum(1.0))
}

/// Each row divided by the power of two in its scale, which rounds nothing.
fn over_scales<'a>(x: &Tensor<'a>, scales: &Tensor<'a>) -> Tensor<'a> {
    times_power_of_two(x, &exponents(scales).negative())
}

/// The parts of a result of [`Method::Lu`] or [`Method::ScaledLu`].
struct Lu<'a> {
    factors: Tensor<'a>,
    /// The signed number or scale of each row.
    labels: Tensor<'a>,
}

impl<'a> Lu<'a> {
    fn new(op: &'static str, a: &Tensor<'a>) -> Result<Lu<'a>> {
        Ok(Lu::parts(&run(op, Method::Lu, a, None)?, a))
    }

    fn parts(all: &Tensor<'a>, a: &Tensor<'a>) -> Lu<'a> {
        let last = a.rank() - 1;
        let labels = all.narrow(last, all.len(last) - 1, 1).restride(|x| x.axes.truncate(last));
        Lu { factors: all.narrow(last, 0, a.len(last)), labels }
    }

    /// For each row of the factors, the `u32` row of the matrix.
    fn origins(&self) -> Tensor<'a> {
        self.labels.real().apply(Function::Abs, &[]).cast(DType::U32).subtract(1)
    }

    /// `Y` with `P L Y = B`.
    fn forward(&self, op: &'static str, b: &Tensor<'a>) -> Result<Tensor<'a>> {
        let origins = self.origins().with_trailing_axes(1).broadcast(&b.shape());
        let permuted = take_along(b, &[b.rank() - 2], &[origins], &b.shape());
        substitute(op, &self.factors, &permuted, Triangle::UnitLower)
    }
}

/// `X` with `T X = B`, for a triangle of each matrix of `a` and right sides with the same stack.
fn substitute<'a>(
    op: &'static str,
    a: &Tensor<'a>,
    b: &Tensor<'a>,
    triangle: Triangle,
) -> Result<Tensor<'a>> {
    let (row, last, [n, columns]) = (b.rank() - 2, b.rank() - 1, sides(b));
    // An upper triangle in reverse is a lower one.
    let turned = |x: &Tensor<'a>, axis| if triangle.is_lower() { x.clone() } else { x.flip(axis) };
    let (a, b) = (turned(&turned(a, row), last), turned(b, row));
    let method = Method::Substitute { is_unit: triangle.is_unit() };

    // Half a binding has room for the padding, and for an offset.
    let most = a.builder.device.max_binding_bytes / 2 / (n * a.dtype.size()) as u64;
    let step = a.builder.device.profile().chunk_len(most as usize);
    let solved = |first| {
        let part = b.narrow(last, first, step.min(columns - first));
        run(op, method, &a, Some(&part)).map(|x| turned(&x, row))
    };
    let mut parts = (0..columns).step_by(step).map(solved).collect::<Result<Vec<_>>>()?;
    Ok(if parts.len() == 1 { parts.remove(0) } else { a.builder.concat(&parts, last) })
}

/// Puts side by side all the right sides that share a matrix of `a`. Also returns the function that
/// undoes this.
fn side_by_side<'a>(
    a: &Tensor<'a>,
    b: &Tensor<'a>,
) -> (Tensor<'a>, impl Fn(Tensor<'a>) -> Tensor<'a> + use<'a>) {
    let (row, last) = (b.rank() - 2, b.rank() - 1);
    let (own, shared): (Vec<_>, Vec<_>) = (0..=row).partition(|&axis| a.len(axis) == b.len(axis));
    let order = [own, shared, vec![last]].concat();
    let moved = b.with_layout(b.view.layout.permute(&order));
    let mut back = Vec::from_iter(0..=last);
    back.sort_by_key(|&axis| order[axis]);
    let (shape, columns) = (moved.shape(), b.count() / count(&a.shape()[..last]));
    let restore = move |x: Tensor<'a>| x.reshape(&shape).restride(|x| *x = x.permute(&back));
    (moved.reshape(&a.shape_with(last, columns as usize)), restore)
}

/// The result of a method, in one launch if that is possible.
fn run<'a>(
    op: &'static str,
    method: Method,
    a: &Tensor<'a>,
    b: Option<&Tensor<'a>>,
) -> Result<Tensor<'a>> {
    if let Some(result) = resident(method, a, b) {
        return Ok(result);
    }
    let blocked = Blocked::new(op, problem(method, a, b), a.builder.device)?;
    Ok(result_of(blocked.result(), Kernel::new(blocked, None), a, b))
}

fn resident<'a>(method: Method, a: &Tensor<'a>, b: Option<&Tensor<'a>>) -> Option<Tensor<'a>> {
    let resident = Resident::new(problem(method, a, b), a.builder.device)?;
    let [row, column] = coordinates(a);
    let is_unit = method == Method::Substitute { is_unit: true };
    let a = if is_unit { row.equal(column).select(&number(1.0, a), a) } else { a.clone() };
    Some(result_of(resident.result(), Kernel::new(resident, None), &a, b))
}

fn problem(method: Method, a: &Tensor<'_>, b: Option<&Tensor<'_>>) -> Problem {
    let [rows, columns] = sides(a);
    Problem { method, dtype: a.dtype, rows, columns, sides: b.map_or(0, |b| sides(b)[1]) }
}

fn result_of<'a>(
    size: [usize; 2],
    kernel: Kernel,
    a: &Tensor<'a>,
    b: Option<&Tensor<'a>>,
) -> Tensor<'a> {
    let inputs = Vec::from_iter([a].into_iter().chain(b).cloned());
    a.builder.run(kernel, &inputs)(0, a.dtype, &[&a.shape()[..a.rank() - 2], &size].concat())
}

fn number<'a>(value: f64, like: &Tensor<'a>) -> Tensor<'a> {
    like.builder.float(value, like.dtype, &[])
}

fn along_last<'a>(fold: Fold, x: &Tensor<'a>) -> Tensor<'a> {
    folded(fold, x, x.rank() - 1)
}
