"""Explained shortlists as the rows of one table, which becomes a data frame or a CSV."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from firstcheck.v1.scorer_pb2 import Comparable, RankedInvestor, RecommendResponse

MAX_PAGE = 1_000
type Answer = tuple[str, str, RecommendResponse]
"""A startup's name, its id, and its explained ranking."""
type Previous = Mapping[tuple[str, str], Collection[str]]
"""An earlier table's investor ids, by a column that names a startup and its cell there."""


def score_text(response: RecommendResponse, score: float, sign: str = "") -> str:
    """Log odds read best with two decimals. Diffusion scores can be of any size."""
    return format(score, sign + (".2f" if response.log_odds else ".4g"))


def parts_text(response: RecommendResponse, investor: RankedInvestor) -> str:
    parts = zip(response.terms, investor.term_scores, strict=True)
    return "; ".join(
        f"{term.name or term.kind} {score_text(response, part, '+')}" for term, part in parts
    )


def similar_text(investor: RankedInvestor) -> str:
    deals = investor.similar_companies
    return "; ".join(
        f"{deal.company} ({deal.date[:4]})" if deal.date else deal.company for deal in deals
    )


def _comparable_text(company: Comparable) -> str:
    return f"{company.company} ({'; '.join(own.text for own in company.rounds)})"


def understood_text(response: RecommendResponse) -> str:
    said = [f"{entry.name} {entry.value}" for entry in response.understood]
    if response.inferred_tags:
        said.append(f"the pitch as {', '.join(response.inferred_tags)}")
    return "; ".join(said)


def share_text(investor: RankedInvestor) -> str:
    """Two digits are all that a share is good for."""
    share = investor.share
    percent = "under 0.01%" if share < 1e-4 else f"{float(f'{100 * share:.2g}'):g}%"
    return f"{percent} of known investors' cheques" if investor.HasField("share") else ""


def _day(text: str) -> datetime | None:
    """Both kinds of frame have a column type for datetimes, but pandas has none for dates."""
    return datetime.fromisoformat(text) if text else None


_ABOUT: dict[str, Callable[[RankedInvestor], object]] = {
    "type": lambda investor: ", ".join(investor.facts.types),
    "website": lambda investor: investor.facts.website,
    "why": lambda investor: "".join(f"{reason}. " for reason in investor.reasons).strip(),
    "warning": lambda investor: investor.warning,
    "usual_round": lambda investor: investor.facts.usual_round_text,
    "leads": lambda investor: investor.facts.leads_text,
    "last_deal_date": lambda investor: _day(investor.facts.last_deal_date),
    "similar_companies": similar_text,
    "deals": lambda investor: investor.facts.deals,
    "recent_deals": lambda investor: (
        investor.facts.recent_deals if investor.facts.last_deal_date else None
    ),
}
_PLAN: dict[str, Callable[[RankedInvestor], object]] = {
    "overall_rank": lambda investor: investor.rank,
    "share": lambda investor: investor.share if investor.HasField("share") else None,
    "role": lambda investor: investor.role_text,
    "held_back": lambda investor: investor.held_back,
    "stated": lambda investor: investor.facts.stated_text,
    "mismatches": lambda investor: ". ".join(investor.mismatches),
}
_ONCE: dict[str, Callable[[RecommendResponse], str]] = {
    "understood": understood_text,
    "notes": lambda response: "; ".join(response.notes),
    "outlook": lambda response: " ".join((response.caution, *response.outlook)).strip(),
    "comparables": lambda response: ". ".join(map(_comparable_text, response.comparables)),
}
"""What holds for the whole list stands once, on its first row."""
_FIRST = ("startup", "rank", "investor", "score", *_ABOUT, "understood", "notes")
_COLUMNS = (*_FIRST, "startup_id", "investor_id", *_PLAN, "outlook", "comparables")
_NO_TEXTS = ("rank", "score", "last_deal_date", "deals", "recent_deals", "overall_rank", "share")


class Extras(NamedTuple):
    """What a table has only if it is asked for."""

    parts: bool = False
    """The column `score_parts`."""
    previous: Previous | None = None
    """The column `change`."""
    of_startups: bool = False
    """Whether `rank` counts the startups, which have one investor each."""


def change_of(previous: Previous, answer: Answer, investor: RankedInvestor) -> str:
    """A startup is known by its id if both tables have one, and else by its name."""
    name, own_id, _ = answer
    earlier = previous.get(("startup_id", own_id)) or previous.get(("startup", name), ())
    return "" if investor.id in earlier else "new"


def columns_of(extras: Extras) -> list[str]:
    return [*_COLUMNS, *["score_parts"] * extras.parts, *["change"] * (extras.previous is not None)]


def rows_of(answers: Iterable[Answer], extras: Extras) -> Iterator[dict[str, object]]:
    """A row for each investor. A startup that has none keeps one row, for its notes."""
    blank = {column: None if column in _NO_TEXTS else "" for column in columns_of(extras)}
    for place, answer in enumerate(answers, start=1):
        name, own_id, response = answer
        startup: dict[str, object] = {**blank, "startup": name, "startup_id": own_id}
        once = {column: cell(response) for column, cell in _ONCE.items()}
        if not response.investors:
            yield startup | once
        for rank, investor in enumerate(response.investors, start=1):
            row = {**startup, **(once if rank == 1 else {}), "score": investor.score}
            row["rank"] = place if extras.of_startups else rank
            row |= {"investor": investor.name, "investor_id": investor.id}
            row |= {column: cell(investor) for column, cell in (_ABOUT | _PLAN).items()}
            if extras.parts:
                row["score_parts"] = parts_text(response, investor)
            if extras.previous is not None:
                row["change"] = change_of(extras.previous, answer, investor)
            yield row


def table_of(answers: Iterable[Answer], extras: Extras) -> dict[str, list[object]]:
    """The same rows, column by column."""
    rows = list(rows_of(answers, extras))
    return {column: [row[column] for row in rows] for column in columns_of(extras)}
