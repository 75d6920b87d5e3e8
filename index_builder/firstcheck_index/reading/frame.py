"""From a clean data frame to `Events`.

A clean frame has a row for each investor in each deal. `investor` and `company` are names and never
null. `date` is a date. It may have `investor_id`, `company_id`, a Boolean `led`, and for each
attribute a column of texts, or of lists of texts, under the attribute's role. Columns such as
`investor.type` hold the investor's `FACTS`.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from firstcheck_index.arrays import Ints, counts
from firstcheck_index.attributes.attribute import Attribute
from firstcheck_index.attributes.data import AttributeData
from firstcheck_index.attributes.definitions import AMOUNT, BUILT_IN, STAGE, attributes_among
from firstcheck_index.data.days import UNDATED
from firstcheck_index.data.entities import Entities, derived_id
from firstcheck_index.data.events import Events, event_order
from firstcheck_index.reading.facts import facts_from
from firstcheck_index.vocabulary import plain_key, unaccented


def from_frame(frame: pl.DataFrame) -> Events:
    """Merge the spellings of each name, and the rows of each (investor, company, day)."""
    with ThreadPoolExecutor() as pool:  # Polars hashes one column while Python folds another.
        (investors, investor), (companies, company) = pool.map(
            lambda role: _entities(frame[role], _column(frame, f"{role}_id"), derived_id),
            ("investor", "company"),
        )
        day = _days(frame, investor, company)
        order = event_order(day, company, investor)
        opens = np.diff(np.stack([day, company, investor])[:, order], prepend=-1).any(axis=0)
        first, event = order[opens], np.empty_like(order)
        event[order] = opens.cumsum() - 1
        attributes = pool.map(
            lambda attribute: _attribute_data(attribute, _cells(frame, attribute), event),
            attributes_among(frame.columns),
        )
        by_name = {data.attribute.name: data for data in attributes}
    facts = facts_from(frame.with_columns(position=investor), len(investors))
    investors = Entities(investors.names, investors.ids, facts)
    led = np.bincount(event, _column(frame, "led").cast(pl.Int8).fill_null(0).to_numpy()) > 0
    events = Events(investors, companies, investor[first], company[first], day[first], by_name, led)
    return events.in_order()


def _column(frame: pl.DataFrame, name: str) -> pl.Series:
    absent = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
    return frame.get_column(name, default=absent)


def _cells(frame: pl.DataFrame, attribute: Attribute) -> pl.Series:
    """An attribute's column. It is blank if the one that it stands in for has any text."""
    if attribute.instead_of:
        usual = _column(frame, BUILT_IN[attribute.instead_of].role)
        if (usual.explode() if usual.dtype == pl.List else usual).count():
            return _column(frame, "")
    return _column(frame, attribute.role)


def _days(frame: pl.DataFrame, investor: Ints, company: Ints) -> Ints:
    """An undated copy of a dated deal is that deal. With another stage or amount, it is no copy."""
    dates = frame["date"]
    if 0 < dates.null_count() < len(dates):
        of_round = {role: _column(frame, role) for role in (STAGE.role, AMOUNT.role)}
        rows = pl.DataFrame({"investor": investor, "company": company, "date": dates, **of_round})
        undated = rows.with_row_index("row").filter(pl.col("date").is_null()).drop("date")
        pairs = undated.join(rows.drop_nulls("date"), on=["investor", "company"])
        agree = ((pl.col(role) == pl.col(f"{role}_right")).fill_null(True) for role in of_round)
        copies = pairs.filter(agree).group_by("row").agg(pl.max("date"))
        dates = dates.clone().scatter(copies["row"], copies["date"])
    return dates.cast(pl.Int32).fill_null(UNDATED).to_numpy()


def _attribute_data(attribute: Attribute, cells: pl.Series, event: Ints) -> AttributeData:
    rows = cells.to_frame("text").with_row_index("row")
    if cells.dtype == pl.List:
        rows = rows.explode("text", empty_as_null=False)
    rows = rows.drop_nulls()
    texts, text = _entities(rows["text"].cast(pl.String), _column(rows, "id"), plain_key)
    tally = counts(event[rows["row"].to_numpy()], text, (int(event.max()) + 1, len(texts)))
    return AttributeData.of(attribute, texts.names, attribute.settle(tally))


def _entities(names: pl.Series, ids: pl.Series, key: Callable[[str], str]) -> tuple[Entities, Ints]:
    """Who is named, alphabetically and in their commonest spelling, and each row's position there.

    Rows are the same entity if they have the same id, or have none and their names the same `key`,
    accents aside. The first such key is then their id.
    """
    rows = pl.DataFrame({"name": names, "own_id": ids})
    spelling = ["name", "own_id"] if ids.count() else ["name"]
    spellings = rows.group_by(spelling).agg(pl.len(), id=pl.first("own_id"))
    keys = pl.Series([key(name) for name in spellings["name"].to_list()], dtype=pl.String)
    plain = pl.Series([*map(unaccented, keys.to_list())], dtype=pl.String)
    spellings = spellings.with_columns(key=keys, plain=plain)
    spellings = spellings.with_columns(id=pl.coalesce("id", pl.min("key").over("plain")))
    shown = (
        spellings.sort("len", "name", descending=[True, False])
        .filter(pl.col("id").is_first_distinct())
        .sort("key", "id")
        .with_row_index("position")
    )
    positions = spellings.join(shown.select("id", "position"), on="id")
    found = rows.join(positions, on=spelling, how="left", nulls_equal=True, maintain_order="left")
    entities = Entities(shown["name"].to_list(), shown["id"].to_list())
    return entities, found["position"].cast(pl.Int32).to_numpy()
