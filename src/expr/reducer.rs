//! The built-in operators. All are commutative.

use num_complex::Complex;

use super::operator::Operator;
use super::ssa::Value;
use super::table::Function;
use crate::dtype::{Constant, DType, Kind};

/// An elementwise function that reductions, scans and scatters can combine elements with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reducer {
    Sum,
    Product,
    Min,
    Max,
}

impl Reducer {
    pub fn function(self) -> Function {
        match self {
            Reducer::Sum => Function::Add,
            Reducer::Product => Function::Multiply,
            Reducer::Min => Function::Minimum,
            Reducer::Max => Function::Maximum,
        }
    }

    /// The number that changes nothing.
    pub fn identity(self, dtype: DType) -> Constant {
        let value = match self {
            Reducer::Sum => 0.0,
            Reducer::Product => 1.0,
            Reducer::Max => f64::NEG_INFINITY,
            Reducer::Min => f64::INFINITY,
        };
        match dtype.kind() {
            Kind::Complex if value.is_infinite() => {
                Constant::complex(Complex::new(value, value), dtype)
            }
            _ => Constant::nearest(value, dtype),
        }
    }

    pub fn operator(self, dtype: DType) -> Operator {
        let (mut operator, [a, b]) = Operator::on(&[dtype], true);
        operator.combine.results = vec![operator.combine.apply(self.function(), &[a[0], b[0]])];
        operator.push_neutral(self.identity(dtype));
        operator
    }
}

impl Operator {
    /// On (key, `u32` position): the first position of the largest key.
    pub fn first_largest(key: DType) -> Operator {
        let (mut operator, [a, b]) = Operator::on(&[key, DType::U32], true);
        let expr = &mut operator.combine;
        let larger = expr.apply(Function::Greater, &[b[0], a[0]]);
        let tied = expr.apply(Function::Equal, &[b[0], a[0]]);
        let earlier = expr.apply(Function::Less, &[b[1], a[1]]);
        let wins_tie = expr.apply(Function::LogicalAnd, &[tied, earlier]);
        let wins = expr.apply(Function::LogicalOr, &[larger, wins_tie]);
        expr.results = [0, 1].map(|n| expr.apply(Function::Where, &[wins, b[n], a[n]])).into();
        operator.push_neutral(Reducer::Max.identity(key));
        operator.push_neutral(Reducer::Min.identity(DType::U32));
        operator
    }

    /// On (count, mean, sum of squared deviations), by Chan's pairwise update.
    pub fn deviations(dtype: DType) -> Operator {
        let (mut operator, [a, b]) = Operator::on(&[dtype; 3], true);
        let expr = &mut operator.combine;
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
        expr.results = vec![count, mean, expr.apply(Function::Add, &[within, between])];
        (0..3).for_each(|_| operator.push_neutral(Reducer::Sum.identity(dtype)));
        operator
    }
}
