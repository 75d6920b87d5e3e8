"""Workers map one copy of a version, and answer from it as from the original."""

import os
import signal
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck_client import CallError
from firstcheck_index.engine.lookups.tables import Lookups
from firstcheck_index.engine.scores.cache import RowCache
from firstcheck_index.engine.served import Served
from firstcheck_index.errors import LoadFailed
from firstcheck_index.models.registry import SERVED_NAMES, parse_models
from firstcheck_index.models.trained import Trained
from firstcheck_index.publishing.builder import Job, build
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion
from firstcheck_index.synthetic.details import with_details
from firstcheck_services.scorer import follower
from firstcheck_services.scorer.servicer import Scorer
from firstcheck_services.scorer.versions import FixedIndex
from firstcheck_services.sharing import loader, mapped
from firstcheck_services.sharing.packed import PackedDict, PackedList
from tests.harness import eventually, http, is_serving, publish, run, serves, write_csv

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def through_a_file(*things):
    with tempfile.TemporaryFile() as file:
        for thing in things:
            mapped.write_object(file, thing)
        file.flush()
        return list(mapped.map_objects(file.fileno()))


@given(st.dictionaries(st.text(max_size=3), st.text() | st.tuples(st.integers())), st.text())
def test_packed_collections_hold_what_they_were_given(mapping, other):
    table, values = through_a_file(PackedDict(mapping), PackedList(mapping.values()))
    assert dict(table) == mapping
    assert table.get(other) == mapping.get(other)
    assert list(values) == list(mapping.values())
    assert values[1:-1] == list(mapping.values())[1:-1]


def test_arrays_are_views_of_the_file():
    arrays = [np.arange(3, dtype=np.int8), np.zeros((0, 16)), np.ones((2, 5))]
    for found, given_array in zip(through_a_file(*arrays), arrays, strict=True):
        assert np.array_equal(found, given_array)
        assert found.flags.aligned and not found.flags.writeable


def test_a_packed_version_gives_the_same_answers(redis, market, tmp_path, monkeypatch):
    monkeypatch.setattr(mapped, "LONG", 30)
    store, path = Store.at(redis.url, None), write_csv(with_details(market), tmp_path / "all.csv")
    built = build(store, Job([path], ReadOptions(), parse_models(["blend", "probs-cit"])))
    index = StoredVersion(store, built.served).open()
    [lookups] = through_a_file(Lookups(replace(index, fetchers={})).completed())
    assert isinstance(lookups.index.events.companies.names, PackedList)
    shared = FixedIndex(index, RowCache(1 << 30))
    monkeypatch.setattr(shared, "_served", Served(lookups, index.fetchers, RowCache(1 << 30)))

    events = built.events
    lead, rival, pitch = (
        events.investors[3],
        events.companies[5],
        events.attributes["pitch"].texts[0],
    )
    told = {"explain": True, "committed_investors": [lead.upper()], "competitors": [rival, "Acme"]}
    calls = [
        ("Recommend", pb.RecommendRequest(pitch=pitch, raising="$2M", in_sector=True, **told)),
        ("Recommend", pb.RecommendRequest(tags=["Health", "helth"], region="northport", **told)),
        ("Recommend", pb.RecommendRequest(tags=["health"], model="probs-cit", min_deals=5)),
        ("Search", pb.SearchRequest(kind="company", text=rival[1:])),
        ("Search", pb.SearchRequest(kind="investor", text=f"x{lead}")),
        ("GetInvestor", pb.GetInvestorRequest(name=events.investors.ids[0])),
        ("ListTags", pb.ListTagsRequest(prefix="f")),
        ("GetIndex", pb.GetIndexRequest()),
    ]
    scorers = [Scorer(FixedIndex(index, RowCache(1 << 30))), Scorer(shared)]
    for method, request in calls:
        original, packed = (getattr(scorer, method)(request) for scorer in scorers)
        assert packed == original

    # A worker computes a rare tag's row from the mapped events, which SciPy must not sort in place.
    for name in set(SERVED_NAMES) - {"blend"}:
        model, keys = (
            parse_models([name])[0],
            [("prior", 0) if name == "popularity" else ("tag", 1)],
        )
        rows = (Trained(model, own).fetch(keys) for own in (events, lookups.index.events))
        assert np.array_equal(*rows), name


