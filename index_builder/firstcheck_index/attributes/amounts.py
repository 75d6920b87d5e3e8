"""Round sizes. An amount's text is a number and its currency, such as "1500000 EUR"."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from firstcheck_index.attributes.columns import Column, Columns, Unclear, first_filled

# What one unit is worth in US dollars, roughly, and how the currency is written besides its code.
_CURRENCIES = {
    "USD": (1.0, r"us ?\$|\$|dollars?|美元|美金"),
    "EUR": (1.1, r"€|euros?|欧元"),
    "GBP": (1.3, r"£|pounds?|英镑"),
    "CNY": (0.15, r"rmb|cn¥|¥|yuan|人民币|元"),
    "INR": (0.013, r"₹|rs\.?|rupees?|卢比"),
    "JPY": (0.008, r"jp¥|yen|円|日元"),
    "CHF": (1.1, r"瑞士法郎"),
    "CAD": (0.75, r"ca?\$|加元"),
    "AUD": (0.7, r"au?\$|澳元"),
    "NZD": (0.63, r"nz\$"),
    "SGD": (0.74, r"sg?\$|新加坡元|新元"),
    "HKD": (0.13, r"hk\$|港元|港币"),
    "TWD": (0.032, r"nt\$|新?台币"),
    "KRW": (0.0008, r"₩|韩元"),
    "BRL": (0.2, r"r\$"),
    "MXN": (0.055, r"mx\$"),
    "ILS": (0.28, r"₪|nis"),
    "TRY": (0.05, r"₺|tl"),
    "RUB": (0.013, r"₽"),
    "PLN": (0.25, r"zł"),
    "NGN": (0.0015, r"₦"),
    "SEK": (0.1, ""),
    "NOK": (0.1, ""),
    "DKK": (0.15, ""),
    "CZK": (0.044, ""),
    "ZAR": (0.06, ""),
    "AED": (0.27, ""),
    "SAR": (0.27, ""),
    "IDR": (0.000065, ""),
    "MYR": (0.23, ""),
    "THB": (0.029, ""),
}
_MULTIPLES = {
    r"k|thousands?|tsd|000s|'000": 1e3,
    r"lakhs?|lacs?": 1e5,
    r"m|mm|mn|mio|mil|mln|millions?|millionen": 1e6,
    r"cr|crores?": 1e7,
    r"b|bn|mrd|billions?": 1e9,
}
_CHINESE_MULTIPLES = {"十": 10, "百": 100, "千": 1e3, "万": 1e4, "亿": 1e8}
_CHINESE_DIGITS = dict(zip("一二三四五六七八九两", "1234567892", strict=True))
_SOME = 3
"""What "数百万", some millions, counts as."""
_SMALLEST_ROUND = 1_000
_PLAUSIBLE_USD = 5_000
"""A column whose usual amount is below this leaves a unit unsaid."""


def _alone(pattern: str) -> str:
    """A pattern that does not match inside a longer word."""
    return rf"(?<![a-z])(?:{pattern})(?:(?<![a-z])|(?![a-z]))"


_SPELLINGS = {
    code: "|".join(filter(None, (code.lower(), it))) for code, (_, it) in _CURRENCIES.items()
}
_CURRENCY = re.compile(_alone("|".join(f"(?P<{code}>{it})" for code, it in _SPELLINGS.items())))
_MULTIPLE = {re.compile(_alone(pattern)): size for pattern, size in _MULTIPLES.items()}
_NUMBER = re.compile(r"\d+(\.\d+)?e\+?\d+|\d(?:[\d.,']|\s(?=\d{3}\b))*|(?<!\w)\.\d+")
_VAGUE = re.compile(
    r"about|around|approx\w*|circa|ca|over|under|nearly|up to|than|more|less|est\w*|in|of"
    r"|约|近|超过?|过|逾|余|多|级|及?以上|以[内下]|左右|[\s~≈<>+().,]"
)


class Money(NamedTuple):
    number: float
    currency: str = ""
    """Empty where none was named, which counts as US dollars."""

    @property
    def usd(self) -> float:
        return self.number * _CURRENCIES[self.currency or "USD"][0]

    @property
    def is_round(self) -> bool:
        """Whether a round can be of this size. A smaller one leaves its unit unsaid."""
        return self.usd >= _SMALLEST_ROUND

    def __str__(self) -> str:
        return f"{self.number:.0f} {self.currency}".strip()


class _Unit(NamedTuple):
    multiple: float
    currency: str
    rest: str
    """The text without them."""


def parse_money(text: str, decimal_mark: str = "") -> Money | None:
    """The amount in a text, or None. A range gives its middle.

    `decimal_mark` settles "1.500" and "1,500", which are otherwise 1500, or 1.5 before a multiple.

    >>> [str(parse_money(text)) for text in ("20,00,00,000", "$650m", "1,5 Mio. €", "$1-2M")]
    ['200000000', '650000000 USD', '1500000 EUR', '1500000 USD']
    >>> str(parse_money("数百万人民币")), parse_money("a lot")
    ('3000000 CNY', None)
    """
    ends = re.split(r"(?<=\S)\s*(?:-|–|—|to|至|到)\s*(?=\D{0,3}\d)", _normalized(text), maxsplit=1)
    numbers, multiple, currency = [], 1.0, ""
    for end in reversed(ends):
        found = _NUMBER.search(end)
        unit = _unit(end.replace(found[0], " ", 1) if found else end.replace("数", " "))
        if _VAGUE.sub("", unit.rest) or not (found or re.search("[万亿]", end)):
            return None
        number = _number(found[0], decimal_mark, unit.multiple > 1) if found else 1
        if unit.multiple > 1 or number >= 1_000:
            multiple = unit.multiple
        numbers.append(number * multiple * (_SOME if "数" in end else 1))
        currency = currency or unit.currency
    number = sum(numbers) / len(numbers)
    return Money(number, currency) if 0 < number < 1e15 else None


def implied_currency(text: str) -> str:
    """The currency of an amount for which none is named: yuan if it is counted in Chinese."""
    return "CNY" if re.search("[万亿]", text) else ""


def _normalized(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:100]).casefold().replace("’", "'").strip()
    text = re.sub("[一二三四五六七八九两](?=[十百千万亿])", lambda it: _CHINESE_DIGITS[it[0]], text)
    return re.sub(r"(?<![a-z])([kmb])(eur|usd|gbp|chf|sek|nok|dkk)\b", r"\1 \2", text)


def _unit(text: str) -> _Unit:
    # In "$5M CAD", the code is the more exact.
    signs = sorted(_CURRENCY.finditer(text), key=lambda found: found[0] in "$¥元")
    currency = str(signs[0].lastgroup) if signs else ""
    text, multiple = _CURRENCY.sub(" ", text), 1.0
    for pattern, size in _MULTIPLE.items():
        text, times = pattern.subn(" ", text)
        multiple *= size**times
    for sign, size in _CHINESE_MULTIPLES.items():
        multiple *= size ** text.count(sign)
        text = text.replace(sign, " ")
    return _Unit(multiple, currency, text)


def _number(digits: str, decimal_mark: str, before_multiple: bool) -> float:
    digits = re.sub(r"[\s']", "", digits).rstrip(".,")
    if "e" in digits:
        return float(digits)
    mark = _evident_decimal_mark(digits)
    if mark is None:
        mark = decimal_mark or ("." if before_multiple else "")
    whole, _, fraction = digits.rpartition(mark) if mark and mark in digits else (digits, "", "")
    return float(f"0{re.sub('[.,]', '', whole)}.{re.sub('[.,]', '', fraction)}")


def _evident_decimal_mark(digits: str) -> str | None:
    """The decimal mark that a number's own form shows, or None for one such as "1.500"."""
    marks = re.findall("[.,]", digits)
    if len(marks) > 1 and len(set(marks)) == 1:
        return "," if marks[0] == "." else "."
    undecided = not marks or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits)
    return None if undecided else str(marks[-1])


