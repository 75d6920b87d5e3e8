"""What the default encoder makes of pitches, on real funding data."""

import polars as pl
import pytest

from benchmarks.pitches import ASKED, figures
from firstcheck_index.semantics.screening import what_it_claims
from firstcheck_services.local import LocalClient


@pytest.fixture(scope="module")
def germany(shared):
    return LocalClient(*sorted((shared / "as-saved/germany").glob("*berlin*")), models=["blend"])


def test_a_pitch_gets_its_sector_and_not_what_its_words_sound_like(germany):
    for pitch, right, wrong in [
        ("Booking app for beauty salons", "Beauty", "Books"),
        ("A game-changing payroll tool for bakeries", "Human Resources", "Gaming"),
        ("Payments for shops, with no crypto", "Payments", "Cryptocurrency"),
    ]:
        tags = germany.recommend(pitch=pitch).inferred_tags
        assert right in tags and wrong not in tags, (pitch, tags)

    for pitch, cause in [
        ("The weather is nice today", "off topic"),
        ("We are the best", "unclear"),
        ("Wir helfen Handwerkern, ihre Rechnungen schneller bezahlt zu bekommen", "in German"),
        ("Nous aidons les restaurants à réduire le gaspillage alimentaire", "in French"),
    ]:
        answer = germany.recommend(pitch=pitch, explain=True)
        assert not answer.inferred_tags and not answer.comparables and cause in answer.notes[0]


def test_it_is_right_more_often_than_words_alone(shared):
    companies = pl.read_csv(shared / "pitches.csv")
    table = companies[ASKED:].select("company", "tags", investor=pl.lit("Elm"))
    words, meaning = (
        figures(LocalClient(table, encoder=encoder), companies[:100].to_dicts())
        for encoder in ("none", "")
    )
    assert meaning.best > words.best + 0.1 and meaning.shown > words.shown + 0.15


def test_a_thin_tag_brings_its_broader_sector():
    sizes = {"Payments": 3, "FinTech": 40, "Health Care": 40, "Robotics": 40}
    rows = [("Elm", f"{tag} {n}x", tag) for tag, size in sizes.items() for n in range(size)]
    market = LocalClient(pl.DataFrame(rows, ["investor", "company", "tags"], orient="row"))
    assert {*market.recommend(pitch="Payments").inferred_tags} == {"Payments", "FinTech"}
    assert market.recommend(pitch="Robotics").inferred_tags == ["Robotics"]


@pytest.mark.parametrize(
    ("pitch", "claims"),
    [
        ("Loans without any banks or brokers for farms", "Loans for farms"),
        ("Not only trains", "Not only trains"),
        ("A no code, no-code tool", "A no code, no-code tool"),
        ("Notes for nurses", "Notes for nurses"),
    ],
)
def test_only_what_a_pitch_denies_is_left_out(pitch, claims):
    assert what_it_claims(pitch) == claims
