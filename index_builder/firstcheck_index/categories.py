"""A fact about investors that has few values, such as their type."""

from collections.abc import Callable, Sequence

import numpy as np

from firstcheck_index.arrays import Ints, Mask
from firstcheck_index.errors import BadInput
from firstcheck_index.startup import Unknown
from firstcheck_index.vocabulary import Vocabulary


class Category:
    def __init__(self, texts: Sequence[str], spell: Callable[[str], str]) -> None:
        """`texts` has each investor's. `spell` gives another way to look a query's text up."""
        names, self._value, sizes = np.unique(
            np.array(texts, object), return_inverse=True, return_counts=True
        )
        self._order = np.array([at for at in np.argsort(-sizes, kind="stable") if names[at]], int)
        self._spell = spell
        self.values = Vocabulary(names[self._order].tolist())
        """Commonest first."""
        self.sizes: Ints = sizes[self._order]

    def positions(self, kind: str, texts: Sequence[str], unknown: list[Unknown]) -> tuple[int, ...]:
        """The values that some texts name. It is an error if they name none."""
        found = {
            text: self.values.matches(text) or self.values.matches(self._spell(text))
            for text in texts
        }
        if not any(found.values()):
            known = ", ".join(self.values.names[:20]) + ", ..." * (len(self.values) > 20)
            raise BadInput(
                f"there is no {kind.replace('_', ' ')} {texts[0][:60]!r}; the data has {known}"
            )
        unknown += [Unknown(kind, text) for text, positions in found.items() if not positions]
        return tuple(sorted({at for positions in found.values() for at in positions}))

    def mask(self, positions: Sequence[int]) -> Mask:
        return np.isin(self._value, self._order[list(positions)])
