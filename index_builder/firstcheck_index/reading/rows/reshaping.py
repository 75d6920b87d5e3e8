"""Rows that are not yet whole deals: linked tables, packed rounds and continuation rows."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from firstcheck_index.reading.columns.table import Table
from firstcheck_index.reading.columns.vendors import vendor_of
from firstcheck_index.reading.rows.attributes import attribute_roles

BACKER_ROLES = ("investor", "lead", "investor_id")
COMPANY_ROLES = ("company", "company_id")
DATE_ROLES = ("date", "year", "month", "day")


def with_own_id(table: Table, role: str, known: pl.Series | None = None) -> Table:
    """Give a role to a bare "id", "uuid" or "permalink": the one with the most `known` ids."""
    if table.has(role) or role in table.options.columns or not table.has("row_id"):
        return table

    def shared(at: int) -> int:
        cells = table.sheet.cells.to_series(at)
        return 0 if known is None else int(cells.is_in(known.implode()).sum())

    best = max(table.columns["row_id"], key=shared)
    return replace(table, columns={**table.columns, role: [best]})


def join_rounds(links: Table, others: Sequence[Table]) -> tuple[Table, list[Table]]:
    """Investors and round ids with their rounds' columns, and the tables that lent those."""
    ids = links.raw("round_id")[0]
    keyed = {
        other: with_own_id(other, "round_id", ids) for other in others if other.has(*COMPANY_ROLES)
    }
    sources = [table for table in keyed if shares_ids(keyed[table], "round_id", ids)]
    if not sources:
        return links, []

    # Each role that the links lack, with a table that has it.
    lent = {role: table for table in sources for role in table.columns if not links.has(role)}
    parts = [[keyed[table].raw(role)[0] for role in ("round_id", *lent)] for table in sources]
    rounds = pl.concat(map(pl.DataFrame, parts)).unique("round_id", keep="last")
    joined = ids.to_frame().join(rounds, on="round_id", how="left", maintain_order="left")
    sheet = replace(
        links.sheet,
        header=[*links.sheet.header, *(table.header(role) for role, table in lent.items())],
        cells=links.sheet.cells.hstack(joined.drop("round_id")),
    )
    added = {role: [at] for at, role in enumerate(lent, start=len(links.sheet.header))}
    return replace(links, sheet=sheet, columns=links.columns | added), sources


def shares_ids(table: Table, role: str, ids: pl.Series) -> bool:
    return table.raw(role)[0].is_in(ids.drop_nulls().implode()).any()


def one_round_a_row(table: Table) -> Table:
    """Unpack an export in which a row lists all of a company's rounds."""
    sheet, vendor = table.sheet, vendor_of(table.sheet.header)
    roles = [
        role for role in vendor.per_round if table.has(role) and role not in table.options.columns
    ]
    if "investor" not in roles:
        return table
    packed = [sheet.cells.columns[table.columns[role][0]] for role in roles]
    rows = sheet.cells.with_columns(pl.col(packed).str.split(";"), line=sheet.lines)
    rounds = pl.col(packed[0]).list.len()
    # Where the lists differ in length, nothing tells which investors belong to which round.
    uneven = pl.any_horizontal(pl.col(packed).list.len() != rounds).fill_null(False)
    uneven_lines = rows.filter(uneven)["line"]
    positions = pl.int_ranges(rounds.fill_null(1))
    rows = rows.with_columns(pl.col(packed).fill_null([]).list.gather(positions, null_on_oob=True))
    rows = rows.explode(packed).with_columns(pl.col(packed).replace("", None))
    broken = dict.fromkeys(uneven_lines, "lists of rounds that differ in length") | sheet.broken
    sheet = replace(sheet, cells=rows.drop("line"), lines=rows["line"], broken=broken)
    return replace(table, sheet=sheet)


def fill_continuations(table: Table) -> Table:
    """Where a company or a round is written only on its first row, repeat it on the rows below."""
    sheet = table.sheet

    def columns(*roles: str) -> list[str]:
        return [sheet.cells.columns[at] for role in roles for at in table.columns.get(role, [])]

    def blank(names: list[str]) -> pl.Expr:
        return pl.all_horizontal(True, *(pl.col(name).is_null() for name in names))

    company, described = columns(*COMPANY_ROLES), columns(*attribute_roles(table, of_round=False))
    of_round = columns(*DATE_ROLES, *attribute_roles(table, of_round=True), "round_id")
    continues = sheet.cells.select(blank(company)).to_series()
    if not continues.any() or continues[0]:
        return table
    same_round = continues & sheet.cells.select(same=blank(of_round) & blank(company))["same"]
    # A file that writes a company, or a round, out again on the next row has real gaps instead.
    key = company + (of_round if 2 * same_round.sum() > continues.sum() else [])
    repeats = pl.struct(key).eq_missing(pl.struct(key).shift()) & ~blank(company)
    if sheet.cells.select(repeats.any()).item() or not _is_grouped(
        sheet.cells, continues, described
    ):
        return table

    # A row after an empty one, such as a footnote, continues nothing.
    breaks = pl.sum_horizontal(pl.all().str.count_matches("\n")).shift(fill_value=0)
    continues &= sheet.lines.diff().fill_null(1) <= 1 + sheet.cells.select(breaks).to_series()
    cells = _filled(sheet.cells, continues, company + described)
    cells = _filled(cells, continues & same_round, of_round)
    count = continues.sum()
    table.notes.append(f"{sheet.name}: {count:,} rows without a company continue the row above")
    return replace(table, sheet=replace(sheet, cells=cells))


def _is_grouped(cells: pl.DataFrame, continues: pl.Series, described: list[str]) -> bool:
    """Continuation rows say nothing about the company. With no column for that, they are many."""
    if any(cells[name].filter(continues).count() for name in described):
        return False
    is_described = any(cells[name].count() > 0.8 * int((~continues).sum()) for name in described)
    return continues.sum() >= max(2, 0 if is_described else len(continues) / 4)


def _filled(cells: pl.DataFrame, continues: pl.Series, names: list[str]) -> pl.DataFrame:
    """Some columns of each row that `continues`, taken from the last row that does not."""
    origin = pl.select(pl.when(~continues).then(pl.int_range(len(continues))).forward_fill())
    return cells.with_columns(cells[name].gather(origin.to_series()) for name in names)
