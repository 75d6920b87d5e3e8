"""Explaining a ranking. What is asked about most is kept, since each count reads many events."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from firstcheck_index.arrays import Floats, best
from firstcheck_index.attributes.definitions import AMOUNT
from firstcheck_index.data.events import Events
from firstcheck_index.engine.evidence.held_back import Contender, held_back
from firstcheck_index.engine.evidence.outlook import FEW_DEALS, caution, outlook
from firstcheck_index.engine.evidence.profiles import Fields, Profile, deal_in_brief, profile_of
from firstcheck_index.engine.evidence.reasons import Reasons
from firstcheck_index.engine.evidence.sentences import Evidence, Role, role_of
from firstcheck_index.engine.evidence.stated import EXCLUDING, mismatches
from firstcheck_index.engine.filters import ONLY
from firstcheck_index.engine.kinds import kind_named
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.engine.ranking import Ranking
from firstcheck_index.engine.scores.shares import Standings, running_totals
from firstcheck_index.models.layout import Layout, RowKey
from firstcheck_index.queries.startup import Query
from firstcheck_index.wording import counted

SIMILAR_COMPANIES = 3
COMPARABLES = 5
FIRST = 10
"""The names that a list is judged by."""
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
    rank: int
    share: float | None
    role: Role
    mismatches: Sequence[str]
    held_back: str


class Explained(NamedTuple):
    """What `explain` adds to an answer."""

    terms: Sequence[Term]
    investors: Sequence[Explanation]
    comparables: Sequence[int]
    overall: Mapping[str, Any]
    """What is said of the whole list, by the response's fields."""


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
        self._role = lru_cache(maxsize=16_384)(partial(role_of, events))
        self._has_stated = any(fact.name in portfolios.facts for fact in EXCLUDING)
        self._deal = lru_cache(maxsize=32_768)(partial(deal_in_brief, events))

    def explain(
        self,
        layout: Layout,
        query: Query,
        ranking: Ranking,
        page: Sequence[int],
        first: Sequence[int],
        filters: Collection[str],
    ) -> Explained:
        """`first` are the first ten of the list that the `page` is from, after its `filters`."""
        events, portfolios, (keys, weights) = self._events, self._portfolios, ranking.terms
        by_term = [self._evidence(key) for key in keys]
        terms = [Term(*own.label, weight) for own, weight in zip(by_term, weights, strict=True)]
        chosen = ONLY in filters  # Those are not here for their scores, and are not ours to judge.
        reasons = Reasons(events, query, keys, weights, layout.blended and not chosen)
        nearness = portfolios.nearness.to(query)
        sizes = query.values.get(AMOUNT.name, {})
        size = max(sizes, key=sizes.__getitem__, default=None)

        standings = Standings(ranking.scores(), ranking.unit, query.committed)
        ranks = standings.ranks(np.array(page, np.intp))
        shares = standings.shares() if layout.blended else None
        leaders = []
        if chosen and max(ranks, default=0) > FIRST:
            leaders = self._contenders(ranking, by_term, best(standings.scores, FIRST).tolist())

        explanations = []
        for rank, own in zip(ranks, self._contenders(ranking, by_term, page), strict=True):
            record, parts, investor = own.record, own.parts.tolist(), own.record.investor
            deals, sentences = zip(*own.evidence, strict=True)
            why = reasons.of(deals, sentences, parts)
            if len(record.deals) <= FEW_DEALS:
                why.append(f"Listed on only {counted(len(record.deals), 'deal')} in this data")
            explanation = Explanation(
                parts,
                deals,
                why,
                self.profile(investor).facts,
                [*map(self._deal, record.most_like(nearness, SIMILAR_COMPANIES))],
                rank,
                None if shares is None else shares.item(investor),
                self._role(record, size),
                [*mismatches(portfolios, query, investor)] if self._has_stated else (),
                held_back(events, keys, own, leaders) if leaders and rank > FIRST else "",
            )
            explanations.append(explanation)

        overall = {} if shares is None else _outlook(layout, shares, bool(filters))
        sectors = [own for own, key in zip(by_term, keys, strict=True) if key[0] == events.sector]
        counts = [
            (portfolios.deals.item(investor), any(own[investor].deals for own in sectors))
            for investor in (() if chosen else first)
        ]
        overall["caution"] = caution(events, bool(sectors), counts)
        comparables = portfolios.nearness.nearest(nearness, COMPARABLES)
        return Explained(terms, explanations, comparables, overall)

    def _contenders(
        self, ranking: Ranking, by_term: Sequence[_TermEvidence], investors: Sequence[int]
    ) -> list[Contender]:
        positions = np.array(investors, np.intp)
        values = np.array([row.values.take(positions) for row in ranking.rows], np.float64)
        parts = values.T * [ranking.unit * weight for weight in ranking.terms.weights]
        return [
            Contender(self.profile(investor).record, own, [term[investor] for term in by_term])
            for investor, own in zip(investors, parts, strict=True)
        ]


def _outlook(layout: Layout, shares: Floats, is_filtered: bool) -> dict[str, Any]:
    """Shares that no backtest has checked get no sentence."""
    half, totals = running_totals(shares)
    fields: dict[str, Any] = {"half_list_size": half, "share_of_first": totals}
    if layout.calibration:
        newcomers = layout.calibration.newcomer_share
        fields |= {"newcomer_share": newcomers, "outlook": outlook(half, newcomers, is_filtered)}
    return fields
