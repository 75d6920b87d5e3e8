"""From a shortlist to its response message."""

import numpy as np

from firstcheck.v1.scorer_pb2 import RecommendResponse, SearchResponse
from firstcheck_index.attributes.definitions import TAG
from firstcheck_index.entities import Entities
from firstcheck_index.events.table import Events
from firstcheck_index.scoring import COMMITTED, PRIOR
from firstcheck_index.search import Search
from firstcheck_index.startup import Unknown
from firstcheck_services.scorer.recommend import Shortlist
from firstcheck_services.scorer.served import Served
from firstcheck_services.scorer.suggestions import MAX_CANDIDATES, Suggester

SIMILAR_COMPANIES = 3


def add_shortlist(response: RecommendResponse, served: Served, shortlist: Shortlist) -> None:
    investors, companies, layout = (
        served.events.investors,
        served.events.companies,
        shortlist.model.layout,
    )
    names, ids, unit, add = investors.names, investors.ids, layout.unit, response.investors.add
    for investor, score in zip(shortlist.investors, shortlist.scores, strict=True):
        ranked = add()  # Setting fields is faster than passing them as keywords.
        ranked.name = names[investor]
        ranked.id = ids[investor]
        ranked.score = score * unit
    response.model = shortlist.model.name
    response.log_odds = layout.blended
    response.index_version = served.version
    if TAG.name not in shortlist.query.values:
        response.no_known_tag = True
    if shortlist.backed:
        for investor, ranked in zip(shortlist.investors, response.investors, strict=True):
            for company in shortlist.backed.get(investor, ()):
                ranked.backed_competitors.append(companies[company])
                ranked.backed_competitor_ids.append(companies.ids[company])


def add_unknown(
    response: RecommendResponse, events: Events, unknown: Unknown, suggester: Suggester
) -> None:
    entry = response.unknown_names.add(
        kind=unknown.kind,
        name=unknown.text,
        suggestions=suggester.suggest(unknown),
        ambiguous=bool(unknown.candidates),
    )
    if among := events.entities.get(unknown.kind):
        entry.candidate_ids.extend(among.ids[at] for at in unknown.candidates[:MAX_CANDIDATES])
    if unknown.kind == TAG.name:
        response.unknown_tags.append(unknown.text)


def add_explanation(response: RecommendResponse, served: Served, shortlist: Shortlist) -> None:
    events, (keys, weights) = served.events, shortlist.terms
    for (kind, position), weight in zip(keys, weights, strict=True):
        term = response.terms.add(kind="activity" if kind == PRIOR else kind, weight=weight)
        if kind == COMMITTED:
            term.name, term.id = events.investors[position], events.investors.ids[position]
        elif kind != PRIOR:
            term.name = events.attributes[kind].values[position]
    positions = np.array(shortlist.investors, np.intp)
    values = np.array([row.values[positions] for row in shortlist.rows], np.float64)
    parts = (values.T * shortlist.model.layout.unit * weights).tolist()
    profile_of, deal, tags = served.profiles.of, served.profiles.deal, shortlist.query.tags
    for investor, ranked, own in zip(shortlist.investors, response.investors, parts, strict=True):
        facts, portfolio = profile_of(investor)
        ranked.term_scores.extend(own)
        ranked.facts.CopyFrom(facts)
        ranked.similar_companies.extend(map(deal, portfolio.most_like(tags, SIMILAR_COMPANIES)))


def add_matches(response: SearchResponse, search: Search, positions: list[int]) -> None:
    names = search.vocabulary
    for at in positions:
        own_id = names.ids[at] if isinstance(names, Entities) else ""
        response.matches.add(
            name=names[at], id=own_id, reference=names.reference(at), count=search.sizes[at]
        )
