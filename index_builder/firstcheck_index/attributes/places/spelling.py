"""From a location as files and people write it to a place's text."""

import re
from collections.abc import Sequence

from firstcheck_index.attributes.columns import Columns, first_filled
from firstcheck_index.attributes.places.gazetteer import (
    codes_of,
    country_named,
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


def parts_of(location: str) -> list[str]:
    """The levels that a location names, narrowest first and without its continent.

    >>> parts_of("Durban, NA - South Africa, South Africa, Africa"), parts_of("中国·广东·深圳")
    (['Durban', 'South Africa'], ['深圳', '广东', '中国'])
    """
    parts = [_POSTCODE.sub("", part.strip()) for part in re.split("[,，·]", location)]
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


def read_places(columns: Columns) -> list[str]:
    """Each row's place, from a location column and from city, state and country columns."""
    cities, regions, states, countries = (
        first_filled(columns, role) for role in ("city", "region", "state", "country")
    )
    # A column called "region" may hold whole locations, states, or areas such as "SF Bay".
    repeats = _mostly_same(regions, states) or _mostly_same(regions, countries)
    rows = []
    for city, region, state, country in zip(cities, regions, states, countries, strict=True):
        wider = [*parts_of(state), *parts_of(country)]
        narrower, middle = parts_of(city), parts_of(region)
        if repeats or len(middle) > 1:
            middle = [p for p in middle if not any(_same(p, it) for it in (*narrower, *wider))]
        if wider and len(middle) == 1 and TOO_WIDE.fullmatch(middle[0]):
            middle = []
        rows.append([*narrower, *middle, *wider])
    as_states = _meant_as_states({parts[-1] for parts in rows if parts})
    return [
        ", ".join(_spelled_out(parts, not country and bool(state or as_states & {*parts[-1:]})))
        for parts, state, country in zip(rows, states, countries, strict=True)
    ]


def _same(one: str, other: str) -> bool:
    return plain_key(one) == plain_key(other) or bool({*codes_of(one)} & {*codes_of(other)})


def _mostly_same(ones: Sequence[str], others: Sequence[str]) -> bool:
    same = [_same(one, other) for one, other in zip(ones, others, strict=True) if one and other]
    return 2 * sum(same) > len(same)


def _meant_as_states(endings: set[str]) -> set[str]:
    """Whether "CA" or "Georgia" is a state shows in the other codes, or in the other names."""
    found: set[str] = set()
    codes = {ending for ending in endings if len(ending) == 2}
    for alike in (codes - {"UK"}, endings - codes):
        states = {ending for ending in alike if state_named(ending, "US")}
        countries = {ending for ending in alike if country_named(ending)}
        if 4 * len(states - countries) >= len(countries - states):
            found |= states
    return found


def _spelled_out(parts: list[str], ends_in_state: bool) -> list[str]:
    """The parts with codes written as names, and with the country of a closing state."""
    if not parts or (len(parts) == 1 and not _is_code(parts[0])):
        return parts
    *narrower, last = parts
    country, us_state = country_named(last), state_named(last, "US")
    if country and narrower and (inside := state_named(narrower[-1], country)):
        return [*narrower[:-1], _named(narrower[-1], inside), _named(last, country)]
    if country and not (us_state and ends_in_state):
        return [*narrower, _named(last, country)]
    states = [us_state] if us_state else codes_of(last)
    if len({state[:2] for state in states}) == 1:
        return [*narrower, _named(last, states[0]), name_of(states[0][:2])]
    return parts


def _is_code(part: str) -> bool:
    return bool(re.fullmatch(r"([A-Z]\.?){2,3}", part))


def _named(part: str, code: str) -> str:
    return name_of(code) if _is_code(part) else part
