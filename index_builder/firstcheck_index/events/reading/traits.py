"""What a row says about its company: tags, stage and region."""

import re

import polars as pl

from firstcheck_index.events.reading.table import Table, clean_values
from firstcheck_index.events.regions import region_of
from firstcheck_index.events.stages import DEFINITE_STAGES, canonical_stage

_PLACES = ("region", "state", "city", "country")
COMPANY_TRAITS = ("tags", *_PLACES)
"""The roles that describe a company, whichever round a row is about."""
ROUND_TRAITS = ("stage",)
# Crunchbase fills the state's place with "NA - South Africa" where it knows none.
_NO_STATE = re.compile(r"\bNA - [^,]*,?")


def traits_of(table: Table) -> pl.DataFrame:
    """The company in each row, and what the row says about it."""
    return pl.DataFrame(
        {
            "company": table.values("company", "company"),
            "company_id": table.values("company_id", "nothing"),
            "tags": _tags(table),
            "stage": _stage(table),
            "region": _region(table),
        }
    )


def _tags(table: Table) -> pl.Series:
    nothing = pl.repeat([], len(table), dtype=pl.List(pl.String), eager=True)
    tags, *more = [it["name"].fill_null([]) for it in table.lists("tags", "label")] or [nothing]
    return tags.list.concat(more) if more else tags


def _stage(table: Table) -> pl.Series:
    """The first definite stage in a row's columns: "venture" beside the code "A" is series A."""
    stages = [clean_values(cells, "label", canonical_stage) for cells in table.raw("stage")]
    definite = [pl.when(stage.is_in(DEFINITE_STAGES)).then(stage) for stage in stages]
    return pl.select(pl.coalesce(*definite, *stages)).to_series()


def _region(table: Table) -> pl.Series:
    """The region of the first of a row's places that is filled."""

    def read(place: str) -> str:
        return region_of(_NO_STATE.sub("", place))

    return pl.select(pl.coalesce(table.values(role, "label", read) for role in _PLACES)).to_series()
