"""The moves of a random program. Each applies a step to `x`, with any that must come before it."""

from . import creation, elements, filters, indexing, linalg, products, reductions, views
from .common import MOVES, Move

# Importing a topic adds its moves to `MOVES`.
TOPICS = [creation, elements, filters, indexing, linalg, products, reductions, views]

__all__ = ["MOVES", "Move"]
