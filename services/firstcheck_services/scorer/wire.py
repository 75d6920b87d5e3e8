"""Pieces of a `RecommendResponse` as bytes. Messages merge when their bytes are joined.

Filling ten messages field by field takes longer than ranking them. So whatever recurs is
serialized once, by protobuf, and only the scores and their frames are written here.
"""

from functools import lru_cache
from struct import Struct
from typing import Any

from firstcheck.v1.scorer_pb2 import BatchRecommendResponse, RankedInvestor, RecommendResponse
from firstcheck_index.arrays import Floats

_DOUBLE, _WITH_LENGTH = 1, 2
"""Protobuf's wire types."""
_SCORE = bytes([RankedInvestor.SCORE_FIELD_NUMBER << 3 | _DOUBLE])
score = Struct("<d").pack


def of_response(**fields: Any) -> bytes:
    return RecommendResponse(**fields).SerializeToString()


def of_investor(**fields: Any) -> bytes:
    return RankedInvestor(**fields).SerializeToString()


def opening(fields: bytes) -> bytes:
    """One of the response's investors, from its other fields, up to where its `score` goes."""
    frame = _frame(RecommendResponse.INVESTORS_FIELD_NUMBER, len(fields) + len(_SCORE) + 8)
    return frame + fields + _SCORE


def next_page_token(token: str) -> bytes:
    return _frame(RecommendResponse.NEXT_PAGE_TOKEN_FIELD_NUMBER, len(token)) + token.encode(
        "ascii"
    )


def in_batch(response: bytes) -> bytes:
    """A whole response, as a piece of a `BatchRecommendResponse`."""
    return _frame(BatchRecommendResponse.RESPONSES_FIELD_NUMBER, len(response)) + response


def term_scores(parts: Floats) -> list[bytes]:
    """Each investor's `term_scores`, from an array of investor by term."""
    doubles, size = parts.astype("<f8", copy=False).tobytes(), 8 * parts.shape[1]
    frame = _frame(RankedInvestor.TERM_SCORES_FIELD_NUMBER, size)
    return [frame + doubles[start : start + size] for start in range(0, len(doubles), size)]


@lru_cache(maxsize=16_384)
def _frame(number: int, length: int) -> bytes:
    """What comes before a field of some length: its tag, and the length, seven bits at a time."""
    frame = [number << 3 | _WITH_LENGTH]
    while length > 0x7F:
        frame.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*frame, length])


@lru_cache(maxsize=256)
def about(model: str, log_odds: bool, version: str, no_known_tag: bool) -> bytes:
    return of_response(
        model=model, log_odds=log_odds, index_version=version, no_known_tag=no_known_tag
    )


@lru_cache(maxsize=16_384)
def understood(entry: tuple[str, str]) -> bytes:
    return of_response(understood=[{"name": entry[0], "value": entry[1]}])


@lru_cache(maxsize=16_384)
def term(kind: str, name: str, own_id: str, weight: float) -> bytes:
    return of_response(terms=[{"kind": kind, "name": name, "id": own_id, "weight": weight}])


@lru_cache(maxsize=4_096)
def term_deals(deals: int) -> bytes:
    return of_investor(term_deals=[deals])


@lru_cache(maxsize=65_536)
def reason(sentence: str) -> bytes:
    return of_investor(reasons=[sentence])
