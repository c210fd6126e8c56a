"""The oracle's rules for topics that have a file of their own, by the operation's name."""

from . import (
    draws,
    ndimage,
    selection,
    signal,
    special_functions,
    statistics,
    windows,
)

RULES = {
    **draws.RULES,
    **ndimage.RULES,
    **selection.RULES,
    **signal.RULES,
    **special_functions.RULES,
    **statistics.RULES,
    **windows.RULES,
}