def mapped_files(pid):
    """The inode of each index file that a process maps."""
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return {line.split()[4] for line in lines if "firstcheck-index" in line}


@on_linux
def test_workers_map_one_file_and_let_go_of_the_last(redis, scorer, deals, older_deals):
    publish(redis.url, older_deals)
    daemon = scorer(redis.url, "--workers", 2)
    workers = [daemon.wait_for("worker started", count)["pid"] for count in (1, 2)]
    [first] = mapped_files(workers[0]) | mapped_files(workers[1])
    client = daemon.client()
    for _ in range(2):
        client.recommend(tags=["fintech"], explain=True, min_deals=2, competitors=["Acme"])

    serves(client, publish(redis.url, deals))
    daemon.wait_for("serving", 4)
    eventually(lambda: all(first not in mapped_files(pid) for pid in workers), 10)
    os.kill(workers[0], signal.SIGKILL)
    replacement = daemon.wait_for("worker started", 3)["pid"]
    assert len(mapped_files(replacement)) == 1
    assert mapped_files(replacement) == mapped_files(workers[1])


@on_linux
def test_a_loader_that_is_killed_leaves_the_served_version(redis, scorer, deals, older_deals):
    served = publish(redis.url, older_deals)
    daemon = scorer(redis.url)
    client, threads = daemon.client(), Path(f"/proc/{daemon.process.pid}/task")
    publish(redis.url, deals, "popularity")
    [child] = eventually(
        lambda: [pid for it in threads.glob("*/children") for pid in it.read_text().split()]
    )
    os.kill(int(child), signal.SIGKILL)
    assert "status -9" in daemon.wait_for("cannot follow the index")["error"]
    assert client.recommend().index_version == served
    serves(client, publish(redis.url, deals))


@on_linux
def test_a_swap_that_gets_no_idle_time_is_loaded_all_the_same(redis, deals, monkeypatch):
    publish(redis.url, deals)
    source = loader.FromRedis(redis.url, None)
    monkeypatch.setattr(loader, "_patience", lambda entry: 0.01)
    entry = source.store().catalog().served_entry()
    copy = loader.Loader(source, 1 << 30)(entry, beside_calls=True)
    lookups, *rows = mapped.map_objects(copy.file.fileno())
    assert copy.whole and lookups.index.version == entry.version and rows


def test_a_loader_that_cannot_work_says_why(redis, deals, monkeypatch):
    publish(redis.url, deals)
    source = loader.FromRedis(redis.url, None)
    following = follower.Follower(
        source.store(), loader.Loader(source, 1 << 30, "0.0.1"), RowCache(1 << 30)
    )
    with pytest.raises(LoadFailed, match="upgraded under this scorer"):
        following.poll()
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    with pytest.raises(LoadFailed, match=r"cannot start loading .*No such file"):
        loader.Loader(source, 1 << 30)(source.store().catalog().served_entry(), False)


def test_a_version_that_was_opened_for_a_token_is_closed_again(
    redis, deals, older_deals, monkeypatch
):
    old, _ = publish(redis.url, older_deals), publish(redis.url, deals)
    source = loader.FromRedis(redis.url, None)
    following = follower.Follower(source.store(), loader.Loader(source, 1 << 30), RowCache(1 << 30))
    following.poll()
    opened = following.named(old)
    following.poll()
    assert following.named(old) is opened
    monkeypatch.setattr(follower, "_UNUSED_SECONDS", 0)
    following.poll()
    assert following.named(old) is not opened


