"""Which of the given tables hold deals, which describe companies, and which are left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.columns.choice import find_header
from firstcheck_index.reading.columns.table import Table, open_tables
from firstcheck_index.reading.files.sources import Source, files_in
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.rows.attributes import attribute_roles
from firstcheck_index.reading.rows.companies import open_companies
from firstcheck_index.reading.rows.directory import open_directory
from firstcheck_index.reading.rows.reshaping import (
    BACKER_ROLES,
    COMPANY_ROLES,
    DATE_ROLES,
    fill_continuations,
    join_rounds,
    one_round_a_row,
    shares_ids,
    with_own_id,
)


@dataclass(frozen=True)
class Sorted:
    deals: list[Table]
    """Each has one round a row, or no rows at all."""
    rounds: list[Table]
    """Their columns have been joined to the deals."""
    companies: list[Table]
    directories: list[Table]

    @property
    def every(self) -> list[Table]:
        return [*self.deals, *self.rounds, *self.companies, *self.directories]


def sort_tables(sources: Sequence[Source], options: ReadOptions, notes: list[str]) -> Sorted:
    """Open the sources, each of which must be of some use. What is left out is added to `notes`."""
    files = [source for source in files_in(sources, notes) if not _is_side_file(source, options)]
    opened = [open_tables(source, options) for source in files or sources]
    tables = [table for found in opened for table in found]
    spare = [table for table in tables if not table.has(*BACKER_ROLES)]

    deals: dict[Table, Table] = {}
    rounds: dict[Table, None] = {}
    for table in tables:
        whole = table
        if table.has(*BACKER_ROLES) and table.has("round_id") and not table.has(*DATE_ROLES):
            whole, lenders = join_rounds(table, spare)
            rounds |= dict.fromkeys(lenders)
        if not _lack(whole):
            deals[table] = fill_continuations(one_round_a_row(whole)) if len(whole) else whole

    ids, investor_ids = (
        pl.concat([pl.Series(dtype=pl.String), *(table.raw(role)[0] for table in deals.values())])
        for role in ("company_id", "investor_id")
    )
    companies = _company_tables([table for table in spare if table not in rounds], ids)
    used = {*deals, *rounds, *companies}
    for found in opened:
        # A JSON file without records is a quiet day, though it has no header to show it.
        quiet = bool(deals) and not any(
            table.sheet.header or table.sheet.glimpses for table in found
        )
        if used.isdisjoint(found) and not quiet:
            raise BadInput(_lack(max(found, key=lambda table: len(table.columns))))
        notes += [f"left out: {_lack(table)}" for table in found if table not in used]
    given = [] if options.companies is None else [open_companies(options.companies, options, ids)]
    directory = options.investors
    listed = [] if directory is None else [open_directory(directory, options, investor_ids)]
    result = Sorted([*deals.values()], [*rounds], [*companies.values(), *given], listed)
    for role, header in options.columns.items():
        if header and not any(find_header(table.sheet.header, header) for table in result.every):
            raise BadInput(f"no column is called {header!r}: {tables[0].lacks(role)}")
    return result


def _is_side_file(source: Source, options: ReadOptions) -> bool:
    """A folder of deals may also hold the files that other options name."""
    named = (options.companies, options.investors, options.aliases)
    paths = {Path(candidate).resolve() for candidate in named if isinstance(candidate, str | Path)}
    return isinstance(source, Path) and source.resolve() in paths


def _lack(table: Table) -> str:
    """Why a table holds no deals, or "" if it does."""
    if not table.sheet.header and not table.sheet.glimpses:
        return f"{table.sheet.name} {''.join(table.sheet.notes) or 'has no records'}"
    if not table.has(*BACKER_ROLES):
        return table.lacks("investor")
    if not table.has(*COMPANY_ROLES):
        return table.lacks("company") + ", or add the table of rounds" * table.has("round_id")
    return ""


def _company_tables(spare: list[Table], ids: pl.Series) -> dict[Table, Table]:
    """The undated tables that describe companies by the deals' ids, each with its id column."""
    described = [
        table
        for table in spare
        if table.has(*attribute_roles(table, of_round=False)) and not table.has(*DATE_ROLES)
    ]
    keyed = {table: with_own_id(table, "company_id", ids) for table in described}
    return {
        table: with_ids
        for table, with_ids in keyed.items()
        if shares_ids(with_ids, "company_id", ids)
    }
