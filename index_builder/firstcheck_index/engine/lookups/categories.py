"""A fact about investors that has few values, such as their type."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from firstcheck_index.arrays import Ints, Mask
from firstcheck_index.errors import BadInput
from firstcheck_index.queries.startup import Unknown
from firstcheck_index.vocabulary import Vocabulary


class Category:
    def __init__(self, texts: Sequence[Sequence[str]], spell: Callable[[str], str]) -> None:
        """`texts` has each investor's. `spell` gives another way to look a query's text up."""
        holders = defaultdict(list)
        for investor, own in enumerate(texts):
            for text in own:
                holders[text].append(investor)
        self.values = Vocabulary(sorted(holders, key=lambda text: (-len(holders[text]), text)))
        """Commonest first."""
        self._holders = [np.array(holders[text]) for text in self.values.names]
        self.sizes: Ints = np.array([*map(len, self._holders)], int)
        self.is_unknown: Mask = np.array([not own for own in texts], bool)
        self._spell = spell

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
        """The investors who have any of some values."""
        has = np.zeros_like(self.is_unknown)
        has[np.concatenate([self._holders[position] for position in positions])] = True
        return has
