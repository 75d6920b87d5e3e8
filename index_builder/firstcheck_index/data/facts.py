"""What is known of investors besides their deals. One definition reads, shows and filters each."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from firstcheck_index.attributes.places.gazetteer import country_named, country_of, name_of
from firstcheck_index.wording import shortened

APART = ", "
"""What stands between the values of a fact that has several, the main one first."""


@dataclass(frozen=True)
class Fact:
    """An investor has one text for it, which is empty if it is unknown."""

    name: str
    """As in an answer's `facts`."""
    headers: str
    """As a `Role` lists them, for a directory. In a funding file, each starts with "investor"."""
    clean: Callable[[str], str] = str
    """Gives the value that a cell or a query names, or "" if it names none."""
    many: bool = False
    """Whether a cell is a list."""
    plural: str = ""
    """If set, the request's field `investor_PLURAL` filters by it."""
    shown: Callable[[str], object] = str
    """Gives what an answer has for one of its values."""

    @property
    def role(self) -> str:
        return f"investor_{self.name}"

    @property
    def column(self) -> str:
        """In a clean frame."""
        return f"investor.{self.name}"

    @property
    def filter(self) -> str:
        return f"investor_{self.plural}"

    def values_in(self, text: str) -> list[str]:
        return [value for value in (text.split(APART) if self.many else [text]) if value]

    def read(self, cell: str) -> str:
        """The text for a cell. A list's remarks in brackets go if they have commas of their own."""
        if not self.many:
            return self.clean(cell)
        values = re.findall(r'[\w(][^,;|/，、\]"]*', re.sub(r"\([^()]*,[^()]*\)", ",", cell))
        return APART.join(self.clean(value.strip(" '")) for value in values)


def _country(text: str) -> str:
    return name_of(code) if (code := country_of(text)) else ""


def _city(text: str) -> str:
    return "" if country_named(text) else text


TYPE = Fact("type", "type|类型 > kind|category|class", many=True, plural="types")
COUNTRY = Fact("country", "country|country code|国家", _country, plural="countries")
CITY = Fact("city", "city|town|城市", _city)
WEBSITE = Fact(
    "website", "website|web site|website url|homepage|homepage url|官网|网址 > domain|web > url"
)
ACTIVE = Fact("active", "active|is active|still active > status|operating status|状态")
"""Its text is "yes" or "no"."""

# What an investor says that it wants. A directory postdates the deals, so no score uses these.
SECTORS = Fact(
    "stated_sectors",
    "sector|sector focus|industry|industry focus|focus area|preferred industry|preferred sector"
    "|investment sector|sector of investment|投资领域|关注领域 > vertical|focus",
    many=True,
)
STAGES = Fact(
    "stated_stages",
    "stage|investment stage|stage of investment|stage focus|preferred stage|投资阶段",
    lambda stage: re.sub(r"^\d\.\s*", "", stage),
    many=True,
)
THESIS = Fact("thesis", "thesis|investment thesis|投资理念", lambda text: shortened(text, 600))


def _cheque_headers(*ends: str) -> str:
    """As in "Minimum ticket size" and "First cheque max"."""
    nouns = ("cheque", "check", "ticket", "investment")
    names = [f"{a}{noun}{b}" for a in ("", "first ") for noun in nouns for b in ("", " size")]
    return "|".join(f"{end} {name}|{name} {end}" for name in names for end in ends)


CHEQUE_LOW = Fact("cheque_low", _cheque_headers("min", "minimum"), shown=float)
CHEQUE_HIGH = Fact("cheque_high", _cheque_headers("max", "maximum"), shown=float)
"""The text of these two is a number of US dollars."""
_STATED = (SECTORS, STAGES, THESIS, CHEQUE_LOW, CHEQUE_HIGH)
FACTS = {fact.name: fact for fact in (TYPE, COUNTRY, CITY, WEBSITE, ACTIVE, *_STATED)}
FILTERED = [fact for fact in FACTS.values() if fact.plural]
