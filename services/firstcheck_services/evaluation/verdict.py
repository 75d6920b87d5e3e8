"""What an evaluation's figures come to, in sentences for someone who has to choose a model."""

from collections.abc import Iterator, Sequence

from firstcheck.v1 import evaluation_pb2 as pb
from firstcheck_index.wording import counted, listed

ENOUGH_STARTUPS = 30
"""Resampling fewer gives intervals that are too narrow, so no lead is called clear."""
_OPENINGS: dict[int, str] = {
    pb.SCENARIO_UNSPECIFIED: "On {}",
    pb.SCENARIO_TAGS_ONLY: "On {}, each giving only its tags",
    pb.SCENARIO_ONE_TAG: "On {}, each giving only its rarest tag",
    pb.SCENARIO_PITCH_ONLY: "On {}, each giving a pitch in place of its tags",
    pb.SCENARIO_EARLY_STAGE: "On {}, each at series A or earlier",
    pb.SCENARIO_FILLING_ROUND: "On {}, each naming one investor who has said yes",
}


def verdict(evaluation: pb.Evaluation) -> str:
    """One sentence: which model is best, by how much, and whether the data is enough to tell."""
    count, splits = evaluation.overall.targets, len(evaluation.splits)
    startups = "only " * (count < ENOUGH_STARTUPS) + counted(count, "new startup")
    if splits > 1:
        startups += f" from {splits} splits"
    return f"{_OPENINGS[evaluation.scenario].format(startups)}, {_judgement(evaluation.overall)}."


def _judgement(overall: pb.Overall) -> str:
    leader, *others = overall.models
    held = f"top ten holds {_recall(leader)} of the real investors"
    if not others:
        return f"{leader.name}'s {held}, and no other model was tried"

    def lead_over(rival: pb.Figures) -> str:
        return f"{held}, against {_recall(rival)} for {rival.name}"

    rivals = list(zip(others, overall.differences, strict=True))
    if overall.targets < ENOUGH_STARTUPS:
        return (
            "there is too little to tell which model is best:"
            f" {leader.name}'s {lead_over(others[0])}"
        )
    if deeper := [rival for rival, gap in rivals if gap.intervals["rs"].low > 0]:
        rival = min(deeper, key=lambda tried: tried.intervals["rs"].value)
        return (
            f"no model is best in every way: {leader.name}'s {lead_over(rival)}, but"
            f" {rival.name} clearly ranks them higher on average {_rs_lead(rival, leader)}"
        )
    close = [(rival, gap) for rival, gap in rivals if gap.intervals["recall_at_10"].low <= 0]
    if not close:
        return f"{leader.name} is clearly best: its {lead_over(others[0])}"
    if level := [rival for rival, gap in close if gap.intervals["rs"].high >= 0]:
        return (
            f"no model is clearly best: {leader.name}'s {lead_over(level[0])}, a gap that could"
            " be chance"
        )
    rival = close[0][0]
    return (
        f"{leader.name} is probably best: its {lead_over(rival)}, a gap that could be chance, but"
        f" it clearly ranks them higher on average {_rs_lead(leader, rival)}"
    )


def _recall(model: pb.Figures) -> str:
    return f"{model.intervals['recall_at_10'].value:.1%}"


def _rs_lead(model: pb.Figures, rival: pb.Figures) -> str:
    own, other = (figures.intervals["rs"].value for figures in (model, rival))
    return f"(RS {own:.3f} against {other:.3f}, where lower is better)"


def findings(evaluation: pb.Evaluation) -> Iterator[str]:
    """What qualifies the verdict, and the answers to whatever else was asked."""
    overall, splits = evaluation.overall, evaluation.splits
    if overall.targets < ENOUGH_STARTUPS:
        yield (
            f"A comparison needs at least {ENOUGH_STARTUPS} startups. Rolling splits or a larger"
            " test fraction will test more of them."
        )
    elif overall.attribute_gains:
        yield from _attributes(splits[0].models[0].model, overall.attribute_gains)
    if overall.HasField("shares") and overall.targets >= ENOUGH_STARTUPS:
        yield from _shares(overall.shares)
    if splits[0].HasField("tag_guessing"):
        yield _guessing(splits)
    # These scenarios drop some startups, whose unreachable pairs are still in the count.
    if evaluation.scenario in (pb.SCENARIO_UNSPECIFIED, pb.SCENARIO_TAGS_ONLY, pb.SCENARIO_ONE_TAG):
        yield from _unreachable(splits)
    if evaluation.sweeps:
        yield sweep_finding(evaluation)


def _attributes(model: str, gains: Sequence[pb.Figures]) -> Iterator[str]:
    groups: dict[str, list[str]] = {
        "gains from": [],
        "does better without": [],
        "shows no clear gain from": [],
    }
    for gain in gains:
        recall, rs = gain.intervals["recall_at_10"], gain.intervals["rs"]
        helps, harms = recall.low > 0 or rs.high < 0, recall.high < 0 or rs.low > 0
        if helps == harms:
            groups["shows no clear gain from"].append(gain.name)
        else:
            groups["gains from" if helps else "does better without"].append(gain.name)
    said = [
        f"{effect} {listed(names, most=len(names))}" for effect, names in groups.items() if names
    ]
    yield f"With each attribute left out in turn, {model} {'; it '.join(said)}."


def _shares(check: pb.ShareCheck) -> Iterator[str]:
    expected, real = check.expected_recall_at, check.real_recall_at
    yield (
        f"By its shares, blend expected {expected[10]:.1%} of the real investors in its top 10 and"
        f" {expected[50]:.1%} in its top 50. There were {real[10]:.1%} and {real[50]:.1%}."
    )
    yield (
        "When shares rank the startups for one investor, its real picks come"
        f" {check.picks_by_share:.0%} of the way down on average, against"
        f" {check.picks_by_sector:.0%} by sector overlap alone."
    )


def _guessing(splits: Sequence[pb.SplitResult]) -> str:
    targets = sum(split.targets for split in splits)
    by_pitch = sum(split.targets * split.tag_guessing.by_pitch for split in splits) / targets
    by_commonest = (
        sum(split.targets * split.tag_guessing.by_commonest for split in splits) / targets
    )
    return (
        f"A pitch's best tag is right for {by_pitch:.0%} of the startups, and the commonest tag"
        f" for {by_commonest:.0%}."
    )


def _unreachable(splits: Sequence[pb.SplitResult]) -> Iterator[str]:
    if unreachable := sum(split.unreachable_pairs for split in splits):
        share = unreachable / (unreachable + sum(split.pairs for split in splits))
        yield (
            f"Of the new startups' investors, {share:.0%} had no earlier deal. No model can name"
            " them, and the figures leave them out."
        )


def sweep_finding(evaluation: pb.Evaluation) -> str:
    """Whether tuning the paper's models gives one that is worth building."""
    split = evaluation.splits[0]
    tuned = min((sweep.chosen for sweep in evaluation.sweeps), key=lambda point: point.inner_rs)
    best = min((model for model in split.models if not model.left_out), key=lambda tried: tried.rs)
    if split.targets < ENOUGH_STARTUPS:
        advice = "but so few startups cannot tell them apart"
    elif tuned.rs < best.rs:
        advice = "so evaluate the two side by side before you build it"
    else:
        advice = "so this gives no reason to build it"
    return (
        f"Tuning the paper's models picks {tuned.model}, whose RS before the cutoff was the"
        f" lowest, and so the best: {tuned.inner_rs:.3f}. From {split.cutoff} on, its RS is"
        f" {tuned.rs:.3f} against {best.rs:.3f} for {best.model}, {advice}."
    )
