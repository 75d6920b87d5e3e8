"""Ranking investors for one startup, from one version. No message or metric comes in here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from firstcheck_index.attributes.definitions import PITCH, TAG
from firstcheck_index.engine.filters import Filters
from firstcheck_index.engine.scores.top import Row, mean_ranks, placements, top
from firstcheck_index.engine.served import Served, ServedModel
from firstcheck_index.errors import BadInput
from firstcheck_index.models.layout import Terms, add, terms_of
from firstcheck_index.queries.startup import Query, Startup, each, every, resolve


class Question(NamedTuple):
    """Past the first two, each field is the request's field of the same name."""

    startup: Startup
    filters: Filters | None = None
    model: str = ""
    explain: bool = False
    exclude_investors: Sequence[str] = ()
    competitors: Sequence[str] = ()
    exclude_competitor_investors: bool = False


class Dropped(NamedTuple):
    """Whom the filters left out without being asked to."""

    inactive: Sequence[int] = ()
    """Those of `only_investors` who are no longer active."""
    unknown: Mapping[str, int] = {}
    """By fact, how many failed its filter only since it is unknown."""


class Shortlist(NamedTuple):
    investors: list[int]
    scores: list[float]
    """In the model's stored units."""
    more: bool
    """Whether other investors follow these."""
    model: ServedModel
    query: Query
    terms: Terms
    rows: list[Row]
    backed: Mapping[int, list[int]]
    """For each investor who has backed some of the competitors, which ones."""
    dropped: Dropped


def recommend(served: Served, question: Question, start: int, end: int) -> Shortlist:
    """The investors from place `start` up to `end`, counting from zero.

    This is the hot path: what a question does not ask for is not done.
    """
    model = served.model(question.model)
    query = resolve(served.events, question.startup)
    terms = terms_of(model.layout, query)
    rows = model.rows(terms.keys)
    left_out = _left_out(served, question, query)
    backed = _backed(served, question, query) if question.competitors else {}

    summed, weights = rows, terms.weights
    dropped = Dropped()
    if question.filters or len(served.portfolios.inactive):
        masks, dropped = _filter(served, question, query)
        # A filter's row adds nothing at any weight, and the last one costs no rescaling.
        summed, weights = [*rows, *masks], [*weights, *weights[-1:] * len(masks)]
    investors, scores = top(summed, weights, end + len(left_out) + 1)
    if left_out:
        kept = [at for at, investor in enumerate(investors) if investor not in left_out]
        investors, scores = [investors[at] for at in kept], [scores[at] for at in kept]
    more = len(investors) > end
    return Shortlist(
        investors[start:end], scores[start:end], more, model, query, terms, rows, backed, dropped
    )


def _filter(served: Served, question: Question, query: Query) -> tuple[list[Row], Dropped]:
    filters, texts = question.filters or Filters(), question.startup.texts
    masks, unknown = served.filters.rows(filters, query)
    if filters.in_sector and not (texts.get(TAG.name) or texts.get(PITCH.name)):
        raise BadInput("the filter in_sector needs a tag or a pitch")
    inactive = []
    if filters.only_investors:
        only = each(served.events, "investor", filters.only_investors, query.unknown)
        inactive = np.intersect1d(only, served.portfolios.inactive).tolist()
        masks.append(served.filters.only([np.array(only, np.intp)]))
    for mask in masks[1:]:
        unknown = {fact: own[mask.values[own] == 0] for fact, own in unknown.items()}
    return masks, Dropped(inactive, {fact: len(own) for fact, own in unknown.items() if len(own)})


def _left_out(served: Served, question: Question, query: Query) -> set[int]:
    """A name that several have leaves out all of them, so that it never switches firms."""
    events = served.events
    left_out: set[int] = set()
    if question.exclude_investors or question.startup.committed:
        names = [*question.exclude_investors, *question.startup.committed]
        left_out = every(events, "investor", names, query.unknown)
    if question.exclude_competitor_investors:
        for company in every(events, "company", question.competitors, query.unknown):
            left_out.update(served.portfolios.backers_of(company))
    return left_out


def _backed(served: Served, question: Question, query: Query) -> dict[int, list[int]]:
    backed: dict[int, list[int]] = {}
    if not question.exclude_competitor_investors:
        for rival in each(served.events, "company", question.competitors, query.unknown):
            for investor in served.portfolios.backers_of(rival):
                backed.setdefault(investor, []).append(rival)
    return backed


def rank(
    served: Served, model: str, startup: Startup, investors: Sequence[int]
) -> tuple[list[float], list[int]]:
    """Where some investors come in a startup's whole ranking, and how many tie with each."""
    chosen, query = served.model(model), resolve(served.events, startup)
    keys, weights = terms_of(chosen.layout, query)
    scores = add([row.values for row in chosen.rows(keys)], weights)
    above, tied = placements(scores, investors, query.committed)
    return mean_ranks(above, tied).tolist(), tied
