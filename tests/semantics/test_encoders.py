"""Where the encoder lives: in each version, so that only a first build needs the hub."""

import shutil
import socket
import subprocess
import sys

import polars as pl
import pytest
from huggingface_hub import hf_hub_download

from firstcheck_index.models.registry import parse_models
from firstcheck_index.publishing.builder import Job, build
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.semantics.building import DEFAULT_ENCODER
from firstcheck_index.store.store import Store
from tests.harness import ENV, error_of, eventually, run, run_json
from tests.pitches.test_pitches import FRAME

PITCH = "We treat tumours"
"""It shares no word with the table, or with `sectors.txt`."""
DEFAULT = {"FIRSTCHECK_ENCODER": ""}


@pytest.fixture
def table(tmp_path):
    FRAME.with_columns(date=pl.lit("2024-05-01")).write_csv(tmp_path / "deals.csv")
    return tmp_path / "deals.csv"


@pytest.fixture
def offline(tmp_path):
    """A machine with an empty cache, and a hub that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as hub:
        endpoint = f"http://127.0.0.1:{hub.getsockname()[1]}"
        yield DEFAULT | {"HF_ENDPOINT": endpoint, "HF_HUB_CACHE": str(tmp_path / "cache")}


def test_scorers_rebuilds_and_rollbacks_need_no_hub(redis, start, table, offline):
    def rebuild(*flags, env):
        run("build", table, "--redis", redis.url, "--force", *flags, env=env)
        return run_json("index", "list", "--redis", redis.url)["served"]

    def answer_of(version):
        eventually(lambda: client.get_index().index_version == version)
        return client.recommend(pitch=PITCH, explain=True)

    first = rebuild(env=DEFAULT)
    client = start("serve", "--redis", redis.url, "--port", 0, "--workers", 2, env=offline).client()
    assert answer_of(first).inferred_tags == ["Health Care"]
    second = rebuild(env=offline)
    kept = answer_of(second)
    assert kept.inferred_tags == ["Health Care"]
    assert answer_of(rebuild("--encoder", DEFAULT_ENCODER, env=offline)).investors == kept.investors
    run("index", "use", second, "--redis", redis.url)

    assert not answer_of(rebuild("--encoder", "none", env=offline)).inferred_tags
    run("index", "use", second, "--redis", redis.url)
    assert answer_of(second) == kept


def test_without_the_hub_it_builds_by_words_and_says_so(redis, table, offline):
    done = run("build", table, "--redis", redis.url, env=offline)
    assert "note: cannot get Xenova" in done.stderr and "by their words alone" in done.stderr
    answer = run_json("recommend", "--events", table, "--pitch", "bookkeeping", env=offline)
    assert answer["inferred_tags"] == ["FinTech"]


def test_a_rebuild_encodes_only_new_descriptions(redis, table):
    def encoded():
        totals = {}
        job = Job([table], ReadOptions(), parse_models(["blend"]))
        build(Store.at(redis.url, None), job, lambda step, _, total: totals.update({step: total}))
        return totals["Encoding texts"]

    assert encoded() > len(FRAME)
    old = pl.read_csv(table)
    new = old.head(1).with_columns(company=pl.lit("Tillo"), description=pl.lit("Card readers"))
    pl.concat([old, new]).write_csv(table)
    assert encoded() == 1


def test_only_a_pitch_for_blend_loads_the_encoder(table):
    script = f"""
import sys
from firstcheck_services.local import LocalClient
market = LocalClient({str(table)!r})
market.recommend(tags=["fintech"], explain=True)
market.recommend(pitch="bookkeeping", model="probs-cit-w")
print("onnxruntime" in sys.modules)
market.recommend(pitch="bookkeeping")
print("onnxruntime" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], env=ENV) == b"False\nTrue\n"


def test_a_folder_is_an_encoder_if_it_has_the_files(table, tmp_path, offline):
    folder = tmp_path / "model"
    folder.mkdir()
    ask = ("recommend", "--events", table, "--pitch", PITCH, "--encoder", folder)
    assert "needs tokenizer.json" in error_of(*ask, env=offline)
    shutil.copy(hf_hub_download(DEFAULT_ENCODER, "tokenizer.json"), folder)
    (folder / "model.onnx").write_text("no model")
    assert "does not work as a sentence encoder" in error_of(*ask, env=offline)
    shutil.copy(hf_hub_download(DEFAULT_ENCODER, "onnx/model_quantized.onnx"), folder)
    assert run_json(*ask, env=offline)["inferred_tags"] == ["Health Care"]
    assert "is no folder or Hugging Face model" in error_of(*ask[:-1], "./no/such", env=offline)
