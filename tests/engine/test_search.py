import polars as pl
import pytest

from firstcheck_client import CallError
from firstcheck_services.local import LocalClient
from tests.harness import frame_of

TAGS = {
    "Artificial Intelligence (AI)": 9,
    "Air Transportation": 3,
    "Machine Learning": 8,
    "Learning Management": 1,
    "Biotechnology": 6,
    "Biometrics": 1,
    "E-Commerce": 4,
    "eCommerce": 1,
    "Health Care": 5,
    "C++": 1,
    "C#": 1,
    "医疗健康": 1,
}
INVESTORS = ["High-Tech Gründerfonds", "NV Industriebank LIOF", "Lion Fund", "Hale Tech"]


@pytest.fixture(scope="module")
def client():
    tags = [tag for tag, size in TAGS.items() for _ in range(size)]
    rows = [(INVESTORS[n % 4], f"Firm {n}x", tag, "SF Bay") for n, tag in enumerate(tags)]
    return LocalClient(pl.DataFrame(rows, ["investor", "company", "tags", "region"], orient="row"))


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        ("AI", "Artificial Intelligence (AI)"),
        ("artificial intelligence", "Artificial Intelligence (AI)"),
        ("Ecommerce", "E-Commerce"),
        ("healthcare", "Health Care"),
        ("c++", "C++"),
        ("c#", "C#"),
    ],
)
def test_punctuation_and_short_forms_find_a_tag(client, typed, tag):
    assert client.recommend(tags=[typed], explain=True).terms[0].name == tag


def test_punctuation_makes_no_second_tag(client):
    assert [(it.name, it.count) for it in client.search(kind="tag", text="commerce").matches] == [
        ("E-Commerce", 5)
    ]


@pytest.mark.parametrize(
    ("kind", "text", "first"),
    [
        ("tag", "learning", "Machine Learning"),
        ("tag", "bio", "Biotechnology"),
        ("tag", "ml", "Machine Learning"),
        ("tag", "helth", "Health Care"),
        ("tag", "健康", "医疗健康"),
        ("tag", "", "Artificial Intelligence (AI)"),
        ("investor", "HTGF", "High-Tech Gründerfonds"),
        ("investor", "grunder", "High-Tech Gründerfonds"),
        ("investor", "LIOF", "NV Industriebank LIOF"),
        ("region", "San Francisco", "SF Bay"),
        ("company", "firm 12", "Firm 12x"),
    ],
)
def test_the_obvious_match_comes_first(client, kind, text, first):
    assert client.search(kind=kind, text=text).matches[0].name == first


def test_suggestions_come_from_the_same_search(client):
    unknown = client.recommend(tags=["learning"], committed_investors=["HTGF"]).unknown_names
    assert [it.suggestions[0] for it in unknown] == ["Machine Learning", INVESTORS[0]]


def test_nothing_found_and_bad_requests(client):
    assert not client.search(kind="tag", text="zzzz").matches
    assert not client.search(kind="amount", text="\n(").matches
    for fields, message in [
        ({"kind": "x"}, "kind must be"),
        ({"kind": "tag", "limit": 101}, "100"),
    ]:
        with pytest.raises(CallError, match=message):
            client.search(**fields)


def test_a_stray_copy_follows_the_real_firm_and_a_stage_is_found_in_any_spelling():
    rows = [("Alder Peak Ventures", f"Firm {n}x", "ai", "2024-01-01", "seed") for n in range(9)]
    rows += [("Alder Peak", "Bolt", "ai", "2024-01-01", "angel")]
    client = LocalClient(frame_of(rows))

    def found(kind, text):
        return [match.name for match in client.search(kind=kind, text=text).matches]

    assert found("investor", "alder peak") == ["Alder Peak Ventures", "Alder Peak"]
    assert found("stage", "天使") == found("stage", "Angel round") == ["angel"]
