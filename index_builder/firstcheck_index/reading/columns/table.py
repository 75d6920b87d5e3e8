"""One sheet, understood: its columns chosen, and each turned into clean values."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from firstcheck_index.attributes.definitions import OWN_ROLE
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.cells import contents
from firstcheck_index.reading.cells.dates import ORDERS, parse_dates
from firstcheck_index.reading.cells.lists import (
    BY_HAND,
    choose_separators,
    split_cells,
    with_separators,
)
from firstcheck_index.reading.cells.names import names_in
from firstcheck_index.reading.columns.choice import choose_columns, role_finder
from firstcheck_index.reading.columns.headers import FUNDING, RoleSet
from firstcheck_index.reading.files.sheets import GLIMPSE, Sheet
from firstcheck_index.reading.files.sources import Source, read_sheets
from firstcheck_index.reading.options import ReadOptions


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    columns: dict[str, list[int]]
    """The positions of each role's columns, best first."""
    options: ReadOptions
    role_set: RoleSet
    separators: dict[str, str] = field(default_factory=dict)
    """What each list column was split at, by header."""
    notes: list[str] = field(default_factory=list)
    """What the user should know about how it was read."""
    understood: dict[tuple[str, int], tuple[pl.Series, str]] = field(default_factory=dict)
    """By role and column: whether each cell gave a value, and the kind of its placeholders."""
    left_out: set[str] = field(default_factory=set)
    """The roles whose columns could not be read at all, as one of the notes says."""

    def __len__(self) -> int:
        return len(self.sheet.lines)

    def has(self, *roles: str) -> bool:
        """Whether any of the roles has a column."""
        return any(role in self.columns for role in roles)

    def header(self, role: str) -> str:
        return " + ".join(self.headers(role))

    def headers(self, role: str) -> list[str]:
        return [self.sheet.header[at] for at in self.columns.get(role, [])]

    def unused(self) -> dict[str, pl.Series]:
        """The first cells of each column without a role, by header."""
        used = {at for found in self.columns.values() for at in found}
        held = zip(self.sheet.header, self.sheet.cells.head(GLIMPSE), strict=True)
        return dict(pair for at, pair in enumerate(held) if at not in used) | self.sheet.glimpses

    def unused_notes(self) -> list[str]:
        """A note that names every column without a role, if there is one."""
        used = {role: found for role, found in self.columns.items() if role != "row_id"}
        headers = ", ".join(repr(header[:60]) for header in replace(self, columns=used).unused())
        return [f"{self.sheet.name}: these columns were not used: {headers}"] if headers else []

    def lacks(self, role: str) -> str:
        """What to tell the user when no column has a role."""
        spare = []
        for header, cells in list(self.unused().items())[:16]:
            meant = any(guess.role == role for guess in self.role_set.guesses_for(header))
            found = meant and contents.instead_of_names(contents.sample_of(cells))
            spare.append(repr(header[:40]) + (f", which holds {found}" if found else ""))
        among = f" (unused: {', '.join(spare[:15])}{', ...' * (len(spare) > 15)})" if spare else ""
        advice = f'name one with --column {role}="HEADER"'
        return f"{self.sheet.name} has no {role} column{among}; {advice}"

    def raw(self, role: str) -> list[pl.Series]:
        """The cells of each of a role's columns as they are, or one column of nulls."""
        found = [self.sheet.cells.to_series(at).rename(role) for at in self.columns.get(role, [])]
        return found or [pl.repeat(None, len(self), dtype=pl.String, eager=True).rename(role)]

    def values(self, role: str, kind: str = "text") -> pl.Series:
        """One value a row from a role's best column. See `clean_values`."""
        return self.noting(role, clean_values(self.raw(role)[0], kind), kind)

    def noting(self, role: str, values: pl.Series, kind: str = "label") -> pl.Series:
        """Gives the values that a role's cells came to, and notes which came to none."""
        for at in self.columns.get(role, []):
            self.understood[role, at] = (values.is_not_null(), kind)
        return values

    def lists(self, role: str, kind: str, shared_deals: float = 0) -> list[pl.DataFrame]:
        """For each of a role's columns, a frame with the list of each row's `name`s.

        For investors, a second list says whether each is marked as having `led`.
        """
        found = []
        for at in self.columns.get(role, []):
            header, cells = self.sheet.header[at], self.sheet.cells.to_series(at)
            separators = self._separators(role, header, cells, kind, shared_deals)
            shown = " ".join(name.strip() or name for name in separators)
            self.separators[header] = shown or "none"
            distinct = cells.drop_nulls().unique()
            lists = split_cells(distinct, separators, kind).group_by("cell").agg(pl.all())
            lists = lists.with_columns(cell=distinct.gather(lists["cell"]))
            rows = cells.to_frame("cell").join(lists, on="cell", how="left", maintain_order="left")
            found.append(rows.drop("cell"))
            has_name = rows["name"].list.drop_nulls().list.len() > 0
            self.understood[role, at] = (has_name.fill_null(False), kind)
        return found

    def names(self, role: str, kind: str) -> pl.Series:
        """Each row's list of the names in all of a role's columns."""
        found = [lists["name"].fill_null([]).list.drop_nulls() for lists in self.lists(role, kind)]
        first, *more = found or [pl.repeat([], len(self), dtype=pl.List(pl.String), eager=True)]
        return first.list.concat(more) if more else first

    def _separators(
        self, role: str, header: str, cells: pl.Series, kind: str, shared_deals: float
    ) -> list[str]:
        if given := self.options.separators.get("investor" if role == "lead" else role):
            return [] if given == "none" else [given]
        plural = header.casefold().removesuffix(" name").endswith(("s", "list"))
        chosen = choose_separators(cells, kind, plural, shared_deals)
        if role.startswith(OWN_ROLE):  # A value may be as in "Berlin, 2020/21".
            return with_separators(
                [separator for separator in chosen if separator not in (",", "/", " + ")],
                (";", "|"),
            )
        if role == "investor_id":  # An id may be a path or a URL.
            return [separator for separator in chosen if separator != "/"]
        return with_separators(chosen, BY_HAND) if self.role_set.by_hand else chosen

    def dates(self) -> tuple[pl.Series, pl.Series]:
        """Each row's date as written, and as read."""
        header, text = self.header("date"), self.values("date", "label")
        if self.has("year") and not text.count():
            year, month, day = (self.values(part, "label") for part in ("year", "month", "day"))
            # A month column may already hold the year, as in "2012-10".
            month = month.str.replace(r"\d{4}", "")
            parts = pl.DataFrame([year, month, day.set(month.is_null(), None)])
            joined = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)
            text = parts.select(pl.when(pl.col("year").is_not_null()).then(joined)).to_series()
            header = self.header("year")
        dates = parse_dates(text, self.options.date_order, header, self.sheet.name)
        return text, self.noting("date", dates)


