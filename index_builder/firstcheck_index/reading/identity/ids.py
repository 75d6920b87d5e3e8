"""Who is who. Where there are ids, they decide, and a name without one joins its only id."""

import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.vocabulary import name_key


def folded(column: str) -> pl.Expr:
    """A column's names in the form in which they are compared."""

    def fold_all(names: pl.Series) -> pl.Series:
        distinct = names.drop_nulls().unique()
        keys = pl.Series([name_key(name) for name in distinct], dtype=pl.String)
        return names.replace_strict(distinct, keys, default=None, return_dtype=pl.String)

    return pl.col(column).map_batches(fold_all, pl.String)


def settle_ids(rows: pl.DataFrame, role: str) -> pl.DataFrame:
    """The rows with one id for each investor or company, or none where only a name is known.

    Ids are compared only within a *scheme*: among the files that have the same header for them,
    which the column `{role}_scheme` holds. A row without a name takes its id for one.
    """
    own_id, scheme = f"{role}_id", f"{role}_scheme"
    if not rows[own_id].count():
        return rows
    named = pl.coalesce(role, pl.col(role).min().over(scheme, own_id), own_id)
    rows = rows.with_columns(named.alias(role)).with_columns(key=folded(role))
    seen = rows.drop_nulls(own_id).group_by("key", "table", scheme=scheme, id=own_id).len()
    _refuse_reused_ids(seen, own_id)

    ids = _across_schemes(seen)
    spelled = seen.join(ids, on=["scheme", "id"]).unique(["key", "settled"])
    by_name = spelled.filter(pl.col("key").is_unique()).select("key", by_name="settled")
    rows = rows.join(ids, left_on=[scheme, own_id], right_on=["scheme", "id"], how="left")
    rows = rows.join(by_name, on="key", how="left")
    settled = pl.coalesce("settled", "by_name").alias(own_id)
    return rows.with_columns(settled).drop("key", "settled", "by_name")


def merged_ids(deals: pl.DataFrame) -> dict[str, dict[str, str]]:
    """As in `Aliases`: each of the files' ids that was replaced, with the one in its place."""
    merged = {}
    for role in ("company", "investor"):
        written, settled = pl.col(f"{role}_id_written"), pl.col(f"{role}_id")
        pairs = deals.filter(written != settled).select(written, settled).unique().sort(pl.all())
        if pairs.height:
            merged[f"{role} ids"] = dict(pairs.iter_rows())
    return merged


def _refuse_reused_ids(seen: pl.DataFrame, own_id: str) -> None:
    ids = seen.group_by("scheme", "id").agg(pl.col("table", "key").n_unique())
    shared = ids.filter(pl.col("table") > 1)
    if (shared["key"] > 1).sum() > max(shared.height / 2, 1):
        raise BadInput(
            f"the files use the same {shared['scheme'][0]!r} values for different names; to go by"
            f" names alone, give --column {own_id}="
        )


def _across_schemes(seen: pl.DataFrame) -> pl.DataFrame:
    """Each `scheme` and `id` with its `settled` id.

    A name that has one id in each of several schemes is one entity, and keeps the first scheme's.
    An id that an earlier scheme has too gets its own scheme in front.
    """
    ids = (
        seen.sort("scheme", "len", "key", descending=[False, True, False])
        .unique(["scheme", "id"], keep="first", maintain_order=True)
        .with_columns(
            distinct=pl.when(pl.col("id").is_first_distinct())
            .then("id")
            .otherwise(pl.format("{}:{}", "scheme", "id"))
        )
    )
    one_entity = pl.struct("scheme", "key").is_unique().all().over("key")
    settled = pl.when(one_entity).then(pl.first("distinct").over("key")).otherwise("distinct")
    return ids.select("scheme", "id", settled=settled)
