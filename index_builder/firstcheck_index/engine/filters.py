"""Filters, as one table. Each becomes a row that keeps everyone else out of a ranking."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from firstcheck_index.arrays import Ints, Mask
from firstcheck_index.attributes.definitions import PITCH, TAG
from firstcheck_index.data.days import parse_date, to_day
from firstcheck_index.data.facts import FILTERED, TYPE, Fact
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.engine.scores.cache import CachedRows, RowCache
from firstcheck_index.engine.scores.top import Row, filter_row, only_row
from firstcheck_index.errors import BadInput, Refused
from firstcheck_index.queries.startup import Query, singled_out
from firstcheck_index.wording import counted, listed

_MAX_CACHED = 256
type _Conditions = tuple[tuple[str, Hashable], ...]
"""The filters that are the same for every startup, each with what it was understood to ask."""


@dataclass(frozen=True)
class Filter:
    keeps: Callable[[Portfolios, Any], Mask] | None
    """Whom it keeps, given what was understood. Without this, those are the positions to keep."""
    understand: Callable[[Portfolios, Any, Query], Any] = lambda portfolios, value, query: value
    """Turns the request's value into the index's terms."""
    has_data: Callable[[Portfolios], object] = lambda portfolios: True
    needs: str = ""
    """What the data lacks if it cannot support the filter."""
    fact: Fact | None = None
    """It drops those for whom this is unknown, and a note counts them."""


def _day(portfolios: Portfolios, text: str, query: Query) -> int:
    return to_day(parse_date(text, "active_since"))


def _count(portfolios: Portfolios, least: int, query: Query) -> int:
    if least < 0:
        raise BadInput(f"min_deals cannot be negative, but is {least}")
    return least


def _in_sector(portfolios: Portfolios, wanted: bool, query: Query) -> Ints:
    if not (query.startup.texts.get(TAG.name) or query.startup.texts.get(PITCH.name)):
        raise BadInput("the filter in_sector needs a tag or a pitch")
    backers = map(portfolios.in_sector, query.values.get(portfolios.events.sector, ()))
    return np.concatenate([np.zeros(0, np.intp), *backers])


def _named(portfolios: Portfolios, names: Sequence[str], query: Query) -> Ints:
    return np.array(singled_out(portfolios.events, "investor", names, query.unknown), np.intp)


def _by_fact(fact: Fact) -> Filter:
    return Filter(
        lambda portfolios, values: portfolios.categories[fact.role].mask(values),
        lambda own, texts, query: own.categories[fact.role].positions(texts, query.unknown),
        lambda portfolios: fact.name in portfolios.events.investors.facts,
        f"investor {fact.plural}; build with --investors",
        fact,
    )


ONLY = "only_investors"
FILTERS = {
    "active_since": Filter(
        lambda portfolios, day: portfolios.last_day >= day,
        _day,
        lambda portfolios: portfolios.events.dated.any(),
        "dates",
    ),
    "min_deals": Filter(lambda portfolios, least: portfolios.deals >= least, _count),
    "leads": Filter(
        lambda portfolios, wanted: portfolios.rounds_led > 0,
        has_data=lambda portfolios: portfolios.events.led.any(),
        needs="column that says who led",
    ),
    **{fact.filter: _by_fact(fact) for fact in FILTERED},
    "exclude_investor_types": replace(
        _by_fact(TYPE),
        keeps=lambda portfolios, types: ~portfolios.categories[TYPE.role].mask(types),
        has_data=lambda portfolios: portfolios.categories[TYPE.role].values,
        fact=None,
    ),
    "in_sector": Filter(
        None,
        _in_sector,
        lambda portfolios: portfolios.events.attributes[portfolios.events.sector].values,
        "tags or descriptions",
    ),
    ONLY: Filter(None, _named),
}
"""By the request's field."""


class FilterRows:
    def __init__(self, portfolios: Portfolios, cache: RowCache) -> None:
        self.cached: CachedRows = {}
        self.supported = [name for name, own in FILTERS.items() if own.has_data(portfolios)]
        self._portfolios = portfolios
        self._cache = cache
        self._unknowns = lru_cache(maxsize=16)(partial(_unknowns, portfolios))

    def rows(self, asked: Mapping[str, Any], query: Query) -> tuple[list[Row], list[str]]:
        """The rows for some filters, which also keep out the inactive, and notes on the dropped."""
        portfolios, names = self._portfolios, [name for name in FILTERS if name in asked]
        for name in names:
            if name not in self.supported:
                lack = FILTERS[name].needs
                raise Refused(f"the filter {name} cannot be used: this data has no {lack}")
        meant = {name: FILTERS[name].understand(portfolios, asked[name], query) for name in names}
        conditions = tuple(entry for entry in meant.items() if FILTERS[entry[0]].keeps)
        own_rows = [
            only_row(len(portfolios.deals), meant[name])
            for name in names
            if not FILTERS[name].keeps
        ]

        notes = []
        if ONLY in meant and len(inactive := np.intersect1d(meant[ONLY], portfolios.inactive)):
            closed = [portfolios.events.investors[investor] for investor in inactive]
            notes.append(f"left out as no longer active: {listed(closed)}")
        for fact, dropped in self._unknowns(conditions).items():
            for row in own_rows:
                dropped = dropped[row.values[dropped] == 0]
            if len(dropped):
                notes.append(
                    f"left out {counted(len(dropped), 'investor')} whose {fact} is unknown"
                )
        return [self.cached.get(conditions) or self._shared_row(conditions), *own_rows], notes

    def _shared_row(self, conditions: _Conditions) -> Row:
        row = filter_row(_kept(self._portfolios, conditions, {}))
        if len(self.cached) < _MAX_CACHED:
            self._cache.put(self.cached, {conditions: row})
        return row


def _kept(portfolios: Portfolios, conditions: _Conditions, spared: Mapping[str, Mask]) -> Mask:
    """The active investors who meet each condition, or are `spared` it."""
    kept = np.ones(len(portfolios.deals), np.bool_)
    kept[portfolios.inactive] = False
    for name, value in conditions:
        if keeps := FILTERS[name].keeps:
            kept &= keeps(portfolios, value) | spared.get(name, False)
    return kept


def _unknowns(portfolios: Portfolios, conditions: _Conditions) -> dict[str, Ints]:
    """By fact, the investors who might meet the conditions if it were known."""
    facts = {name: fact for name, _ in conditions if (fact := FILTERS[name].fact)}
    if not facts:
        return {}
    unknown = {name: portfolios.categories[fact.role].is_unknown for name, fact in facts.items()}
    possible = _kept(portfolios, conditions, unknown)
    return {fact.name: np.flatnonzero(possible & unknown[name]) for name, fact in facts.items()}