def clean_values(cells: pl.Series, kind: str) -> pl.Series:
    """Each cell tidied, or null for a placeholder of its `kind`."""
    distinct = cells.drop_nulls().unique()
    clean = names_in(distinct, kind)
    if clean.equals(distinct):
        return cells
    return cells.replace_strict(distinct, clean, default=None, return_dtype=pl.String)


def examples(texts: Sequence[str]) -> str:
    """How many there are, and the first few, for a note.

    >>> examples(["a", "b", "c", "d"])
    "4 ('a', 'b', 'c', ...)"
    """
    first = ", ".join(repr(text[:60]) for text in texts[:3])
    return f"{len(texts):,} ({first}{', ...' * (len(texts) > 3)})"


def open_tables(source: Source, options: ReadOptions, role_set: RoleSet = FUNDING) -> list[Table]:
    """The sheets of a file or a frame, each with its columns chosen."""
    _check(options, [*role_set.roles])
    sheets = read_sheets(source, options.encoding, role_finder(options.columns, role_set))
    return [
        Table(
            sheet,
            choose_columns(sheet, options.columns, role_set),
            options,
            role_set,
            notes=[f"{sheet.name} {note}" for note in sheet.notes],
        )
        for sheet in sheets
    ]


def open_table(source: Source, options: ReadOptions, role_set: RoleSet) -> Table:
    """The sheet of a file or a frame that fills the most roles."""
    return max(open_tables(source, options, role_set), key=lambda table: len(table.columns))


def _check(options: ReadOptions, roles: list[str]) -> None:
    own = [
        attribute.role for attribute in options.attributes if attribute.role.startswith(OWN_ROLE)
    ]
    lists = [attribute.role for attribute in options.attributes if attribute.many]
    for flag, given, allowed in (
        ("--column", options.columns, (*roles, *(own or [f"{OWN_ROLE}NAME"]))),
        ("--unit", options.units, roles),
        ("--separator", options.separators, ("investor", *lists)),
        ("--date-order", [options.date_order] if options.date_order else [], ORDERS),
    ):
        for value in given:
            if value not in allowed:
                raise BadInput(f"{flag} takes {', '.join(allowed)}, not {value!r}")
