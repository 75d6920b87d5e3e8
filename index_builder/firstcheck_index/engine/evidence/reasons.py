"""Which of an investor's evidence is given as its reasons, and in what order."""

from collections.abc import Sequence

from firstcheck_index.data.events import Events
from firstcheck_index.models.layout import RowKey
from firstcheck_index.queries.startup import Query
from firstcheck_index.wording import listed

_MOST_SECTORS = 3
_NEARLY_ALL = 0.7
"""A value with this share of all deals, such as the home country or currency, is no reason."""
_DECISIVE = 0.25
"""In log odds. A smaller part of a score is not why an investor is on the list."""


def _tells(events: Events, key: RowKey, is_wider: bool) -> bool:
    """What a founder said is always answered, but what follows from it only if it is uncommon."""
    kind, position = key
    follows = is_wider or events.attributes[kind].attribute.source
    return not follows or bool(events.deals_at(kind)[position] <= _NEARLY_ALL * len(events))


class Reasons:
    """For one query. A term is known by its place among `keys`."""

    def __init__(
        self,
        events: Events,
        query: Query,
        keys: Sequence[RowKey],
        weights: Sequence[float],
        justify: bool,
    ) -> None:
        """`justify` says which part of its score brings in an investor from outside the sector."""
        self._justify = justify
        self._first: list[int] = []
        """The terms of no attribute, such as a committed investor."""
        self._sectors: dict[int, str] = {}
        others: dict[str, list[int]] = {}
        # Of an attribute's terms, the heaviest speaks for it; of a place's, the narrowest.
        for term in sorted(range(len(keys)), key=lambda term: (-weights[term], -keys[term][1])):
            kind, position = keys[term]
            if kind not in events.attributes:
                self._first.append(term)
            elif kind == events.sector:
                self._sectors[term] = events.attributes[kind].values[position]
            elif _tells(events, keys[term], kind in others):
                others.setdefault(kind, []).append(term)
        self._others = sorted(others.values(), key=min)
        self._given = [term for term in self._sectors if keys[term][1] not in query.inferred]

    def of(
        self, deals: Sequence[int], sentences: Sequence[str], parts: Sequence[float]
    ) -> list[str]:
        """An investor's reasons, given its evidence and its part of the score for each term."""
        has_deals, sentence = deals.__getitem__, sentences.__getitem__
        first = list(filter(sentence, self._first))
        others = [
            terms[0] if deals[terms[0]] else next(filter(has_deals, terms), terms[0])
            for terms in self._others
        ]
        sectors = sorted(filter(has_deals, self._sectors), key=has_deals, reverse=True)
        if self._sectors and not sectors:
            return self._without_sector([*first, *others], deals, sentences, parts)

        # Every tag that the founder gave is answered, and the pitch's fill what room is left.
        if len(sectors) > _MOST_SECTORS:
            inferred = [term for term in sectors if term not in self._given]
            room = max(_MOST_SECTORS - (len(sectors) - len(inferred)), 0)
            sectors = [term for term in sectors if term not in inferred[room:]]
        reasons = [*map(sentence, first + sectors)]
        if missing := [term for term in self._given if not deals[term]]:
            reasons.append(self._none_in(missing))
        return [*reasons, *map(sentence, others)]

    def _without_sector(
        self,
        terms: list[int],
        deals: Sequence[int],
        sentences: Sequence[str],
        parts: Sequence[float],
    ) -> list[str]:
        """The first reason says why an investor with no deal in the sector is listed at all."""
        lack = self._none_in([*self._sectors])
        if len(self._sectors) > _MOST_SECTORS:
            lack = f"No deals in any of these {len(self._sectors)} sectors"
        if self._justify:
            backed = [term for term in terms if deals[term]]
            best = max(backed, key=parts.__getitem__, default=None)
            if best is None or parts[best] < _DECISIVE:
                lack += "; here because of its overall activity"
            else:
                lack += f"; here because of its {sentences[best]}"
                terms.remove(best)
        return [lack, *(sentences[term] for term in terms)]

    def _none_in(self, sectors: Sequence[int]) -> str:
        return f"No {listed([self._sectors[term] for term in sectors], 'or', len(sectors))} deals"
