import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import rankdata
from sklearn.metrics import ndcg_score, roc_auc_score

from firstcheck_index.data.entities import Entities
from firstcheck_index.evaluation.metrics import coverage, estimates, popularity_bias
from firstcheck_index.evaluation.preference import domain_preference
from firstcheck_index.evaluation.replay import place, replay
from firstcheck_index.evaluation.sweep import LAMBDAS, sweep
from firstcheck_index.models.diffusion import PAPER_BEST
from firstcheck_index.queries.split import Split, cutoff_day, split_at
from tests.harness import events_of, startup


@pytest.fixture(scope="module")
def split(events):
    split = split_at(events, cutoff_day(events))
    split.targets[0] = startup("no such tag")
    return split


@given(st.integers(0, 2**32), st.integers(3, 40), st.sampled_from([1, 2, 5, 1000]))
def test_figures_agree_with_scipy_and_scikit_learn(seed, investors, levels):
    rng = np.random.default_rng(seed)
    scores = rng.integers(levels, size=(5, investors)).astype(float)
    real = rng.random(scores.shape) < 0.3
    real[:, 0], real[:, 1] = True, False
    split = Split(0, None, [startup()] * 5, csr_array(real), 0, Entities("abcde", "abcde"))
    found = {name: figure.value for name, figure in estimates(place(scores, split), split).items()}
    ranks = rankdata(-scores, axis=1)
    assert found["rs"] == pytest.approx(ranks[real].mean() / investors)
    assert found["auc"] == pytest.approx(np.mean([*map(roc_auc_score, real, scores, strict=True)]))
    assert found["ndcg_at_10"] == pytest.approx(ndcg_score(real, scores, k=10))
    assert found["mrr"] == pytest.approx((real / ranks).max(axis=1).mean())


def test_constant_scores_are_chance(split):
    outcome = place(np.ones(split.pairs.shape), split)
    found, candidates = estimates(outcome, split), split.pairs.shape[1]
    assert found["auc"].value == pytest.approx(0.5)
    assert found["recall_at_10"].value == pytest.approx(10 / candidates)
    assert coverage(outcome, split) == 10 / candidates


def test_intervals_hold_their_figure_and_differences_are_paired(split):
    one, other = (estimates(replay(m, split), split)["rs"] for m in ("probs-cit", "probs-cit-w"))
    assert one.interval[0] < one.value < one.interval[1]
    assert (one - one).interval == (0, 0)
    assert np.ptp((one - other).interval) < np.ptp(one.interval)


def test_popularity_is_the_most_biased_and_bpr_beats_chance(split):
    popular, bpr = replay("popularity", split), replay("bpr-mf", split)
    assert popularity_bias(popular, split) > max(popularity_bias(bpr, split), 1)
    assert estimates(bpr, split)["auc"].value > 0.55


@pytest.mark.parametrize("process", PAPER_BEST)
@pytest.mark.parametrize("representation", PAPER_BEST["probs"])
def test_the_sweep_equals_each_point_on_its_own(split, process, representation):
    grid = sweep(split, process, representation)
    for reach, step in [(1, 10), (2, 0), (3, 50), (4, 41), (7, 25)]:
        model = f"{process}-{representation}:reach={reach},lambda={LAMBDAS[step]}"
        rs = replay(model, split).ranks.mean() / split.pairs.shape[1]
        assert grid[reach - 1, step] == pytest.approx(rs, abs=5e-4)


def test_domain_preference_on_a_worked_example():
    tags = {"p": "x", "q": "x|y", "r": "y", "s": "z", "t": "w"}
    portfolio = [("Alder", company, own, None) for company, own in tags.items()]
    favourite, group = domain_preference(events_of([*portfolio, ("Birch", "u", "y|z", None)]))
    assert (favourite.tolist(), group.tolist()) == ([0.4], [0.6])
