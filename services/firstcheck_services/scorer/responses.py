"""From a shortlist to its response message."""

from functools import lru_cache

import numpy as np

from firstcheck.v1.scorer_pb2 import AttributeValue, RecommendResponse
from firstcheck_index.attributes.definitions import PITCH, TAG
from firstcheck_index.scoring import COMMITTED, PRIOR
from firstcheck_index.startup import Unknown
from firstcheck_services.scorer.notes import list_notes, unknown_note
from firstcheck_services.scorer.reasons import Reasons
from firstcheck_services.scorer.recommend import Shortlist
from firstcheck_services.scorer.served import Served
from firstcheck_services.scorer.suggestions import MAX_CANDIDATES, Suggester
from firstcheck_services.scorer.wording import listed

SIMILAR_COMPANIES = 3


def add_shortlist(response: RecommendResponse, served: Served, shortlist: Shortlist) -> None:
    events, query, layout = served.events, shortlist.query, shortlist.model.layout
    response.MergeFromString(b"".join(map(_understood, query.understood)))
    names, ids, unit = events.investors.names, events.investors.ids, layout.unit
    add = response.investors.add
    for investor, score in zip(shortlist.investors, shortlist.scores, strict=True):
        ranked = add()  # Setting fields is faster than passing them as keywords.
        ranked.name = names[investor]
        ranked.id = ids[investor]
        ranked.score = score * unit
    response.model = shortlist.model.name
    response.log_odds = layout.blended
    response.index_version = served.version
    if events.sector not in query.values:
        response.no_known_tag = True
    if query.pitch:
        sectors = events.attributes[events.sector].values
        response.inferred_tags.extend(sectors[tag] for tag in query.pitch.tags)
    if shortlist.backed:
        _add_warnings(response, served, shortlist)


@lru_cache(maxsize=16_384)
def _understood(entry: tuple[str, str]) -> bytes:
    """Messages merge when their bytes are joined, which is far quicker than adding each."""
    name, value = entry
    return RecommendResponse(
        understood=[AttributeValue(name=name, value=value)]
    ).SerializeToString()


def _add_warnings(response: RecommendResponse, served: Served, shortlist: Shortlist) -> None:
    companies = served.events.companies
    for investor, ranked in zip(shortlist.investors, response.investors, strict=True):
        if backed := shortlist.backed.get(investor):
            ranked.backed_competitors.extend(companies[company] for company in backed)
            ranked.backed_competitor_ids.extend(companies.ids[company] for company in backed)
            rivals = "competitor" if len(backed) == 1 else "competitors"
            ranked.warning = f"Has backed your {rivals} {listed(ranked.backed_competitors)}"


def add_unknown(
    response: RecommendResponse, served: Served, unknown: Unknown, suggester: Suggester
) -> None:
    suggestions = [] if unknown.kind == PITCH.name else suggester.suggest(unknown)
    entry = response.unknown_names.add(
        kind=unknown.kind,
        name=unknown.text,
        suggestions=suggestions,
        ambiguous=bool(unknown.candidates),
    )
    if among := served.events.entities.get(unknown.kind):
        entry.candidate_ids.extend(among.ids[at] for at in unknown.candidates[:MAX_CANDIDATES])
    if unknown.kind == TAG.name:
        response.unknown_tags.append(unknown.text)
    response.notes.append(unknown_note(served.events, unknown, suggestions))


def add_notes(response: RecommendResponse, served: Served, shortlist: Shortlist) -> None:
    thin = filter(None, map(served.thin_note, shortlist.terms.keys))
    if notes := [*thin, *list_notes(served.events, shortlist)]:
        response.notes.extend(notes)


def add_explanation(response: RecommendResponse, served: Served, shortlist: Shortlist) -> None:
    events, query, layout = served.events, shortlist.query, shortlist.model.layout
    keys, weights = shortlist.terms
    for (kind, position), weight in zip(keys, weights, strict=True):
        term = response.terms.add()
        term.kind, term.weight = "activity" if kind == PRIOR else kind, weight
        if kind == COMMITTED:
            term.name, term.id = events.investors[position], events.investors.ids[position]
        elif kind != PRIOR:
            term.name = events.attributes[kind].values[position]
    positions = np.array(shortlist.investors, np.intp)
    values = np.array([row.values.take(positions) for row in shortlist.rows], np.float64)
    parts = (values.T * [layout.unit * weight for weight in weights]).tolist()

    reasons = Reasons(events, shortlist.terms, served.deals_at, layout.blended)
    sectors = list(query.values.get(events.sector, ()))
    similarity = query.pitch.similarity if query.pitch else None
    profile_of, deal = served.profiles.of, served.profiles.deal
    for investor, ranked, own in zip(shortlist.investors, response.investors, parts, strict=True):
        profile = profile_of(investor)
        evidence = [profile[key] for key in keys]
        similar = profile.record.most_like(sectors, similarity, SIMILAR_COMPANIES)
        ranked.term_scores.extend(own)
        ranked.term_deals.extend([it.deals for it in evidence])
        ranked.reasons.extend(reasons.of(evidence, own))
        ranked.facts.CopyFrom(profile.facts)
        ranked.similar_companies.extend(map(deal, similar))
