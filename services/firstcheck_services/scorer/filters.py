"""Filters: masks over investors' facts, as rows that keep everyone else out of a ranking."""

from typing import NamedTuple

from firstcheck_index.errors import BadInput
from firstcheck_index.events.days import parse_date, to_day
from firstcheck_index.portfolios import Portfolios
from firstcheck_index.ranking import Row, filter_row
from firstcheck_services.scorer.cache import CachedRows, RowCache

_MAX_CACHED = 64


class Filters(NamedTuple):
    """Each field is the request's field of the same name."""

    active_since: str = ""
    min_deals: int = 0


class FilterRows:
    def __init__(self, portfolios: Portfolios, cache: RowCache) -> None:
        self.cached: CachedRows = {}
        self._portfolios = portfolios
        self._cache = cache

    def row(self, filters: Filters) -> Row:
        if row := self.cached.get(filters):
            return row
        active_since, min_deals = filters
        if min_deals < 0:
            raise BadInput(f"min_deals cannot be negative, but is {min_deals}")
        allowed = self._portfolios.deals >= min_deals
        if active_since:
            allowed &= self._portfolios.last_day >= to_day(parse_date(active_since, "active_since"))
        row = filter_row(allowed)
        if len(self.cached) < _MAX_CACHED:
            self._cache.put(self.cached, filters, row)
        return row
