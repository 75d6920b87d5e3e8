"""Where there are ids, they decide who is who. Afterwards a name alone does."""

import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.vocabulary import fold


def name_by_id(rows: pl.DataFrame, role: str) -> pl.DataFrame:
    """Give each id its commonest name. Of several ids with one name, the busiest keeps it as it
    is, and the others get "Name [id]".

    Ids are compared only among files that have the same header for them, `{role}_ids`. A row
    without an id keeps its name.
    """
    own_id, scheme = f"{role}_id", f"{role}_ids"
    if rows[own_id].null_count() == rows.height:
        return rows
    seen = rows.drop_nulls([role, own_id]).group_by(scheme, own_id, role, "table").len()
    seen = seen.with_columns(
        key=pl.Series([fold(n) for n in seen[role].to_list()], dtype=pl.String)
    )
    ids = seen.group_by(scheme, own_id).agg(pl.col("table", "key").n_unique())
    shared = ids.filter(pl.col("table") > 1)
    if (shared["key"] > 1).sum() > max(shared.height / 2, 1):
        raise BadInput(
            f"the files use the same {shared[scheme][0]!r} values for different names; to go by"
            f" names alone, give --column {own_id}="
        )
    names = (
        seen.group_by(scheme, own_id, role, "key")
        .agg(pl.col("len").sum())
        .sort("len", role, own_id, descending=[True, False, False])
        .unique([scheme, own_id], keep="first", maintain_order=True)
    )
    busiest = pl.struct(scheme, "key").is_first_distinct()
    shown = pl.when(busiest).then(role).otherwise(pl.format("{} [{}]", role, own_id))
    rows = rows.join(names.select(scheme, own_id, shown=shown), on=[scheme, own_id], how="left")
    return rows.with_columns(pl.coalesce("shown", role).alias(role)).drop("shown")