BROKEN_STEPS = {
    "starting the loader": "firstcheck_services.sharing.loader._nameless_file",
    "in the loader": "firstcheck_index.engine.lookups.tables.Lookups.completed",
    "mapping its file": "firstcheck_index.engine.served.Served.keep",
}


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("step", BROKEN_STEPS)
def test_an_unexpected_failure_to_load_is_told_as_it_is(
    redis, start, deals, tmp_path, step, workers
):
    (tmp_path / "sitecustomize.py").write_text(
        f"from unittest.mock import patch\n"
        f"patch({BROKEN_STEPS[step]!r}, side_effect=ZeroDivisionError('private')).start()"
    )
    publish(redis.url, deals)
    flags = ("--redis", redis.url, "--port", 0, "--http-port", 0, "--workers", workers)
    daemon = start("serve", *flags, env={"PYTHONPATH": str(tmp_path)})
    assert "ZeroDivisionError: private" in daemon.wait_for("cannot load the index")["traceback"]
    assert not is_serving(daemon.address)
    status, body = http(daemon.wait_for("listening")["http"] + "healthz")
    assert status == 503 and "INDEX_LOAD_FAILED" in body
    with pytest.raises(CallError, match="an unexpected ZeroDivisionError; see") as refusal:
        daemon.client().recommend()
    assert refusal.value.reason == "INDEX_LOAD_FAILED"


def replace_each_worker(daemon):
    for number in (1, 2):
        os.kill(daemon.wait_for("worker started", number)["pid"], signal.SIGKILL)
        daemon.wait_for("worker started", number + 2)


@pytest.mark.parametrize("fault", ["down", "hung", "empty"])
def test_a_replacement_serves_whatever_state_redis_is_in(redis, scorer, deals, fault):
    version = publish(redis.url, deals)
    daemon = scorer(redis.url, "--workers", 2)
    assert daemon.address
    with redis.hung() if fault == "hung" else nullcontext():
        {"down": redis.kill, "empty": redis.client.flushall}.get(fault, str)()
        replace_each_worker(daemon)
        for _ in range(10):
            with daemon.client() as client:
                assert client.recommend(tags=["fintech"]).index_version == version


def test_workers_need_no_temporary_folder(redis, start, deals, older_deals, tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    publish(redis.url, older_deals)
    flags = ("--redis", redis.url, "--port", 0, "--metrics-port", 0, "--workers", 2)
    daemon = start("serve", *flags, env={"TMPDIR": str(folder)})
    answered = 'firstcheck_call_seconds_count{code="OK",method="Recommend"}'
    assert daemon.client().recommend() and daemon.metrics()[answered] == 1
    folder.rmdir()
    replace_each_worker(daemon)
    assert daemon.client().recommend() and daemon.metrics()[answered] == 2
    serves(daemon.client(), version := publish(redis.url, deals))
    eventually(lambda: daemon.metrics()[f'firstcheck_index_version{{version="{version}"}}'] == 2)


def test_replacements_that_cannot_start_say_why_and_wait_ever_longer(start, deals, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os\nfrom unittest.mock import patch\n"
        f"if os.path.exists({str(tmp_path / 'broken')!r}):\n"
        "    patch('firstcheck_services.runtime.plan.GrpcServer',"
        " side_effect=OSError('no room')).start()"
    )
    flags = (deals, "--port", 0, "--workers", 2, "--model=popularity")
    settings = {"env": {"PYTHONPATH": str(tmp_path)}}
    daemon = start("serve", *flags, **settings)
    assert daemon.address
    (tmp_path / "broken").touch()
    assert "OSError: no room" in run("serve", *flags, status=1, **settings).stderr.splitlines()[-1]
    os.kill(daemon.wait_for("worker started")["pid"], signal.SIGKILL)
    assert "OSError: no room" in daemon.wait_for("replacing a worker", 3)["cause"]
    (tmp_path / "broken").unlink()
    assert [entry["pause"] for entry in daemon.logged("replacing a worker")[:3]] == [0, 1, 3]
    daemon.wait_for("worker started", 3)
