"""A blended model's scores as shares of all cheques, and where they stand in the whole ranking."""

from collections.abc import Sequence

import numpy as np

from firstcheck_index.arrays import Floats, Ints

LIST_SIZES = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1_000)


class Standings:
    """One startup's whole ranking, before any filter. Its committed investors come last."""

    def __init__(self, scores: Floats, unit: float, committed: Sequence[int]) -> None:
        """`scores` are in stored units, and are kept."""
        scores[list(committed)] = -np.inf
        self.scores, self._unit = scores, unit

    def ranks(self, investors: Ints) -> list[int]:
        """From 1. Of equal scores, the lower position comes first, as on a page."""
        above = (self.scores >= self.scores[investors].min(initial=np.inf)).nonzero()[0]
        places = (-self.scores[above]).argsort(kind="stable").argsort() + 1
        ranks: list[int] = places[above.searchsorted(investors)].tolist()
        return ranks

    def shares(self) -> Floats:
        """The softmax of the scores."""
        odds = self.scores - self.scores.max(initial=np.finfo(np.float32).min)
        odds *= self._unit
        np.exp(odds, out=odds)
        odds /= max(float(odds.sum()), 1)
        return odds


def running_totals(shares: Floats) -> tuple[int, dict[int, float]]:
    """How many of the best it takes to reach a half, and the total of lists of the usual sizes."""
    # All those below this floor add up to under a half, and are most of a large market.
    floor = 0.5 / len(shares)
    large = shares[shares >= floor]
    if len(large) < LIST_SIZES[-1]:
        large = shares.copy()
    large.sort()
    totals = large[::-1].cumsum(dtype=np.float64)
    half = min(int(totals.searchsorted(0.5)) + 1, len(totals))
    return half, {size: totals.item(size - 1) for size in LIST_SIZES if size <= len(totals)}
