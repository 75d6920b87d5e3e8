"""A startup's ranking. Recommend, RankInvestors and every replay get theirs from `Ranker.rank`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from firstcheck_index.arrays import Floats
from firstcheck_index.data.events import Events
from firstcheck_index.engine.kinds import Terms, terms_of
from firstcheck_index.engine.scores.top import Row, add, lay_out, top
from firstcheck_index.models.layout import Layout, RowKey
from firstcheck_index.models.trained import Trained
from firstcheck_index.pitches.reader import ReadPitch
from firstcheck_index.queries.startup import Query, Startup, resolve


class Ranking(NamedTuple):
    """Every investor's score, as a sum of rows that is worked out only as far as it is needed."""

    terms: Terms
    rows: list[Row]
    unit: float
    """What 1 in their sum is worth in a score."""

    def scores(self) -> Floats:
        """All of them, in the model's stored units."""
        return add([row.values for row in self.rows], self.terms.weights)

    def top(self, count: int, masks: Sequence[Row] = ()) -> tuple[list[int], list[float]]:
        """The best of the investors whom the filters' `masks` let through, with their scores."""
        weights = self.terms.weights
        if not masks:
            return top(self.rows, weights, count)
        # A mask adds nothing at any weight, and the last weight costs no rescaling.
        return top([*self.rows, *masks], [*weights, *weights[-1:] * len(masks)], count)


class Ranker(NamedTuple):
    """One model, wherever its rows come from."""

    layout: Layout
    rows: Callable[[Sequence[RowKey]], list[Row]]

    def rank(self, query: Query) -> Ranking:
        terms = terms_of(self.layout, query)
        return Ranking(terms, self.rows(terms.keys), self.layout.unit_of(terms.weights))


def query_of(events: Events, layout: Layout, startup: Startup, reader: ReadPitch | None) -> Query:
    """Only a blended model gets the `reader`. The paper's models read a pitch by its words."""
    return resolve(events, startup, reader if layout.blended else None)


def rankings_of(
    model: Trained, startups: Sequence[Startup], reader: ReadPitch | None = None
) -> Iterator[tuple[Query, Ranking]]:
    """Each startup's, from a model that is in no index. Its rows are filled all at once."""
    # A ranking needs no company's nearness, which takes much room.
    queries = [
        replace(query_of(model.events, model.layout, startup, reader), pitch=None)
        for startup in startups
    ]
    needed = {key for query in queries for key in terms_of(model.layout, query).keys}
    pick = model.picker(sorted(needed))
    ranker = Ranker(model.layout, lambda keys: [*map(lay_out, pick(keys))])
    return ((query, ranker.rank(query)) for query in queries)


def scores_of(model: Trained, startups: Sequence[Startup]) -> Iterator[Floats]:
    """Just the scores of `rankings_of`, with pitches read by their words."""
    return (ranking.scores() for _, ranking in rankings_of(model, startups))
