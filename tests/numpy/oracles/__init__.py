"""The oracle's rules for topics that have a file of their own, by the operation's name."""

from . import (
    draws,
    selection,
    signal,
    special_functions,
    statistics,
    windows,
)

RULES = {
    **draws.RULES,
    **selection.RULES,
    **signal.RULES,
    **special_functions.RULES,
    **statistics.RULES,
    **windows.RULES,
}
