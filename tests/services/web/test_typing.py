"""What a founder has typed is never lost, stale or out of sight, whatever comes next."""

import csv

from playwright.sync_api import expect

from tests.harness import free_port
from tests.pages import MARKUP, NAMES, box, button, names, pick, served, shows


def test_a_download_straight_after_typing_has_the_new_list(page, site):
    page.goto(f"{site.url}?pitch=fintech")
    shows(page, site.ask(pitch="fintech"))
    page.locator("#pitch").fill("health")
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    ids = [[own.id for own in site.ask(pitch=text).investors] for text in ("health", "fintech")]
    assert [row["investor_id"] for row in rows] == ids[0] != ids[1]


def test_the_page_outlives_a_new_token_and_a_stopped_server(page, deals):
    def restarted(token):
        return served(deals, models=("tag-voting",), http_port=port, tokens=(token,))

    def sign_in(token):
        expect(page.get_by_label("access token")).to_be_focused()
        page.keyboard.type(f"{token}\n")

    port = free_port()
    with restarted("first") as site:
        page.goto(site.url)
        sign_in("first")
        expect(page.locator(NAMES)).to_have_count(10)
    with restarted("second"):
        page.locator("#pitch").press_sequentially("health\n")
        sign_in("second")
        expect(page.locator("#understood")).to_contain_text("health")
    page.locator("#pitch").fill("fintech")
    page.keyboard.press("Tab")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    with restarted("second"):
        button(page, "Find investors").click()
        expect(page.locator("#understood")).to_contain_text("fintech")
        expect(page.get_by_role("alert")).to_have_count(0)
    with restarted("third"):
        page.locator(f"{NAMES} button").first.click()
        sign_in("third")
        expect(page.get_by_role("dialog")).to_contain_text("Co-investors")


def test_tab_takes_the_marked_option_and_escape_keeps_the_text(page, site):
    page.goto(site.url)
    for label, typed in (("Stage", ""), ("Location", "Northp")):
        box(page, label).click()
        page.keyboard.type(typed)
        expect(page.locator("[role=listbox][aria-busy=false] li").first).to_be_visible()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Tab")
    shows(page, site.ask(stage="pre-seed", region="Northport"))
    expect(box(page, "Stage")).to_have_value("Pre-Seed")
    box(page, "Tags").press_sequentially("heal")
    page.keyboard.press("Escape")
    expect(box(page, "Tags")).to_have_value("heal")
    expect(page.get_by_role("listbox")).to_have_count(0)


def test_a_pasted_list_is_several_investors(page, market, tmp_path):
    first, *five = market["investor"].unique(maintain_order=True)[:5]
    five.insert(2, "Marn, Jo & Partners")
    deals = market.select("company", investor=market["investor"].replace(first, five[2]))
    deals.write_csv(tmp_path / "deals.csv")
    with served(tmp_path / "deals.csv", models=("popularity",)) as site:
        for between in (", ", "\r\n"):
            page.goto(site.url)
            page.get_by_text("Narrow the list").click()
            page.evaluate("(text) => navigator.clipboard.writeText(text)", between.join(five))
            box(page, "Only these investors").press("Control+v")
            page.keyboard.press("Enter")
            expect(page.locator("form .chip")).to_have_text(five)
            shows(page, site.ask(only_investors=five))
        page.goto(f"{site.url}?only_investors=Nobody")
        page.get_by_text("Narrow the list").click()
        expect(page.locator("form .problem")).to_contain_text("Nobody")
        expect(page.locator("#notice")).to_be_in_viewport()


def test_an_input_that_is_refused_is_marked_and_left_out(page, site):
    page.goto(f"{site.url}?tag=health&investor_types=Bank")
    box(page, "Round size").fill("lots")
    page.keyboard.press("Enter")
    expect(box(page, "Round size")).to_have_attribute("aria-invalid", "true")
    expect(page.locator("#amount-problem")).to_contain_text("Cannot tell the size of the round")
    shows(page, site.ask(tags=["health"]))
    expect(page.locator("#failure")).to_have_count(0)
    page.locator("#pitch").focus()
    page.keyboard.insert_text("health " * 600)
    expect(page.locator("#pitch-problem")).to_contain_text("4,000 characters")


