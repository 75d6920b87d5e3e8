"""What a column's cells look like. Each check takes a sample of filled cells."""

from collections.abc import Callable

import polars as pl

from firstcheck_index.attributes.money.amounts import parse_money
from firstcheck_index.attributes.places.gazetteer import codes_of
from firstcheck_index.attributes.stages import is_usual
from firstcheck_index.reading.cells.dates import is_date
from firstcheck_index.reading.cells.names import names_in
from firstcheck_index.reading.files.sheets import ITEM_END

_SAMPLE = 300
YES = r"true|t|yes|y|1(\.0)?|x|✓|是|(co-?)?lead(er| investor)?|led|领投方?"
NO = (
    r"false|f|no|n|0(\.0)?|否|follow(er|-?on)?|participa\w+|(co-?)?investor|non-?lead|other|跟投方?"
)
_NO_NAMES = {
    "yes or no": "true|false|yes|no|是|否",
    "numbers or dates": r"[-+$€£¥~<>\[]?\s*\d[\d\s.,;|:/%+\]-]*",
    "links": r"(https?://|www\.)\S+([,;| ]+\S+)*",
    "ids": r"([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}[,;| ]*)+",
}


def spread_of(cells: pl.Series) -> pl.Series:
    """Some filled cells from all over a column."""
    filled = cells.drop_nulls()
    return filled.gather_every(len(filled) // _SAMPLE + 1)


def sample_of(cells: pl.Series) -> pl.Series:
    """Such cells tidied, without those such as "N/A"."""
    spread = spread_of(cells).str.head(1000)
    texts = spread.str.strip_suffix(ITEM_END).str.replace_all(ITEM_END, "; ")
    return names_in(texts, "text").drop_nulls()


def share(sample: pl.Series, pattern: str) -> float:
    """The share of cells that match a pattern as a whole."""
    return int(sample.str.contains(f"(?i)^({pattern})$").sum()) / max(len(sample), 1)


def mostly(sample: pl.Series, test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in sample) > len(sample)


def yes_or_no(cells: pl.Series, yes: str = YES, no: str = NO) -> pl.Series:
    """True or false for each cell that matches one of the patterns, and null for the others."""
    is_yes, is_no = (cells.str.contains(f"(?i)^({pattern})$") for pattern in (yes, no))
    return pl.select(pl.when(is_yes | is_no).then(is_yes)).to_series()


def instead_of_names(sample: pl.Series) -> str:
    """What most cells hold, in words, if it is not names."""
    if share(sample, "[yntf]") == 1 and sample.n_unique() > 1:
        return "yes or no"
    return next((what for what, pattern in _NO_NAMES.items() if share(sample, pattern) > 0.5), "")


def names(sample: pl.Series) -> bool:
    return not instead_of_names(sample)


def flags(sample: pl.Series) -> bool:
    return share(sample, f"{YES}|{NO}") > 0.8


def dates(sample: pl.Series) -> bool:
    return 2 * int(is_date(sample).sum()) > len(sample)


def plain_dates(sample: pl.Series) -> bool:
    """Dates that need no header to be taken for dates, as a year or a serial number would."""
    numbers = share(sample, r"\d+([.,]\d+)?") - share(sample, r"(19|20)\d{6}(\d{6})?")
    return numbers < 0.5 and dates(sample)


def stages(sample: pl.Series) -> bool:
    return mostly(sample, is_usual)


def amounts(sample: pl.Series) -> bool:
    return mostly(sample, lambda cell: (money := parse_money(cell)) and money.currency)


def places(sample: pl.Series) -> bool:
    return mostly(sample, lambda cell: len(cell) > 2 and codes_of(cell.rpartition(",")[2]))


def tag_lists(sample: pl.Series) -> bool:
    """Lists of short words that recur, and change places as the parts of an address do not."""
    lists = sample.unique().str.extract_all(r"[^,;|，、\s][^,;|，、]*")
    several = lists.filter(lists.list.len() > 1)
    items = several.explode()
    return (
        len(several) > len(lists) / 3
        and share(items, r"\p{L}[\p{L}&/ -]{1,30}") > 0.9
        and items.n_unique() < 0.8 * len(items)
        and bool({*several.list.first()} & {*several.list.last()})
    )


CHECKS: dict[str, Callable[[pl.Series], bool]] = {
    "anything": lambda sample: True,
    "names": names,
    "flags": flags,
    "dates": dates,
}
"""Whether a sample suits a role, by what the role `holds`."""
