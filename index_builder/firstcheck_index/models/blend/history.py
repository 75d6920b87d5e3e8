"""Deals, weighted by how much they say about an investor's next new company."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Floats, Ints, Mask, Sparse
from firstcheck_index.attributes.definitions import STAGE
from firstcheck_index.data.days import YEAR
from firstcheck_index.data.equity import EXITS, NON_EQUITY, at_stage, while_private
from firstcheck_index.data.events import Events

FOREVER = np.inf
HALF_LIFE = 2.0
"""In years, wherever no other is named."""
_NEGLIGIBLE = 1e-4
"""That of a deal that does not count. It is not zero, so every share of a total is defined."""


class History:
    def __init__(self, events: Events) -> None:
        self.events = events
        oldest = (events.now - events.first_day) / YEAR
        self.age: Floats = np.clip((events.now - events.day) / YEAR, 0, oldest)
        first_event = np.unique(events.company, return_index=True)[1]
        self.first_round: Mask = events.day == events.day[first_event][events.company]
        """The deal is in its company's first round."""
        self.entry: Mask = np.zeros(len(events), np.bool_)
        """The deal is the investor's first with its company."""
        pairs = events.company.astype(np.int64) << 32 | events.investor
        self.entry[np.unique(pairs, return_index=True)[1]] = True
        self._relevance = 0.15 + 0.5 * self.entry + 0.35 * self.first_round
        self._apart = at_stage(events, [*EXITS, *NON_EQUITY])
        self.funding: Mask = while_private(events) & ~self._apart
        """The deal buys shares in a private company. Only such deals count."""
        self._own_events = events.investor_event()

    def weights(self, half_life: float = HALF_LIFE, base: Floats | Mask | None = None) -> Floats:
        """Each deal's weight. By default a first round counts fully, and a follow-on little."""
        return self._weights(half_life, self._relevance if base is None else base, self.funding)

    def _weights(self, half_life: float, base: Floats | Mask, counted: Mask) -> Floats:
        decay = 0.5 ** np.minimum(self.age / half_life, 30)
        return np.asarray(decay * base * np.where(counted, 1, _NEGLIGIBLE), np.float32)

    def deals(self, half_life: float = HALF_LIFE, base: Floats | Mask | None = None) -> Floats:
        """Each investor's weighted number of deals."""
        return np.bincount(self.events.investor, self.weights(half_life, base)).astype(np.float32)

    def counted_for(self, attribute: str) -> Mask:
        """The deals that count for an attribute. An exit or a grant does only for its own stage."""
        return self.funding | self._apart if attribute == STAGE.name else self.funding

    def deals_by(self, values: Sparse, counted: Mask, half_life: float = HALF_LIFE) -> Sparse:
        """Investor by value: the weighted number of deals there. `values` is event by value."""
        own, weights = self._own_events, self._weights(half_life, self._relevance, counted)
        weighted: Sparse = csr_array((weights[own.indices], own.indices, own.indptr), own.shape)
        return weighted @ values

    @cached_property
    def via_companies(self) -> RoundTrip:
        events = self.events
        links = csr_array((self.weights(), (events.company, events.investor)))
        # In the order of their least active backers, a trip reads memory nearly in sequence.
        order = np.maximum.reduceat(links.indices, links.indptr[:-1]).argsort(kind="stable")
        return RoundTrip.along(links[order].T)


class RoundTrip(NamedTuple):
    """The ProbS flows from investors along some links, and back again."""

    out: Any
    back: Any

    @staticmethod
    def along(links: Any) -> RoundTrip:
        """`links` is investor by something. Both flows keep its sparse format, and so its order."""
        cells = links.tocoo(copy=False)

        def shares(source: Ints) -> Any:
            weights = (links.data / np.bincount(source, links.data)[source]).astype(np.float32)
            return type(links)((weights, links.indices, links.indptr), links.shape)

        return RoundTrip(shares(cells.row).T, shares(cells.col))

    def __call__(self, start: Floats) -> Floats:
        """Where values end up. Both they and the result are investor by row."""
        return np.asarray(self.back @ (self.out @ start))

    def ending_at(self, investors: Ints) -> RoundTrip:
        return RoundTrip(self.out, self.back[investors])
