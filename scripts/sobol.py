#!/usr/bin/env python3
"""Packs Joe and Kuo's direction numbers from SciPy's copy, and prints src/ops/random/sobol.bin.

The table is a run of bits, which fill each byte from its lowest. A dimension has its primitive
polynomial, and then an initial number for each degree of that polynomial. The nth of those, from 0,
is odd and has n more bits, which alone are stored. Each number starts with its highest bit.
"""

import sys
from collections.abc import Iterator
from importlib.resources import files

import numpy as np

DIMENSIONS = 1024
POLYNOMIAL_BITS = 14


def digits(number: int, width: int) -> list[int]:
    assert number >> width == 0
    return [number >> place & 1 for place in reversed(range(width))]


def bits() -> Iterator[int]:
    source = files("scipy.stats") / "_sobol_direction_numbers.npz"
    with source.open("rb") as file, np.load(file) as table:
        polynomials, initials = (table[name][:DIMENSIONS].tolist() for name in ("poly", "vinit"))
    for polynomial, numbers in zip(polynomials, initials, strict=True):
        yield from digits(polynomial, POLYNOMIAL_BITS)
        for n in range(polynomial.bit_length() - 1):
            yield from digits(numbers[n] >> 1, n)


if __name__ == "__main__":
    sys.stdout.buffer.write(np.packbits(list(bits()), bitorder="little").tobytes())
