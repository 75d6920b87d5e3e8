"""What a header may mean, before its cells are seen."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from firstcheck_index.attributes.columns import Role
from firstcheck_index.reading.columns.roles import NEUTRAL_IN_DEALS, OTHER_MATTERS, ROLES

_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_TYPO = 0.5
_AMONG_OTHER_WORDS = 10
HINTED = 50
"""The looseness of a header that only matches a role's hint."""


@dataclass(frozen=True)
class Guess:
    """A role that a header may have."""

    role: str
    looseness: float
    """The header's group among the role's headers, from 0; more for a typo, or for other words."""
    adds: bool = False
    """Whether the column is used besides the role's best one."""


def key_of(header: str) -> str:
    """The form in which headers are compared.

    >>> key_of("leadInvestors"), key_of("Date dd/mm/yyyy"), key_of("Industries")
    ('leadinvestor', 'date', 'industry')
    """
    return "".join(_singulars(header))


def _singulars(header: str) -> list[str]:
    return [f"{w[:-3]}y" if w.endswith("ies") else w.removesuffix("s") for w in _words(header)]


@lru_cache(maxsize=64)
def _words(header: str) -> list[str]:
    """Each cell of a file's first rows is tried as a header, in several ways."""
    text = unicodedata.normalize("NFKC", header[:100])
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=^(?:公司|企业|项目|总部))", " ", text)
    without_date_form = re.sub(r"\b([dmy]{2,4}[-/.]){2}[dmy]{2,4}\b", " ", text.casefold())
    return re.findall(r"[^\W_]+", without_date_form)


def about_other_matters(header: str) -> bool:
    """Whether a header speaks of a founding, a count or the like, rather than of the deal."""
    is_count = header.strip().startswith("#")
    return is_count or bool(re.search(OTHER_MATTERS, " ".join(_words(header))))


class RoleSet:
    """The roles that columns can have in one kind of file.

    Its `neutral` words may stand around a role's header, and change nothing. If it is filled in
    `by_hand`, its cells are lists however few show that.
    """

    def __init__(
        self, roles: Mapping[str, Role], neutral: str = "", *, by_hand: bool = False
    ) -> None:
        self.roles = roles
        self.by_hand = by_hand
        self._neutral = set(neutral.split())
        self.guesses_for = lru_cache(maxsize=4096)(self._guesses_for)
        self._known: dict[str, list[Guess]] = {}
        for name, role in roles.items():
            for looseness, group in enumerate(role.headers.split(" > ")):
                for header in filter(None, group.split("|")):
                    guess = Guess(name, looseness, header.startswith("+"))
                    self._known.setdefault(key_of(header), []).append(guess)
        self._long = [key for key in self._known if len(key) >= 8]

    def _guesses_for(self, header: str) -> list[Guess]:
        """The roles that a header may have. Its cells decide among them.

        >>> headers = ("Lead", "HQ (City)", "Founding Date", "mainTag", "Stock market")
        >>> [[guess.role for guess in FUNDING.guesses_for(it)] for it in headers]
        [['lead', 'lead_flag'], ['city'], [], ['tags'], []]
        """
        header = unicodedata.normalize("NFKC", header[:100])
        bare = _BRACKETED.sub(" ", header)
        if found := self._listed(key_of(header)) or self._among_neutral_words(header):
            return found
        if about_other_matters(" ".join(_BRACKETED.findall(header))):
            return []
        key = key_of(bare)
        if found := self._listed(key) or self._among_neutral_words(bare):
            return found
        if about_other_matters(header):
            return []
        if near := process.extractOne(key, self._long, scorer=OSA.distance, score_cutoff=1):
            return [
                replace(guess, looseness=guess.looseness + _TYPO) for guess in self._known[near[0]]
            ]
        hinted = [
            name for name, role in self.roles.items() if role.hint and re.search(role.hint, key)
        ]
        # The later role is the narrower: "Round Lead Investors" also ends in "investor".
        return [Guess(name, HINTED, bool(self.roles[name].recognises)) for name in hinted[-1:]]

    def mentioned_in(self, header: str) -> set[str]:
        """The roles that one of a header's words is a header of."""
        return {guess.role for word in _singulars(header) for guess in self._listed(word)}

    def _listed(self, key: str) -> list[Guess]:
        """The guesses for a listed header, also with a number in it."""
        unnumbered = self._known.get(re.sub(r"\d+", "", key), [])
        numbered = [
            replace(guess, adds=True) for guess in unnumbered if self.roles[guess.role].numbered
        ]
        return self._known.get(key, numbered)

    def _among_neutral_words(self, header: str) -> list[Guess]:
        """The guesses for the longest listed header that leaves only neutral words; else the last.

        "Deal name" is not the company's, so a bare "name" or "id" needs its own listing.
        """
        words = _singulars(header)
        if self._neutral.isdisjoint(words[:1] + words[-1:]):
            return []
        for length in range(len(words) - 1, 0, -1):
            for start in range(len(words) - length, -1, -1):
                key = "".join(words[start : start + length])
                others = {*words[:start], *words[start + length :]}
                if others <= self._neutral and key not in ("name", "id", "uuid", "permalink"):
                    looser = (
                        replace(guess, looseness=guess.looseness + _AMONG_OTHER_WORDS)
                        for guess in self._listed(key)
                    )
                    if found := list(looser):
                        return found
        return []


FUNDING = RoleSet(ROLES, NEUTRAL_IN_DEALS)
