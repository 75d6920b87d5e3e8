"""Read-only lists and dictionaries that live in arrays, so that processes can share them."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np


class _Pieces:
    """Byte strings, end to end."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        listed = list(pieces)
        self._bytes = np.frombuffer(b"".join(listed), np.uint8)
        self._starts = np.cumsum([0, *map(len, listed)], dtype=np.uint32)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, at: int) -> memoryview:
        joined, starts = self._views
        return joined[starts[at] : starts[at + 1]]

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        """These give one item several times faster than arrays do."""
        return self._bytes.data, self._starts.data


class PackedList(Sequence[Any]):
    """Each item is unpacked whenever it is asked for.

    >>> packed = PackedList(["a", (1, 2), None])
    >>> packed[1], packed[-1], packed[:1], len(packed)
    ((1, 2), None, ['a'], 3)
    """

    def __init__(self, items: Iterable[Any]) -> None:
        self._items = _Pieces(map(pickle.dumps, items))
        self._positions = range(len(self._items))

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, at: int | slice) -> Any:
        if isinstance(at, slice):
            return [self[position] for position in self._positions[at]]
        return pickle.loads(self._items[self._positions[at]])


class PackedDict(Mapping[str, Any]):
    """A hash table of texts. It keeps their order.

    >>> packed = PackedDict({"b": [1], "a": [2]})
    >>> packed["a"], packed.get("c"), list(packed)
    ([2], None, ['b', 'a'])
    """

    def __init__(self, mapping: Mapping[str, Any]) -> None:
        keys = [key.encode() for key in mapping]
        self._keys, self._values = _Pieces(keys), PackedList(mapping.values())
        # Python's own hash of a text differs from process to process.
        buckets = np.fromiter(map(crc32, keys), np.int64) % (len(keys) + 1)
        self._by_bucket = buckets.argsort().astype(np.int32)
        sizes = np.bincount(buckets + 1, minlength=len(keys) + 2)
        self._starts = sizes.cumsum(dtype=np.int32)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[str]:
        return (str(self._keys[at], "utf-8") for at in range(len(self)))

    def __getitem__(self, key: str) -> Any:
        wanted, (by_bucket, starts) = key.encode(), self._views
        bucket = crc32(wanted) % (len(starts) - 1)
        for at in by_bucket[starts[bucket] : starts[bucket + 1]]:
            if self._keys[at] == wanted:
                return self._values[at]
        raise KeyError(key)

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        return self._by_bucket.data, self._starts.data
