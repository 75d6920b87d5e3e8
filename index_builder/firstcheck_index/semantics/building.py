"""Making what an index keeps for reading pitches, and its stored parts."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firstcheck_index.data.events import Events
from firstcheck_index.data.packing import Parts, ReadPart
from firstcheck_index.errors import BadInput, Unavailable
from firstcheck_index.progress import Progress, silent
from firstcheck_index.semantics.chances import Weights, weights_for
from firstcheck_index.semantics.embeddings import Corpus, Embeddings, embed
from firstcheck_index.semantics.encoder import Encoder
from firstcheck_index.semantics.hub import fetch_encoder
from firstcheck_index.semantics.screening import ENGLISH, EXAMPLES, languages_of

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
NO_ENCODER = "none"
_SAME_SENTENCE = (
    "We help farmers sell their harvest",
    "Wir helfen Bauern, ihre Ernte zu verkaufen",
)


@dataclass(frozen=True)
class Semantics:
    embeddings: Embeddings
    weights: Weights
    languages: Sequence[str]
    """Those of the table's own words."""
    multilingual: bool
    """Whether the encoder reads more than English."""

    def pack(self) -> Parts:
        encoder, keys, vectors = self.embeddings
        contents = {
            "encoder": encoder.name,
            "weights": self.weights,
            "languages": self.languages,
            "multilingual": self.multilingual,
        }
        yield "contents", json.dumps(contents).encode()
        yield "model", encoder.model.tobytes()
        yield "tokenizer", encoder.tokenizer.tobytes()
        yield "keys", keys.tobytes()
        yield "vectors", vectors.tobytes()

    @staticmethod
    def unpack(part: ReadPart) -> Semantics:
        contents = json.loads(part("contents"))
        encoder = Encoder.of(contents.pop("encoder"), part("model"), part("tokenizer"))
        keys = np.frombuffer(part("keys"), "<u8")
        vectors = np.frombuffer(part("vectors"), np.int8).reshape(len(keys), -1)
        return Semantics(Embeddings(encoder, keys, vectors), **contents)


@dataclass
class Embedder:
    """Gets its encoder when it is first needed, and encodes no text twice."""

    choice: str = ""
    """As `--encoder` takes it. Unset, it is that of the `earlier` embeddings, or the default."""
    earlier: Embeddings | None = None

    @staticmethod
    def like(stored: Semantics | None) -> Embedder:
        """With the encoder of a stored version, or with none. It never needs the network."""
        return Embedder("", stored.embeddings) if stored else Embedder(NO_ENCODER)

    @cached_property
    def encoder(self) -> Encoder | None:
        kept = self.earlier.encoder if self.earlier else None
        if self.choice.lower() == NO_ENCODER:
            return None
        if kept and not self.choice:
            return kept
        try:
            return fetch_encoder(self.choice or DEFAULT_ENCODER)
        except (BadInput, Unavailable) as error:
            if self.choice and isinstance(error, BadInput):
                raise
            outcome = f"{kept.name} stays" if kept else "pitches are read by their words alone"
            logging.getLogger("firstcheck").warning("%s, so %s", error, outcome)
            return kept

    def semantics_of(self, events: Events, progress: Progress = silent) -> Semantics | None:
        """None without an encoder, or where the events have no text that it can read."""
        corpus = Corpus.of(events)
        if not (len(corpus.tags) or corpus.descriptions) or not self.encoder:
            return None
        tags = ", ".join(events.tags[tag] for tag in corpus.tags[:50])
        languages = languages_of(corpus.descriptions or [tags])
        in_english, in_german = self.encoder.encode(_SAME_SENTENCE)
        multilingual = bool(in_english @ in_german > 0.7)
        if not multilingual and ENGLISH not in languages:
            return None

        texts = [*corpus.descriptions, *corpus.sectors, *EXAMPLES]
        self.earlier = embeddings = embed(self.encoder, texts, self.earlier, progress)
        weights = weights_for(events, corpus, embeddings)
        return Semantics(embeddings, weights, languages, multilingual)
