"""Starts a program on Mesa's driver for a real card.

Mesa's DRM shims stand in for the cards: a driver compiles and records as usual, and nothing runs.
"""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class Card:
    icd: str
    shim: str
    model: dict[str, str]

    def launch(self, mesa: Path, command: list[str]) -> tuple[list[str], dict[str, str]]:
        """A command and its variables. The drivers need a newer C library, and so their own loader."""
        libraries = mesa / "usr/lib/x86_64-linux-gnu"
        loader = [f"{libraries}/ld-linux-x86-64.so.2", "--library-path", str(libraries)]
        shim = ["--preload", f"{libraries}/lib{self.shim}_noop_drm_shim.so"]
        variables = {
            "VK_DRIVER_FILES": str(mesa / f"usr/share/vulkan/icd.d/{self.icd}_icd.json"),
            "WGPU_BACKEND": "vulkan",
            "WGARRAY_COOPERATIVE_MATRICES": "on",
            "MESA_SHADER_CACHE_DISABLE": "true",
        }
        return [*loader, *shim, *command], variables | self.model


CARDS = {
    "RTX 30": Card("nouveau", "nouveau", {"NOUVEAU_CHIPSET": "174"}),
    "RX 6800": Card("radeon", "amdgpu", {"AMDGPU_GPU_ID": "navi21"}),
    "M1": Card("asahi", "asahi", {}),
}
