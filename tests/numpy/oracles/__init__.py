"""The oracle's rules for topics that have a file of their own, by the operation's name."""

from . import (
    colormaps,
    creation,
    draws,
    indexing,
    linalg,
    ndimage,
    nn,
    selection,
    signal,
    sparse,
    special_functions,
    statistics,
    windows,
)

RULES = {
    **colormaps.RULES,
    **creation.RULES,
    **draws.RULES,
    **indexing.RULES,
    **linalg.RULES,
    **ndimage.RULES,
    **nn.RULES,
    **selection.RULES,
    **signal.RULES,
    **sparse.RULES,
    **special_functions.RULES,
    **statistics.RULES,
    **windows.RULES,
}
