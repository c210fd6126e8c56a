//! The built-in operators: a dtype in, an [`Operator`] for `lower` or a kernel out. All are
//! commutative.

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

    /// The identity of the function in `dtype`.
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
        Operator { exact: dtype.kind() < Kind::Float, ..operator }
    }
}

impl Operator {
    /// Finds the first position of the largest key. An item is a key and a `u32` position.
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

    /// The sums of a softmax in one pass. An item is the maximum, a pivot, the sum of `exp(x -
    /// pivot)` and the sum of `exp(x - maximum)`. The last field is made anew from the others, so
    /// compilers leave it out of a loop.
    ///
    /// The pivot is an element within 1 of the maximum. If the pivot followed every rise of the
    /// maximum, a slowly rising row would have its sum scaled, and rounded, once more for each
    /// element.
    pub fn exponentials(dtype: DType) -> Operator {
        use Function::{Add, Equal, Exp, Less, Maximum, Multiply, Subtract, Where};
        let (mut operator, [a, b]) = Operator::on(&[dtype; 4], true);
        let expr = &mut operator.combine;
        let [zero, one] =
            [0.0, 1.0].map(|n| expr.push(dtype, Value::Literal(Constant::nearest(n, dtype))));
        let (most, reach) = (expr.apply(Maximum, &[a[0], b[0]]), expr.apply(Add, &[a[1], one]));
        let moves = expr.apply(Less, &[reach, b[0]]);
        let [[pivot, kept], [other, scaled]] = [[&b, &a], [&a, &b]]
            .map(|[x, y]| [1, 2].map(|n| expr.apply(Where, &[moves, x[n], y[n]])));
        // Two pivots of -inf, as in a masked stretch of a row, must not give NaN.
        let (tied, gap) =
            (expr.apply(Equal, &[other, pivot]), expr.apply(Subtract, &[other, pivot]));
        let gap = expr.apply(Where, &[tied, zero, gap]);
        let scale = expr.apply(Exp, &[gap]);
        let added = expr.apply(Multiply, &[scaled, scale]);
        let sum = expr.apply(Add, &[kept, added]);
        let lag = expr.apply(Subtract, &[pivot, most]);
        let scale = expr.apply(Exp, &[lag]);
        expr.results = vec![most, pivot, sum, expr.apply(Multiply, &[sum, scale])];
        for reducer in [Reducer::Max, Reducer::Max, Reducer::Sum, Reducer::Sum] {
            operator.push_neutral(reducer.identity(dtype));
        }
        operator
    }

    /// Merges the parts of an attention. An item is a finite maximum, the sum of the weights `exp(x
    /// - maximum)`, and the weighted sum of the values.
    pub fn weighted_sums(dtype: DType) -> Operator {
        use Function::{Add, Exp, Maximum, Multiply, Subtract};
        let (mut operator, items) = Operator::on(&[dtype; 3], true);
        let expr = &mut operator.combine;
        let most = expr.apply(Maximum, &[items[0][0], items[1][0]]);
        let [a, b] = items.map(|item| {
            let gap = expr.apply(Subtract, &[item[0], most]);
            let scale = expr.apply(Exp, &[gap]);
            [1, 2].map(|n| expr.apply(Multiply, &[item[n], scale]))
        });
        expr.results = vec![most, expr.apply(Add, &[a[0], b[0]]), expr.apply(Add, &[a[1], b[1]])];
        for neutral in [dtype.finfo().expect("a float").min, 0.0, 0.0] {
            operator.push_neutral(Constant::nearest(neutral, dtype));
        }
        operator
    }

    /// A product of floats that neither overflows nor underflows. An item is a significand and an
    /// `i64` exponent.
    pub fn scaled_product(dtype: DType) -> Operator {
        let (mut operator, [a, b]) = Operator::on(&[dtype, DType::I64], true);
        let expr = &mut operator.combine;
        let product = expr.apply(Function::Multiply, &[a[0], b[0]]);
        let carry = expr.convert(Function::Logb, product, DType::I32);
        let carry = expr.convert(Function::Cast, carry, DType::I64);
        let exponent = expr.apply(Function::Add, &[a[1], b[1]]);
        let significand = expr.apply(Function::Significand, &[product]);
        expr.results = vec![significand, expr.apply(Function::Add, &[exponent, carry])];
        operator.push_neutral(Reducer::Product.identity(dtype));
        operator.push_neutral(Reducer::Sum.identity(DType::I64));
        operator
    }
}
