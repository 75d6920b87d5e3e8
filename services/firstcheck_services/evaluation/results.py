"""From where each model placed the real investors to the messages of an Evaluation."""

from collections.abc import Iterator, Mapping, Sequence

from firstcheck.v1 import evaluation_pb2 as pb
from firstcheck_index.arrays import row_of
from firstcheck_index.data.days import day_text
from firstcheck_index.evaluation import metrics
from firstcheck_index.evaluation.metrics import Estimate, Outcome, Ratios
from firstcheck_index.queries.split import Split
from firstcheck_services.evaluation.verdict import findings, verdict

Estimates = Mapping[str, Estimate]


class Results:
    """Gathers the splits one by one, so that their training events need not all be kept."""

    def __init__(self, request: pb.EvaluateRequest) -> None:
        self._request = request
        self._splits: list[pb.SplitResult] = []
        self._companies: list[str] = []
        self._ratios: dict[str, list[Ratios]] = {}

    def add(self, split: Split, outcomes: Mapping[str, Outcome]) -> None:
        """Take how each model, by its name, ranked one split."""
        result = _split_result(split, outcomes)
        if self._request.with_ranks:
            result.ranked_pairs.extend(_pairs(split))
            for model in result.models:
                model.ranks.extend(outcomes[model.model].ranks.tolist())
        self._splits.append(result)
        self._companies += split.companies.ids
        for name, outcome in outcomes.items():
            self._ratios.setdefault(name, []).append(metrics.ratios(outcome, split))

    def evaluation(
        self, data: pb.DataProfile, sweeps: Sequence[pb.SweepResult] = ()
    ) -> pb.Evaluation:
        """All the splits, with their figures pooled and put into words."""
        evaluation = pb.Evaluation(
            data=data,
            scenario=self._request.scenario,
            splits=self._splits,
            sweeps=sweeps,
            overall=self._overall(),
        )
        evaluation.verdict = verdict(evaluation)
        evaluation.findings.extend(findings(evaluation))
        return evaluation

    def _overall(self) -> pb.Overall:
        # An attribute that an earlier split lacks was not left out there, and cannot be pooled.
        models = [
            model
            for model in self._splits[0].models
            if len(self._ratios[model.model]) == len(self._splits)
        ]
        pooled = {
            model.model: metrics.pooled_estimates(self._ratios[model.model], self._companies)
            for model in models
        }
        ranked = sorted(
            (model.model for model in models if not model.left_out),
            key=lambda name: (-pooled[name]["recall_at_10"].value, pooled[name]["rs"].value),
        )
        whole = pooled[models[0].model]
        return pb.Overall(
            targets=len(set(self._companies)),
            models=[pb.Figures(name=name, intervals=_intervals(pooled[name])) for name in ranked],
            differences=_differences({name: pooled[name] for name in ranked}),
            shares=_pooled_shares(self._splits),
            attribute_gains=[
                pb.Figures(name=model.left_out, intervals=_gaps(whole, pooled[model.model]))
                for model in models
                if model.left_out
            ],
        )


def _pooled_shares(splits: Sequence[pb.SplitResult]) -> pb.ShareCheck | None:
    """Those of the first model that has shares, over all pairs."""
    checks = [
        next((model.shares for model in split.models if model.HasField("shares")), None)
        for split in splits
    ]
    found = [(check, split.pairs) for check, split in zip(checks, splits, strict=True) if check]
    if not found:
        return None
    pooled, pairs = pb.ShareCheck(), sum(own for _, own in found)
    pooled.picks = sum(check.picks for check, _ in found)
    for check, own in found:
        for size in metrics.RECALL_AT:
            pooled.expected_recall_at[size] += check.expected_recall_at[size] * own / pairs
            pooled.real_recall_at[size] += check.real_recall_at[size] * own / pairs
        pooled.picks_by_share += check.picks_by_share * check.picks / pooled.picks
        pooled.picks_by_sector += check.picks_by_sector * check.picks / pooled.picks
    return pooled


def _split_result(split: Split, outcomes: Mapping[str, Outcome]) -> pb.SplitResult:
    figures = {model: metrics.estimates(outcome, split) for model, outcome in outcomes.items()}
    result = pb.SplitResult(
        cutoff=day_text(split.cutoff),
        candidates=len(split.train.investors),
        targets=len(split.targets),
        pairs=split.pairs.nnz,
        unreachable_pairs=split.unreachable_pairs,
        differences=_differences(figures),
    )
    if split.hidden:
        guessing = result.tag_guessing
        guessing.by_pitch, guessing.by_commonest = metrics.tag_guessing(split)
    for model, outcome in outcomes.items():
        recall_at = {k: float(outcome.hits(k).mean()) for k in metrics.RECALL_AT}
        shares = outcome.shares
        result.models.add(
            model=model,
            **{name: estimate.value for name, estimate in figures[model].items()},
            recall_at=recall_at,
            coverage=metrics.coverage(outcome, split),
            popularity_bias=metrics.popularity_bias(outcome, split),
            ms_per_startup=1000 * outcome.seconds,
            intervals=_intervals(figures[model]),
            notes=outcome.notes,
            left_out=outcome.left_out,
            shares=pb.ShareCheck(**shares._asdict(), real_recall_at=recall_at) if shares else None,
        )
    return result


def _pairs(split: Split) -> Iterator[pb.Pair]:
    companies, investors = split.companies, split.train.investors
    for target in range(len(companies)):
        for investor in row_of(split.pairs, target).tolist():
            yield pb.Pair(
                company=companies[target],
                company_id=companies.ids[target],
                investor=investors[investor],
                investor_id=investors.ids[investor],
            )


def _differences(figures: Mapping[str, Estimates]) -> list[pb.Difference]:
    first, *others = figures
    return [
        pb.Difference(model=first, baseline=other, intervals=_gaps(figures[first], figures[other]))
        for other in others
    ]


def _gaps(own: Estimates, other: Estimates) -> dict[str, pb.Interval]:
    return _intervals({name: own[name] - other[name] for name in own})


def _intervals(estimates: Estimates) -> dict[str, pb.Interval]:
    return {
        name: pb.Interval(value=found.value, low=found.interval[0], high=found.interval[1])
        for name, found in estimates.items()
    }
