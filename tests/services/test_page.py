"""The web page in Chromium."""

import csv

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.harness import Daemon, write_csv

MARKUP = '=<img src=x onerror="window.hacked=1">青松'


@pytest.fixture(scope="module")
def site(market, client, tmp_path_factory):
    """The best investor for fintech, one of its companies and one tag have markup for names."""
    best = client.recommend(tags=["fintech"], explain=True).investors[0]
    frame = market.with_columns(
        pl.col("investor").replace(best.name, MARKUP),
        pl.col("company").replace(best.similar_companies[0].company, "<b>Bold</b>"),
        pl.col("tags").list.eval(pl.element().replace("fintech tools", "fintech <i>tools")),
    )
    path = write_csv(frame, tmp_path_factory.mktemp("site") / "deals.csv")
    daemon = Daemon("serve", path, "--port", 0, "--http-port", 0)
    yield daemon.wait_for("listening")["http"], daemon.client()
    daemon.stop()


def shows(page, response):
    expect(page.locator("#shortlist h2")).to_have_text([found.name for found in response.investors])


def test_a_founder_by_keyboard(page, site):
    url, client = site
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    expect(page.get_by_role("status")).to_contain_text("Add a tag")
    expect(page.locator("footer")).to_contain_text(client.get_index().last_date)
    page.keyboard.press("Tab")
    page.keyboard.type("hea")
    expect(page.locator("#options li").first).to_contain_text("health")
    expect(page.locator("#options li")).to_have_count(len(client.list_tags(prefix="hea").tags))
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    shows(page, client.recommend(tags=["health"]))
    page.get_by_label("Stage").select_option("seed")
    page.get_by_label("Region").select_option("Eastmere")
    asked = {"tags": ["health"], "stage": "seed", "region": "Eastmere"}
    shows(page, client.recommend(**asked))
    expect(page.locator("#shortlist > li").first.locator(".track span")).to_have_count(4)

    first = client.recommend(**asked).investors[0].name
    page.get_by_label(f"Exclude {first}").press("Enter")
    page.get_by_label("Compare with the paper's model").press("Space")
    asked["exclude_investors"] = [first]
    paper = [found.name for found in client.recommend(**asked, model="probs-cit-w").investors]
    expect(page.locator("#paper li")).to_contain_text(paper)
    page.get_by_text("Show more").press("Enter")
    shows(page, client.recommend(**asked, page_size=20))
    page.get_by_text("Copy link").press("Enter")
    expect(page.locator("#share")).to_have_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    page.goto(url)
    page.goto(link)
    shows(page, client.recommend(**asked, page_size=20))
    assert all(request.startswith(url) for request in requests)


def test_names_stay_text_on_a_phone_and_in_the_csv(page, site):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{site[0]}?tag=fintech&compare=1")
    page.get_by_role("button", name=MARKUP, exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("<b>Bold</b>")
    page.keyboard.press("Escape")
    page.get_by_role("combobox", name="What do you do?").fill("fintech <")
    page.get_by_role("option", name="fintech <i>tools").click()
    expect(page.locator("#chips")).to_contain_text("<i>tools")
    expect(page.locator("#shortlist")).to_contain_text("<i>tools")
    assert page.locator("img, b, i").count() == 0 and page.evaluate("window.hacked") is None
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    with page.expect_download() as download:
        page.get_by_text("Download CSV").click()
    text = download.value.path().read_text("utf-8")
    assert text.startswith('\ufeff"rank"')
    assert f"'{MARKUP}" in [row[1] for row in csv.reader(text.splitlines())]


def test_suggestions_loading_and_errors(page, site):
    url, client = site
    page.goto(f"{url}?tag=helth")
    expect(page.locator("#notices")).to_contain_text("no tag “helth”")
    held = []
    page.route("**/Recommend", lambda route: held.append(route))
    with page.expect_request("**/Recommend"):
        page.get_by_role("button", name="health", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("Loading…")
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute("**/Recommend")
    page.get_by_text("Try again").click()
    shows(page, client.recommend(tags=["health"]))


def test_the_page_asks_for_a_token(page, start, deals):
    daemon = start("serve", deals, "--port", 0, "--http-port", 0, "--token", "s3cret")
    page.goto(daemon.wait_for("listening")["http"] + "?tag=health")
    page.get_by_label("access token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("valid bearer token")
    page.get_by_label("access token").fill("s3cret")
    page.keyboard.press("Enter")
    expect(page.locator("#shortlist > li")).to_have_count(10)
    assert "s3cret" not in page.url
