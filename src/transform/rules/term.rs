//! The language of the derivatives in the table of elementwise functions: arrays with operators.

use std::f64::consts::PI;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_complex::Complex;

use crate::dtype::Scalar;
use crate::error::Result;
use crate::expr::{Function, elementwise_functions};
use crate::ops::{DynArray, DynOperand};

pub(super) const I: Complex<f64> = Complex::I;

/// A part of a formula. At least one operand of each operator is an array. In a product, zero times
/// anything is zero.
#[derive(Clone)]
pub(super) enum Term {
    Number(Scalar),
    Array(DynArray),
}

impl Term {
    fn operand(&self) -> DynOperand<'_> {
        match self {
            Term::Number(number) => (*number).into(),
            Term::Array(array) => array.into(),
        }
    }

    fn of(result: Result<DynArray>) -> Term {
        Term::Array(result.expect("the operands of a derivative are floats of one shape"))
    }

    fn apply(function: Function, terms: &[&Term]) -> Term {
        if let (Function::Multiply, [Term::Array(a), Term::Array(b)]) = (function, terms) {
            return Term::of(a.chain(b));
        }
        Term::of(DynArray::apply(function, &Vec::from_iter(terms.iter().map(|x| x.operand()))))
    }

    /// This term times a tangent or a cotangent, unless the term is a plain zero.
    pub fn times(&self, change: &DynArray) -> Option<Result<DynArray>> {
        Some(match self {
            Term::Number(Scalar::Float(0.0)) => return None,
            Term::Number(Scalar::Float(1.0)) => Ok(change.clone()),
            Term::Number(Scalar::Float(-1.0)) => change.negative(),
            Term::Number(number) => change.multiply(*number),
            Term::Array(factor) => change.chain(factor),
        })
    }

    pub fn select(&self, if_true: impl Into<Term>, if_false: impl Into<Term>) -> Term {
        let Term::Array(condition) = self else { unreachable!("a comparison gives an array") };
        Term::of(condition.select(if_true.into().operand(), if_false.into().operand()))
    }

    /// This term divided by the square of `length`, which might itself overflow or vanish.
    pub fn over_square(&self, length: Term) -> Term {
        let reciprocal = 1.0 / length;
        self * &reciprocal * reciprocal
    }

    /// Heaviside's step from `other` to this array, which is ½ where the two are equal.
    pub fn step(&self, other: impl Into<Term>) -> Term {
        let (Term::Array(x), other) = (self, other.into()) else {
            unreachable!("an operand is an array")
        };
        let half = Term::of(DynArray::full(x.device(), [], 0.5, x.dtype().real()));
        self.greater(&other).select(1.0, self.equal(&other).select(half, 0.0))
    }

    /// The derivative of `sigmoid`. `f (1 - f)` would lose all its digits where `f` rounds to 1.
    pub fn logistic_density(&self) -> Term {
        // The function is even, so the sign is chosen for which the exponential cannot overflow.
        let decay = &self.real().less(0.0).select(self, -self).exp();
        decay / (1.0 + decay).square()
    }

    /// The derivative of `digamma`: by reflection to the right of ½, ten steps of the recurrence, and then
    /// the asymptotic series in Bernoulli's numbers.
    pub fn trigamma(&self) -> Term {
        const BERNOULLI: [f64; 7] = [
            1.0 / 6.0,
            -1.0 / 30.0,
            1.0 / 42.0,
            -1.0 / 30.0,
            5.0 / 66.0,
            -691.0 / 2730.0,
            7.0 / 6.0,
        ];
        let is_reflected = self.less(0.5);
        let x = &is_reflected.select(1.0 - self, self);
        let r = &(1.0 / (x + 10.0));
        let square = &r.square();
        let series = BERNOULLI.iter().rev().fold(Term::from(0.0), |sum, &b| sum * square + b);
        let tail = r + square * (0.5 + r * series);
        let right = (0..10).rev().fold(tail, |sum, k| sum + (1.0 / (x + f64::from(k))).square());
        is_reflected.select((PI / (PI * (self - self.round())).sin()).square() - &right, &right)
    }
}

macro_rules! methods {
    ($x:ident $f:ident $(#[doc = $doc:literal]
       $variant:ident $name:ident($($arg:ident),*): $domain:ident -> $yields:ident, $cost:literal
       $(, $derivative:tt)?;
    )*) => {
        #[allow(dead_code, reason = "a derivative may use any function of the table")]
        impl Term {$(
            pub fn $name(&self $(, $arg: impl Into<Term>)*) -> Term {
                Term::apply(Function::$variant, &[self $(, &$arg.into())*])
            }
        )*}
    };
}
elementwise_functions!(methods);

macro_rules! operators {
    ($($trait:ident $method:ident $function:ident;)*) => {$(
        operators!(@ $trait $method $function: [R: Into<Term>] Term, R; [R: Into<Term>] &Term, R;
            [] f64, Term; [] f64, &Term;);
    )*};
    (@ $trait:ident $method:ident $function:ident: $([$($generics:tt)*] $left:ty, $right:ty;)*) => {$(
        impl<$($generics)*> $trait<$right> for $left {
            type Output = Term;

            fn $method(self, right: $right) -> Term {
                Term::apply(Function::$function, &[&self.into(), &right.into()])
            }
        }
    )*};
}

operators! {
    Add add Add;
    Sub sub Subtract;
    Mul mul Multiply;
    Div div Divide;
}

impl Neg for Term {
    type Output = Term;

    fn neg(self) -> Term {
        self.negative()
    }
}

impl Neg for &Term {
    type Output = Term;

    fn neg(self) -> Term {
        self.negative()
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Term {
        term.clone()
    }
}

impl From<f64> for Term {
    fn from(number: f64) -> Term {
        Term::Number(number.into())
    }
}

impl From<Complex<f64>> for Term {
    fn from(number: Complex<f64>) -> Term {
        Term::Number(number.into())
    }
}
