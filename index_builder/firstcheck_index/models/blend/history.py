"""Deals, weighted by how much they say about an investor's next new company."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Floats, Mask, Sparse, row_shares
from firstcheck_index.events.days import YEAR
from firstcheck_index.events.table import Events
from firstcheck_index.models.rows import Kind

FOREVER = np.inf
HALF_LIFE = 2.0
"""In years, wherever no other is named."""


class History:
    def __init__(self, events: Events) -> None:
        self.events = events
        # Not simply the last day: one mistyped year should not age every other deal.
        days = events.day[events.dated] if events.dated.any() else events.day
        now = min(events.last_day, days[-1 - len(days) // 200] + 90)
        self.age: Floats = np.clip((now - events.day) / YEAR, 0, (now - days[0]) / YEAR)

        # Events are sorted by day and company, so each round is one run of them.
        starts = (np.diff(events.day, prepend=0) != 0) | (np.diff(events.company, prepend=-1) != 0)
        self.round = starts.cumsum() - 1
        self.round_size = np.bincount(self.round)[self.round]
        first_event = np.unique(events.company, return_index=True)[1]
        self.debut: Mask = events.day == events.day[first_event][events.company]
        """The deal is in its company's first round."""
        self.entry: Mask = np.zeros(len(events), np.bool_)
        """The deal is the investor's first with its company."""
        pairs = events.company.astype(np.int64) << 32 | events.investor
        self.entry[np.unique(pairs, return_index=True)[1]] = True
        self._telling = 0.15 + 0.5 * self.entry + 0.35 * self.debut

    def weights(self, half_life: float = HALF_LIFE, base: Floats | Mask | None = None) -> Floats:
        """Each deal's weight. By default a first round counts fully, and a follow-on little."""
        decay = 0.5 ** np.minimum(self.age / half_life, 30)
        return np.asarray(decay * (self._telling if base is None else base), np.float32)

    def deals(self, half_life: float = HALF_LIFE, base: Floats | Mask | None = None) -> Floats:
        """Each investor's weighted number of deals."""
        return np.bincount(self.events.investor, self.weights(half_life, base)).astype(np.float32)

    def deals_by(self, kind: Kind, half_life: float = HALF_LIFE) -> Sparse:
        """Tag, stage or region by investor: the weighted number of deals there."""
        events = self.events
        if kind == "tag":
            return (self._by_company(half_life) @ events.company_tag).T.tocsr()
        names, value = (
            (events.stages, events.stage) if kind == "stage" else (events.regions, events.region)
        )
        known = value >= 0
        where = (value[known], events.investor[known])
        return csr_array(
            (self.weights(half_life)[known], where), (len(names), len(events.investors))
        )

    @cached_property
    def via_companies(self) -> tuple[Sparse, Sparse]:
        return round_trip(self._by_company(HALF_LIFE))

    def _by_company(self, half_life: float) -> Sparse:
        return csr_array((self.weights(half_life), (self.events.investor, self.events.company)))


def round_trip(links: Sparse) -> tuple[Sparse, Sparse]:
    """The ProbS flows from investors along investor-by-something links, and back again."""
    out, back = row_shares(links).T.tocsr(), row_shares(links.T.tocsr()).T.tocsr()
    return out.astype(np.float32), back.astype(np.float32)
