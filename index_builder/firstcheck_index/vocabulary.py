"""Names, and the positions that stand for them in arrays."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz import fuzz, process

from firstcheck_index.progress import Pause, no_pause

_UNFOLDED = 4_096


def fold(name: str) -> str:
    """The form in which names are compared: without letter case, spacing, full-width forms or a
    closing full stop.

    >>> fold("ＩＤＧ 资本") == fold("idg资本")
    True
    """
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


class Vocabulary:
    """Names that stay distinct when folded, each at a fixed position."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, position: int) -> str:
        return self.names[position]

    def prepare(self, pause: Pause = no_pause) -> dict[str, int]:
        """Fold every name now, pausing often, rather than at the first look-up."""
        positions = {}
        for position, name in enumerate(self.names):
            positions[fold(name)] = position
            if position % 256 == 255:
                pause()
        self._positions = positions
        return positions

    @cached_property
    def _positions(self) -> dict[str, int]:
        return self.prepare()

    @cached_property
    def _as_shown(self) -> dict[str, int]:
        """Callers mostly send names as we showed them, which need no folding."""
        return {name: position for position, name in enumerate(self.names[:_UNFOLDED])}

    @cached_property
    def _keys(self) -> list[str]:
        return sorted(self._positions)

    def find(self, name: str) -> int | None:
        """The position of a name, however it is spelled."""
        position = self._as_shown.get(name)
        return self._positions.get(fold(name)) if position is None else position

    def starting_with(self, prefix: str) -> list[int]:
        """The positions of the names with a prefix."""
        key = fold(prefix)
        first, last = bisect_left(self._keys, key), bisect_left(self._keys, key + "\U0010ffff")
        return [self._positions[key] for key in self._keys[first:last]]

    def near(self, name: str, limit: int = 3) -> list[str]:
        """Names that a person may have meant: completions first, then likely typos."""
        key = fold(name)
        completions = sorted(self.starting_with(key))[:limit] if len(key) > 1 else []
        typos = process.extract(key, self._keys, scorer=fuzz.ratio, score_cutoff=65, limit=limit)
        found = dict.fromkeys([*completions, *(self._positions[typo[0]] for typo in typos)])
        return [self.names[position] for position in found][:limit]
