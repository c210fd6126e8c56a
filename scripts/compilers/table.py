"""Prints what real GPU compilers make of the main kernels. `scripts/bench --compilers` runs it."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import listings
from cards import CARDS


@dataclass
class Listing:
    """The variables that make a card's driver print its assembly, and the reader of that text."""

    variables: dict[str, str]
    read: Callable[[str], listings.Figures]


LISTINGS = {
    "RTX 30": Listing({"NAK_DEBUG": "print"}, listings.nvidia),
    "RX 6800": Listing({"RADV_DEBUG": "shaderstats,shaders"}, listings.amd),
    "M1": Listing({"AGX_MESA_DEBUG": "shaderdb,shaders"}, listings.apple),
}


def run(mesa: Path, card: str, command: list[str], variables: dict[str, str]) -> str:
    """All that the command prints."""
    command, environment = CARDS[card].launch(mesa, command)
    done = subprocess.run(
        command,
        env={"XDG_RUNTIME_DIR": os.environ["XDG_RUNTIME_DIR"]} | environment | variables,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{command[-1]} failed on {card}: {done.stderr[-2000:]}")
    return f"{done.stdout}\n{done.stderr}"


def value(name: str, text: str) -> str:
    return str(re.findall(rf"(?m)^{name}: (.*)", text)[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesa", type=Path, help="the folder in which Mesa is unpacked")
    parser.add_argument("program", help="the binary of benches/compile.rs")
    parser.add_argument("names", nargs="*", help="only the kernels whose names contain one")
    args = parser.parse_args()
    kernels = subprocess.check_output([args.program], text=True).splitlines()
    kernels = [name for name in kernels if any(part in name for part in args.names or [""])]
    if not kernels:
        sys.exit("no kernel has such a name")

    print(f"Static figures, not timings. Each cell has {', '.join(CARDS)}, in that order.\n")
    print(
        "| kernel | instructions | in the hot loop | FMAs there, % | registers | spills | barriers | compile, ms |"
    )
    print("| --- |" + " ---: |" * 7)
    spilling = []
    for name in kernels:
        rows = []
        for card, listing in LISTINGS.items():
            command = [args.program, name]
            found = listing.read(run(args.mesa, card, command, listing.variables))
            # Printing takes longer than compiling, so the time is that of a second, silent run.
            time = value("milliseconds", run(args.mesa, card, command, {}))
            share = round(100 * found.fma_share)
            rows.append(
                [
                    found.instructions,
                    found.hot_loop,
                    share,
                    found.registers,
                    found.spills,
                    found.barriers,
                    time,
                ]
            )
            spilling += [f"{name} on {card}"] * bool(found.spills)
        cells = (" / ".join(map(str, column)) for column in zip(*rows, strict=True))
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)

    print("\n| driver | the host's time for a dispatch, µs |\n| --- | ---: |")
    for card in CARDS:
        text = run(args.mesa, card, [args.program, "dispatch"], {})
        print(f"| {card}: {value('adapter', text)} | {value('microseconds', text)} |")
    if spilling:
        print(f"\nThese spill: {'; '.join(spilling)}")
    return int(bool(spilling))


if __name__ == "__main__":
    sys.exit(main())
