"""Excel workbooks, read row by row, so that a stray cell far away costs nothing."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from locale import windows_locale
from typing import Any, NamedTuple

from firstcheck_index.attributes.money.amounts import Context, currency_named, pieces_of
from firstcheck_index.attributes.money.words import currency_in, normalized
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.files.sheets import (
    HEADER_WITHIN,
    Line,
    RoleOf,
    Sheet,
    as_text,
    check_size,
    header_rank,
    sheet_of_rows,
)

MAX_SHARED_TEXT = 1 << 28
"""A workbook keeps its distinct texts in one part, which must be held whole."""
_MAX_WIDTH = 1000
_MERGED = re.compile(rb'mergeCell ref="(\w+:\w+)"')
_UNSAVED_FORMULA = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


class Grid(NamedTuple):
    title: str
    is_hidden: bool
    rows: Iterable[list[str | None]]
    merged: Iterable[tuple[int, int, int]]
    """Each merged range's first column from 0, and its first and last row from 1."""
    unsaved: Sequence[bytes] = ()
    """The cells that have a formula, but no saved value."""


def read_xlsx(name: str, data: bytes, role_of: RoleOf) -> list[Sheet]:
    import openpyxl  # It is slow to import.
    from openpyxl.utils import escape, range_boundaries

    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if not any(part.filename.endswith("workbook.xml") for part in parts):
        raise BadInput(f"{name} is a zip archive but no .xlsx workbook; unpack or resave it")
    check_size(name, sum(part.file_size for part in parts))
    if sum(part.file_size for part in parts if "sharedStrings" in part.filename) > MAX_SHARED_TEXT:
        raise BadInput(
            f"{name} is over the limit of {MAX_SHARED_TEXT >> 20} MiB of distinct text in a"
            " workbook; delete its long columns, or save it as CSV"
        )

    def text(cell: Any) -> str | None:
        if isinstance(value := cell.value, str):
            return escape.unescape(value) if "_x" in value else value
        return None if value is None else _shown(value, cell.number_format)

    def grid(sheet: Any) -> Grid:
        sheet.reset_dimensions()  # Or every row is padded to the farthest cell.
        # Streamed rows tell neither of merged ranges nor of formulas.
        source = sheet._get_source().read()
        ranges = (range_boundaries(found.decode()) for found in _MERGED.findall(source))
        merged = [(left - 1, top, bottom) for left, top, _, bottom in ranges]
        rows = ([*map(text, row[:_MAX_WIDTH])] for row in sheet.iter_rows())
        is_hidden = sheet.sheet_state != "visible"
        return Grid(sheet.title, is_hidden, rows, merged, _UNSAVED_FORMULA.findall(source))

    # Its warnings are about styles and extensions, which change no value.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        return _sheets(name, [*map(grid, book.worksheets)], role_of)


def read_xls(name: str, data: bytes, role_of: RoleOf) -> list[Sheet]:
    import xlrd

    settings = {"ragged_rows": True, "formatting_info": True, "logfile": io.StringIO()}
    book = xlrd.open_workbook(file_contents=data, **settings)

    def text(cell: Any) -> str | None:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return str(xlrd.xldate_as_datetime(float(cell.value), book.datemode))
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            number_format = book.format_map[book.xf_list[cell.xf_index].format_key]
            return _shown(cell.value, number_format.format_str or "")
        return None if cell.ctype == xlrd.XL_CELL_ERROR else as_text(cell.value)

    def grid(sheet: Any) -> Grid:
        merged = [(left, top + 1, bottom) for top, bottom, left, _ in sheet.merged_cells]
        rows = ([*map(text, row)] for row in sheet.get_rows())
        return Grid(sheet.name, bool(sheet.visibility), rows, merged)

    return _sheets(name, [*map(grid, book.sheets())], role_of)


def _shown(value: object, number_format: str) -> str | None:
    """A value, with the currency and the multiple that its format puts beside a number."""
    unit = _unit_of(number_format) if isinstance(value, int | float) else ""
    return f"{as_text(value)} {unit}" if unit else as_text(value)


@lru_cache(maxsize=256)
def _unit_of(number_format: str) -> str:
    """
    >>> [_unit_of(own) for own in ("[$₹-4009] #,##0", '"$"0.0"M"', '0.0,,"M €"', '"FY"0')]
    ['INR', '$ m', '€', '']
    """
    positive = re.sub(r"\[[^$]*?\]|[_*].", "", number_format.partition(";")[0])
    literals = re.findall(r'\[\$([^-\]]*)[^\]]*\]|"([^"]*)"|\\(.)|([^\0-#%-~])', positive)
    if not (text := "".join(chain.from_iterable(literals)).strip()):
        return ""
    unit = pieces_of(normalized(text))
    # After a closing comma, the value is whole and only shown in thousands or millions.
    is_scaled = re.search(r"[0#],+(?![0#,])", positive)
    # A format such as [$$-C09] names its locale, and so whose dollar it is.
    if number := re.search(r"\[\$.+-([0-9A-F]{3,4})\]", positive):
        local = currency_in(windows_locale.get(int(number[1], 16), "").partition("_")[2][-2:])
        if (currency := currency_named(unit.signs, (), Context(stated=local))) == local != "":
            unit.signs[:] = [currency]
    return " ".join(unit.signs + ([] if is_scaled else unit.multiples))


def _filled_rows(grid: Grid) -> Iterator[Line]:
    """The rows that are not empty. A merged cell stands in each of its rows."""
    starting = defaultdict(list)
    for column, top, bottom in grid.merged:
        starting[top].append((column, bottom))
    spreading: list[tuple[int, int, str | None]] = []
    for line, row in enumerate(grid.rows, start=1):
        if any(row):
            spreading = [merge for merge in spreading if merge[1] >= line]
            for column, _, text in spreading:
                row += [None] * (column + 1 - len(row))
                row[column] = text
            spreading += [(at, end, row[at]) for at, end in starting.get(line, ()) if at < len(row)]
            yield line, row


def _sheets(name: str, grids: Sequence[Grid], role_of: RoleOf) -> list[Sheet]:
    sheets = []
    for grid in grids:
        label, rows = f"{name} [{grid.title}]" if len(grids) > 1 else name, _filled_rows(grid)
        if grid.is_hidden:
            hidden = sheet_of_rows(label, "Excel", [], iter(()), role_of)
            sheets.append(replace(hidden, notes=["is hidden"]))
        elif start := list(islice(rows, HEADER_WITHIN)):
            at = max(range(len(start)), key=lambda at: header_rank(start[at][1], role_of))
            header = [cell or "" for cell in start[at][1]]
            sheet = sheet_of_rows(label, "Excel", header, chain(start[at + 1 :], rows), role_of)
            notes = [
                f"has {len(grid.unsaved):,} formulas with no saved value, such as {cell.decode()},"
                " which count as blank; open it in a spreadsheet, and save it again"
                for cell in grid.unsaved[:1]
            ]
            sheets.append(replace(sheet, notes=notes))
    if not sheets:
        raise BadInput(f"{name} is empty")
    return sheets
