"""The fault table's rows on guards, periodic builders and alerts, with real processes."""

import json
import shutil
import signal
from base64 import b64decode
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from firstcheck_index.errors import Refused
from firstcheck_index.models.registry import parse_models
from firstcheck_index.publishing.builder import Job, build
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.store import admin, catalog
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion
from tests.harness import ROOT, error_of, eventually, publish, run_json, serves, write_csv
from tests.topologies import cluster


@pytest.fixture
def store(redis):
    return Store.at(redis.url, None)


@pytest.fixture
def periodic(start, redis):
    def periodic(path, every="6h", url=redis.url, model="probs-cit"):
        flags = ("--every", every, "--model", model, "--metrics-port", 0)
        return start("build", path, "--redis", url, *flags)

    return periodic


def served_data(store):
    """The checksum of the served events, if there are any."""
    found = store.catalog()
    return found.served and found.served_entry().data


def test_an_export_lost_a_column(redis, store, deals, market, tmp_path):
    good = publish(redis.url, deals)
    exports = [
        ("tags", market.with_columns(tags=pl.lit([], pl.List(pl.String)))),
        ("date", market.rename({"date": "Closed"})),
        ("date", market.with_columns(date=None)),
    ]
    for column, export in exports:
        path = write_csv(export, tmp_path / "export.csv")
        assert f"the {column} column" in error_of("build", path, "--redis", redis.url)
    assert store.catalog().served == good
    assert publish(redis.url, path, force=True) != good


def test_the_columns_of_a_format_1_version_are_guarded(redis, market, tmp_path):
    fixture = json.loads((ROOT / "tests/store/format-1.json").read_text())
    redis.client.mset({key: b64decode(value) for key, value in fixture["keys"].items()})
    path = write_csv(market.drop("date"), tmp_path / "export.csv")
    assert "the date column" in error_of("build", path, "--redis", redis.url)


def test_a_refused_file_stays_refused_when_redis_restarts_empty(
    redis, store, periodic, deals, market, tmp_path
):
    path = shutil.copy(deals, tmp_path / "nightly.csv")
    builder = periodic(path, "0.3s")
    whole = builder.wait_for("published")["events"]
    write_csv(market.head(1000), tmp_path / "short.csv").rename(path)
    assert "truncated" in builder.wait_for("build failed")["error"]
    redis.kill()
    redis.start()
    assert builder.wait_for("published", 2)["events"] == whole
    failures = len(builder.logged("build failed"))
    assert "truncated" in builder.wait_for("build failed", failures + 2)["error"]
    assert [entry.events for entry in store.catalog().entries] == [whole]

    # The builder takes a forced build for the new standard, and does not undo it.
    forced = publish(redis.url, path, force=True)
    eventually(lambda: forced in [entry["version"] for entry in builder.logged("unchanged")])


@pytest.mark.parametrize("snapshot", ["none", "before the bad build", "before the rollback"])
def test_a_rollback_outlives_redis(redis, store, periodic, deals, older_deals, snapshot):
    publish(redis.url, older_deals)
    good = served_data(store)
    if snapshot == "before the bad build":
        redis.client.save()
    builder = periodic(deals, "0.3s")
    builder.wait_for("published")
    if snapshot == "before the rollback":
        redis.client.save()
    admin.rollback(store)
    builder.wait_for("held")
    redis.kill()
    redis.start()
    eventually(lambda: served_data(store) == good and store.catalog().held, 20)
    builder.wait_for("held", len(builder.logged("held")) + 2)
    assert served_data(store) == good
    assert run_json("build", deals, "--redis", redis.url)["outcome"] == "held"


def test_redis_restarts_from_an_old_snapshot(redis, store, periodic, deals, older_deals):
    publish(redis.url, older_deals)
    redis.client.save()
    periodic(deals).wait_for("published")
    latest = served_data(store)
    redis.kill()
    redis.start()
    assert eventually(lambda: served_data(store) == latest, 20)


