"""From a pitch to weighted tags: those of similar companies, and those that it names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Floats, Sparse, row_of
from firstcheck_index.attributes.words import stems_of, words_of
from firstcheck_index.vocabulary import Vocabulary, short_forms

NEIGHBOURS = 30
MAX_TAGS = 5
_LEAST_SIMILARITY = 0.05
_LEAST_SHARE = 0.3
"""Of the best tag's evidence. A tag with less is left out."""
_NAMED = 0.3
"""What naming a tag in full is worth, where the vote of all neighbours is worth 1."""
_COMPANIES_A_WORD = 3_000
"""A word looks up only so many of its companies, which bounds the time that a pitch takes."""


class Pitch(NamedTuple):
    """A pitch, understood."""

    tags: dict[int, float]
    """Best first. The best has the weight 1."""
    similarity: Floats | None
    """The cosine of each company's description with the pitch, if any shares a word with it."""


class PitchReader:
    def __init__(
        self, stems: Vocabulary, company_stem: Sparse, tags: Vocabulary, company_tag: Sparse
    ) -> None:
        self._company_tag = company_tag
        self._stems = dict(zip(stems.names, range(len(stems)), strict=True))
        described = max(int(np.count_nonzero(np.diff(company_stem.indptr))), 1)
        having = np.bincount(company_stem.indices, minlength=len(stems))
        self._rarity = np.log(1 + described / (having + 1))
        weighted = company_stem * self._rarity
        lengths = np.sqrt(weighted.power(2).sum(axis=1))
        self._postings = (weighted / np.maximum(lengths, 1e-9)[:, np.newaxis]).T.tocsr()
        self._names = _TagNames(
            tags, np.bincount(company_tag.indices, minlength=len(tags)).tolist()
        )

    def read(self, text: str, ignored: Collection[int] = ()) -> Pitch:
        """What a pitch is about, apart from the `ignored` tags."""
        words = words_of(text)
        evidence = self._names.named_in(text, words)
        similarity = self._similarity(stems_of(words))
        if similarity is not None:
            self._add_votes(evidence, similarity)
        best = sorted(evidence, key=lambda tag: (-evidence[tag], tag))[:MAX_TAGS]
        kept = [it for it in best if evidence[it] >= _LEAST_SHARE * evidence[best[0]]]
        kept = [tag for tag in kept if tag not in ignored]
        return Pitch({tag: round(evidence[tag] / evidence[kept[0]], 2) for tag in kept}, similarity)

    def _similarity(self, stems: Collection[str]) -> Floats | None:
        known = sorted({self._stems[stem] for stem in stems if stem in self._stems})
        if not known:
            return None
        postings, rarity = self._postings, self._rarity[known]
        starts = postings.indptr[known].tolist()
        ends = np.minimum(postings.indptr[1:][known], np.add(starts, _COMPANIES_A_WORD)).tolist()
        spans = list(map(slice, starts, ends))
        companies = np.concatenate([postings.indices[span] for span in spans])
        weights = np.concatenate([postings.data[span] for span in spans])
        weights *= (rarity / np.sqrt(rarity @ rarity)).repeat(np.subtract(ends, starts))
        return np.asarray(np.bincount(companies, weights, postings.shape[1]), np.float64)

    def _add_votes(self, evidence: defaultdict[int, float], similarity: Floats) -> None:
        """The most similar companies vote for their tags, the closest by far the most."""
        nearest = (similarity >= _LEAST_SIMILARITY).nonzero()[0]
        if len(nearest) > NEIGHBOURS:
            nearest = nearest[similarity[nearest].argpartition(-NEIGHBOURS)[-NEIGHBOURS:]]
        votes = similarity[nearest] ** 2
        # The constant keeps a few faint neighbours from outvoting a tag that was named.
        votes /= votes.sum() + 0.1
        for company, vote in zip(nearest.tolist(), votes.tolist(), strict=True):
            for tag in row_of(self._company_tag, company).tolist():
                evidence[tag] += vote


class _TagNames:
    """Finds the tags that a text names, in full or in part."""

    def __init__(self, tags: Vocabulary, sizes: list[int]) -> None:
        forms = [list(_forms(name)) for name in tags.names]
        tags_with: defaultdict[str, set[int]] = defaultdict(set)
        for tag, own in enumerate(forms):
            for stem in set().union(*own):
                tags_with[stem].add(tag)
        # A word such as "services", which many tags have, names little of any of them.
        rarity = {stem: 1 / log(1 + len(having)) for stem, having in tags_with.items()}
        self._parts: defaultdict[str, list[tuple[int, int, float]]] = defaultdict(list)
        for tag, own in enumerate(forms):
            for number, stems in enumerate(own):
                for stem in stems:
                    self._parts[stem].append(
                        (tag, number, rarity[stem] / sum(map(rarity.__getitem__, stems)))
                    )
        largest = log(1 + max(sizes, default=1))
        self._worth = [_NAMED * (0.5 + 0.5 * log(1 + size) / largest) for size in sizes]

    def named_in(self, text: str, words: list[str]) -> defaultdict[int, float]:
        # Joined pairs let "health care" name the tag "Healthcare".
        stems = {*stems_of([*words, *map("".join, pairwise(words))])}
        stems.update(re.findall(r"\b([A-Z]{2,5})s?\b", text, re.ASCII))
        covered: defaultdict[tuple[int, int], float] = defaultdict(float)
        for stem in sorted(stems & self._parts.keys()):
            for tag, number, share in self._parts[stem]:
                covered[tag, number] += share
        evidence: defaultdict[int, float] = defaultdict(float)
        for (tag, _), share in covered.items():
            if share >= 0.49:
                evidence[tag] = max(evidence[tag], self._worth[tag] * share**2)
        return evidence


def _forms(name: str) -> Iterator[list[str]]:
    """The ways to name a tag, each as stems: by its words, by them joined, or by its initials."""
    for form in short_forms(name) or [name]:
        words = words_of(form)
        yield sorted(set(stems_of(words)))
        if len(words) > 1 and form.isascii():
            yield stems_of(["".join(words)])
            yield ["".join(word[0] for word in words).upper()]
