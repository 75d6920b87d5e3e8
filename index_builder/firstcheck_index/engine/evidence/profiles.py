"""Investors' facts, evidence and deals, kept for those who are asked about most."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from firstcheck.v1.scorer_pb2 import Deal, InvestorFacts
from firstcheck_index.arrays import row_of
from firstcheck_index.attributes.definitions import AMOUNT, REGION, STAGE, TAG
from firstcheck_index.attributes.money.sizes import dollars, money_of
from firstcheck_index.data.days import day_text
from firstcheck_index.data.events import Events
from firstcheck_index.data.facts import types_in
from firstcheck_index.engine.evidence.reasons import evidence_of
from firstcheck_index.engine.evidence.records import Record
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.models.layout import RowKey
from firstcheck_index.wording import counted
from firstcheck_services.scorer import wire

_INVESTORS_A_TERM = 1_024


class Profile(NamedTuple):
    record: Record
    facts: InvestorFacts
    piece: bytes
    """Its name, id and facts, as in `wire`."""


class TermEvidence(dict[int, tuple[int, str, bytes, bytes]]):
    """One term's evidence by investor: its deals and its sentence, and each as in `wire`."""

    def __init__(self, events: Events, profile_of: Callable[[int], Profile], key: RowKey) -> None:
        self._events, self._profile_of, self._key = events, profile_of, key

    def __missing__(self, investor: int) -> tuple[int, str, bytes, bytes]:
        if len(self) >= _INVESTORS_A_TERM:
            self.clear()
        deals, sentence = evidence_of(self._events, self._profile_of(investor).record, self._key)
        self[investor] = found = (deals, sentence, wire.term_deals(deals), wire.reason(sentence))
        return found


class Profiles:
    """A profile is shared between calls, so never change its message."""

    def __init__(self, portfolios: Portfolios) -> None:
        events = portfolios.events
        self.of = lru_cache(maxsize=4_096)(partial(_profile, portfolios))
        self.evidence = lru_cache(maxsize=1_024)(partial(TermEvidence, events, self.of))
        self.opening = lru_cache(maxsize=32_768)(
            lambda investor: wire.opening(named(events, investor))
        )
        self.similar_company = lru_cache(maxsize=32_768)(partial(_similar, events))


def _profile(portfolios: Portfolios, investor: int) -> Profile:
    record = Record(portfolios, investor)
    facts = _facts(portfolios, record)
    piece = named(portfolios.events, investor) + wire.of_investor(facts=facts)
    return Profile(record, facts, piece)


def named(events: Events, investor: int) -> bytes:
    return wire.of_investor(name=events.investors[investor], id=events.investors.ids[investor])


def _similar(events: Events, event: int) -> bytes:
    return wire.of_investor(similar_companies=[_deal(events, event)])


def _facts(portfolios: Portfolios, record: Record) -> InvestorFacts:
    events, investor = portfolios.events, record.investor
    known = {fact: texts[investor] for fact, texts in events.investors.facts.items()}
    facts = InvestorFacts(
        deals=len(record.deals),
        last_deal_date=day_text(int(portfolios.last_day[investor])),
        usual_tags=record.usual(TAG.name, 5),
        usual_stages=record.usual(STAGE.name, 3),
        usual_regions=record.usual_places(3),
        types=types_in(known.get("type", "")),
        rounds_with_known_lead=record.rounds_with_lead,
        country=known.get("country", ""),
        city=known.get("city", ""),
        website=known.get("website", ""),
        inactive=investor in portfolios.inactive,
        rounds_led=portfolios.rounds_led.item(investor),
    )
    facts.type = "".join(facts.types[:1])
    facts.activity_text = counted(facts.deals, "deal")
    if facts.last_deal_date:
        facts.recent_deals = record.recent_deals
        # After a few stray dates, a reader could not tell which year is the last.
        is_plain = events.now == events.day[-1]
        period = "in the data's last year" if is_plain else f"since {day_text(events.last_year)}"
        facts.activity_text += f", {facts.recent_deals:,} {period}, latest {facts.last_deal_date}"
    if usual := record.usual_round:
        facts.usual_round_low, facts.usual_round_high = usual
        facts.usual_round_text = " to ".join(dict.fromkeys(map(dollars, usual)))
    if rounds := facts.rounds_with_known_lead:
        led = facts.rounds_led or "none"
        facts.leads_text = f"Led {led} of {counted(rounds, 'round')} with a known lead"
    return facts


def _deal(events: Events, event: int) -> Deal:
    company = events.company[event]
    return Deal(
        company=events.companies[company],
        company_id=events.companies.ids[company],
        date=day_text(int(events.day[event])),
        stage="".join(events.attributes[STAGE.name].texts_of(event)),
    )


def deal_in_full(portfolios: Portfolios, event: int) -> Deal:
    """With all that a reason or a fact is counted from."""
    events = portfolios.events
    deal = _deal(events, event)
    deal.tags.extend(events.tags[tag] for tag in row_of(events.company_tag, events.company[event]))
    deal.region = "".join(events.attributes[REGION.name].texts_of(event))
    for money in map(money_of, events.attributes[AMOUNT.name].texts_of(event)):
        deal.amount_usd, deal.amount = money.usd, f"${money.usd:,.0f}"
        if money.currency not in ("", "USD"):
            deal.amount = f"about ${float(f'{money.usd:.4g}'):,.0f}, in {money.currency}"
    if portfolios.names_lead[event]:
        deal.led = bool(events.led[event])
    return deal
