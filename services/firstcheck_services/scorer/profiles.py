"""Investors' facts, evidence and deals, kept for those who are asked about most."""

from functools import lru_cache, partial

from firstcheck.v1.scorer_pb2 import Deal, InvestorFacts
from firstcheck_index.arrays import row_of
from firstcheck_index.attributes.definitions import REGION, STAGE, TAG
from firstcheck_index.attributes.sizes import dollars
from firstcheck_index.events.days import day_text
from firstcheck_index.events.table import Events
from firstcheck_index.portfolios import Portfolios
from firstcheck_index.records import Record
from firstcheck_index.scoring import RowKey
from firstcheck_services.scorer.reasons import Evidence, evidence_of
from firstcheck_services.scorer.wording import counted

_MAX_EVIDENCE = 256
"""For one investor."""


class Profile(dict[RowKey, Evidence]):
    """An investor's evidence by term, each piece made when it is first looked up."""

    def __init__(self, portfolios: Portfolios, investor: int) -> None:
        self._events = portfolios.events
        self.record = Record(portfolios, investor)
        self.facts = _facts(portfolios, self.record)

    def __missing__(self, key: RowKey) -> Evidence:
        if len(self) >= _MAX_EVIDENCE:
            self.clear()
        self[key] = evidence = evidence_of(self._events, self.record, key)
        return evidence


class Profiles:
    """The messages are shared between calls: copy them into a response, and never change them."""

    def __init__(self, portfolios: Portfolios) -> None:
        self.of = lru_cache(maxsize=4_096)(partial(Profile, portfolios))
        self.deal = lru_cache(maxsize=32_768)(partial(_deal, portfolios.events))


def _facts(portfolios: Portfolios, record: Record) -> InvestorFacts:
    events, investor = portfolios.events, record.investor
    known = {fact: texts[investor] for fact, texts in events.investors.facts.items()}
    tags = record.tallies(TAG.name)
    facts = InvestorFacts(
        deals=len(record.deals),
        recent_deals=record.recent_deals,
        last_deal_date=day_text(int(portfolios.last_day[investor])),
        usual_tags=[events.tags[at] for at in sorted(tags, key=lambda at: -tags[at].companies)[:5]],
        usual_stages=events.attributes[STAGE.name].most_used(3, record.deals),
        usual_regions=events.attributes[REGION.name].most_used(3, record.deals),
        type=known.get("type", ""),
        country=known.get("country", ""),
        city=known.get("city", ""),
        website=known.get("website", ""),
        inactive=known.get("active") == "no",
        rounds_led=portfolios.rounds_led[investor],
    )
    facts.activity_text = counted(facts.deals, "deal")
    if facts.last_deal_date:
        recent = f"{facts.recent_deals:,} in the data's last year"
        facts.activity_text += f", {recent}, latest {facts.last_deal_date}"
    if usual := record.usual_round:
        facts.usual_round_low, facts.usual_round_high = usual
        facts.usual_round_text = " to ".join(dict.fromkeys(map(dollars, usual)))
    if portfolios.has_leads:
        facts.leads_text = f"Led {facts.rounds_led or 'none'} of {counted(facts.deals, 'round')}"
    return facts


def _deal(events: Events, event: int) -> Deal:
    company = events.company[event]
    return Deal(
        company=events.companies[company],
        company_id=events.companies.ids[company],
        date=day_text(int(events.day[event])),
        stage="".join(events.attributes[STAGE.name].texts_of(event)),
    )


def deal_with_tags(events: Events, event: int) -> Deal:
    deal = _deal(events, event)
    deal.tags.extend(events.tags[tag] for tag in row_of(events.company_tag, events.company[event]))
    return deal
