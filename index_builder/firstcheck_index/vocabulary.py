"""Names, and the positions that stand for them in arrays."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property

_ACCENT = re.compile("[\u0300-\u036f'’‘ʼ`]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "ı": "i", "đ": "d", "æ": "ae", "œ": "oe"})
# The range holds the vowel signs of Indic scripts and Thai, which `\w` lacks.
_PUNCTUATION = re.compile("[^\\w+#\n\u0900-\u0e7f\u3099\u309a]+|_+")


def fold(name: str) -> str:
    """The form in which names are compared: without letter case, spacing, full-width forms or a
    closing full stop.

    >>> fold("ＩＤＧ 资本") == fold("idg资本")
    True
    """
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def unaccented(text: str) -> str:
    """A text in lower case, without accents or apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "").replace("`", "")
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_STROKED)


def name_key(name: str) -> str:
    """What two spellings of one investor or company share: a folded name without its accents.

    >>> name_key("Marn’s Émeraude") == name_key("Marn's Emeraude")
    True
    """
    return unaccented(fold(name))


def spaced_key(text: str) -> str:
    """An unaccented text with a space in the place of any punctuation but "+" and "#"."""
    return _PUNCTUATION.sub(" ", unaccented(text))


def plain_key(name: str) -> str:
    """The form in which tags and places are compared: also without accents and punctuation.

    >>> plain_key("São Paulo"), plain_key("E-Commerce"), plain_key("C++"), plain_key("C#")
    ('saopaulo', 'ecommerce', 'c++', 'c#')
    """
    return "".join(spaced_key(name).split())


def short_forms(name: str) -> list[str]:
    """The two ways to say a name that has a short form in brackets.

    >>> short_forms("Artificial Intelligence (AI)"), short_forms("Games (other)")
    (['Artificial Intelligence', 'AI'], [])
    """
    found = re.fullmatch(r"(.+?) ?[(（]([^()（） ]*[A-Z][^()（） ]*[A-Z][^()（） ]*)[)）]", name)
    return list(found.groups()) if found and fold(found[1])[0] == fold(found[2])[0] else []


class Vocabulary:
    """Names, each at a fixed position."""

    _key = staticmethod(fold)

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, position: int) -> str:
        return self.names[position]

    @cached_property
    def _by_fold(self) -> dict[str, tuple[int, ...]]:
        return _positions(enumerate(map(self._key, self.names)))

    @cached_property
    def _by_plain_key(self) -> dict[str, tuple[int, ...]]:
        forms = ((at, form) for at, name in enumerate(self.names) for form in short_forms(name))
        short = _positions((at, plain_key(form)) for at, form in forms)
        return short | _positions(enumerate(map(plain_key, self.names)))

    def complete(self) -> None:
        """Build every look-up table now. A name that nothing has is sought in all of them."""
        self.matches("")

    def spelled(self, name: str) -> Sequence[int]:
        """The positions that have a name, whatever its letter case and spacing."""
        return self._by_fold.get(self._key(name), ())

    def matches(self, name: str) -> Sequence[int]:
        """The positions that a name stands for, also with other accents, or as a short form."""
        return self.spelled(name) or self._by_plain_key.get(plain_key(name), ())

    def find(self, name: str) -> int | None:
        """The position of a name, or None if it is unknown or stands for several."""
        found = self.matches(name)
        return found[0] if len(found) == 1 else None

    def reference(self, position: int) -> str:
        """A text that finds this position and no other."""
        return self.names[position]

    def starting_with(self, prefix: str) -> list[int]:
        """The positions of the names with a prefix."""
        start = self._key(prefix)
        keys = (key for key in self._by_fold if key.startswith(start))
        return sorted(at for key in keys for at in self._by_fold[key])


def _positions(keys: Iterable[tuple[int, str]]) -> dict[str, tuple[int, ...]]:
    positions: dict[str, tuple[int, ...]] = {}
    for position, key in keys:
        positions[key] = (*positions.get(key, ()), position)
    return positions
