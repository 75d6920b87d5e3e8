"""A cohort: a file with one startup a row, each of which wants a shortlist."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from firstcheck_index.attributes.columns import Role
from firstcheck_index.attributes.definitions import AMOUNT, BUILT_IN, OWN_ROLE
from firstcheck_index.data.facts import FILTERED
from firstcheck_index.errors import BadInput
from firstcheck_index.queries.startup import Startup
from firstcheck_index.reading.cells import contents
from firstcheck_index.reading.cells.dates import parse_dates
from firstcheck_index.reading.cells.names import tidy
from firstcheck_index.reading.columns.headers import RoleSet, key_of
from firstcheck_index.reading.columns.roles import NEUTRAL_IN_DEALS, ROLES
from firstcheck_index.reading.columns.table import Table
from firstcheck_index.reading.files.sources import Source
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.rows.attributes import attributes_of
from firstcheck_index.reading.rows.companies import open_companies
from firstcheck_index.reading.rows.reshaping import COMPANY_ROLES

# Each of these roles is the request's field of the same name, which is also one of its headers.
_LISTS = {
    "committed_investors": (
        "investor",
        "+committed|+commitment|+said yes|+confirmed investor|+existing investor|+current investor"
        "|+已确认投资方|+现有投资方",
    ),
    "competitors": ("company", "+competition|+rival|+competitor name|+竞争对手|+竞品"),
    "exclude_investors": (
        "investor",
        "+exclude|+excluded|+exclusion|+excluded investor|+investor to exclude|+avoid"
        "|+avoid investor|+investor to avoid|+do not contact|+blocked investor|+passed"
        "|+passed investor|+排除",
    ),
    "only_investors": ("investor", "+only|+only these|+only these investor|+target investor"),
    **{
        fact.filter: ("text", f"+{fact.name} of investor|+investor {fact.name} code")
        for fact in FILTERED
    },
    "exclude_investor_types": ("text", "+excluded investor type|+exclude type"),
    "ignored_tags": ("label", "+ignore tag"),
}
"""The kind of names in each list, and its other headers."""
_SWITCHES = {
    "in_sector": "in sector only|in my sector",
    "leads": "leads only|only leads|must lead|needs lead",
    "exclude_competitor_investors": "avoid competitor investor",
}
_BACKERS = ("committed_investors", "investor", "lead")
_ROLE_SET = RoleSet(
    {
        **{name: ROLES[name] for name in ("company", "company_id", "row_id", "investor", "lead")},
        **{
            name: role
            for attribute in BUILT_IN.values()
            for name, role in attribute.columns.items()
        },
        **{
            name: Role(f"+{name}|{headers}", "names", strict=True, numbered=True)
            for name, (_, headers) in _LISTS.items()
        },
        **{name: Role(f"{name}|{headers}", "flags") for name, headers in _SWITCHES.items()},
        "active_since": Role("active since"),
        "min_deals": Role("min deals|minimum deals"),
    },
    NEUTRAL_IN_DEALS,
    by_hand=True,
)
_LEFT_BLANK = r"(?i)^(\W*|n/?a|none( yet)?|no|nan|null|无|暂无)$"
"""Such a cell says that there is nothing. One such as "tbd" says that something is missing."""
_TOTAL = r"(?i)^\W*((grand|sub)\W?)?(total|sum|average|合计|总计|小计)s?(\W+\d.*|\W*)$"
"""As in "Grand total:" and "Total (12)"."""
_FIGURE = r"^\W*\d[\d.,%]*(\s.*)?$"
"""As in "12" and "12 startups", but not "3D printing"."""


class Member(NamedTuple):
    name: str
    id: str
    """Its own id in the file, if it has one."""
    startup: Startup
    fields: Mapping[str, Any] = {}
    """What else its row asks for, such as filters, by the request's fields."""
    unread: Sequence[str] = ()
    """A sentence for each of its cells that could not be read."""


