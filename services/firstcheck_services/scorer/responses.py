"""From the engine's answers to messages. No other module fills in a ranking."""

from collections.abc import Sequence
from functools import lru_cache

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck_index.attributes.definitions import TAG
from firstcheck_index.engine.evidence.profiles import Fields, deal_in_full
from firstcheck_index.engine.evidence.sentences import Role
from firstcheck_index.engine.explaining import Explained, Term
from firstcheck_index.engine.recommend import Answer
from firstcheck_index.engine.served import Served

CO_INVESTORS = 10


def fill_ranking(response: pb.RecommendResponse, served: Served, answer: Answer) -> None:
    response.model, response.log_odds = answer.model, answer.log_odds
    response.index_version, response.no_known_tag = served.version, answer.no_known_tag
    if answer.notes or answer.inferred_tags:
        response.notes.extend(answer.notes)
        response.inferred_tags.extend(answer.inferred_tags)
    for unknown in answer.unknown_names:
        response.unknown_names.add(**unknown._asdict())
        response.unknown_tags.extend([unknown.name] * (unknown.kind == TAG.name))
    response.MergeFromString(b"".join(map(_understood, answer.understood)))

    add, named = response.investors.add, served.named
    entries = [add() for _ in answer.investors]
    for entry, investor, score in zip(entries, answer.investors, answer.scores, strict=True):
        entry.name, entry.id = named(investor)
        entry.score = score
        if investor in answer.conflicts:
            entry.MergeFrom(pb.RankedInvestor(**answer.conflicts[investor]._asdict()))
    if answer.explained:
        _fill_explained(response, entries, served, answer.explained)


def _fill_explained(
    response: pb.RecommendResponse,
    entries: Sequence[pb.RankedInvestor],
    served: Served,
    explained: Explained,
) -> None:
    response.MergeFrom(pb.RecommendResponse(**explained.overall))
    response.MergeFromString(b"".join(map(_term, explained.terms)))
    for company in explained.comparables:
        response.comparables.add(**served.comparable(company))
    for entry, own in zip(entries, explained.investors, strict=True):
        entry.term_scores.extend(own.term_scores)
        entry.rank = own.rank
        if own.share is not None:
            entry.share = own.share
        if own.mismatches or own.held_back:
            entry.MergeFrom(pb.RankedInvestor(mismatches=own.mismatches, held_back=own.held_back))
        pieces = [
            _facts(own.facts),
            _role(own.role),
            *map(_deals, own.term_deals),
            *map(_reason, own.reasons),
            *map(_similar, own.similar_companies),
        ]
        entry.MergeFromString(b"".join(pieces))


# Messages merge when their bytes are joined, which is several times quicker than filling in fields.
# So each of these serializes, once, a part that recurs.


@lru_cache(maxsize=16_384)
def _understood(entry: tuple[str, str]) -> bytes:
    understood = pb.AttributeValue(name=entry[0], value=entry[1])
    return pb.RecommendResponse(understood=[understood]).SerializeToString()


@lru_cache(maxsize=16_384)
def _term(term: Term) -> bytes:
    return pb.RecommendResponse(terms=[pb.Term(**term._asdict())]).SerializeToString()


@lru_cache(maxsize=4_096)
def _facts(facts: Fields) -> bytes:
    return pb.RankedInvestor(facts=pb.InvestorFacts(**dict(facts))).SerializeToString()


@lru_cache(maxsize=4_096)
def _deals(deals: int) -> bytes:
    return pb.RankedInvestor(term_deals=[deals]).SerializeToString()


@lru_cache(maxsize=16_384)
def _role(role: Role) -> bytes:
    return pb.RankedInvestor(**role._asdict()).SerializeToString()


@lru_cache(maxsize=65_536)
def _reason(sentence: str) -> bytes:
    return pb.RankedInvestor(reasons=[sentence]).SerializeToString()


@lru_cache(maxsize=32_768)
def _similar(deal: Fields) -> bytes:
    return pb.RankedInvestor(similar_companies=[pb.Deal(**dict(deal))]).SerializeToString()


def describe_investor(served: Served, investor: int, page: slice) -> pb.GetInvestorResponse:
    """With the deals on one page."""
    (name, own_id), (record, facts) = served.named(investor), served.explainer.profile(investor)
    response = pb.GetInvestorResponse(name=name, id=own_id, facts=pb.InvestorFacts(**dict(facts)))
    for other, rounds in record.co_investors(CO_INVESTORS):
        name, own_id = served.named(other)
        response.co_investors.add(name=name, id=own_id, rounds=rounds)
    for deal in record.deals[page]:
        response.portfolio.add(**deal_in_full(served.portfolios, deal))
    return response
