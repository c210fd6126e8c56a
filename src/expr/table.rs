//! The one table of elementwise functions.
//!
//! A row becomes a [`Function`], a method of `DynArray`, a method of `Array<T>` and a row
//! of the table of calls. Kernels call the WGSL function of the same name in `shaders/functions/`.

use crate::dtype::{DType, Kind};

/// Hands the rows to the macro `$then`. A row reads
/// `Variant name(arguments after the first): Domain -> Yields, cost, [derivatives];`.
///
/// There is a derivative for each operand, as a formula of `transform` in which `x` is the first operand
/// and `f` the result. Of a real result, only the real part of the change counts. A row with no derivatives
/// is piecewise constant, but for `conj` and `sign`, whose change is no multiple of a complex operand's.
macro_rules! elementwise_functions {
    ($then:ident) => {
        $then! {
            x f
            /// The sum of each pair of elements. Integers wrap.
            Add add(other): Element -> Same, 1, [1.0, 1.0];
            /// The difference of each pair of elements. Integers wrap.
            Subtract subtract(other): Number -> Same, 1, [1.0, -1.0];
            /// The product of each pair of elements. Integers wrap.
            Multiply multiply(other): Element -> Same, 1, [other, x];
            /// The true quotient of each pair of elements.
            Divide divide(other): Inexact -> Same, 3, [1.0 / other, -f / other];
            /// The quotient rounded down. An integer divided by zero gives zero.
            FloorDivide floor_divide(other): Real -> Same, 40;
            /// What `floor_divide` leaves over. It has the sign of the divisor.
            Remainder remainder(other): Real -> Same, 40, [1.0, -x.floor_divide(other)];
            /// Each element to a power. A negative power of an integer is rounded toward zero.
            Pow pow(exponent): Number -> Same, 40,
                [exponent * x.pow(exponent - 1.0), f * x.equal(0.0).select(1.0, x).log()];
            /// Each element times `factor`, plus `term`. For real floats the product is not rounded.
            Fma fma(factor, term): Number -> Same, 12, [factor, x, 1.0];
            /// Each element with its sign changed. Integers wrap.
            Negative negative(): Number -> Same, 1, [-1.0];
            /// Each element as it is.
            Positive positive(): Number -> Same, 1, [1.0];
            /// The magnitude of each element.
            Abs abs(): Element -> Part, 1, [x.sign().conj()];
            /// Each element divided by its magnitude, or zero. NaN stays NaN.
            Sign sign(): Number -> Same, 1;
            /// Each element times itself.
            Square square(): Number -> Same, 1, [2.0 * x];
            /// One divided by each element.
            Reciprocal reciprocal(): Inexact -> Same, 3, [-f * f];
            /// The larger of each pair of elements, or NaN if either is NaN.
            Maximum maximum(other): Element -> Same, 1, [x.step(other), other.step(x)];
            /// The smaller of each pair of elements, or NaN if either is NaN.
            Minimum minimum(other): Element -> Same, 1, [other.step(x), x.step(other)];
            /// Each element, raised to `min` and then lowered to `max`.
            Clip clip(min, max): Element -> Same, 2, [
                x.step(min) * max.step(x.maximum(min)),
                min.step(x) * max.step(x.maximum(min)),
                x.maximum(min).step(max)
            ];

            /// Each element rounded down.
            Floor floor(): NotComplex -> Same, 1;
            /// Each element rounded up.
            Ceil ceil(): NotComplex -> Same, 1;
            /// Each element rounded to the nearest whole number, halves to the even one.
            Round round(): Element -> Same, 1;
            /// Each element rounded toward zero.
            Trunc trunc(): NotComplex -> Same, 1;
            /// The magnitude of each element, with the sign of its partner.
            CopySign copysign(sign): Float -> Same, 1, [x.sign() * f.sign(), 0.0];
            /// The float next to each element, in the direction of `toward`.
            NextAfter nextafter(toward): Float -> Same, 2, [1.0, 0.0];

            /// The real part of each element.
            Real real(): Element -> Part, 1, [1.0];
            /// The imaginary part of each element.
            Imag imag(): Element -> Part, 1, [-I];
            /// Each element with the sign of its imaginary part changed.
            Conj conj(): Element -> Same, 1;
            /// The angle of each element in the complex plane, from -π to π.
            Angle angle(): Inexact -> Part, 24, [x.sign().conj() * -I * (1.0 / x.abs())];
            /// The complex numbers with these real parts and the imaginary parts `imag`.
            Complex complex(imag): Float -> Complex, 1, [1.0, I];
            /// The complex numbers with these magnitudes, at `angle`.
            Polar polar(angle): Float -> Complex, 16, [angle.cos().complex(angle.sin()), f * I];

            /// The square root of each element.
            Sqrt sqrt(): Inexact -> Same, 4, [0.5 / f];
            /// One divided by the square root of each element.
            Rsqrt rsqrt(): Float -> Same, 6, [-0.5 * f / x];
            /// The cube root of each element.
            Cbrt cbrt(): Float -> Same, 16, [1.0 / (3.0 * f * f)];
            /// The distance of each point from the origin, with no overflow on the way.
            Hypot hypot(other): Float -> Same, 10, [x * (1.0 / f), other * (1.0 / f)];
            /// e to the power of each element.
            Exp exp(): Inexact -> Same, 16, [f];
            /// 2 to the power of each element.
            Exp2 exp2(): Inexact -> Same, 16, [LN_2 * f];
            /// `exp` less one, accurate near zero.
            Expm1 expm1(): Inexact -> Same, 16, [x.exp()];
            /// The natural logarithm of each element.
            Log log(): Inexact -> Same, 16, [1.0 / x];
            /// The natural logarithm of one plus each element, accurate near zero.
            Log1p log1p(): Inexact -> Same, 16, [1.0 / (1.0 + x)];
            /// The base-2 logarithm of each element.
            Log2 log2(): Inexact -> Same, 16, [LOG2_E / x];
            /// The base-10 logarithm of each element.
            Log10 log10(): Inexact -> Same, 16, [LOG10_E / x];
            /// The logarithm of the sum of each pair's exponentials, with no overflow on the way.
            LogAddExp logaddexp(other): Float -> Same, 32,
                [(x - other).sigmoid(), (other - x).sigmoid()];
            /// The logistic function of each element: 1 / (1 + e^-x).
            Sigmoid sigmoid(): Float -> Same, 20, [x.logistic_density()];
            /// The error function of each element.
            Erf erf(): Float -> Same, 32, [FRAC_2_SQRT_PI * (-x * x).exp()];
            /// One less the error function of each element, accurate far out.
            Erfc erfc(): Float -> Same, 32, [-FRAC_2_SQRT_PI * (-x * x).exp()];
            /// The number whose error function is each element.
            Erfinv erfinv(): Float -> Same, 80, [(f * f).exp() / FRAC_2_SQRT_PI];
            /// SciPy's name for `sigmoid`.
            Expit expit(): Float -> Same, 20, [x.logistic_density()];
            /// The inverse of `sigmoid`: the logarithm of x / (1 - x).
            Logit logit(): Float -> Same, 24, [1.0 / (x * (1.0 - x))];
            /// Each element times the logarithm of `y`. Zero gives zero, unless `y` is NaN.
            XLogY xlogy(y): Float -> Same, 18, [y.log(), x * (1.0 / y)];
            /// The gamma function of each element, which for a whole number n is (n - 1)!.
            Gamma gamma(): Float -> Same, 96, [f * x.digamma()];
            /// The logarithm of the magnitude of `gamma`, with no overflow on the way: SciPy's `gammaln`.
            Lgamma lgamma(): Float -> Same, 96, [x.digamma()];
            /// The derivative of `lgamma` at each element.
            Digamma digamma(): Float -> Same, 48, [x.trigamma()];
            /// The modified Bessel function of the first kind and order 0, of each element.
            I0 i0(): Float -> Same, 40, [x.i1()];
            /// The modified Bessel function of the first kind and order 1: the derivative of `i0`.
            I1 i1(): Float -> Same, 40, [x.equal(0.0).select(0.5, x.i0() - f / x)];

            /// The sine of each angle, in radians.
            Sin sin(): Inexact -> Same, 24, [x.cos()];
            /// The cosine of each angle, in radians.
            Cos cos(): Inexact -> Same, 24, [-x.sin()];
            /// The tangent of each angle, in radians.
            Tan tan(): Inexact -> Same, 24, [1.0 + f * f];
            /// The angle whose sine is each element.
            Asin asin(): Inexact -> Same, 24, [1.0 / ((1.0 - x).sqrt() * (1.0 + x).sqrt())];
            /// The angle whose cosine is each element.
            Acos acos(): Inexact -> Same, 24, [-1.0 / ((1.0 - x).sqrt() * (1.0 + x).sqrt())];
            /// The angle whose tangent is each element.
            Atan atan(): Inexact -> Same, 24, [1.0 / (1.0 + x * x)];
            /// The angle of each point, given its rise (y) and then its `run` (x).
            Atan2 atan2(run): Float -> Same, 24,
                [run.over_square(x.hypot(run)), -x.over_square(x.hypot(run))];
            /// The hyperbolic sine of each element.
            Sinh sinh(): Inexact -> Same, 24, [x.cosh()];
            /// The hyperbolic cosine of each element.
            Cosh cosh(): Inexact -> Same, 24, [x.sinh()];
            /// The hyperbolic tangent of each element.
            Tanh tanh(): Inexact -> Same, 24, [4.0 * (2.0 * x).logistic_density()];
            /// The inverse hyperbolic sine of each element.
            Asinh asinh(): Inexact -> Same, 24, [1.0 / f.cosh()];
            /// The inverse hyperbolic cosine of each element.
            Acosh acosh(): Inexact -> Same, 24, [1.0 / ((x - 1.0).sqrt() * (x + 1.0).sqrt())];
            /// The inverse hyperbolic tangent of each element.
            Atanh atanh(): Inexact -> Same, 24, [1.0 / ((1.0 - x) * (1.0 + x))];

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
            /// Whether the sign bit of each element is set, as it is for -0.
            SignBit signbit(): Float -> Bool, 1;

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
    Real,
    Bitwise,
    Integer,
    /// Integers and `bool` become the default float.
    Inexact,
    /// As `Inexact`, but complex numbers are refused.
    Float,
    /// `Real`, with `bool` too.
    NotComplex,
    /// Other operands become `bool`.
    Truth,
}

impl Domain {
    /// The dtype to compute in for operands that promote to `dtype`, if they are accepted.
    pub fn admit(self, dtype: DType) -> Option<DType> {
        use Domain::*;
        match (self, dtype.kind()) {
            (Number | Real | Integer, Kind::Bool) => None,
            (Bitwise | Integer, Kind::Float | Kind::Complex) => None,
            (Real | Float | NotComplex, Kind::Complex) => None,
            (Inexact | Float, _) => Some(dtype.at_least(Kind::Float)),
            (Truth, _) => Some(DType::Bool),
            _ => Some(dtype),
        }
    }
}

/// How the dtype of a function's result follows from the dtype that it computes in.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Yields {
    Same,
    Bool,
    /// The type of the parts of a complex number.
    Part,
    Complex,
}

/// A row of the table, as data.
#[derive(Debug)]
pub(crate) struct Signature {
    /// The name in the Python Array API standard.
    pub name: &'static str,
    pub function: Function,
    /// How many operands the function takes.
    #[cfg(test)]
    pub arity: usize,
    pub domain: Domain,
    yields: Yields,
    cost: u32,
}

macro_rules! define_functions {
    ($x:ident $f:ident $(#[doc = $doc:literal]
       $variant:ident $name:ident($($arg:ident),*): $domain:ident -> $yields:ident, $cost:literal
       $(, $derivative:tt)?;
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
            /// The `i32` exponent of a float, or of the larger part of a complex number.
            Logb,
            /// The argument, divided by 2 to the power of its [`Logb`](Self::Logb).
            Significand,
            /// The second argument, a significand, times 2 to the power of the first, an `i32`.
            Scalb,
            /// The bits of the argument, as the dtype of the step.
            Reinterpret,
            /// An index, which if negative is counted from the end of an axis of this length.
            FromEnd,
            /// A float unchanged, but rounded: the product that made it cannot fuse into a sum.
            Fenced,
            /// A product of the chain rule, in which zero times anything is zero.
            Chain,
            /// Random bits, from a position and the state of a generator.
            Random,
            /// As `Random`, but a uniform integer below the last argument.
            RandomBelow,
            /// The last argument times a random fraction, rounded down.
            RandomPart,
            /// A gamma variate of scale 1, whose shape is the last argument.
            RandomGamma,
            /// A beta variate, whose parameters are the last two arguments.
            RandomBeta,
            /// An `i32` Poisson variate, whose mean is the last argument.
            RandomPoisson,
            /// An `i32` binomial variate, from a count of trials and a probability of at most ½.
            RandomBinomial,
            /// The last argument, a binary fraction, under the position's Owen scramble.
            RandomScramble,
        }

        /// Every elementwise function.
        pub(crate) static ELEMENTWISE: &[Signature] = &[$(Signature {
            name: stringify!($name),
            function: Function::$variant,
            #[cfg(test)]
            arity: ["x" $(, stringify!($arg))*].len(),
            domain: Domain::$domain,
            yields: Yields::$yields,
            cost: $cost,
        }),*];
    };
}
elementwise_functions!(define_functions);

impl Function {
    /// This function's row of the table. Internal functions, such as `Cast`, have none.
    pub fn signature(self) -> Option<&'static Signature> {
        ELEMENTWISE.get(self as usize)
    }

    pub fn name(self) -> &'static str {
        match self {
            Function::Where => "where",
            Function::Cast => "cast",
            Function::OrderKey => "order_key",
            Function::Logb => "logb",
            Function::Significand => "significand",
            Function::Scalb => "scalb",
            Function::Reinterpret => "reinterpret",
            Function::FromEnd => "from_end",
            Function::Fenced => "fenced",
            Function::Chain => "chain",
            Function::Random => "random",
            Function::RandomBelow => "random_below",
            Function::RandomPart => "random_part",
            Function::RandomGamma => "random_gamma",
            Function::RandomBeta => "random_beta",
            Function::RandomPoisson => "random_poisson",
            Function::RandomBinomial => "random_binomial",
            Function::RandomScramble => "random_scramble",
            _ => ELEMENTWISE[self as usize].name,
        }
    }

    /// Whether this is one of the six comparisons.
    pub fn compares(self) -> bool {
        use Function::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    /// The dtype of the result, for operands of `dtype`.
    pub fn result(self, dtype: DType) -> DType {
        match self.signature().map(|row| row.yields) {
            Some(Yields::Bool) => DType::Bool,
            Some(Yields::Part) => dtype.real(),
            Some(Yields::Complex) => dtype.at_least(Kind::Complex),
            _ => dtype,
        }
    }

    /// Rough work for each result of `dtype`, in additions of `f32`. It must be at least the
    /// number of loop iterations that the WGSL function can run, because kernels budget by it.
    pub fn cost(self, dtype: DType) -> u32 {
        let only_moves_bits = matches!(self, Function::Conj | Function::Negative | Function::Where);
        let weight = match dtype {
            DType::I64 | DType::U64 => 2,
            DType::F64 | DType::C64 => 4,
            DType::C128 if only_moves_bits => 4,
            DType::C128 => 16,
            _ => 1,
        };
        weight
            * match self {
                Function::Random | Function::RandomPart => 24,
                // The average cost, since the loop of rejections has no useful bound.
                Function::RandomBelow => 64,
                Function::RandomScramble => 160,
                Function::RandomGamma | Function::RandomPoisson => 256,
                Function::RandomBeta | Function::RandomBinomial => 512,
                _ => self.signature().map_or(1, |row| row.cost),
            }
    }
}
