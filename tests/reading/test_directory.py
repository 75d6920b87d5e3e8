import polars as pl
import pytest

from firstcheck_index.data.packing import checksum
from firstcheck_index.errors import BadInput
from firstcheck_index.publishing.guards import _lost_columns, column_fills
from firstcheck_index.reading.frame import from_frame
from firstcheck_index.synthetic.details import with_details
from firstcheck_index.synthetic.market import synthetic_market

DEALS = "investor,company,tags\nAlder,Zorbly,ai\nBirch,Zorbly,ai\nCedar,Quenty,food\n"
WITH_IDS = "investor_id,investor,company\n1,Alder,Zorbly\n2,Alder,Quenty\n3,Birch,Quenty\n"


@pytest.fixture
def listed(read, tmp_path):
    def listed(deals, directory, **options):
        (tmp_path / "investors.csv").write_text(directory)
        return read(deals, investors=tmp_path / "investors.csv", **options)

    return listed


def fact(reading, name, by="names"):
    investors = reading.events.investors
    return dict(zip(getattr(investors, by), investors.facts[name], strict=True))


def test_bare_headers_are_the_investors(listed):
    reading = listed(
        DEALS,
        "Name,Type,Location,URL,Status\n"
        'alder,Family Office,"Austin, TX",alder.example,Active\n'
        "Birch,family_offices,Deutschland,,Defunct\n"
        "Dogwood,Angel,,,Sleepy\n",
    )
    assert fact(reading, "type") == {
        "Alder": "Family Office",
        "Birch": "Family Office",
        "Cedar": "",
    }
    assert fact(reading, "country") == {"Alder": "United States", "Birch": "Germany", "Cedar": ""}
    assert fact(reading, "city") == {"Alder": "Austin", "Birch": "", "Cedar": ""}
    assert fact(reading, "website")["Alder"] == "alder.example"
    assert fact(reading, "active") == {"Alder": "yes", "Birch": "no", "Cedar": ""}
    notes = "\n".join(reading.notes)
    assert all(text in notes for text in ("1 ('Dogwood')", "without a row: 1 ('Cedar')", "Sleepy"))
    assert "investors.csv" in reading.origin.sources
    assert not reading.events.attributes["region"].texts


@pytest.mark.parametrize("header,cells", [("active", ("TRUE", "0")), ("Inactive", ("no", "x"))])
def test_flags_say_who_is_active(listed, header, cells):
    reading = listed(DEALS, "name,{}\nAlder,{}\nBirch,{}\n".format(header, *cells))
    assert list(reading.events.investors.facts) == ["active"]
    assert fact(reading, "active") == {"Alder": "yes", "Birch": "no", "Cedar": ""}


@pytest.mark.parametrize(
    "rows,types",
    [
        ("2,Alder LLC,Fund\n,Birch,Angel", ["", "Fund", "Angel"]),
        (",Alder,Fund\n,Birch,Angel", ["", "", "Angel"]),
        ("1,Alder,Fund\n9,Birch,Angel", ["Fund", "", ""]),
        ("1,Alder,Fund\n,Birch,Angel\n,Birch,Fund", ["Fund", "", ""]),
        ("1,Birch,Angel", ["", "", "Angel"]),
    ],
    ids=["by id", "two investors", "another id", "two rows", "row numbers"],
)
def test_ids_decide_and_an_ambiguous_name_matches_nobody(listed, rows, types):
    found = fact(listed(WITH_IDS, f"id,name,type\n{rows}\n"), "type", by="ids")
    assert [found[own_id] for own_id in "123"] == types


def test_a_funding_file_gives_facts_for_lone_investors_and_the_directory_wins(listed):
    reading = listed(
        "Investors,Company,Investor's Origin,investor_type\n"
        "Alder,Zorbly,UK,Fund\nBirch; Cedar,Quenty,France,Fund\nBirch,Mivo,Spain,Fund\n",
        "name,country\nBirch,ITA\n",
    )
    assert fact(reading, "country") == {"Alder": "United Kingdom", "Birch": "Italy", "Cedar": ""}
    assert fact(reading, "type") == {"Alder": "Fund", "Birch": "Fund", "Cedar": ""}
    assert not reading.events.attributes["region"].texts
    assert column_fills(reading.events)["investor_type"].filled == 3


@pytest.mark.parametrize(
    "directory,fault",
    [
        ("name,type\nElm,Fund\n", "none of the investors"),
        ("name,motto\nAlder,Onward\n", "no investor_type column"),
        ("city,type\nAachen,Fund\n", "no investor column"),
    ],
)
def test_a_useless_directory_is_refused(listed, directory, fault):
    with pytest.raises(BadInput, match=fault):
        listed(DEALS, directory)


@pytest.mark.parametrize("column,role", [("led", "lead"), ("investor.type", "investor_type")])
def test_losing_the_leads_or_a_fact_is_refused(column, role):
    market = with_details(synthetic_market(500, 50, 150))
    [loss] = _lost_columns(from_frame(market), from_frame(market.drop(column)))
    assert f"the {role} column is filled for 0 events" in loss


def test_the_detailed_market_keeps_its_deals_and_reads_back(read):
    plain = synthetic_market(2_000, 200, 600)
    market = with_details(plain)
    assert market.select(plain.columns).drop("region").equals(plain.drop("region"))
    events = from_frame(market)
    saved = read(market.with_columns(pl.col("tags").list.join("|")).write_csv())
    assert checksum(saved.events) == checksum(events) and not saved.notes
    assert events.attributes["region"].understand("Northport").label == "Northport"
    assert events.attributes["currency"].values.names == ["EUR", "USD"]
    assert column_fills(events)["lead"].filled == events.led.sum() > 0


def test_what_is_wider_than_a_country_is_neither_a_city_nor_a_level(read, tmp_path):
    (tmp_path / "directory").write_text("name,location\nAlder,Oceania\nBirch,Lyon\n")
    deals = 'investor,company,location\nAlder,A,"Lyon, Remote"\nBirch,B,"Lyon, Europe"\n'
    events = read(deals, investors=tmp_path / "directory").events
    assert events.investors.facts["city"] == ["", "Lyon"]
    assert events.attributes["region"].values.names == ["Lyon"]


@pytest.mark.parametrize(
    ("location", "city", "country"),
    [
        ("Seilergasse 9, 1010 Vienna, Austria", "Vienna", "Austria"),
        (
            "1100 Elm Avenue, Suite B, Los Angeles, California 90024, USA",
            "Los Angeles",
            "United States",
        ),
        ("2, rue Antoine 69002 LYON", "", ""),
        ("London, Berlin, Paris", "", ""),
        ("Berlin, Germany; London, UK", "Berlin", "Germany"),
        ("Turkey, USA", "", ""),
    ],
)
def test_a_location_gives_only_what_is_plainly_a_city_and_a_country(
    listed, location, city, country
):
    reading = listed(DEALS, f'name,hq\nAlder,"{location}"\nBirch,"Lyon, France"\n')
    assert (fact(reading, "city")["Alder"], fact(reading, "country")["Alder"]) == (city, country)


def test_types_are_split_and_a_country_is_one_country(listed):
    reading = listed(
        DEALS, 'name,type,country\nAlder,PE/VC,England\nBirch,"VC (Seed, Series A)","UK, US"\n'
    )
    assert fact(reading, "type") == {"Alder": "PE, VC", "Birch": "VC", "Cedar": ""}
    assert fact(reading, "country") == {"Alder": "United Kingdom", "Birch": "", "Cedar": ""}
    assert any("'UK, US' (line 3)" in note for note in reading.notes)
