"""The real GPU compilers that run with no GPU: Mesa's for three cards, and Microsoft's DXC.

Each is a process that compiles many shaders. It ends at a failure, and the next shader starts another.
"""

import json
import os
import subprocess
from pathlib import Path
from typing import IO

from cards import CARDS
from settings import tool

from runners import NATIVE, Runner

EMPTY_SHADER = {"wgsl": "@compute @workgroup_size(1) fn main() {}"}


class Mesa:
    """Mesa's compiler for one card. `card` describes that card to the runner's option `--like`."""

    def __init__(self, name: str, log: IO[str]) -> None:
        command, env = CARDS[name].launch(Path(tool("CARD_DRIVERS")), [str(NATIVE)])
        self.card = subprocess.check_output(
            [*command, "--describe"], env=os.environ | env, stderr=log, text=True
        )
        self.driver = Runner([*command, "--compile"], env, log, EMPTY_SHADER)

    def failure(self, wgsl: str) -> str | None:
        return self.driver.ask({"wgsl": wgsl}).get("crash")

    def close(self) -> None:
        self.driver.close()


class Dxc:
    """naga's HLSL and then DXC under Wine, for a card with all that DX12 offers."""

    card = json.dumps(
        {
            "features": ["SHADER_F16", "SHADER_INT64", "SUBGROUP", "MEMORY_DECORATION_COHERENT"],
            "subgroup_sizes": [32, 32],
            "storage_buffers": 64,
            "workgroup_bytes": 32 << 10,
            "threads": 1024,
        }
    )

    def __init__(self, folder: Path, log: IO[str]) -> None:
        home, self.file = tool("DXC"), folder / "shader.hlsl"
        self.naga = Runner([str(NATIVE), "--hlsl"], {}, log, EMPTY_SHADER)
        command = [tool("WINE"), f"{home}/dxc.exe", str(self.file)]
        self.dxc = Runner(command, {"WINEPREFIX": f"{home}/wine", "WINEDEBUG": "-all"}, log)

    def failure(self, wgsl: str) -> str | None:
        translated = self.naga.ask({"wgsl": wgsl})
        if "hlsl" not in translated:
            return f"naga: {translated}"
        # A new process is greeted with the file as it is, and that shader must compile.
        if self.dxc.process is None:
            self.file.write_text(self.naga.ask(EMPTY_SHADER)["hlsl"])
            self.dxc.ask({})
        self.file.write_text(translated["hlsl"], "utf-8")
        return self.dxc.ask({}).get("crash")

    def close(self) -> None:
        self.naga.close()
        self.dxc.close()
