"""The same figures from a file, from the evaluation service, and from a live scorer."""

import json
import threading

import grpc
import polars as pl
import pytest

from firstcheck.v1.evaluation_pb2 import EvaluateRequest
from firstcheck.v1.evaluation_pb2_grpc import EvaluationServiceStub
from firstcheck_index.data.origin import Origin
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.reading.frame import from_frame
from firstcheck_services.calls.listener import Listener
from firstcheck_services.evaluation import servicer
from firstcheck_services.grpc.server import GrpcServer
from firstcheck_services.runtime.plan import EVALUATION
from tests.harness import error_of, eventually, run, run_json, write_csv

MODELS = ("--model=blend", "--model=probs-cti:reach=3,lambda=0.5", "--model=popularity")


@pytest.fixture(scope="module")
def table(market, tmp_path_factory):
    """The market, and one late startup whose only tag is new."""
    odd = market.tail(1).with_columns(company=pl.lit("Oddity"), tags=pl.lit(["brand new"]))
    frame = pl.concat([market, odd.with_columns(investor=pl.lit(market["investor"][0]))])
    events = from_frame(frame)
    targets = split_at(events, cutoff_day(events)).targets
    assert ["brand new"] in [target.texts["tag"] for target in targets]
    return write_csv(frame, tmp_path_factory.mktemp("table") / "deals.csv")


def figures(found):
    for split in found["splits"]:
        for model in split["models"].values():
            del model["ms_per_startup"]
            model.pop("notes")
    return found["splits"]


def test_the_service_gives_the_figures_of_the_file(redis, start, table):
    run("build", table, "--redis", redis.url, "--model=popularity")
    service = start("serve", "--redis", redis.url, "--service", "evaluation", "--port", 0)
    flags = (*MODELS, "--test-fraction=0.1", "--cutoff=2024-01-01", "--rolling=2")
    remote = figures(run_json("evaluate", "--server", service.address, *flags))
    assert remote == figures(run_json("evaluate", table, *flags))
    cutoffs = [split["cutoff"] for split in remote]
    assert cutoffs[1] < cutoffs[0] and cutoffs[3] < cutoffs[2] == "2024-01-01"
    assert "does not run this service" in error_of("recommend", "--server", service.address)


def test_a_live_replay_gives_the_offline_figures(redis, start, table, server):
    cutoff = run_json("evaluate", table, "--model=popularity")["cutoff"]
    build = ("build", table, "--redis", redis.url, "--until", cutoff, *MODELS)
    assert "--namespace" in error_of(*build)
    run(*build, "--namespace", "past")
    live = start("serve", "--redis", redis.url, "--namespace", "past", "--port", 0).address
    for flags in (MODELS, (*MODELS, "--scenario=filling-round")):
        offline = figures(run_json("evaluate", table, *flags))
        del offline[0]["models"]["blend"]["shares"]
        assert figures(run_json("evaluate", table, "--live", live, *flags)) == offline
    assert "seen the test period" in error_of("evaluate", table, "--live", server.address)
    assert "training period has" in error_of(
        "evaluate", table, "--live", live, "--test-fraction=.05"
    )


def test_evaluations_are_limited_and_stop_when_cancelled(events, monkeypatch):
    stopped = []

    def endless(events, origin, request, progress, embedder):
        try:
            for _ in range(3000):
                progress("Working", 0, 1)
                threading.Event().wait(0.02)
        finally:
            stopped.append(request)

    monkeypatch.setattr(servicer, "study", endless)
    evaluator = servicer.Evaluator(lambda: (events, Origin({}), None, ""))
    server = GrpcServer([(EVALUATION, evaluator)], Listener())
    with grpc.insecure_channel(f"127.0.0.1:{server.port}") as channel:
        evaluate = EvaluationServiceStub(channel).Evaluate
        running = [evaluate(EvaluateRequest()) for _ in range(servicer.MAX_EVALUATIONS)]
        assert [next(call).progress.step for call in running] == ["Working"] * 2
        assert evaluate(EvaluateRequest()).code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        running[0].cancel()
        eventually(lambda: len(stopped) == 1, seconds=20)
        threading.Event().wait(0.2)
        assert next(evaluate(EvaluateRequest())).progress.step == "Working"
    server.stop(0)


def test_the_sweep_and_its_report(deals, tmp_path, page):
    path = tmp_path / "<img src=x onerror=alert(1)>.csv"
    path.write_bytes(deals.read_bytes())
    report = tmp_path / "report.html"
    found = json.loads(run("sweep", path, "--report", report, "--json").stdout)
    assert len(found["sweeps"]) == 10
    for swept in found["sweeps"]:
        grid = [rs for curve in swept["curves"] for rs in curve["rs"]]
        assert (
            len(grid) == 7 * 51 and min(grid) == swept["optimistic"]["rs"] <= swept["chosen"]["rs"]
        )
    chosen = found["sweeps"][0]["chosen"]
    rebuilt = run_json("evaluate", deals, "--model", chosen["model"])["models"][chosen["model"]]
    assert rebuilt["rs"] == pytest.approx(chosen["rs"], abs=1e-4)

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert requests == [report.as_uri()]
    assert page.locator("figure").count() == 5 and page.locator("img").count() == 0
    picked = min((own["chosen"] for own in found["sweeps"]), key=lambda own: own["inner_rs"])
    assert all(text in page.inner_text("body") for text in (path.name, "bpr-mf", picked["model"]))
    row = page.inner_text("#picked")
    assert row.startswith(picked["model"].partition(":")[0]) and f"{picked['inner_rs']:.3f}" in row
    assert page.inner_text("h1 + p") == found["verdict"]
    assert "of your own" not in page.inner_text("body"), "a model has no line in the glossary"
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_terminal_opens_with_the_verdict(tmp_path):
    run("demo", "--save", deals := tmp_path / "deals.csv")
    asked = ("evaluate", deals, "--model=probs-cit", "--scenario=pitch-only", "--rolling=2")
    found, lines = run_json(*asked), run(*asked).stdout.splitlines()
    assert lines[:2] == [found["verdict"], found["findings"][0]]
    assert "a pitch in place of its tags" in lines[0] and "best tag is right" in lines[1]
