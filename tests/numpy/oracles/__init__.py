"""The oracle's rules for topics that have a file of their own, by the operation's name."""

from . import (
    draws,
    signal,
    special_functions,
    statistics,
)

RULES = {
    **draws.RULES,
    **signal.RULES,
    **special_functions.RULES,
    **statistics.RULES,
}
