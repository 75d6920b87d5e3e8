"""From request messages to plain questions, within their limits."""

from collections.abc import Sequence
from typing import Any

from firstcheck.v1.scorer_pb2 import RankQuery, RecommendRequest
from firstcheck_index.attributes.definitions import BUILT_IN
from firstcheck_index.engine.filters import FILTERS
from firstcheck_index.engine.recommend import Question
from firstcheck_index.errors import BadInput
from firstcheck_index.queries.startup import Startup

MAX_NAMES = 64
_LONGER_LISTS = {"exclude_investors": 1_000, "only_investors": 1_000, "investors": 20_000}
_ATTRIBUTE_OF = {
    attribute.field: attribute for attribute in BUILT_IN.values() if not attribute.source
}


def limited[T](items: Sequence[T], field: str, limit: int) -> Sequence[T]:
    if len(items) > limit:
        raise BadInput(f"too many {field}: {len(items):,}, and the limit is {limit:,}")
    return items


def question_of(request: RecommendRequest | RankQuery) -> Question:
    """Only the fields that are set are read, so that a plain request stays quick."""
    texts: dict[str, Sequence[str]] = {}
    others: dict[str, Any] = {}
    for field, value in request.ListFields():
        name = field.name
        if field.is_repeated:
            value = limited(value[:], name, _LONGER_LISTS.get(name, MAX_NAMES))
        if name not in _ATTRIBUTE_OF:
            others[name] = value
        elif field.is_repeated:
            texts[_ATTRIBUTE_OF[name].name] = value
        elif len(value) <= (limit := _ATTRIBUTE_OF[name].max_length):
            _ATTRIBUTE_OF[name].check(value)
            texts[_ATTRIBUTE_OF[name].name] = (value,)
        else:
            raise BadInput(f"{name} may have at most {limit:,} characters, not {len(value):,}")
    if not others:
        return Question(Startup(texts))
    for own in others.pop("attributes", ()):
        name = own.name.strip().lower()
        texts[name] = (*texts.get(name, ()), own.value)
    startup = Startup(texts, others.pop("committed_investors", ()), others.pop("ignored_tags", ()))
    filters = {name: others.pop(name) for name in FILTERS if name in others}
    others.pop("investors", None)
    return Question(startup, filters, **others)
