"""Weighing what a pitch names against the tags of the companies that are described most like it."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Floats, Sparse, row_of
from firstcheck_index.attributes.words import stems_of, words_of
from firstcheck_index.pitches.names import TagNames
from firstcheck_index.vocabulary import Vocabulary

NEIGHBOURS = 30
MAX_TAGS = 5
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
        self._rarest = np.log(1 + described / 2)
        weighted = company_stem * self._rarity
        lengths = np.sqrt(weighted.power(2).sum(axis=1))
        self._postings = (weighted / np.maximum(lengths, 1e-9)[:, np.newaxis]).T.tocsr()
        sizes = np.bincount(company_tag.indices, minlength=len(tags))
        self._names = TagNames(tags, sizes.tolist())
        # A tag that most companies have gets many votes, whatever the pitch.
        self._vote_worth: list[float] = (1 - 0.9 * sizes / company_tag.shape[0]).tolist()

    def read(self, text: str, ignored: Collection[int] = ()) -> Pitch:
        """What a pitch is about, apart from the `ignored` tags."""
        words = words_of(text)
        # A long text names many tags in passing, and a short one means each word.
        worth = _NAMED + 3 / (1 + len(words))
        evidence = {
            tag: worth * weight for tag, weight in self._names.named_in(text, words).items()
        }
        similarity = self._similarity(stems_of(words))
        if similarity is not None:
            self._add_votes(evidence, similarity)
        best = sorted(evidence, key=lambda tag: (-evidence[tag], tag))[:MAX_TAGS]
        kept = [other for other in best if evidence[other] >= _LEAST_SHARE * evidence[best[0]]]
        kept = [tag for tag in kept if tag not in ignored]
        return Pitch({tag: round(evidence[tag] / evidence[kept[0]], 2) for tag in kept}, similarity)

    def _similarity(self, stems: Collection[str]) -> Floats | None:
        known = sorted({self._stems[stem] for stem in stems if stem in self._stems})
        if not known:
            return None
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

    def _add_votes(self, evidence: dict[int, float], similarity: Floats) -> None:
        """The most similar companies vote for their tags, the closest by far the most."""
        nearest = (similarity >= _LEAST_SIMILARITY).nonzero()[0]
        if len(nearest) > NEIGHBOURS:
            nearest = nearest[similarity[nearest].argpartition(-NEIGHBOURS)[-NEIGHBOURS:]]
        votes = similarity[nearest] ** 2
        votes /= votes.sum() + _DOUBT
        for company, vote in zip(nearest.tolist(), votes.tolist(), strict=True):
            for tag in row_of(self._company_tag, company).tolist():
                evidence[tag] = evidence.get(tag, 0) + vote * self._vote_worth[tag]
