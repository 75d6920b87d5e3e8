"""From funding files to events, with an account of every row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.events.frame import SCHEMA, from_frame
from firstcheck_index.events.reading.columns import find_header
from firstcheck_index.events.reading.companies import add_traits, open_companies
from firstcheck_index.events.reading.identity import name_by_id
from firstcheck_index.events.reading.options import ReadOptions
from firstcheck_index.events.reading.table import Source, Table, open_tables
from firstcheck_index.events.table import Events

_EXAMPLES = 3


@dataclass(frozen=True)
class Skipped:
    """The rows of one sheet that were left out for one reason."""

    sheet: str
    reason: str
    count: int
    examples: list[tuple[int, str]]
    """Line number and text."""


@dataclass(frozen=True)
class Understood:
    """How one sheet was read."""

    name: str
    format: str
    encoding: str | None
    columns: dict[str, str]
    separators: dict[str, str]


@dataclass(frozen=True, eq=False)
class Reading:
    events: Events
    sheets: list[Understood]
    rows: int
    """Rows that were not empty, skipped ones included."""
    skipped: list[Skipped]
    notes: list[str]
    checksums: dict[str, str]
    """The SHA-256 of each file, by a name that is fit to show to callers."""

    @property
    def skipped_by_reason(self) -> dict[str, int]:
        reasons = dict.fromkeys(skipped.reason for skipped in self.skipped)
        return {r: sum(s.count for s in self.skipped if s.reason == r) for r in reasons}


def read_events(sources: Sequence[Source], options: ReadOptions | None = None) -> Reading:
    """Read files or frames as one table. The same deal in two of them is one event."""
    options = options or ReadOptions()
    notes: list[str] = []
    tables = [table for source in sources for table in _deal_tables(source, options, notes)]
    companies = open_companies(options.companies, options) if options.companies else None
    every = [*tables, companies] if companies else tables
    for role, header in options.columns.items():
        if header and not any(find_header(table.sheet.header, header) for table in every):
            raise BadInput(f"no column is called {header!r}: {every[0].lacks(role)}")

    read = [_deals(table) for table in tables]
    deals = pl.concat(d.with_columns(table=pl.lit(at)) for at, (d, _, _) in enumerate(read))
    if companies:
        deals, unmatched = add_traits(deals, companies)
        if unmatched:
            notes.append(f"{unmatched:,} deals have no company in {companies.sheet.name}")
    for role in ("company", "investor"):
        deals = name_by_id(deals.with_columns(pl.coalesce(role, f"{role}_id")), role)
    events = from_frame(deals.select(SCHEMA.names()))

    notes += [t.lacks("tags") for t in tables if "tags" not in t.columns and not companies]
    notes += [t.lacks("date") for t in tables if not {"date", "year"} & t.columns.keys()]
    if 0 < (undated := int((~events.dated).sum())) < len(events):
        notes.append(f"{undated:,} events have no date: they count as old, and are not evaluated")
    untagged = int((np.bincount(events.company, np.diff(events.tagged.indptr)) == 0).sum())
    if len(events.tags) and untagged > len(events.companies) / 4:
        notes.append(f"{untagged:,} companies have no tag (a description does not count as one)")
    skipped = [skip for _, _, skips in read for skip in skips]
    checksums: dict[str, str] = {}
    for name, checksum in dict.fromkeys(t.sheet.source for t in every if t.sheet.source):
        checksums[f"{name} ({len(checksums) + 1})" if name in checksums else name] = checksum
    rows = sum(count for _, count, _ in read)
    return Reading(events, [*map(_understood, every)], rows, skipped, notes, checksums)


def _deal_tables(source: Source, options: ReadOptions, notes: list[str]) -> list[Table]:
    """The sheets of a source that hold deals. There must be one."""

    def lacking(table: Table) -> str:
        if not {"investor", "lead", "investor_id"} & table.columns.keys():
            return table.lacks("investor")
        if not {"company", "company_id"} & table.columns.keys():
            return table.lacks("company")
        return "" if table.sheet.cells.height else f"{table.sheet.name} has a header but no rows"

    tables = open_tables(source, options)
    if all(map(lacking, tables)):
        raise BadInput(lacking(max(tables, key=lambda table: len(table.columns))))
    notes += [f"left out: {lacking(table)}" for table in tables if lacking(table)]
    return [table for table in tables if not lacking(table)]


def _deals(table: Table) -> tuple[pl.DataFrame, int, list[Skipped]]:
    """One row per investor in each usable row, the number of rows, and what was skipped."""
    written, dates = table.dates()
    rows = table.traits().with_columns(date=dates).with_row_index("row")
    backers = _backers(table, rows)
    role = next(role for role in ("investor", "lead", "investor_id") if role in table.columns)
    cell = table.raw(role).str.strip_chars(" \t\n\x1f").fill_null("")
    backed = pl.repeat(False, rows.height, eager=True).scatter(backers["row"], True)
    reasons = {
        "repeated header": cell == table.header(role),
        "more cells than the header": table.sheet.overflows,
        "no investor": ~backed & (cell == ""),
        "investor not disclosed": ~backed,
        "no company": rows["company"].is_null() & rows["company_id"].is_null(),
        "unreadable date": written.is_not_null() & dates.is_null(),
    }
    reason = pl.coalesce(pl.when(holds).then(pl.lit(why)) for why, holds in reasons.items())
    rows = rows.with_columns(reason=reason)
    count, skipped = _account(table, rows.select("row", "reason").drop_nulls())

    backers = backers.filter(rows["reason"].is_null().gather(backers["row"]))
    kept = rows.drop("row", "reason")[backers["row"]].hstack(backers.drop("row"))
    schemes = {
        f"{r}_ids": pl.lit(table.header(f"{r}_id").casefold()) for r in ("company", "investor")
    }
    return kept.with_columns(**schemes), count, skipped


def _backers(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """Each `row` with each of its investors. An id counts where ids and names pair up."""
    sample = rows.head(200_000).select("company", "company_id", "date")
    shared_deals = 1 - sample.n_unique() / sample.height
    names = [*table.lists("investor", "investor", shared_deals)]
    names += table.lists("lead", "investor", 0)
    ids = next(table.lists("investor_id", "nothing"), None)
    if ids is not None and not names:
        names = [ids]
    found = []
    for at, lists in enumerate(names):
        part = pl.DataFrame({"investor": lists}).with_row_index("row")
        if at == 0 and ids is not None:
            paired = pl.when(ids.list.len() == lists.list.len()).then(ids)
            unpaired = pl.col("investor").list.eval(pl.element().str.head(0))
            part = part.with_columns(investor_id=paired.otherwise(unpaired))
            part = part.explode("investor", "investor_id").with_columns(
                pl.col("investor_id").replace("", None)
            )
        else:
            part = part.explode("investor").with_columns(investor_id=pl.lit(None, pl.String))
        found.append(part.drop_nulls("investor"))
    backers = pl.concat(found)
    if len(found) > 1 and ids is not None:
        # A lead is usually listed twice, and only once with an id.
        backers = backers.with_columns(
            pl.col("investor_id").fill_null(pl.col("investor_id").min().over("row", "investor"))
        )
    return backers


def _account(table: Table, unused: pl.DataFrame) -> tuple[int, list[Skipped]]:
    """Count the rows that are not empty, and the unused ones by reason. Stop if those are most."""
    sheet = table.sheet
    text = pl.concat_str(
        pl.all().str.replace_all(r"[\s\x1f]+", " "), separator=", ", ignore_nulls=True
    )
    texts = sheet.cells[unused["row"]].select(text.str.strip_chars(", ")).to_series()
    filled = unused.with_columns(line=sheet.lines[unused["row"]], text=texts.str.head(160))
    filled = filled.filter(pl.col("text") != "")
    rows = sheet.cells.height - unused.height + filled.height
    skipped = [
        Skipped(
            sheet.name, str(reason), len(group), group.select("line", "text")[:_EXAMPLES].rows()
        )
        for (reason,), group in filled.group_by("reason", maintain_order=True)
    ]
    if not rows:
        raise BadInput(f"{sheet.name} has a header but no rows")
    if filled.height > rows / 2:
        worst = max(skipped, key=lambda skip: skip.count)
        line, example = worst.examples[0]
        raise BadInput(
            f"{sheet.name}: {filled.height:,} of {rows:,} rows would be skipped, mostly for"
            f" '{worst.reason}' (line {line}: {example!r}); mend them, or check --column"
        )
    return rows, skipped


def _understood(table: Table) -> Understood:
    sheet = table.sheet
    unused = ("year", "month", "day") if "date" in table.columns else ()
    columns = {role: table.header(role) for role in table.columns if role not in unused}
    return Understood(sheet.name, sheet.format, sheet.encoding, columns, table.separators)
