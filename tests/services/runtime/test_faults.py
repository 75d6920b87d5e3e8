"""The fault table in docs/operations.md: builder, Redis and scorer as separate processes."""

import shutil
import subprocess
import sys

import pytest
from grpc import StatusCode

from firstcheck_client import CallError
from firstcheck_index.store import admin, catalog
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion
from firstcheck_index.synthetic.market import synthetic_market
from firstcheck_services.local import LocalClient
from tests.harness import (
    error_of,
    eventually,
    free_port,
    is_serving,
    load,
    publish,
    run,
    run_json,
    serves,
    write_csv,
)
from tests.topologies import cluster, replicated, sentinel_of

ASKED = {"tags": ["fintech", "health"], "model": "probs-cit"}
KILLED_BUILDER = """
import os, sys
from firstcheck_cli.main import main
from firstcheck_index.store.store import Store

left = int(os.environ["STEPS"])

def fatal(method):
    def call(*arguments):
        global left
        left -= arguments[1] != "get"  # A death between two reads leaves Redis the same.
        if left < 0:
            os.kill(os.getpid(), 9)
        return method(*arguments)
    return call

Store.update, Store._each = fatal(Store.update), fatal(Store._each)
main()
"""


def stored_versions(redis):
    return {key.decode().split(":")[3] for key in redis.client.keys("firstcheck:default:v:*")}


def code_of(call, **request):
    with pytest.raises(CallError) as error:
        call(**request)
    return error.value.code


@pytest.fixture(scope="module")
def truth(deals, older_deals):
    return {path: LocalClient(path).recommend(**ASKED).investors for path in (deals, older_deals)}


def test_a_scorer_waits_for_its_first_index(redis, scorer, deals, truth):
    daemon = scorer(redis.url)
    with pytest.raises(CallError, match="no index yet") as error:
        daemon.client().recommend(**ASKED)
    assert error.value.code == StatusCode.UNAVAILABLE and not is_serving(daemon.address)
    serves(daemon.client(), publish(redis.url, deals))
    assert eventually(lambda: is_serving(daemon.address))
    assert daemon.client().recommend(**ASKED).investors == truth[deals]


def test_the_builder_is_killed_at_any_step(redis, deals, older_deals):
    publish(redis.url, older_deals)
    store, command = Store.at(redis.url, None), ["build", deals, "--redis", redis.url, "--force"]
    for steps in range(60):
        done = subprocess.run(
            [sys.executable, "-c", KILLED_BUILDER, *command, "--model=popularity"],
            env={"STEPS": str(steps)},
            capture_output=True,
        )
        StoredVersion(store, store.catalog().served_entry()).verify()
        if done.returncode != -9:
            break
    assert done.returncode == 0 and steps > 6
    assert stored_versions(redis) == {entry.version for entry in store.catalog().entries}


@pytest.mark.parametrize("fault", ["dies", "hangs"])
def test_redis_dies_or_hangs(start_redis, scorer, deals, truth, fault):
    redis = start_redis()
    reaches = [f"probs-cit:reach={reach}" for reach in range(6, 26)]
    publish(redis.url, deals, *reaches)
    client = scorer(redis.url, "--cache-mb", 1).client(timeout=3)
    cold = ASKED | {"model": "probs-cit:reach=25"}

    def check():
        assert code_of(client.recommend, **cold) == StatusCode.UNAVAILABLE
        assert client.recommend(**ASKED).investors == truth[deals]

    if fault == "hangs":
        with redis.hung():
            check()
    else:
        redis.client.save()
        redis.kill()
        check()
        redis.start()
    assert eventually(lambda: client.recommend(**cold).investors)


def test_redis_restarts_empty(redis, scorer, start, deals):
    builder = start("build", deals, "--redis", redis.url, "--every", "6h", "--model=probs-cit")
    first = builder.wait_for("published")["version"]
    client = scorer(redis.url).client()
    with load(client, **ASKED) as responses:
        redis.kill()
        redis.start()
        second = builder.wait_for("published", 2)["version"]
        eventually(lambda: responses[-1].index_version == second)
    assert responses[0].index_version == first
    assert builder.stop() == 0


def test_the_periodic_builder_rereads_and_survives(redis, start, deals, older_deals, tmp_path):
    path = shutil.copy(older_deals, tmp_path / "nightly.csv")
    flags = ("--every", "0.2s", "--model=popularity", "--metrics-port", 0)
    builder = start("build", path, "--redis", redis.url, *flags)
    builder.wait_for("unchanged")
    path.unlink()
    assert "nightly.csv" in builder.wait_for("build failed")["error"]
    shutil.copy(deals, tmp_path / "next.csv").rename(path)
    assert builder.wait_for("published", 2)["events"] > builder.wait_for("published")["events"]
    assert builder.metrics()['firstcheck_builds_total{outcome="published"}'] == 2
    assert builder.stop() == 0 and builder.wait_for("stopped")


def test_redis_is_full(start_redis, deals, older_deals):
    redis = start_redis()
    served = publish(redis.url, older_deals)
    redis.client.config_set("maxmemory", redis.client.info("memory")["used_memory"] + 150_000)
    assert "needs about" in error_of("build", deals, "--redis", redis.url)
    # As on a host that hides INFO, the estimate cannot help, and the writes themselves fail.
    redis.client.acl_setuser("default", enabled=True, nopass=True, commands=["-info"])
    assert "Redis is full" in error_of("build", deals, "--redis", redis.url)
    redis.client.config_set("maxmemory", 1)
    run("index", "use", served, "--redis", redis.url)
    listed = run_json("index", "list", "--redis", redis.url)
    assert (listed["served"], listed["building"], stored_versions(redis)) == (
        served,
        None,
        {served},
    )