def read_amounts(columns: Columns) -> list[str]:
    """Each row's amount. A column in US dollars gives its worth, and another its currency."""
    given = first_filled(columns, "currency")
    codes = {cell: _unit(_normalized(cell)).currency for cell in set(given)}
    named = [codes[cell] for cell in given]
    in_dollars: list[list[Money | None]] = []
    others: list[list[Money | None]] = []
    doubts = []
    for column in columns["amount"]:
        header = _unit(_normalized(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", column.unit)))
        try:
            amounts = _column_amounts(column, header, named, given)
        except Unclear as doubt:
            doubts.append(doubt)
        else:
            (in_dollars if header.currency == "USD" else others).append(amounts)
    if doubts and not (in_dollars or others):
        raise doubts[0]

    texts = []
    for row, currency in enumerate(named):
        found = [money for amounts in (*in_dollars, *others) if (money := amounts[row])]
        currency = currency or "".join(money.currency for money in found[-1:])
        texts.append(str(Money(found[0].usd / Money(1, currency).usd, currency)) if found else "")
    return texts


def _column_amounts(
    column: Column, header: _Unit, currencies: Sequence[str], currency_cells: Sequence[str]
) -> list[Money | None]:
    distinct = {cell for cell in column.cells if cell}
    numbers = (found[0].rstrip(".,") for found in map(_NUMBER.search, distinct) if found)
    marks = {mark for mark in map(_evident_decimal_mark, numbers) if mark}
    usual_mark = "." if header.multiple > 1 else ""
    decimal_mark = marks.pop() if len(marks) == 1 else usual_mark
    parsed = {cell: parse_money(cell, decimal_mark) for cell in distinct}
    bare = {cell for cell in distinct if _unit(_NUMBER.sub(" ", _normalized(cell))).multiple == 1}

    amounts: list[Money | None] = []
    for cell, currency, currency_cell in zip(column.cells, currencies, currency_cells, strict=True):
        money = parsed.get(cell)
        own = money.currency if money else ""
        if own == "USD" and "us" not in cell.casefold():
            own = header.currency or currency or own  # A bare "$" may be any dollar.
        currency = own or header.currency or currency
        if money and (currency or not currency_cell):  # A currency without a rate says nothing.
            number = money.number * (header.multiple if cell in bare else 1)
            amounts.append(Money(number, currency or implied_currency(cell + column.unit)))
        else:
            amounts.append(None)
    worths = [money.usd for money in amounts if money]
    if worths and median(worths) < _PLAUSIBLE_USD:
        example = next(cell for cell, money in zip(column.cells, amounts, strict=True) if money)
        raise Unclear(
            f"the column {column.header!r} was left out, since {example!r} has no unit; give it, as"
            ' in --unit amount="USD millions"'
        )
    return [money if money and money.is_round else None for money in amounts]
