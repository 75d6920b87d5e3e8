"""Excel workbooks, read row by row, so that a stray cell far away costs nothing."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from firstcheck_index.errors import BadInput
from firstcheck_index.events.reading.sheets import (
    HEADER_WITHIN,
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

type Grid = tuple[str, Iterable[Sequence[object]]]
"""A worksheet's title and rows."""


def read_xlsx(name: str, data: bytes, role_of: RoleOf) -> list[Sheet]:
    import openpyxl  # It is slow to import.

    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if not any(part.filename.endswith("workbook.xml") for part in parts):
        raise BadInput(f"{name} is a zip archive but no .xlsx workbook; unpack or resave it")
    check_size(name, sum(part.file_size for part in parts))
    if sum(part.file_size for part in parts if "sharedStrings" in part.filename) > MAX_SHARED_TEXT:
        raise BadInput(
            f"{name} is over the limit of {MAX_SHARED_TEXT >> 20} MiB of distinct text in a"
            " workbook; delete its long columns, or save it as CSV"
        )
    # Its warnings are about styles and extensions, which change no value.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for worksheet in book.worksheets:
            worksheet.reset_dimensions()  # Or every row is padded to the farthest cell.
        return _sheets(name, [(sheet.title, sheet.values) for sheet in book.worksheets], role_of)


def read_xls(name: str, data: bytes, role_of: RoleOf) -> list[Sheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())

    def value(cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(float(cell.value), book.datemode)
        return None if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    def rows(sheet: xlrd.sheet.Sheet) -> Iterator[list[object]]:
        return ([value(cell) for cell in row] for row in sheet.get_rows())

    return _sheets(name, [(sheet.name, rows(sheet)) for sheet in book.sheets()], role_of)


def _sheets(name: str, grids: Sequence[Grid], role_of: RoleOf) -> list[Sheet]:
    sheets = []
    for title, grid in grids:
        numbered = ((line, row[:_MAX_WIDTH]) for line, row in enumerate(grid, start=1) if any(row))
        rows = ((line, [*map(as_text, row)]) for line, row in numbered)
        if start := list(islice(rows, HEADER_WITHIN)):
            at = max(range(len(start)), key=lambda at: header_rank(start[at][1], role_of))
            header = [cell or "" for cell in start[at][1]]
            label = f"{name} [{title}]" if len(grids) > 1 else name
            body = chain(start[at + 1 :], rows)
            sheets.append(sheet_of_rows(label, "Excel", header, body, role_of))
    if not sheets:
        raise BadInput(f"{name} is empty")
    return sheets
