//! The one table of elementwise functions.
//!
//! A row becomes a [`Function`], a method of `DynArray`, a method of `Array<T>` and a JavaScript
//! method. Kernels call the WGSL function of the same name in `shaders/functions/`.

use crate::dtype::{DType, Kind};

/// Hands the rows to the macro `$then`. A row reads
/// `Variant name(arguments after the first): Domain -> Yields, cost;`.
macro_rules! elementwise_functions {
    ($then:ident) => {
        $then! {
            /// The sum of each pair of elements. Integers wrap.
            Add add(other): Element -> Same, 1;
            /// The difference of each pair of elements. Integers wrap.
            Subtract subtract(other): Number -> Same, 1;
            /// The product of each pair of elements. Integers wrap.
            Multiply multiply(other): Element -> Same, 1;
            /// The true quotient of each pair of elements.
            Divide divide(other): Float -> Same, 2;
            /// The quotient rounded down. An integer divided by zero gives zero.
            FloorDivide floor_divide(other): Number -> Same, 8;
            /// What `floor_divide` leaves over. It has the sign of the divisor.
            Remainder remainder(other): Number -> Same, 8;
            /// Each element to a power. A negative power of an integer is rounded toward zero.
            Pow pow(exponent): Number -> Same, 33;
            /// Each element with its sign changed. Integers wrap.
            Negative negative(): Number -> Same, 1;
            /// Each element as it is.
            Positive positive(): Number -> Same, 1;
            /// The magnitude of each element.
            Abs abs(): Element -> Same, 1;
            /// -1, 0 or 1, by the sign of each element. NaN stays NaN.
            Sign sign(): Number -> Same, 1;
            /// Each element times itself.
            Square square(): Number -> Same, 1;
            /// One divided by each element.
            Reciprocal reciprocal(): Float -> Same, 2;
            /// The larger of each pair of elements, or NaN if either is NaN.
            Maximum maximum(other): Element -> Same, 1;
            /// The smaller of each pair of elements, or NaN if either is NaN.
            Minimum minimum(other): Element -> Same, 1;
            /// Each element, raised to `min` and then lowered to `max`.
            Clip clip(min, max): Element -> Same, 2;

            /// Each element rounded down.
            Floor floor(): Element -> Same, 1;
            /// Each element rounded up.
            Ceil ceil(): Element -> Same, 1;
            /// Each element rounded to the nearest whole number, halves to the even one.
            Round round(): Element -> Same, 1;
            /// Each element rounded toward zero.
            Trunc trunc(): Element -> Same, 1;

            /// The square root of each element.
            Sqrt sqrt(): Float -> Same, 4;
            /// e to the power of each element.
            Exp exp(): Float -> Same, 16;
            /// The natural logarithm of each element.
            Log log(): Float -> Same, 16;
            /// The base-2 logarithm of each element.
            Log2 log2(): Float -> Same, 16;
            /// The base-10 logarithm of each element.
            Log10 log10(): Float -> Same, 16;
            /// The sine of each angle, in radians.
            Sin sin(): Float -> Same, 16;
            /// The cosine of each angle, in radians.
            Cos cos(): Float -> Same, 16;
            /// The tangent of each angle, in radians.
            Tan tan(): Float -> Same, 16;
            /// The angle whose sine is each element.
            Asin asin(): Float -> Same, 16;
            /// The angle whose cosine is each element.
            Acos acos(): Float -> Same, 16;
            /// The angle whose tangent is each element.
            Atan atan(): Float -> Same, 16;
            /// The angle of each point, given its rise (y) and then its `run` (x).
            Atan2 atan2(run): Float -> Same, 16;
            /// The hyperbolic sine of each element.
            Sinh sinh(): Float -> Same, 16;
            /// The hyperbolic cosine of each element.
            Cosh cosh(): Float -> Same, 16;
            /// The hyperbolic tangent of each element.
            Tanh tanh(): Float -> Same, 16;

            /// Whether each pair of elements is equal. NaN equals nothing.
            Equal equal(other): Element -> Bool, 1;
            /// Whether each pair of elements differs. NaN differs from everything.
            NotEqual not_equal(other): Element -> Bool, 1;
            /// Whether each element is less than its partner.
            Less less(other): Element -> Bool, 1;
            /// Whether each element is at most its partner.
            LessEqual less_equal(other): Element -> Bool, 1;
            /// Whether each element is greater than its partner.
            Greater greater(other): Element -> Bool, 1;
            /// Whether each element is at least its partner.
            GreaterEqual greater_equal(other): Element -> Bool, 1;
            /// Whether each element is NaN.
            IsNan isnan(): Element -> Bool, 1;
            /// Whether each element is infinite.
            IsInf isinf(): Element -> Bool, 1;
            /// Whether each element is neither infinite nor NaN.
            IsFinite isfinite(): Element -> Bool, 1;

            /// Whether both elements of each pair are nonzero.
            LogicalAnd logical_and(other): Truth -> Bool, 1;
            /// Whether either element of each pair is nonzero.
            LogicalOr logical_or(other): Truth -> Bool, 1;
            /// Whether exactly one element of each pair is nonzero.
            LogicalXor logical_xor(other): Truth -> Bool, 1;
            /// Whether each element is zero.
            LogicalNot logical_not(): Truth -> Bool, 1;

            /// The bits set in both elements of each pair.
            BitwiseAnd bitwise_and(other): Bitwise -> Same, 1;
            /// The bits set in either element of each pair.
            BitwiseOr bitwise_or(other): Bitwise -> Same, 1;
            /// The bits set in exactly one element of each pair.
            BitwiseXor bitwise_xor(other): Bitwise -> Same, 1;
            /// Each element with every bit flipped.
            BitwiseInvert bitwise_invert(): Bitwise -> Same, 1;
            /// Each element shifted left. A count of the type's width or more gives zero.
            BitwiseLeftShift bitwise_left_shift(count): Integer -> Same, 1;
            /// Each element shifted right, keeping its sign.
            BitwiseRightShift bitwise_right_shift(count): Integer -> Same, 1;
        }
    };
}
pub(crate) use elementwise_functions;

