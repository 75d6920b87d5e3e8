"""Each row's amount, from a file's columns of amounts and of currencies."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import prod
from statistics import median

from firstcheck_index.attributes.columns import Column, Columns, Unclear, first_filled
from firstcheck_index.attributes.money.amounts import (
    UNKNOWN,
    Context,
    Money,
    Pieces,
    currency_named,
    evident_decimal_mark,
    languages_of,
    parse_money,
    pieces_of,
    sizes_of,
    usual_decimal_mark,
)
from firstcheck_index.attributes.money.words import RATES, currency_in, normalized
from firstcheck_index.attributes.places.gazetteer import codes_of, country_named

_PLAUSIBLE_USD = 5_000
"""A column whose usual amount is below this leaves a unit unsaid."""
_NO_UNIT = re.compile(r"in|of|approx\w*|est\w*|total|if|known|disclosed|converted|raised|en|em|\W")


def read_amounts(columns: Columns) -> list[str]:
    """A column in US dollars gives a row's worth, and another its currency."""
    currency_of_cell, currency_of_place = cache(_stated), cache(_local)
    stated = [*map(currency_of_cell, first_filled(columns, "currency"))]
    local = [*map(currency_of_place, first_filled(columns, "country"))]
    in_dollars: list[list[Money | None]] = []
    others: list[list[Money | None]] = []
    doubts = []
    for column in columns["amount"]:
        header = _header(column.unit)
        try:
            amounts = _amounts(column, header, stated, local)
        except Unclear as doubt:
            doubts.append(doubt)
        else:
            is_in_dollars = currency_named(header.signs, (), Context()) == "USD"
            (in_dollars if is_in_dollars else others).append(amounts)
    if doubts and not (in_dollars or others):
        raise doubts[0]

    texts = []
    for row, own in enumerate(stated):
        found = [money for amounts in (*in_dollars, *others) if (money := amounts[row])]
        if not found:
            texts.append("")
            continue
        currency = own if own in RATES and in_dollars else found[-1].currency
        texts.append(str(Money(found[0].usd / Money(1, currency).usd, currency)))
    return texts


def _stated(cell: str) -> str:
    signs = pieces_of(normalized(cell)).signs
    return currency_named(signs, (), Context()) or UNKNOWN * bool(cell)


def _local(country: str) -> str:
    """The currency of a place's widest part, if that is a country or can only lie in one."""
    countries = {country_named(country) or code[:2] for code in codes_of(country)}
    return currency_in(countries.pop()) if len(countries) == 1 else ""


def _header(unit: str) -> Pieces:
    """What a header says of its unit. Only in brackets is a word that we lack taken for one."""
    text = normalized(re.sub(r"_|(?<=[a-z]{2})(?=[A-Z])", " ", unit))
    text = re.sub(r"(?<!\d)'?000'?s?", " k ", text)
    whole, remarks = pieces_of(text), pieces_of(" ".join(re.findall(r"[(\[].*|\bin .*", text)))
    return Pieces(
        whole.multiples, whole.signs, [w for w in remarks.others if not _NO_UNIT.fullmatch(w)]
    )


def _amounts(
    column: Column, header: Pieces, stated: Sequence[str], local: Sequence[str]
) -> list[Money | None]:
    # Digits alone show no mark, word or sign, and are most of a large column.
    cells = [pieces_of(normalized(cell[:100])) for cell in {*column.cells} if not cell.isdecimal()]
    marks = {evident_decimal_mark(term) for cell in cells for term in cell.terms} - {""}
    mark = marks.pop() if len(marks) == 1 else usual_decimal_mark(header.multiples, "")
    languages = frozenset(languages_of({w for own in (header, *cells) for w in own.multiples}))

    @cache
    def context_of(stated: str, local: str) -> Context | None:
        row = Context(stated, local)
        currency = currency_named(header.signs, header.multiples, row)
        sizes = sizes_of(header.multiples, currency, languages)
        if sizes is None:
            return None
        currency = currency or UNKNOWN * bool(header.others)
        return Context(
            currency, local, prod(map(sizes.__getitem__, header.multiples)), mark, languages
        )

    amounts = [
        parse_money(cell, context) if cell and (context := context_of(*row)) else None
        for cell, *row in zip(column.cells, stated, local, strict=True)
    ]
    amounts = _with_currency(column, amounts, local)
    worths = [money.usd for money in amounts if money]
    if worths and median(worths) < _PLAUSIBLE_USD:
        example = next(cell for cell, money in zip(column.cells, amounts, strict=True) if money)
        raise _left_out(column, f"{example!r} has no unit", "USD millions")
    return [money if money and money.is_round else None for money in amounts]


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
