"""What the events say about each investor."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firstcheck_index.arrays import Ints, counts, row_of
from firstcheck_index.events.days import UNDATED
from firstcheck_index.events.table import Events


@dataclass(frozen=True)
class Portfolio:
    """One investor's companies, latest first."""

    latest: list[int]
    """The event of the investor's latest deal with each company."""
    with_tag: dict[int, int]
    """For each tag, a bit set: bit n stands for the n-th company."""

    def most_like(self, tags: Sequence[int], count: int) -> list[int]:
        """The events of the companies that share the most tags; of equals, the latest.

        >>> Portfolio([30, 20, 10], {7: 0b110, 8: 0b101}).most_like([7, 8], 2)
        [10, 30]
        """
        levels: list[int] = []  # levels[n]: the companies with more than n of the tags
        for tag in tags:
            if carry := self.with_tag.get(tag):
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
                found.append(self.latest[lowest.bit_length() - 1])
                if len(found) == count:
                    return found
                fresh ^= lowest
        return found


class Portfolios:
    """The events, arranged for looking up by investor and by company."""

    def __init__(self, events: Events) -> None:
        self.events = events
        self.deals = np.bincount(events.investor)
        self._ends = self.deals.cumsum()
        # Building a sparse matrix is a counting sort, several times faster than argsort.
        every = np.arange(len(events), dtype=np.int32)
        self._by_investor = counts(events.investor, every, (len(self.deals), len(events))).indices
        self.last_day = events.day[self._by_investor[self._ends - 1]]
        self._backers = counts(
            events.company, events.investor, (len(events.companies), len(self.deals))
        )
        self.tag_sizes = np.bincount(events.company_tag.indices, minlength=len(events.tags))

    def events_of(self, investor: int) -> Ints:
        """Latest first."""
        end = self._ends[investor]
        return self._by_investor[end - self.deals[investor] : end][::-1]

    def backers_of(self, company: int) -> list[int]:
        backers: list[int] = row_of(self._backers, company).tolist()
        return backers

    def recent_deals(self, investor: int) -> int:
        """Deals in the last twelve months of the data."""
        since = max(self.events.now - 365, UNDATED)
        return int((self.events.day[self.events_of(investor)] > since).sum())

    def portfolio(self, investor: int) -> Portfolio:
        deals = self.events_of(investor)
        latest = deals[np.sort(np.unique(self.events.company[deals], return_index=True)[1])]
        with_tag: defaultdict[int, int] = defaultdict(int)
        for place, company in enumerate(self.events.company[latest].tolist()):
            for tag in row_of(self.events.company_tag, company).tolist():
                with_tag[tag] |= 1 << place
        return Portfolio(latest.tolist(), dict(with_tag))
