"""The sizes of cheque that a directory states, in two columns or as ranges in one."""

import re

import polars as pl

from firstcheck_index.attributes.columns import Column, Unclear
from firstcheck_index.attributes.money.columns import read_amounts
from firstcheck_index.attributes.money.sizes import money_of
from firstcheck_index.data.facts import CHEQUE_HIGH, CHEQUE_LOW
from firstcheck_index.reading.columns.table import Table

_RANGES = "investor_cheque"
_END = r"(\D*?)(\d[\d.,]*)(\D*?)"


def cheques_of(table: Table) -> dict[str, pl.Series]:
    """Both ends by their facts' names, in US dollars. Ends in the wrong order are unknown."""
    if not len(table) or not table.has(_RANGES, CHEQUE_LOW.role, CHEQUE_HIGH.role):
        return {}
    ranges = zip(*map(_ends, table.values(_RANGES, "label").fill_null("")), strict=True)
    ends, from_ranges = [], [_dollars(table, _RANGES, [*cells]) for cells in ranges]
    table.noting(_RANGES, from_ranges[0].fill_null(from_ranges[1]))
    for fact, from_range in zip((CHEQUE_LOW, CHEQUE_HIGH), from_ranges, strict=True):
        cells = table.values(fact.role, "label").fill_null("").to_list()
        ends.append(
            table.noting(fact.role, _dollars(table, fact.role, cells)).fill_null(from_range)
        )
    contradict = (ends[0] > ends[1]).fill_null(False)
    low, high = (end.set(contradict, None).cast(pl.String) for end in ends)
    return {CHEQUE_LOW.name: low, CHEQUE_HIGH.name: high}


def _ends(cell: str) -> tuple[str, str]:
    """An end without a sign or a unit has the other's.

    >>> _ends("€1-5M"), _ends("Up to $1M"), _ends("$50k+"), _ends("$1M")
    (('€1M', '€5M'), ('', '$1M'), ('$50k', ''), ('$1M', '$1M'))
    """
    if found := re.fullmatch(rf"{_END}\s*(?:[-–—~]|to)\s*{_END}", cell[:100]):
        sign, low, unit, other_sign, high, other_unit = found.groups()
        return (
            f"{sign or other_sign}{low}{unit or other_unit}",
            f"{other_sign or sign}{high}{other_unit}",
        )
    most = re.sub(r"(?i)^(up ?to|under|max\w*\.?|<)\s*", "", cell)
    least = re.sub(r"(?i)^(from|over|min\w*\.?|>)\s*|\+$", "", cell)
    return least * (most == cell), most * (least == cell)


def _dollars(table: Table, role: str, cells: list[str]) -> pl.Series:
    """An amount that has no currency, in its cell or its header, is unknown."""
    header, blank = table.header(role), [Column("", "", [""] * len(cells))]
    try:
        amounts = [Column(header, header, cells)]
        texts = read_amounts({"amount": amounts, "currency": blank, "country": blank})
    except Unclear:
        texts = [""] * len(cells)
    found = [money_of(text) if text else None for text in texts]
    return pl.Series(
        [round(own.usd) if own and own.currency else None for own in found], dtype=pl.Int64
    )
