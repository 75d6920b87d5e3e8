"""What a header may mean, before its cells are seen."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from firstcheck_index.attributes.columns import Role
from firstcheck_index.events.reading.roles import OTHER_MATTERS, ROLES

_PREFIX = re.compile(
    r"^(company|organi[sz]ation|org|startup|investee|hq|headquarter|location|公司|企业|项目|总部)"
)
_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_TYPO = 0.5
HINTED = 50
"""The looseness of a header that only matches a role's hint."""


@dataclass(frozen=True)
class Guess:
    """A role that a header may have."""

    role: str
    looseness: float
    """The header's group among the role's headers, from 0, and a little more for a typo."""
    adds: bool = False
    """Whether the column is used besides the role's best one."""


def key_of(header: str) -> str:
    """The form in which headers are compared.

    >>> key_of("leadInvestors"), key_of("Date dd/mm/yyyy"), key_of("Industries")
    ('leadinvestor', 'date', 'industry')
    """
    return "".join(re.sub("s$", "", re.sub("ies$", "y", word)) for word in _words(header))


def _words(header: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", header[:100]))
    without_date_form = re.sub(r"\b([dmy]{2,4}[-/.]){2}[dmy]{2,4}\b", " ", text.casefold())
    return re.findall(r"[^\W_]+", without_date_form)


def about_other_matters(header: str) -> bool:
    """Whether a header speaks of a founding, a count or the like, rather than of the deal."""
    is_count = header.strip().startswith("#")
    return is_count or bool(re.search(OTHER_MATTERS, " ".join(_words(header))))


class RoleSet:
    """The roles that columns can have in one kind of file.

    If it is filled in `by_hand`, its cells are lists however few show that.
    """

    def __init__(self, roles: Mapping[str, Role], *, by_hand: bool = False) -> None:
        self.roles = roles
        self.by_hand = by_hand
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

        >>> headers = ("Lead", "HQ (City)", "Founding Date")
        >>> [[guess.role for guess in FUNDING.guesses_for(it)] for it in headers]
        [['lead', 'lead_flag'], ['city'], []]
        """
        header = unicodedata.normalize("NFKC", header[:100])
        if found := self._listed(key_of(header)):
            return found
        if about_other_matters(" ".join(_BRACKETED.findall(header))):
            return []
        key = key_of(_BRACKETED.sub(" ", header))
        if found := self._listed(key):
            return found
        if about_other_matters(header):
            return []
        if near := process.extractOne(key, self._long, scorer=OSA.distance, score_cutoff=1):
            return [replace(it, looseness=it.looseness + _TYPO) for it in self._known[near[0]]]
        hinted = [name for name, it in self.roles.items() if it.hint and re.search(it.hint, key)]
        # The later role is the narrower: "Round Lead Investors" also ends in "investor".
        return [Guess(name, HINTED) for name in hinted[-1:]]

    def _listed(self, key: str) -> list[Guess]:
        """The guesses for a listed header, also with a number in it or a prefix before it."""
        if key in self._known:
            return self._known[key]
        unnumbered = self._known.get(re.sub(r"\d+", "", key), [])
        found = [replace(it, adds=True) for it in unnumbered if self.roles[it.role].numbered]
        if not found and _PREFIX.match(key):
            unprefixed = self._listed(_PREFIX.sub("", key))
            found = [it for it in unprefixed if self.roles[it.role].prefixed]
        return found


FUNDING = RoleSet(ROLES)
