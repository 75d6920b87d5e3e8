"""From one table to its deals, with an account of the rows that gave none."""

from dataclasses import dataclass

import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.cells import contents
from firstcheck_index.reading.columns.roles import FACT_ROLES
from firstcheck_index.reading.columns.table import Table
from firstcheck_index.reading.rows.attributes import attributes_of
from firstcheck_index.reading.rows.investors import facts_of
from firstcheck_index.reading.rows.reshaping import BACKER_ROLES

_EXAMPLES = 3
_NO_INVESTOR, _NOT_DISCLOSED = "no investor", "investor not disclosed"


@dataclass(frozen=True)
class Skipped:
    """The rows of one sheet that were left out for one reason."""

    sheet: str
    reason: str
    count: int
    examples: list[tuple[int, str]]
    """Line number and text."""


def deals_of(table: Table) -> tuple[pl.DataFrame, list[Skipped]]:
    """One row for each investor in each usable row, and what was skipped."""
    written, dates = table.dates()
    rows = attributes_of(table).with_columns(date=dates)
    backers = _backers(table, rows)
    reasons = _reasons_to_skip(table, rows, backers, written)
    skipped = _account(table, reasons)

    backers = backers.filter(reasons.is_null().gather(backers["row"]))
    deals = rows[backers["row"]].hstack(backers.drop("row"))
    if table.has(*FACT_ROLES):
        # Beside several investors, nothing tells whose a type or a country is.
        alone = backers.select(pl.when(pl.col("investor").n_unique().over("row") == 1).then("row"))
        deals = deals.hstack([facts.gather(alone.to_series()) for facts in facts_of(table)])
    return deals.with_columns(
        company_scheme=pl.lit(table.header("company_id").casefold()),
        investor_scheme=pl.lit(table.header("investor_id").casefold()),
    ), skipped


def _backers(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """Each `row` with each `investor`, their `investor_id`, and whether they `led` the round."""
    sample = rows.head(200_000).select("company", "company_id", "date")
    shared_deals = 1 - sample.n_unique() / sample.height
    others = table.lists("investor", "investor", shared_deals)
    leads = table.lists("lead", "investor")
    ids = next((lists["name"] for lists in table.lists("investor_id", "text")), None)
    if ids is not None and not others and not leads:
        others = [pl.DataFrame({"name": ids, "led": ids.list.eval(pl.element().is_null())})]
    flagged = table.noting("lead_flag", contents.yes_or_no(table.values("lead_flag")))

    found = []
    for at, lists in enumerate([*others, *leads]):
        part = _exploded(lists, ids if at == 0 else None)
        led = pl.col("led") | flagged.fill_null(False).gather(part["row"]) | (at >= len(others))
        found.append(part.with_columns(led=led))
    backers = pl.concat(found)
    if len(found) > 1:
        # A lead is usually listed twice: once as the lead, and once with an id.
        same = ("row", "investor")
        own_id = pl.col("investor_id").fill_null(pl.col("investor_id").min().over(same))
        backers = backers.with_columns(own_id, pl.col("led").any().over(same))
    return backers


def _exploded(lists: pl.DataFrame, ids: pl.Series | None) -> pl.DataFrame:
    """A row for each name. An id counts where a row has as many ids as names."""
    rows = lists.rename({"name": "investor"}).with_row_index("row")
    if ids is None:
        rows = rows.explode("investor", "led").with_columns(investor_id=pl.lit(None, pl.String))
    else:
        paired = pl.when(ids.list.len() == lists["name"].list.len()).then(ids)
        unpaired = pl.col("investor").list.eval(pl.element().str.head(0))
        rows = rows.with_columns(investor_id=paired.otherwise(unpaired))
        rows = rows.explode("investor", "led", "investor_id")
    return rows.drop_nulls("investor").with_columns(pl.col("investor_id").replace("", None))


def _reasons_to_skip(
    table: Table, rows: pl.DataFrame, backers: pl.DataFrame, written_dates: pl.Series
) -> pl.Series:
    """For each row, the first reason not to use it, or null."""
    sheet = table.sheet
    first = next(table.columns[role][0] for role in BACKER_ROLES if table.has(role))
    cells = [column for role in BACKER_ROLES for column in table.raw(role)]
    backed = pl.repeat(False, len(table), eager=True).scatter(backers["row"], True)
    reasons: dict[str, pl.Series | pl.Expr] = {
        "repeated header": sheet.cells.to_series(first).str.strip_chars() == sheet.header[first],
        _NO_INVESTOR: pl.all_horizontal(column.is_null() for column in cells),
        _NOT_DISCLOSED: ~backed,
        "no company": rows["company"].is_null() & rows["company_id"].is_null(),
        "unreadable date": written_dates.is_not_null() & rows["date"].is_null(),
    }
    broken = sheet.lines.replace_strict(sheet.broken, default=None, return_dtype=pl.String)
    others = (pl.when(holds).then(pl.lit(reason)) for reason, holds in reasons.items())
    return pl.select(pl.coalesce(broken, *others)).to_series()


def _account(table: Table, reasons: pl.Series) -> list[Skipped]:
    """The skipped rows by reason. Stop if most of the rows that name investors are among them."""
    sheet = table.sheet
    rows = reasons.to_frame("reason").with_row_index("row").drop_nulls()
    skipped = []
    for (reason,), group in rows.group_by("reason", maintain_order=True):
        examples = [(sheet.lines[row], _shown(table, row)) for row in group["row"][:_EXAMPLES]]
        skipped.append(Skipped(sheet.name, str(reason), group.height, examples))

    faults = [skip for skip in skipped if skip.reason not in (_NO_INVESTOR, _NOT_DISCLOSED)]
    faulty = sum(skip.count for skip in faults if skip.reason != "repeated header")
    if faulty > reasons.null_count():
        worst = max(faults, key=lambda skip: skip.count)
        line, example = worst.examples[0]
        raise BadInput(
            f"{sheet.name}: {faulty:,} of {faulty + reasons.null_count():,} rows would be skipped,"
            f" mostly for '{worst.reason}' (line {line}: {example!r}); mend them, or check --column"
        )
    return skipped


def _shown(table: Table, row: int) -> str:
    return " ".join(", ".join(filter(None, table.sheet.cells.row(row)))[:1000].split())[:160]
