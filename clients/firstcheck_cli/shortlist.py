"""A ranking in words: as a table for one startup, and as CSV for a cohort."""

import csv
import io
import re
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from firstcheck_cli.output import note, say, table_lines
from firstcheck_services.terminal import plain

if TYPE_CHECKING:
    from firstcheck.v1.scorer_pb2 import InvestorFacts, RankedInvestor, RecommendResponse
    from firstcheck_index.events.reading.cohort import Member


def caveats(response: "RecommendResponse") -> Iterator[str]:
    for unknown in response.unknown_names:
        near = " or ".join(map(repr, unknown.suggestions))
        hint = f"; did you mean {near}?" if near else ""
        fault = "ambiguous" if unknown.ambiguous else "unknown"
        yield f"ignored the {fault} {unknown.kind} {unknown.name!r}{hint}"
    if response.no_known_tag:
        basis = "activity and the other inputs" if response.log_odds else "popularity"
        yield f"no known tag, so this ranks by {basis}"
    if not response.investors:
        yield "no investor passes the filters"


def reasons(response: "RecommendResponse", investor: "RankedInvestor") -> str:
    parts = zip(response.terms, investor.term_scores, strict=True)
    return "; ".join(
        f"{term.name or term.kind} {part:+{_format(response)}}" for term, part in parts
    )


def similar(investor: "RankedInvestor") -> str:
    deals = investor.similar_companies
    return "; ".join(
        f"{deal.company} ({deal.date})" if deal.date else deal.company for deal in deals
    )


def record(facts: "InvestorFacts") -> str:
    deals = f"{facts.deals:,} deal{'s' * (facts.deals != 1)}"
    if not facts.last_deal_date:
        return deals
    return f"{deals}, {facts.recent_deals:,} in the data's last year, latest {facts.last_deal_date}"


def usual(facts: "InvestorFacts") -> str:
    groups = (facts.usual_tags, facts.usual_stages, facts.usual_regions)
    return " | ".join("; ".join(names) for names in groups if names)


def _format(response: "RecommendResponse") -> str:
    """Log odds read best with two decimals. Diffusion scores can be of any size."""
    return ".2f" if response.log_odds else ".4g"


def print_shortlist(response: "RecommendResponse") -> None:
    for caveat in caveats(response):
        note(caveat)
    rows = [
        (
            rank,
            investor.name,
            format(investor.score, _format(response)),
            "; ".join(investor.backed_competitors),
        )
        for rank, investor in enumerate(response.investors, start=1)
    ]
    flagged = "Backs competitors" if any(row[3] for row in rows) else ""
    header, *lines = table_lines((">#", "Investor", ">Score", flagged), rows)
    say(header)
    for line, investor in zip(lines, response.investors, strict=True):
        say(line)
        if response.terms:
            details = {
                "why": reasons(response, investor),
                "similar": similar(investor),
                "record": record(investor.facts),
                "usual": usual(investor.facts),
            }
            for label, text in details.items():
                if text:
                    say(f"      {label + ':':9}{text}")


def write_csv(answers: Sequence[tuple["Member", "RecommendResponse"]], explained: bool) -> None:
    """To stdout, as UTF-8 with a byte-order mark: without one, Excel garbles Chinese."""
    stream = io.TextIOWrapper(sys.stdout.buffer, "utf-8-sig", newline="")
    writer = csv.writer(stream)
    details = ("why", "similar_companies", "deals", "recent_deals", "last_deal_date") * explained
    writer.writerow(
        ("startup", "rank", "investor", "score", *details, "notes", "startup_id", "investor_id")
    )
    noted = 0
    for member, response in answers:
        name, notes = _text(member.name), _text("; ".join(caveats(response)))
        noted += bool(notes)
        if not response.investors:
            writer.writerow((name, "", "", "", *[""] * len(details), notes, _text(member.id), ""))
        for rank, investor in enumerate(response.investors, start=1):
            row: list[object] = [name, rank, _text(investor.name), f"{investor.score:.6g}"]
            if explained:
                facts = investor.facts
                row += (_text(reasons(response, investor)), _text(similar(investor)))
                row += (facts.deals, facts.recent_deals, _text(facts.last_deal_date))
            writer.writerow((*row, notes, _text(member.id), _text(investor.id)))
    stream.detach()
    if noted:
        note(f"{noted:,} of {len(answers):,} startups have something in the notes column")


def _text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from taking a name for a formula."""
    cell = plain(cell)
    return f"'{cell}" if re.match(r"\s*[=+\-@＝＋－＠]", cell) else cell
