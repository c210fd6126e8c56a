#!/usr/bin/env python3
"""Checks and times a GPU in under ten minutes: the NumPy suite, the main kernels and the tuner.

`scripts/bench --pack` puts this beside its binaries as `run`. It needs Python 3.11 and NumPy 2.2.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).parent.absolute()
GROUPS = ["core", "dtypes", "primitives", "algebra", "signal", "linalg", "files"]
ROWS = [
    *["a*b+c", "sum", "row sums", "column sums", "transposed copy", "row softmax", "layer norm"],
    *[
        "matmul",
        "cumulative sum",
        "cumulative sum of i32",
        "sort",
        "f32 scatter_add",
        "fft of rows",
    ],
]
SUITE_SECONDS, SPEED_SECONDS, TUNE_SECONDS = 280, 180, 120
MAX_SHARDS = 12


def part(log: Path, seconds: int, command: list[str], **variables: str) -> bool:
    """Runs a command for at most so many seconds, and says whether it passed."""
    start = time.monotonic()
    with log.open("w") as output:
        try:
            subprocess.run(
                command,
                stdout=output,
                stderr=output,
                env=os.environ | variables,
                timeout=seconds,
                check=True,
            )
            verdict = "passed"
        except subprocess.CalledProcessError:
            verdict = "FAILED"
        except subprocess.TimeoutExpired:
            verdict = "NOT FINISHED"
    last = "".join(log.read_text(errors="replace").splitlines()[-1:])
    print(f"{log.stem}: {verdict} in {time.monotonic() - start:.0f} s; {last}", flush=True)
    return verdict == "passed"


def suite(log: Path, options: list[str], **variables: str) -> bool:
    check = [sys.executable, "-u", str(HERE / "tests/numpy/check.py")]
    return part(
        log, SUITE_SECONDS, [*check, *options, "--", str(HERE / "numpy-runner")], **variables
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default="report", help="for the results")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)

    # A driver compiles on one core. Each seed samples other cases, and together they cover all.
    shards = min(os.cpu_count() or 1, MAX_SHARDS)
    options = [f"--sample={shards}", *(f"--group={group}" for group in GROUPS)]
    with ThreadPoolExecutor(shards) as pool:
        runs = [
            pool.submit(suite, folder / f"suite-{seed}.txt", [*options, f"--seed={seed}"])
            for seed in range(shards)
        ]
        passed = [suite(folder / "suite-large.txt", ["--group=large"], WGARRAY_LIMITS="webgpu")]
    passed += [run.result() for run in runs]

    speed = [str(HERE / "speed"), "--out", str(folder)]
    timed = {
        folder / "speed.txt": (SPEED_SECONDS, [*speed, "--rounds", "11", "--exact", *ROWS]),
        folder / "tune.txt": (TUNE_SECONDS, [*speed, "--tune"]),
    }
    passed += [part(log, *how) for log, how in timed.items()]
    print(*(log.read_text(errors="replace") for log in timed), sep="\n")
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
