import csv

import pytest

from firstcheck_cli.commands.inspect import inspect
from firstcheck_index.errors import BadInput
from firstcheck_index.queries.startup import Startup, resolve

DEALS = (
    "investor,company,tags,stage,region,Batch\n"
    'APV,Zorbly,ML,Bridge,"Bangalore, India",W1\n'
    'APV,Quenty,ML|Food,Seed,"Bangalore, India",Winter\n'
    'alder peak,Zorbly Labs,ai,Seed,"Bengaluru, India",Winter\n'
)


@pytest.fixture
def merged(read, tmp_path):
    def merged(deals, rows, **options):
        (tmp_path / "aliases.csv").write_text(f"kind,alias,name\n{rows}\n")
        return read(deals, aliases=tmp_path / "aliases.csv", **options)

    return merged


def test_every_kind_merges_in_files_and_in_queries(merged):
    reading = merged(
        DEALS,
        "investor,APV,Alder\ninvestor,Alder,Alder Peak\nCompany,zorbly labs,Zorbly\ntag,ML,AI\n"
        "stage,Bridge,Series A\ncity,Bangalore,Bengaluru\nbatch,W1,Winter\ntag,Cooking,Food",
        columns={"attribute.batch": "Batch"},
    )
    events = reading.events
    assert (events.investors.names, events.companies.names) == (
        ["Alder Peak"],
        ["Quenty", "Zorbly"],
    )
    texts = {name: events.attributes[name].texts for name in ("tag", "region", "batch")}
    assert texts == {"tag": ["AI", "Food"], "region": ["Bengaluru, India"], "batch": ["Winter"]}
    assert any(note.endswith("kept for queries: 1 ('Cooking')") for note in reading.notes)
    assert "aliases.csv" in reading.origin.sources
    query = resolve(events, Startup({"tag": ["cooking"], "region": ["Bangalore"]}, ["apv"]))
    assert (query.tags, query.committed, query.unknown) == ([1], [0], [])
    assert merged(DEALS, "stage,Bridge,Series A").events.attributes["stage"].texts[1] == "series-a"


@pytest.mark.parametrize("name,own_id", [("Alder Peak", "7"), ("Elm", "1")])
def test_an_alias_joins_the_id_of_the_name(merged, name, own_id):
    deals = "investor_id,investor,company\n1,APV,A\n1,A.P. Ventures,B\n7,Alder Peak,C\n,APV,D\n"
    events = merged(deals, f"investor,APV,{name}").events
    assert (events.investors.names[0], events.investors.ids[0]) == (name, own_id)
    assert (events.investor == 0).sum() == (4 if own_id == "7" else 3)


def test_aliases_hold_in_the_directory_and_the_companies_file(merged, tmp_path):
    (tmp_path / "investors.csv").write_text("name,city\nAPV,Bangalore\n")
    (tmp_path / "companies.csv").write_text("name,tags\nZorbly Labs,ML\n")
    reading = merged(
        "investor,company\nAlder,Zorbly\n",
        "investor,APV,Alder\ncompany,Zorbly Labs,Zorbly\ntag,ML,AI\nplace,Bangalore,Bengaluru",
        investors=tmp_path / "investors.csv",
        companies=tmp_path / "companies.csv",
    )
    assert reading.events.investors.facts == {"city": ["Bengaluru"]}
    assert reading.events.tags.names == ["AI"]
    assert not any("match nothing" in note for note in reading.notes)


@pytest.mark.parametrize(
    "rows,fault",
    [
        ("tag,a,b\ntag,b,c\ntag,c,a", r"line \d: .* cycle"),
        ("tag,a,b\ntag,A,c", "line 3: 'A' is already an alias of 'b', in line 2"),
        ("tag,a,b\nfund,a,b", "line 3: the kind is one of"),
        ("tag,a,", "line 2 needs both"),
    ],
)
def test_a_contradiction_names_its_line(merged, rows, fault):
    with pytest.raises(BadInput, match=fault):
        merged(DEALS, rows)


def test_a_draft_reads_back_and_is_never_overwritten(read, tmp_path):
    pairs = {
        "Alder": "Alder Capital",
        "Birchwod Partners": "Birchwood Partners",
        "CHF": "Cedar Hill Fund",
        "=Elm Ltd": "=Elm",
        "007 Ventures": "007",
    }
    apart = ["Alder Ventures", "Fir Capital", "Fig Capital"]
    names = [*pairs, *apart, *pairs.values(), *pairs.values(), *pairs.values()]
    deals = "investor,company\n" + "".join(f"{name},Firm{at}\n" for at, name in enumerate(names))
    assert len(read(deals).events.investors) == 13
    draft = tmp_path / "draft.csv"
    inspect(tmp_path / "deals0", draft_aliases=draft)
    rows = list(csv.DictReader(draft.read_text("utf-8-sig").splitlines()))
    assert {row["name"] for row in rows} >= {"'=Elm", "'007"}
    assert {*read(deals, aliases=draft).events.investors.names} == {*pairs.values(), *apart}
    with pytest.raises(BadInput, match="exists already"):
        inspect(tmp_path / "deals0", draft_aliases=draft)


def test_a_firm_written_with_its_partners_is_noted_and_drafted(read, tmp_path):
    apart = ["Brill", "Brill (India)", "EAF (Ely Angel Fund)"]
    names = ["Alder Peak (Jo Marn)", "Alder Peak (Sam Orlo, Al Tovey)", *apart]
    deals = "investor,company\n" + "".join(f'"{name}",C{at}\n' for at, name in enumerate(names))
    assert "a firm with its partner, and count apart: 2 ('Alder Peak (Jo" in read(deals).notes[-1]
    inspect(tmp_path / "deals0", draft_aliases=tmp_path / "draft.csv")
    merged = read(deals, aliases=tmp_path / "draft.csv")
    assert {*merged.events.investors.names} == {"Alder Peak", *apart}
    assert not any("partner" in note for note in merged.notes)
