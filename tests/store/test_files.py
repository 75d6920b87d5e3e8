"""A version in a file: the same answers, written whole, and refused if it is not."""

import json
import random
from zipfile import ZipFile

import pytest

from firstcheck_index.errors import Damaged, Refused
from firstcheck_index.store import files
from firstcheck_services.local import LocalClient
from tests.harness import error_of, run, run_json
from tests.pitches.test_pitches import FRAME


@pytest.fixture
def saved(tmp_path):
    LocalClient(FRAME, models=["blend"], encoder="none").save(tmp_path / "deals.index")
    return tmp_path / "deals.index"


def test_every_interface_answers_from_a_file_as_from_the_deals(deals, tmp_path, start, client):
    path = tmp_path / "deals.index"
    version = run_json("build", deals, "--to", path)["index_version"]
    asked = {"tags": ["fintech"], "stage": "seed", "explain": True}
    asked["committed_investors"] = [client.recommend().investors[0].id]
    expected = client.recommend(**asked)
    served = start("serve", "--index", path, "--port", 0, "--workers", 2).client()
    for answering in (LocalClient(index=path), served):
        answer = answering.recommend(**asked)
        assert answer.index_version == version and answer.outlook == expected.outlook
        assert answer.investors == expected.investors
    flags = ("--tag", "health", "--model", "probs-cit-w")
    shown = [run("recommend", *own, *flags) for own in (("--index", path), ("--events", deals))]
    assert shown[0].stdout == shown[1].stdout
    figures = [
        own.evaluate(models=["popularity"]).overall for own in (LocalClient(index=path), client)
    ]
    assert figures[0] == figures[1]


def test_a_file_brings_its_encoder(tmp_path):
    market = LocalClient(FRAME, models=["blend"])
    market.save(tmp_path / "deals.index")
    asked = ("recommend", "--index", tmp_path / "deals.index", "--pitch", "We treat tumours")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
    assert run_json(*asked, env=offline)["inferred_tags"] == ["Health Care"]


def test_any_damage_is_refused_or_changes_nothing(saved):
    whole, rng, refused = saved.read_bytes(), random.Random(0), 0
    expected = LocalClient(index=saved).recommend(tags=["fintech"], explain=True)
    for turn in range(150):
        at = rng.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 1 << turn % 8]) + whole[at + 1 :]
        saved.write_bytes(flipped if turn % 10 else whole[:at])
        try:
            assert LocalClient(index=saved).recommend(tags=["fintech"], explain=True) == expected
        except Damaged as error:
            refused += "is damaged, or is no index" in str(error)
    assert refused > 60


def test_a_newer_or_a_wrong_file_is_named(saved, deals):
    with ZipFile(saved, "w") as archive:
        archive.writestr("firstcheck.json", json.dumps({"format": 99}))
    assert "format 99, newer than" in error_of("recommend", "--index", saved)
    assert "is no index" in error_of("tags", "--index", deals)
    assert "No such file" in error_of("serve", "--index", "missing", "--port", 0)


def test_saving_loses_nothing(saved, monkeypatch):
    market, before = LocalClient(FRAME, models=["popularity"]), saved.read_bytes()
    (other := saved.with_name("deals.csv")).write_text("mine")
    with pytest.raises(Refused, match="is no index"):
        market.save(other)

    def interrupted(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    write = files.write_version
    monkeypatch.setattr(files, "write_version", interrupted)
    with pytest.raises(KeyboardInterrupt):
        market.save(saved)
    assert {path: path.read_bytes() for path in saved.parent.iterdir()} == {
        saved: before,
        other: b"mine",
    }
