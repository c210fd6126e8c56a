//! The associative operators that reductions and scans fold with. `lower` builds them, and
//! `kernels` puts them into launches.

use super::ssa::{Expr, Id, Value};
use super::table::Function;
use crate::dtype::{Constant, DType};

/// An operator on items, which are tuples of fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Operator {
    /// Combines an earlier item, [`Value::Item`], with a later one, [`Value::Other`].
    pub combine: Expr,
    /// The identity of `combine`.
    pub neutral: Expr,
    /// The words of each [`Value::Coefficient`] in `combine` and `neutral`.
    pub coefficients: Vec<u32>,
    pub commutative: bool,
    /// Whether the operator is known to give the same bits however its items are grouped.
    pub exact: bool,
}

/// The axis and the direction of a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sweep {
    pub axis: usize,
    pub reverse: bool,
    /// Whether a result leaves out its own element.
    pub exclusive: bool,
}

impl Operator {
    /// An operator with no results yet, and the steps that read the fields of its two items.
    pub fn on(fields: &[DType], commutative: bool) -> (Operator, [Vec<Id>; 2]) {
        let mut combine = Expr::default();
        let items = [Value::Item, Value::Other].map(|side| {
            fields.iter().enumerate().map(|(n, &dtype)| combine.push(dtype, side(n))).collect()
        });
        (Operator { combine, commutative, ..Operator::default() }, items)
    }

    /// The bytes in all the fields of one item.
    pub fn item_bytes(&self) -> u64 {
        self.combine.result_dtypes().map(|dtype| dtype.size() as u64).sum()
    }

    /// Adds `constant` to the coefficients, which are parameters of a launch, and returns the value
    /// that reads it.
    pub fn coefficient(&mut self, constant: Constant) -> Value {
        let first = self.coefficients.len();
        self.coefficients.extend(&constant.words[..constant.dtype.words()]);
        Value::Coefficient(first)
    }

    /// Gives the next field its neutral value.
    pub fn push_neutral(&mut self, constant: Constant) {
        let value = self.coefficient(constant);
        let id = self.neutral.push(constant.dtype, value);
        self.neutral.results.push(id);
    }

    /// Appends the fields of `sibling`, so that one operator does both folds.
    pub fn absorb(&mut self, sibling: &Operator) {
        let (fields, words) = (self.combine.results.len(), self.coefficients.len());
        let moved = |expr: &mut Expr, dtype, value: &Value| match *value {
            Value::Item(n) => Some(expr.push(dtype, Value::Item(fields + n))),
            Value::Other(n) => Some(expr.push(dtype, Value::Other(fields + n))),
            Value::Coefficient(n) => Some(expr.push(dtype, Value::Coefficient(words + n))),
            _ => None,
        };
        for (own, theirs) in
            [(&mut self.combine, &sibling.combine), (&mut self.neutral, &sibling.neutral)]
        {
            let results = own.inline(theirs, moved);
            own.results.extend(results);
        }
        self.coefficients.extend(&sibling.coefficients);
        self.commutative &= sibling.commutative;
        self.exact &= sibling.exact;
    }

    /// The operator of a segmented scan. It has a further `u32` field, which is nonzero where a
    /// segment starts.
    pub fn segmented(mut self) -> Operator {
        let (expr, flag) = (&mut self.combine, self.neutral.results.len());
        let flags = [Value::Item, Value::Other].map(|side| expr.push(DType::U32, side(flag)));
        let restarts = expr.convert(Function::Cast, flags[1], DType::Bool);
        for n in 0..flag {
            let later = expr.push(expr.step(expr.results[n]).dtype, Value::Other(n));
            expr.results[n] = expr.apply(Function::Where, &[restarts, later, expr.results[n]]);
        }
        let flagged = expr.apply(Function::BitwiseOr, &flags);
        expr.results.push(flagged);
        self.push_neutral(Constant::whole(0, DType::U32));
        Operator { commutative: false, ..self }
    }
}
