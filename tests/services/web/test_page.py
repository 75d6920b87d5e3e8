"""The web page, in Chromium and once in Firefox."""

import csv
import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.firefox import ENTER, firefox_tab
from tests.harness import eventually, free_port
from tests.pages import (
    MARKUP,
    NAMES,
    WEBSITES,
    box,
    button,
    names,
    pick,
    served,
    shows,
)

AXE = "axe-core@4.14.1"
PHONE = {"width": 360, "height": 740}


def test_from_a_pitch_to_a_link_and_a_csv(page, site):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(site.url)
    expect(page.locator("footer")).to_contain_text(site.client.get_index().last_date)
    asked = {"pitch": "Fintech analytics for health clinics"}
    page.keyboard.press("Tab")
    page.keyboard.type(asked["pitch"] + "\n")
    inferred = site.ask(**asked).inferred_tags
    expect(page.locator("#understood .chip")).to_have_text(list(inferred))
    button(page, f"Remove {inferred[0]}").click()
    asked["ignored_tags"] = inferred[:1]
    shows(page, site.ask(**asked))

    box(page, "Stage").click()
    expect(page.get_by_role("option").first).to_have_text(re.compile(r"Pre-Seed [\d,]+ deals"))
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    pick(page, "Accelerator", "Hatch 1")
    box(page, "Round size").fill("$1.5M")
    button(page, "Find investors").click()
    own = [{"name": "accelerator", "value": "Hatch 1"}]
    answer = site.ask(**asked, stage="pre-seed", raising="$1.5M", attributes=own, explain=True)
    shows(page, answer)
    expect(page.locator("#understood .value")).to_contain_text(["Pre-Seed", "$1.5M", "Hatch 1"])
    first = page.locator(".card").first
    expect(first.locator(".reasons li")).to_have_text(list(answer.investors[0].reasons))
    expect(page.locator(".bar")).to_have_count(0)
    page.get_by_text("For analysts").click()
    page.get_by_label("Show how scores add up").check()
    expect(first.locator(".bar")).to_have_count(len(answer.terms))

    with page.expect_download() as download:
        button(page, "Download CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["investor_id"] for row in rows] == [investor.id for investor in answer.investors]
    button(page, "Copy link").click()
    expect(button(page, "Copied")).to_be_visible()
    page.goto(page.evaluate("navigator.clipboard.readText()"))
    shows(page, answer)
    assert all(request.startswith(site.url) for request in requests)


def test_backers_competitors_and_filters(page, site):
    backer, other = [it for it in site.ask(tags=["health"]).investors if it.name != MARKUP][:2]
    rival = site.client.get_investor(name=other.id).portfolio[0].company
    page.goto(f"{site.url}?tag=health&top=30")
    page.get_by_text("Backers and competitors").click()
    pick(page, "Investors who have said yes", backer.name, backer.name)
    pick(page, "Competitors", rival, rival)
    expect(page.locator(".card", has_text=other.name).locator(".warning")).to_contain_text([rival])
    page.get_by_label("Leave out their investors").check()
    asked = {"tags": ["health"], "page_size": 30, "committed_investors": [backer.id]}
    asked |= {"competitors": [rival], "exclude_competitor_investors": True}
    shows(page, site.ask(**asked))

    page.get_by_text("Narrow the list").click()
    page.get_by_label("Has invested in my sector").check()
    page.get_by_label("Has led a round").check()
    pick(page, "Investor type", "Angel")
    pick(page, "Investor country", "France")
    page.get_by_label("Number of deals").select_option("5")
    [since] = page.get_by_label("Latest deal").select_option(index=1)
    asked |= {"in_sector": True, "leads": True, "min_deals": 5, "active_since": since}
    answer = site.ask(**asked, investor_types=["Angel"], investor_countries=["France"])
    assert answer.investors
    shows(page, answer)


def test_a_link_from_the_first_release(page, site):
    [left_out] = names(site.ask(only_investors=["i2"]))
    page.goto(
        f"{site.url}?tag=health&stage=seed&region=Eastmere&exclude={left_out}&top=20&compare=1"
    )
    asked = {"tags": ["health"], "stage": "seed", "region": "Eastmere"}
    shows(page, site.ask(**asked, exclude_investors=[left_out], page_size=20))
    paper = site.ask(**asked, exclude_investors=[left_out], model="probs-cit-w")
    expect(page.locator("#paper li")).to_contain_text(names(paper))
    button(page, f"Bring back {left_out}").click()
    shows(page, site.ask(**asked, page_size=20))


def test_what_is_typed_counts_once(page, site):
    page.goto(site.url)
    chips = page.locator("form .chip")
    box(page, "Tags").fill("FINTECH, helth")
    pick(page, "Stage", "Seed")
    expect(chips).to_have_text(["FINTECH", "helth"])
    pick(page, "Tags", "fintech", "fint")
    expect(chips).to_have_text(["helth", "fintech"])
    expect(page.locator("#notes")).to_contain_text("unknown tag 'helth'")
    button(page, "health").click()
    shows(page, site.ask(tags=["fintech", "health"], stage="seed"))


@pytest.mark.parametrize(("field", "text"), [("#tag", "医疗健康"), ("#pitch", "医疗健康平台")])
def test_chinese_through_an_input_method(page, site, field, text):
    page.goto(site.url)
    page.locator(field).focus()
    browser = page.context.new_cdp_session(page)
    for typed in ("yi", "yi liao"):
        caret = {"selectionStart": len(typed), "selectionEnd": len(typed)}
        browser.send("Input.imeSetComposition", {"text": typed, **caret})
    # This Enter picks a candidate, and belongs to the input method.
    browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    browser.send("Input.insertText", {"text": text})
    expect(page.locator(field)).to_have_value(text)
    assert page.evaluate("location.search") == ""
    page.keyboard.press("Enter")
    expect(page.locator("#understood")).to_contain_text("医疗健康")


def test_an_open_investor_leaves_the_list_alone(page, site):
    page.goto(f"{site.url}?tag=fintech")
    link, dialog, opener = (
        page.url,
        page.get_by_role("dialog"),
        page.locator(f"{NAMES} button").nth(4),
    )

    def by_a_co_investor():
        dialog.locator(".row button").first.click()
        page.go_back()

    def after_scrolling():
        dialog.locator(".deals li").last.hover()
        page.mouse.wheel(0, 2000)
        page.mouse.move(5, 300)
        page.mouse.wheel(0, 2000)
        page.wait_for_timeout(300)  # A wheel scrolls later, and no event says that it did not.
        assert page.evaluate("scrollY") == place
        expect(button(page, "Close")).to_be_in_viewport()
        button(page, "Close").click()

    backdrop, escape = lambda: page.mouse.click(5, 300), lambda: page.keyboard.press("Escape")
    opener.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    for close in (page.go_back, by_a_co_investor, after_scrolling, backdrop, escape):
        opener.click()
        expect(dialog).to_contain_text("Co-investors")
        close()
        expect(dialog).to_be_hidden()
        expect(opener).to_be_focused()
        expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
        assert (page.url, page.evaluate("scrollY")) == (link, place) and place > 0

    page.goto(f"{site.url}?tag=health&investor=i0")
    button(page, "Show earlier deals").click()
    expect(dialog.locator(".deals li").nth(100)).to_be_attached()
    page.go_back()
    expect(dialog).to_be_hidden()
    shows(page, site.ask(tags=["health"]))


def test_exclude_and_show_more_keep_the_place(page, site):
    page.goto(f"{site.url}?tag=fintech")
    cards, ninth = page.locator(".card"), site.ask(tags=["fintech"]).investors[8]
    asked = {"tags": ["fintech"], "exclude_investors": [ninth.id]}
    cards.nth(8).get_by_text("Exclude").hover()
    top = cards.nth(8).bounding_box()["y"]
    # The halves of a double click, far enough apart for the next card to have moved up.
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        shows(page, site.ask(**asked))
        if clicks == 1:
            expect(cards.nth(8)).to_be_focused()
    expect(page.locator("#excluded .chip")).to_have_text([ninth.name])
    assert cards.nth(8).bounding_box()["y"] == pytest.approx(top, abs=1)
    button(page, "Show more").press("Enter")
    shows(page, site.ask(**asked, page_size=20))
    expect(cards.nth(10)).to_be_focused()
    expect(cards.nth(10)).to_be_in_viewport()


def test_namesakes_are_told_apart(page, site):
    page.goto(f"{site.url}?only_investors=i0&only_investors=i1")
    button(page, f"Exclude {MARKUP}").first.click()
    expect(page.locator(NAMES)).to_have_count(1)
    _, left = site.ask(only_investors=["i0", "i1"]).investors
    page.locator(f"{NAMES} button").click()
    facts = site.client.get_investor(name=left.id).facts
    expect(page.get_by_role("dialog")).to_contain_text(facts.activity_text)


def test_the_data_stays_text_and_fits_a_phone(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}?compare=1&bars=1")
    pick(page, "Tags", "fintech <i>tools", "fintech <")
    expect(page.locator("#shortlist")).to_contain_text("<i>tools")
    links = page.locator(".card a").evaluate_all("(all) => all.map((a) => a.getAttribute('href'))")
    assert set(links) == set(filter(None, WEBSITES.values()))
    expect(page.locator("#shortlist")).to_contain_text("javascript:")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    button(page, MARKUP).first.click()
    deal = page.locator(".deals li", has_text="mezzanine").first
    assert deal.locator("div").first.bounding_box()["width"] > 150
    assert page.locator("img, i").count() == 0 and page.evaluate("window.hacked") is None


def test_a_lost_network_keeps_the_list(page, site):
    page.goto(f"{site.url}?tag=health")
    shows(page, site.ask(tags=["health"]))
    page.context.set_offline(True)
    button(page, "Show more").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    shows(page, site.ask(tags=["health"]))
    page.context.set_offline(False)
    button(page, "Try again").click()
    shows(page, site.ask(tags=["health"], page_size=20))


def test_a_late_answer_does_not_replace_a_newer_one(page, site):
    page.goto(site.url)
    shows(page, site.ask())
    held = []
    page.route("**/Recommend", lambda route: held.append(route), times=1)
    with page.expect_request("**/Recommend"):
        pick(page, "Tags", "health", "health")
    expect(page.get_by_role("status")).to_have_text("Loading…")
    pick(page, "Stage", "Seed")
    shows(page, site.ask(tags=["health"], stage="seed"))
    with page.expect_request_finished():
        held[0].continue_()
    page.evaluate("new Promise((done) => setTimeout(done, 100))")
    expect(page.locator("#understood")).to_contain_text("Seed")


def test_wrong_tokens_and_then_the_right_one(page, bare):
    with served(bare, models=("popularity",), tokens=("s3cret",)) as site:
        page.goto(site.url)
        for wrong in ("“s3cret”", "wrong"):
            page.get_by_label("access token").fill(wrong)
            page.keyboard.press("Enter")
            expect(page.get_by_role("alert")).to_contain_text("refused")
            page.reload()
        page.get_by_label("access token").fill("s3cret")
        button(page, "Try again").click()
        expect(page.locator(NAMES)).to_have_count(10)
        with page.expect_download():
            button(page, "Download CSV").click()
        assert "s3cret" not in page.url


def test_the_page_follows_a_restart_with_no_tags_and_other_models(page, deals, bare):
    port = free_port()
    with served(deals, http_port=port) as site:
        page.goto(f"{site.url}?tag=health&compare=1&in_sector=1")
        expect(page.locator("#paper")).to_be_visible()
    button(page, "Show more").click()
    expect(page.get_by_role("alert")).to_be_visible()
    with served(bare, models=("blend",), http_port=port) as site:
        button(page, "Try again").click()
        shows(page, site.ask(page_size=20))
        expect(page.locator("#tag, #pitch, #stage, #active_since, #paper")).to_have_count(0)
        pick(page, "Location", "New Eastmere")
        shows(page, site.ask(region="New Eastmere", page_size=20))


def test_axe_finds_nothing_serious(page, site, program, tmp_path):
    install = [program("npm"), "install", "--no-audit", "--no-fund", "--prefix", tmp_path, AXE]
    subprocess.run(install, check=True, capture_output=True, timeout=120)

    def serious():
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        grave = [it for it in found if it["impact"] in ("serious", "critical")]
        return [(it["id"], it["nodes"][0]["html"]) for it in grave]

    rival = site.client.get_investor(name="i0").portfolio[0].company
    pitch = site.ask(tags=["health"], explain=True).comparables[0].description
    said = f"pitch={pitch}&tag=health&tag=helth&competitor={rival}&exclude=i5"
    page.goto(f"{site.url}?{said}&why=i90&top=4&bars=1&compare=1")
    page.evaluate((tmp_path / "node_modules/axe-core/axe.min.js").read_text("utf-8"))
    for section in ("Backers and competitors", "Narrow the list", "Companies like yours"):
        page.get_by_text(section).click()
    box(page, "Tags").click()
    expect(page.get_by_role("option").first).to_be_visible()
    page.keyboard.press("ArrowDown")
    assert serious() == []
    page.keyboard.press("Escape")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    assert serious() == []
    page.locator(f"{NAMES} button").last.click()
    expect(page.get_by_role("dialog")).to_contain_text("Co-investors")
    assert serious() == []


def test_firefox(site, program, tmp_path):
    with firefox_tab(program("firefox-esr"), tmp_path) as tab:
        tab.goto(site.url)
        tab.type("#tag", "health" + ENTER)
        tab.type("#stage", "Seed" + ENTER)
        expected = names(site.ask(tags=["health"], stage="seed"))
        eventually(lambda: tab.texts(NAMES) == expected, 20)
        tab.type(f"{NAMES} button", ENTER)
        eventually(lambda: tab.texts("dialog[open] .deals li"), 20)
        tab.evaluate("history.back()")
        eventually(lambda: not tab.texts("dialog[open]"), 20)
        assert tab.texts(NAMES) == expected
