"""Weighing what a pitch names against the tags of the companies that are described most like it."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Floats, Sparse, largest, links_from
from firstcheck_index.attributes.words import stems_of, words_of
from firstcheck_index.pitches.names import TagNames
from firstcheck_index.vocabulary import Vocabulary

NEIGHBOURS = 30
MAX_TAGS = 5
NEAR = 0.2
"""The cosine from which a description shares more than a stray word with a pitch."""
_SHORT = 30
"""A description with more words than this has lower cosines, and so a lower floor."""
_LEAST_SIMILARITY = 0.05
_LEAST_SHARE = 0.3
"""Of the best tag's evidence. A tag with less is left out."""
_NAMED = 0.15
"""What naming a tag in a long text is worth, where the vote of all neighbours is worth 1."""
_DOUBT = 0.05
"""A vote for nothing, so that a few faint neighbours do not outvote a tag that was named."""
_COMPANIES_A_WORD = 3_000
"""A word looks up only so many of its companies, which bounds the time that a pitch takes."""


class Pitch(NamedTuple):
    """A pitch, understood."""

    tags: dict[int, float]
    """Best first. The best has the weight 1."""
    nearness: Floats | None
    """Each company's cosine with it: 0 if that is not near, and NaN without a description."""
    fault: str = ""
    """If it is known why it has no tags, the end of a sentence that starts with "the pitch"."""


type ReadPitch = Callable[[str, Collection[int]], Pitch]
"""Gives what a pitch is about, apart from some tags that are to be ignored."""


def weighted(evidence: Mapping[int, float], ignored: Collection[int]) -> dict[int, float]:
    """A pitch's tags, given the evidence for each, best first."""
    kept = [tag for tag in evidence if tag not in ignored]
    return {tag: round(evidence[tag] / evidence[kept[0]], 2) for tag in kept}


class PitchReader:
    def __init__(
        self, stems: Vocabulary, company_stem: Sparse, tags: Vocabulary, company_tag: Sparse
    ) -> None:
        self._company_tag = company_tag
        self._stems = dict(zip(stems.names, range(len(stems)), strict=True))
        words = np.diff(company_stem.indptr)
        self._has_words = words > 0
        self._floor = (NEAR * np.sqrt(_SHORT / np.maximum(words, _SHORT))).astype(np.float32)
        described = max(int(self._has_words.sum()), 1)
        having = np.bincount(company_stem.indices, minlength=len(stems))
        self._rarity = np.log(1 + described / (having + 1))
        self._rarest = np.log(1 + described / 2)
        by_rarity = company_stem * self._rarity
        lengths: Floats = np.sqrt(by_rarity.power(2).sum(axis=1))
        self._postings = (by_rarity / np.maximum(lengths, 1e-9)[:, np.newaxis]).T.tocsr()
        sizes = np.bincount(company_tag.indices, minlength=len(tags))
        self.names = TagNames(tags, sizes.tolist())
        # A tag that most companies have gets many votes, whatever the pitch.
        self._vote_worth = 1 - 0.9 * sizes / company_tag.shape[0]

    def read(self, text: str, ignored: Collection[int] = ()) -> Pitch:
        # A long text names many tags in passing, and a short one means each word.
        worth = _NAMED + 3 / (1 + len(words_of(text)))
        similarity = self.similarity(text)
        evidence = self.votes(similarity)
        for tag, weight in self.names.named_in(text).items():
            evidence[tag] += worth * weight

        best = largest(evidence, MAX_TAGS)
        kept = [tag for tag in best if evidence[tag] >= _LEAST_SHARE * evidence[best[0]]]
        nearness = np.where(self._has_words, similarity * (similarity >= self._floor), np.nan)
        return Pitch(weighted({tag: evidence.item(tag) for tag in kept}, ignored), nearness)

    def similarity(self, text: str) -> Floats:
        """The cosine of each company's description with a text."""
        stems = stems_of(words_of(text))
        known = sorted({self._stems[stem] for stem in stems if stem in self._stems})
        if not known:
            return np.zeros(len(self._has_words))
        postings, rarity = self._postings, self._rarity[known]
        # Words that no description has still say that the pitch is about something else.
        length = np.sqrt(rarity @ rarity + (len(set(stems)) - len(known)) * self._rarest**2)
        starts = postings.indptr[known].tolist()
        ends = np.minimum(postings.indptr[1:][known], np.add(starts, _COMPANIES_A_WORD)).tolist()
        spans = list(map(slice, starts, ends, strict=True))
        companies = np.concatenate([postings.indices[span] for span in spans])
        weights = np.concatenate([postings.data[span] for span in spans])
        weights *= (rarity / length).repeat(np.subtract(ends, starts))
        return np.asarray(np.bincount(companies, weights, postings.shape[1]), np.float64)

    def votes(self, similarity: Floats) -> Floats:
        """The most similar companies vote for their tags, the closest by far the most."""
        nearest = (similarity >= _LEAST_SIMILARITY).nonzero()[0]
        if len(nearest) > NEIGHBOURS:
            nearest = nearest[similarity[nearest].argpartition(-NEIGHBOURS)[-NEIGHBOURS:]]
        votes = similarity[nearest] ** 2
        votes /= votes.sum() + _DOUBT
        voter, tag = links_from(self._company_tag, nearest)
        return np.bincount(tag, votes[voter], len(self._vote_worth)) * self._vote_worth
