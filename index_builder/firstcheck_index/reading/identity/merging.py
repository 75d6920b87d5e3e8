"""Putting names in the place of their aliases, in deals and in files about companies."""

from collections.abc import Sequence

import polars as pl

from firstcheck_index.attributes.definitions import REGION, attribute_named
from firstcheck_index.data.aliases import Aliases
from firstcheck_index.data.facts import CITY
from firstcheck_index.reading.identity.alias_file import Entry
from firstcheck_index.reading.identity.ids import folded
from firstcheck_index.vocabulary import name_key, plain_key

_ENTITIES = ("investor", "company")


class Merger:
    """Applies aliases to frames, and remembers which of them it has met."""

    def __init__(self, aliases: Aliases) -> None:
        self.aliases = aliases
        self._met: set[tuple[str, str]] = set()

    def merged(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows with names for aliases, in those columns of a clean frame that they have."""
        for kind in self.aliases.names:
            column = kind if kind in _ENTITIES else attribute_named(kind).role
            for name in {*rows.columns} & {column, CITY.column if kind == REGION.name else ""}:
                renames = self._renames(kind, rows[name])
                if kind in _ENTITIES:
                    rows = _merged_entities(rows, kind, renames)
                elif rows[name].dtype == pl.List:
                    rows = rows.with_columns(pl.col(name).list.eval(pl.element().replace(renames)))
                else:
                    rows = rows.with_columns(pl.col(name).replace(renames))
        return rows

    def unmet(self, entries: Sequence[Entry]) -> list[str]:
        """The aliases that no frame has had, other than the links of a chain."""
        renaming = (entry for entry in entries if plain_key(entry.name) != plain_key(entry.alias))
        known = self._met | {(entry.kind, plain_key(entry.name)) for entry in renaming}
        return [
            entry.alias for entry in entries if (entry.kind, plain_key(entry.alias)) not in known
        ]

    def _renames(self, kind: str, cells: pl.Series) -> dict[str, str]:
        """The name for each text that is an alias, or that is a name in any spelling."""
        names = self.aliases.names[kind]
        key = name_key if kind in _ENTITIES else plain_key
        spellings = {key(name): name for name in names.values()}
        texts = cells.explode(empty_as_null=False) if cells.dtype == pl.List else cells
        renames = {}
        for text in texts.drop_nulls().unique().to_list():
            parts = [text, *text.split(", ")] if kind == REGION.name else [text]
            if met := names.keys() & map(plain_key, parts):
                self._met.update((kind, alias) for alias in met)
                renames[text] = self.aliases.renamed(kind, text)
            elif spelling := spellings.get(key(text)):
                renames[text] = spelling
        return renames


def _merged_entities(rows: pl.DataFrame, role: str, renames: dict[str, str]) -> pl.DataFrame:
    """An alias takes the name's id. If only aliases have ids, they share their first.

    A name that has several ids is several entities, and an alias cannot tell which it is.
    """
    own_id, name = pl.col(f"{role}_id"), pl.col("merged")
    scheme = [column for column in rows.columns if column == f"{role}_scheme"]
    merged = pl.col(role).replace_strict(renames, default=None, return_dtype=pl.String)
    rows = rows.with_columns(merged=merged)
    if rows[f"{role}_id"].count():
        # Under one id, the other spellings follow.
        by_id = pl.when(own_id.is_not_null()).then(name.min().over(*scheme, own_id))
        names_id = pl.when(folded(role) == folded("merged")).then(own_id)
        rows = rows.with_columns(merged=name.fill_null(by_id), names_id=names_id)
        ids = pl.col("names_id").drop_nulls()
        single = name.is_not_null() & (ids.n_unique().over(*scheme, name) <= 1)
        shared = pl.coalesce(ids.min(), own_id.min()).over(*scheme, name)
        settled = pl.when(single).then(shared).otherwise(own_id)
        rows = rows.with_columns(settled.alias(f"{role}_id")).drop("names_id")
    return rows.with_columns(pl.coalesce(name, role).alias(role)).drop("merged")
