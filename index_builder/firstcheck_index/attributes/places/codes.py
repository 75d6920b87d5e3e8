"""What the codes that end a column's places stand for: "GE" may be Georgia, Geneva or Genoa."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from firstcheck_index.attributes.places.gazetteer import (
    KNOWN_BY_CODE,
    codes_of,
    country_named,
    states_coded,
)

EVERYDAY = ("UK", "US", "USA", "UAE", "NYC", "NRW", "U.S.", "U.K.", "U.S.A.")
"""These are names, which no column changes."""


def is_code(part: str) -> bool:
    return bool(re.fullmatch(r"([A-Z]\.?){2,3}", part))


def meanings_of(places: Collection[Sequence[str]], are_states: bool) -> dict[str, str]:
    """The ISO code for each code that ends one of some places, if the others leave no doubt.

    >>> meanings_of([["Irvine", "CA"], ["Waco", "TX"], ["Ely", "UK"]], False)
    {'UK': 'GB', 'CA': 'US-CA', 'TX': 'US-TX'}
    >>> meanings_of([["Bonn", "DE"], ["Lyon", "FR"]], False), meanings_of([["Bonn", "DE"]], False)
    ({'DE': 'DE', 'FR': 'FR'}, {})
    """
    endings = sorted({place[-1] for place in places if is_code(place[-1])})
    found = {code: codes_of(code)[0] for code in endings if code in EVERYDAY}
    codes = {code for code in endings if code not in found}
    countries = set() if are_states else set(filter(country_named, codes))
    states: defaultdict[str, set[str]] = defaultdict(set)
    for code in codes:
        for state in states_coded(code):
            states[state[:2]].add(code)
    # A city that is also a state's name, as Zürich and Berlin are, shows its country.
    shown = {code[:2] for place in places if len(place) > 1 for code in codes_of(place[0])}

    unexplained = codes - countries
    while home := _home_of(unexplained, states, shown, codes - {*found}):
        only_states, only_countries = unexplained & states[home], countries - states[home]
        own = states[home] if 4 * len(only_states) >= len(only_countries) else only_states
        found |= {code: f"{home}-{code.replace('.', '')}" for code in sorted(own - {*found})}
        unexplained -= own
        if home not in KNOWN_BY_CODE:
            break  # Such codes are written at home, where no others are understood.
    countries -= {*found}
    named = {country_named(code) for code in countries}
    rivals = [home for home in states if home in KNOWN_BY_CODE or len(countries) > 2]
    may_be_states = any(countries <= states[home] for home in rivals) and named.isdisjoint(shown)
    if len(countries) >= 4 * len(unexplained) and not may_be_states:
        found |= {code: country_named(code) for code in sorted(countries)}
    return found


def _home_of(
    unexplained: set[str], states: dict[str, set[str]], shown: set[str], left: set[str]
) -> str:
    """The one country whose states best explain some codes, or "".

    A few codes fit many a country by chance, so one whose codes are little known must fit well.
    """
    fits = {
        home: (len(own & unexplained), len(own & left), home in shown, home in KNOWN_BY_CODE)
        for home, own in states.items()
        if own & unexplained
        and (home in (*KNOWN_BY_CODE, *shown) or len(own & left) >= max(3, 0.8 * len(left)))
    }
    best = [home for home, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 else "US" * ("US" in best)
