"""From a question to its answer, from one version."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from firstcheck_index.engine.evidence.notes import unknown_notes
from firstcheck_index.engine.explaining import FIRST, Explained
from firstcheck_index.engine.lookups.suggestions import Suggester, UnknownName
from firstcheck_index.engine.ranking import query_of
from firstcheck_index.engine.scores.top import Row, mean_ranks, placements
from firstcheck_index.engine.served import Served
from firstcheck_index.queries.startup import Query, Startup, all_named, singled_out
from firstcheck_index.wording import listed


class Question(NamedTuple):
    """Past the first two, each field is the request's field of the same name."""

    startup: Startup
    filters: Mapping[str, Any] = {}
    """By their names in `FILTERS`."""
    model: str = ""
    explain: bool = False
    exclude_investors: Sequence[str] = ()
    competitors: Sequence[str] = ()
    exclude_competitor_investors: bool = False


class Conflict(NamedTuple):
    """An investor's stake in a startup's competitors."""

    backed_competitors: list[str]
    backed_competitor_ids: list[str]
    warning: str


class Answer(NamedTuple):
    model: str
    log_odds: bool
    investors: list[int]
    scores: list[float]
    more: bool
    """Whether other investors follow these."""
    understood: Sequence[tuple[str, str]]
    inferred_tags: Sequence[str]
    no_known_tag: bool
    unknown_names: Sequence[UnknownName]
    notes: Sequence[str]
    conflicts: Mapping[int, Conflict]
    """By investor."""
    explained: Explained | None


def recommend(
    served: Served, question: Question, start: int, end: int, suggester: Suggester | None = None
) -> Answer:
    """The investors from place `start` up to `end`, counting from zero.

    Questions that share a `suggester` share its budget. This is the hot path: what a question does
    not ask for is not done.
    """
    events, model = served.events, served.model(question.model)
    query = query_of(events, model.layout, question.startup, served.index.pitches.read)
    ranking = model.ranker.rank(query)
    left_out = _left_out(served, question, query)
    conflicts = _conflicts(served, question, query) if question.competitors else {}
    masks: list[Row] = []
    dropped: list[str] = []
    if question.filters or len(served.portfolios.inactive):
        masks, dropped = served.filters.rows(question.filters, query)

    investors, scores = ranking.top(max(end, FIRST) + len(left_out) + 1, masks)
    if left_out:
        kept = [at for at, investor in enumerate(investors) if investor not in left_out]
        investors, scores = [investors[at] for at in kept], [scores[at] for at in kept]
    page, layout = investors[start:end], model.layout

    sectors = events.attributes[events.sector].values
    no_known_tag = events.sector not in query.values
    unknown: list[UnknownName] = []
    notes = list(filter(None, map(served.thin_note, ranking.terms.keys)))
    if query.unknown:
        unknown = [*map((suggester or served.suggester()).described, query.unknown)]
        notes[:0] = unknown_notes(events, query, unknown)
    if no_known_tag and sectors:
        basis = "activity and the other inputs" if layout.blended else "popularity"
        notes.append(f"no known tag, so this ranks by {basis}")
    notes += dropped if page else [*dropped, "no investor passes the filters"]
    explained = None
    if question.explain:
        first = investors[:FIRST]
        explained = served.explainer.explain(layout, query, ranking, page, first, question.filters)
    return Answer(
        model.name,
        layout.blended,
        page,
        [ranking.unit * score for score in scores[start:end]],
        len(investors) > end,
        query.understood,
        [sectors[tag] for tag in query.pitch.tags] if query.pitch else (),
        no_known_tag,
        unknown,
        notes,
        conflicts,
        explained,
    )


def _left_out(served: Served, question: Question, query: Query) -> set[int]:
    """A name that several have leaves out all of them, so that it never switches firms."""
    events = served.events
    left_out: set[int] = set()
    if question.exclude_investors or question.startup.committed:
        names = [*question.exclude_investors, *question.startup.committed]
        left_out = all_named(events, "investor", names, query.unknown)
    if question.exclude_competitor_investors:
        for company in all_named(events, "company", question.competitors, query.unknown):
            left_out.update(served.portfolios.backers_of(company))
    return left_out


def _conflicts(served: Served, question: Question, query: Query) -> dict[int, Conflict]:
    companies, backed = served.events.companies, dict[int, list[int]]()
    if not question.exclude_competitor_investors:
        for rival in singled_out(served.events, "company", question.competitors, query.unknown):
            for investor in served.portfolios.backers_of(rival):
                backed.setdefault(investor, []).append(rival)

    def conflict(rivals: list[int]) -> Conflict:
        names = [companies[rival] for rival in rivals]
        warning = f"Has backed your competitor{'s' * (len(names) > 1)} {listed(names)}"
        return Conflict(names, [companies.ids[rival] for rival in rivals], warning)

    return {investor: conflict(rivals) for investor, rivals in backed.items()}


def rank(
    served: Served, model: str, startup: Startup, investors: Sequence[int]
) -> tuple[list[float], list[int]]:
    """Where some investors come in a startup's whole ranking, and how many tie with each."""
    ranker = served.model(model).ranker
    query = query_of(served.events, ranker.layout, startup, served.index.pitches.read)
    scores = ranker.rank(query).scores()
    above, tied = placements(scores, investors, query.committed)
    return mean_ranks(above, tied).tolist(), tied
