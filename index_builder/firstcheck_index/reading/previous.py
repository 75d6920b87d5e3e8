"""The shortlists of an earlier run, as firstcheck wrote them or a spreadsheet saved them again."""

from firstcheck_index.attributes.columns import Role
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.columns.headers import RoleSet
from firstcheck_index.reading.columns.table import open_tables
from firstcheck_index.reading.files.sources import Source
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.spreadsheets import unguarded

_STARTUP = ("startup_id", "startup")
_COLUMNS = RoleSet({name: Role(name) for name in (*_STARTUP, "investor_id")})


def read_previous(source: Source) -> dict[tuple[str, str], set[str]]:
    """The ids of each startup's investors, by a column that names the startup and its cell."""
    tables = open_tables(source, ReadOptions(), _COLUMNS)
    table = max(tables, key=lambda table: table.has("investor_id"))
    if not table.has("investor_id") or not table.has(*_STARTUP):
        raise BadInput(
            f"{table.sheet.name} needs the columns startup and investor_id, as an earlier run wrote"
        )
    for line, fault in table.sheet.broken.items():
        raise BadInput(f"{table.sheet.name} line {line} has {fault}")
    listed: dict[tuple[str, str], set[str]] = {}
    for column in _STARTUP:
        for startup, investor in zip(*table.raw(column), *table.raw("investor_id"), strict=True):
            if startup and investor:
                key = (column, unguarded(startup.strip()))
                listed.setdefault(key, set()).add(unguarded(investor.strip()))
    return listed
