"""Markets to serve the web page from, and the steps of using it."""

from contextlib import contextmanager
from types import SimpleNamespace

import polars as pl
from playwright.sync_api import expect

from firstcheck_client import Client
from firstcheck_index.data.origin import Origin
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.reader import read_events
from firstcheck_index.synthetic.details import with_details
from firstcheck_services.calls.listener import Listener
from firstcheck_services.runtime.plan import Plan, serving
from firstcheck_services.scorer.sources import FromEvents
from tests.harness import write_csv

MARKUP = '=<img src=x onerror="window.hacked=1"> [青松]'
LONG_STAGE = "Private equity and convertible structured mezzanine funding"
WEBSITES = {
    "https://a.example/x": "https://a.example/x",
    "www.b.example": "https://www.b.example",
    "javascript:window.hacked=1//a.example": None,
    "ask Jo": None,
}
NAMES = "#shortlist h3"


@contextmanager
def served(path, options=None, models=(), **listener):
    events = read_events([path], options or ReadOptions()).events
    plan = Plan(
        FromEvents(events, Origin({}), models, "none"), Listener(**{"http_port": 0} | listener)
    )
    with serving(plan) as addresses, Client(addresses["grpc"]) as client:
        yield SimpleNamespace(url=addresses["http"], client=client, ask=client.recommend)


def served_with_every_fact(market, folder):
    """Serve a market whose two busiest investors share markup for a name."""
    deals = with_details(market)
    busiest = deals.group_by("investor").len().sort("len", "investor", descending=True)["investor"]
    # Merged, the first four have more deals than one page of a portfolio holds.
    deals = deals.with_columns(pl.col("investor").replace(dict.fromkeys(busiest[:3], busiest[3])))
    busiest = busiest[3:]
    ids = {name: f"i{at}" for at, name in enumerate(busiest)}
    names = dict.fromkeys(busiest[:2], MARKUP)
    deals = deals.with_columns(
        pl.col("investor").replace(names),
        pl.col("stage").replace("series-b", LONG_STAGE),
        pl.col("tags").list.eval(
            pl.element().replace({"fintech tools": "fintech <i>tools", "health tools": "医疗健康"})
        ),
        investor_id=pl.col("investor").replace(ids),
        programme=pl.format("Hatch {}", pl.col("company").rank("dense") % 3),
    )
    directory = {
        "id": list(ids.values()),
        "name": busiest.replace(names),
        "type": [("Fund", "Angel")[at % 2] for at in range(len(ids))],
        "country": [("Germany", "France", "Spain")[at % 3] for at in range(len(ids))],
        "website": [list(WEBSITES)[at % 4] for at in range(len(ids))],
    }
    pl.DataFrame(directory).write_csv(folder / "investors.csv")
    options = ReadOptions(
        {"attribute.accelerator": "programme"}, investors=folder / "investors.csv"
    )
    return served(write_csv(deals, folder / "deals.csv"), options)


def names(response):
    return [investor.name for investor in response.investors]


def shows(page, response):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    expect(page.locator(NAMES)).to_have_text(names(response))


def box(page, label):
    return page.get_by_role("combobox", name=label, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def pick(page, label, option, typed=""):
    box(page, label).click()
    page.keyboard.type(typed)
    page.locator("[role=listbox][aria-busy=false]").get_by_text(option, exact=True).first.click()