/// The dtypes that a function computes in. Each is named after the bound of its typed method.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Domain {
    Element,
    Number,
    Bitwise,
    Integer,
    /// Other operands become the default float.
    Float,
    /// Other operands become `bool`.
    Truth,
}

impl Domain {
    /// The dtype to compute in for operands that promote to `dtype`, if they are accepted.
    pub fn admit(self, dtype: DType) -> Option<DType> {
        match (self, dtype.kind()) {
            (Domain::Float, _) => Some(dtype.at_least(Kind::Float)),
            (Domain::Truth, _) => Some(DType::Bool),
            (Domain::Number | Domain::Integer, Kind::Bool) => None,
            (Domain::Bitwise | Domain::Integer, Kind::Float) => None,
            _ => Some(dtype),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Yields {
    Same,
    Bool,
}

/// A row of the table, from which bindings to other languages are generated.
#[derive(Debug)]
pub struct Signature {
    /// The name in the Python Array API standard.
    pub name: &'static str,
    /// The names of the arguments after the first.
    pub arguments: &'static [&'static str],
    /// One line of documentation.
    pub summary: &'static str,
    pub(crate) function: Function,
    pub(crate) domain: Domain,
    yields: Yields,
    cost: u32,
}

macro_rules! define_functions {
    ($(#[doc = $doc:literal]
       $variant:ident $name:ident($($arg:ident),*): $domain:ident -> $yields:ident, $cost:literal;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Function {
            $($variant,)*
            /// The second argument where the first is true, and otherwise the third.
            Where,
            /// The argument in the dtype of the step.
            Cast,
            /// An integer that sorts as the float argument does, with NaN above everything.
            OrderKey,
        }

        /// Every elementwise function.
        pub static ELEMENTWISE: &[Signature] = &[$(Signature {
            name: stringify!($name),
            arguments: &[$(stringify!($arg)),*],
            summary: $doc,
            function: Function::$variant,
            domain: Domain::$domain,
            yields: Yields::$yields,
            cost: $cost,
        }),*];
    };
}
elementwise_functions!(define_functions);

impl Function {
    /// The row of this function. The three with typing rules of their own have none.
    pub fn signature(self) -> Option<&'static Signature> {
        ELEMENTWISE.get(self as usize)
    }

    pub fn name(self) -> &'static str {
        match self {
            Function::Where => "where",
            Function::Cast => "cast",
            Function::OrderKey => "order_key",
            _ => ELEMENTWISE[self as usize].name,
        }
    }

    /// The dtype of the result, for operands of `dtype`.
    pub fn result(self, dtype: DType) -> DType {
        match self.signature().map(|row| row.yields) {
            Some(Yields::Bool) => DType::Bool,
            _ => dtype,
        }
    }

    /// Rough work per element, in additions. It must be at least the number of loop iterations
    /// that the WGSL function can run, because kernels budget their loops by it.
    pub fn cost(self) -> u32 {
        self.signature().map_or(1, |row| row.cost)
    }
}
