"""From a file of any format, or a data frame, to sheets of text cells under a header."""

import csv
import gzip
import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import chardet
import fastexcel
import polars as pl

from firstcheck_index.errors import BadInput

MAX_BYTES = 1 << 30
"""For one file, also after decompression: about ten million deals."""
MAX_ROWS = 20_000_000
ITEM_END = "\x1f"
"""Ends each item in a cell that was a real list, as in JSON or Parquet."""
_HEADER_WITHIN = 50
_UNREADABLE = (
    pl.exceptions.PolarsError,
    fastexcel.FastExcelError,
    zipfile.BadZipFile,
    csv.Error,
    json.JSONDecodeError,
)

HeaderScore = Callable[[Sequence[str]], int]
"""How many of a row's cells are known headers."""


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    format: str
    encoding: str | None
    header: list[str]
    cells: pl.DataFrame
    """One text column for each header, in order."""
    lines: pl.Series
    """Each row's line in a text file, row in a workbook, or number among records."""
    overflows: pl.Series
    """Whether a row has more cells than the header, so that its cells may have shifted."""
    source: tuple[str, str] | None = None
    """The file's name without folders, and the SHA-256 of its unpacked content."""


def read_sheets(path: Path, encoding: str | None, score: HeaderScore) -> list[Sheet]:
    """The sheets of a file. Its content tells its format, not its name."""
    try:
        data = _bytes_of(path)
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"cannot read {path}: {getattr(error, 'strerror', '') or error}") from None
    source = (path.name, hashlib.sha256(data).hexdigest())
    return [replace(sheet, source=source) for sheet in _parse(str(path), data, encoding, score)]


def _parse(name: str, data: bytes, encoding: str | None, score: HeaderScore) -> list[Sheet]:
    try:
        if data.startswith(b"PAR1"):
            scan = pl.scan_parquet(data)
            _check_rows(name, scan.select(pl.len()).collect().item())
            return [frame_sheet(scan.collect(), name, "Parquet")]
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook(name, data, score)
        encoding = encoding or chardet.detect(data, max_bytes=len(data) or 1)["encoding"]
        if encoding is None:
            raise BadInput(f"{name} is a binary file, not a CSV, Excel, Parquet or JSON table")
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
        if not text or text.isspace():
            raise BadInput(f"{name} is empty")
        if re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*\]\s*$', text):
            return [_json(name, text, encoding)]
        return [_delimited(name, text, encoding, score)]
    except (UnicodeError, LookupError) as error:
        raise BadInput(f"cannot read {name} as {encoding}: {error}; check --encoding") from None
    except _UNREADABLE as error:
        raise BadInput(f"{name} is malformed: {str(error).splitlines()[0][:200]}") from None


def frame_sheet(frame: pl.DataFrame, name: str, kind: str, encoding: str | None = None) -> Sheet:
    """A typed frame as text. A nested field gets a header such as "company.name"."""
    while any(isinstance(dtype, pl.Struct) for dtype in frame.dtypes):
        frame = frame.unnest(pl.selectors.struct(), separator=".")
    texts = [text for column in frame if (text := _as_text(column)) is not None]
    cells = pl.DataFrame(texts)
    lines = pl.int_range(1, cells.height + 1, eager=True)
    return Sheet(name, kind, encoding, cells.columns, cells, lines, lines < 0)


def _as_text(column: pl.Series) -> pl.Series | None:
    dtype = column.dtype
    if isinstance(dtype, pl.Array):
        return _as_text(column.arr.to_list())
    if isinstance(dtype, pl.List):
        if isinstance(dtype.inner, pl.Struct) and "name" in dtype.inner.to_schema():
            return _as_text(column.list.eval(pl.element().struct.field("name")))
        if dtype.inner.is_nested():
            return None
        return column.cast(pl.List(pl.String)).list.join(ITEM_END) + ITEM_END
    if dtype.is_float():
        return column.cast(pl.String).str.strip_suffix(".0")
    return None if dtype in (pl.Object, pl.Binary, pl.Duration) else column.cast(pl.String)


def _bytes_of(path: Path) -> bytes:
    _check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        zipped = file.peek(2).startswith(b"\x1f\x8b")
        data = (gzip.GzipFile(fileobj=file) if zipped else file).read(MAX_BYTES + 1)
    _check_size(path, len(data))
    return data


def _check_size(name: Path | str, size: int) -> None:
    if size > MAX_BYTES:
        raise BadInput(f"{name} is over the limit of {MAX_BYTES >> 20} MiB unpacked; split it")


