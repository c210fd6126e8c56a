"""Holds a runner's outputs against JAX, and counts what was compared."""

from collections import Counter
from typing import Any

from program import Case, decode

from .interpreter import disagreement

TOLERANCE = 1e-11


class Peer:
    def __init__(self) -> None:
        # Only `--jax` needs JAX to be installed.
        from .by_jax import Jax

        self.jax = Jax()
        self.counts: Counter[str] = Counter()
        self.lacking: set[str] = set()

    def fault(self, case: Case, reply: dict[str, Any]) -> str | None:
        """A case that is meant to differ from JAX must differ."""
        if not case.functions or case.error_words is not None:
            return None
        try:
            expected = self.jax.outputs(case)
        except NotImplementedError as error:
            self.counts["have no counterpart"] += 1
            self.lacking.add(str(error).partition("\n")[0])
            return None
        why = disagreement(case, [decode(x) for x in reply["outputs"]], expected, TOLERANCE)
        self.counts["differ" if why else "agree"] += 1
        if case.unlike_jax:
            return None if why else f"JAX agrees, though the case says: {case.unlike_jax}"
        return why and f"unlike JAX: {why}"

    def __str__(self) -> str:
        counts = ", ".join(f"{n} {what}" for what, n in self.counts.most_common())
        return f"Against JAX, {counts}. It lacks: {'; '.join(sorted(self.lacking)) or 'nothing'}"
