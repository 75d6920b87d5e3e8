"""Explained shortlists as the one CSV that the command line and the page both hand out."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping

from firstcheck.v1.scorer_pb2 import RankedInvestor, RecommendResponse
from firstcheck_services.terminal import plain


def score_text(response: RecommendResponse, score: float, sign: str = "") -> str:
    """Log odds read best with two decimals. Diffusion scores can be of any size."""
    return format(score, sign + (".2f" if response.log_odds else ".4g"))


def parts_text(response: RecommendResponse, investor: RankedInvestor) -> str:
    parts = zip(response.terms, investor.term_scores, strict=True)
    return "; ".join(
        f"{it.name or it.kind} {score_text(response, part, '+')}" for it, part in parts
    )


def similar_text(investor: RankedInvestor) -> str:
    deals = investor.similar_companies
    return "; ".join(f"{it.company} ({it.date[:4]})" if it.date else it.company for it in deals)


def understood_text(response: RecommendResponse) -> str:
    said = [f"{it.name} {it.value}" for it in response.understood]
    if response.inferred_tags:
        said.append(f"the pitch as {', '.join(response.inferred_tags)}")
    return "; ".join(said)


_ABOUT: dict[str, Callable[[RankedInvestor], object]] = {
    "type": lambda it: it.facts.type,
    "website": lambda it: it.facts.website,
    "why": lambda it: "".join(f"{reason}. " for reason in it.reasons).strip(),
    "warning": lambda it: it.warning,
    "usual_round": lambda it: it.facts.usual_round_text,
    "leads": lambda it: it.facts.leads_text,
    "last_deal_date": lambda it: it.facts.last_deal_date,
    "similar_companies": similar_text,
    "deals": lambda it: it.facts.deals,
    "recent_deals": lambda it: it.facts.recent_deals,
}
_COLUMNS = ("startup", "rank", "investor", "score", *_ABOUT, "understood", "notes")
_IDS = ("startup_id", "investor_id")


def shortlists_csv(
    answers: Iterable[tuple[str, str, RecommendResponse]], with_parts: bool = False
) -> bytes:
    """The CSV for each startup's name, id and answer. `with_parts` adds the parts of each score.

    It is UTF-8 with a byte-order mark, without which Excel garbles Chinese.
    """
    text = io.StringIO()
    writer = csv.DictWriter(text, (*_COLUMNS, *_IDS, *["score_parts"] * with_parts))
    writer.writeheader()
    for name, own_id, response in answers:
        startup = {"startup": name, "startup_id": own_id}
        # What holds for the whole list stands once, on its first row.
        once = {"understood": understood_text(response), "notes": "; ".join(response.notes)}
        if not response.investors:
            writer.writerow(_as_text(startup | once))
        for rank, investor in enumerate(response.investors, start=1):
            row = {**startup, **(once if rank == 1 else {}), "rank": rank}
            row |= {"investor": investor.name, "investor_id": investor.id}
            row |= {column: cell(investor) for column, cell in _ABOUT.items()}
            if with_parts:
                row["score_parts"] = parts_text(response, investor)
            writer.writerow(_as_text(row) | {"score": f"{investor.score:.6g}"})
    return text.getvalue().encode("utf-8-sig")


def _as_text(row: Mapping[str, object]) -> dict[str, str]:
    """A leading apostrophe stops a spreadsheet from taking a name for a formula."""
    cells = {column: plain(str(cell)) for column, cell in row.items()}
    return {
        c: f"'{cell}" if re.match(r"\s*[=+\-@＝＋－＠]", cell) else cell
        for c, cell in cells.items()
    }
