"""Training on a split's past, and ranking its targets."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import tee
from statistics import median

import numpy as np

from firstcheck_index.arrays import Floats, best, row_of
from firstcheck_index.engine.ranking import rankings_of
from firstcheck_index.engine.scores.top import placements
from firstcheck_index.evaluation.bpr import bpr_scores
from firstcheck_index.evaluation.metrics import RECALL_AT, TOP, Outcome
from firstcheck_index.evaluation.shares import ShareCheck
from firstcheck_index.models.registry import EVALUATED_ONLY, parse_model
from firstcheck_index.models.trained import Trained
from firstcheck_index.progress import Progress, silent
from firstcheck_index.queries.split import Split
from firstcheck_index.queries.startup import resolve


def model_name(text: str) -> str:
    """The fixed spelling of any model that can be evaluated."""
    return EVALUATED_ONLY if text.strip().lower() == EVALUATED_ONLY else parse_model(text).name


def replay(model: str, split: Split, progress: Progress = silent) -> Outcome:
    progress(f"Training {model}", 0, 1)
    if model_name(model) == EVALUATED_ONLY:
        return place(bpr_scores(split.train, split.targets), split, progress, model)
    trained = Trained(parse_model(model), split.train)
    rankings = rankings_of(trained, split.targets, split.read_pitch)
    if not trained.layout.blended:
        return place((own.scores() for _, own in rankings), split, progress, model, trained.notes)
    (timed, again), check = tee(rankings), ShareCheck(split, RECALL_AT)
    scores = (own.scores() for _, own in timed)
    outcome = place(scores, split, progress, model, trained.notes, lambda: check.add(*next(again)))
    return replace(outcome, shares=check.figures())


def replay_without_each(model: str, split: Split, progress: Progress) -> dict[str, Outcome]:
    """The model again for each of its attributes, trained as if the data lacked that one."""
    outcomes = {}
    for name in parse_model(model).layout(split.train).attributes:
        outcome = replay(model, replace(split, train=split.train.without(name)), progress)
        outcomes[f"{model} without {name}"] = replace(outcome, notes=(), left_out=name)
    return outcomes


def place(
    scores: Iterable[Floats],
    split: Split,
    progress: Progress = silent,
    model: str = "",
    notes: tuple[str, ...] = (),
    after_each: Callable[[], object] = lambda: None,
) -> Outcome:
    """Find each target's real investors in its scores. `after_each` is not timed."""
    above, tied, recommended, seconds = [], [], [], []
    started = time.perf_counter()
    for at, (startup, own) in enumerate(zip(split.targets, scores, strict=True)):
        committed = resolve(split.train, startup).committed if startup.committed else []
        winners = best(own, TOP + len(committed)).tolist()
        recommended += [investor for investor in winners if investor not in committed][:TOP]
        seconds.append(time.perf_counter() - started)
        higher, same = placements(own, row_of(split.pairs, at), committed)
        above += higher
        tied += same
        after_each()
        progress(f"Replaying {model}", at + 1, len(split.targets))
        started = time.perf_counter()
    return Outcome(np.array(above), np.array(tied), np.array(recommended), median(seconds), notes)
