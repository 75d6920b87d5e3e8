"""Files with one company a row: the `--companies` file, and a cohort of startups."""

import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.events.reading.options import ReadOptions
from firstcheck_index.events.reading.reshaping import COMPANY_ROLES, with_own_id
from firstcheck_index.events.reading.sources import Source
from firstcheck_index.events.reading.table import Table, open_tables
from firstcheck_index.events.reading.traits import COMPANY_TRAITS, ROUND_TRAITS, traits_of
from firstcheck_index.events.split import Startup
from firstcheck_index.vocabulary import fold


def open_companies(source: Source, options: ReadOptions, ids: pl.Series | None = None) -> Table:
    """The sheet that says the most about companies. `ids` are those that it should know."""
    table = max(open_tables(source, options), key=lambda table: len(table.columns))
    table = with_own_id(table, "company_id", ids)
    if not table.has(*COMPANY_ROLES):
        raise BadInput(table.lacks("company"))
    if not table.has(*COMPANY_TRAITS, *ROUND_TRAITS):
        raise BadInput(table.lacks("tags"))
    return table


def add_traits(deals: pl.DataFrame, companies: Table) -> tuple[pl.DataFrame, int]:
    """Deals with their company's tags added and their gaps filled, and how many found no company.

    A deal is matched by id if it has one that the file knows, and otherwise by name, unless the
    file has that name under several ids.
    """
    traits = traits_of(companies).with_columns(
        id_key=_keys("company_id"), name_key=_keys("company")
    )
    deals = deals.with_columns(id_key=_keys("company_id"), name_key=_keys("company"))
    by_id = deals["id_key"].is_in(traits["id_key"].drop_nulls().implode()).fill_null(False)
    deals = deals.with_columns(
        key=pl.when(by_id).then("#" + pl.col("id_key")).otherwise("name_key")
    )
    unambiguous = pl.col("id_key").drop_nulls().n_unique().over("name_key") <= 1
    keyed = pl.concat(
        [
            traits.with_columns(key="#" + pl.col("id_key")),
            traits.filter(unambiguous).with_columns(key="name_key"),
        ]
    )
    single = ("company", "stage", "region")
    known = keyed.group_by("key").agg(pl.col("tags").list.explode(), pl.col(single).min())
    joined = deals.join(known, on="key", how="left", suffix="_known")
    unmatched = joined["tags_known"].null_count()
    if unmatched == deals.height:
        raise BadInput(f"{companies.sheet.name} has none of the companies in the deals")
    joined = joined.with_columns(
        *(pl.coalesce(column, f"{column}_known") for column in single),
        pl.col("tags").list.concat(pl.col("tags_known").fill_null([])),
    )
    return joined.select(deals.columns).drop("key", "id_key", "name_key"), unmatched


def _keys(column: str) -> pl.Expr:
    def folded(names: pl.Series) -> pl.Series:
        distinct = names.drop_nulls().unique()
        keys = pl.Series([fold(name) for name in distinct], dtype=pl.String)
        return names.replace_strict(distinct, keys, default=None, return_dtype=pl.String)

    return pl.col(column).map_batches(folded, pl.String)


def read_cohort(source: Source, options: ReadOptions) -> list[tuple[str, Startup]]:
    """The name and description of each startup in a file. Investors there have said yes."""
    table = open_companies(source, options)
    sheet = table.sheet
    for line, fault in sheet.broken.items():
        raise BadInput(f"{sheet.name} line {line} has {fault}; quote its lists")
    lists = [*table.lists("investor", "investor"), *table.lists("lead", "investor")]
    backers = [column["name"].to_list() for column in lists]
    cohort = []
    for at, (name, own_id, tags, stage, region) in enumerate(traits_of(table).rows()):
        committed = tuple(filter(None, (name for column in backers for name in column[at] or ())))
        startup = Startup(tuple(filter(None, tags)), stage or "", region or "", committed)
        if name or own_id or startup != Startup():
            cohort.append((name or own_id or f"line {sheet.lines[at]}", startup))
    if not cohort:
        raise BadInput(f"{sheet.name} has a header but no startups")
    return cohort
