"""A company like the startup: what it does, and who backed its first rounds."""

from itertools import groupby, islice
from typing import Any

from firstcheck_index.arrays import row_of
from firstcheck_index.attributes.definitions import PITCH, STAGE
from firstcheck_index.data.days import UNDATED, day_text
from firstcheck_index.engine.evidence.profiles import amount_of
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.wording import shortened

EARLY_ROUNDS = 3
_DESCRIPTION = 300
"""In characters."""


def comparable(portfolios: Portfolios, company: int) -> dict[str, Any]:
    """Under the names that an answer gives them. Its undated deals come last."""
    events = portfolios.events
    described = events.latest_description.item(company)
    text = "".join(events.attributes[PITCH.name].texts_of(described)) if described >= 0 else ""
    deals = row_of(portfolios.nearness.funding, company).tolist()
    deals.sort(key=lambda deal: events.day[deal] == UNDATED)
    rounds = (list(own) for _, own in groupby(deals, events.day.item))
    return {
        "company": events.companies[company],
        "company_id": events.companies.ids[company],
        "description": shortened(text, _DESCRIPTION),
        "tags": [events.tags[tag] for tag in row_of(events.company_tag, company)],
        "rounds": [_round(portfolios, own) for own in islice(rounds, EARLY_ROUNDS)],
    }


def _round(portfolios: Portfolios, deals: list[int]) -> dict[str, Any]:
    """Where a day's deals disagree on the stage or the amount, that is unknown."""
    events = portfolios.events
    stages = {stage for deal in deals for stage in events.attributes[STAGE.name].texts_of(deal)}
    amounts = {amount for deal in deals if (amount := amount_of(events, deal))}
    names = [events.investors[events.investor[deal]] for deal in deals]
    found: dict[str, Any] = {
        "date": day_text(events.day.item(deals[0])),
        "stage": stages.pop() if len(stages) == 1 else "",
        **dict(amounts.pop() if len(amounts) == 1 else ()),
        "leads": [name for name, deal in zip(names, deals, strict=True) if portfolios.led[deal]],
        "investors": names,
    }
    others = [name for name in names if name not in found["leads"]]
    backers = ", ".join([*(f"{name} (lead)" for name in found["leads"]), *others])
    what = (found["date"] or "Undated", STAGE.display(found["stage"]), found.get("amount"))
    return found | {"text": f"{', '.join(filter(None, what))}: {backers}"}
