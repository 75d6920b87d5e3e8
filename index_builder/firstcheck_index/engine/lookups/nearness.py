"""How near each company is to a startup. Comparables and an investor's similar ones share it."""

from collections.abc import Sequence

import numpy as np

from firstcheck_index.arrays import Floats, Ints, Mask, Sparse, best, counts, links_from, row_of
from firstcheck_index.data.events import Events
from firstcheck_index.queries.startup import Query

_MOST_OF_IT = 0.499
"""A near company has half of a startup's tags, with the rarer ones counting for more."""


class Nearness:
    def __init__(self, events: Events, is_private: Mask) -> None:
        self._sector, size = events.sector, len(events.companies)
        self._having: Sparse = events.company_sector.T.tocsr()
        self._rarity = np.log(1 + size / np.maximum(np.diff(self._having.indptr), 1))

        funding = np.flatnonzero(is_private)
        self.funding = counts(events.company[funding], funding, (size, len(events)))
        """Company by event: its deals as a private company."""
        self._is_funded = np.diff(self.funding.indptr) > 0
        self._newness = np.zeros(size)
        """Too small to count, unless it is a tie."""
        self._newness[events.company[funding[::-1]]] = 1e-6 * funding[::-1] / len(events)

    def to(self, query: Query) -> Floats:
        """By company: 0 if it is not near. One that is near by its description has over 1."""
        sectors = query.values.get(self._sector, {})
        worths = {tag: weight * self._rarity.item(tag) for tag, weight in sectors.items()}
        total, by_tags = sum(worths.values()), np.zeros(len(self._newness), np.float32)
        for tag, worth in worths.items():
            by_tags[row_of(self._having, tag)] += worth / total
        by_tags *= by_tags >= _MOST_OF_IT
        if not query.pitch or (described := query.pitch.nearness) is None:
            return by_tags
        return np.where(np.isnan(described), by_tags, described + (described > 0))

    def nearest(self, nearness: Floats, count: int) -> list[int]:
        """The nearest companies that have raised money. Of equals, the newest comes first."""
        near: Ints = ((nearness > 0) & self._is_funded).nonzero()[0]
        if not len(near):
            return []
        companies: list[int] = near[best(nearness[near] + self._newness[near], count)].tolist()
        return companies

    def overlap(self, tag: int, others: Sequence[int]) -> float:
        """The share of a tag's companies that have one of some other tags."""
        _, companies = links_from(self._having, np.array(others))
        return float(np.isin(row_of(self._having, tag), companies).mean())
