"""From a shortlist to its response message."""

import operator

import numpy as np

from firstcheck.v1.scorer_pb2 import RecommendResponse
from firstcheck_index.attributes.definitions import PITCH, TAG
from firstcheck_index.data.events import Events
from firstcheck_index.engine.evidence.notes import list_notes, unknown_note
from firstcheck_index.engine.evidence.profiles import named
from firstcheck_index.engine.evidence.reasons import Reasons
from firstcheck_index.engine.lookups.suggestions import MAX_CANDIDATES, Suggester
from firstcheck_index.engine.recommend import Shortlist
from firstcheck_index.engine.served import Served
from firstcheck_index.models.layout import COMMITTED, PRIOR, RowKey
from firstcheck_index.queries.startup import Unknown
from firstcheck_index.wording import counted, listed
from firstcheck_services.scorer import wire

SIMILAR_COMPANIES = 3
_NOTED_NAMES = 20
"""Further unknown names are counted in one note, and are all in `unknown_names`."""


def serialized(served: Served, shortlist: Shortlist, explain: bool, next_page_token: str) -> bytes:
    """The response, but for its unknown names."""
    events, query, model = served.events, shortlist.query, shortlist.model
    about = (model.name, model.layout.blended, served.version, events.sector not in query.values)
    pieces = [wire.about(*about), wire.next_page_token(next_page_token)]
    pieces += map(wire.understood, query.understood)
    if query.pitch:
        sectors = events.attributes[events.sector].values
        pieces.append(wire.of_response(inferred_tags=[sectors[tag] for tag in query.pitch.tags]))
    if explain:
        pieces += [_term(events, *term) for term in zip(*shortlist.terms, strict=True)]
    if explain or shortlist.backed:
        openings = map(wire.opening, _in_detail(served, shortlist, explain))
    else:
        openings = map(served.profiles.opening, shortlist.investors)
    scores = map(wire.score, map(model.layout.unit.__mul__, shortlist.scores))
    pieces += map(operator.add, openings, scores, strict=True)
    thin = filter(None, map(served.thin_note, shortlist.terms.keys))
    if notes := [*thin, *list_notes(events, shortlist)]:
        pieces.append(wire.of_response(notes=notes))
    return b"".join(pieces)


def _in_detail(served: Served, shortlist: Shortlist, explain: bool) -> list[bytes]:
    """Each investor's fields but its score."""
    events, investors = served.events, shortlist.investors
    pieces = _explained(served, shortlist) if explain else [named(events, it) for it in investors]
    if shortlist.backed:
        for at, investor in enumerate(investors):
            if backed := shortlist.backed.get(investor):
                pieces[at] += _warning(events, backed)
    return pieces


def _term(events: Events, key: RowKey, weight: float) -> bytes:
    kind, position = key
    if kind == PRIOR:
        return wire.term("activity", "", "", weight)
    if kind == COMMITTED:
        return wire.term(kind, events.investors[position], events.investors.ids[position], weight)
    return wire.term(kind, events.attributes[kind].values[position], "", weight)


def _explained(served: Served, shortlist: Shortlist) -> list[bytes]:
    events, query, layout = served.events, shortlist.query, shortlist.model.layout
    keys, weights = shortlist.terms
    positions = np.array(shortlist.investors, np.intp)
    values = np.array([row.values.take(positions) for row in shortlist.rows], np.float64)
    parts = values.T * [layout.unit * weight for weight in weights]

    reasons = Reasons(events, query, shortlist.terms, layout.blended)
    sectors = list(query.values.get(events.sector, ()))
    similarity = query.pitch.similarity if query.pitch else None
    profiles, explained = served.profiles, []
    by_term = [map(profiles.evidence(key).__getitem__, shortlist.investors) for key in keys]
    columns = (
        shortlist.investors,
        parts.tolist(),
        wire.term_scores(parts),
        zip(*by_term, strict=True),
    )
    for investor, own, own_piece, evidence in zip(*columns, strict=True):
        record, _, piece = profiles.of(investor)
        deals, sentences, deal_pieces, sentence_pieces = zip(*evidence, strict=True)
        pieces = [piece, own_piece, *deal_pieces]
        for reason in reasons.of(deals, sentences, own):
            pieces.append(
                wire.reason(reason) if isinstance(reason, str) else sentence_pieces[reason]
            )
        for event in record.most_like(sectors, similarity, SIMILAR_COMPANIES):
            pieces.append(profiles.similar_company(event))
        explained.append(b"".join(pieces))
    return explained


def _warning(events: Events, competitors: list[int]) -> bytes:
    names = [events.companies[company] for company in competitors]
    return wire.of_investor(
        backed_competitors=names,
        backed_competitor_ids=[events.companies.ids[company] for company in competitors],
        warning=f"Has backed your competitor{'s' * (len(names) > 1)} {listed(names)}",
    )


def unknown_names(
    events: Events, unknowns: list[Unknown], suggester: Suggester
) -> RecommendResponse:
    """The part of a response that says what was ignored."""
    response = RecommendResponse()
    for unknown in unknowns:
        suggestions = [] if unknown.kind == PITCH.name else suggester.suggest(unknown)
        entry = response.unknown_names.add(
            kind=unknown.kind,
            name=unknown.text,
            suggestions=suggestions,
            ambiguous=bool(unknown.candidates),
        )
        if among := events.entities.get(unknown.kind):
            entry.candidate_ids.extend(among.ids[at] for at in unknown.candidates[:MAX_CANDIDATES])
        if unknown.kind == TAG.name:
            response.unknown_tags.append(unknown.text)
        if len(response.notes) < _NOTED_NAMES:
            response.notes.append(unknown_note(events, entry))
    if (more := len(unknowns) - _NOTED_NAMES) > 0:
        response.notes.append(f"ignored {counted(more, 'more unknown name')}")
    return response
