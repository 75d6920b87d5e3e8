"""Names, and the positions that stand for them in arrays."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz import fuzz, process


def fold(name: str) -> str:
    """The form in which names are compared: without letter case, spacing, full-width forms or a
    closing full stop.

    >>> fold("ＩＤＧ 资本") == fold("idg资本")
    True
    """
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


class Vocabulary:
    """Names, each at a fixed position."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, position: int) -> str:
        return self.names[position]

    @cached_property
    def _positions(self) -> dict[str, tuple[int, ...]]:
        positions: dict[str, tuple[int, ...]] = {}
        for position, key in enumerate(map(fold, self.names)):
            positions[key] = (*positions.get(key, ()), position)
        return positions

    @cached_property
    def _keys(self) -> list[str]:
        return sorted(self._positions)

    def matches(self, name: str) -> Sequence[int]:
        """The positions that a name stands for, however it is spelled."""
        return self._positions.get(fold(name), ())

    def find(self, name: str) -> int | None:
        """The position of a name, or None if it is unknown or stands for several."""
        found = self.matches(name)
        return found[0] if len(found) == 1 else None

    def reference(self, position: int) -> str:
        """A text that finds this position and no other."""
        return self.names[position]

    def starting_with(self, prefix: str) -> list[int]:
        """The positions of the names with a prefix."""
        key = fold(prefix)
        first, last = bisect_left(self._keys, key), bisect_left(self._keys, key + "\U0010ffff")
        return [position for key in self._keys[first:last] for position in self._positions[key]]

    def near(self, name: str, limit: int = 3) -> list[str]:
        """Names that a person may have meant: completions first, then likely typos."""
        key = fold(name)
        completions = sorted(self.starting_with(key))[:limit] if len(key) > 1 else []
        typos = process.extract(key, self._keys, scorer=fuzz.ratio, score_cutoff=65, limit=limit)
        found = [*completions, *(at for typo in typos for at in self._positions[typo[0]])]
        return [self.reference(position) for position in dict.fromkeys(found)][:limit]
