"""The chance that a startup has each tag: a logistic regression on its pitch's signals."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import diags_array

from firstcheck_index.arrays import Floats, Mask, Sparse, best, links_from
from firstcheck_index.data.events import Events
from firstcheck_index.semantics.embeddings import Corpus, Embeddings
from firstcheck_index.semantics.encoder import unit

type Weights = Mapping[str, float]

WITHOUT_DESCRIPTIONS = {
    "always": -1.9,
    "size": 0.89,
    "named": 1.61,
    "share of the named": 1.27,
    "goes with the named": 6.42,
    "near its name": 1.16,
}
WITH_DESCRIPTIONS = {
    "always": -1.72,
    "size": 0.69,
    "named": 1.12,
    "share of the named": 0.66,
    "goes with the named": 1.87,
    "near its name": 0.37,
    "near its companies": 0.62,
    "votes by meaning": 0.31,
    "votes by words": 2.0,
}
"""Both were fitted on public pitches and descriptions. docs/method.md explains each signal."""

ENOUGH_DESCRIPTIONS = 200
_HELD_OUT = 400
_PULL = 20.0
"""How hard a table's own weights are drawn to the fixed ones."""
_NEIGHBOURS = 30
_TEMPERATURE = 0.07
"""A neighbour whose cosine is this much lower has a vote 2.7 times smaller."""


class Signals(NamedTuple):
    by_name: dict[str, Floats]
    """Each has a number for each of the corpus's tags."""
    cosines: Floats
    """With each of its descriptions."""
    sector_cosine: float
    """With the nearest sector, whether or not the data has it."""

    def chances(self, weights: Weights) -> Floats:
        return np.asarray(
            _logistic(sum(weight * self.by_name[name] for name, weight in weights.items()))
        )


class TagSignals:
    def __init__(self, events: Events, corpus: Corpus, embeddings: Embeddings, used: Mask) -> None:
        """It learns only from the companies that are `used`."""
        self._words, self._corpus, self._used = events.pitch_reader, corpus, used
        self._sector_count = events.company_sector.shape[1]
        company_tag: Any = diags_array(used.astype(np.float32)) @ events.company_tag[:, corpus.tags]
        self.sizes: Floats = company_tag.sum(axis=0)
        tagged = int(np.count_nonzero(company_tag.sum(axis=1)))
        self._size = np.log(np.maximum(self.sizes, 0.5) / max(tagged, 1))

        together = company_tag.T @ company_tag - diags_array(self.sizes)
        goes_with: Sparse = diags_array(1 / (self.sizes + 2)) @ together
        self._comes_with: Sparse = goes_with.T.tocsr()
        """Tag by tag: the share of the second one's companies that also have the first."""

        # All sectors' phrases are much alike, so only how one differs from their mean counts.
        phrases = embeddings.of(corpus.sectors)
        self._phrases = unit(phrases - phrases.mean(axis=0))
        self.names = self._moved(1, goes_with @ self._phrases[: len(corpus.tags)])
        """Each sector's vector, drawn towards those of the tags that it goes with."""

        self._descriptions = embeddings.of(corpus.descriptions)
        self._described_tags: Sparse = company_tag[corpus.companies]
        self._middle = self._descriptions.sum(axis=0) / max(len(corpus.companies), 1)
        self._centres = self._moved(2, self._described_tags.T @ (self._descriptions - self._middle))

    def _moved(self, weight: float, shifts: Floats) -> Floats:
        vectors = weight * self._phrases
        vectors[: len(shifts)] += shifts
        return unit(vectors)

    def of(self, text: str, vector: Floats) -> Signals:
        named = self._by_tag(self._words.names.named_in(text))
        shares = named / (named.sum() + 0.3)
        cosines = self._descriptions @ vector * self._used[self._corpus.companies]
        by_words = self._words.similarity(text) * self._used
        by_name = {
            "always": np.ones(len(named)),
            "size": self._size,
            "named": named,
            "share of the named": shares,
            "goes with the named": self._comes_with @ shares,
            "near its name": self._standing(self.names @ vector),
            "near its companies": self._standing(self._centres @ (vector - self._middle)),
            "votes by meaning": np.log(0.02 + self._votes(cosines)),
            "votes by words": np.sqrt(self._words.votes(by_words)[self._corpus.tags]),
        }
        return Signals(by_name, cosines, float((self._phrases @ vector).max()))

    def _by_tag(self, evidence: Mapping[int, float]) -> Floats:
        values = np.zeros(self._sector_count)
        values[list(evidence)] = list(evidence.values())
        return values[self._corpus.tags]

    def _standing(self, cosines: Floats) -> Floats:
        """In standard deviations among all sectors, which any encoder's cosines have alike."""
        return np.asarray((cosines[: len(self.sizes)] - cosines.mean()) / cosines.std())

    def _votes(self, cosines: Floats) -> Floats:
        if not len(cosines):
            return np.zeros(len(self.sizes))
        nearest = best(cosines, _NEIGHBOURS)
        votes = np.exp(cosines[nearest] / _TEMPERATURE)
        voter, tag = links_from(self._described_tags, nearest)
        return np.bincount(tag, votes[voter] / votes.sum(), len(self.sizes))


def weights_for(events: Events, corpus: Corpus, embeddings: Embeddings) -> Weights:
    """A table with enough descriptions gets its own, by guessing the tags of some from the rest."""
    is_tagged = np.diff(events.company_tag.indptr) > 0
    examples = np.flatnonzero(is_tagged[corpus.companies])
    if len(examples) < ENOUGH_DESCRIPTIONS:
        return WITH_DESCRIPTIONS if 2 * len(examples) > is_tagged.sum() else WITHOUT_DESCRIPTIONS

    held = np.random.default_rng(0).permutation(examples)[: min(len(examples) // 4, _HELD_OUT)]
    used = np.ones(len(events.companies), np.bool_)
    used[corpus.companies[held]] = False
    source = TagSignals(events, corpus, embeddings, used)
    texts = [corpus.descriptions[at] for at in held]
    found = [own.by_name for own in map(source.of, texts, embeddings.of(texts), strict=True)]
    signals = np.stack([np.concatenate([own[name] for own in found]) for name in WITH_DESCRIPTIONS])
    real = events.company_tag[corpus.companies[held]][:, corpus.tags].toarray().ravel()

    weights = fixed = np.array([*WITH_DESCRIPTIONS.values()])
    for _ in range(12):  # Newton's method, with a curvature that is never too low for a full step.
        chances = _logistic(weights @ signals)
        slope = signals @ (chances - real) + _PULL * (weights - fixed)
        spread = np.maximum(chances * (1 - chances), abs(chances - real) / 4)
        curvature = (signals * spread) @ signals.T + _PULL * np.eye(len(fixed))
        weights = weights - np.linalg.solve(curvature, slope)
    return dict(zip(WITH_DESCRIPTIONS, weights.tolist(), strict=True))


def _logistic(log_odds: Floats | float) -> Floats:
    """SciPy's would add a tenth of a second to every start."""
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
