"""How many of each column's cells were understood, and which were not."""

from dataclasses import dataclass

import polars as pl

from firstcheck_index.reading.columns.table import Table, clean_values

_EXAMPLES = 3
_KEPT_ANYWAY = ("stage", "date")
"""An unknown stage stays as it is, and a row with an unreadable date is reported as skipped."""


@dataclass(frozen=True)
class Unread:
    text: str
    count: int
    lines: list[int]
    """The first few."""


@dataclass(frozen=True)
class CellCounts:
    """A column's filled cells. Each is understood, a placeholder such as "N/A", or unread."""

    role: str
    column: str
    filled: int
    understood: int
    placeholders: int
    unread: int
    commonest_unread: list[Unread]


def cell_counts(table: Table) -> list[CellCounts]:
    """The counts for each column that has been read."""
    read = [(role, at) for role, own in table.columns.items() for at in own]
    return [_counts(table, role, at) for role, at in read if (role, at) in table.understood]


def _counts(table: Table, role: str, at: int) -> CellCounts:
    sheet, (understood, kind) = table.sheet, table.understood[role, at]
    cells = pl.DataFrame({"text": sheet.cells.to_series(at), "line": sheet.lines}).drop_nulls()
    others = cells.filter(~understood.filter(sheet.cells.to_series(at).is_not_null()))
    is_header = pl.col("text").str.strip_chars() == sheet.header[at]
    unread = others.filter(clean_values(others["text"], kind).is_not_null(), ~is_header)
    commonest = (
        unread.group_by(pl.col("text").str.head(60), maintain_order=True)
        .agg(pl.len(), pl.col("line").head(_EXAMPLES))
        .sort("len", descending=True, maintain_order=True)
    )
    return CellCounts(
        role,
        sheet.header[at],
        filled=cells.height,
        understood=cells.height - others.height,
        placeholders=others.height - unread.height,
        unread=unread.height,
        commonest_unread=[Unread(*row) for row in commonest.head(_EXAMPLES).rows()],
    )


def unread_notes(table: Table, counts: list[CellCounts]) -> list[str]:
    """A note for each column that has lost cells, or is mostly unread, unless it has one."""
    notes = []
    for own in counts:
        matters = own.unread > (own.understood if own.role in _KEPT_ANYWAY else 0)
        if matters and own.role not in table.left_out:
            shown = ", ".join(
                f"{cell.text!r} (line {', '.join(map(str, cell.lines))})"
                for cell in own.commonest_unread
            )
            notes.append(
                f"{table.sheet.name}: {own.unread:,} of {own.filled:,} cells of {own.column!r} were"
                f" not understood, such as {shown}"
            )
    return notes
