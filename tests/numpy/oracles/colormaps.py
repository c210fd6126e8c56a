"""Colour maps, as `numpy.interp` for each channel."""

from collections.abc import Sequence

import numpy as np

# Every 17th of the 256 colours of Matplotlib's maps, which are in the public domain (CC0).
NAMED = {
    "viridis": "440154 481a6c 472f7d 414487 39568c 31688e 2a788e 23888e "
    "1f988b 22a884 35b779 54c568 7ad151 a5db36 d2e21b fde725",
    "plasma": "0d0887 330597 5002a2 6a00a8 8405a7 9c179e b12a90 c33d80 "
    "d35171 e16462 ed7953 f68f44 fca636 fec029 f9dc24 f0f921",
    "inferno": "000004 0c0826 240c4f 420a68 5d126e 781c6d 932667 ae305c "
    "c73e4c dd513a ed6925 f8850f fca50a fac62d f2e661 fcffa4",
    "magma": "000004 0b0924 20114b 3b0f70 57157e 721f81 8c2981 a8327d "
    "c43c75 de4968 f1605d fa7f5e fe9f6d febf84 fddea0 fcfdbf",
    "gray": "000000 ffffff",
}


def colormap(
    x: np.ndarray, cmap: str | np.ndarray = "viridis", range: Sequence[float] = (0, 1)
) -> np.ndarray:
    if isinstance(cmap, str):
        cmap = np.frombuffer(bytes.fromhex(NAMED[cmap]), np.uint8).reshape(-1, 3) / 255
    fraction = np.nan_to_num((x.astype(np.float64) - range[0]) / (range[1] - range[0]))
    steps = np.linspace(0, 1, len(cmap))
    return np.stack([np.interp(fraction, steps, own) for own in cmap.T], -1).astype(np.float32)


RULES = {"colormap": colormap}
