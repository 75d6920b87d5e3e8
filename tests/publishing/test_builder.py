"""The builder and the store, on fakeredis."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import fakeredis
import numpy as np
import polars as pl
import pytest

from firstcheck_index.data.packing import checksum
from firstcheck_index.errors import BadInput, Damaged, NotFound, Refused
from firstcheck_index.models.registry import parse_model, parse_models
from firstcheck_index.models.trained import Trained
from firstcheck_index.publishing import drafting
from firstcheck_index.publishing.builder import Job, build
from firstcheck_index.publishing.recovery import Recovery
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.store import admin, catalog
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion
from tests.harness import write_csv


@pytest.fixture
def fake():
    return fakeredis.FakeRedis(server=fakeredis.FakeServer())


@pytest.fixture
def store(fake):
    return Store(lambda: fake, "default")


def job(path, *models, **settings):
    return Job([path], ReadOptions(), parse_models(models or ["probs-cit"]), **settings)


def versions_in(fake):
    return {key.decode().split(":")[3] for key in fake.keys("firstcheck:default:v:*")}


def test_what_is_stored_is_what_was_trained(store, fake, deals, events, monkeypatch):
    monkeypatch.setattr("firstcheck_index.store.store.CHUNK", 1000)
    built = build(store, job(deals, "probs-cit", "blend"))
    index = StoredVersion(store, built.served).open()
    assert list(index.models) == ["blend", "probs-cit"]
    assert checksum(index.events) == checksum(events)
    for name, info in index.models.items():
        rows = info.layout.dense_keys(events)
        assert np.array_equal(
            index.fetchers[name](rows), Trained(parse_model(name), events).fetch(rows)
        )
    assert max(map(fake.strlen, fake.keys("*:v:*"))) == 1004


def test_only_a_change_is_published(store, deals, older_deals):
    jobs = [job(older_deals), job(older_deals), job(deals), job(deals, "popularity")]
    jobs.append(replace(jobs[-1], force=True))
    outcomes = [build(store, one).outcome for one in jobs]
    assert outcomes == ["published", "unchanged", "published", "published", "published"]


@pytest.mark.parametrize("part", ["manifest:0", "events/day:0", "probs-cit/tag/3:0"])
@pytest.mark.parametrize("harm", ["delete", "flip", "swap"])
def test_damage_is_detected_and_the_next_build_mends_it(store, fake, deals, part, harm):
    served = build(store, job(deals)).served
    prefix = f"firstcheck:default:v:{served.version}:"
    if harm == "delete":
        fake.delete(prefix + part)
    elif harm == "flip":
        fake.setbit(prefix + part, 9, not fake.getbit(prefix + part, 9))
    else:
        fake.set(prefix + part, fake.get(prefix + "probs-cit/tag/4:0"))
    with pytest.raises(Damaged):
        StoredVersion(store, served).verify()
    assert build(store, job(deals)).outcome == "published"


def test_a_corrupt_catalog_is_replaced(store, fake, deals):
    fake.set("firstcheck:default:catalog", b"\xff{")
    assert build(store, job(deals)).served == store.catalog().served_entry()


def test_a_truncated_export_is_refused_unless_forced(store, deals, market, tmp_path):
    build(store, job(deals))
    short = write_csv(market.head(1000), tmp_path / "short.csv")
    with pytest.raises(Refused, match="--force"):
        build(store, job(short))
    assert build(store, job(short, force=True)).outcome == "published"


@pytest.mark.parametrize("column", ["tags", "date", "stage", "region"])
@pytest.mark.parametrize("loss", ["blank", "mostly blank", "constant"])
def test_a_lost_column_is_refused(store, deals, market, tmp_path, column, loss):
    build(store, job(deals, "popularity"))
    values = {
        "blank": pl.when(False).then(column),
        "mostly blank": pl.when(pl.col("company").hash() % 3 == 0).then(column),
        "constant": pl.col(column).drop_nulls().first(),
    }
    export = write_csv(market.with_columns(values[loss].alias(column)), tmp_path / "export.csv")
    with pytest.raises(Refused, match=f"the {column} column.*--force"):
        build(store, job(export, "popularity"))


def test_ordinary_changes_to_a_column_are_published(store, market, tmp_path):
    def with_regions(frame, count):
        return frame.with_columns(pl.when(pl.int_range(pl.len()) < count).then("region"))

    exports = [
        with_regions(market.head(1000), 8),
        with_regions(market.head(1000), 4),  # A sparse column drifts.
        market.head(1000),
        with_regions(market, 1000),  # New events lack it.
        market,
        market.tail(3300),
        market.with_columns(
            region=pl.when(pl.int_range(pl.len()) < 2500)
            .then("region")
            .otherwise(pl.col("region").mode().first())
        ),
    ]
    for export in exports:
        path = write_csv(export, tmp_path / "export.csv")
        assert build(store, job(path, "popularity")).outcome == "published"


def test_the_guards_use_what_is_remembered(store, fake, deals, market, tmp_path):
    build(store, job(deals))
    recovery = Recovery(store)
    assert not recovery.check()
    fake.flushall()
    for export in (market.head(1000), market.drop("stage")):
        with pytest.raises(Refused, match="--force"):
            build(store, job(write_csv(export, tmp_path / "x.csv")), remembered=recovery.last)
    assert build(store, job(deals), remembered=recovery.last).outcome == "published"


def test_a_restored_index_settles_on_a_redis_whose_clock_is_behind(store, fake, deals, monkeypatch):
    build(store, job(deals, "probs-cit:reach=2", "popularity"))
    recovery = Recovery(store)
    recovery.check()
    fake.flushall()
    monkeypatch.setattr(store, "now", lambda: time.time() - 3600)
    assert "lost the catalog" in recovery.check()
    restored = recovery.restore(keep=3)
    assert not recovery.check() and recovery.last.entry == restored
    assert build(store, job(deals, "probs-cit:reach=2", "popularity")).outcome == "unchanged"


def test_a_rollback_and_a_prune_are_no_loss(store, deals, older_deals, monkeypatch):
    monkeypatch.setattr(catalog, "GRACE", 0)
    good = build(store, job(older_deals)).served
    build(store, job(deals))
    recovery = Recovery(store)
    recovery.check()
    admin.rollback(store)
    admin.prune(store, keep=1)
    assert not recovery.check() and recovery.last.entry.version == good.version


def test_a_build_under_way_does_not_undo_a_rollback(store, deals, older_deals):
    good = build(store, job(older_deals)).served
    build(store, job(deals))

    def roll_back(step, done, total):
        if step == "Verifying":
            admin.rollback(store)

    with pytest.raises(Refused, match="rolled back during"):
        build(store, job(deals, "popularity"), roll_back)
    assert store.catalog().served == good.version


def test_a_build_waits_for_one_that_trains_for_long(store, deals, older_deals, monkeypatch):
    monkeypatch.setattr(catalog, "SILENT", 1)
    monkeypatch.setattr(drafting, "_HEARTBEAT_SECONDS", 0.05)
    later = []

    def train_slowly(step, done, total):
        if step.startswith("Training"):
            later.append(pool.submit(build, store, job(deals)))
            time.sleep(2)

    with ThreadPoolExecutor() as pool:
        earlier = build(store, job(older_deals), train_slowly)
    versions = [built.served.version for built in (earlier, later[0].result())]
    assert [entry.version for entry in store.catalog().entries] == versions


def test_an_index_of_the_past_never_replaces_a_current_one(store, deals):
    for year in (2024, 2020):
        assert build(store, job(deals, until=date(year, 1, 1))).outcome == "published"
    build(store, job(deals))
    with pytest.raises(Refused, match="serves current data"):
        build(store, job(deals, until=date(2024, 12, 1)))


def test_a_failed_build_leaves_nothing(store, fake, deals):
    served = build(store, job(deals)).served
    with pytest.raises(Refused, match="is zero"):
        build(store, job(deals, "popularity", "probs-cti:lambda=1"))
    assert store.catalog() == catalog.Catalog(served.version, (served,))
    assert versions_in(fake) == {served.version}


@pytest.mark.parametrize("step", ["Reading", "Training", "Writing", "Verifying"])
def test_an_older_build_never_replaces_a_newer_one(store, fake, deals, older_deals, step):
    newer = []

    def overtake(name, done, total):
        if name.startswith(step) and not newer:
            newer.append(build(store, job(deals, force=True)).served)

    with pytest.raises(Refused, match=r"taken over|another build"):
        build(store, job(older_deals), overtake)
    assert store.catalog().served_entry() == newer[0]
    assert versions_in(fake) == {newer[0].version}
    StoredVersion(store, newer[0]).verify()


def test_a_rollback_holds_until_the_input_changes(store, deals, older_deals, market, tmp_path):
    good = build(store, job(older_deals)).served
    bad = build(store, job(deals)).served
    assert admin.rollback(store).served == good.version
    assert build(store, job(deals)).outcome == "held"
    with pytest.raises(Refused, match="no version older"):
        admin.rollback(store)
    assert admin.use(store, bad.version).held == ()
    admin.rollback(store)
    mended = write_csv(market.head(3900), tmp_path / "mended.csv")
    assert build(store, job(mended)).outcome == "published"
    assert admin.rollback(store).served == good.version
    with pytest.raises(NotFound):
        admin.use(store, "no-such-version")


def test_a_few_versions_are_kept_after_their_grace(store, fake, deals, monkeypatch):
    built = [build(store, job(deals, force=True)).served.version for _ in range(5)]
    assert versions_in(fake) == set(built)
    monkeypatch.setattr(catalog, "GRACE", 0)
    admin.prune(store)
    assert versions_in(fake) == set(built[-3:])
    admin.use(store, built[2])
    admin.prune(store, keep=1)
    assert versions_in(fake) == {built[2]}


def test_prune_spares_a_live_builder_and_collects_a_dead_one(store, fake, deals, monkeypatch):
    assert build(store, job(deals), lambda *_: admin.prune(store, 1)).outcome == "published"
    store.update(lambda found: found.claimed(catalog.Draft("dead", store.now(), store.now())))
    list(store.write("dead", [("part", b"left behind")]))
    assert admin.prune(store) == 0
    monkeypatch.setattr(catalog, "ABANDONED", 0)
    assert admin.prune(store) == 1


def test_no_key_outside_the_namespace_is_touched(store, fake, deals, monkeypatch):
    monkeypatch.setattr(catalog, "GRACE", 0)
    fake.set("theirs", "1")
    build(Store(lambda: fake, "default.2"), job(deals))
    before = {key: fake.get(key) for key in fake.keys("*")}
    for _ in range(2):
        build(store, job(deals, force=True, keep=1))
    assert {k: fake.get(k) for k in fake.keys("*") if b"firstcheck:default:" not in k} == before
    for name in ("", "*", "a:v", "{a}"):
        with pytest.raises(BadInput):
            Store(lambda: fake, name)


def test_a_newer_format_is_refused(store, fake, deals):
    served = build(store, job(deals)).served
    manifest = json.dumps({"format": 3}).encode()
    list(store.write(served.version, [("manifest", manifest)]))
    with pytest.raises(Refused, match=r"format 3.*upgrade"):
        StoredVersion(store, served)
    fake.set("firstcheck:default:catalog", manifest)
    with pytest.raises(Refused, match=r"format 3.*upgrade"):
        build(store, job(deals))
