"""What a header may mean, before its cells are seen."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from firstcheck_index.events.reading.roles import OTHER_MATTERS, ROLES

_PREFIX = re.compile(
    r"^(company|organi[sz]ation|org|startup|investee|hq|headquarter|location|公司|企业|项目|总部)"
)
_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_TYPO = 0.5
HINTED = 50
"""The looseness of a header that only matches a role's hint."""


@dataclass(frozen=True)
class Meaning:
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
    return re.findall(
        r"[^\W_]+", re.sub(r"\b([dmy]{2,4}[-/.]){2}[dmy]{2,4}\b", " ", text.casefold())
    )


def _known_headers() -> dict[str, list[Meaning]]:
    known: dict[str, list[Meaning]] = {}
    for name, role in ROLES.items():
        for looseness, group in enumerate(role.headers.split(" > ")):
            for header in group.split("|"):
                meaning = Meaning(name, looseness, header.startswith("+"))
                known.setdefault(key_of(header), []).append(meaning)
    return known


_KNOWN = _known_headers()
_LONG = [key for key in _KNOWN if len(key) >= 8]


def about_other_matters(header: str) -> bool:
    """Whether a header speaks of a founding, a count or the like, rather than of the deal."""
    return header.strip().startswith("#") or bool(
        re.search(OTHER_MATTERS, " ".join(_words(header)))
    )


@lru_cache(maxsize=4096)
def meanings_of(header: str) -> list[Meaning]:
    """The roles that a header may have. Its cells decide among them.

    >>> [[m.role for m in meanings_of(h)] for h in ("Lead", "HQ (City)", "Founding Date")]
    [['lead', 'lead_flag'], ['city'], []]
    """
    header = unicodedata.normalize("NFKC", header[:100])
    if found := _listed(key_of(header)):
        return found
    if about_other_matters(" ".join(_BRACKETED.findall(header))):
        return []
    key = key_of(_BRACKETED.sub(" ", header))
    if found := _listed(key):
        return found
    if about_other_matters(header):
        return []
    if near := process.extractOne(key, _LONG, scorer=OSA.distance, score_cutoff=1):
        return [replace(found, looseness=found.looseness + _TYPO) for found in _KNOWN[near[0]]]
    hinted = [name for name, role in ROLES.items() if role.hint and re.search(role.hint, key)]
    # The later role is the narrower: "Round Lead Investors" also ends in "investor".
    return [Meaning(name, HINTED) for name in hinted[-1:]]


def _listed(key: str) -> list[Meaning]:
    """The meanings of a listed header, also with a number in it or a prefix before it."""
    if key in _KNOWN:
        return _KNOWN[key]
    unnumbered = _KNOWN.get(re.sub(r"\d+", "", key), [])
    found = [replace(meaning, adds=True) for meaning in unnumbered if ROLES[meaning.role].numbered]
    if not found and _PREFIX.match(key):
        found = [m for m in _listed(_PREFIX.sub("", key)) if ROLES[m.role].prefixed]
    return found
