import polars as pl
import pytest

from firstcheck_client import CallError
from firstcheck_services.local import LocalClient

COMPANIES = [
    ("Alder", "Tally", "FinTech", "Bookkeeping and invoices for small shops"),
    ("Alder", "Ledgr", "FinTech", "Automatic bookkeeping for freelancers"),
    ("Alder", "Paywell", "FinTech", "Payroll for freelancers"),
    ("Birch", "Mendo", "Health Care", "Remote clinics for patients with diabetes"),
    ("Birch", "Pulse", "Health Care", "Wearables that warn patients"),
    ("Birch", "Nursa", "Health Care", "Scheduling nurses in clinics"),
    ("Cedar", "Armo", "Robotics|Artificial Intelligence", "Warehouse picking arms"),
    ("Cedar", "Roamer", "Robotics", "Warehouse carts that steer themselves"),
    ("Dunn", "好学", "在线教育", "好学是一家少儿英语直播课程平台"),
    ("Dunn", "乐读", "在线教育", "乐读提供少儿阅读课程"),
]
FRAME = pl.DataFrame(COMPANIES, ["investor", "company", "tags", "description"], orient="row")


@pytest.fixture(scope="module", params=["", "none"], ids=["by meaning", "by words"])
def encoder(request):
    return request.param


@pytest.fixture(scope="module")
def described(encoder):
    return LocalClient(FRAME, encoder=encoder)


@pytest.mark.parametrize(
    ("pitch", "tag", "investor", "similar"),
    [
        ("We do the bookkeeping of shops", "FinTech", "Alder", "Tally"),
        ("an app for diabetes patients", "Health Care", "Birch", "Mendo"),
        ("少儿英语外教课", "在线教育", "Dunn", "好学"),
    ],
)
def test_a_pitch_takes_the_tags_of_similar_companies(described, pitch, tag, investor, similar):
    answer = described.recommend(pitch=pitch, explain=True)
    best = answer.investors[0]
    assert (answer.inferred_tags[0], best.name) == (tag, investor) and not answer.no_known_tag
    assert best.similar_companies[0].company == similar


@pytest.mark.parametrize(
    ("pitch", "tags"),
    [
        ("Robots for farms", ["Robotics"]),
        ("AI for healthcare", ["Health Care", "Artificial Intelligence"]),
        ("a fin-tech for teens", ["FinTech"]),
        ("bookkeeping for doctors", ["FinTech", "Health Care"]),
        ("做在线教育的", ["在线教育"]),
    ],
)
def test_without_descriptions_the_tags_own_names_are_used(encoder, pitch, tags):
    client = LocalClient(FRAME.drop("description"), encoder=encoder)
    assert {*client.recommend(pitch=pitch).inferred_tags} == {*tags}


def test_without_tags_it_still_ranks_by_what_a_startup_does(encoder):
    client = LocalClient(FRAME.drop("tags"), encoder=encoder)
    for pitch, investor in [
        ("invoices", "Alder"),
        ("clinics", "Birch"),
        ("warehouse arms", "Cedar"),
    ]:
        answer = client.recommend(pitch=pitch, in_sector=True)
        assert [found.name for found in answer.investors] == [investor]


def test_given_tags_weigh_more_and_an_inferred_one_can_be_removed(described):
    terms = described.recommend(pitch="bookkeeping", tags=["Robotics"], explain=True).terms
    assert [term.name for term in terms[:2]] == ["FinTech", "Robotics"]
    assert terms[0].weight < terms[1].weight
    answer = described.recommend(pitch="bookkeeping for patients", ignored_tags=["fintech"])
    assert answer.inferred_tags == ["Health Care"]


@pytest.mark.parametrize("pitch", ["zxqv wvut", "We are the best", "???"])
def test_a_pitch_that_matches_nothing_says_so(described, encoder, pitch):
    answer = described.recommend(pitch=pitch)
    assert answer.no_known_tag and [it.kind for it in answer.unknown_names] == ["pitch"]
    assert ("nothing in the data matches" if encoder else "say what the startup") in answer.notes[0]


def test_a_pitch_has_a_limit(described):
    assert described.recommend(pitch="clinics " * 500).inferred_tags
    with pytest.raises(CallError, match="at most 4,000 characters"):
        described.recommend(pitch="x" * 4001)