@pytest.mark.parametrize("harm", ["evicted", "corrupted"])
def test_a_key_is_evicted_or_corrupted(redis, scorer, deals, older_deals, events, truth, harm):
    good = publish(redis.url, older_deals)
    bad = publish(redis.url, deals)
    run("index", "rollback", "--redis", redis.url)
    warm = scorer(redis.url)
    key = f"firstcheck:default:v:{bad}:probs-cit/tag/{events.tags.find('health')}:0"
    redis.client.delete(key) if harm == "evicted" else redis.client.setrange(key, 0, b"oops")
    assert key in error_of("index", "use", bad, "--redis", redis.url)

    store = Store.at(redis.url, None)
    store.update(lambda found: found.serving(bad, store.now()))
    assert key in warm.wait_for("cannot follow the index")["error"]
    answer = warm.client().recommend(**ASKED)
    assert (answer.index_version, answer.investors) == (good, truth[older_deals])
    cold = scorer(redis.url).client()
    assert code_of(cold.recommend, **ASKED) == StatusCode.DATA_LOSS
    assert cold.recommend(tags=["fintech"]).index_version == bad
    serves(cold, publish(redis.url, deals))


def life_cycle(url, scorer, deals, older_deals, truth, monkeypatch):
    """Publish, roll back and prune under load. Every answer is whole, and from one version."""
    first = publish(url, older_deals)
    client = scorer(url).client()
    with load(client, **ASKED) as responses:
        token = client.recommend(**ASKED, page_size=5).next_page_token
        second = publish(url, deals)
        eventually(lambda: responses[-1].index_version == second)
        continued = client.recommend(**ASKED, page_size=5, page_token=token)
        assert (continued.index_version, continued.investors) == (first, truth[older_deals][5:])

        token = client.recommend(**ASKED).next_page_token
        run("index", "rollback", "--redis", url)
        run("index", "prune", "--keep", 1, "--redis", url)
        eventually(lambda: responses[-1].index_version == first)
        assert client.recommend(**ASKED, page_token=token).index_version == second
        monkeypatch.setattr(catalog, "GRACE", 0)
        assert admin.prune(Store.at(url, None), keep=1) > 0
        served = len(responses)
        eventually(lambda: len(responses) > served + 600)
        assert code_of(client.recommend, **ASKED, page_token=token) == StatusCode.ABORTED
    expected = {first: truth[older_deals], second: truth[deals]}
    assert expected[first] != expected[second]
    assert all(found.investors == expected[found.index_version] for found in responses)


def test_publish_rollback_and_prune_under_load(
    redis, scorer, deals, older_deals, truth, monkeypatch
):
    life_cycle(redis.url, scorer, deals, older_deals, truth, monkeypatch)


def test_a_three_node_cluster(start_redis, scorer, deals, older_deals, truth, monkeypatch):
    nodes = cluster(start_redis)
    url = f"redis+cluster://127.0.0.1:{nodes[0].port}"
    life_cycle(url, scorer, deals, older_deals, truth, monkeypatch)
    assert all(len(stored_versions(node)) == 1 for node in nodes)
    assert "redis+cluster://" in error_of("build", deals, "--redis", nodes[0].url, "--force")


def test_sentinel_fails_over(start_redis, scorer, start, deals, older_deals, tmp_path):
    primary, replica = replicated(start_redis)
    sentinel = sentinel_of(start_redis, primary)
    url = f"redis+sentinel://127.0.0.1:{free_port()},127.0.0.1:{sentinel.port}/main"
    path = shutil.copy(older_deals, tmp_path / "nightly.csv")
    builder = start("build", path, "--redis", url, "--every", "1s", "--model=probs-cit")
    first = builder.wait_for("published")["version"]
    client = scorer(url).client()
    eventually(lambda: stored_versions(replica) == {first})
    with load(client, **ASKED):
        primary.kill()
        shutil.copy(deals, tmp_path / "next.csv").rename(path)
        second = builder.wait_for("published", 2)["version"]
        serves(client, second)
    assert stored_versions(replica) == {first, second}


def test_a_full_cache_keeps_the_most_needed_rows(redis, scorer, tmp_path):
    """Neither warming, nor a swap, nor calls for other rows push out what plain calls need."""
    market = synthetic_market(9000, 3000, 3000, 200)
    path, tags = write_csv(market, tmp_path / "wide.csv"), market["tags"].explode()
    commonest = tags.mode()[0]
    publish(redis.url, path, "blend")
    daemon = scorer(redis.url, "--cache-mb", 1)
    client = daemon.client()
    serves(client, publish(redis.url, path, "blend", force=True))
    for tag in tags.unique():
        for model in ("blend", "probs-cit"):
            client.recommend(tags=[tag], model=model)
    assert daemon.metrics()["firstcheck_cache_misses_total"] > 200
    redis.kill()
    assert client.recommend().investors
    assert client.recommend(tags=[commonest], stage="seed", region="Northport").investors
    assert client.recommend(model="probs-cit").investors