def test_one_cluster_shard_restarts_empty(start_redis, periodic, scorer, deals):
    nodes = cluster(start_redis)
    url = f"redis+cluster://127.0.0.1:{nodes[0].port}"
    builder = periodic(deals, url=url)
    builder.wait_for("published")
    shard = next(node for node in nodes if not node.client.keys("*:catalog"))
    shard.kill()
    shard.start()
    mended = builder.wait_for("published", 2)["version"]
    store = Store.at(url, None)
    StoredVersion(store, store.catalog().served_entry()).verify()
    serves(scorer(url).client(), mended)


def test_a_rollback_holds_across_an_upgrade(redis, store, deals, older_deals, monkeypatch):
    good = publish(redis.url, older_deals)
    publish(redis.url, deals)
    admin.rollback(store)

    def as_another_release_read_it(found):
        entries = tuple(replace(entry, data=entry.data[::-1]) for entry in found.entries)
        return replace(found, entries=entries, held=tuple(data[::-1] for data in found.held))

    store.update(as_another_release_read_it)
    assert publish(redis.url, deals) == good
    monkeypatch.setattr(catalog, "GRACE", 0)
    assert admin.prune(store, keep=1) > 0
    assert publish(redis.url, deals) == good


def test_two_periodic_builders_take_turns(store, periodic, deals):
    builders = [periodic(deals, "0.05s", model="blend") for _ in range(2)]
    for builder in builders:
        builder.wait_for("unchanged")
    assert [builder.logged("build failed") for builder in builders] == [[], []]
    assert len(store.catalog().entries) == 1


def test_a_silent_builder_is_taken_over_from(redis, store, periodic, deals, older_deals):
    frozen = periodic(older_deals, model="blend")
    eventually(lambda: store.catalog().draft)
    frozen.process.send_signal(signal.SIGSTOP)
    try:
        # Spares the test the wait for the silence to grow long enough.
        store.update(lambda found: found.touched(found.draft.version, store.now() - 60))
        newer = publish(redis.url, deals)
    finally:
        frozen.process.send_signal(signal.SIGCONT)
    frozen.wait_for("build failed")
    assert store.catalog().served == newer


def test_no_alert_fires_on_a_healthy_process(redis, periodic, scorer, start, deals, tmp_path):
    current, last_good = "firstcheck_index_current", "firstcheck_last_good_build_timestamp_seconds"
    builder = periodic(deals)
    builder.wait_for("published")
    assert current not in builder.metrics() and builder.metrics()[last_good] > 0
    for workers in (1, 2):
        shown = scorer(redis.url, "--workers", workers).metrics()
        assert shown[current] == 1 and last_good not in shown
    embedded = start("serve", deals, "--port", 0, "--metrics-port", 0, "--model=popularity")
    assert not {current, last_good} & set(embedded.metrics())

    failing = periodic(tmp_path / "missing.csv")
    failing.wait_for("build failed")
    assert failing.metrics()[last_good] == 0


class Inputs:
    """A platform's files, which a test rewrites between builds."""

    def __init__(self, folder, store, market):
        self.folder, self.store = folder, store
        self.names = market["investor"].unique(maintain_order=True).to_list()
        self.deals(market.head(3700))
        self.directory()
        self.aliases()

    def deals(self, frame):
        return write_csv(frame, self.folder / "deals.csv")

    def directory(self, city="Ely", closed="x"):
        rows = [f"{name},Fund,{city if name == self.names[0] else 'Rye'}," for name in self.names]
        rows[100] += closed
        rows[101] += "x"
        lines = ["name,type,city,Inactive", *rows[:100], *rows[101:], rows[100]]
        return self.write("investors.csv", lines)

    def aliases(self, *more):
        merges = [f"investor,{self.names[at]},{self.names[at + 1]}" for at in (1, 3, 5)]
        return self.write("aliases.csv", ["kind,alias,name", *merges, *more])

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))
        return self.folder / name

    def build(self):
        sides = {name: self.folder / f"{name}.csv" for name in ("investors", "aliases")}
        job = Job([self.folder / "deals.csv"], ReadOptions(**sides), parse_models(["popularity"]))
        return build(self.store, job)


