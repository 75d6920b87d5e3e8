"""The events, arranged for looking up by investor, by company and by sector."""

from functools import cached_property

import numpy as np

from firstcheck_index.arrays import Ints, Sparse, counts, row_of
from firstcheck_index.data.equity import NON_EQUITY, at_stage, usual_kinds, while_private
from firstcheck_index.data.events import Events
from firstcheck_index.data.facts import ACTIVE, APART, FILTERED, TYPE
from firstcheck_index.engine.lookups.categories import Category
from firstcheck_index.engine.lookups.nearness import Nearness


class Portfolios:
    def __init__(self, events: Events) -> None:
        self.events = events
        self.deals = np.bincount(events.investor)
        self.is_private = while_private(events)
        self.is_equity = ~at_stage(events, NON_EQUITY)
        """Other events have no lead, and make no usual round."""
        self.led = events.led & self.is_equity
        self.rounds_led = np.bincount(events.investor[self.led], minlength=len(self.deals))
        self.names_lead = (np.bincount(events.round, self.led) > 0)[events.round] & self.is_equity
        """Whether each event's round is known to have a lead."""
        self._ends = self.deals.cumsum()
        self._by_investor = events.investor_event().indices
        self.last_day = events.day[self._by_investor[self._ends - 1]]
        self._backers = counts(
            events.company, events.investor, (len(events.companies), len(self.deals))
        )
        self.tag_sizes = np.bincount(events.company_tag.indices, minlength=len(events.tags))
        self.facts = facts = {**events.investors.facts, TYPE.name: _types(events)}
        """By name, a text for each investor."""
        self.categories = {fact.role: Category(fact, facts.get(fact.name, ())) for fact in FILTERED}
        self.inactive = np.flatnonzero(np.array(facts.get(ACTIVE.name, ()), object) == "no")

    def complete(self) -> None:
        """Build now what only some questions need."""
        _ = self._sector_backers, self.events.now, self.events.latest_description, self.nearness

    def events_of(self, investor: int) -> Ints:
        """Latest first."""
        end = self._ends[investor]
        return self._by_investor[end - self.deals[investor] : end][::-1]

    def backers_of(self, company: int) -> list[int]:
        backers: list[int] = row_of(self._backers, company).tolist()
        return backers

    def in_sector(self, sector: int) -> Ints:
        """The investors who have backed a company with a tag, or with a topic."""
        return row_of(self._sector_backers, sector)

    @cached_property
    def nearness(self) -> Nearness:
        return Nearness(self.events, self.is_private)

    @cached_property
    def _sector_backers(self) -> Sparse:
        sector_company: Sparse = self.events.company_sector.T.tocsr()
        return sector_company @ self._backers


def _types(events: Events) -> list[str]:
    """Those that the data gives each investor, and then the one that its deals show."""
    given = events.investors.facts.get(TYPE.name) or [""] * len(events.investors)
    return [APART.join(filter(None, both)) for both in zip(given, usual_kinds(events), strict=True)]
