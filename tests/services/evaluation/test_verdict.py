"""The verdict says what the figures support, and no more."""

import numpy as np
import pytest

from firstcheck.v1 import evaluation_pb2 as pb
from firstcheck_index.data.origin import Origin
from firstcheck_index.evaluation import replay
from firstcheck_index.progress import silent
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.semantics.building import Embedder
from firstcheck_services.evaluation.study import study
from firstcheck_services.evaluation.verdict import findings, sweep_finding, verdict


def intervals(recall, rs, margin=0.01):
    return {
        name: pb.Interval(value=value, low=value - margin, high=value + margin)
        for name, value in (("recall_at_10", recall), ("rs", rs))
    }


def evaluation_of(startups, **models):
    first, *_ = models
    recall, rs = models[first]
    overall = pb.Overall(targets=startups)
    for name, own in models.items():
        overall.models.add(name=name, intervals=intervals(*own))
        if name != first:
            overall.differences.add(intervals=intervals(recall - own[0], rs - own[1]))
    return pb.Evaluation(overall=overall, splits=[{"models": [{"model": first}]}])


@pytest.mark.parametrize(
    ("startups", "rivals", "said"),
    [
        (500, {"b": (0.1, 0.2)}, "a is clearly best: its top ten holds 20.0% of the real"),
        (8, {"b": (0.1, 0.2)}, "only 8 new startups, there is too little to tell"),
        (500, {"b": (0.195, 0.105)}, "no model is clearly best"),
        (500, {"b": (0.195, 0.2)}, "a is probably best"),
        (500, {"b": (0.195, 0.2), "c": (0.194, 0.1)}, "19.4% for c, a gap that could be chance."),
        (500, {"b": (0.15, 0.2), "c": (0.1, 0.05)}, "but c clearly ranks them higher"),
        (500, {}, "no other model was tried"),
    ],
)
def test_the_verdict_follows_the_intervals(startups, rivals, said):
    assert said in verdict(evaluation_of(startups, a=(0.2, 0.1), **rivals))


def test_every_scenario_has_its_own_opening():
    evaluation, said = evaluation_of(500, a=(0.2, 0.1)), set()
    for evaluation.scenario in pb.Scenario.values():
        said.add(verdict(evaluation))
    assert len(said) == len(pb.Scenario.values())


def test_only_a_clear_gain_is_credited_to_an_attribute():
    evaluation = evaluation_of(500, a=(0.2, 0.1))
    gains = {"tag": (0.05, 0), "stage": (0, -0.05), "region": (0.005, 0), "amount": (-0.05, 0)}
    for name, gain in gains.items():
        evaluation.overall.attribute_gains.add(name=name, intervals=intervals(*gain))
    [said] = findings(evaluation)
    assert "gains from tag and stage; it does better without amount;" in said
    assert said.endswith("it shows no clear gain from region.")


@pytest.mark.parametrize(
    ("startups", "rs", "said"),
    [(500, 0.2, "no reason to build"), (500, 0.05, "side by side"), (8, 0.05, "so few startups")],
)
def test_a_tuned_model_is_held_against_the_best_one(startups, rs, said):
    split = {"targets": startups, "models": [{"model": "a", "rs": 0.3}, {"model": "b", "rs": 0.1}]}
    finding = sweep_finding(pb.Evaluation(splits=[split], sweeps=[{"chosen": {"rs": rs}}]))
    assert "against 0.100 for b" in finding and said in finding


def studied(events, **fields):
    request = pb.EvaluateRequest(models=["probs-cit"], **fields)
    return study(events, Origin({}), request, silent, Embedder())


def test_splits_are_pooled_by_their_pairs(events):
    found = studied(events, rolling=3)
    assert found.overall.targets == sum(split.targets for split in found.splits)
    assert f"{found.overall.targets} new startups from 3 splits" in found.verdict
    [pooled] = (it.intervals["rs"] for it in found.overall.models if it.name == "probs-cit")
    each = [split.models[0].intervals["rs"] for split in found.splits]
    weights = [split.pairs for split in found.splits]
    assert pooled.value == pytest.approx(np.average([it.value for it in each], weights=weights))
    assert pooled.high - pooled.low < min(it.high - it.low for it in each)


def test_a_startup_that_is_tested_twice_is_no_more_evidence(events):
    assert studied(events, test_fractions=[0.1, 0.1]).overall == studied(events).overall


def test_a_model_without_an_attribute_is_no_contender(events):
    overall = studied(events, each_attribute=True).overall
    assert {it.name for it in overall.models} == {"probs-cit", "popularity"}
    assert [it.name for it in overall.attribute_gains] == ["tag"]


def test_one_stall_does_not_change_the_time_per_startup(events, monkeypatch):
    split = split_at(events, cutoff_day(events))
    ticks = iter([0, *range(1000, 100_000)])
    monkeypatch.setattr(replay.time, "perf_counter", lambda: next(ticks))
    assert replay.place(np.ones(split.pairs.shape), split).seconds == 1
