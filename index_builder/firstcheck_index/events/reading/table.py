"""One sheet, understood: its columns chosen, and each turned into clean values."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.events.reading.columns import (
    ROLES,
    choose_columns,
    header_score,
    missing_column,
)
from firstcheck_index.events.reading.dates import ORDERS, parse_dates
from firstcheck_index.events.reading.lists import choose_separator, split_cells
from firstcheck_index.events.reading.names import names_in
from firstcheck_index.events.reading.options import ReadOptions
from firstcheck_index.events.reading.sheets import Sheet, frame_sheet, read_sheets
from firstcheck_index.events.regions import region_of
from firstcheck_index.events.stages import canonical_stage


class PandasFrame(Protocol):
    def to_json(self, *args: Any, **kwargs: Any) -> Any: ...


Source: TypeAlias = str | os.PathLike[str] | pl.DataFrame | PandasFrame


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    columns: dict[str, list[int]]
    options: ReadOptions
    separators: dict[str, str] = field(default_factory=dict)
    """What each list column was split at, by header."""

    def header(self, role: str) -> str:
        return " + ".join(self.sheet.header[i].strip() for i in self.columns.get(role, []))

    def lacks(self, role: str) -> str:
        return missing_column(self.sheet, role, self.columns)

    def raw(self, role: str) -> pl.Series:
        """A role's cells as they are; all null if no column has it."""
        if role in self.columns:
            return self.sheet.cells.to_series(self.columns[role][0]).rename(role)
        return pl.repeat(None, self.sheet.cells.height, dtype=pl.String, eager=True).rename(role)

    def values(self, role: str, kind: str, read: Callable[[str], str] | None = None) -> pl.Series:
        """One value a row, or null for a placeholder. Each distinct cell is read once."""
        cells = self.raw(role)
        distinct = cells.drop_nulls().unique()
        clean = names_in(distinct, kind)
        if read:
            clean = pl.Series([text and read(text) for text in clean], dtype=pl.String)
            clean = names_in(clean, kind)
        if clean.equals(distinct):
            return cells
        return cells.replace_strict(distinct, clean, default=None, return_dtype=pl.String)

    def lists(self, role: str, kind: str, shared_deals: float = 0) -> Iterator[pl.Series]:
        """For each of a role's columns, the list of names in each row."""
        for column in self.columns.get(role, []):
            header, cells = self.sheet.header[column].strip(), self.sheet.cells.to_series(column)
            separator = self.options.separators.get("investor" if role == "lead" else role)
            plural = header.casefold().removesuffix(" name").endswith(("s", "list"))
            separator = separator or choose_separator(cells, plural, shared_deals)
            if role == "investor_id" and separator == "/":
                separator = "none"  # These ids are paths or URLs.
            self.separators[header] = separator
            distinct = cells.drop_nulls().unique()
            parts = split_cells(distinct, separator, kind)
            lists = parts.group_by("cell").agg("name")
            lists = lists.select("name", text=distinct.gather(lists["cell"]))
            rows = cells.to_frame("text").join(lists, on="text", how="left", maintain_order="left")
            yield rows["name"]

    def traits(self) -> pl.DataFrame:
        """The company in each row, and what the row says about it."""
        nothing = pl.repeat([], self.sheet.cells.height, dtype=pl.List(pl.String), eager=True)
        tags, *more = [found.fill_null([]) for found in self.lists("tags", "label")] or [nothing]
        return pl.DataFrame(
            {
                "company": self.values("company", "company"),
                "company_id": self.values("company_id", "nothing"),
                "tags": tags.list.concat(more) if more else tags,
                "stage": self.values("stage", "label", canonical_stage),
                "region": self.values("region", "label", region_of),
            }
        )

    def dates(self) -> tuple[pl.Series, pl.Series]:
        """Each row's date as written, and as read."""
        header, text = self.header("date"), self.values("date", "label")
        if "date" not in self.columns and "year" in self.columns:
            year, month, day = (self.values(part, "label") for part in ("year", "month", "day"))
            # A month column may already hold the year, as in "2012-10".
            month = month.str.replace(r"\d{4}", "")
            parts = pl.DataFrame([year, month, day.set(month.is_null(), None)])
            joined = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)
            text = parts.select(pl.when(pl.col("year").is_not_null()).then(joined)).to_series()
            header = self.header("year")
        return text, parse_dates(text, self.options.date_order, header, self.sheet.name)


def open_tables(source: Source, options: ReadOptions) -> list[Table]:
    """The sheets of a file or a frame, each with its columns chosen."""
    _check(options)
    sheets: Sequence[Sheet]
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        sheets = read_sheets(path, options.encoding, lambda r: header_score(r, options.columns))
    else:
        if not isinstance(source, pl.DataFrame):
            # Through JSON, which needs no pyarrow and turns NaN into null.
            records = source.to_json(orient="records", date_format="iso")
            source = pl.read_json(records.encode(), infer_schema_length=None)
        sheets = [frame_sheet(source, "the data frame", "data frame")]
    return [Table(sheet, choose_columns(sheet, options.columns), options) for sheet in sheets]


def _check(options: ReadOptions) -> None:
    for flag, given, allowed in (
        ("--column", options.columns, ROLES),
        ("--separator", options.separators, ("investor", "tags")),
        ("--date-order", [options.date_order] if options.date_order else [], ORDERS),
    ):
        for value in given:
            if value not in allowed:
                raise BadInput(f"{flag} takes {', '.join(allowed)}, not {value!r}")
