import csv
import json
import subprocess
import sys

import pytest

from firstcheck_index.reading.frame import from_frame
from firstcheck_index.synthetic.market import synthetic_market
from tests.harness import ENV, FRESH, error_of, http, run, run_json, write_csv


def test_recommend_from_a_server_or_a_file(server, client, deals):
    asked = ("recommend", "--tag", "fintech", "--tag", "helth", "--stage", "seed", "--top", 3)
    remote = run_json(*asked, "--server", server.address)
    assert remote == run_json(*asked, "--events", deals)
    expected = client.recommend(tags=["fintech"], stage="seed", page_size=3).investors
    assert [(i["name"], i["score"]) for i in remote["investors"]] == [
        (i.name, i.score) for i in expected
    ]
    assert (remote["unknown_tags"], remote["model"]) == (["helth"], "blend")
    table = run(*asked, "--explain", env={"FIRSTCHECK_SERVER": server.address})
    first = next(line for line in table.stdout.splitlines() if line.split()[:1] == ["1"])
    assert expected[0].name in first and "why:" in table.stdout
    assert "did you mean 'health'" in table.stderr


def test_a_long_list_spans_pages(tmp_path):
    market = synthetic_market(4000, 1500, 1000, 12)
    path = write_csv(market, tmp_path / "wide.csv")
    found = run_json("recommend", "--events", path, "--model=popularity", "--top", 9999)
    assert sorted(i["name"] for i in found["investors"]) == sorted(
        from_frame(market).investors.names
    )


def test_investor_and_tags(server, client):
    name = client.recommend().investors[0].name
    found = run_json("investor", name, "--server", server.address)
    assert len(found["portfolio"]) == found["facts"]["deals"] > 0
    assert f"did you mean '{name}'" in error_of("investor", name[:-1], "--server", server.address)
    assert (
        run("tags", "heal", "--server", server.address).stdout.splitlines()[1].startswith("health")
    )


def test_a_cohort_opens_in_excel(tmp_path):
    deals, startups = tmp_path / "deals.csv", tmp_path / "startups.csv"
    deals.write_text("investor,company,tags\n=1+1 Fund,@Bolt,食品\n青松资本,Dune,ai\n", "utf-8")
    startups.write_text("name,tags\n-Minus,食品\n面包,ai|zzz\n", "utf-8")
    asked = ("cohort", startups, "--events", deals, "--top", 1, "--explain")
    text = run(*asked, env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert text.startswith("\ufeffstartup,rank,investor")
    first, second = csv.DictReader(text[1:].splitlines())
    assert [first[key] for key in ("startup", "investor", "similar_companies")] == [
        "'-Minus",
        "'=1+1 Fund",
        "'@Bolt",
    ]
    assert (second["startup"], second["investor"]) == ("面包", "青松资本") and "zzz" in second[
        "notes"
    ]
    assert run_json(*asked)["startups"][0]["investors"][0]["name"] == "=1+1 Fund"


def test_a_cohort_names_the_startup_that_gets_no_list(server, tmp_path):
    path = tmp_path / "startups.csv"
    path.write_text("name,tags,stage\nBolt,fintech,seed\nDune,,seed\n")
    done = run("cohort", path, "--server", server.address, "--top", 1, "--in-sector")
    assert [row["rank"] for row in csv.DictReader(done.stdout.splitlines())] == ["1", ""]
    assert "Dune got no list: the filter in_sector needs a tag" in done.stderr


def test_inspect(tmp_path):
    path = tmp_path / "deals.csv"
    path.write_text("Backer;Startup;Date\nAlder;Bolt;2021-01-02\nAlder;Dune;2021-03-04\n;Fern;\n")
    found = run_json("inspect", path)
    assert (found["events"], found["investors"], found["last_date"]) == (2, 1, "2021-03-04")
    assert found["skipped"] == {"no investor": 1}
    shown = run("inspect", path)
    assert "investor  Backer" in shown.stdout and "line 4: Fern" in shown.stdout
    assert "no tags column" in shown.stderr


def test_a_file_without_dates_builds_but_is_not_evaluated(redis, tmp_path):
    path = tmp_path / "deals.csv"
    path.write_text("investor,company,tags\nAlder,Bolt,food\n")
    built = run("build", path, "--redis", redis.url)
    assert "Published" in built.stdout and "blend has no dates" in built.stderr
    assert "Nothing has changed" in run("build", path, "--redis", redis.url, env=FRESH).stdout
    assert "served" in run("index", "list", "--redis", redis.url).stdout
    assert "no dates" in error_of("evaluate", path)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("inspect missing.csv", 1, "No such file"),
        ("inspect deals.csv --column backer=x", 1, "--column takes investor"),
        ("inspect deals.csv --encoding klingon", 1, "--encoding"),
        ("build deals.csv", 2, "--redis"),
        ("build deals.csv --redis nonsense", 1, "URL is not valid"),
        ("build deals.csv --redis nonsense --every 1h", 1, "URL is not valid"),
        ("build deals.csv --redis x --every soon", 1, "duration"),
        ("serve", 1, "give funding files"),
        ("serve --redis nonsense --port 0", 1, "URL is not valid"),
        ("recommend --tag x", 1, "--server"),
        ("recommend --top many", 2, "--top"),
        ("evaluate deals.csv --test-fraction 2", 1, "between 0 and 1"),
        ("evaluate deals.csv --model magic", 1, "unknown model"),
        ("evaluate deals.csv --report deals.csv", 1, ".html"),
        ("demo --save deals.csv", 1, "exists already"),
        ("fly", 2, "Unknown command"),
        ("index fly", 2, "Unknown command"),
        ("inspect", 2, "FILES"),
        ("inspect deals.csv --jsno", 2, "--jsno"),
        ("recommend --top 2.5", 2, "--top"),
        ("recommend --top 0", 2, "--top"),
        ("recommend --ca none", 2, "--ca"),
        ("serve --service magic", 2, "--service"),
    ],
)
def test_a_mistake_gets_one_line(deals, arguments, status, message):
    assert message in error_of(*arguments.split(), status=status, cwd=deals.parent)


def test_asking_a_server_imports_nothing_heavy(server):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from firstcheck_cli.main import *; main()",
    ]
    asked = ["recommend", "--server", server.address, "--json"]
    done = subprocess.run([*command, *asked], capture_output=True, text=True, env=ENV)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["investors"] and "grpc" in imported
    assert not imported & {"numpy", "polars", "redis", "rich"}


def test_the_demo_offers_its_page():
    command = ["firstcheck", "demo", "--web"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENV | {"BROWSER": "true"}) as demo:
        try:
            words = (word for line in demo.stdout for word in line.decode().split())
            assert "<title>firstcheck" in http(next(w for w in words if w.startswith("http")))[1]
        finally:
            demo.terminate()
    assert demo.returncode == 0
