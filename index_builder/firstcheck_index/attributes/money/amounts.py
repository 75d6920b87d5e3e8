"""An amount, as people write it. What can be read in two ways is settled, or else unknown."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import pairwise
from math import prod
from typing import NamedTuple

from firstcheck_index.attributes.money.words import RATES, money_words, normalized

UNKNOWN = "?"
"""The currency of an amount that has one, but not one that can be told."""
_SMALLEST_ROUND = 1_000
"""In US dollars. A smaller amount leaves its unit unsaid."""
_LARGEST_ROUND = 2e11
"""And a larger one has had it said twice."""
_WIDEST_RANGE = 100
"""How many times its start a range's end may be."""
_USUAL = ("USD", "GBP", "INR", "CHF", "KRW")
"""What "$", "pounds", "rupees", "francs" and "won" mean where nothing says otherwise."""
_COUNTED_IN = {
    **dict.fromkeys(("万", "亿", "萬"), ("CNY", "JPY", "TWD", "HKD")),
    "億": (UNKNOWN, "CNY", "JPY", "TWD", "HKD"),
    **dict.fromkeys(("만", "억", "조"), ("KRW",)),
    **dict.fromkeys(("l", "lac", "lacs", "lakh", "lakhs"), ("INR", "PKR", "BDT", "NPR")),
    **dict.fromkeys(("cr", "crore", "crores"), ("INR", "PKR", "BDT", "NPR")),
}
"""The currencies that are counted in a word, the usual one first."""
_PESOS = ("ARS", "CLP", "COP", "DOP", "MXN", "UYU")
_CHINESE_DIGITS = {
    ord(sign): f" {digit} "
    for sign, digit in zip("一二三四五六七八九两兩数數几零", "12345678922333 ", strict=True)
}
"""So "数百万", some millions, counts as three million."""
_NUMBER = r"\d+(?:\.\d+)?e\+?\d+|\d(?:[\d.,']|\s(?=\d{3}\b))*|(?<!\w)\.\d+"
_REMARKS = re.compile(
    r"\([^()]*\d[^()]*\)$|\b(pre[- ]?)?(seed|angel|s[eé]rie?s? [a-k]\b\+?)|(pre-)?\b[a-k]\+?轮"
    r"|\b(on|at) an? .* (cap|valuation)$|(?<=\d)[,./]-+(?!\s*\d)"
    r"|\b(between|safe|s?eis|round|bridge|extension|funding|equity|rais(ed|ing)|about|around|approx\w*|circa|ca(?!\$)"
    r"|over|under|nearly|up to|than|more|less|est(imated?)?|in|of|an?(?!\$)|de|di|en|em)\b"
    r"|\bd'|天使轮|种子轮|融资|[约約近逾余多级]|超过?|过|及?以上|以[内下]|左右"
)
_RANGE = re.compile(r"(?<=\S)\s*(?:[-–—~〜至到]|\b(?:to|and|bis|à)\b)\s*(?=\D{0,4}\d)")


class Money(NamedTuple):
    number: float
    currency: str = ""
    """Empty where none was named, which counts as US dollars."""

    @property
    def usd(self) -> float:
        return self.number * RATES[self.currency or "USD"]

    @property
    def is_round(self) -> bool:
        """Whether a round can be of this size."""
        return _SMALLEST_ROUND <= self.usd <= _LARGEST_ROUND

    def __str__(self) -> str:
        return f"{self.number:.0f} {self.currency}".strip()


class Context(NamedTuple):
    """What stands around an amount: its row, its header and the rest of its column."""

    stated: str = ""
    """The currency that its header or its row names."""
    local: str = ""
    """The currency of its place, which only chooses among the meanings of a sign such as "¥"."""
    multiple: float = 1
    """What a bare number counts in."""
    decimal_mark: str = ""
    """Settles "1.500" and "1,500"."""
    languages: Collection[str] = ()


