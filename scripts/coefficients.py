#!/usr/bin/env python3
"""Derives the constants and series in shaders/functions/float/coefficients.wgsl, and prints it.

Each series is the Chebyshev interpolant with the fewest terms that meets its tolerance, which
comes within a bit of the best polynomial of its degree.
"""

import functools
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import mpmath as mp
import numpy as np

mp.mp.prec = 300


@dataclass
class Format:
    name: str
    bits: int
    digits: int
    max_exponent: int

    def text(self, x: mp.mpf) -> str:
        return str(np.float32(x)) if self.bits == 32 else repr(float(x))


@dataclass
class Series:
    name: str
    formula: str
    function: Callable[[mp.mpf], mp.mpf]
    interval: tuple[float, float]
    # The error allowed, in units of the format's rounding error.
    tolerance: float
    f32_only: bool = False


def of_root(function: Callable[[mp.mpf], mp.mpf]) -> Callable[[mp.mpf], mp.mpf]:
    return lambda z: function(mp.sqrt(z))


def scaled_erfc(t: mp.mpf) -> mp.mpf:
    x = 2 * (1 + t) / (1 - t)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1


def stirling_rest(inverse: mp.mpf) -> mp.mpf:
    x = 1 / inverse
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - LN_SQRT_TWO_PI)


def scaled_bessel(order: int, t: mp.mpf) -> mp.mpf:
    x = 10 * (1 + t) / (1 - t)
    return mp.sqrt(8 * x) * mp.exp(-x) * mp.besseli(order, x) - 1


LN_SQRT_TWO_PI = mp.log(2 * mp.pi) / 2
DIGAMMA_ZERO = mp.findroot(mp.digamma, 1.46)

FORMATS = [Format("f32", 32, 24, 128), Format("f64", 64, 53, 1024)]

