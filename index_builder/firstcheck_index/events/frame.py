"""From a clean data frame to `Events`.

A clean frame has the columns of `SCHEMA`. Investor and company are never null; the rest may be.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from firstcheck_index.arrays import Ints, binary, commonest, counts
from firstcheck_index.events.days import UNDATED
from firstcheck_index.events.table import Events, event_order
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
    links = frame.select("tags").with_row_index().explode("tags", empty_as_null=False).drop_nulls()
    columns = [*frame.select("company", "investor", "stage", "region"), links["tags"]]
    with ThreadPoolExecutor() as pool:  # Polars hashes one column while Python folds another.
        names, codes = zip(*pool.map(_encode, columns), strict=True)
    companies, investors, stages, regions, tags = names
    company, investor, stage, region, tag = codes
    day = frame["date"].cast(pl.Int32).fill_null(UNDATED).to_numpy()
    if frame["date"].has_nulls():
        # An undated copy of a dated deal is that deal, not one more.
        rows = pl.DataFrame({"investor": investor, "company": company, "date": frame["date"]})
        dates = pl.col("date").fill_null(pl.col("date").max().over("investor", "company"))
        day = rows.select(dates.cast(pl.Int32).fill_null(UNDATED)).to_series().to_numpy()

    order = event_order(day, company, investor)
    opens = np.diff(np.stack([day, company, investor])[:, order], prepend=-1).any(axis=0)
    first, event = order[opens], np.empty_like(order)
    event[order] = opens.cumsum() - 1
    return Events(
        *(investors, companies, tags, stages, regions),
        investor=investor[first],
        company=company[first],
        day=day[first],
        stage=commonest(event, stage, len(first)),
        region=commonest(event, region, len(first)),
        tagged=binary(counts(event[links["index"].to_numpy()], tag, (len(first), len(tags)))),
    ).in_order()


def _encode(column: pl.Series) -> tuple[Vocabulary, Ints]:
    """The commonest spelling of each name, alphabetically, and each cell's position there."""
    cells = column.to_frame("name")
    spellings = column.drop_nulls().unique().to_frame("name").with_row_index("at", offset=1)
    spelling = cells.join(spellings, on="name", how="left", maintain_order="left")["at"]
    spelled = spelling.fill_null(0).to_numpy()
    keys = pl.Series([fold(name) for name in spellings["name"].to_list()], dtype=pl.String)
    spellings = spellings.with_columns(
        position=keys.rank("dense").cast(pl.Int32) - 1, count=np.bincount(spelled)[1:]
    )
    ranked = spellings.sort("position", "count", "name", descending=[False, True, False])
    shown = ranked.filter(pl.col("position").is_first_distinct())["name"]
    return Vocabulary(shown.to_list()), np.insert(spellings["position"].to_numpy(), 0, -1)[spelled]
