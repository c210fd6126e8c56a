//! Matrices of up to 4×4, each in the registers of one thread. A factorisation is then a step of a map
//! over the stack, with an operand for each entry and a result for each entry.

use std::f64::consts::LN_2;
use std::sync::Arc;

use super::matrix::sides;
use crate::dtype::DType::{self, Bool, I32};
use crate::expr::{Function, Invocation, Routine};
use crate::ir::Tensor;
use crate::lower::entries::{assembled, entries};
use crate::lower::unroll::elements;
use crate::trace::{Factorization, Factors, Triangle};
use crate::wgsl::{MatrixFunction, Output};

/// The most rows, columns and right sides that a thread holds.
pub(crate) const SMALL_SIDE: usize = 4;

/// The outputs of a factorisation, unless its matrices are too large.
pub(super) fn factorize<'a>(how: Factorization, inputs: &[Tensor<'a>]) -> Option<Vec<Tensor<'a>>> {
    let (a, dtype, [rows, columns]) = (&inputs[0], inputs[0].dtype, sides(&inputs[0]));
    if rows.max(columns) > SMALL_SIDE {
        return None;
    }
    let (matrix, failed) = ([rows, columns], ("failed", Bool, &[][..]));
    let run = |outputs: &[Output<'_>]| call(how, a, None, outputs);
    Some(match how {
        Factorization::Cholesky => run(&[("lower", dtype, &matrix), failed]),
        Factorization::Lu => run(&[("matrix", dtype, &matrix), ("origins", I32, &[rows])]),
        Factorization::Solve | Factorization::SolveTriangular(_) => solve(how, a, &inputs[1]),
        Factorization::Inverse => run(&[("x", dtype, &matrix), failed]),
        Factorization::Det => {
            let [significand, exponent] = determinant(a);
            vec![exponent.apply(Function::Scalb, &[significand])]
        }
        Factorization::LogDet => {
            let [significand, exponent] = determinant(a);
            let log = significand.apply(Function::Abs, &[]).apply(Function::Log, &[]);
            let log = log.add(exponent.cast(dtype.real()).multiply(LN_2));
            vec![significand.apply(Function::Sign, &[]), log]
        }
        Factorization::Qr(factors) => {
            let inner = factors.vectors(rows, columns);
            run(&[("q", dtype, &[rows, inner]), ("r", dtype, &[inner, columns])])
        }
        Factorization::Eigh { has_vectors } => {
            let all = [("values", dtype.real(), &[rows][..]), failed, ("vectors", dtype, &matrix)];
            run(&all[..2 + usize::from(has_vectors)])
        }
        Factorization::Svd(factors) => svd(a, factors),
    })
}

/// A view of an assembled stack, assembled again in its own order.
fn reassembled<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    assembled(&entries(x, x.rank() - 2), &sides(x))
}

/// Each determinant, as a significand and a power of two.
fn determinant<'a>(a: &Tensor<'a>) -> [Tensor<'a>; 2] {
    let outputs = [("significand", a.dtype, &[][..]), ("exponent", I32, &[])];
    let parts = call(Factorization::Det, a, None, &outputs);
    [parts[0].clone(), parts[1].clone()]
}

fn svd<'a>(a: &Tensor<'a>, factors: Option<Factors>) -> Vec<Tensor<'a>> {
    let (dtype, [rows, columns]) = (a.dtype, sides(a));
    if rows < columns {
        let transposed = |x: &Tensor<'a>| x.move_axis(x.rank() - 2, x.rank() - 1);
        let mut outputs = svd(&transposed(a), factors);
        if let [_, _, u, vh] = &mut outputs[..] {
            (*u, *vh) = (reassembled(&transposed(vh)), reassembled(&transposed(u)));
        }
        return outputs;
    }
    let all: [Output<'_>; 4] = [
        ("values", dtype.real(), &[columns]),
        ("failed", Bool, &[]),
        ("u", dtype, &[rows, factors.map_or(0, |factors| factors.vectors(rows, columns))]),
        ("vh", dtype, &[columns, columns]),
    ];
    call(Factorization::Svd(factors), a, None, &all[..if factors.is_some() { 4 } else { 2 }])
}

