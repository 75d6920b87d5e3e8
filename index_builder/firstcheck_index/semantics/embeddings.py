"""The texts of a table that an encoder has read: its tags and descriptions, and our examples."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstcheck_index.arrays import Floats, Ints, largest
from firstcheck_index.attributes.definitions import PITCH
from firstcheck_index.data.events import Events
from firstcheck_index.pitches.names import sector_lines
from firstcheck_index.progress import Progress
from firstcheck_index.semantics.encoder import Encoder, unit

MAX_COMPANIES = 50_000
MAX_TAGS = 2_000


class Corpus(NamedTuple):
    """What a pitch is compared with."""

    companies: Ints
    """The described companies with the latest deals."""
    descriptions: list[str]
    tags: Ints
    """The commonest."""
    sectors: list[str]
    """A phrase for each of those, and then for the usual sectors, against which they stand out."""

    @staticmethod
    def of(events: Events) -> Corpus:
        latest = events.latest_description
        described = np.flatnonzero(latest >= 0)
        companies = np.sort(described[latest[described].argsort()[-MAX_COMPANIES:]])
        data = events.attributes[PITCH.name]
        texts = data.said.indices[data.said.indptr[latest[companies]]].tolist()

        tags = largest(np.bincount(events.company_tag.indices), MAX_TAGS)
        usual = [names[0] for names, _ in sector_lines() if names[0].isascii()]
        phrases = [f"A {name} startup" for name in (*(events.tags[tag] for tag in tags), *usual)]
        return Corpus(companies, [data.texts[at] for at in texts], np.array(tags, np.intp), phrases)


class Embeddings(NamedTuple):
    """Vectors by their text, so that a later build can use them again."""

    encoder: Encoder
    keys: NDArray[np.uint64]
    """A hash of each text, in order."""
    vectors: NDArray[np.int8]

    def of(self, texts: Sequence[str]) -> Floats:
        """The unit vectors of texts that are all here."""
        return unit(self.vectors[self.keys.searchsorted(_keys(texts))].astype(np.float32))


def embed(
    encoder: Encoder, texts: Sequence[str], earlier: Embeddings | None, progress: Progress
) -> Embeddings:
    """Only the texts that are not among the `earlier` ones are encoded."""
    keys, firsts = np.unique(_keys(texts), return_index=True)
    is_new, parts = np.ones(len(keys), np.bool_), []
    if earlier and earlier.encoder == encoder:
        is_new = ~np.isin(keys, earlier.keys)
        parts.append(earlier.vectors[np.isin(earlier.keys, keys)])
    if is_new.any():
        vectors = encoder.encode([texts[at] for at in firsts[is_new].tolist()], progress)
        parts.append(np.rint(127 * vectors / abs(vectors).max(1, keepdims=True)).astype(np.int8))
    order = np.concatenate([keys[~is_new], keys[is_new]]).argsort()
    return Embeddings(encoder, keys, np.concatenate(parts)[order])


def _keys(texts: Sequence[str]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")
