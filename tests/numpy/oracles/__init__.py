"""The oracle's rules for topics that have a file of their own, by the operation's name."""

from . import (
    draws,
    special_functions,
    statistics,
)

RULES = {
    **draws.RULES,
    **special_functions.RULES,
    **statistics.RULES,
}