fn solve<'a>(how: Factorization, a: &Tensor<'a>, b: &Tensor<'a>) -> Vec<Tensor<'a>> {
    let (kept, [rows, count]) = (a.rank() - 2, sides(b));
    let mut outputs = match how {
        // Each right side gets a thread, along a further axis of the stack.
        _ if count > SMALL_SIDE => {
            let a = a.with_trailing_axes(1).move_axis(kept + 2, kept);
            let mut outputs = solve(how, &a, &b.move_axis(kept + 1, kept).with_trailing_axes(1));
            let row = |x: &Tensor<'a>| x.reshape(&b.shape_with(kept, 1));
            let rows = Vec::from_iter(entries(&outputs[0], kept + 1).iter().map(row));
            outputs[0] = a.builder.concat(&rows, kept);
            outputs[1..].iter_mut().for_each(|x| *x = x.reshape(&x.shape()[..kept]));
            return outputs;
        }
        // In reverse order, a lower triangle is an upper one.
        Factorization::SolveTriangular(triangle) if triangle.is_lower() => {
            let upper = if triangle.is_unit() { Triangle::UnitUpper } else { Triangle::Upper };
            let how = Factorization::SolveTriangular(upper);
            let x = solve(how, &a.flip(kept).flip(kept + 1), &b.flip(kept)).remove(0);
            return vec![reassembled(&x.flip(kept))];
        }
        _ => {
            let all = [("x", a.dtype, &[rows, count][..]), ("failed", Bool, &[])];
            let each = a.broadcast(&b.shape_with(kept + 1, rows));
            call(how, &each, Some(b), &all[..1 + usize::from(how == Factorization::Solve)])
        }
    };
    for failed in &mut outputs[1..] {
        (0..kept).for_each(|axis| *failed = failed.narrow(axis, 0, a.len(axis)));
    }
    outputs
}

/// Some fields of the result of the function in `shaders/small/` that has the name of `how`.
fn call<'a>(
    how: Factorization,
    a: &Tensor<'a>,
    b: Option<&Tensor<'a>>,
    outputs: &[Output<'_>],
) -> Vec<Tensor<'a>> {
    let (builder, kept, [rows, columns]) = (a.builder, a.rank() - 2, sides(a));
    let (mut places, mut arguments, mut width) = (Vec::new(), Vec::new(), 0);
    for x in [a].into_iter().chain(b) {
        let len = x.len(kept + 1);
        for (n, entry) in elements(x, kept).into_iter().enumerate() {
            let place = [n / len, width + n % len];
            if is_read(how, place) {
                places.push(place);
                arguments.push(entry);
            }
        }
        width += len;
    }
    if how == Factorization::Inverse {
        width += rows;
    }
    let is_unit = matches!(how, Factorization::SolveTriangular(triangle) if triangle.is_unit());
    let constants = [
        ("ROWS", rows),
        ("COLUMNS", columns),
        ("STEPS", rows.min(columns)),
        ("WIDTH", width),
        ("UNIT", is_unit.into()),
        ("VECTORS", (outputs.len() > 2).into()),
    ];
    let function = MatrixFunction {
        name: how.name(),
        dtype: a.dtype,
        constants: &constants.map(|(name, value)| (name, value as u32)),
        places: &places,
        outputs,
        // Copies of emulated arithmetic would take many seconds to compile.
        is_unrolled: !builder.device.emulates(a.dtype),
        cost: cost(how, a.dtype, rows * columns * width),
    };
    let invocation = Arc::new(Invocation { routine: function.routine().into(), blocks: vec![] });
    let mut results = builder.call(&invocation, &arguments, &a.shape()[..kept]).into_iter();
    let output = |&(_, _, shape): &Output<'_>| {
        assembled(&Vec::from_iter(results.by_ref().take(shape.iter().product())), shape)
    };
    outputs.iter().map(output).collect()
}

/// Whether a factorisation reads this entry of its matrices.
fn is_read(how: Factorization, [row, column]: [usize; 2]) -> bool {
    match how {
        Factorization::Cholesky | Factorization::Eigh { .. } => column <= row,
        Factorization::SolveTriangular(_) => column >= row,
        _ => true,
    }
}

/// The work of one call, for this product of the three lengths that its loops have.
fn cost(how: Factorization, dtype: DType, volume: usize) -> u32 {
    let has_sweeps = matches!(how, Factorization::Eigh { .. } | Factorization::Svd(_));
    let products = volume as u32 * if has_sweeps { 64 } else { 8 };
    (products * Function::Multiply.cost(dtype)).min(Routine::UNBOUNDED - 1)
}