# Intervals stop just short of zero, where the formulas are 0 / 0, and run a little past what the
# reductions give.
TINY = 1e-12
SERIES = [
    Series("exp", "(e^x - 1 - x) / x²", lambda x: (mp.expm1(x) - x) / x**2, (-0.35, 0.351), 0.4),
    Series(
        "log",
        "(2 atanh s - 2s - ⅔s³) / s⁵, where x is s²",
        of_root(lambda s: (2 * mp.atanh(s) - 2 * s - 2 * s**3 / 3) / s**5),
        (TINY, 0.0296),
        2,
    ),
    Series(
        "sin",
        "(sin r - r) / r³, where x is r²",
        of_root(lambda r: (mp.sin(r) - r) / r**3),
        (TINY, 0.62),
        0.4,
    ),
    Series(
        "cos",
        "(cos r - 1 + r²/2) / r⁴, where x is r²",
        of_root(lambda r: (mp.cos(r) - 1 + r * r / 2) / r**4),
        (TINY, 0.62),
        0.4,
    ),
    Series(
        "atan",
        "(atan r - r) / r³, where x is r²",
        of_root(lambda r: (mp.atan(r) - r) / r**3),
        (TINY, 0.251),
        0.5,
    ),
    Series(
        "erf", "erf(r) / r - 1, where x is r²", of_root(lambda r: mp.erf(r) / r - 1), (TINY, 1), 0.2
    ),
    Series(
        "erfc",
        "(1 + 2r) e^(r²) erfc r - 1, where x is (r - 2) / (r + 2)",
        scaled_erfc,
        (-0.601, 0.876),
        0.2,
    ),
    Series(
        "erfinv",
        "erfinv(y) / x to 12 bits, where x² is -ln(1 - y²)",
        lambda x: mp.erfinv(mp.sqrt(-mp.expm1(-x * x))) / x,
        (0.015, 6.01),
        2**12,
        f32_only=True,
    ),
    Series(
        "lgamma",
        "(ln Γ(2 + x) - ψ(2) x) / x²",
        lambda x: (mp.loggamma(2 + x) - (1 - mp.euler) * x) / x**2,
        (-0.5, 0.501),
        0.1,
    ),
    Series(
        "stirling",
        "r (ln Γ(r) - (r - ½) ln r + r - ln √(2π)), where x is 1 / r",
        stirling_rest,
        (TINY, 0.4),
        0.2,
    ),
    Series(
        "log_sinc",
        "ln(sin(πr) / πr) / r², where x is r²",
        of_root(lambda r: mp.log(mp.sincpi(r)) / r**2),
        (TINY, 0.25),
        0.5,
    ),
    Series(
        "digamma",
        "ψ(r) / (r - the zero of ψ) - 1, where x is r - 1.5",
        lambda x: mp.digamma(x + 1.5) / (x + 1.5 - DIGAMMA_ZERO) - 1,
        (-0.5, 0.5),
        0.3,
    ),
    Series(
        "far_digamma",
        "r² (ψ(r) - ln r + 1 / 2r), where x is 1 / r",
        lambda x: (mp.digamma(1 / x) + mp.log(x) + x / 2) / x**2,
        (TINY, 0.5),
        0.4,
    ),
    Series(
        "cot",
        "(π cot πr - 1 / r + 4r) / (r/4 - r³), where x is r²",
        of_root(lambda r: (mp.pi * mp.cot(mp.pi * r) - 1 / r + 4 * r) / (r / 4 - r**3)),
        (TINY, 0.251),
        4,
    ),
    Series(
        "i0",
        "(I₀(r) - 1) / r², where x is r²",
        of_root(lambda r: (mp.besseli(0, r) - 1) / r**2),
        (TINY, 4),
        0.1,
    ),
    Series(
        "i1",
        "(I₁(r) - r/2) / r³, where x is r²",
        of_root(lambda r: (mp.besseli(1, r) - r / 2) / r**3),
        (TINY, 4),
        0.05,
    ),
    *(
        Series(
            f"far_i{order}",
            f"√(8r) e^-r I{'₀₁'[order]}(r) - 1, where x is (r - 10) / (r + 10)",
            functools.partial(scaled_bessel, order),
            (-0.667, 0.973),
            0.3,
        )
        for order in (0, 1)
    ),
]

CONSTANTS = {
    "ONE_THIRD": mp.mpf(1) / 3,
    "TWO_THIRDS": mp.mpf(2) / 3,
    "SQRT_HALF": mp.sqrt(0.5),
    "PI": mp.pi,
    "TWO_OVER_PI": 2 / mp.pi,
    "HALF_SQRT_PI": mp.sqrt(mp.pi) / 2,
    "LN_2": mp.log(2),
    "LOG2_E": 1 / mp.log(2),
    "LOG10_E": 1 / mp.log(10),
}
IN_TWO_PARTS = {
    "LN_2": mp.log(2),
    "LOG2_E": 1 / mp.log(2),
    "LOG10_2": mp.log10(2),
    "LOG10_E": 1 / mp.log(10),
    "QUARTER_PI": mp.pi / 4,
    "LN_SQRT_TWO_PI": LN_SQRT_TWO_PI,
    "DIGAMMA_OF_2": 1 - mp.euler,
}


def fit(series: Series, form: Format) -> list[str]:
    """The coefficients, highest power first."""
    # `chebyfit` evaluates each point again for each term.
    function = functools.cache(series.function)
    for terms in range(2, 48):
        coefficients, error = mp.chebyfit(function, series.interval, terms, error=True)
        if error <= series.tolerance * 2.0**-form.digits:
            return [form.text(c) for c in coefficients]
    raise ArithmeticError(f"no series fits {series.name}")


def block(items: list[str], indent: str) -> str:
    return textwrap.fill(
        ", ".join(items) + ",", 100, initial_indent=indent, subsequent_indent=indent
    )


