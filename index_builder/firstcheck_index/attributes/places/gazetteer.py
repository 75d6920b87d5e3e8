"""Countries and states, by name or code. Codes are ISO 3166's: "DE", and "DE-BY" inside it."""

import gettext
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import pycountry

from firstcheck_index.vocabulary import plain_key

_COUNTRY_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt", "zh_CN")
_STATE_LANGUAGES = ("en", "zh_CN")
_EVERYDAY_NAMES = {
    "GB": ("UK", "Great Britain", "Britain"),
    "NL": ("The Netherlands", "Holland"),
    "AE": ("UAE",),
    "KR": ("Korea",),
    "RU": ("Russia",),
    "TR": ("Turkey",),
    "CI": ("Ivory Coast",),
    "DE-NW": ("NRW", "North Rhine-Westphalia"),
    "US-NY": ("NYC", "New York City"),
    "US-DC": ("Washington DC",),
}
KNOWN_BY_CODE = ("US", "CA", "AU")
"""The countries whose states' codes are understood abroad, with nothing to show the country."""
_RANK = re.compile(r" (Sheng|Shi|(\w+zu |Uygur )?Zizhiqu)$|(省|市|(壮族|回族|维吾尔)?自治区)$")


def codes_of(name: str) -> tuple[str, ...]:
    """Every country and state that a name or a code may stand for.

    >>> codes_of("Deutschland"), codes_of("CA"), codes_of("Limburg"), codes_of("Aachen")
    (('DE',), ('CA', 'US-CA'), ('BE-VLI', 'NL-LI'), ())
    """
    key = plain_key(name)
    return (*_countries().get(key, ()), *_states().get(key, ()))


def load() -> None:
    """Read the tables now, which takes a tenth of a second, and not when they are first needed."""
    state_named("", "")


def country_named(name: str) -> str:
    """The code of the country that a name or a code may stand for, or ""."""
    return _countries().get(plain_key(name), ("",))[0]


def country_of(name: str) -> str:
    """The same, or else the code of the only country that has a state of this name."""
    countries = {code[:2] for code in codes_of(name)}
    return country_named(name) or (countries.pop() if len(countries) == 1 else "")


def state_named(name: str, country: str) -> str:
    """The code of the state of a country that a name or a code may stand for, or ""."""
    codes = (*codes_of(name), *states_coded(name))
    return next((code for code in codes if code.startswith(f"{country}-")), "")


def states_coded(text: str) -> tuple[str, ...]:
    """Every state, in any country, whose own code is this text.

    >>> states_coded("ZH")
    ('CH-ZH', 'NL-ZH')
    """
    return _state_codes().get(plain_key(text), ())


def is_country(code: str) -> bool:
    return "-" not in code


def overlap(one: str, other: str) -> bool:
    """Whether two codes are the same, or one is a state of the other."""
    return one == other or one == other[:2] or other == one[:2]


def name_of(code: str) -> str:
    """The usual English name for a code."""
    if is_country(code):
        country: Any = pycountry.countries.get(alpha_2=code)
        return str(getattr(country, "common_name", country.name)).partition(",")[0]
    state: Any = pycountry.subdivisions.get(code=code)  # type: ignore[no-untyped-call]
    return str(state.name).partition(" [")[0].partition(",")[0]


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    def names(country: Any) -> Iterator[str]:
        yield from (country.alpha_2, country.alpha_3, *_EVERYDAY_NAMES.get(country.alpha_2, ()))
        for field in ("name", "common_name", "official_name"):
            if name := getattr(country, field, ""):
                yield from _in_languages(name, "iso3166-1", _COUNTRY_LANGUAGES)

    return _by_key((country.alpha_2, names(country)) for country in pycountry.countries)


@cache
def _states() -> dict[str, tuple[str, ...]]:
    def names(state: Any) -> Iterator[str]:
        yield from _EVERYDAY_NAMES.get(state.code, ())
        if state.country_code in KNOWN_BY_CODE:
            yield state.code[3:]
        for name in _in_languages(state.name, "iso3166-2", _STATE_LANGUAGES):
            # As in "Catalunya [Cataluña]" and "Madrid, Comunidad de".
            for part in re.split(r"\[", name.partition(",")[0]):
                yield from (part, _RANK.sub("", part))

    states: Any = pycountry.subdivisions
    return _by_key((state.code, names(state)) for state in states)


@cache
def _state_codes() -> dict[str, tuple[str, ...]]:
    states: Any = pycountry.subdivisions
    codes = sorted(state.code for state in states if state.code[3:].isalpha())
    return _by_key((code, iter([code[3:]])) for code in codes if len(code) > 4)


def _in_languages(name: str, domain: str, languages: tuple[str, ...]) -> list[str]:
    return [name, *(_translation(domain, language).gettext(name) for language in languages)]


@cache
def _translation(domain: str, language: str) -> gettext.NullTranslations:
    return gettext.translation(domain, pycountry.LOCALES_DIR, [language])


def _by_key(named: Iterator[tuple[str, Iterator[str]]]) -> dict[str, tuple[str, ...]]:
    codes: dict[str, tuple[str, ...]] = {}
    for code, names in named:
        for key in {plain_key(name) for name in set(names)}:
            codes[key] = (*codes.get(key, ()), code)
    return codes
