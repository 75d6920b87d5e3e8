"""Companies that share nothing but a name, and have no id to tell them apart."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from firstcheck_index.attributes.definitions import REGION, TAG
from firstcheck_index.data.entities import derived_id
from firstcheck_index.reading.identity.ids import folded
from firstcheck_index.vocabulary import fold, name_key

_USUAL_CONFLICTS = 0.005
"""Where more of a file's companies than this contradict themselves, it was typed loosely."""
_MAX_PLACES = 20
"""A name with more is a placeholder."""


@dataclass
class _Company:
    """What some rows with one name say."""

    rows: list[tuple[int, str]]
    """Their tables and places, earliest first."""
    marks: set[tuple[str, object]]
    """Their investors, tags and places. Rows that share one are the same company."""


def tell_namesakes_apart(deals: pl.DataFrame, merged: Iterable[str]) -> pl.DataFrame:
    """Give ids to companies of one name that differ in place, in tags and in investors.

    The `merged` names are left alone, since a person has said that each is one company.
    """
    name = folded("company")
    unsettled = pl.col("company_id").is_null() & ~pl.col("company").is_in([*merged])
    deals = deals.with_columns(name=pl.when(unsettled).then(name))
    located = deals.lazy().drop_nulls(["name", REGION.role])
    described = located.filter(pl.col(TAG.role).list.len() > 0)
    places = pl.col(REGION.role).n_unique().over("name")
    tags = pl.col(TAG.role).list.explode().drop_nulls()
    suspects = (
        described.filter(places.is_between(2, _MAX_PLACES))
        .group_by("name", "table", place=REGION.role)
        .agg(pl.min("date", "company"), "investor", tags=tags)
        .sort("date", "place")
        .collect()
    )
    by_name = [group.to_dicts() for _, group in suspects.group_by("name")]
    loose = _loosely_typed(by_name, deals) if by_name else set()
    found = []
    for groups in by_name:
        if len(companies := _companies(groups, loose)) > 1:
            for company in companies:
                _, first_place = company.rows[0]
                own_id = f"{derived_id(groups[0]['company'])}@{fold(first_place)}"
                found += [(groups[0]["name"], *row, own_id) for row in company.rows]
    return _with_ids(deals, found).drop("name")


def _companies(groups: list[dict[str, Any]], loose: set[int]) -> list[_Company]:
    companies: list[_Company] = []
    for group in groups:
        parts = group["place"].split(", ")
        marks: set[tuple[str, object]] = {
            *(("investor", name_key(name)) for name in group["investor"]),
            *(("tag", fold(tag)) for tag in group["tags"]),
            *(("place", fold(part)) for part in parts[:-1] or parts),  # A country is too wide.
            *(("table", table) for table in loose & {group["table"]}),
        }
        same = [company for company in companies if not company.marks.isdisjoint(marks)]
        rows = [
            *(row for company in same for row in company.rows),
            (group["table"], group["place"]),
        ]
        companies = [company for company in companies if company not in same]
        companies.append(_Company(rows, marks.union(*(company.marks for company in same))))
    return companies


def _loosely_typed(by_name: list[list[dict[str, Any]]], deals: pl.DataFrame) -> set[int]:
    """The tables in which a conflict is too common to mean another company."""
    conflicts = Counter(
        table
        for groups in by_name
        for table in {group["table"] for group in groups}
        if len(_companies([group for group in groups if group["table"] == table], set())) > 1
    )
    sizes = dict(deals.group_by("table").agg(pl.col("name").n_unique()).rows())
    return {
        table
        for table, count in conflicts.items()
        if count > max(2, _USUAL_CONFLICTS * sizes[table])
    }


def _with_ids(deals: pl.DataFrame, found: list[tuple[str, int, str, str]]) -> pl.DataFrame:
    """A row that lacks a place or tags goes with its table's only company of that name."""
    if not found:
        return deals
    keys = ["name", "table", REGION.role]
    ids = pl.DataFrame(found, {**deals.select(keys).schema, "id": pl.String}, orient="row")
    only = ids.unique(["name", "table", "id"]).filter(pl.struct("name", "table").is_unique())
    deals = deals.join(ids, on=keys, how="left")
    deals = deals.join(only.drop(REGION.role), on=["name", "table"], how="left")
    return deals.with_columns(pl.coalesce("company_id", "id", "id_right")).drop("id", "id_right")
