"""A cohort from its first lists to demo day."""

import io

import polars as pl
import pytest

from tests.harness import error_of, run


@pytest.fixture
def cohort(server, tmp_path):
    path = tmp_path / "cohort.csv"
    path.write_text("name,tags\n=Bolt,fintech\n007,health\nDune,fintech analytics\n")
    return "cohort", path, "--server", server.address


def table(*arguments):
    return pl.read_csv(io.StringIO(run(*arguments).stdout), infer_schema=False)


def test_who_is_new_goes_by_ids_however_the_earlier_file_was_saved(cohort, client, tmp_path):
    first = table(*cohort, "--top", 3).filter(pl.col("startup") != "Dune")
    first = first.with_columns(investor=pl.lit("Since renamed")).reverse()
    first.write_csv(tmp_path / "first.csv", separator=";")
    later = table(*cohort, "--top", 4, "--previous", tmp_path / "first.csv")
    expected = [None, None, None, "new"] * 2 + ["new"] * 4
    assert later["change"].to_list() == expected

    earlier = client.shortlists(cohort[1], top=3).head(6)
    again = client.shortlists(cohort[1], top=4, previous=earlier)
    assert again["change"].to_list() == [own or "" for own in expected]
    assert "needs the columns startup and investor_id" in error_of(*cohort, "--previous", cohort[1])


def test_an_investor_gets_the_startups_by_share(cohort, client):
    tags = {"'=Bolt": "fintech", "'007": "health", "Dune": "fintech analytics"}
    for best in ("'007", "Dune"):
        investor = client.recommend(tags=[tags[best]]).investors[0].name
        asked = {"only_investors": [investor], "explain": True}
        shares = {
            name: client.recommend(tags=[tag], **asked).investors[0].share
            for name, tag in tags.items()
        }
        found = table(*cohort, "--for", investor)
        assert found["startup"].to_list() == sorted(shares, key=shares.get, reverse=True)
        assert found["rank"].to_list() == ["1", "2", "3"] and found["why"].null_count() == 0
        frame = client.shortlists(cohort[1], for_investor=investor)
        assert frame["share"].to_list() == sorted(shares.values(), reverse=True)
    assert "has no investor 'Nobody'" in error_of(*cohort, "--for", "Nobody")
    assert "only blend" in error_of(*cohort, "--for", investor, "--model", "popularity")


def test_a_chosen_investor_shows_its_real_rank_and_why(server, client):
    name = client.recommend(tags=["fintech"], page_size=200).investors[-1].name
    shown = run("recommend", "--server", server.address, "--tag", "fintech", "--only", name).stdout
    _, line, why = shown.splitlines()
    assert line.startswith(f"200  {name}") and why.strip().startswith("why not: I")


def test_each_handout_is_one_startups_plan_and_text_stays_text(server, client, page, tmp_path):
    hostile = '../<img src=x onerror="window.hacked=1">'
    startups = pl.DataFrame(
        {"name": [hostile, "Dune", "dune"], "tags": ["fintech", "health", "<b>"]}
    )
    startups.write_csv(tmp_path / "cohort.csv")
    folder = tmp_path / "out" / "pages"
    run("cohort", tmp_path / "cohort.csv", "--server", server.address, "--handouts", folder)
    first, *others = files = ["img-src-x-onerror-window-hacked-1.html", "Dune.html", "dune-2.html"]
    assert {path.name for path in folder.parent.rglob("*.html")} == {*files}

    page.goto((folder / first).as_uri())
    text, answer = page.inner_text("body"), client.recommend(tags=["fintech"], explain=True)
    said = [hostile, *answer.outlook, client.get_index().last_date]
    said += [sentence for own in answer.investors for sentence in (own.name, *own.reasons)]
    said += [own.text for company in answer.comparables for own in company.rounds]
    assert all(sentence in text for sentence in said) and "Dune" not in page.content()
    assert page.locator("img, script, link").count() == 0
    for paper in ("A4", "Letter"):
        assert page.pdf(format=paper).count(b"/Type /Page\n") in (1, 2)
    page.goto((folder / others[-1]).as_uri())
    assert "unknown tag '<b>'" in page.inner_text("header")
