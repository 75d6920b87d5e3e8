"""Explaining a ranking. What is asked about most is kept, since each count reads many events."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from firstcheck_index.data.events import Events
from firstcheck_index.engine.evidence.profiles import Fields, Profile, deal_in_brief, profile_of
from firstcheck_index.engine.evidence.reasons import Reasons
from firstcheck_index.engine.evidence.sentences import Evidence
from firstcheck_index.engine.kinds import kind_named
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.engine.ranking import Ranking
from firstcheck_index.models.layout import Layout, RowKey
from firstcheck_index.queries.startup import Query

SIMILAR_COMPANIES = 3
COMPARABLES = 5
_INVESTORS_A_TERM = 1_024


class Term(NamedTuple):
    kind: str
    name: str
    id: str
    weight: float


class Explanation(NamedTuple):
    """Of one investor's place. Its fields are those of an answer's investor."""

    term_scores: Sequence[float]
    term_deals: Sequence[int]
    reasons: Sequence[str]
    facts: Fields
    similar_companies: Sequence[Fields]


class _TermEvidence(dict[int, Evidence]):
    """One term's evidence, by investor."""

    def __init__(self, events: Events, profile: Callable[[int], Profile], key: RowKey) -> None:
        self._events, self._profile, self._key = events, profile, key
        self._kind = kind_named(key[0])
        self.label = (self._kind.shown, *self._kind.label(events, key))

    def __missing__(self, investor: int) -> Evidence:
        if len(self) >= _INVESTORS_A_TERM:
            self.clear()
        record = self._profile(investor).record
        self[investor] = found = self._kind.evidence(self._events, record, self._key)
        return found


class Explainer:
    def __init__(self, portfolios: Portfolios) -> None:
        self._events = events = portfolios.events
        self._portfolios = portfolios
        self.profile = lru_cache(maxsize=4_096)(partial(profile_of, portfolios))
        self._evidence = lru_cache(maxsize=1_024)(partial(_TermEvidence, events, self.profile))
        self._deal = lru_cache(maxsize=32_768)(partial(deal_in_brief, events))

    def explain(
        self, layout: Layout, query: Query, ranking: Ranking, investors: Sequence[int]
    ) -> tuple[list[Term], list[Explanation], list[int]]:
        """The ranking's terms, why each of some investors is where it is, and the comparables."""
        keys, weights = ranking.terms
        by_term = [self._evidence(key) for key in keys]
        terms = [Term(*own.label, weight) for own, weight in zip(by_term, weights, strict=True)]

        positions = np.array(investors, np.intp)
        values = np.array([row.values.take(positions) for row in ranking.rows], np.float64)
        parts = (values.T * [layout.unit * weight for weight in weights]).tolist()
        reasons = Reasons(self._events, query, keys, weights, layout.blended)
        nearness = self._portfolios.nearness.to(query)

        explanations = []
        columns = (map(term.__getitem__, investors) for term in by_term)
        for investor, own_parts, *evidence in zip(investors, parts, *columns, strict=True):
            record, facts = self.profile(investor)
            deals, sentences = zip(*evidence, strict=True)
            similar = [*map(self._deal, record.most_like(nearness, SIMILAR_COMPANIES))]
            why = reasons.of(deals, sentences, own_parts)
            explanations.append(Explanation(own_parts, deals, why, facts, similar))
        return terms, explanations, self._portfolios.nearness.nearest(nearness, COMPARABLES)
