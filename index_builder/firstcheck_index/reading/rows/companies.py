"""Files with one company a row, such as the `--companies` file."""

import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.columns.headers import FUNDING, RoleSet
from firstcheck_index.reading.columns.table import Table, open_table
from firstcheck_index.reading.files.sources import Source
from firstcheck_index.reading.identity.ids import folded
from firstcheck_index.reading.identity.merging import Merger
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.rows.attributes import attributes_of
from firstcheck_index.reading.rows.reshaping import COMPANY_ROLES, with_own_id


def open_companies(
    source: Source, options: ReadOptions, ids: pl.Series | None = None, role_set: RoleSet = FUNDING
) -> Table:
    """The sheet that says the most about companies. `ids` are those that it should know."""
    table = with_own_id(open_table(source, options, role_set), "company_id", ids)
    if not table.has(*COMPANY_ROLES):
        raise BadInput(table.lacks("company"))
    if not table.has(*(role for attribute in options.attributes for role in attribute.columns)):
        raise BadInput(table.lacks("tags"))
    return table


def add_attributes(deals: pl.DataFrame, companies: Table, merger: Merger) -> pl.DataFrame:
    """Deals with what is known of their company added. A note counts those that found no company.

    A deal is matched by id if it has one that the file knows, and otherwise by name, unless the
    file has that name under several ids.
    """
    keys = {"id_key": folded("company_id"), "name_key": folded("company")}
    described = merger.merged(attributes_of(companies)).with_columns(**keys)
    deals = deals.with_columns(**keys)
    by_id = deals["id_key"].is_in(described["id_key"].drop_nulls().implode()).fill_null(False)
    marked_id = "#" + pl.col("id_key")  # So that no id is taken for a name.
    deals = deals.with_columns(key=pl.when(by_id).then(marked_id).otherwise("name_key"))
    unambiguous = pl.col("id_key").drop_nulls().n_unique().over("name_key") <= 1
    named = described.filter(unambiguous).with_columns(key="name_key")
    keyed = pl.concat([described.with_columns(key=marked_id), named])
    lists = [attribute.role for attribute in companies.options.attributes if attribute.many]
    single = [
        "company",
        *(attribute.role for attribute in companies.options.attributes if not attribute.many),
    ]
    known = keyed.group_by("key").agg(
        pl.col(lists).list.explode(), pl.col(single).min(), found=True
    )
    joined = deals.join(known, on="key", how="left", suffix="_known", maintain_order="left")
    unmatched = joined["found"].null_count()
    if unmatched == deals.height:
        raise BadInput(f"{companies.sheet.name} has none of the companies in the deals")
    if unmatched:
        companies.notes.append(f"{unmatched:,} deals have no company in {companies.sheet.name}")
    joined = joined.with_columns(
        *(pl.coalesce(role, f"{role}_known") for role in single),
        *(pl.col(role).list.concat(pl.col(f"{role}_known").fill_null([])) for role in lists),
    )
    return joined.select(deals.columns).drop("key", *keys)
