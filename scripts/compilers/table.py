"""Prints what real GPU compilers make of the main kernels. `scripts/bench --compilers` runs it.

Mesa's DRM shims stand in for the cards: a driver compiles and records as usual, and nothing runs.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import listings


@dataclass
class Driver:
    icd: str
    shim: str
    card: dict[str, str]
    listing: dict[str, str]
    read: Callable[[str], listings.Figures]


DRIVERS = {
    "RTX 30": Driver(
        "nouveau", "nouveau", {"NOUVEAU_CHIPSET": "174"}, {"NAK_DEBUG": "print"}, listings.nvidia
    ),
    "RX 6800": Driver(
        "radeon",
        "amdgpu",
        {"AMDGPU_GPU_ID": "navi21"},
        {"RADV_DEBUG": "shaderstats,shaders"},
        listings.amd,
    ),
    "M1": Driver("asahi", "asahi", {}, {"AGX_MESA_DEBUG": "shaderdb,shaders"}, listings.apple),
}


def run(mesa: Path, driver: Driver, command: list[str], variables: dict[str, str]) -> str:
    """All that the command prints. The drivers need a newer C library, and so their own loader."""
    libraries = mesa / "usr/lib/x86_64-linux-gnu"
    loader = [f"{libraries}/ld-linux-x86-64.so.2", "--library-path", str(libraries)]
    shim = ["--preload", f"{libraries}/lib{driver.shim}_noop_drm_shim.so"]
    environment = {
        "XDG_RUNTIME_DIR": os.environ["XDG_RUNTIME_DIR"],
        "VK_DRIVER_FILES": str(mesa / f"usr/share/vulkan/icd.d/{driver.icd}_icd.json"),
        "WGPU_BACKEND": "vulkan",
        "WGARRAY_COOPERATIVE_MATRICES": "on",
        "MESA_SHADER_CACHE_DISABLE": "true",
    }
    done = subprocess.run(
        [*loader, *shim, *command],
        env=environment | driver.card | variables,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{command[-1]} failed on {driver.icd}: {done.stderr[-2000:]}")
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

    print(f"Static figures, not timings. Each cell has {', '.join(DRIVERS)}, in that order.\n")
    print(
        "| kernel | instructions | in the hot loop | FMAs there, % | registers | spills | barriers | compile, ms |"
    )
    print("| --- |" + " ---: |" * 7)
    spilling = []
    for name in kernels:
        rows = []
        for card, driver in DRIVERS.items():
            command = [args.program, name]
            found = driver.read(run(args.mesa, driver, command, driver.listing))
            # Printing takes longer than compiling, so the time is that of a second, silent run.
            time = value("milliseconds", run(args.mesa, driver, command, {}))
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
    for card, driver in DRIVERS.items():
        text = run(args.mesa, driver, [args.program, "dispatch"], {})
        print(f"| {card}: {value('adapter', text)} | {value('microseconds', text)} |")
    if spilling:
        print(f"\nThese spill: {'; '.join(spilling)}")
    return int(bool(spilling))


if __name__ == "__main__":
    sys.exit(main())
