"""CSV and its kin, read by the csv module, which takes quotation marks as a spreadsheet does."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TextIO

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.files.sheets import (
    HEADER_WITHIN,
    Line,
    RoleOf,
    Sheet,
    header_rank,
    sheet_of_rows,
)

MAX_CELL = 1 << 25
"""In characters."""
csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))


def read_delimited(name: str, text: TextIO, role_of: RoleOf) -> Sheet:
    """The rows below the best header, with the separator that gives that header."""
    start = text.read(200_000)
    text.seek(0)
    candidates = []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True)
        candidates += [(row, separator, reader.line_num) for row in islice(reader, HEADER_WITHIN)]
    header, separator, skipped = max(candidates, key=lambda found: header_rank(found[0], role_of))
    spaced = f"{separator} " in start.split("\n")[skipped - 1]
    # In prose a space follows a comma, and in a number three digits do.
    boundary = re.compile(re.escape(separator) + ("" if spaced else r"(?! |\d{3}\b)"))
    width, overflows, short = len(header), [], []
    last_line = [""]

    def lines() -> Iterator[str]:
        for line in islice(text, skipped, None):
            last_line[0] = line
            yield line

    def rows() -> Iterator[Line]:
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
        line = skipped + 1
        try:
            for row in reader:
                following = skipped + reader.line_num + 1
                if following > line + 1 or len(row) != width:
                    if _swallows_rows(row, width, boundary):
                        raise csv.Error("a quotation mark opens a cell that swallows whole rows")
                    if "".join(row[width:]).strip():
                        overflows.append(line)
                    if 0 < len(row) < width:
                        short.append(not last_line[0].endswith("\n"))
                yield line, row
                line = following
        except csv.Error as error:
            raise BadInput(f"{name} line {line}: {error}") from None

    format = "TSV" if separator == "\t" else f"CSV ({separator})"
    sheet = sheet_of_rows(name, format, header, rows(), role_of)
    # A file that leaves out the empty cells at the end of its rows has many short ones.
    if any(short) and len(short) <= 1 + len(sheet.lines) / 100:
        sheet = replace(sheet, cut_short=True, notes=["ends in a row that breaks off"])
    return replace(sheet, broken=dict.fromkeys(overflows, "more cells than the header"))


def _swallows_rows(row: list[str], width: int, boundary: re.Pattern[str]) -> bool:
    """Whether a cell of several lines hides the cell boundaries that those would have as rows."""
    for at, cell in enumerate(row):
        if "\n" in cell:
            first, *middle, last = (len(boundary.findall(line)) for line in re.split("\n+", cell))
            if len(row) != width and (first or last or any(middle)):
                return True
            if middle and 2 * sum(hidden >= width - 1 for hidden in middle) > len(middle):
                return True
            if not middle and first >= width - 1 - at and last >= at:
                return True
    return False
