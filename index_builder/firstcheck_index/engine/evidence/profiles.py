"""An investor's facts and deals, as plain values under the names that an answer gives them."""

from typing import Any, NamedTuple

from firstcheck_index.arrays import row_of
from firstcheck_index.attributes.definitions import AMOUNT, REGION, STAGE, TAG
from firstcheck_index.attributes.money.sizes import dollars, money_of
from firstcheck_index.data.days import day_text
from firstcheck_index.data.events import Events
from firstcheck_index.data.facts import ACTIVE, FACTS
from firstcheck_index.engine.evidence.records import Record
from firstcheck_index.engine.evidence.sentences import last_year
from firstcheck_index.engine.evidence.stated import stated_text
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.wording import counted

type Fields = tuple[tuple[str, Any], ...]
"""Named values that cannot change, so that calls can share them. What is unknown is left out."""


class Profile(NamedTuple):
    record: Record
    facts: Fields


def profile_of(portfolios: Portfolios, investor: int) -> Profile:
    record = Record(portfolios, investor)
    facts = _described(portfolios, investor) | _activity(portfolios, record)
    facts |= {
        "usual_tags": tuple(record.usual(TAG.name, 5)),
        "usual_stages": tuple(record.usual(STAGE.name, 3)),
        "usual_regions": tuple(record.usual_places(3)),
    }
    if usual := record.usual_round:
        facts["usual_round_low"], facts["usual_round_high"] = usual
        facts["usual_round_text"] = " to ".join(dict.fromkeys(map(dollars, usual)))
    led, rounds = record.leads()
    if rounds:
        facts |= {"rounds_led": led, "rounds_with_known_lead": rounds}
        facts["leads_text"] = f"Led {led or 'none'} of {counted(rounds, 'round')} with a known lead"
    return Profile(record, tuple(facts.items()))


def _described(portfolios: Portfolios, investor: int) -> dict[str, Any]:
    """What a directory says. A fact with a plural gives its main value, and all of them."""
    facts: dict[str, Any] = {}
    for name, texts in portfolios.facts.items():
        if (fact := FACTS.get(name)) and (values := (*fact.values_in(texts[investor]),)):
            facts[name] = values if fact.many and not fact.plural else fact.shown(values[0])
            if fact.many and fact.plural:
                facts[fact.plural] = values
    if stated := stated_text(facts):
        facts["stated_text"] = stated
    facts["inactive"] = facts.pop(ACTIVE.name, "") == "no"
    return facts


def _activity(portfolios: Portfolios, record: Record) -> dict[str, Any]:
    events, deals = portfolios.events, len(record.deals)
    if not (latest := day_text(int(portfolios.last_day[record.investor]))):
        return {"deals": deals, "activity_text": counted(deals, "deal")}
    recent = record.recent_deals
    text = f"{counted(deals, 'deal')}, {recent:,} {last_year(events)}, latest {latest}"
    return {"deals": deals, "recent_deals": recent, "last_deal_date": latest, "activity_text": text}


def deal_in_brief(events: Events, event: int) -> Fields:
    company = events.company[event]
    return (
        ("company", events.companies[company]),
        ("company_id", events.companies.ids[company]),
        ("date", day_text(int(events.day[event]))),
        ("stage", "".join(events.attributes[STAGE.name].texts_of(event))),
    )


def deal_in_full(portfolios: Portfolios, event: int) -> dict[str, Any]:
    """With all that a reason or a fact is counted from."""
    events = portfolios.events
    deal = dict(deal_in_brief(events, event))
    deal["tags"] = [events.tags[tag] for tag in row_of(events.company_tag, events.company[event])]
    deal["region"] = "".join(events.attributes[REGION.name].texts_of(event))
    deal.update(amount_of(events, event))
    if portfolios.names_lead[event]:
        deal["led"] = bool(portfolios.led[event])
    return deal


def amount_of(events: Events, event: int) -> Fields:
    """The size of a deal's round, if it is known."""
    for money in map(money_of, events.attributes[AMOUNT.name].texts_of(event)):
        text = f"${money.usd:,.0f}"
        if money.currency not in ("", "USD"):
            text = f"about ${float(f'{money.usd:.4g}'):,.0f}, in {money.currency}"
        return ("amount_usd", money.usd), ("amount", text)
    return ()
