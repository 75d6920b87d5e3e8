"""The cleaned events that every model, index and evaluation starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from firstcheck_index.arrays import Ints, Mask, Sparse, binary, counts, links_from, renumbered
from firstcheck_index.attributes.data import AttributeData
from firstcheck_index.attributes.definitions import PITCH, TAG, TOPIC
from firstcheck_index.data.aliases import Aliases
from firstcheck_index.data.days import UNDATED, YEAR, day_text, present_day
from firstcheck_index.data.entities import Entities
from firstcheck_index.pitches.reader import PitchReader
from firstcheck_index.vocabulary import Vocabulary, fold


@dataclass(frozen=True, eq=False)
class Events:
    """Distinct (investor, company, day) events, as parallel arrays of positions.

    The same events always give the same arrays, whatever order they came in. Events are sorted
    by day, company and investor. Investors are sorted by recent activity, which is the order of
    ties in a ranking, and companies by name. Each of them has an event.
    """

    investors: Entities
    companies: Entities
    investor: Ints
    company: Ints
    day: Ints
    attributes: Mapping[str, AttributeData]
    """By name. Every built-in attribute is here, if only with no values."""
    led: Mask
    """Whether the investor is known to have led the round."""
    aliases: Aliases = field(default_factory=Aliases)
    """They have been applied to the events, and are kept for queries."""
    _company_values: dict[str, Sparse] = field(default_factory=dict, init=False)
    _deals_at: dict[str, Ints] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.day)

    @cached_property
    def dated(self) -> Mask:
        return np.asarray(self.day != UNDATED)

    @cached_property
    def round(self) -> Ints:
        """The number of each event's round: the events of one company on one day."""
        starts = (np.diff(self.day, prepend=0) != 0) | (np.diff(self.company, prepend=-1) != 0)
        return np.asarray(starts.cumsum(dtype=np.int32) - 1)

    @cached_property
    def now(self) -> int:
        """The day from which every age is counted, or UNDATED."""
        opens_round = np.diff(self.round, prepend=-1) != 0
        days = self.day[opens_round & self.dated]
        return present_day(days) if len(days) else UNDATED

    @property
    def last_year(self) -> int:
        """The first day of the twelve months that end `now`."""
        return max(self.now - 365, UNDATED) + 1

    @property
    def first_day(self) -> int:
        """The day of the earliest dated event, or UNDATED."""
        return int(self.day[self.dated.argmax()])

    def summary(self) -> dict[str, Any]:
        """The counts and dates that describe the data, by the names that users see."""
        return {
            "events": len(self),
            "investors": len(self.investors),
            "companies": len(self.companies),
            "tags": len(self.tags),
            "first_date": day_text(self.first_day) or None,
            "last_date": day_text(int(self.day[-1])) or None,
        }

    @cached_property
    def entities(self) -> Mapping[str, Entities]:
        return {"investor": self.investors, "company": self.companies}

    @cached_property
    def readers(self) -> Mapping[str, list[AttributeData]]:
        """For each attribute that can be asked with, itself and those that it is the source of."""
        every = self.attributes.values()
        return {
            name: [
                data,
                *(other for other in every if other.attribute.source == name and other.values),
            ]
            for name, data in self.attributes.items()
            if not data.attribute.source
        }

    def company_values(self, name: str) -> Sparse:
        """Company by value of an attribute: 1 if any event of the company has it."""
        if name not in self._company_values:
            owner = counts(self.company, np.arange(len(self)), (len(self.companies), len(self)))
            data = self.attributes[name]
            self._company_values[name] = binary(owner @ data.said @ data.meanings)
        return self._company_values[name]

    def deal_values(self, name: str) -> Sparse:
        """Event by value of an attribute: its weight.

        A lasting attribute holds for every event of the company.
        """
        data = self.attributes[name]
        if data.attribute.lasting:
            return self.company_values(name)[self.company]
        return data.said @ data.meanings

    def values_of(self, name: str, events: Ints) -> tuple[Ints, Ints]:
        """The values that cover a few events: for each link, a place among those, and a value."""
        data = self.attributes[name]
        if data.attribute.lasting:
            return links_from(self.company_values(name), self.company[events])
        places, texts = links_from(data.said, events)
        said, values = links_from(data.covered, texts)
        return places[said], values

    def deals_at(self, name: str) -> Ints:
        """The number of events that give each value of an attribute a weight."""
        if name not in self._deals_at:
            data = self.attributes[name]
            if data.attribute.lasting:
                deals = np.bincount(self.company) @ self.company_values(name)
                self._deals_at[name] = np.asarray(deals, np.int64)
            else:
                self._deals_at[name] = data.deals(data.meanings)
        return self._deals_at[name]

    def deals_covered(self, name: str) -> Ints:
        """The number of events that each value's name is true of, as people would count them."""
        data = self.attributes[name]
        return data.deals() if data.attribute.covers else self.deals_at(name)

    @property
    def tags(self) -> Vocabulary:
        return self.attributes[TAG.name].values

    @cached_property
    def sector(self) -> str:
        """The attribute that says what a company does: tags, or topics in data without them."""
        return TOPIC.name if self.attributes[TOPIC.name].values else TAG.name

    @property
    def company_sector(self) -> Sparse:
        return self.company_values(self.sector)

    @cached_property
    def latest_description(self) -> Ints:
        """For each company, its latest event that has a description, or -1."""
        described = np.flatnonzero(np.diff(self.attributes[PITCH.name].said.indptr))
        latest = np.full(len(self.companies), -1, np.int32)
        latest[self.company[described]] = described
        return latest

    @cached_property
    def pitch_reader(self) -> PitchReader:
        stems, sectors = (self.attributes[name].values for name in (PITCH.name, self.sector))
        return PitchReader(stems, self.company_values(PITCH.name), sectors, self.company_sector)

    def investor_event(self) -> Sparse:
        """1 for each of an investor's events. Building it sorts them faster than argsort does."""
        return counts(self.investor, np.arange(len(self)), (len(self.investors), len(self)))

    @cached_property
    def investor_company(self) -> Sparse:
        """1 if the investor ever invested in the company."""
        shape = (len(self.investors), len(self.companies))
        return binary(counts(self.investor, self.company, shape))

    @property
    def company_tag(self) -> Sparse:
        return self.company_values(TAG.name)

    @cached_property
    def investor_tag(self) -> Sparse:
        """The weighted virtual link: the investor's number of companies with the tag."""
        return self.investor_company @ self.company_tag

    def where(self, keep: Mask) -> Events:
        """Some of the events, with no trace of the others in any vocabulary or order."""
        kept = self._at(np.flatnonzero(keep))
        investors, investor = renumbered(kept.investor, len(self.investors))
        companies, company = renumbered(kept.company, len(self.companies))
        return replace(
            kept,
            investors=self.investors.take(investors),
            companies=self.companies.take(companies),
            investor=investor,
            company=company,
            attributes={name: data.pruned() for name, data in kept.attributes.items()},
        ).in_order()

    def without(self, name: str) -> Events:
        """The same events, as if the data had no column for an attribute."""
        data = self.attributes[name]
        empty = AttributeData.empty(data.attribute, len(self))
        return replace(self, attributes={**self.attributes, name: empty})

    def in_order(self) -> Events:
        """The events in their fixed order, given that they are sorted by day and company."""
        age = np.clip((self.now - self.day) / YEAR, 0, 20)
        # Whole numbers add up to the same total in any order.
        activity = np.bincount(self.investor, np.ceil(2.0 ** (20 - age)), len(self.investors))
        keys = list(zip(map(fold, self.investors.names), self.investors.ids, strict=True))
        by_name = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int32)
        by_activity = by_name[np.argsort(-activity[by_name], kind="stable")]
        investor = np.argsort(by_activity).astype(np.int32)[self.investor]
        ranked = replace(
            self, investors=self.investors.take(by_activity.tolist()), investor=investor
        )
        return ranked._at(event_order(self.day, self.company, investor))

    def _at(self, rows: Ints) -> Events:
        return replace(
            self,
            investor=self.investor[rows],
            company=self.company[rows],
            day=self.day[rows],
            led=self.led[rows],
            attributes={
                name: replace(data, said=data.said[rows]) for name, data in self.attributes.items()
            },
        )


def event_order(day: Ints, company: Ints, investor: Ints) -> Ints:
    """Sorts by day, company and investor, in two quick passes rather than a slow lexsort."""
    rounds = day.astype(np.int64) << 32 | company
    order: Ints = rounds.argsort()
    numbered = (np.diff(rounds[order], prepend=0) != 0).cumsum()
    return np.asarray(order[(numbered << 32 | investor[order]).argsort(kind="stable")])
