"""The `--aliases` file: a `kind`, an `alias` and a `name` in each row."""

from collections.abc import Iterator
from typing import NamedTuple

from firstcheck_index.attributes.columns import Column, Role
from firstcheck_index.attributes.definitions import BUILT_IN, OWN_ROLE, REGION, STAGE, TAG
from firstcheck_index.data.aliases import Aliases
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.cells.names import tidy
from firstcheck_index.reading.columns.headers import RoleSet
from firstcheck_index.reading.columns.table import Table, open_table
from firstcheck_index.reading.files.sources import Source
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.vocabulary import plain_key

COLUMNS = ("kind", "alias", "name")
_ROLE_SET = RoleSet({role: Role(role) for role in COLUMNS})
_KINDS = ("investor", "company", TAG.name, STAGE.name, REGION.name)
_OTHER_WORDS = {TAG.role: TAG.name} | dict.fromkeys(("place", *REGION.columns), REGION.name)


class Entry(NamedTuple):
    line: int
    kind: str
    alias: str
    name: str


class AliasFile(NamedTuple):
    table: Table
    entries: list[Entry]
    aliases: Aliases


def read_aliases(source: Source, options: ReadOptions) -> AliasFile:
    """Every alias with the name at the end of its chain. `options` name the own attributes."""
    # The funding files' flags do not apply: this file comes from a person, not from their export.
    table = open_table(source, ReadOptions(), _ROLE_SET)
    if len(table.columns) < len(COLUMNS):
        raise BadInput(f"{table.sheet.name} needs the columns {', '.join(COLUMNS)}")
    own = [attribute.name for attribute in options.attributes if attribute.name not in BUILT_IN]
    entries = list(_entries(table, [*_KINDS, *own]))

    by_key: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        first = by_key.setdefault((entry.kind, plain_key(entry.alias)), entry)
        if plain_key(first.name) != plain_key(entry.name):
            raise BadInput(
                f"{table.sheet.name} line {entry.line}: {entry.alias!r} is already an alias of"
                f" {first.name!r}, in line {first.line}; keep one of them"
            )
    names: dict[str, dict[str, str]] = {}
    for (kind, key), entry in sorted(by_key.items()):
        names.setdefault(kind, {})[key] = _final_name(entry, by_key, table.sheet.name)
    return AliasFile(table, entries, Aliases(names))


def _entries(table: Table, kinds: list[str]) -> Iterator[Entry]:
    sheet = table.sheet
    cells = (tidy(table.raw(role)[0]).fill_null("") for role in COLUMNS)
    for line, written, alias, name in zip(sheet.lines, *cells, strict=True):
        where = f"{sheet.name} line {line}"
        kind = written.lower().removeprefix(OWN_ROLE)
        kind = kind if kind in kinds else _OTHER_WORDS.get(kind, kind)
        if line in sheet.broken:
            raise BadInput(f"{where} has {sheet.broken[line]}; quote names that have a comma")
        if kind not in kinds:
            raise BadInput(f"{where}: the kind is one of {', '.join(kinds)}, not {written[:40]!r}")
        if not plain_key(alias) or not plain_key(name):
            raise BadInput(f"{where} needs both an alias and a name")
        yield Entry(line, kind, alias, _as_in_files(kind, name))


def _as_in_files(kind: str, name: str) -> str:
    """A name as it would be read from a cell: "Series A" is series-a."""
    attribute = BUILT_IN.get(kind)
    if not attribute or not attribute.read:
        return name
    cells = dict.fromkeys(attribute.columns, "") | {attribute.role: name}
    return (
        attribute.read({role: [Column("", "", [cell])] for role, cell in cells.items()})[0] or name
    )


def _final_name(entry: Entry, by_key: dict[tuple[str, str], Entry], file: str) -> str:
    """A row whose two sides differ only in punctuation chooses a spelling, and ends a chain."""
    seen = {entry}
    while (following := by_key.get((entry.kind, plain_key(entry.name)), entry)) is not entry:
        if following in seen:
            raise BadInput(
                f"{file} line {entry.line}: {entry.alias!r} and {entry.name!r} are aliases of each"
                " other; remove one row of the cycle"
            )
        seen.add(entry := following)
    return entry.name
