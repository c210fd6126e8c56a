//! The operator of a variance: a dtype in, an [`Operator`] for `lower` out.
//!
//! One float holds a large mean too coarsely for the deviations from it. So a mean is a *pivot*, which
//! is one of the elements, and a float *offset* from the pivot, which is about as small as the spread.

use super::operator::Operator;
use super::ssa::{Expr, Id, Value};
use super::table::Function::*;
use crate::dtype::{Constant, DType, Kind};

impl Operator {
    /// Chan's pairwise update. An item is a weight, a pivot and an offset for each of an element's
    /// real `parts`, and the weighted sum of squared deviations.
    pub fn deviations(dtype: DType, parts: usize) -> Operator {
        let float = dtype.at_least(Kind::Float);
        let fields = [&[float][..], &[dtype, float].repeat(parts), &[float]].concat();
        let (mut operator, [a, b]) = Operator::on(&fields, true);
        let (expr, last) = (&mut operator.combine, fields.len() - 1);

        let weight = expr.apply(Add, &[a[0], b[0]]);
        // `tiny` is less than any element's weight, and keeps two empty items from giving 0 / 0.
        let tiny = expr.push(float, Value::Literal(Constant::nearest(1e-30, float)));
        let sizes = [weight, tiny].map(|x| magnitude_key(expr, x));
        let divisor = expr.apply(Maximum, &sizes);
        let divisor = expr.convert(Reinterpret, divisor, float);

        let (mut results, mut squares) = (vec![weight], expr.apply(Add, &[a[last], b[last]]));
        for (pivot, offset) in (1..last).step_by(2).map(|n| (n, n + 1)) {
            let pivots = difference(expr, b[pivot], a[pivot]);
            let offsets = expr.apply(Subtract, &[b[offset], a[offset]]);
            let gap = expr.apply(Add, &[pivots, offsets]);
            let unit = expr.apply(Divide, &[gap, divisor]);
            let [rise, fall] = [b[0], a[0]].map(|weight| expr.apply(Multiply, &[unit, weight]));
            let from_a = expr.apply(Add, &[a[offset], rise]);
            let from_b = expr.apply(Subtract, &[b[offset], fall]);
            // The pivot that is nearer to the new mean stays, so an outlier is soon replaced as the
            // pivot.
            let sizes = [from_b, from_a].map(|x| magnitude_key(expr, x));
            let takes_b = expr.apply(Less, &sizes);
            results.push(expr.apply(Where, &[takes_b, b[pivot], a[pivot]]));
            results.push(expr.apply(Where, &[takes_b, from_b, from_a]));
            let weighted = expr.apply(Multiply, &[rise, a[0]]);
            let between = expr.apply(Multiply, &[weighted, gap]);
            squares = expr.apply(Add, &[squares, between]);
        }
        results.push(squares);
        expr.results = results;
        fields.iter().for_each(|&field| operator.push_neutral(Constant::whole(0, field)));
        operator
    }
}

fn unsigned(dtype: DType) -> DType {
    dtype.unsigned().expect("a real dtype has at most 64 bits")
}

/// `a - b` as a float. Integers are subtracted before they are rounded, and do not wrap.
fn difference(expr: &mut Expr, a: Id, b: Id) -> Id {
    let dtype = expr.step(a).dtype;
    if dtype.kind() == Kind::Float {
        // A product that was fused into the difference would differ from an equal element.
        let b = expr.convert(Fenced, b, dtype);
        return expr.apply(Subtract, &[a, b]);
    }
    let ends = [Maximum, Minimum].map(|end| expr.apply(end, &[a, b]));
    let wrapped = expr.apply(Subtract, &ends);
    let exact = expr.convert(Cast, wrapped, unsigned(dtype));
    let size = expr.convert(Cast, exact, dtype.at_least(Kind::Float));
    let (is_negative, negated) = (expr.apply(Less, &[a, b]), expr.apply(Negative, &[size]));
    expr.apply(Where, &[is_negative, negated, size])
}

/// An integer that sorts as the magnitude of a float does, and is cheaper to compare.
fn magnitude_key(expr: &mut Expr, x: Id) -> Id {
    let size = expr.apply(Abs, &[x]);
    expr.convert(Reinterpret, size, unsigned(expr.step(x).dtype))
}
