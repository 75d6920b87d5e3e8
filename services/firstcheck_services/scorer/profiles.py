"""Investors' facts and deals as messages, kept for those who are asked about most."""

from functools import lru_cache, partial
from typing import NamedTuple

from firstcheck.v1.scorer_pb2 import Deal, InvestorFacts
from firstcheck_index.arrays import row_of
from firstcheck_index.attributes.definitions import REGION, STAGE
from firstcheck_index.events.days import day_text
from firstcheck_index.events.table import Events
from firstcheck_index.portfolios import Portfolio, Portfolios


class Profile(NamedTuple):
    facts: InvestorFacts
    portfolio: Portfolio


class Profiles:
    """The messages are shared between calls: copy them into a response, and never change them."""

    def __init__(self, portfolios: Portfolios) -> None:
        self.of = lru_cache(maxsize=4_096)(partial(_profile, portfolios))
        self.deal = lru_cache(maxsize=32_768)(partial(_deal, portfolios.events))


def _profile(portfolios: Portfolios, investor: int) -> Profile:
    events, deals = portfolios.events, portfolios.events_of(investor)
    portfolio = portfolios.portfolio(investor)
    tags = sorted(portfolio.with_tag, key=lambda tag: (-portfolio.with_tag[tag].bit_count(), tag))
    facts = InvestorFacts(
        deals=len(deals),
        recent_deals=portfolios.recent_deals(investor),
        last_deal_date=day_text(int(portfolios.last_day[investor])),
        usual_tags=[events.tags[tag] for tag in tags[:5]],
        usual_stages=events.attributes[STAGE.name].most_used(3, deals),
        usual_regions=events.attributes[REGION.name].most_used(3, deals),
    )
    return Profile(facts, portfolio)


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
