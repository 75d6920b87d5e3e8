"""The words and signs for currencies and for large numbers, from Babel's languages."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from babel import Locale
from babel.numbers import get_currency_name, get_territory_currencies

RATES = {
    "USD": 1.0,
    "GBP": 1.3,
    "EUR": 1.1,
    "CHF": 1.1,
    "CAD": 0.75,
    "SGD": 0.74,
    "AUD": 0.7,
    "NZD": 0.63,
    "ILS": 0.28,
    "AED": 0.27,
    "SAR": 0.27,
    "PLN": 0.25,
    "MYR": 0.23,
    "RON": 0.22,
    "BRL": 0.2,
    "CNY": 0.15,
    "DKK": 0.15,
    "HKD": 0.13,
    "SEK": 0.1,
    "NOK": 0.1,
    "ZAR": 0.06,
    "MXN": 0.055,
    "TRY": 0.05,
    "CZK": 0.044,
    "TWD": 0.032,
    "THB": 0.029,
    "PHP": 0.018,
    "INR": 0.013,
    "RUB": 0.013,
    "JPY": 0.008,
    "KES": 0.008,
    "HUF": 0.003,
    "NGN": 0.0015,
    "CLP": 0.0011,
    "KRW": 0.0008,
    "COP": 0.00025,
    "IDR": 0.000065,
    "VND": 0.00004,
}
"""What one unit is worth in US dollars, roughly. An amount in any other currency is unknown."""
_EURO_LANGUAGES = ("de", "es", "fi", "fr", "it", "nl")
# What people write, and Babel lacks.
_SPELLINGS = {
    "USD": "us us$ u$s 美金 ドル",
    "CAD": "c$ 加元",
    "AUD": "au$ 澳元",
    "SGD": "s$ sg$ 新元",
    "CNY": "rmb 元",
    "HKD": "港币 元",
    "TWD": "台币 元",
    "JPY": "yen 円",
    "KRW": "won",
    "INR": "rs 卢比",
    "PKR": "rs",
    "RUB": "руб",
    "ILS": "nis",
    "TRY": "tl",
}
_ENGLISH_MULTIPLES = {
    1e3: "thousands tsd",
    1e5: "l lakh lakhs lac lacs",
    1e6: "mm mn mil mill mln millions",
    1e7: "cr crore crores",
    1e9: "bn bil bln billions mds",
}
_COUNTING_SIGNS = {"十": 10.0, "百": 100.0, "千": 1e3, "십": 10.0, "백": 100.0, "조": 1e12}


class Words(NamedTuple):
    currencies: dict[str, frozenset[str]]
    """The currencies that each spelling may mean."""
    multiples: dict[str, dict[str, float]]
    """What each word for a large number means, by language."""
    languages: dict[str, str]
    """The language of each currency that has only one."""
    comma_languages: frozenset[str]
    """The languages that write a decimal comma."""


def normalized(text: str) -> str:
    """The form in which amounts and their words are compared."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("\u200f", "")


def currency_in(country: str) -> str:
    """The currency of the country with an ISO code, or ""."""
    return "".join(get_territory_currencies(country)[-1:])


@cache
def money_words() -> Words:
    """Reading Babel's tables takes a tenth of a second."""
    # A currency's code starts with its country's.
    homes = {code: Locale.parse(f"und_{code[:2]}") for code in RATES if code != "EUR"}
    english = homes.pop("USD")
    locales = [english, *homes.values(), *map(Locale, _EURO_LANGUAGES)]

    currencies: defaultdict[str, set[str]] = defaultdict(set)
    spellings = [(english, code) for code in {*map(currency_in, english.territories)} - {""}]
    spellings += [(home, code) for code, home in homes.items()]
    spellings += [(locale, code) for locale in locales for code in ("USD", "EUR")]
    spellings += [(homes["CNY"], code) for code in RATES]
    for locale, code in spellings:
        for spelling in _spellings(locale, code):
            currencies[spelling].add(code)
    for code, written in _SPELLINGS.items():
        for spelling in written.split():
            currencies[spelling].add(code)

    multiples = defaultdict(dict, {sign: {"zh": size} for sign, size in _COUNTING_SIGNS.items()})
    for size, words in _ENGLISH_MULTIPLES.items():
        multiples.update({word: {"en": size} for word in words.split()})
    for locale in locales:
        for word, size in _multiples(locale):
            # A letter or two from another language, such as the Danish "t", is too easily misread.
            if len(word) > 2 or not word.isascii() or word in ("k", "m", "b", "md", "mi", "bi"):
                multiples[word].setdefault(locale.language, size)

    commas = {own.language for own in locales if own.number_symbols["latn"]["decimal"] == ","}
    return Words(
        {spelling: frozenset(codes) for spelling, codes in currencies.items()},
        dict(multiples),
        {code: home.language for code, home in homes.items()},
        frozenset(commas),
    )


def _spellings(locale: Locale, code: str) -> Iterator[str]:
    """A currency's code, its sign and each word of its name, as in "Canadian" and "dollars"."""
    names = (get_currency_name(code, count, locale) for count in (None, 1, 2, 5))
    words = {word for name in names for word in normalized(name).split() if word.isalpha()}
    yield from (word for word in words if len(word) > 3 or not word.isascii())
    yield from (code.lower(), normalized(locale.currency_symbols.get(code, code)).rstrip("."))


def _multiples(locale: Locale) -> Iterator[tuple[str, float]]:
    """From patterns such as "00 Mio'.'", which stands for ten million."""
    for by_count in locale.compact_decimal_formats.values():
        for patterns in by_count.values():
            for magnitude, pattern in patterns.items():
                words = normalized(re.sub("[0'.]", "", pattern.pattern)).split()
                if len(words) == 1 and "0" in pattern.pattern and float(magnitude) < 1e12:
                    yield words[0], float(magnitude) / 10 ** (pattern.pattern.count("0") - 1)
