import polars as pl
import pytest

from firstcheck_index.reading.reader import read_events
from firstcheck_services.local import LocalClient

LOCATIONS = [
    *["Seattle, Washington, United States, North America"] * 2,
    "Washington, District of Columbia, United States, North America",
    "Portland, OR",
    "Portland, Maine, USA",
    "New York, New York, United States",
    *["Aachen, Nordrhein-Westfalen, Germany, Europe"] * 2,
    "Aachen, Deutschland",
    "Maastricht, Limburg, The Netherlands",
    "Hasselt, Limburg, Belgium",
    "Sao Paulo, Brazil",
    "São Paulo, Brazil",
    "Paris, France",
]


def frame(**columns):
    size = len(next(iter(columns.values())))
    return pl.DataFrame(
        {"investor": "Alder", "company": [f"Firm {n}x" for n in range(size)], **columns}
    )


@pytest.fixture(scope="module")
def client():
    return LocalClient(frame(location=LOCATIONS))


def places(client, region):
    terms = client.recommend(region=region, explain=True).terms
    return [term.name for term in reversed(terms) if term.kind == "region"]


@pytest.mark.parametrize(
    ("region", "expected"),
    [
        ("aachen", ["Aachen", "Nordrhein-Westfalen", "Germany"]),
        ("Aachen, DE", ["Aachen", "Nordrhein-Westfalen", "Germany"]),
        ("NRW", ["Nordrhein-Westfalen", "Germany"]),
        ("Potsdam, Germany", ["Germany"]),
        ("Potsdam, Brandenburg", ["Germany"]),
        (
            "Washington, DC",
            ["Washington, District of Columbia", "District of Columbia", "United States"],
        ),
        ("WA", ["Washington, United States", "United States"]),
        ("Portland Oregon", ["Portland, Oregon", "Oregon", "United States"]),
        ("Paris, Texas", ["United States"]),
        ("New York", ["New York", "United States"]),
        ("Limburg, Holland", ["Limburg, The Netherlands", "The Netherlands"]),
        ("SÃO PAULO", ["Sao Paulo", "Brazil"]),
        ("Atlantis", []),
    ],
)
def test_a_place_brings_those_around_it(client, region, expected):
    assert places(client, region) == expected


@pytest.mark.parametrize("region", ["Limburg", "Portland", "Washington"])
def test_an_ambiguous_place_is_reported_with_candidates_that_work(client, region):
    [unknown] = client.recommend(region=region).unknown_names
    assert unknown.ambiguous and len(unknown.suggestions) == 2 and not places(client, region)
    assert [places(client, it)[0] for it in unknown.suggestions] == unknown.suggestions


def test_every_listed_place_finds_itself(client):
    regions = client.get_index().regions
    assert [places(client, region)[0] for region in regions] == regions


def test_a_state_is_not_taken_for_a_city_of_its_name():
    client = LocalClient(frame(state=["Washington", "Texas"]))
    assert places(client, "Seattle, Washington") == places(client, "WA") == ["Washington"]
    assert not places(client, "Washington, DC")


def test_a_stray_row_makes_no_place_ambiguous():
    client = LocalClient(frame(location=["Austin, TX"] * 30 + ["Austin, CA"]))
    assert places(client, "Austin") == ["Austin", "Texas", "United States"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (
            {"city": ["Austin"], "state": ["TX"], "country": ["USA"]},
            ["Austin, Texas, United States"],
        ),
        ({"city": ["Lyon"], "state_code": ["B9"], "country_code": ["FRA"]}, ["Lyon, France"]),
        (
            {"hq": ["Irvine, CA", "Ely, UK"]},
            ["Ely, United Kingdom", "Irvine, CA"],
        ),
        (
            {"hq": ["Irvine, CA", "Waco, TX"]},
            ["Irvine, California, United States", "Waco, Texas, United States"],
        ),
        ({"hq": ["Bonn, DE", "Lyon, FR"]}, ["Bonn, Germany", "Lyon, France"]),
        ({"city": ["Tbilisi"], "country": ["Georgia"]}, ["Tbilisi, Georgia"]),
        ({"city": ["Provo"], "region": ["Utah"], "state": ["UT"]}, ["Provo, Utah, United States"]),
        ({"city": ["Ely"], "region": ["Europe"], "country": ["UK"]}, ["Ely, United Kingdom"]),
        (
            {"city": ["Napa"], "region": ["SF Bay"], "state": ["CA"]},
            ["Napa, SF Bay, California, United States"],
        ),
        ({"hq": ["Bonn, DE"]}, ["Bonn, DE"]),
        ({"hq": ["Berlin, DE", "Bonn, DE"]}, ["Berlin, Germany", "Bonn, Germany"]),
        ({"hq": ["GE", "BS", "BE", "SG"]}, ["BE", "BS", "GE", "SG"]),
        ({"hq": ["BLR", "DEL", "MUM"]}, ["BLR", "DEL", "MUM"]),
        ({"hq": ["DEU", "FRA", "GBR"]}, ["France", "Germany", "United Kingdom"]),
        (
            {"hq": ["Zürich, ZH", "Carouge, GE"]},
            ["Carouge, Genève, Switzerland", "Zürich, Zürich, Switzerland"],
        ),
        (
            {"hq": ["São Paulo, SP", "Curitiba, PR"]},
            ["Curitiba, Paraná, Brazil", "São Paulo, São Paulo, Brazil"],
        ),
        (
            {"hq": ["Waco, TX", "Irvine, CA", "Ottawa, ON"]},
            [
                "Irvine, California, United States",
                "Ottawa, Ontario, Canada",
                "Waco, Texas, United States",
            ],
        ),
        ({"city": ["Pune"], "state": ["MH"], "country": ["India"]}, ["Pune, Mahārāshtra, India"]),
        ({"city": ["LA"], "country": ["USA"]}, ["LA, United States"]),
        ({"city": ["USA"], "country": ["United States"]}, ["United States"]),
        ({"hq": ["Lebanon, NH, USA"]}, ["Lebanon, New Hampshire, United States"]),
        ({"city": ["LA", "BLR", "BA"]}, ["BA", "BLR", "LA"]),
        ({"region": ["NE", "SE", "SW", "NW", "MW"]}, ["MW", "NE", "NW", "SE", "SW"]),
        (
            {"hq": ["Boston, MA and London, UK", "Waco, TX; Ely, UK"]},
            ["Boston, Massachusetts, United States", "Waco, Texas, United States"],
        ),
        (
            {"hq": ["Guadalajara, JAL", "Mérida, YUC", "Puebla, PUE", "Tijuana, BC"]},
            [
                "Guadalajara, Jalisco, Mexico",
                "Mérida, Yucatán, Mexico",
                "Puebla, Puebla, Mexico",
                "Tijuana, BC",
            ],
        ),
        ({"地区": ["中国·广东·深圳"]}, ["深圳, 广东, 中国"]),
    ],
)
def test_places_from_one_column_or_several(columns, expected):
    assert read_events([frame(**columns)]).events.attributes["region"].texts == expected


def test_a_query_may_use_the_state_codes_of_any_country():
    client = LocalClient(frame(location=["Zürich, ZH", "Carouge, GE", "Lausanne, VD"]))
    assert places(client, "Carouge, GE") == ["Carouge", "Genève", "Switzerland"]
    assert places(client, "GE") == ["Genève", "Switzerland"]
    assert places(client, "Nyon VD") == ["Vaud", "Switzerland"]
    assert not places(client, "Tbilisi, Georgia")
