import polars as pl
import pytest
from playwright.sync_api import expect

from tests.pages import served_with_every_fact

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def site(market, tmp_path_factory):
    with served_with_every_fact(market, tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture(scope="module")
def bare(market, tmp_path_factory):
    """A table with no tags, no stages, no dates, and other regions."""
    path = tmp_path_factory.mktemp("bare") / "deals.csv"
    market.select("investor", "company", region=pl.format("New {}", "region")).write_csv(path)
    return path
