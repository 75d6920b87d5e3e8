"""One investor's record: plain counts of its events, which a founder can check."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Floats, Ints, largest, links_from, row_of
from firstcheck_index.attributes.definitions import AMOUNT, REGION
from firstcheck_index.attributes.money.sizes import money_of
from firstcheck_index.data.days import UNDATED
from firstcheck_index.engine.lookups.portfolios import Portfolios


class Tally(NamedTuple):
    """An investor's deals at one value of an attribute. Only a lasting one has the last two."""

    deals: int = 0
    companies: int = 0
    last_day: int = UNDATED


class _Groups:
    """Places in a list, grouped by the values that they have."""

    def __init__(self, places: Ints, values: Ints) -> None:
        order = values.argsort(kind="stable")
        self._places, self._values = places[order].astype(np.int32), values[order]

    def having(self, value: int) -> Ints:
        start, end = self._values.searchsorted(np.array([value, value + 1], self._values.dtype))
        return self._places[start:end]

    def commonest(self, limit: int) -> list[int]:
        return largest(np.bincount(self._values), limit)


class Record:
    """Each count is made when it is first asked for."""

    def __init__(self, portfolios: Portfolios, investor: int) -> None:
        self._portfolios = portfolios
        self._events = events = portfolios.events
        self._by_value: dict[str, _Groups] = {}
        self.investor = investor
        self.deals = portfolios.events_of(investor)
        """Its events, latest first."""
        _, firsts, deals = np.unique(
            events.company[self.deals], return_index=True, return_counts=True
        )
        order = firsts.argsort()
        self._latest = self.deals[firsts[order]]
        """Its latest event with each company, latest first."""
        self._companies, self._deals_with = events.company[self._latest], deals[order]

    @property
    def recent_deals(self) -> int:
        """Deals in the last twelve months of the data."""
        return int((self._events.day[self.deals] >= self._events.last_year).sum())

    @property
    def has_equity_deal(self) -> bool:
        portfolios, deals = self._portfolios, self.deals
        return bool((portfolios.is_equity[deals] & portfolios.is_private[deals]).any())

    def leads(self, size: int | None = None) -> tuple[int, int]:
        """How many rounds it led, of those whose lead is known: all, or in one range of amounts."""
        deals = self.deals if size is None else self.deals[self._grouped(AMOUNT.name).having(size)]
        return int(self._portfolios.led[deals].sum()), int(self._portfolios.names_lead[deals].sum())

    @property
    def usual_round(self) -> tuple[float, float] | None:
        """The middle half of the sizes of its equity rounds, in US dollars, if two have a size."""
        amounts = self._events.attributes[AMOUNT.name]
        _, sized = links_from(amounts.said, self.deals[self._portfolios.is_equity[self.deals]])
        if len(sized) < 2:
            return None
        texts, text = np.unique(sized, return_inverse=True)
        sizes = np.array([money_of(amounts.texts[at]).usd for at in texts.tolist()])[text]
        low, high = np.quantile(sizes, (0.25, 0.75)).tolist()
        return low, high

    def tally(self, attribute: str, value: int) -> Tally:
        places = self._grouped(attribute).having(value)
        if not len(places):
            return Tally()
        events = self._events
        if not events.attributes[attribute].attribute.lasting:
            return Tally(len(places))
        last_day = events.day.item(self._latest[places[0]])
        return Tally(int(self._deals_with[places].sum()), len(places), last_day)

    def usual(self, attribute: str, limit: int) -> list[str]:
        """The values that most of its deals have, or for a lasting attribute, of its companies."""
        values = self._events.attributes[attribute].values
        return [values[value] for value in self._grouped(attribute).commonest(limit)]

    def usual_places(self, limit: int) -> list[str]:
        """The places that most of its deals name as their narrowest. None lies in another."""
        data = self._events.attributes[REGION.name]
        texts, deals = np.unique(links_from(data.said, self.deals)[1], return_counts=True)
        places: Counter[int] = Counter()
        levels: dict[int, list[int]] = {}
        for text, count in zip(texts.tolist(), deals.tolist(), strict=True):
            own = row_of(data.meanings, text).tolist()  # The widest comes first.
            places[own[-1]] += count
            levels[own[-1]] = own
        chosen: list[int] = []
        for place in sorted(places, key=lambda place: (-places[place], place)):
            if not any(place in levels[other] or other in levels[place] for other in chosen):
                chosen.append(place)
            if len(chosen) == limit:
                break
        return [data.values[place] for place in chosen]

    def known(self, attribute: str) -> int:
        """How many of its deals say anything of an attribute that a deal has one text of."""
        starts = self._events.attributes[attribute].said.indptr
        return int((starts[self.deals + 1] > starts[self.deals]).sum())

    def _grouped(self, attribute: str) -> _Groups:
        """Its companies by the values of a lasting attribute, and its deals by any other's."""
        if attribute not in self._by_value:
            events = self._events
            own = self._latest if events.attributes[attribute].attribute.lasting else self.deals
            self._by_value[attribute] = _Groups(*events.values_of(attribute, own))
        return self._by_value[attribute]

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
        starts, ends = (events.round.searchsorted(rounds, side) for side in ("left", "right"))
        spans = map(slice, starts, ends, strict=True)
        shared = np.bincount(np.concatenate([events.investor[span] for span in spans]))
        shared[self.investor] = 0
        return [(other, int(shared[other])) for other in largest(shared, limit)]

    def most_like(self, nearness: Floats, count: int) -> list[int]:
        """The latest events of its companies that are nearest a startup. Of equals, the latest."""
        own = nearness.take(self._companies)
        near = own.nonzero()[0]
        nearest: list[int] = self._latest[
            near[(-own[near]).argsort(kind="stable")[:count]]
        ].tolist()
        return nearest
