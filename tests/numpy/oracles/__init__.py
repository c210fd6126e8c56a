"""The oracle's rules for topics that have a file of their own, by the operation's name."""

from . import (
    special_functions,
    statistics,
)

RULES = {
    **special_functions.RULES,
    **statistics.RULES,
}