def _check_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise BadInput(f"{name} is over the limit of {MAX_ROWS:,} rows; split it")


def _workbook(name: str, data: bytes, score: HeaderScore) -> list[Sheet]:
    if data.startswith(b"PK"):
        _check_size(name, sum(p.file_size for p in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    book = fastexcel.read_excel(data)
    sheets = []
    for title in book.sheet_names:
        grid = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
        if grid.height:
            rows = [[cell or "" for cell in row] for row in grid.head(_HEADER_WITHIN).rows()]
            at = max(range(len(rows)), key=lambda i: _header_rank(rows[i], score))
            lines = pl.int_range(at + 2, grid.height + 1, eager=True)
            label = f"{name} [{title}]" if len(book.sheet_names) > 1 else name
            sheets.append(Sheet(label, "Excel", None, rows[at], grid[at + 1 :], lines, lines < 0))
    if not sheets:
        raise BadInput(f"{name} is empty")
    return sheets


def _json(name: str, text: str, encoding: str) -> Sheet:
    if re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text):
        frame = pl.read_ndjson(text.encode(), infer_schema_length=None)
        return frame_sheet(frame, name, "JSON Lines", encoding)
    try:
        frame = pl.read_json(text.encode(), infer_schema_length=None)
    except pl.exceptions.ComputeError:
        json.loads(text)  # Unlike polars, it names a syntax error's line and cause.
        raise
    if text.lstrip().startswith("{") and (wrapped := _records_in(frame)) is not None:
        frame = wrapped
    return frame_sheet(frame, name, "JSON", encoding)


def _records_in(wrapper: pl.DataFrame) -> pl.DataFrame | None:
    """The longest list of records under an object's keys."""
    found = []
    for column in wrapper:
        if isinstance(column.dtype, pl.Struct):
            found.append(_records_in(column.struct.unnest()))
        elif isinstance(column.dtype, pl.List) and isinstance(column.dtype.inner, pl.Struct):
            found.append(column.explode().struct.unnest())
    return max((frame for frame in found if frame is not None), key=len, default=None)


def _header_rank(row: Sequence[str], score: HeaderScore) -> tuple[int, int]:
    """With no known header in any row, the first of the fullest rows is the header."""
    known = score(row)
    return (known, 0) if known > 1 else (0, sum(map(bool, row)))


def _delimited(name: str, text: str, encoding: str, score: HeaderScore) -> Sheet:
    _check_rows(name, newlines := text.count("\n"))
    candidates = []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
        for row in islice(reader, _HEADER_WITHIN):
            candidates.append((row, separator, reader.line_num))
    header, separator, line = max(candidates, key=lambda found: _header_rank(found[0], score))

    width = len(header) + 1
    grid = _grid(name, text, separator, line, width)
    lines = pl.int_range(line + 1, line + 1 + grid.height, eager=True)
    if line + grid.height < newlines + (not text.endswith("\n")):
        inner = grid.select(pl.sum_horizontal(pl.all().str.count_matches("\n"))).to_series()
        lines += inner.cum_sum() - inner
    overflows = grid.to_series(width - 1).str.strip_chars().fill_null("") != ""
    kind = "TSV" if separator == "\t" else f"CSV ({separator})"
    return Sheet(name, kind, encoding, header, grid[:, :-1], lines, overflows)


def _grid(name: str, text: str, separator: str, skip: int, width: int) -> pl.DataFrame:
    """The rows after the header, cut or padded to a width.

    Polars is fast but takes only well-formed quoting. Typed files have quotes elsewhere too
    (`5" disks`, `a, "b, c"`), which the csv module reads as a spreadsheet would.
    """
    schema = {str(column): pl.String for column in range(width)}
    if not re.match(rf'(?s).{{0,100000}}?{re.escape(separator)} "', text):
        try:
            return pl.read_csv(
                text.encode(),
                has_header=False,
                separator=separator,
                skip_lines=skip,
                schema=schema,
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
                raise_if_empty=False,
            )
        except pl.exceptions.ComputeError:
            pass
    body = islice(io.StringIO(text), skip, None)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True)
    rows, line = [], skip + 1
    try:
        for row in reader:
            if any("\n" in cell and cell.count(separator) >= width - 2 for cell in row):
                raise csv.Error("a cell holds whole rows")
            rows.append([*row, *[""] * width][:width])
            line = skip + reader.line_num + 1
    except csv.Error:
        raise BadInput(
            f"{name} line {line}: a quotation mark opens a cell and never ends"
        ) from None
    return pl.DataFrame(rows, schema, orient="row")