class Pieces(NamedTuple):
    """A text, taken apart."""

    terms: list[str]
    """Its numbers and its words for large numbers, in order."""
    signs: list[str]
    """Its spellings of currencies."""
    others: list[str]

    @property
    def multiples(self) -> list[str]:
        return [term for term in self.terms if term in money_words().multiples]


def parse_money(text: str, context: Context = Context()) -> Money | None:  # noqa: B008
    """The amount in a text, or None. A range gives its middle.

    >>> [str(parse_money(text)) for text in ("20,00,00,000", "R$ 500 mil", "1,5 M€", "$1-2M")]
    ['200000000', '500000 BRL', '1500000 EUR', '1500000 USD']
    >>> str(parse_money("数百万人民币")), parse_money("a lot"), parse_money("$5 mil")
    ('3000000 CNY', None, None)
    """
    text = _REMARKS.sub(" ", normalized(text[:100]).strip()).translate(_CHINESE_DIGITS)
    ends = [pieces_of(end) for end in _RANGE.split(text.strip(), maxsplit=1)]
    if any(end.others or not end.terms for end in ends):
        return None
    words = [word for end in ends for word in end.multiples]
    currency = currency_named([sign for end in ends for sign in end.signs], words, context)
    sizes = sizes_of(words, currency, context.languages)
    if (currency and currency not in RATES) or sizes is None:
        return None

    mark = context.decimal_mark or usual_decimal_mark(words, text)
    if not words and context.multiple == 1 and any(end.signs for end in ends):
        mark = ""  # "$500,000" is no $500, however its neighbours are written.
    *start, last = (_value(end.terms, sizes, mark) for end in ends)
    if not words:
        start, last = [first * context.multiple for first in start], last * context.multiple
    elif start and not ends[0].multiples:
        # In "$1-2M" the start shares the multiple, and in "$500,000-1M" it has its own.
        shared = start[0] * prod(sizes[word] for word in words)
        start = [shared if shared <= last else start[0]]
    if not last > 0 or not all(first <= last <= _WIDEST_RANGE * first for first in start):
        return None
    return Money((sum(start) + last) / (len(start) + 1), currency)


def pieces_of(text: str) -> Pieces:
    """Takes a normalized text apart."""
    words, pieces = money_words(), Pieces([], [], [])
    for found in _piece().finditer(re.sub(r"(?<![a-z])t(?=€)", "k ", text)):
        piece = found[0]
        if found["number"] or piece in words.multiples:
            pieces.terms.append(piece)
        elif piece in words.currencies:
            pieces.signs.append(piece)
        elif piece[1:] in words.currencies and piece[0] in "kmbt" and len(piece) > 2:
            # As in "2.5MEUR" and "3 mkr". In German, "T" is a thousand.
            pieces.terms.append(piece[0].replace("t", "k"))
            pieces.signs.append(piece[1:])
        else:
            pieces.others.append(piece)
    return pieces


@cache
def _piece() -> re.Pattern[str]:
    """A number, a word, or a known spelling that is no word of an alphabet, such as "R$" or 万."""
    words, letters = money_words(), "[a-zß-ʯͰ-ԯḀ-ỿ]+"
    signs = [own for own in (*words.currencies, *words.multiples) if not re.fullmatch(letters, own)]
    known = "|".join(map(re.escape, sorted(signs, key=len, reverse=True)))
    return re.compile(rf"(?P<number>{_NUMBER})|{known}|{letters}|[^\s~≈<>+()\[\].,]")


def currency_named(signs: Sequence[str], multiples: Sequence[str], context: Context) -> str:
    """The currency that some spellings name together: "" for none, or else perhaps `UNKNOWN`."""
    meanings = [money_words().currencies[sign] for sign in signs]
    if exact := {code for codes in meanings if len(codes) == 1 for code in codes}:
        return exact.pop() if len(exact) == 1 else UNKNOWN
    counted = next((_COUNTED_IN[word] for word in multiples if word in _COUNTED_IN), ())
    if not meanings and (context.stated or not counted):
        return context.stated
    possible = frozenset.intersection(*meanings or [frozenset(counted)])
    local = context.local
    if "USD" in possible:
        # Startups everywhere quote US dollars. Where "$" is the peso's too, they do so in English.
        in_english = any("en" in money_words().multiples[word] for word in {*multiples} - {"mil"})
        if local in _PESOS and "$" in signs and not in_english and not context.stated:
            return UNKNOWN
        local = ""
    choices = (context.stated, local, *_USUAL, *counted[:1], "CNY" * ("元" in signs))
    return next((code for code in choices if code in possible), UNKNOWN)


