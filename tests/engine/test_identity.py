"""A name is a way to look an investor or a company up, and never switches firms."""

import csv
import json

import pytest
from grpc import StatusCode

from firstcheck.v1.scorer_pb2 import RankQuery
from firstcheck_client import CallError
from firstcheck_index.reading.reader import read_events
from firstcheck_services.local import LocalClient, ReadOptions
from tests.harness import run

HEADER = "investor_id,investor,company_id,company,tags,date\n"
DEALS = """i1,Atlas Ventures,c1,Bolt,food,2021-01-05
i1,Atlas Ventures,c2,Dune,food,2021-02-05
i2,Atlas Ventures,c3,Bolt,ai,2021-03-05
i3,Birch Fund,c1,Bolt,food,2021-01-05
,birch fund,c4,Fern,ai,2021-04-05
,Cedar Angels,c4,Fern,ai,2021-04-05
"""
LATER = "i2,Atlas Ventures,c5,Gale,ai,2021-05-05\ni2,Atlas Ventures,c6,Hale,ai,2021-06-05\n"


def saved(path, text):
    path.write_text(text, "utf-8")
    return path


def ids(response):
    return {investor.id for investor in response.investors}


@pytest.fixture(params=[DEALS, DEALS + LATER], ids=["before", "after the other got busier"])
def client(request, tmp_path):
    return LocalClient(saved(tmp_path / "deals.csv", HEADER + request.param))


def test_answers_carry_ids_and_every_field_takes_one(client):
    everyone = {"i1", "i2", "i3", "name:cedarangels"}
    assert ids(client.recommend()) == everyone
    for reference in ("i1", "Atlas Ventures [i1]", "Atlas [old] Ventures [i1]"):
        assert ids(client.recommend(exclude_investors=[reference])) == everyone - {"i1"}
    answer = client.recommend(committed_investors=["i1"], competitors=["c3"], explain=True)
    assert (answer.terms[-1].name, answer.terms[-1].id) == ("Atlas Ventures", "i1")
    assert {i.id: i.backed_competitor_ids for i in answer.investors if i.backed_competitors} == {
        "i2": ["c3"]
    }
    found = client.get_investor(name="i3")
    assert (found.id, [deal.company_id for deal in found.portfolio]) == ("i3", ["c4", "c1"])
    [ranks] = client.rank_investors(queries=[RankQuery(investors=["i2", "Birch Fund"])]).results
    assert ranks.ids == ["i2", "i3"]


def test_an_ambiguous_name_excludes_all_who_have_it(client):
    answer = client.recommend(exclude_investors=["atlas ventures"])
    assert ids(answer) == {"i3", "name:cedarangels"} and not answer.unknown_names
    answer = client.recommend(competitors=["Bolt"], exclude_competitor_investors=True)
    assert ids(answer) == {"name:cedarangels"}


def test_elsewhere_an_ambiguous_name_is_reported_with_its_candidates(client):
    answer = client.recommend(committed_investors=["Atlas Ventures"], competitors=["Bolt"])
    assert [(u.kind, u.ambiguous, sorted(u.candidate_ids)) for u in answer.unknown_names] == [
        ("investor", True, ["i1", "i2"]),
        ("company", True, ["c1", "c3"]),
    ]
    assert not any(investor.backed_competitors for investor in answer.investors)
    with pytest.raises(CallError, match=r"2 investors .* \[i[12]\].* \[i[12]\]") as error:
        client.get_investor(name="Atlas Ventures")
    assert error.value.code == StatusCode.INVALID_ARGUMENT


def test_a_cohort_keeps_its_own_ids(tmp_path):
    deals = saved(tmp_path / "deals.csv", HEADER + DEALS)
    cohort = saved(tmp_path / "cohort.csv", "id,name,tags\n007,Same,food\n008,Same,ai\n")
    rows = csv.DictReader(run("cohort", cohort, "--events", deals, "--top", 1).stdout.splitlines())
    assert [(row["startup_id"], row["investor_id"][0]) for row in rows] == [
        ("'007", "i"),
        ("'008", "i"),
    ]


