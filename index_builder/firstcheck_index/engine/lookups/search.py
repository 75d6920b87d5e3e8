"""Finding names from a little of them, for autocomplete and for suggestions."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from math import log1p

import numpy as np
from rapidfuzz import fuzz, process

from firstcheck_index.arrays import Ints
from firstcheck_index.data.entities import Entities
from firstcheck_index.vocabulary import Vocabulary, spaced_key

_MATCHES = 200
"""Of each sort of match, only the commonest so many are weighed."""
# What each sort of match is worth, beside the logarithm of how common a name is.
_THE_NAME, _INITIALS, _WHOLE_WORD, _WORD_START, _INSIDE = 99.0, 2.0, 2.5, 2.0, 0.0
_SHORTENED = 18.0
"""As in "SF Bay" for San Francisco. A typo is worth a quarter of its likeness, of at most 100."""
_STRAY, _REAL = 2, 5
"""A name with so few deals is likely a stray copy of a match with so many times more."""


class Search:
    """Matches the starts and insides of words and initials, and failing those, likely typos."""

    def __init__(self, vocabulary: Vocabulary, sizes: Ints) -> None:
        """`sizes` says how common each name is."""
        self.vocabulary = vocabulary
        self.sizes = sizes

    def complete(self) -> None:
        """Build its tables now, and not when it is first used."""
        self.vocabulary.complete()
        _ = self._keys, self._initials

    def find(self, text: str, limit: int) -> list[int]:
        """The positions of the best matches, best first. An empty text gives the commonest."""
        words = spaced_key(text.replace("\n", " ")).strip()
        key = words.replace(" ", "")
        if not key:
            return [] if text.strip() else self._order[:limit].tolist()
        named = self.vocabulary.matches(text)
        worths = dict.fromkeys(named, _THE_NAME)
        for worth, line in list(self._matches(words, key)) or self._guesses(words, key):
            position = self._order.item(line)
            worths[position] = max(worths.get(position, worth), worth)
        found = sorted(worths, key=lambda at: (-worths[at] - log1p(self.sizes[at]), at))
        if named and len(found) > len(named) and isinstance(self.vocabulary, Entities):
            sizes = self.sizes[[found[0], found[len(named)]]].tolist()
            if sizes[0] <= _STRAY and sizes[1] >= _REAL * sizes[0]:
                found.insert(0, found.pop(len(named)))
        return found[:limit]

    def _guesses(self, words: str, key: str) -> Iterator[tuple[float, int]]:
        """For a text that is in no name: names that it may mistype, or that have its initials."""
        if len(key) < 3:
            return
        for _, score, line in process.extract(
            key, self._keys.lines, scorer=fuzz.ratio, score_cutoff=70, limit=20
        ):
            yield score / 4, line
        if " " in words:
            initials = "".join(word[0] for word in words.split())
            yield from (
                (_SHORTENED, line)
                for line in islice(self._words.having(f"\n {initials} "), _MATCHES)
            )
        elif word := process.extractOne(key, self._all_words, scorer=fuzz.ratio, score_cutoff=80):
            lines = islice(self._words.having(f" {word[0]} "), _MATCHES)
            yield from ((word[1] / 4 - 1, line) for line in lines)

    def _matches(self, words: str, key: str) -> Iterator[tuple[float, int]]:
        searches = [
            (_WHOLE_WORD, self._words, f" {words} "),
            (_WORD_START, self._words, f" {words}"),
        ]
        searches.append((_WORD_START, self._keys, f"\n{key}"))
        if len(key) > 2 or not key.isascii():
            searches.append((_INSIDE, self._keys, key))
        if len(key) > 1:
            searches.append((_INITIALS, self._initials, f"\n{key}\n"))
        for worth, lines, wanted in searches:
            yield from ((worth, line) for line in islice(lines.having(wanted), _MATCHES))
        if len(key) > 3:
            # A last word may lend two letters, as "Gründerfonds" does to HTGF.
            for line in islice(self._initials.having(f"\n{key[:-1]}\n"), _MATCHES):
                if key[-1] in self._words.line(line).split()[-1][1:]:
                    yield _INSIDE, line

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(-self.sizes, kind="stable")

    @cached_property
    def _words(self) -> _Lines:
        names = (self.vocabulary.names[at].replace("\n", " ") for at in self._order.tolist())
        return _Lines(
            re.sub(" *\n *", " \n ", spaced_key("\n" + "\n".join(names) + "\n")).strip(" ")
        )

    @cached_property
    def _all_words(self) -> list[str]:
        return list(dict.fromkeys(self._words.text.split()))

    @cached_property
    def _keys(self) -> _Lines:
        return _Lines(self._words.text.replace(" ", ""))

    @cached_property
    def _initials(self) -> _Lines:
        return _Lines(
            re.sub(r"(?<=\S)\S+| ", "", re.sub(" (and|of|the|for)(?= )", "", self._words.text))
        )


class _Lines:
    """Many names in one text, each between two line ends. One scan of it beats a loop by far."""

    def __init__(self, text: str) -> None:
        self._bytes = np.frombuffer(text.encode(), np.uint8)
        self._breaks = np.flatnonzero(self._bytes == ord("\n"))

    @property
    def text(self) -> str:
        return str(self._bytes.data, "utf-8")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")[1:-1]

    def line(self, number: int) -> str:
        return str(self._bytes[self._breaks[number] + 1 : self._breaks[number + 1]].data, "utf-8")

    def having(self, wanted: str) -> Iterator[int]:
        """The numbers of the lines in which a text occurs, in order."""
        search, start = re.compile(re.escape(wanted.encode())).search, 0
        while found := search(self._bytes.data, start):
            following = int(self._breaks.searchsorted(found.start(), "right"))
            yield following - 1
            start = self._breaks.item(following)
