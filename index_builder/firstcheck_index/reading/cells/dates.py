"""Dates in any usual spelling, with day-or-month-first decided once per column."""

import re
import unicodedata
from datetime import date, timedelta

import polars as pl

from firstcheck_index.errors import BadInput

ORDERS = ("dmy", "mdy", "ymd")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_EXCEL_EPOCH = date(1899, 12, 30)
_TIME = (
    r"(?i)(T|,?\s+(at\s+)?)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|gmt)? ?([+-][\d:]+)?"
)
# As in 20200105120000. A Unix time that starts like this would be before 1977 or after 2029.
_COMPACT_TIME = (
    r"^((19|20)\d\d(0[1-9]|1[0-2])[0-3]\d)"
    r"([T _-]?(\d{2}|\d{4}|\d{6}|\d{9}))?(\.\d+)?(Z|[+-][\d:]+)?$"
)


def parse_dates(cells: pl.Series, order: str | None, header: str, where: str) -> pl.Series:
    """The date in each cell, or null. A missing month or day counts as the first."""
    distinct = cells.drop_nulls().unique().sort()
    texts = _without_times(distinct)
    spellings = texts.unique(maintain_order=True).to_list()
    readings = {o: [_read(spelling, o) for spelling in spellings] for o in ORDERS}
    if order is None:
        hint = re.search(r"(?i)(d)d\W(m)m\W(y)y|(m)m\W(d)d\W(y)y|(y)y\W(m)m\W(d)d", header)
        hinted = "".join(filter(None, hint.groups())).lower() if hint else None
        order = _choose_order(spellings, readings, hinted, f"{where}: in the column {header!r},")
    dates = pl.Series(readings[order], dtype=pl.Date)
    dates = texts.replace_strict(spellings, dates, default=None, return_dtype=pl.Date)
    return cells.replace_strict(distinct, dates, default=None, return_dtype=pl.Date)


def is_date(cells: pl.Series) -> pl.Series:
    """Whether each cell is a date in some order."""
    texts = _without_times(cells)
    with_digits = texts.filter(texts.str.contains(r"\p{N}")).unique()
    return texts.is_in([text for text in with_digits if any(_read(text, it) for it in ORDERS)])


def _without_times(cells: pl.Series) -> pl.Series:
    return _unix_as_iso(cells.str.replace(_COMPACT_TIME, "${1}")).str.replace(_TIME, " ")


def _unix_as_iso(texts: pl.Series) -> pl.Series:
    """Unix times, in seconds or any finer unit, as their UTC dates."""
    digits = pl.first().str.extract(r"^(\d{9,19})(\.\d*)?$")
    number = digits.cast(pl.Int64, strict=False)
    seconds = number // pl.lit(1000, pl.Int64).pow((digits.str.len_chars() - 8) // 3)
    day = (seconds // 86_400).cast(pl.Int32).cast(pl.Date).cast(pl.String)
    return texts.to_frame().select(pl.coalesce(day, pl.first())).to_series()


def _choose_order(
    spellings: list[str], readings: dict[str, list[date | None]], hinted: str | None, where: str
) -> str:
    """The order that reads the most dates. A few strays are typos; many are a second format."""
    readable = {order: sum(map(bool, dates)) for order, dates in readings.items()}
    best = max(ORDERS, key=lambda order: (readable[order], order == hinted))
    for other in ORDERS:
        both = zip(spellings, readings[best], readings[other], strict=True)
        differing = [(text, ours, theirs) for text, ours, theirs in both if ours != theirs]
        only_ours = [text for text, _, theirs in differing if not theirs]
        only_theirs = [text for text, ours, _ in differing if not ours]
        if other != "ymd" and len(only_theirs) > 0.1 * len(only_ours):
            raise BadInput(
                f"{where} {only_ours[0]!r} and {only_theirs[0]!r} put day and month in different"
                f" orders; mend the file, or choose with --date-order {best} or {other}"
            )
        if differing and readable[other] == readable[best] and best != hinted:
            text, ours, theirs = differing[0]
            raise BadInput(
                f"{where} {text!r} could be {ours} or {theirs}; choose with --date-order {best}"
                f" or --date-order {other}"
            )
    return best


def _read(text: str, order: str) -> date | None:
    """
    >>> [str(_read(text, "dmy")) for text in ("3/4/21", "Apr 3rd, 2021", "2021年4月", "44289")]
    ['2021-04-03', '2021-04-03', '2021-04-01', '2021-04-03']
    """
    text = unicodedata.normalize("NFKC", text[:60]).casefold().strip()
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?", text):
            found = _EXCEL_EPOCH + timedelta(days=int(float(text)))
        else:
            found = _from_parts(*_parts(text, order))
    except ValueError:
        return None
    # A mistyped year in the future would make every real deal look ancient.
    return found if date(1900, 1, 2) <= found <= date.today() + timedelta(days=366) else None


def _parts(text: str, order: str) -> tuple[str, str, str]:
    """The year, month and day as digits."""
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)?", text):
        return compact[1], compact[2], compact[3] or "1"
    months = [
        str(number)
        for word in re.findall("[a-z]{3,}", text)
        for number, name in enumerate(_MONTHS, start=1)
        if name.startswith(word)
    ]
    if quarter := re.search(r"q([1-4])(?!\d)", text):
        months, text = [str(3 * int(quarter[1]) - 2)], text.replace(quarter[0], " ")
    match months, re.findall(r"\d+", text):
        case [month], [year]:
            return year, month, "1"
        case [month], [first, last]:
            return (first, month, last) if len(first) == 4 else (last, month, first)
        case [], [year] if re.fullmatch(r"\d{4}(年|\.0)?", text):
            return year, "1", "1"
        case [], [first, last] if 4 in (len(first), len(last)) and not re.search("[a-z]", text):
            # With letters, as in "5 März 2020", the number is no month.
            return (first, last, "1") if len(first) == 4 else (last, first, "1")
        case [], [first, second, last]:
            if len(first) == 4 or "年" in text or (order == "ymd" and len(last) < 4):
                return first, second, last
            if order == "ymd":
                raise ValueError(text)
            return (last, second, first) if order == "dmy" else (last, first, second)
    raise ValueError(text)


def _from_parts(year: str, month: str, day: str) -> date:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        raise ValueError(year)
    full = int(year) if len(year) == 4 else int(year) + (1900 if int(year) >= 69 else 2000)
    return date(full, int(month) or 1, int(day) or 1)