def test_files_with_other_kinds_of_id_meet_by_name_and_never_by_number(tmp_path):
    one = saved(tmp_path / "one.csv", "investor_id,investor,company\n1,Alder,Bolt\n2,Birch,Bolt\n")
    other = "investor_uuid,investor,company\n1,Cedar,Dune\n9,Birch,Dune\n"
    investors = read_events([one, saved(tmp_path / "other.csv", other)]).events.investors
    expected = {"Alder": "1", "Birch": "2", "Cedar": "investor_uuid:1"}
    assert dict(zip(investors.names, investors.ids, strict=True)) == expected


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize(
    ("second", "companies"),
    [
        ("Birch,Axio,security,Boston", 2),
        ("Alder,Axio,security,Boston", 1),
        ("Birch,Axio,health|security,Boston", 1),
        ("Birch,Axio,security,Pune", 1),
        ("Birch,Axio,security,", 1),
        ("Birch,Axio,,Boston", 1),
    ],
)
def test_namesakes_stay_two_where_place_tags_and_investors_all_differ(
    tmp_path, files, second, companies
):
    header, first = "investor,company,tags,city\n", "Alder,Axio,health,Pune\n"
    texts = [first, second] if files == 2 else [first + second]
    paths = [saved(tmp_path / f"{n}.csv", header + text) for n, text in enumerate(texts)]
    assert read_events(paths).events.companies.names == ["Axio"] * companies


@pytest.mark.parametrize(
    ("alias", "saved_id", "left"),
    [
        ("Cedar Angels,Birch Fund", "name:cedarangels", {"i1", "i2"}),
        ("Cedar Angels,Birch Fund", "Cedar Angels [name:cedarangels]", {"i1", "i2"}),
        ("Cedar Angels,Cedar Capital", "name:cedarangels", {"i1", "i2", "i3"}),
        ("Birch Fund,Cedar Angels", "name:cedarangels", {"i1", "i2"}),
        ("Elm Fund,Birch Fund", "i4", {"i1", "i2", "name:cedarangels"}),
        ("Elm Fund,Birch Fund", "Elm Fund [i4]", {"i1", "i2", "name:cedarangels"}),
    ],
)
def test_an_id_that_was_merged_away_stands_for_the_merged(tmp_path, alias, saved_id, left):
    elm = "i4,Elm Fund,c2,Dune,food,2021-02-05\n" * ("Elm" in alias)
    deals = saved(tmp_path / "deals.csv", HEADER + DEALS + elm)
    aliases = saved(tmp_path / "aliases.csv", f"kind,alias,name\ninvestor,{alias}\n")
    client = LocalClient(deals, options=ReadOptions(aliases=aliases))
    answer = client.recommend(exclude_investors=[saved_id])
    assert ids(answer) == left and not answer.unknown_names
    assert client.get_investor(name=saved_id).name == alias.partition(",")[2]


def test_a_scorer_knows_the_merged_ids_of_a_stored_index(tmp_path, redis, scorer):
    deals = saved(tmp_path / "deals.csv", HEADER + DEALS)
    aliases = saved(tmp_path / "aliases.csv", "kind,alias,name\ncompany,Dune,Fern\n")
    run("build", deals, "--aliases", aliases, "--redis", redis.url)
    answer = scorer(redis.url).client().recommend(competitors=["c2"])
    assert {investor.id for investor in answer.investors if investor.warning} == {
        *("i1", "i3", "name:cedarangels")
    }


def test_a_shortlist_keeps_names_as_text_and_reads_back(tmp_path):
    names = ["007", "1E10", "3-2", "March 8", "=Elm", "212"]
    rows = [f"{10**17 + at},{name},c,Bolt,ai,2021-01-05\n" for at, name in enumerate(names)]
    others = "".join(f"x{name},{name} Fund,d,Dune,ai,2021-01-05\n" for name in "ABCDEFG")
    deals = saved(tmp_path / "deals.csv", HEADER + "".join(rows) + others)
    cohort = saved(tmp_path / "cohort.csv", "name,tags\nMivo,ai\n")
    only = [f"--only={name}" for name in names]
    sheet = saved(tmp_path / "list.csv", run("cohort", cohort, "--events", deals, *only).stdout)
    written = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    assert {row["investor"] for row in written} == {"212", *(f"'{name}" for name in names[:-1])}
    assert all(row["investor_id"].startswith("'1000") for row in written)
    again = run("recommend", "--events", deals, "--only-from", sheet, "--json").stdout
    assert {investor["name"] for investor in json.loads(again)["investors"]} == {*names}
