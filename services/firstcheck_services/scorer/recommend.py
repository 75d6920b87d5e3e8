"""Answering one RecommendRequest from one version."""

from collections.abc import Sequence

import numpy as np

from firstcheck.v1.scorer_pb2 import RecommendRequest, RecommendResponse
from firstcheck_index.errors import BadInput
from firstcheck_index.ranking import Row, top
from firstcheck_index.scoring import Query, Terms, find_all, resolve, terms_of
from firstcheck_services import metrics
from firstcheck_services.scorer.names import Suggester, limited, startup_of
from firstcheck_services.scorer.paging import Page
from firstcheck_services.scorer.served import Served

MAX_EXCLUDED = 1_000
SIMILAR_COMPANIES = 3


def recommend(
    served: Served,
    request: RecommendRequest,
    page: Page,
    suggester: Suggester,
    response: RecommendResponse,
) -> None:
    """Fill in the response. This is the hot path: what a request does not ask for is not done."""
    events, model = served.events, served.model(request.model)
    query = resolve(events, startup_of(request))
    terms = terms_of(model.layout, query)
    rows = ranked_by = model.rows(terms.keys)

    active_since, min_deals = request.active_since, request.min_deals
    if min_deals < 0:
        raise BadInput(f"min_deals cannot be negative, but is {min_deals}")
    if active_since or min_deals:
        ranked_by = [*rows, served.barrier(active_since, min_deals)]
    left_out = set(query.committed)
    if request.exclude_investors:
        names = limited(request.exclude_investors, "exclude_investors", MAX_EXCLUDED)
        left_out.update(find_all(events.investors, names, "investor", query.unknown))
    backed = _competitors_backed(served, request.competitors, query) if request.competitors else {}
    if backed and request.exclude_competitor_investors:
        left_out.update(backed)

    end = page.offset + page.size
    investors, scores = top(ranked_by, terms.averaged, end + len(left_out) + 1)
    if left_out:
        scores = [
            s for investor, s in zip(investors, scores, strict=True) if investor not in left_out
        ]
        investors = [investor for investor in investors if investor not in left_out]
    response.next_page_token = page.next_token(served.version, len(investors) > end)
    investors, scores = investors[page.offset : end], scores[page.offset : end]

    names, unit, add = events.investors.names, model.layout.unit, response.investors.add
    for at, investor in enumerate(investors):
        ranked = add()  # Setting fields is faster than passing them as keywords.
        ranked.name = names[investor]
        ranked.score = scores[at] * unit
    response.model = model.name
    response.index_version = served.version
    if not query.tags:
        response.no_known_tag = True
    if backed:
        for investor, ranked in zip(investors, response.investors, strict=True):
            ranked.backed_competitors.extend(backed.get(investor, ()))
    if request.explain:
        _explain(served, query, terms, rows, unit, investors, response)
    for kind, name in query.unknown:
        response.unknown_names.add(kind=kind, name=name, suggestions=suggester.near(kind, name))
        if kind == "tag":
            response.unknown_tags.append(name)
            metrics.UNKNOWN_TAGS.inc()


def _competitors_backed(served: Served, names: Sequence[str], query: Query) -> dict[int, list[str]]:
    companies = served.events.companies
    backed: dict[int, list[str]] = {}
    for company in find_all(companies, limited(names, "competitors"), "company", query.unknown):
        for investor in served.portfolios.backers_of(company):
            backed.setdefault(investor, []).append(companies[company])
    return backed


def _explain(
    served: Served,
    query: Query,
    terms: Terms,
    rows: Sequence[Row],
    unit: float,
    investors: Sequence[int],
    response: RecommendResponse,
) -> None:
    events = served.events
    for kind, position in terms.keys:
        if kind == "prior":
            response.terms.add(kind="activity")
        else:
            vocabulary = events.investors if kind == "committed" else getattr(events, f"{kind}s")
            response.terms.add(kind=kind, name=vocabulary.names[position])
    positions = np.array(investors, np.intp)
    parts = np.array([row.values[positions] for row in rows], np.float64) * unit
    if terms.averaged > 1:
        parts[: terms.averaged] /= terms.averaged
    profile_of, deal = served.profiles.of, served.profiles.deal
    for investor, ranked, own in zip(investors, response.investors, parts.T.tolist(), strict=True):
        facts, portfolio = profile_of(investor)
        ranked.term_scores.extend(own)
        ranked.facts.CopyFrom(facts)
        ranked.similar_companies.extend(
            map(deal, portfolio.most_like(query.tags, SIMILAR_COMPANIES))
        )