def read_cohort(
    source: Source,
    options: ReadOptions,
    own: Sequence[str] = (),
    shared: bool = False,
    notes: list[str] | None = None,
) -> list[Member]:
    """The startups of a file. The columns and cells that go unused are added to `notes`.

    `own` names the index's own attributes, each of which is read from a column of that name. If the
    options are `shared` with the funding files, only those headers and the date order count.
    """
    if shared:
        named = {
            role: header for role, header in options.columns.items() if role.startswith(OWN_ROLE)
        }
        options = ReadOptions(named, date_order=options.date_order)
    options = replace(
        options, columns={**{OWN_ROLE + name: name for name in own}, **options.columns}
    )
    table = _with_leads_switch(open_companies(source, options, role_set=_ROLE_SET))
    sheet = table.sheet
    for line, fault in sheet.broken.items():
        raise BadInput(f"{sheet.name} line {line} has {fault}; quote its lists")

    rows = attributes_of(table).with_columns(**_requests(table))
    cohort, row_notes = [], []
    each_row = zip(sheet.lines, rows.to_dicts(), _unread(table, rows), _sums(table), strict=True)
    for line, row, unread, is_sum in each_row:
        if is_sum:
            row_notes.append(f"{sheet.name} line {line} was left out: it looks like a total")
            continue
        if given := {role: cell for role, cell in row.items() if cell not in (None, [])}:
            cohort.append(_member(given, options, line)._replace(unread=unread))
        row_notes += [f"{sheet.name} line {line}: {text}" for text in unread]
    if not cohort:
        raise BadInput(f"{sheet.name} has a header but no startups")
    if notes is not None:
        notes += [*table.unused_notes(), *table.notes, *row_notes]
    return cohort


def _with_leads_switch(table: Table) -> Table:
    """A column called "leads" may name investors, but one yes or no shows that it is the filter."""
    is_bare = key_of(table.header("lead")) == key_of("leads") and not table.has("leads")
    if not is_bare or not contents.yes_or_no(table.values("lead")).count():
        return table
    columns = {"leads" if role == "lead" else role: at for role, at in table.columns.items()}
    return replace(table, columns=columns)


def _requests(table: Table) -> dict[str, pl.Series]:
    """What each row says besides its attributes, by role. An unreadable cell gives nothing."""
    kinds = dict.fromkeys(_BACKERS, "investor") | {
        role: listing[0] for role, listing in _LISTS.items()
    }
    since = table.values("active_since")
    order, header = table.options.date_order, table.header("active_since")
    least = table.values("min_deals").str.extract(r"^(\d{1,9})(\.0*|\+)?$")
    return {
        **{role: table.names(role, kind) for role, kind in kinds.items()},
        **{role: contents.yes_or_no(table.values(role)) for role in _SWITCHES},
        "active_since": parse_dates(since, order, header, table.sheet.name).cast(pl.String),
        "min_deals": least.cast(pl.Int32),
    }


def _sums(table: Table) -> pl.Series:
    """Which rows add up others: besides a word such as "Total", they have figures and no name."""
    signs = []
    for role in table.columns.keys() - {*AMOUNT.columns, "row_id"}:
        pattern = _TOTAL if role in COMPANY_ROLES else f"{_TOTAL}|{_FIGURE}"
        signs += [tidy(cells).str.contains(pattern).fill_null(True) for cells in table.raw(role)]
    return pl.select(pl.all_horizontal(signs)).to_series()


def _member(row: Mapping[str, Any], options: ReadOptions, line: int) -> Member:
    texts = {
        attribute.name: row[attribute.role] if attribute.many else [row[attribute.role]]
        for attribute in options.attributes
        if attribute.role in row
    }
    committed = dict.fromkeys(name for role in _BACKERS for name in row.get(role, ()))
    startup = Startup(texts, tuple(committed), tuple(row.get("ignored_tags", ())))
    roles = {*_LISTS, *_SWITCHES, "active_since", "min_deals"} - {*_BACKERS, "ignored_tags"}
    own_id = row.get("company_id", "")
    name = row.get("company") or own_id or f"line {line}"
    return Member(name, own_id, startup, {role: row[role] for role in row if role in roles})


def _unread(table: Table, rows: pl.DataFrame) -> list[tuple[str, ...]]:
    """For each row, a sentence for each cell that says something, and gave nothing."""
    unread: list[tuple[str, ...]] = [()] * len(table)
    for role in filter(table.has, rows.columns):
        values = rows[role]
        empty = values.list.len() == 0 if values.dtype == pl.List else values.is_null()
        for header, cells in zip(table.headers(role), table.raw(role), strict=True):
            for at in (empty & ~cells.str.strip_chars().str.contains(_LEFT_BLANK)).arg_true():
                unread[at] += (f"could not read {cells[at][:60]!r} in the column {header!r}",)
    return unread
