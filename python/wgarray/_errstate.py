"""NumPy's settings for floating-point errors, which only the host's arithmetic follows."""

from typing import Any

import numpy as np

from ._arguments import refuse

__all__ = ["errstate", "seterr"]


def _check_actions(function: str, actions: dict[str, Any]) -> dict[str, Any]:
    for name, action in actions.items():
        refuse(function, **{name: None if action in ("ignore", "warn") else action})
    return actions


def errstate(**actions: Any) -> np.errstate:
    """NumPy's context, for the host's arithmetic. The device's neither warns nor raises."""
    return np.errstate(**_check_actions("errstate", actions))


def seterr(**actions: Any) -> Any:
    """`errstate` for the rest of the program. Returns the previous actions."""
    return np.seterr(**_check_actions("seterr", actions))
