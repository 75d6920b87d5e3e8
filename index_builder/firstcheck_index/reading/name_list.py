"""A founder's own list of investors, by name or by id."""

from pathlib import Path

import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.cells.names import tidy
from firstcheck_index.reading.columns.table import open_tables
from firstcheck_index.reading.files.sources import read_lines
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.rows.directory import DIRECTORY
from firstcheck_index.spreadsheets import unguarded

_ROLES = ("investor_id", "investor", "row_id")
"""A bare "id" beside names is likely the list's own numbering, so it comes last."""


def read_name_list(path: Path) -> list[str]:
    """The investors in a table with a column for them, or else in a text with one a line."""
    table = max(open_tables(path, ReadOptions(), DIRECTORY), key=lambda table: table.has(*_ROLES))
    if table.has(*_ROLES):
        for line, fault in table.sheet.broken.items():
            raise BadInput(f"{path} line {line} has {fault}; put quotes around a name with a comma")
        names = pl.select(pl.coalesce(table.values(role) for role in _ROLES)).to_series()
    elif table.sheet.encoding:
        names = tidy(pl.Series(read_lines(path), dtype=pl.String)).str.strip_chars('",;')
        names = pl.Series([*map(unguarded, names)], dtype=pl.String)
    else:
        raise BadInput(f'{path} has no column called "investor", "name" or "id"')
    if found := [name for name in names.to_list() if name]:
        return found
    raise BadInput(f"{path} names no investor")