@pytest.fixture
def inputs(tmp_path, store, market):
    inputs = Inputs(tmp_path, store, market)
    assert inputs.build().outcome == "published"
    return inputs


def test_rolled_back_deals_stay_held_whatever_else_changes(inputs, store, market, monkeypatch):
    inputs.deals(market)
    inputs.build()
    admin.rollback(store)
    monkeypatch.setattr(catalog, "GRACE", 0)
    admin.prune(store, keep=1)
    inputs.directory(city="Lyon")
    assert inputs.build().notes == ["deals.csv came with a version that was rolled back"]
    inputs.aliases("investor,Nobody,Somebody")
    inputs.deals(market.reverse().with_columns(exported=pl.lit("today")))
    assert inputs.build().outcome == "held"
    inputs.deals(market.head(3900))
    assert inputs.build().outcome == "published"
    inputs.deals(market)
    assert inputs.build().outcome == "held"


def test_a_rolled_back_side_file_is_held_and_the_deals_are_not(inputs, store, market):
    inputs.directory(city="Wrong")
    inputs.build()
    admin.rollback(store)
    inputs.deals(market)
    assert inputs.build().notes == ["investors.csv came with a version that was rolled back"]
    inputs.directory()
    assert inputs.build().outcome == "published"


@pytest.mark.parametrize(
    ("name", "damaged", "loss"),
    [
        ("aliases.csv", lambda lines: lines[:1], "has 0 aliases, and the served version 3"),
        ("investors.csv", lambda lines: lines[:-1], "nothing says any more that .* is inactive"),
        ("investors.csv", lambda lines: lines[:200] + lines[-1:], "have lost their investor_type"),
        (
            "investors.csv",
            lambda lines: [line.rpartition(",")[0] for line in lines],
            "investor_active column|is inactive",
        ),
    ],
)
def test_a_damaged_side_file_is_refused(inputs, name, damaged, loss):
    inputs.write(name, damaged((inputs.folder / name).read_text().splitlines()))
    with pytest.raises(Refused, match=f"{loss}.*--force"):
        inputs.build()


def test_a_fund_may_reopen_and_one_alias_may_go(inputs):
    inputs.directory(closed="")
    inputs.write("aliases.csv", (inputs.folder / "aliases.csv").read_text().splitlines()[:-1])
    assert inputs.build().outcome == "published"


def test_a_cut_file_of_companies_is_refused(store, market, tmp_path):
    deals = tmp_path / "deals.csv"
    market.drop("tags").write_csv(deals)
    companies = market.select("company", "tags").unique("company", maintain_order=True)
    job = Job([deals], ReadOptions(companies=tmp_path / "firms.csv"), parse_models(["popularity"]))
    write_csv(companies, tmp_path / "firms.csv")
    build(store, job)
    write_csv(companies.head(int(0.9 * len(companies))), tmp_path / "firms.csv")
    with pytest.raises(Refused, match="companies have lost their tags"):
        build(store, job)


@pytest.mark.parametrize(
    ("order", "cut", "loss"),
    [
        ("date", "in a row", "breaks off"),
        ("date", "after a row", "the input ends on"),
        ("investor", "after a row", "served events after"),
        ("newest first", "in a row", "breaks off"),
    ],
)
def test_a_cut_export_is_refused(inputs, market, order, cut, loss):
    frame = market.head(3700)
    path = inputs.deals(frame.reverse() if order == "newest first" else frame.sort(order))
    text = path.read_text()
    end = text.index("\n", int(0.9 * len(text))) + 1
    path.write_text(text[: end + (4 if cut == "in a row" else 0)])
    with pytest.raises(Refused, match=loss):
        inputs.build()


def test_a_window_rolls_and_a_mistyped_year_is_mended(inputs, market):
    typo = market.head(1).with_columns(date=market["date"].max() + timedelta(300))
    for frame in (market[300:3800], market[600:].vstack(typo), market[600:], market[900:]):
        inputs.deals(frame)
        assert inputs.build().outcome == "published"
