"""A scoring function of the user's own, which sees plain names and texts in place of arrays."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from firstcheck_index.arrays import Floats
from firstcheck_index.attributes.attribute import Attribute
from firstcheck_index.data.events import Events
from firstcheck_index.errors import BadInput
from firstcheck_index.queries.split import Split
from firstcheck_index.queries.startup import Startup

type Score = Callable[[dict[str, Any]], Any]
"""Is given a startup, and gives a dict or a pandas Series of scores by investor name or id."""


def deal_columns(events: Events) -> dict[str, list[Any]]:
    """Dated events as the columns of a table, with each attribute that the data has."""
    columns: dict[str, list[Any]] = {}
    for role, positions in (("investor", events.investor), ("company", events.company)):
        entities = events.entities[role]
        columns[role] = [entities.names[at] for at in positions.tolist()]
        columns[f"{role}_id"] = [entities.ids[at] for at in positions.tolist()]
    columns["date"] = events.day.astype("datetime64[D]").astype("datetime64[us]").tolist()
    columns["led"] = events.led.tolist()
    for attribute in _attributes(events):
        texts = map(events.attributes[attribute.name].texts_of, range(len(events)))
        columns[attribute.role] = [_cell(attribute, own) for own in texts]
    return columns


def own_scores(name: str, score: Score, split: Split) -> Iterator[Floats]:
    """Each target's scores over all candidates. Those that get no score, or NaN, tie for last."""
    investors = split.train.investors

    @cache
    def positions_of(investor: object) -> list[int]:
        if found := investors.matches(str(investor)):
            return list(found)
        raise BadInput(f"{name} scored {investor!r:.60}, who is no investor in the past deals")

    for target in split.targets:
        given = score(_described(target, split.train))
        if not hasattr(given, "items"):
            raise BadInput(
                f"{name} must give a dict or a pandas Series of scores by investor, not a"
                f" {type(given).__name__}"
            )
        scores = np.full(len(investors), -np.inf)
        for investor, value in given.items():
            try:
                for position in positions_of(investor):
                    scores[position] = value
            except TypeError, ValueError:
                raise BadInput(f"{name} gave the score {value!r:.60}, which is no number") from None
        yield np.where(np.isnan(scores), -np.inf, scores)


def _described(startup: Startup, events: Events) -> dict[str, Any]:
    """A startup under the headers of `deal_columns`. It has no name to look its future up by."""
    cells = {
        attribute.role: _cell(attribute, [*startup.texts.get(attribute.name, ())])
        for attribute in _attributes(events)
    }
    return {**cells, "committed_investors": list(startup.committed)}


def _attributes(events: Events) -> list[Attribute]:
    return [data.attribute for data, *_ in events.readers.values() if data.texts]


def _cell(attribute: Attribute, texts: list[str]) -> list[str] | str | None:
    return texts if attribute.many else next(iter(texts), None)
