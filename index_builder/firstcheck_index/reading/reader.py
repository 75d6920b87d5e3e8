"""From funding files to events, with an account of every row.

`files` turns bytes into sheets of text, `columns` gives their columns roles, `cells` reads their
texts, `rows` makes deals of them, `identity` tells who is who, and `frame` gives the events.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from firstcheck_index.attributes.definitions import MAX_OWN_VALUES, OWN_FIELD
from firstcheck_index.data.aliases import Aliases
from firstcheck_index.data.events import Events
from firstcheck_index.data.origin import Origin
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.columns.accounting import CellCounts, cell_counts, unread_notes
from firstcheck_index.reading.columns.table import Table, examples
from firstcheck_index.reading.files.sheets import Sheet
from firstcheck_index.reading.files.sources import Source, refusing
from firstcheck_index.reading.frame import from_frame
from firstcheck_index.reading.identity.alias_file import read_aliases
from firstcheck_index.reading.identity.duplicates import firms_behind
from firstcheck_index.reading.identity.ids import merged_ids, settle_ids
from firstcheck_index.reading.identity.merging import Merger
from firstcheck_index.reading.identity.namesakes import tell_namesakes_apart
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.rows.checks import ask_about_unused, check_deals
from firstcheck_index.reading.rows.companies import add_attributes
from firstcheck_index.reading.rows.deals import Skipped, deals_of
from firstcheck_index.reading.rows.directory import with_directory
from firstcheck_index.reading.rows.sorting import Sorted, sort_tables


@dataclass(frozen=True)
class Understood:
    """How one sheet was read."""

    name: str
    format: str
    encoding: str | None
    columns: dict[str, str]
    separators: dict[str, str]
    cells: list[CellCounts]


@dataclass(frozen=True, eq=False)
class Reading:
    events: Events
    sheets: list[Understood]
    rows: int
    """Rows that were not empty, skipped ones included."""
    skipped: list[Skipped]
    notes: list[str]
    origin: Origin
    """Its files, each by a name that is fit to show to callers."""

    @property
    def skipped_by_reason(self) -> dict[str, int]:
        reasons = dict.fromkeys(skipped.reason for skipped in self.skipped)
        return {r: sum(s.count for s in self.skipped if s.reason == r) for r in reasons}


def read_events(sources: Sequence[Source], options: ReadOptions | None = None) -> Reading:
    """Read files, folders or frames as one table. The same deal in two of them is one event."""
    notes: list[str] = []
    options = options or ReadOptions()
    alias_file = None if options.aliases is None else read_aliases(options.aliases, options)
    merger = Merger(alias_file.aliases if alias_file else Aliases())
    tables = sort_tables(sources, options, notes)
    deals, skipped = _clean_deals(tables, merger)
    events = replace(
        from_frame(deals), aliases=Aliases({**merger.aliases.names, **merged_ids(deals)})
    )
    _check_categories(events)
    for directory in tables.directories:
        events = with_directory(events, directory, merger)
    if alias_file and (unmet := merger.unmet(alias_file.entries)):
        notes.append(f"aliases that match nothing, and are kept for queries: {examples(unmet)}")
    every = [*tables.every, *([alias_file.table] if alias_file else [])]
    sheets = [*map(_understood, every)]
    for table, sheet in zip(every, sheets, strict=True):
        notes += [*table.notes, *unread_notes(table, sheet.cells)]
    notes += _gaps(tables, events)
    if firms := firms_behind(events.investors.names):
        notes.append(
            f"investors that may be a firm with its partner, and count apart: {examples([*firms])};"
            " merge them with --aliases, which inspect --draft-aliases drafts"
        )
    rows = sum(map(len, tables.deals))
    return Reading(events, sheets, rows, skipped, notes, _origin(every))


def _clean_deals(tables: Sorted, merger: Merger) -> tuple[pl.DataFrame, list[Skipped]]:
    """The deals of all tables, as a clean frame, and the skipped rows."""
    parts, skipped = [], []
    for at, table in enumerate(filter(len, tables.deals)):
        with refusing(table.sheet.name):
            part, skips = deals_of(table)
            check_deals(table, part)
            ask_about_unused(table, part)
        as_written = {f"{role}_id_written": f"{role}_id" for role in ("company", "investor")}
        parts.append(part.with_columns(table=pl.lit(at), **as_written))
        skipped += skips
    if not any(part.height for part in parts):
        first, *others = (table.sheet.name for table in tables.deals)
        fault = "names no investor in any row" if parts else "has a header but no rows"
        fault += ", and no other file has a deal" * bool(others)
        raise BadInput("; it ".join([f"{first} {fault}", *tables.deals[0].sheet.notes]))

    deals = merger.merged(pl.concat(parts, how="diagonal"))
    for companies in tables.companies:
        deals = add_attributes(deals, companies, merger)
    for role in ("company", "investor"):
        deals = settle_ids(deals, role)
    return tell_namesakes_apart(deals, merger.aliases.names.get("company", {}).values()), skipped


def _check_categories(events: Events) -> None:
    """Each value costs a row, so a column of ids or remarks must not become an attribute."""
    for data in events.attributes.values():
        if data.attribute.field == OWN_FIELD and len(data.values) > MAX_OWN_VALUES:
            raise BadInput(
                f"{data.attribute.role} has {len(data.values):,} different values, and the limit is"
                f" {MAX_OWN_VALUES:,}; choose a column of categories"
            )


def _gaps(tables: Sorted, events: Events) -> list[str]:
    """Notes on the dates and tags that are missing."""
    filled = [table for table in tables.deals if len(table)]
    notes = [
        table.lacks("tags") for table in filled if not table.has("tags") and not tables.companies
    ]
    notes += [table.lacks("date") for table in filled if not table.has("date", "year")]
    if (undated := int((~events.dated).sum())) and any(
        table.has("date", "year") for table in filled
    ):
        notes.append(f"events with no date ({undated:,}) count as old, and are not evaluated")
    untagged = int((np.diff(events.company_tag.indptr) == 0).sum())
    if len(events.tags) and untagged > len(events.companies) / 4:
        notes.append(f"{untagged:,} companies have no tag (a description does not count as one)")
    return notes


def _origin(tables: Sequence[Table]) -> Origin:
    files: dict[tuple[str, str], list[Sheet]] = {}
    for table in tables:
        if table.sheet.file:
            files.setdefault(table.sheet.file, []).append(table.sheet)
    sources: dict[str, str] = {}
    contents, cut_short = {}, []
    for (name, checksum), sheets in files.items():
        name = f"{name} ({len(sources) + 1})" if name in sources else name
        sources[name] = checksum
        contents[name] = "".join(sheet.checksum() for sheet in sheets)
        cut_short += [name for sheet in sheets if sheet.cut_short]
    return Origin(sources, contents=contents, cut_short=cut_short)


def _understood(table: Table) -> Understood:
    sheet = table.sheet
    idle = ("row_id", *(("year", "month", "day") if table.has("date") else ()))
    columns = {role: table.header(role) for role in table.columns if role not in idle}
    counts = cell_counts(table)
    return Understood(sheet.name, sheet.format, sheet.encoding, columns, table.separators, counts)
