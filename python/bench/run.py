"""Times ten NumPy programs and four single calls on wgarray and on NumPy, and prints Markdown.

    python python/bench/run.py [WORD...]    only the programs with these words in their names

The two libraries take turns, and a speed-up is the median of the ratios of those turns. A program
is warm, and its time includes reading the answer. The exit status is 1 if an answer differs.
"""

import sys
import time
import timeit
from collections.abc import Callable
from statistics import median

import numpy
import wgarray
from programs import PROGRAMS, Module, Program, distance

CALLS = ["a + b", "np.sin(a)", "a[1:-1]", "np.sum(a)"]
TURNS = 7
SECONDS_FOR_A_PROGRAM = 6


def seconds(run: Callable[[], object]) -> float:
    """The time of one run."""
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def compare(name: str, program: Program) -> bool:
    """Prints the row of a program, and returns whether its answer is NumPy's."""
    ours, theirs = program.bind(wgarray), program.bind(numpy)
    first = seconds(ours)
    error = distance(ours(), theirs())
    turns: list[tuple[float, float]] = []
    while len(turns) < 3 or len(turns) < TURNS and sum(map(sum, turns)) < SECONDS_FOR_A_PROGRAM:
        turns.append((seconds(ours), seconds(theirs)))
    times = " | ".join(f"{1e3 * t:.0f}" for t in (first, *map(median, zip(*turns, strict=True))))
    speed_up = median(reference / own for own, reference in turns)
    agrees = error <= program.tolerance
    print(f"| {name} | {times} | {speed_up:.2f} | {error:.0e}{'' if agrees else ' WRONG'} |")
    return agrees


def microseconds(call: str, np: Module) -> float:
    """The host's time for a call on small arrays, whose result is dropped unread."""
    a, b = (np.asarray(numpy.arange(16, dtype=numpy.float32) + k) for k in range(2))
    timer = timeit.Timer(call, globals={"np": np, "a": a, "b": b})
    return min(timer.repeat(repeat=9, number=5000)) / 5000 * 1e6


def main(words: list[str]) -> int:
    """Prints both tables."""
    print(f"On {wgarray.zeros(()).device}, beside NumPy {numpy.__version__}.\n")
    print("| Program | First run, ms | wgarray, ms | NumPy, ms | Speed-up | Difference |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    agreements = [
        compare(name, program)
        for name, program in PROGRAMS.items()
        if not words or any(word.lower() in name.lower() for word in words)
    ]
    print("\n| Call | wgarray records it, µs | NumPy runs it, µs |\n| --- | ---: | ---: |")
    for call in CALLS:
        print(f"| `{call}` | {microseconds(call, wgarray):.2f} | {microseconds(call, numpy):.2f} |")
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
