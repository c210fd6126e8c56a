//! The built-in operators. Each folds a tuple of fields, and its result is the last one.

use num_complex::Complex;
use smallvec::{SmallVec, smallvec};

use super::{Expr, Function, Id, Operator, Value};
use crate::dtype::{Constant, DType, Kind};

/// All of these are commutative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reducer {
    Sum,
    Product,
    Min,
    Max,
    /// Over (key, position): the first position of the largest key.
    ArgMax,
    /// Over (count, mean, sum of squared deviations), by Chan's pairwise update.
    Deviations,
}

impl Reducer {
    /// The value of `field` that changes nothing.
    pub fn identity(self, field: usize, dtype: DType) -> Constant {
        let value = match (self, field) {
            (Reducer::Sum | Reducer::Deviations, _) => 0.0,
            (Reducer::Product, _) => 1.0,
            (Reducer::Max, _) | (Reducer::ArgMax, 0) => f64::NEG_INFINITY,
            (Reducer::Min | Reducer::ArgMax, _) => f64::INFINITY,
        };
        match dtype.kind() {
            Kind::Complex if value.is_infinite() => {
                Constant::complex(Complex::new(value, value), dtype)
            }
            _ => Constant::nearest(value, dtype),
        }
    }

    pub fn operator(self, fields: &[DType]) -> Operator {
        let (mut operator, [a, b]) = Operator::on(fields, true);
        operator.combine.results = self.combine(&mut operator.combine, &a, &b).to_vec();
        for (n, &dtype) in fields.iter().enumerate() {
            operator.push_neutral(self.identity(n, dtype));
        }
        operator
    }

    /// The elementwise function that it is, if it has one field.
    pub fn function(self) -> Option<Function> {
        match self {
            Reducer::Sum => Some(Function::Add),
            Reducer::Product => Some(Function::Multiply),
            Reducer::Min => Some(Function::Minimum),
            Reducer::Max => Some(Function::Maximum),
            Reducer::ArgMax | Reducer::Deviations => None,
        }
    }

    /// Appends the steps that combine tuples `a` and `b`, and returns the combined tuple.
    fn combine(self, expr: &mut Expr, a: &[Id], b: &[Id]) -> SmallVec<[Id; 4]> {
        match self.function() {
            Some(function) => smallvec![expr.apply(function, &[a[0], b[0]])],
            None if self == Reducer::ArgMax => first_largest(expr, a, b),
            None => pooled_deviations(expr, a, b),
        }
    }
}

fn first_largest(expr: &mut Expr, a: &[Id], b: &[Id]) -> SmallVec<[Id; 4]> {
    let larger = expr.apply(Function::Greater, &[b[0], a[0]]);
    let tied = expr.apply(Function::Equal, &[b[0], a[0]]);
    let earlier = expr.apply(Function::Less, &[b[1], a[1]]);
    let wins_tie = expr.apply(Function::LogicalAnd, &[tied, earlier]);
    let wins = expr.apply(Function::LogicalOr, &[larger, wins_tie]);
    a.iter().zip(b).map(|(&a, &b)| expr.apply(Function::Where, &[wins, b, a])).collect()
}

fn pooled_deviations(expr: &mut Expr, a: &[Id], b: &[Id]) -> SmallVec<[Id; 4]> {
    let dtype = expr.step(a[0]).dtype;
    let count = expr.apply(Function::Add, &[a[0], b[0]]);
    // Too small to change a count of one or more; it keeps two empty tuples from giving 0 / 0.
    let tiny = expr.push(dtype, Value::Literal(Constant::nearest(1e-30, dtype)));
    let divisor = expr.apply(Function::Add, &[count, tiny]);
    let share = expr.apply(Function::Divide, &[b[0], divisor]);
    let gap = expr.apply(Function::Subtract, &[b[1], a[1]]);
    let shift = expr.apply(Function::Multiply, &[gap, share]);
    let mean = expr.apply(Function::Add, &[a[1], shift]);
    let weighted = expr.apply(Function::Multiply, &[shift, a[0]]);
    let between = expr.apply(Function::Multiply, &[weighted, gap]);
    let within = expr.apply(Function::Add, &[a[2], b[2]]);
    smallvec![count, mean, expr.apply(Function::Add, &[within, between])]
}
