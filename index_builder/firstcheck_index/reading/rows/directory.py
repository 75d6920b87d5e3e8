"""The `--investors` file: a directory with one investor a row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from firstcheck_index.data.entities import DERIVED, Entities
from firstcheck_index.data.events import Events
from firstcheck_index.data.facts import FACTS
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.columns.headers import RoleSet
from firstcheck_index.reading.columns.roles import DIRECTORY_ROLES, FACT_ROLES, NEUTRAL_IN_DIRECTORY
from firstcheck_index.reading.columns.table import Table, examples, open_table
from firstcheck_index.reading.facts import facts_from
from firstcheck_index.reading.files.sources import Source
from firstcheck_index.reading.identity.ids import folded
from firstcheck_index.reading.identity.merging import Merger
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.rows.investors import facts_of
from firstcheck_index.reading.rows.reshaping import with_own_id

DIRECTORY = RoleSet(DIRECTORY_ROLES, NEUTRAL_IN_DIRECTORY)


def open_directory(source: Source, options: ReadOptions, ids: pl.Series) -> Table:
    """The sheet that says the most about investors. `ids` are those that it should know."""
    named = {role: header for role, header in options.columns.items() if role in DIRECTORY_ROLES}
    table = open_table(source, ReadOptions(named, encoding=options.encoding), DIRECTORY)
    table = with_own_id(table, "investor_id", ids)
    if not table.has("investor", "investor_id"):
        raise BadInput(table.lacks("investor"))
    if not table.has(*FACT_ROLES):
        raise BadInput(table.lacks("investor_type"))
    return table


def with_directory(events: Events, table: Table, merger: Merger) -> Events:
    """The events with the directory's facts. The table's notes say who was not matched."""
    investors, sheet = events.investors, table.sheet
    rows = _entries(table, merger)
    rows = rows.with_columns(position=pl.Series(_positions(rows, investors), dtype=pl.Int32))
    matched = rows.drop_nulls("position")
    if not matched.height:
        raise BadInput(f"{sheet.name} has none of the investors in the deals")

    unmatched = rows.filter(pl.col("position").is_null())
    missing = np.setdiff1d(np.arange(len(investors)), matched["position"].to_numpy())
    faults: dict[str, Sequence[str]] = {
        "rows that cannot be read": [f"line {line}" for line in sheet.broken],
        "rows that match no investor, or are ambiguous": unmatched["written"].to_list(),
        "investors without a row": [investors[position] for position in missing],
    }
    table.notes.extend(
        f"{sheet.name}: {what}: {examples(cases)}" for what, cases in faults.items() if cases
    )
    table.notes.extend(table.unused_notes())
    facts = facts_from(matched, len(investors), investors.facts)
    return replace(events, investors=Entities(investors.names, investors.ids, facts))


def _entries(table: Table, merger: Merger) -> pl.DataFrame:
    """Each row's `id`, its name as `written`, its facts, and the `investor` to look up.

    Rows that have the same name, but differ in their ids or facts, have no name to look up.
    """
    names, ids = table.values("investor", "investor"), table.values("investor_id")
    rows = pl.DataFrame({"investor": names, "id": ids, "written": names.fill_null(ids)})
    rows = rows.hstack(facts_of(table).get_columns())
    rows = rows.filter(~table.sheet.lines.is_in([*table.sheet.broken])).drop_nulls("written")
    said = [
        column
        for column in ("id", *(fact.column for fact in FACTS.values()))
        if column in rows.columns
    ]
    agree = pl.all_horizontal(pl.col(said).drop_nulls().n_unique().over("key") <= 1)
    rows = rows.with_columns(key=folded("investor"))
    rows = rows.with_columns(investor=pl.when(agree).then("investor"))
    # The ids stay as they are: where the deals have merged one away, the name finds its investor.
    return merger.merged(rows.with_columns(investor_id=pl.lit(None, pl.String)))


def _positions(rows: pl.DataFrame, investors: Entities) -> list[int | None]:
    """Each row's investor: the one with its id, or else the only one with its name."""
    by_id = [investors.by_id.get(own_id) for own_id in rows["id"]]
    named = (investors.spelled(name) if name else () for name in rows["investor"])
    by_name = [found[0] if len(found) == 1 else None for found in named]
    both = [pair for pair in zip(by_id, by_name, strict=True) if None not in pair]
    agree = [one == other for one, other in both]
    if 2 * sum(agree) < len(agree):  # Its ids are another system's, such as its own row numbers.
        return by_name

    # Where both files use the same ids, another id under the same name is another investor.
    has_id = rows["id"].is_not_null() & (rows["investor"] == rows["written"])
    keyed = any(position is not None for position in by_id)
    for row, position in enumerate(by_name):
        if by_id[row] is None and position is not None:
            namesake = has_id[row] and not investors.ids[position].startswith(DERIVED)
            by_id[row] = None if keyed and namesake else position
    return by_id
