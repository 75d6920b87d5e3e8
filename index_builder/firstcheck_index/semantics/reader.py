"""From a pitch to its likely tags and its near companies, or to why it has none."""

from collections.abc import Collection
from functools import cached_property, lru_cache

import numpy as np
from babel import Locale

from firstcheck_index.arrays import Floats, best
from firstcheck_index.data.events import Events
from firstcheck_index.pitches.names import broader_sectors
from firstcheck_index.pitches.reader import MAX_TAGS, Pitch, ReadPitch, weighted
from firstcheck_index.progress import Progress, silent
from firstcheck_index.semantics.building import Embedder, Semantics
from firstcheck_index.semantics.chances import Signals, TagSignals
from firstcheck_index.semantics.embeddings import Corpus
from firstcheck_index.semantics.encoder import Encoder
from firstcheck_index.semantics.screening import (
    CHINESE,
    ENGLISH,
    Sorts,
    language_of,
    what_it_claims,
)

LIKELY = 0.45
"""The chance from which a tag is shown."""
LIKELY_IF_NEW = 0.22
"""The same for a tag that is unlike all better ones, since near-synonyms share their chances."""
LIKELY_IF_BEST = 0.1
NEAR = 0.4
"""From where a description is near a pitch, if 0 is an unrelated text and 1 the same one."""
THIN = 10
"""A tag with fewer companies brings a broader one."""
_RELATED, _UNLIKE = 0.7, 0.5
"""Cosines of two tags."""
_PITCH_LIKE = 0.6
_LONGEST_CHATTER = 25
"""In words."""


class Pitches:
    """Reads pitches for some events: by meaning if it has an encoder, and else by words alone.

    Given an `Embedder`, it does nothing until the first pitch.
    """

    def __init__(
        self, events: Events, source: Semantics | Embedder | None, progress: Progress = silent
    ) -> None:
        self._events, self._source, self._progress = events, source, progress

    @cached_property
    def semantics(self) -> Semantics | None:
        if isinstance(self._source, Embedder):
            return self._source.semantics_of(self._events, self._progress)
        return self._source

    @cached_property
    def reader(self) -> ReadPitch:
        if self.semantics:
            return _SemanticReader(self._events, self.semantics).read
        return self._events.pitch_reader.read

    def read(self, text: str, ignored: Collection[int] = ()) -> Pitch:
        return self.reader(text, ignored)


class _SemanticReader:
    def __init__(self, events: Events, semantics: Semantics) -> None:
        self._semantics, self._words = semantics, events.pitch_reader
        corpus, self._count = Corpus.of(events), len(events.companies)
        everyone = np.ones(self._count, np.bool_)
        self._signals = TagSignals(events, corpus, semantics.embeddings, everyone)
        self._companies, self._tags = corpus.companies, corpus.tags
        self._broader_listed = broader_sectors(events.tags)
        self._sorts = Sorts(semantics.embeddings)
        self._near = NEAR + (1 - NEAR) * self._sorts.usual_cosine

    def read(self, text: str, ignored: Collection[int]) -> Pitch:
        semantics = self._semantics
        language = ENGLISH if semantics.multilingual else language_of(text)
        if language != ENGLISH:
            return self._by_words(text, ignored, language)

        claims = what_it_claims(text)
        vector = _vector_of(semantics.embeddings.encoder, claims)
        signals = self._signals.of(claims, vector)
        if fault := self._no_pitch(claims, vector, signals):
            return Pitch({}, None, fault)

        nearness = np.full(self._count, np.nan, np.float32)
        nearness[self._companies] = signals.cosines * (signals.cosines >= self._near)
        if not len(self._tags):  # Topics are the descriptions' own words.
            return self._words.read(claims, ignored)._replace(nearness=nearness)
        tags = weighted(self._likely(signals.chances(semantics.weights)), ignored)
        fault = "is unclear: none of this data's sectors is likely; add a tag, or say more"
        return Pitch(tags, nearness, "" if tags else fault)

    def _by_words(self, text: str, ignored: Collection[int], language: str) -> Pitch:
        """Chinese shares no word with English by accident, so its words are always tried."""
        is_known = language in self._semantics.languages
        if is_known or language == CHINESE:
            pitch = self._words.read(text, ignored)
            if is_known or pitch.tags:
                return pitch
        fault = f"seems to be in {Locale(language).english_name}, which this index cannot read"
        return Pitch({}, None, f"{fault}; write it in English, or add a tag")

    def _no_pitch(self, text: str, vector: Floats, signals: Signals) -> str:
        """A short text must sound like a pitch, or else be near a sector or name one."""
        sorts, named = self._sorts.of(vector), signals.by_name["named"].max(initial=0)
        likeness = sorts["pitch"] + signals.sector_cosine + 0.3 * named
        if likeness >= _PITCH_LIKE or len(text.split()) > _LONGEST_CHATTER:
            return ""
        is_unclear = sorts["unclear"] > sorts["off_topic"]
        what = "is unclear" if is_unclear else "seems to be off topic"
        return f"{what}; say what the startup makes, and for whom"

    def _likely(self, chances: Floats) -> dict[int, float]:
        """The likely tags with their chances, best first."""
        names, likely = self._signals.names, dict[int, float]()
        for at in best(chances, MAX_TAGS).tolist():
            is_new = all(names[at] @ names[better] < _UNLIKE for better in likely)
            least = LIKELY_IF_BEST if not likely else LIKELY_IF_NEW if is_new else LIKELY
            if chances[at] >= least:
                likely[at] = chances.item(at)
        for thin in [at for at in likely if self._signals.sizes[at] < THIN]:
            for broader in self._broader(thin):
                likely.setdefault(broader, min(likely.values()))
        return {self._tags.item(at): chance for at, chance in likely.items()}

    def _broader(self, thin: int) -> list[int]:
        """The tag most like a thin one among those of thrice its size, if any is much like it."""
        sizes, names = self._signals.sizes, self._signals.names
        is_listed = np.isin(self._tags, self._broader_listed.get(self._tags.item(thin), []))
        likeness = names[: len(sizes)] @ names[thin] + is_listed
        likeness *= sizes >= max(3 * sizes[thin], THIN)
        return [at for at in best(likeness, 1).tolist() if likeness[at] >= _RELATED]


@lru_cache(maxsize=1_024)
def _vector_of(encoder: Encoder, text: str) -> Floats:
    """A founder asks again with the same pitch after every other change."""
    return np.asarray(encoder.encode([text])[0])
