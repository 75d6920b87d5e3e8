"""Read-only lists and dictionaries that live in arrays, so that processes can share them."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from marisa_trie import Trie


class PackedList(Sequence[Any]):
    """Each item is unpacked whenever it is asked for.

    >>> packed = PackedList(["a", (1, 2), None])
    >>> packed[1], packed[-1], packed[:1], len(packed)
    ((1, 2), None, ['a'], 3)
    """

    def __init__(self, items: Iterable[Any]) -> None:
        pickles = [*map(pickle.dumps, items)]
        self._bytes = np.frombuffer(b"".join(pickles), np.uint8)
        self._starts = np.cumsum([0, *map(len, pickles)], dtype=np.uint32)
        self._positions = range(len(pickles))

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, at: int | slice) -> Any:
        if isinstance(at, slice):
            return [self[position] for position in self._positions[at]]
        # A pickle marks its own end.
        return pickle.loads(self._bytes[self._starts.item(self._positions[at]) :].data)


class PackedDict(Mapping[str, Any]):
    """Its texts are in a trie, which is small enough for each process to copy. It has no order.

    >>> packed = PackedDict({"b": [1], "a": [2]})
    >>> packed["a"], packed.get("c"), sorted(packed)
    ([2], None, ['a', 'b'])
    """

    def __init__(self, mapping: Mapping[str, Any]) -> None:
        self._numbers = Trie(mapping)
        self._places = np.fromiter(map(self._numbers.get, mapping), np.int32).argsort()
        self._values = PackedList(mapping.values())

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[str]:
        yield from self._numbers

    def __getitem__(self, key: str) -> Any:
        return self._values[self._places.item(self._numbers[key])]
