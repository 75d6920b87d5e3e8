"""One investor's record: plain counts of its events, which a founder can check."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Floats, counts, largest
from firstcheck_index.attributes.definitions import AMOUNT
from firstcheck_index.attributes.sizes import money_of
from firstcheck_index.events.days import UNDATED
from firstcheck_index.portfolios import Portfolios

_LEAST_SIMILARITY = 0.1
"""A description that is less like a pitch shares only a stray word with it."""


class Tally(NamedTuple):
    """An investor's deals at one value of an attribute."""

    deals: int = 0
    companies: int = 0
    last_day: int = UNDATED


class Record:
    """Each count is made when it is first asked for."""

    def __init__(self, portfolios: Portfolios, investor: int) -> None:
        self._portfolios = portfolios
        self._events = events = portfolios.events
        self._tallies: dict[str, dict[int, Tally]] = {}
        self.investor = investor
        self.deals = portfolios.events_of(investor)
        """Its events, latest first."""
        firsts = np.unique(events.company[self.deals], return_index=True)[1]
        self._latest: list[int] = self.deals[np.sort(firsts)].tolist()
        """Its latest event with each company, latest first."""
        self._companies = events.company[self._latest]

    @property
    def recent_deals(self) -> int:
        """Deals in the last twelve months of the data."""
        since = max(self._events.now - 365, UNDATED)
        return int((self._events.day[self.deals] > since).sum())

    @property
    def usual_round(self) -> tuple[float, float] | None:
        """The middle half of the sizes of its rounds, in US dollars, if any has a size."""
        amounts = self._events.attributes[AMOUNT.name]
        sizes = [money_of(amounts.texts[text]).usd for text in amounts.said[self.deals].indices]
        if not sizes:
            return None
        low, high = np.quantile(sizes, (0.25, 0.75)).tolist()
        return low, high

    def tallies(self, attribute: str) -> dict[int, Tally]:
        """By the position of each value at which it has a deal."""
        if attribute not in self._tallies:
            events = self._events
            links = events.deal_values(attribute, self.deals).tocoo()
            deals = self.deals[links.row]
            values, first, value = np.unique(links.col, return_index=True, return_inverse=True)
            owners = counts(value, events.company[deals], (len(values), len(events.companies)))
            columns = (np.bincount(value), np.diff(owners.indptr), events.day[deals[first]])
            found = map(Tally, *(column.tolist() for column in columns))
            self._tallies[attribute] = dict(zip(values.tolist(), found, strict=True))
        return self._tallies[attribute]

    def shared_with(self, other: int) -> tuple[list[int], list[int]]:
        """The company of each round that both joined, and all that both backed. Latest first."""
        events, theirs = self._events, self._portfolios.events_of(other)
        together = self.deals[np.isin(events.round[self.deals], events.round[theirs])]
        both = self._companies[np.isin(self._companies, events.company[theirs])]
        return events.company[together].tolist(), both.tolist()

    def co_investors(self, limit: int) -> list[tuple[int, int]]:
        """The investors who share the most rounds with it, and how many."""
        events = self._events
        rounds = events.round[self.deals]
        spans = map(slice, *(events.round.searchsorted(rounds, side) for side in ("left", "right")))
        shared = np.bincount(np.concatenate([events.investor[span] for span in spans]))
        shared[self.investor] = 0
        return [(other, int(shared[other])) for other in largest(shared, limit)]

    def most_like(self, sectors: Sequence[int], similarity: Floats | None, count: int) -> list[int]:
        """The latest events of its companies that are most like a startup.

        First come those whose descriptions have the highest `similarity` to its pitch, and then
        those that share the most of its `sectors`. Of equals, the latest comes first.
        """
        places = most_shared(self._with_sector, sectors, count)
        if similarity is not None:
            own = similarity[self._companies]
            close = (own >= _LEAST_SIMILARITY).nonzero()[0].tolist()
            places = list(dict.fromkeys([*sorted(close, key=lambda at: -own[at]), *places]))[:count]
        return [self._latest[place] for place in places]

    @cached_property
    def _with_sector(self) -> dict[int, int]:
        """For each tag or topic, a bit set: bit n stands for its n-th company."""
        links = self._events.company_sector[self._companies].tocoo()
        bits: dict[int, int] = {}
        for place, sector in zip(links.row.tolist(), links.col.tolist(), strict=True):
            bits[sector] = bits.get(sector, 0) | 1 << place
        return bits


def most_shared(sets: dict[int, int], keys: Sequence[int], count: int) -> list[int]:
    """The bits that are set under the most of some keys; of equals, the lowest.

    >>> most_shared({7: 0b110, 8: 0b101}, [7, 8], 2)
    [2, 0]
    """
    levels: list[int] = []  # levels[n]: the bits that are set under more than n of the keys
    for key in keys:
        if carry := sets.get(key):
            for depth, level in enumerate(levels):
                levels[depth], carry = level | carry, level & carry
            if carry:
                levels.append(carry)
    found: list[int] = []
    seen = 0
    for level in reversed(levels):
        fresh, seen = level ^ seen, level
        while fresh:
            lowest = fresh & -fresh
            found.append(lowest.bit_length() - 1)
            if len(found) == count:
                return found
            fresh ^= lowest
    return found
