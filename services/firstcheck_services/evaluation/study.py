"""From an EvaluateRequest to an Evaluation, wherever the events and the rankings come from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from firstcheck.v1 import evaluation_pb2 as pb
from firstcheck_index.arrays import Floats
from firstcheck_index.data.days import parse_date, to_day
from firstcheck_index.data.events import Events
from firstcheck_index.data.origin import Origin
from firstcheck_index.errors import BadInput
from firstcheck_index.evaluation import scenarios
from firstcheck_index.evaluation.replay import model_name, place, replay, replay_without_each
from firstcheck_index.evaluation.sweep import LAMBDAS, sweep
from firstcheck_index.models.diffusion import PAPER_BEST
from firstcheck_index.models.registry import DEFAULT_MODEL, EVALUATED_ONLY, SERVED_NAMES
from firstcheck_index.progress import Progress
from firstcheck_index.queries.split import TEST_FRACTION, Split, cutoff_day, split_at
from firstcheck_index.semantics.building import Embedder
from firstcheck_index.semantics.reader import Pitches
from firstcheck_services.evaluation.profile import profile
from firstcheck_services.evaluation.results import Results

ALL = "all"
DEFAULT_MODELS = ("blend", "probs-cit-w")
MAX_MODELS = 32
MAX_SPLITS = 24
_SCENARIOS: dict[int, Callable[[Split], Split]] = {
    pb.SCENARIO_UNSPECIFIED: lambda split: split,
    pb.SCENARIO_TAGS_ONLY: scenarios.tags_only,
    pb.SCENARIO_ONE_TAG: scenarios.one_tag,
    pb.SCENARIO_PITCH_ONLY: scenarios.pitch_only,
    pb.SCENARIO_EARLY_STAGE: scenarios.early_stage,
    pb.SCENARIO_FILLING_ROUND: scenarios.filling_round,
}


def study(
    events: Events,
    origin: Origin,
    request: pb.EvaluateRequest,
    progress: Progress,
    embedder: Embedder,
    own_models: Mapping[str, Callable[[Split], Iterable[Floats]]] = {},
) -> pb.Evaluation:
    """Train each model on each split's past, and measure it beside popularity.

    Each of `own_models` gives the scores of a split's targets, and is measured in the same way.
    """
    has_bpr = bool(find_spec("implicit"))
    every = [*SERVED_NAMES, EVALUATED_ONLY] if has_bpr else SERVED_NAMES
    models = expanded(request.models or DEFAULT_MODELS, every)
    if len(models) > MAX_MODELS:
        raise BadInput(f"too many models: {len(models):,}, and the limit is {MAX_MODELS}")
    if "popularity" not in [model_name(model) for model in models]:
        models.append("popularity")
    if taken := own_models.keys() & {*models, *every}:
        raise BadInput(f"{min(taken)} is one of firstcheck's models; give yours another name")
    if request.sweep and request.scenario == pb.SCENARIO_FILLING_ROUND:
        raise BadInput("the paper's models ignore committed investors; sweep another scenario")

    results = Results(request)
    sweeps: list[pb.SweepResult] = []
    for split in splits_of(events, request):
        if request.sweep and not sweeps:
            inner = split_at(split.train, cutoff_day(split.train))
            sweeps += _sweeps(split, _SCENARIOS[request.scenario](inner), progress)
        if DEFAULT_MODEL in map(model_name, models):
            split = replace(split, read_pitch=Pitches(split.train, embedder, progress).read)
        outcomes = {model: replay(model, split, progress) for model in models}
        for name, scores in own_models.items():
            outcomes[name] = place(scores(split), split, progress, name)
        if request.each_attribute:
            outcomes |= replay_without_each(models[0], split, progress)
        results.add(split, outcomes)
    evaluation = results.evaluation(profile(events, origin), sweeps)
    if ALL in request.models and not has_bpr:
        evaluation.findings.append(f"{EVALUATED_ONLY} is left out: it needs the bpr extra.")
    return evaluation


def expanded(models: Sequence[str], every: Sequence[str]) -> list[str]:
    """The distinct models that were asked for. "all" adds `every` one after those named."""
    named = [model for model in models if model != ALL]
    return list(dict.fromkeys([*named, *(every if ALL in models else ())]))


def splits_of(events: Events, request: pb.EvaluateRequest) -> Iterator[Split]:
    """A rolling split tests on the end of the previous one's training period."""
    rolling = request.rolling or 1
    starts: list[float | str] = [*request.test_fractions, *request.cutoffs] or [TEST_FRACTION]
    if not 1 <= len(starts) * rolling <= MAX_SPLITS:
        raise BadInput(f"ask for 1 to {MAX_SPLITS} splits, not {len(starts) * rolling:,}")
    if request.scenario not in _SCENARIOS:
        raise BadInput(f"unknown scenario {request.scenario}")
    cutoff_day(events)  # Refuses data without dates.
    cutoffs = [
        to_day(parse_date(start, "a cutoff"))
        if isinstance(start, str)
        else cutoff_day(events, start)
        for start in starts
    ]
    for start, cutoff in zip(starts, cutoffs, strict=True):
        split = split_at(events, cutoff)
        fraction = 1 - len(split.train) / events.dated.sum() if isinstance(start, str) else start
        for remaining in reversed(range(rolling)):
            yield _SCENARIOS[request.scenario](split)
            if remaining:
                split = split_at(split.train, cutoff_day(split.train, fraction))


def _sweeps(split: Split, inner: Split, progress: Progress) -> Iterator[pb.SweepResult]:
    for process, representations in PAPER_BEST.items():
        for representation in representations:
            result = pb.SweepResult(name=f"{process}-{representation}")
            tested = sweep(split, process, representation, progress)
            validated = sweep(inner, process, representation, progress)
            for point, chooser in ((result.optimistic, tested), (result.chosen, validated)):
                reach, step = np.unravel_index(chooser.argmin(), chooser.shape)
                point.reach, point.lambda_value = int(reach) + 1, LAMBDAS[step]
                point.model = f"{result.name}:reach={point.reach},lambda={point.lambda_value:g}"
                point.rs, point.inner_rs = tested[reach, step], validated[reach, step]
            for reach_at, curve in enumerate(tested.tolist(), start=1):
                result.curves.add(reach=reach_at, rs=curve)
            yield result
