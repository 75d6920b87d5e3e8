"""A sheet is text cells under a header. Every format is read into one, within the same limits."""

import hashlib
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.spreadsheets import unguarded

MAX_BYTES = 1 << 30
"""For one file, also after decompression: about ten million deals."""
MAX_ROWS = 20_000_000
MAX_COLUMNS = 200
"""Of those whose header has a role. Any number of others may stand beside them."""
HEADER_WITHIN = 50
GLIMPSE = 200
"""How many rows, and how many characters of each cell, are kept of a column without a role."""
ITEM_END = "\x1f"
"""Ends each item in a cell that was a real list, as in JSON or Parquet."""
THREE_DECIMALS = r"\.\d{3}$"
"""A number such as 2.125 gets a closing zero, so that it is not taken for 2,125."""
_BATCH = 2000
_NAME_FIELDS = ("name", "investor_name", "investorName", "investor", "value", "label", "title")
_LEAD_FIELDS = ("lead", "is_lead", "isLead", "is_lead_investor", "lead_investor")

type RoleOf = Callable[[str], str]
"""From a header to a role that it may have, or to ""."""
type Line = tuple[int, Sequence[str | None]]
"""A line number and its cells."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows that are not empty. Only columns that may have a role are held whole."""

    name: str
    format: str
    header: list[str]
    cells: pl.DataFrame
    """One text column for each header, in order. An empty cell is null."""
    lines: pl.Series
    """Each row's line in a text file, row in a workbook, or number among records."""
    glimpses: dict[str, pl.Series]
    """The first cells of each other column, by header."""
    broken: dict[int, str] = field(default_factory=dict)
    """Why a row's cells cannot be trusted, by line."""
    notes: Sequence[str] = ()
    """What could not be read, as the end of a sentence that starts with its name."""
    cut_short: bool = False
    """Whether its last row breaks off, as in a file that was not written to its end."""
    encoding: str | None = None
    file: tuple[str, str] | None = None
    """The file's name without folders, and the SHA-256 of its unpacked content."""

    def checksum(self) -> str:
        """Of its rows, whatever their order, and whatever the columns without a role hold."""
        rows = pl.concat_str(pl.lit(""), pl.all().fill_null(""), separator=ITEM_END)
        text = self.cells.select(rows.sort().str.join("\n")).item()
        return hashlib.sha256(text.encode()).hexdigest()


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise BadInput(f"{name} is over the limit of {MAX_BYTES >> 20} MiB unpacked; split it")


def check_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise BadInput(f"{name} is over the limit of {MAX_ROWS:,} rows; split it")


def columns_to_hold(name: str, header: Sequence[str], role_of: RoleOf) -> list[int]:
    """The positions of the headers that may have a role."""
    held = [at for at, text in enumerate(header) if role_of(text)]
    if len(held) > MAX_COLUMNS:
        raise BadInput(f"{name} is over the limit of {MAX_COLUMNS} columns with a role")
    return held


def header_rank(row: Sequence[str | None], role_of: RoleOf) -> tuple[int, int]:
    """How much a row looks like the header: by its roles, or without those by how full it is."""
    filled = [cell for cell in row if cell]
    roles = len(set(map(role_of, filled[:MAX_COLUMNS])) - {""})
    return (roles, 0) if roles > 1 else (0, len(filled))


def sheet_of_rows(
    name: str, format: str, header: Sequence[str], rows: Iterator[Line], role_of: RoleOf
) -> Sheet:
    """A sheet from a stream of rows, which may be shorter or longer than the header."""
    held = columns_to_hold(name, header, role_of)
    glimpses: dict[int, list[str | None]] = {
        at: [] for at, text in enumerate(header) if text.strip() and at not in held
    }

    def batches() -> Iterator[pl.DataFrame]:
        for number, batch in enumerate(iter(lambda: list(islice(rows, _BATCH)), [])):
            lines, cells = zip(*batch, strict=True)
            # The header pads short rows, and is cut off again.
            padded = zip(header, zip_longest(*cells, header), strict=False)
            columns = [column[:-1] for _, column in padded]
            if number == 0:
                for at, glimpse in glimpses.items():
                    glimpse += (cell and cell[:GLIMPSE] for cell in columns[at][:GLIMPSE])
            texts = (pl.Series(str(at), columns[at], pl.String) for at in held)
            yield pl.DataFrame([pl.Series("line", lines, pl.Int64), *texts])

    others = {header[at]: glimpse for at, glimpse in glimpses.items()}
    return sheet_of_batches(name, format, [header[at] for at in held], batches(), others)


def sheet_of_batches(
    name: str,
    format: str,
    header: Sequence[str],
    batches: Iterable[pl.DataFrame],
    glimpses: Mapping[str, Sequence[str | None]],
) -> Sheet:
    """A sheet from frames that each hold line numbers, and then a text column for each header."""
    schema = {"line": pl.Int64(), **{str(at): pl.String() for at in range(len(header))}}
    parts, rows, size = [pl.DataFrame(schema=schema)], 0, 0
    for batch in batches:
        batch.columns = list(schema)
        parts.append(batch)
        rows += batch.height
        size += sum(int(column.str.len_bytes().sum()) for column in batch.get_columns()[1:])
        check_rows(name, rows)
        check_size(name, size)
    texts = pl.exclude("line")
    cells = pl.concat(parts, rechunk=True).with_columns(_null_if_blank(texts))
    cells = cells.with_columns(map(_unwrapped, cells.get_columns()[1:]))
    if header:
        cells = cells.filter(pl.any_horizontal(texts.is_not_null()))
    others = {
        text.strip(): pl.Series(glimpse, dtype=pl.String).replace("", None)
        for text, glimpse in glimpses.items()
    }
    return Sheet(
        name, format, [h.strip() for h in header], cells.drop("line"), cells["line"], others
    )


def _unwrapped(cells: pl.Series) -> pl.Series:
    """Without what exports put around a text: '007, ="007", and Notion's and Markdown's links."""
    if len(quoted := cells.filter(cells.str.starts_with("'")).unique()):
        cells = cells.replace(quoted, [*map(unguarded, quoted)])
    if not cells.str.contains_any(['="', "(http", "&amp;"]).any():
        return cells
    cells = cells.str.replace_all("&amp;", "&", literal=True)
    cells = cells.str.replace(r'(?s)^\s*="(.*)"\s*$', "${1}")
    cells = cells.str.replace_all(r"\[([^\[\]]+)\]\(https?://[^\s()]*\)", "${1}")
    return cells.str.replace_all(r"(\S) ?\(https?://[^\s()]*\)", "${1}").replace("", None)


def _null_if_blank(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.strip_chars(f" \t\n\u00a0\u3000{ITEM_END}") != "").then(text)


def as_text(value: object) -> str | None:
    """A Python value as a cell. An object stands for its name, and a time keeps its own zone.

    >>> as_text(2021.0), as_text([{"name": "Alder", "lead": True}, "Birch"])
    ('2021', 'Alder (lead)\\x1fBirch\\x1f')
    """
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        text = re.sub(THREE_DECIMALS, r"\g<0>0", str(value).removesuffix(".0"))
        return None if math.isnan(value) else text
    if isinstance(value, dict):
        name = next((as_text(value[key]) for key in _NAME_FIELDS if value.get(key)), None)
        leads = any(value.get(key) is True for key in _LEAD_FIELDS)
        return f"{name} (lead)" if name and leads else name
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return "".join((as_text(item) or "") + ITEM_END for item in value)
    return str(value)