def test_a_table_with_no_tags_or_dates_says_what_it_can_do(page, market, tmp_path):
    market.select("investor", "company").write_csv(tmp_path / "deals.csv")
    with served(tmp_path / "deals.csv", models=("blend",)) as site:
        page.goto(site.url)
        shows(page, site.ask())
        expect(page.locator("#limits")).to_contain_text("cannot match your sector. It has no dates")
        expect(page.get_by_text("Describe your startup")).to_have_count(0)


def test_an_exclusion_can_be_undone_in_view_even_the_last(page, site):
    page.goto(f"{site.url}?tag=health")
    page.locator(".card").first.get_by_text("Exclude").click()
    expect(button(page, "Undo")).to_be_in_viewport()
    button(page, "Undo").click()
    shows(page, site.ask(tags=["health"]))
    page.goto(f"{site.url}?only_investors=i0")
    button(page, f"Exclude {MARKUP}").click()
    expect(page.locator("#empty")).to_contain_text("No investor is left")


def test_nothing_lingers_from_the_last_question(page, site):
    rival = site.client.get_investor(name="i0").portfolio[0].company
    page.goto(f"{site.url}?pitch=health&ignore=fintech&competitor={rival}&no_rivals=1")
    page.locator("#pitch").fill("fintech")
    page.get_by_text("Backers and competitors").click()
    button(page, f"Remove {rival}").click()
    shows(page, site.ask(pitch="fintech"))
    assert page.url.endswith("?pitch=fintech")


def test_options_leave_the_button_clear_and_focus_is_never_lost(page, site):
    page.goto(f"{site.url}?tag=helth")
    for label in ("Tags", "Stage", "Location", "Round size", "Accelerator"):
        box(page, label).click()
        options = page.get_by_role("listbox").bounding_box()
        assert (
            options["y"] + options["height"] <= button(page, "Find investors").bounding_box()["y"]
        )
        page.keyboard.press("Escape")
    button(page, "health").click()
    expect(page.locator("#results")).to_be_focused()
    shows(page, site.ask(tags=["health"]))
    page.locator(f"{NAMES} button").first.click()
    page.get_by_role("dialog").locator(".row button").first.click()
    expect(page.locator("#record")).to_be_focused()


def test_the_plan_says_what_the_server_does(page, site):
    asked = {"tags": ["health"], "explain": True}
    answer = site.ask(**asked)
    page.goto(f"{site.url}?tag=health")
    expect(page.locator("#outlook")).to_contain_text(" ".join(answer.outlook))
    expect(page.locator("#shares .half")).to_have_text(str(answer.half_list_size))
    by_role = [
        own.name for role in ("lead", "follower") for own in answer.investors if own.role == role
    ]
    expect(page.locator("#roles button")).to_have_text(by_role)
    page.get_by_text("Companies like yours").click()
    rounds = [own.text for company in answer.comparables for own in company.rounds]
    expect(page.locator("#comparables li small")).to_have_text(rounds)
    assert by_role and rounds

    missing = names(site.ask(**asked, page_size=90))[-1]
    page.get_by_text("Why not this investor?").click()
    pick(page, "An investor you expected to see", missing, missing)
    [own] = site.ask(**asked, only_investors=[missing]).investors
    expect(page.locator("#why-not")).to_contain_text(
        f"no. 90 of the whole ranking. {own.held_back}"
    )
    best = answer.investors[0].id
    page.goto(f"{site.url}?tag=health&why={best}&exclude={best}")
    expect(page.locator("#why-not")).to_contain_text("Your filters or exclusions leave it out")
