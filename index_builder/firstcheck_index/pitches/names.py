"""The tags that a text names, in full or in part, or implies by the words of `sectors.txt`."""

import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import pairwise
from math import log
from typing import NamedTuple

from firstcheck_index.attributes.words import stems_of, words_of
from firstcheck_index.vocabulary import Vocabulary, short_forms

# What a sort of match is worth, beside naming the tag.
_OTHER_ENDING, _IMPLIED = 0.6, 0.8
_MOST_IMPLIED = 2
"""Of the sectors on one line that the data has."""


class _Form(NamedTuple):
    """One way to point at a tag: by all of some marks, each of which has its share."""

    tag: int
    worth: float
    marks: frozenset[str]


class TagNames:
    def __init__(self, tags: Vocabulary, sizes: Sequence[int]) -> None:
        """`sizes` has each tag's number of companies. A common tag is the likelier."""
        largest = log(2 + max(sizes, default=0))
        self._commonness = [0.5 + 0.5 * log(1 + size) / largest for size in sizes]
        forms = [*_spelled(tags), *_by_initials(tags, sizes), *_implied(tags)]
        self._forms_with: dict[str, list[_Form]] = {}
        for form in forms:
            for mark in form.marks:
                self._forms_with.setdefault(mark, []).append(form)
        self._rarity = {mark: 1 / log(1 + len(own)) for mark, own in self._forms_with.items()}

    def named_in(self, text: str) -> dict[int, float]:
        """How strongly a text points at each tag, from 0 to 1."""
        words = words_of(text)
        # Joined pairs let "health care" name the tag "Healthcare".
        words = [*words, *map("".join, pairwise(words))]
        capitals = re.findall(r"\b([A-Z]{2,5})s?\b", text, re.ASCII)
        marks = {*map(_singular, words), *map(_stemmed, stems_of(words)), *capitals}
        touched = {form for mark in marks for form in self._forms_with.get(mark, ())}
        whole = {form for form in touched if form.marks <= marks}
        # A word that names one tag in full is no sign of others that merely have it.
        spare = marks.difference(*(form.marks for form in whole))
        evidence: dict[int, float] = {}
        for form in touched:
            share = 1 if form in whole else self._share(form, spare)
            if share >= 0.5:
                worth = form.worth * share**2 * self._commonness[form.tag]
                evidence[form.tag] = max(evidence.get(form.tag, 0), worth)
        return evidence

    def _share(self, form: _Form, marks: set[str]) -> float:
        """A word such as "services", which many tags have, names little of any of them."""
        rarity = {mark: self._rarity[mark] for mark in sorted(form.marks)}
        return sum(rarity_of for mark, rarity_of in rarity.items() if mark in marks) / sum(
            rarity.values()
        )


def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def _stemmed(stem: str) -> str:
    return f"{stem}-"


def _spelled(tags: Vocabulary) -> Iterator[_Form]:
    for tag, name in enumerate(tags.names):
        for words in filter(None, map(words_of, short_forms(name) or [name])):
            yield _Form(tag, 1, frozenset(map(_singular, words)))
            if name.isascii():
                yield _Form(tag, 1, frozenset([_singular("".join(words))]))
                yield _Form(tag, _OTHER_ENDING, frozenset(map(_stemmed, stems_of(words))))


def _by_initials(tags: Vocabulary, sizes: Sequence[int]) -> Iterator[_Form]:
    """Initials such as "AI" stand for the commonest tag that has them."""
    owners = {}
    for tag in sorted(range(len(tags)), key=sizes.__getitem__):
        words = words_of((short_forms(tags[tag]) or [tags[tag]])[0])
        owners["".join(word[0] for word in words).upper()] = tag
    return (_Form(tag, 1, frozenset([initials])) for initials, tag in owners.items())


def _implied(tags: Vocabulary) -> Iterator[_Form]:
    for sectors, words in sector_lines():
        known = dict.fromkeys(at for name in sectors for at in tags.matches(name))
        for tag in list(known)[:_MOST_IMPLIED]:
            yield from (_Form(tag, _IMPLIED, frozenset([_singular(word)])) for word in words)


def sector_lines() -> Iterator[tuple[list[str], list[str]]]:
    """Each line's sectors, and the words that imply them."""
    for line in files(__package__).joinpath("sectors.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            sectors, _, words = line.partition(":")
            yield sectors.split(","), words.split()


def broader_sectors(tags: Vocabulary) -> dict[int, list[int]]:
    """For each tag that starts a line of `sectors.txt`, the other tags on that line."""
    return {
        tag: [at for name in others for at in tags.matches(name)]
        for (first, *others), _ in sector_lines()
        for tag in tags.matches(first)
    }