def sizes_of(
    multiples: Sequence[str], currency: str, languages: Collection[str] = ()
) -> dict[str, float] | None:
    """What each word for a large number means, or None if nothing settles one of them.

    "mil" is a thousand in Spanish and a million in English, and "M" a billion in Indonesian.
    """
    words, sizes = money_words(), {}
    own, beside = words.languages.get(currency, ""), {*languages, *languages_of(multiples)}
    for word in multiples:
        meanings = words.multiples[word]
        if len(word) == 1 and "en" in meanings:
            # A letter is English, unless its currency's own words stand beside it.
            heard = {own} & beside & {*meanings} or {"en", own}
        else:
            heard = {*meanings} if len({*meanings.values()}) == 1 else beside or {own}
        if len(found := {meanings[language] for language in heard & {*meanings}}) != 1:
            return None
        sizes[word] = found.pop()
    return sizes


def languages_of(multiples: Collection[str]) -> set[str]:
    """The languages that some words for large numbers give away."""
    meanings = (money_words().multiples[word] for word in multiples if len(word) > 1)
    return {language for own in meanings if len({*own.values()}) == 1 for language in own}


def usual_decimal_mark(multiples: Collection[str], text: str) -> str:
    """Before millions, "1.500" has a fraction in English, and "1,500" in German."""
    if all(1e3 in money_words().multiples[word].values() for word in multiples):
        return ""  # Nobody writes thousands to three decimals.
    languages = languages_of(multiples)
    is_foreign = "en" not in languages and languages & money_words().comma_languages
    return "," if is_foreign or text.rstrip().endswith("€") else "."


def _value(terms: Sequence[str], sizes: dict[str, float], decimal_mark: str) -> float:
    """The sum that terms such as "1 億 5000 万" spell, or zero if they spell none."""
    parts: list[tuple[float, float]] = []  # Each has a value, and the multiple that closed it.
    for term in terms:
        if term not in sizes:
            parts.append((_number(term, decimal_mark), 1))
            continue
        smaller = []
        while parts and parts[-1][1] < sizes[term]:
            smaller.append(parts.pop())
        if not _descends(smaller[::-1]) or (not smaller and term.isascii()):
            return 0
        number = sum(value for value, _ in smaller) if smaller else 1
        parts.append((number * sizes[term], sizes[term]))
    dangles = len(parts) > 1 and parts[-1][1] == 1
    return sum(value for value, _ in parts) if _descends(parts) and not dangles else 0


def _descends(parts: Sequence[tuple[float, float]]) -> bool:
    return all(value < multiple > 1 for (_, multiple), (value, _) in pairwise(parts))


def _number(digits: str, decimal_mark: str) -> float:
    digits = re.sub(r"[\s']", "", digits).rstrip(".,")
    if "e" in digits:
        return float(digits)
    mark = evident_decimal_mark(digits) or decimal_mark
    whole, _, fraction = digits.rpartition(mark) if mark and mark in digits else (digits, "", "")
    return float(f"0{re.sub('[.,]', '', whole)}.{re.sub('[.,]', '', fraction)}")


def evident_decimal_mark(digits: str) -> str:
    """The decimal mark that a number's own form shows, or "" for one such as "1.500"."""
    digits = digits.rstrip(".,")
    marks = re.findall("[.,]", digits)
    if len(marks) > 1 and len(set(marks)) == 1:
        return "," if marks[0] == "." else "."
    return "" if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) else "".join(marks[-1:])
