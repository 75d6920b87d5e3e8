"""Filters: masks over investors' facts, as rows that keep everyone else out of a ranking."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Ints, Mask
from firstcheck_index.data.days import parse_date, to_day
from firstcheck_index.engine.lookups.categories import Category
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.engine.scores.cache import CachedRows, RowCache
from firstcheck_index.engine.scores.top import Row, filter_row, only_row
from firstcheck_index.errors import BadInput, Refused
from firstcheck_index.queries.startup import Query

_MAX_CACHED = 256
_NOBODY = np.zeros(0, np.intp)


class Filters(NamedTuple):
    """Each field is the request's field of the same name."""

    active_since: str = ""
    min_deals: int = 0
    leads: bool = False
    investor_types: Sequence[str] = ()
    investor_countries: Sequence[str] = ()
    in_sector: bool = False
    only_investors: Sequence[str] = ()


class _Conditions(NamedTuple):
    """The filters that are the same for every startup, in an index's positions."""

    active_since: str
    min_deals: int
    leads: bool
    types: tuple[int, ...]
    countries: tuple[int, ...]


class FilterRows:
    def __init__(self, portfolios: Portfolios, cache: RowCache) -> None:
        events = portfolios.events
        self.cached: CachedRows = {}
        self._portfolios = portfolios
        self._cache = cache
        self._unknowns = lru_cache(maxsize=16)(partial(_find_unknowns, portfolios))
        needs = {
            "active_since": (events.dated.any(), "dates"),
            "leads": (portfolios.has_leads, "column that says who led"),
            "investor_types": (portfolios.types.values, "investor types; build with --investors"),
            "investor_countries": (
                portfolios.countries.values,
                "investor countries; build with --investors",
            ),
            "in_sector": (events.attributes[events.sector].values, "tags or descriptions"),
        }
        self._lacks = {name: lack for name, (has, lack) in needs.items() if not has}
        self.supported = [name for name in Filters._fields if name not in self._lacks]

    def rows(self, filters: Filters, query: Query) -> tuple[list[Row], dict[str, Ints]]:
        """The rows for all filters but `only_investors`, the first of which keeps out the inactive.

        With them come, by fact, the investors whom that one keeps out since the fact is unknown.
        """
        for name, lack in self._lacks.items():
            if getattr(filters, name):
                raise Refused(f"the filter {name} cannot be used: this data has no {lack}")
        if filters.min_deals < 0:
            raise BadInput(f"min_deals cannot be negative, but is {filters.min_deals}")
        types: tuple[int, ...] = ()
        countries: tuple[int, ...] = ()
        if filters.investor_types:
            types = self._portfolios.types.positions(
                "investor_type", filters.investor_types, query.unknown
            )
        if filters.investor_countries:
            countries = self._portfolios.countries.positions(
                "investor_country", filters.investor_countries, query.unknown
            )
        conditions = _Conditions(
            filters.active_since, filters.min_deals, filters.leads, types, countries
        )

        rows = [self.cached.get(conditions) or self._conditions_row(conditions)]
        if filters.in_sector:
            sectors = query.values.get(self._portfolios.events.sector, ())
            rows.append(self.only([self._portfolios.in_sector(sector) for sector in sectors]))
        return rows, self._unknowns(conditions) if types or countries else {}

    def _conditions_row(self, conditions: _Conditions) -> Row:
        allowed = _by_deals(self._portfolios, conditions)
        for category, wanted in _facts(self._portfolios, conditions).values():
            allowed &= category.mask(wanted)
        row = filter_row(allowed)
        if len(self.cached) < _MAX_CACHED:
            self._cache.put(self.cached, {conditions: row})
        return row

    def only(self, groups: Sequence[Ints]) -> Row:
        """The row that lets only the investors in some groups through."""
        return only_row(len(self._portfolios.deals), np.concatenate([_NOBODY, *groups]))


def _find_unknowns(portfolios: Portfolios, conditions: _Conditions) -> dict[str, Ints]:
    possible, facts = _by_deals(portfolios, conditions), _facts(portfolios, conditions)
    for category, wanted in facts.values():
        possible &= category.mask(wanted) | category.is_unknown
    return {fact: np.flatnonzero(possible & own.is_unknown) for fact, (own, _) in facts.items()}


def _facts(
    portfolios: Portfolios, conditions: _Conditions
) -> dict[str, tuple[Category, tuple[int, ...]]]:
    facts = {
        "type": (portfolios.types, conditions.types),
        "country": (portfolios.countries, conditions.countries),
    }
    return {fact: asked for fact, asked in facts.items() if asked[1]}


def _by_deals(portfolios: Portfolios, conditions: _Conditions) -> Mask:
    allowed = portfolios.deals >= conditions.min_deals
    allowed[portfolios.inactive] = False
    if conditions.active_since:
        allowed &= portfolios.last_day >= to_day(
            parse_date(conditions.active_since, "active_since")
        )
    if conditions.leads:
        allowed &= portfolios.rounds_led > 0
    return allowed
