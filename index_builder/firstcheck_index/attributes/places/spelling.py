"""From a location as files and people write it to a place's text."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from firstcheck_index.attributes.columns import Columns, first_filled
from firstcheck_index.attributes.places.codes import EVERYDAY, is_code, meanings_of
from firstcheck_index.attributes.places.gazetteer import (
    codes_of,
    country_named,
    is_country,
    name_of,
    state_named,
)
from firstcheck_index.vocabulary import plain_key

TOO_WIDE = re.compile(
    r"(?i)\w+ america|europe|asia|africa|oceania|emea|apac|mena|global|worldwide|remote"
)
"""What a location may name that is wider than any country."""
# Where it knows no state, Crunchbase writes "NA - South Africa", or a code such as "H9".
_NO_STATE = re.compile(r"NA - .*|[A-Z]?\d+")
_POSTCODE = re.compile(r"^\d{4,6} | \d{4,6}(-\d{4})?$")
_OTHER_OFFICES = re.compile(r"(,[^;/|]+(?=[;/|])|, [A-Z]{2,3}(?= (?:and|&) )).*,.*")
"""As in "Boston, MA and London, UK", of which the first counts."""


def parts_of(location: str) -> list[str]:
    """The levels that a location names, narrowest first and without its continent.

    >>> parts_of("Durban, NA - South Africa, South Africa, Africa"), parts_of("中国·广东·深圳")
    (['Durban', 'South Africa'], ['深圳', '广东', '中国'])
    """
    first = _OTHER_OFFICES.sub(r"\1", location)
    parts = [_POSTCODE.sub("", part.strip()) for part in re.split("[,，·]", first)]
    parts = [part for part in parts if plain_key(part) and not _NO_STATE.fullmatch(part)]
    beyond_country = len(parts) > 2 and country_named(parts[-2]) and not codes_of(parts[-1])
    if beyond_country or (len(parts) > 1 and TOO_WIDE.fullmatch(parts[-1])):
        parts.pop()
    if len(parts) > 1 and _starts_wide(parts[0], parts[-1]):
        parts.reverse()
    return parts


def _starts_wide(first: str, last: str) -> bool:
    if re.match(r"[\u4e00-\u9fff]", first):
        return bool(codes_of(first)) and not country_named(last)
    return len(first) > 2 and bool(country_named(first)) and not codes_of(last)


class _Written(NamedTuple):
    """One row's place, before the rest of its column has settled what its codes mean."""

    parts: list[str]
    ending: Literal["country", "state", "city", "location"]
    """Which sort of column its widest part came from."""
    has_city: bool


def read_places(columns: Columns) -> list[str]:
    """Each row's place, from a location column and from city, state and country columns."""
    cities, regions, states, countries = (
        first_filled(columns, role) for role in ("city", "region", "state", "country")
    )
    # A column called "region" may hold whole locations, states, or areas such as "SF Bay".
    repeats = _mostly_same(regions, states) or _mostly_same(regions, countries)
    rows = [*map(partial(_written, repeats), cities, regions, states, countries, strict=True)]

    in_states, in_locations = (
        [row.parts for row in rows if row.parts and row.ending == ending]
        for ending in ("state", "location")
    )
    codes = {"state": meanings_of(in_states, True), "location": meanings_of(in_locations, False)}
    us_states = _mostly_us_states({parts[-1] for parts in in_locations})

    def widest(row: _Written) -> str:
        """The ISO code of its last part, if it has one."""
        last = "".join(row.parts[-1:])
        if row.ending == "country":
            return country_named(last)
        if is_code(last):
            return codes.get(row.ending, {}).get(last, "")
        return _named(last, row.ending == "state" or us_states) if len(row.parts) > 1 else ""

    return [", ".join(_spelled_out(row.parts, widest(row), row.has_city)) for row in rows]


def _written(region_repeats: bool, city: str, region: str, state: str, country: str) -> _Written:
    narrower, middle = parts_of(city), parts_of(region)
    wider = [*parts_of(state), *parts_of(country)]
    if region_repeats or len(middle) > 1:
        others = (*narrower, *wider)
        middle = [part for part in middle if not any(_same(part, other) for other in others)]
    if wider and len(middle) == 1 and TOO_WIDE.fullmatch(middle[0]):
        middle = []

    parts, has_city = [*narrower, *middle, *wider], len(narrower) == 1
    if has_city and parts == narrower and parts[0] not in EVERYDAY:
        return _Written(parts, "city", has_city)  # Such as "LA", which is no state here.
    return _Written(parts, "country" if country else "state" if state else "location", has_city)


def _same(one: str, other: str) -> bool:
    return plain_key(one) == plain_key(other) or bool({*codes_of(one)} & {*codes_of(other)})


def _mostly_same(ones: Sequence[str], others: Sequence[str]) -> bool:
    same = [_same(one, other) for one, other in zip(ones, others, strict=True) if one and other]
    return 2 * sum(same) > len(same)


def _mostly_us_states(endings: set[str]) -> bool:
    """Whether "Georgia" is a state shows in the other names."""
    names = {ending for ending in endings if not is_code(ending)}
    states = {name for name in names if state_named(name, "US")}
    countries = set(filter(country_named, names))
    return 4 * len(states - countries) >= len(countries - states)


def _named(name: str, as_us_state: bool) -> str:
    """The code of the country of a name, or of a state that can only be in one country."""
    country, us_state = country_named(name), state_named(name, "US")
    if country and not (us_state and as_us_state):
        return country
    states = [us_state] if us_state else codes_of(name)
    return states[0] if len({state[:2] for state in states}) == 1 else ""


def _spelled_out(parts: list[str], widest: str, has_city: bool) -> list[str]:
    """The parts with codes written as names, given the ISO code of the last, if it has one.

    A state brings its country, and a country is not also a place inside itself.
    """
    if not parts:
        return parts
    *narrower, last = parts
    may_be_state = len(narrower) > has_city
    if narrower and state_named(narrower[-1], own := country_named(last)) and may_be_state:
        widest = own  # As in "Berlin, DE" among American places.
    if not widest:
        return parts
    if not is_country(widest):
        return [*narrower, _as_name(last, widest), name_of(widest[:2])]
    if may_be_state and (inside := state_named(narrower[-1], widest)):
        narrower[-1] = _as_name(narrower[-1], inside)
    return [*(part for part in narrower if country_named(part) != widest), _as_name(last, widest)]


def _as_name(part: str, code: str) -> str:
    return name_of(code) if is_code(part) else part
