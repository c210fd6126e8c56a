"""A ufunc for each elementwise function of the table of calls. `generate.py` writes this file."""

from ._ufunc import ufunc

__all__ = [
    "abs",
    "absolute",
    "acos",
    "acosh",
    "add",
    "angle",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_not",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "complex",
    "conj",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "digamma",
    "divide",
    "equal",
    "erf",
    "erfc",
    "erfinv",
    "exp",
    "exp2",
    "expit",
    "expm1",
    "floor",
    "floor_divide",
    "fma",
    "gamma",
    "greater",
    "greater_equal",
    "hypot",
    "i0",
    "i1",
    "imag",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "left_shift",
    "less",
    "less_equal",
    "lgamma",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "logit",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "polar",
    "positive",
    "pow",
    "power",
    "real",
    "reciprocal",
    "remainder",
    "right_shift",
    "round",
    "rsqrt",
    "sigmoid",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "true_divide",
    "trunc",
    "xlogy",
]

abs = ufunc("abs", 1, "Element", "The magnitude of each element.")
acos = ufunc("acos", 1, "Inexact", "The angle whose cosine is each element.")
acosh = ufunc("acosh", 1, "Inexact", "The inverse hyperbolic cosine of each element.")
add = ufunc("add", 2, "Element", "The sum of each pair of elements. Integers wrap.")
angle = ufunc(
    "angle", 1, "Inexact", "The angle of each element in the complex plane, from -π to π."
)
asin = ufunc("asin", 1, "Inexact", "The angle whose sine is each element.")
asinh = ufunc("asinh", 1, "Inexact", "The inverse hyperbolic sine of each element.")
atan = ufunc("atan", 1, "Inexact", "The angle whose tangent is each element.")
atan2 = ufunc(
    "atan2", 2, "Float", "The angle of each point, given its rise (y) and then its `run` (x)."
)
atanh = ufunc("atanh", 1, "Inexact", "The inverse hyperbolic tangent of each element.")
bitwise_and = ufunc("bitwise_and", 2, "Bitwise", "The bits set in both elements of each pair.")
bitwise_invert = ufunc("bitwise_invert", 1, "Bitwise", "Each element with every bit flipped.")
bitwise_left_shift = ufunc(
    "bitwise_left_shift",
    2,
    "Integer",
    "Each element shifted left. A count of the type's width or more gives zero.",
)
bitwise_or = ufunc("bitwise_or", 2, "Bitwise", "The bits set in either element of each pair.")
bitwise_right_shift = ufunc(
    "bitwise_right_shift", 2, "Integer", "Each element shifted right, keeping its sign."
)
bitwise_xor = ufunc(
    "bitwise_xor", 2, "Bitwise", "The bits set in exactly one element of each pair."
)
cbrt = ufunc("cbrt", 1, "Float", "The cube root of each element.")
ceil = ufunc("ceil", 1, "NotComplex", "Each element rounded up.")
complex = ufunc(
    "complex",
    2,
    "Float",
    "The complex numbers with these real parts and the imaginary parts `imag`.",
)
conj = ufunc("conj", 1, "Element", "Each element with the sign of its imaginary part changed.")
copysign = ufunc(
    "copysign", 2, "Float", "The magnitude of each element, with the sign of its partner."
)
cos = ufunc("cos", 1, "Inexact", "The cosine of each angle, in radians.")
cosh = ufunc("cosh", 1, "Inexact", "The hyperbolic cosine of each element.")
digamma = ufunc("digamma", 1, "Float", "The derivative of `lgamma` at each element.")
divide = ufunc("divide", 2, "Inexact", "The true quotient of each pair of elements.")
equal = ufunc("equal", 2, "Element", "Whether each pair of elements is equal. NaN equals nothing.")
erf = ufunc("erf", 1, "Float", "The error function of each element.")
erfc = ufunc("erfc", 1, "Float", "One less the error function of each element, accurate far out.")
erfinv = ufunc("erfinv", 1, "Float", "The number whose error function is each element.")
exp = ufunc("exp", 1, "Inexact", "e to the power of each element.")
exp2 = ufunc("exp2", 1, "Inexact", "2 to the power of each element.")
expit = ufunc("expit", 1, "Float", "SciPy's name for `sigmoid`.")
expm1 = ufunc("expm1", 1, "Inexact", "`exp` less one, accurate near zero.")
floor = ufunc("floor", 1, "NotComplex", "Each element rounded down.")
floor_divide = ufunc(
    "floor_divide", 2, "Real", "The quotient rounded down. An integer divided by zero gives zero."
)
fma = ufunc(
    "fma",
    3,
    "Number",
    "Each element times `factor`, plus `term`. For real floats the product is not rounded.",
)
gamma = ufunc(
    "gamma",
    1,
    "Float",
    "The gamma function of each element, which for a whole number n is (n - 1)!.",
)
greater = ufunc("greater", 2, "Element", "Whether each element is greater than its partner.")
greater_equal = ufunc(
    "greater_equal", 2, "Element", "Whether each element is at least its partner."
)
hypot = ufunc(
    "hypot", 2, "Float", "The distance of each point from the origin, with no overflow on the way."
)
i0 = ufunc(
    "i0", 1, "Float", "The modified Bessel function of the first kind and order 0, of each element."
)
i1 = ufunc(
    "i1",
    1,
    "Float",
    "The modified Bessel function of the first kind and order 1: the derivative of `i0`.",
)
imag = ufunc("imag", 1, "Element", "The imaginary part of each element.")
isfinite = ufunc("isfinite", 1, "Element", "Whether each element is neither infinite nor NaN.")
isinf = ufunc("isinf", 1, "Element", "Whether each element is infinite.")
isnan = ufunc("isnan", 1, "Element", "Whether each element is NaN.")
less = ufunc("less", 2, "Element", "Whether each element is less than its partner.")
less_equal = ufunc("less_equal", 2, "Element", "Whether each element is at most its partner.")
lgamma = ufunc(
    "lgamma",
    1,
    "Float",
    "The logarithm of the magnitude of `gamma`, with no overflow on the way: SciPy's `gammaln`.",
)
log = ufunc("log", 1, "Inexact", "The natural logarithm of each element.")
log10 = ufunc("log10", 1, "Inexact", "The base-10 logarithm of each element.")
log1p = ufunc(
    "log1p", 1, "Inexact", "The natural logarithm of one plus each element, accurate near zero."
)
log2 = ufunc("log2", 1, "Inexact", "The base-2 logarithm of each element.")
logaddexp = ufunc(
    "logaddexp",
    2,
    "Float",
    "The logarithm of the sum of each pair's exponentials, with no overflow on the way.",
)
logical_and = ufunc("logical_and", 2, "Truth", "Whether both elements of each pair are nonzero.")
logical_not = ufunc("logical_not", 1, "Truth", "Whether each element is zero.")
logical_or = ufunc("logical_or", 2, "Truth", "Whether either element of each pair is nonzero.")
logical_xor = ufunc(
    "logical_xor", 2, "Truth", "Whether exactly one element of each pair is nonzero."
)
logit = ufunc("logit", 1, "Float", "The inverse of `sigmoid`: the logarithm of x / (1 - x).")
maximum = ufunc(
    "maximum", 2, "Element", "The larger of each pair of elements, or NaN if either is NaN."
)
minimum = ufunc(
    "minimum", 2, "Element", "The smaller of each pair of elements, or NaN if either is NaN."
)
multiply = ufunc("multiply", 2, "Element", "The product of each pair of elements. Integers wrap.")
negative = ufunc("negative", 1, "Number", "Each element with its sign changed. Integers wrap.")
nextafter = ufunc(
    "nextafter", 2, "Float", "The float next to each element, in the direction of `toward`."
)
not_equal = ufunc(
    "not_equal", 2, "Element", "Whether each pair of elements differs. NaN differs from everything."
)
polar = ufunc("polar", 2, "Float", "The complex numbers with these magnitudes, at `angle`.")
positive = ufunc("positive", 1, "Number", "Each element as it is.")
pow = ufunc(
    "pow",
    2,
    "Number",
    "Each element to a power. A negative power of an integer is rounded toward zero.",
)
real = ufunc("real", 1, "Element", "The real part of each element.")
reciprocal = ufunc("reciprocal", 1, "Inexact", "One divided by each element.")
remainder = ufunc(
    "remainder", 2, "Real", "What `floor_divide` leaves over. It has the sign of the divisor."
)
round = ufunc(
    "round",
    1,
    "Element",
    "Each element rounded to the nearest whole number, halves to the even one.",
)
rsqrt = ufunc("rsqrt", 1, "Float", "One divided by the square root of each element.")
sigmoid = ufunc("sigmoid", 1, "Float", "The logistic function of each element: 1 / (1 + e^-x).")
sign = ufunc("sign", 1, "Number", "Each element divided by its magnitude, or zero. NaN stays NaN.")
signbit = ufunc(
    "signbit", 1, "Float", "Whether the sign bit of each element is set, as it is for -0."
)
sin = ufunc("sin", 1, "Inexact", "The sine of each angle, in radians.")
sinh = ufunc("sinh", 1, "Inexact", "The hyperbolic sine of each element.")
sqrt = ufunc("sqrt", 1, "Inexact", "The square root of each element.")
square = ufunc("square", 1, "Number", "Each element times itself.")
subtract = ufunc("subtract", 2, "Number", "The difference of each pair of elements. Integers wrap.")
tan = ufunc("tan", 1, "Inexact", "The tangent of each angle, in radians.")
tanh = ufunc("tanh", 1, "Inexact", "The hyperbolic tangent of each element.")
trunc = ufunc("trunc", 1, "NotComplex", "Each element rounded toward zero.")
xlogy = ufunc(
    "xlogy",
    2,
    "Float",
    "Each element times the logarithm of `y`. Zero gives zero, unless `y` is NaN.",
)

absolute = abs
arccos = acos
arccosh = acosh
arcsin = asin
arcsinh = asinh
arctan = atan
arctan2 = atan2
arctanh = atanh
bitwise_not = bitwise_invert
conjugate = conj
invert = bitwise_invert
left_shift = bitwise_left_shift
mod = remainder
power = pow
right_shift = bitwise_right_shift
true_divide = divide
