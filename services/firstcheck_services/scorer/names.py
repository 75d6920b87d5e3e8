"""Limits on the names in a request, and suggestions for the unknown ones."""

from collections.abc import Sequence
from typing import TypeVar

from firstcheck.v1.scorer_pb2 import RankQuery, RecommendRequest
from firstcheck_index.errors import BadInput, NotFound
from firstcheck_index.events.split import Startup
from firstcheck_index.events.stages import nearby_stages
from firstcheck_index.events.table import Events

T = TypeVar("T")
MAX_NAMES = 64
MAX_NAME_LENGTH = 300
_COMPARISONS = 3_000_000
"""How many known names one call may search for suggestions: a fraction of a second's work."""


def limited(items: Sequence[T], field: str, limit: int = MAX_NAMES) -> Sequence[T]:
    if len(items) > limit:
        raise BadInput(f"too many {field}: {len(items):,}, and the limit is {limit:,}")
    return items


def startup_of(request: RecommendRequest | RankQuery) -> Startup:
    stage, region = request.stage, request.region
    if len(stage) > MAX_NAME_LENGTH or len(region) > MAX_NAME_LENGTH:
        raise BadInput(f"a stage or a region may have at most {MAX_NAME_LENGTH} characters")
    committed = limited(request.committed_investors[:], "committed_investors")
    return Startup(limited(request.tags[:], "tags"), stage, region, committed)


class Suggester:
    """Near matches for one call. Once its budget is spent, names go without."""

    def __init__(self, events: Events) -> None:
        self._events = events
        self._found: dict[tuple[str, str], list[str]] = {}
        self._budget = _COMPARISONS

    def near(self, kind: str, name: str) -> list[str]:
        if (kind, name) not in self._found and self._budget > 0:
            vocabulary = getattr(self._events, "companies" if kind == "company" else f"{kind}s")
            self._budget -= len(vocabulary) + 100
            nearby = nearby_stages(name, vocabulary.names) if kind == "stage" else []
            self._found[kind, name] = nearby or vocabulary.near(name[:MAX_NAME_LENGTH])
        return self._found.get((kind, name), [])


def investor_named(events: Events, name: str) -> int:
    investor = events.investors.find(name)
    if investor is None:
        near = " or ".join(map(repr, Suggester(events).near("investor", name)))
        hint = f"; did you mean {near}?" if near else ""
        raise NotFound(f"the index has no investor {name[:80]!r}{hint}")
    return investor
