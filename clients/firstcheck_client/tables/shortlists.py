"""Explained shortlists as the rows of one table, which becomes a data frame or a CSV."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from firstcheck.v1.scorer_pb2 import Comparable, RankedInvestor, RecommendResponse, Round

MAX_PAGE = 1_000
type Answer = tuple[str, str, RecommendResponse]
"""A startup's name, its id, and its explained ranking."""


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


def round_text(found: Round) -> str:
    """As in "2021-03-01, seed, $1,500,000: Alder Peak (lead), Brill Fund"."""
    others = [name for name in found.investors if name not in found.leads]
    backers = ", ".join([*(f"{name} (lead)" for name in found.leads), *others])
    what = ", ".join(filter(None, (found.date or "undated", found.stage, found.amount)))
    return f"{what}: {backers}"


def _comparable_text(company: Comparable) -> str:
    return f"{company.company} ({'; '.join(map(round_text, company.rounds))})"


def understood_text(response: RecommendResponse) -> str:
    said = [f"{entry.name} {entry.value}" for entry in response.understood]
    if response.inferred_tags:
        said.append(f"the pitch as {', '.join(response.inferred_tags)}")
    return "; ".join(said)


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
_IDS = ("startup_id", "investor_id")
_COLUMNS = (
    "startup",
    "rank",
    "investor",
    "score",
    *_ABOUT,
    "understood",
    "notes",
    *_IDS,
    "comparables",
)
_NO_TEXTS = ("rank", "score", "last_deal_date", "deals", "recent_deals")


def columns_of(with_parts: bool) -> list[str]:
    """The headers. `with_parts` adds one for the parts of each score."""
    return [*_COLUMNS, "score_parts"] if with_parts else [*_COLUMNS]


def rows_of(answers: Iterable[Answer], with_parts: bool) -> Iterator[dict[str, object]]:
    """A row for each investor. A startup that has none keeps one row, for its notes."""
    blank = {column: None if column in _NO_TEXTS else "" for column in columns_of(with_parts)}
    for name, own_id, response in answers:
        startup: dict[str, object] = {**blank, "startup": name, "startup_id": own_id}
        # What holds for the whole list stands once, on its first row.
        once = {"understood": understood_text(response), "notes": "; ".join(response.notes)}
        once["comparables"] = ". ".join(map(_comparable_text, response.comparables))
        if not response.investors:
            yield startup | once
        for rank, investor in enumerate(response.investors, start=1):
            row = {**startup, **(once if rank == 1 else {}), "rank": rank, "score": investor.score}
            row |= {"investor": investor.name, "investor_id": investor.id}
            row |= {column: cell(investor) for column, cell in _ABOUT.items()}
            if with_parts:
                row["score_parts"] = parts_text(response, investor)
            yield row


def table_of(answers: Iterable[Answer], with_parts: bool) -> dict[str, list[object]]:
    """The same rows, column by column."""
    rows = list(rows_of(answers, with_parts))
    return {column: [row[column] for row in rows] for column in columns_of(with_parts)}
