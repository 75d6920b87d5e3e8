"""What the events say of one attribute."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Ints, Sparse, largest, row_of, used_columns
from firstcheck_index.attributes.attribute import Attribute, Known, Meaning
from firstcheck_index.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class AttributeData:
    attribute: Attribute
    texts: list[str]
    """In their usual spelling, alphabetically. Each has an event."""
    said: Sparse
    """Event by text: 1 where the event has the text."""
    values: Vocabulary
    meanings: Sparse
    """Text by value: the weight that the text gives the value."""

    @staticmethod
    def of(attribute: Attribute, texts: list[str], said: Sparse) -> AttributeData:
        """The data for some events, with no trace of the texts that none of them has."""
        used, said = used_columns(said)
        texts = [texts[text] for text in used]
        names, weights = attribute.expand(texts, np.bincount(said.indices).tolist())
        return AttributeData(attribute, texts, said, Vocabulary(names), _rows(weights, len(names)))

    @staticmethod
    def empty(attribute: Attribute, events: int) -> AttributeData:
        """The data for so many events, of which none has the attribute."""
        return AttributeData.of(attribute, [], csr_array(np.zeros((events, 0), np.uint8)))

    def pruned(self) -> AttributeData:
        """The same data, with no trace of the texts and values that no event has."""
        if not self.attribute.separable:
            return AttributeData.of(self.attribute, self.texts, self.said)
        texts, said = used_columns(self.said)
        values, meanings = used_columns(self.meanings[np.array(texts, np.intp)])
        names = Vocabulary([self.values[value] for value in values])
        return AttributeData(self.attribute, [self.texts[t] for t in texts], said, names, meanings)

    @property
    def has_rows(self) -> bool:
        return self.attribute.has_rows and len(self.values) > 0

    @cached_property
    def finder(self) -> Callable[[str], Meaning]:
        deals = np.bincount(self.said.indices)
        return self.attribute.finder(Known(self.texts, deals, self.values, self.meanings))

    @cached_property
    def understand(self) -> Callable[[str], Meaning]:
        """Looks a query's text up. The answers are shared, so never change one."""
        return lru_cache(maxsize=8_192)(self.finder)

    def texts_of(self, event: int) -> list[str]:
        return [self.texts[text] for text in row_of(self.said, event).tolist()]

    @cached_property
    def covered(self) -> Sparse:
        """Text by value: an entry where the value's name is true of the text."""
        if not self.attribute.covers:
            return self.meanings
        found = self.attribute.covers(self.texts, self.values.names)
        return _rows([dict.fromkeys(values, 1.0) for values in found], len(self.values))

    def deals(self, links: Sparse | None = None) -> Ints:
        """How many events each value covers, or has by other `links` from texts to values."""
        by_text = np.bincount(self.said.indices, minlength=len(self.texts))
        return np.asarray(by_text @ (self.covered if links is None else links).astype(np.bool_))

    def most_used(self, limit: int) -> list[str]:
        """The values with the most events, most first."""
        positions = largest(self.deals(), limit) if self.has_rows else []
        return [self.values[position] for position in positions]


def _rows(weights: Sequence[Mapping[int, float]], columns: int) -> Sparse:
    starts = np.cumsum([0, *map(len, weights)], dtype=np.int32)
    indices = np.fromiter(chain.from_iterable(weights), np.int32)
    data = np.fromiter(chain.from_iterable(own.values() for own in weights), np.float32)
    matrix = csr_array((data, indices, starts), shape=(len(weights), columns))
    matrix.sort_indices()
    return matrix
