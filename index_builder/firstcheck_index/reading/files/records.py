"""JSON and JSON Lines: records in a list, under keys, or one after another."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.files.sheets import (
    GLIMPSE,
    RoleOf,
    Sheet,
    as_text,
    check_rows,
    sheet_of_rows,
)

type Record = dict[str, Any]
_SPACE = re.compile(r"\s*")
_MAX_GLIMPSES = 1000
_BACKERS = {"investor", "lead"}


def read_json(name: str, text: str, role_of: RoleOf) -> list[Sheet]:
    """A sheet for each kind of record in a document, or one for a document a line."""
    try:
        first, *more = _documents(name, text)
        if more:
            lines = [_flat(record) for record in (first, *more) if isinstance(record, dict)]
            return [_sheet(name, "JSON Lines", lines, role_of)]
        kinds = _by_kind(_record_lists(first, "", role_of), role_of) or {"": []}
    except RecursionError:
        raise BadInput(f"{name} is nested too deeply to be a table") from None
    return [
        _sheet(f"{name} [{key}]" if len(kinds) > 1 else name, "JSON", records, role_of)
        for key, records in kinds.items()
    ]


def _documents(name: str, text: str) -> Iterator[Any]:
    decoder, end, count = json.JSONDecoder(), 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        document, end = decoder.raw_decode(text, space.end())
        check_rows(name, count := count + 1)
        yield document


def _flat(record: Record, prefix: str = "") -> Record:
    """A nested field gets a header such as "company.name"."""
    if not prefix and dict not in map(type, record.values()):
        return record
    flat: Record = {}
    for key, value in record.items():
        header = prefix + key
        flat |= _flat(value, f"{header}.") if isinstance(value, dict) else {header: value}
    return flat


def _record_lists(value: Any, key: str, role_of: RoleOf) -> Iterator[tuple[str, list[Record]]]:
    """Each list of records, or lone record, with the key that it stands under.

    The key also becomes a field, "(key)", since it may be all that names the company.
    """
    if isinstance(value, dict) and _is_by_column(value, role_of):
        value = _by_row(value)
    if isinstance(value, dict) and not _is_record(value, role_of):
        for inner_key, inner in value.items():
            yield from _record_lists(inner, inner_key, role_of)
        return
    items = value if isinstance(value, list) else [value]
    if records := [_flat(item) for item in items if isinstance(item, dict)]:
        yield key, [record | {"(key)": key} for record in records] if key else records


def _is_by_column(value: Record, role_of: RoleOf) -> bool:
    """Whether an object holds a column under each key, as pandas writes a frame."""
    kinds = {
        (type(column), len(column)) if isinstance(column, list | dict) else None
        for column in value.values()
    }
    if len(kinds) > 1 or None in kinds or sum(map(bool, map(role_of, value))) < 2:
        return False
    cells = chain.from_iterable(
        column.items() if isinstance(column, dict) else enumerate(column)
        for column in value.values()
    )
    return all(str(row).isdigit() and not isinstance(cell, dict) for row, cell in cells)


def _by_row(columns: Record) -> list[Record]:
    cells = (column.values() if isinstance(column, dict) else column for column in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def _is_record(value: Record, role_of: RoleOf) -> bool:
    """An object is a record if it has values with a role, unless it wraps deals of its own."""
    if not any(isinstance(field, str | int) and role_of(key) for key, field in value.items()):
        return False
    others = {key: field for key, field in value.items() if isinstance(field, list | dict)}
    others = {key: field for key, field in others.items() if role_of(key) not in _BACKERS}
    wrapped = (records for _, records in _record_lists(others, "", role_of))
    return not any(_BACKERS & {*map(role_of, records[0])} for records in wrapped)


def _known(records: list[Record], role_of: RoleOf) -> set[str]:
    return set(filter(role_of, set(chain.from_iterable(records))))


def _by_kind(lists: Iterator[tuple[str, list[Record]]], role_of: RoleOf) -> dict[str, list[Record]]:
    """Lists that share most of their known fields are one table, under the first one's key."""
    kinds: dict[str, list[Record]] = {}
    fields: dict[str, set[str]] = {}
    for key, records in lists:
        ours = _known(records, role_of)
        alike = (k for k, theirs in fields.items() if 2 * len(ours & theirs) >= len(ours | theirs))
        kind = next(alike, key)
        fields.setdefault(kind, ours)
        kinds.setdefault(kind, []).extend(records)
    return {key: records for key, records in kinds.items() if len(fields[key]) > 1} or kinds


def _sheet(name: str, format: str, records: list[Record], role_of: RoleOf) -> Sheet:
    check_rows(name, len(records))
    early = list(dict.fromkeys(chain.from_iterable(records[:GLIMPSE])))[:_MAX_GLIMPSES]
    known = filter(role_of, dict.fromkeys(chain.from_iterable(records)))
    header = list(dict.fromkeys([*early, *known]))
    rows = ([*map(as_text, map(record.get, header))] for record in records)
    return sheet_of_rows(name, format, header, enumerate(rows, start=1), role_of)
