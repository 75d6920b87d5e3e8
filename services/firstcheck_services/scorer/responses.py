"""From the engine's answers to messages. No other module fills in a ranking."""

from functools import lru_cache

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck_index.attributes.definitions import TAG
from firstcheck_index.engine.evidence.profiles import Fields, deal_in_full
from firstcheck_index.engine.explaining import Explanation
from firstcheck_index.engine.recommend import Answer
from firstcheck_index.engine.served import Served

CO_INVESTORS = 10


def fill_ranking(response: pb.RecommendResponse, served: Served, answer: Answer) -> None:
    response.model, response.log_odds = answer.model, answer.log_odds
    response.index_version, response.no_known_tag = served.version, answer.no_known_tag
    if answer.notes or answer.inferred_tags:
        response.notes.extend(answer.notes)
        response.inferred_tags.extend(answer.inferred_tags)
    for name, value in answer.understood:
        response.understood.add(name=name, value=value)
    for unknown in answer.unknown_names:
        response.unknown_names.add(**unknown._asdict())
        response.unknown_tags.extend([unknown.name] * (unknown.kind == TAG.name))
    for kind, name, own_id, weight in answer.terms:
        response.terms.add(kind=kind, name=name, id=own_id, weight=weight)

    add = response.investors.add
    for at, investor in enumerate(answer.investors):
        entry = add()
        entry.name, entry.id = served.named(investor)
        entry.score = answer.scores[at]
        if answer.explanations:
            _fill_explanation(entry, answer.explanations[at])
        if investor in answer.conflicts:
            entry.MergeFrom(pb.RankedInvestor(**answer.conflicts[investor]._asdict()))


def _fill_explanation(entry: pb.RankedInvestor, explanation: Explanation) -> None:
    entry.term_scores.extend(explanation.term_scores)
    entry.term_deals.extend(explanation.term_deals)
    entry.reasons.extend(explanation.reasons)
    entry.MergeFromString(
        b"".join([_facts(explanation.facts), *map(_similar, explanation.similar_companies)])
    )


# Merging a stored message is several times quicker than filling its fields again.
@lru_cache(maxsize=4_096)
def _facts(facts: Fields) -> bytes:
    return pb.RankedInvestor(facts=pb.InvestorFacts(**dict(facts))).SerializeToString()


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
