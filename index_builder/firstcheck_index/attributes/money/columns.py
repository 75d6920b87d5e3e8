"""Each row's amount, from a file's columns of amounts and of currencies."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from math import prod
from statistics import median
from typing import NamedTuple

from firstcheck_index.attributes.columns import Column, Columns, Unclear, first_filled
from firstcheck_index.attributes.money.amounts import (
    UNKNOWN,
    Context,
    Money,
    currency_named,
    evident_decimal_mark,
    languages_of,
    parse_money,
    pieces_of,
    sizes_of,
    usual_decimal_mark,
)
from firstcheck_index.attributes.money.words import RATES, currency_in, normalized
from firstcheck_index.attributes.places.gazetteer import country_of

_PLAUSIBLE_USD, _PLAUSIBLE_BARE = 5_000, 50_000
"""A column whose usual amount is below this, with a currency or without, leaves a unit unsaid."""
_NO_UNIT = re.compile(
    r"in|of|approx\w*|est\w*|total|if|known|disclosed|converted|raised|e[nm]|x|\W"
)


class _Unit(NamedTuple):
    """What a header, or a cell of a column of currencies, says of the numbers under it."""

    signs: tuple[str, ...]
    multiples: tuple[str, ...]
    factor: float
    """As in "100 million yen" and "$000"."""
    is_unclear: bool
    """Whether it has a word that may be a unit that we lack."""


def read_amounts(columns: Columns) -> list[str]:
    """A column in US dollars gives a row's worth, and another its currency."""
    stated = [*map(cache(lambda cell: _unit(f"({cell})")), first_filled(columns, "currency"))]
    local = [
        *map(cache(lambda place: currency_in(country_of(place))), first_filled(columns, "country"))
    ]
    in_dollars: list[list[Money | None]] = []
    others: list[list[Money | None]] = []
    unclear = []
    for column in columns["amount"]:
        header = _unit(column.unit)
        try:
            amounts = _amounts(column, header, stated, local)
        except Unclear as cause:
            unclear.append(cause)
        else:
            is_in_dollars = _currency(header, Context()) == "USD"
            (in_dollars if is_in_dollars else others).append(amounts)
    if unclear and not (in_dollars or others):
        raise unclear[0]

    texts = []
    for row, own in enumerate(map(cache(partial(_currency, row=Context())), stated)):
        found = [money for amounts in (*in_dollars, *others) if (money := amounts[row])]
        if not found:
            texts.append("")
            continue
        currency = own if own in RATES and in_dollars else found[-1].currency
        texts.append(str(Money(found[0].usd / Money(1, currency).usd, currency)))
    return texts


def names_unit(text: str) -> bool:
    unit = _unit(text)
    return bool(unit.signs or unit.multiples)


def _currency(unit: _Unit, row: Context) -> str:
    return currency_named(unit.signs, unit.multiples, row) or UNKNOWN * unit.is_unclear


def _unit(text: str) -> _Unit:
    """Only in brackets or after "in" is a word that we lack taken for a unit."""
    text = normalized(re.sub(r"_|(?<=[a-z]{2})(?=[A-Z])", " ", text))
    powers = re.compile(r"(?<![\d.])(1|'?0)(0|[,']0)+('?s\b)?(?![\d.])")
    factor = prod(10.0 ** power[0].count("0") for power in powers.finditer(text))
    text = powers.sub(" ", text)
    whole, remarks = pieces_of(text), pieces_of(" ".join(re.findall(r"[(\[].*|\bin .*", text)))
    is_unclear = not all(map(_NO_UNIT.fullmatch, remarks.others))
    return _Unit(tuple(whole.signs), tuple(whole.multiples), factor, is_unclear)


def _amounts(
    column: Column, header: _Unit, stated: Sequence[_Unit], local: Sequence[str]
) -> list[Money | None]:
    # Digits alone show no mark, word or sign, and are most of a large column.
    pieces = {
        cell: pieces_of(normalized(cell[:100])) for cell in {*column.cells} if not cell.isdecimal()
    }
    marks = {evident_decimal_mark(term) for own in pieces.values() for term in own.terms} - {""}
    mark = marks.pop() if len(marks) == 1 else usual_decimal_mark(header.multiples, "")
    signs = {cell: tuple(own.signs) for cell, own in pieces.items()}
    words: defaultdict[tuple[str, ...], set[str]] = defaultdict(lambda: set(header.multiples))
    for cell, own in pieces.items():
        words[signs[cell]].update(own.multiples)

    @cache
    def context_of(signs: tuple[str, ...], stated: _Unit, local: str) -> Context | None:
        """Only the cells with the same signs show a cell's language."""
        currency = _currency(header, Context(_currency(stated, Context(local=local)), local))
        scale = header if header.multiples or header.factor > 1 else stated
        languages = frozenset(languages_of(words[signs]))
        if (sizes := sizes_of(scale.multiples, currency, languages)) is None:
            return None
        multiple = scale.factor * prod(map(sizes.__getitem__, scale.multiples))
        return Context(currency, local, multiple, mark, languages)

    amounts = [
        parse_money(cell, context)
        if cell and (context := context_of(signs.get(cell, ()), unit, place))
        else None
        for cell, unit, place in zip(column.cells, stated, local, strict=True)
    ]
    read = _with_currency(column, amounts, local)
    known = [money for money in read if money]
    least = _PLAUSIBLE_USD if any(money.currency for money in known) else _PLAUSIBLE_BARE
    if known and median(money.usd for money in known) < least:
        example = next(cell for cell, money in zip(column.cells, read, strict=True) if money)
        raise _left_out(column, f"{example!r} has no unit", "USD millions")
    return [money if money and money.is_round else None for money in read]


def _with_currency(
    column: Column, amounts: list[Money | None], local: Sequence[str]
) -> list[Money | None]:
    """A bare number has the one currency of its column. With several there, it is unknown.

    With none it is in US dollars, unless nearly all of the rows are from a market with its own.
    """
    named = {money.currency for money in amounts if money}
    if "" not in named:
        return amounts
    if named == {""}:
        places = Counter(filter(None, local))
        for home, rows in places.most_common(1):
            if home != "USD" and rows > 0.9 * places.total():
                raise _left_out(column, f"it may be in {home} or in USD", home)
        return amounts
    only = max(named) if len(named) == 2 else ""
    return [
        money if not money or money.currency else Money(money.number, only) if only else None
        for money in amounts
    ]


def _left_out(column: Column, cause: str, unit: str) -> Unclear:
    return Unclear(
        f"the column {column.header!r} was left out, since {cause}; give its unit, as in"
        f' --unit amount="{unit}"'
    )
