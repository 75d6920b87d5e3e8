"""Between a clean data frame and `Events`.

A clean frame has the columns of `SCHEMA`. Investor and company are never null; the rest may be.
"""

import numpy as np
import polars as pl

from firstcheck_index.arrays import Ints, binary, commonest, counts
from firstcheck_index.events.days import UNDATED
from firstcheck_index.events.table import Events
from firstcheck_index.vocabulary import Vocabulary, fold

SCHEMA = pl.Schema(
    {
        "investor": pl.String(),
        "company": pl.String(),
        "tags": pl.List(pl.String),
        "date": pl.Date(),
        "stage": pl.String(),
        "region": pl.String(),
    }
)


def from_frame(frame: pl.DataFrame) -> Events:
    """Merge the spellings of each name, and the rows of each (investor, company, day)."""
    investors, investor = _encode(frame["investor"])
    companies, company = _encode(frame["company"])
    stages, stage = _encode(frame["stage"])
    regions, region = _encode(frame["region"])
    links = frame.select("tags").with_row_index().explode("tags", empty_as_null=False).drop_nulls()
    tags, tag = _encode(links["tags"])
    day = frame["date"].cast(pl.Int32).fill_null(UNDATED).to_numpy()
    if frame["date"].has_nulls():
        # An undated copy of a dated deal is that deal, not one more.
        rows = pl.DataFrame({"investor": investor, "company": company, "date": frame["date"]})
        dates = pl.col("date").fill_null(pl.col("date").max().over("investor", "company"))
        day = rows.select(dates.cast(pl.Int32).fill_null(UNDATED)).to_series().to_numpy()

    deal = np.unique(company.astype(np.int64) << 32 | (day - UNDATED), return_inverse=True)[1]
    _, first, event = np.unique(deal << 32 | investor, return_index=True, return_inverse=True)
    return Events(
        *(investors, companies, tags, stages, regions),
        investor=investor[first],
        company=company[first],
        day=day[first],
        stage=commonest(event, stage, len(first)),
        region=commonest(event, region, len(first)),
        tagged=binary(counts(event[links["index"].to_numpy()], tag, (len(first), len(tags)))),
    ).in_order()


def to_frame(events: Events) -> pl.DataFrame:
    """One row per event."""

    def named(vocabulary: Vocabulary, positions: Ints) -> pl.Series:
        return pl.Series([*vocabulary.names, None], dtype=pl.String).gather(positions)

    ends = events.tagged.indptr
    tags = named(events.tags, events.tagged.indices).to_list()
    columns = {
        "investor": named(events.investors, events.investor),
        "company": named(events.companies, events.company),
        "tags": [tags[ends[i] : ends[i + 1]] for i in range(len(events))],
        "date": pl.Series(events.day).replace(UNDATED, None).cast(pl.Date),
        "stage": named(events.stages, events.stage),
        "region": named(events.regions, events.region),
    }
    return pl.DataFrame(columns, SCHEMA)


def _encode(column: pl.Series) -> tuple[Vocabulary, Ints]:
    """The commonest spelling of each name, alphabetically, and each cell's position there."""
    spellings = column.rename("name").drop_nulls().value_counts()
    keys = pl.Series([fold(name) for name in spellings["name"].to_list()], dtype=pl.String)
    spellings = spellings.with_columns(position=keys.rank("dense").cast(pl.Int32) - 1)
    spellings = spellings.sort("position", "count", "name", descending=[False, True, False])
    shown = spellings.filter(pl.col("position").is_first_distinct())["name"]
    cells = column.to_frame("name").join(spellings, on="name", how="left", maintain_order="left")
    return Vocabulary(shown.to_list()), cells["position"].fill_null(-1).to_numpy()
