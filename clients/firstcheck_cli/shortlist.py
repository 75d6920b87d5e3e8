"""A shortlist and an investor's facts, for a terminal. The server has written the sentences."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from firstcheck_cli.output import note, say, table_lines

if TYPE_CHECKING:
    from firstcheck.v1.scorer_pb2 import InvestorFacts, RecommendResponse


def print_shortlist(response: RecommendResponse, explain: bool, chosen: bool) -> None:
    """Investors who were `chosen` by name are numbered by their place in the whole ranking."""
    from firstcheck_client.tables import shortlists

    if understood := shortlists.understood_text(response):
        note(f"understood {understood}")
    for text in response.notes:
        note(text)
    if explain and (above := [*filter(None, (response.caution, *response.outlook))]):
        for sentence in (*above, ""):
            say(sentence)
    rows = [
        (
            own.rank if chosen else place,
            own.name,
            shortlists.score_text(response, own.score),
            own.warning,
        )
        for place, own in enumerate(response.investors, start=1)
    ]
    header, *lines = table_lines((">#", "Investor", ">Score", ""), rows)
    say(header)
    for line, investor in zip(lines, response.investors, strict=True):
        say(line)
        print_details({"why not": investor.held_back}, indent=6)
        if explain:
            details = {
                "note": "\n".join(investor.mismatches),
                "why": "\n".join(investor.reasons),
                "role": investor.role_text,
                "share": shortlists.share_text(investor),
                "similar": shortlists.similar_text(investor),
                **fact_lines(investor.facts),
                "score": shortlists.parts_text(response, investor),
            }
            print_details(details, indent=6)

    if explain and response.comparables:
        say()
        say("Companies like yours")
        for company in response.comparables:
            say(f"  {company.company}")
            rounds = "\n".join(own.text for own in company.rounds)
            does = company.description or ", ".join(company.tags)
            print_details({"does": does, "raised": rounds}, indent=6)


def fact_lines(facts: InvestorFacts) -> dict[str, str]:
    about = (
        *facts.types,
        facts.city,
        facts.country,
        facts.website,
        "no longer active" * facts.inactive,
    )
    usual = facts.usual_round_text and f"Usually {facts.usual_round_text}"
    return {
        "about": ", ".join(filter(None, about)),
        "record": facts.activity_text,
        "states": facts.stated_text,
        "rounds": ". ".join(filter(None, (usual, facts.leads_text))),
    }


def print_details(details: Mapping[str, str], indent: int = 0) -> None:
    """Each text that is not empty, beside its label."""
    for label, text in details.items():
        for number, line in enumerate(text.splitlines()):
            say(f"{'':{indent}}{'' if number else label + ':':9}{line}")