def horner(series: Series, form: Format) -> Iterator[str]:
    first, *rest = fit(series, form)
    yield f"fn {series.name}_series_{form.name}(x: {form.name}) -> {form.name} {{"
    yield f"    var sum = {form.name}({first});"
    if form.bits == 32:
        yield from (f"    sum = fma(sum, x, {c});" for c in rest)
    else:
        yield f"    var terms = array<f64, {len(rest)}>(\n{block(rest, ' ' * 8)}\n    );"
        yield f"    for (var n = 0; n < {len(rest)}; n++) {{ sum = sum * x + terms[n]; }}"
    yield "    return sum;\n}"


def erf_quotient(top: int, bottom: int) -> Iterator[str]:
    """Two polynomials of these degrees, whose quotient is right at Chebyshev's points."""
    count = top + bottom + 1
    roots = [4 * mp.cos(mp.pi * (n + 0.5) / (2 * count)) for n in range(count)]
    values = [mp.erf(r) / r for r in roots]
    equations = [
        [r ** (2 * k) for k in range(top + 1)] + [-y * r ** (2 * k) for k in range(1, bottom + 1)]
        for r, y in zip(roots, values, strict=True)
    ]
    solved = [FORMATS[0].text(c) for c in mp.lu_solve(equations, values)]
    yield "\n// For fast mode, erf(r) / r, where x is r² and at most 16."
    yield "fn erf_quotient_f32(x: f32) -> f32 {"
    for name, terms in [("top", solved[: top + 1]), ("bottom", ["1.0", *solved[top + 1 :]])]:
        yield f"    var {name} = f32({terms.pop()});"
        yield from (f"    {name} = fma({name}, x, {c});" for c in reversed(terms))
    yield "    return top / bottom;\n}"


def parts(x: mp.mpf, places: list[int], form: Format) -> str:
    """Parts that end at so many binary places, and the rest."""
    texts = []
    for place in places:
        part = mp.ldexp(mp.nint(mp.ldexp(x, place)), -place)
        texts.append(form.text(part))
        x -= part
    return ", ".join([*texts, form.text(x)])


def constants(form: Format) -> Iterator[str]:
    name, half = form.name, form.digits // 2
    yield "// Each first part has at most half the digits, so its product with another such is exact."
    for constant, x in IN_TWO_PARTS.items():
        split = parts(x, [half - mp.frexp(x)[1]], form)
        yield f"const {constant}_{name} = Twofold_{name}({split});"
    split = parts(mp.pi / 2, [half - 1, form.digits, form.digits + half + 1], form)
    yield f"const HALF_PI_{name} = array<{name}, 4>(\n    {split},\n);"

    split = parts(DIGAMMA_ZERO, [form.digits - 1], form)
    yield f"\nconst DIGAMMA_ZERO_{name} = Twofold_{name}({split});"

    suffix = "u" if form.bits == 32 else "lu"
    yield f"const QUARTER_PI_BITS_{name} = {int(mp.ldexp(mp.pi / 4, form.bits)):#x}{suffix};"
    count = (form.max_exponent + 63 - form.digits + 3 * form.bits) // 32 + 1
    with mp.workprec(32 * count + 64):
        bits = int(mp.ldexp(2 / mp.pi, 32 * count - 64))
    words = [f"{(bits >> (32 * n)) % 2**32:#010x}" for n in reversed(range(count))]
    yield f"const TWO_OVER_PI_BITS_{name} = array<u32, {count}>(\n{block(words, '    ')}\n);"


def lines() -> Iterator[str]:
    yield "// Written by scripts/coefficients.py."
    yield "// The f64 series are loops, because an emulated operation is a lot of code to repeat.\n"
    yield from (f"const {name} = {float(x)!r};" for name, x in CONSTANTS.items())
    for form in FORMATS:
        yield ""
        yield from constants(form)
    for series in SERIES:
        yield f"\n// {series.formula}."
        for form in FORMATS[:1] if series.f32_only else FORMATS:
            yield from horner(series, form)
    yield from erf_quotient(5, 6)


if __name__ == "__main__":
    print("\n".join(lines()))
