"""An evaluation as tables, or as JSON."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from firstcheck_cli.output import as_dict, note, print_table, say

if TYPE_CHECKING:
    from firstcheck.v1.evaluation_pb2 import Evaluation, Interval, SplitResult


def evaluation_json(evaluation: Evaluation) -> dict[str, Any]:
    """The first split's keys stand at the top, and `splits` has every split."""
    fields = as_dict(evaluation)
    for split in fields["splits"]:
        split["models"] = {model.pop("model"): model for model in split["models"]}
    return {**fields["splits"][0], **fields}


def print_evaluation(evaluation: Evaluation) -> None:
    """The verdict, each split's figures, and then the comparisons over all of them."""
    for sentence in (evaluation.verdict, *evaluation.findings):
        say(sentence)
    for split in evaluation.splits:
        say()
        _print_split(split)
    overall, first = evaluation.overall, evaluation.splits[0].models[0].model
    if len(evaluation.splits) > 1:
        _print_headlines(
            "Over all splits", {model.name: model.intervals for model in overall.models}
        )
    gaps = {model.baseline: model.intervals for model in overall.differences}
    _print_headlines(f"{overall.models[0].name} minus", gaps, "+")
    gains = {attribute.name: attribute.intervals for attribute in overall.attribute_gains}
    _print_headlines(f"Added to {first} by", gains, "+")
    say()
    say("Recall@10 is the share of the real investors who are in the top ten: higher is better.")
    say("RS is the real investors' mean rank over the number of candidates: lower is better.")


def _print_split(split: SplitResult) -> None:
    from firstcheck_client.evaluation import HEADLINES, figure_text, headline_texts

    others = {"auc": "AUC", "ndcg_at_10": "NDCG@10", "mrr": "MRR", "coverage": "Coverage"}
    rows = [
        (
            found.model,
            *headline_texts(found.intervals),
            *(figure_text(name, getattr(found, name)) for name in others),
        )
        for found in split.models
        if not found.left_out
    ]
    _print_counts(split)
    print_table(("Model", *(f">{title}" for title in (HEADLINES | others).values())), rows)
    for text in dict.fromkeys(text for found in split.models for text in found.notes):
        note(text)


def _print_headlines(
    title: str, intervals: Mapping[str, Mapping[str, Interval]], sign: str = ""
) -> None:
    from firstcheck_client.evaluation import HEADLINES, headline_texts

    if intervals:
        say()
        rows = [(name, *headline_texts(own, sign)) for name, own in intervals.items()]
        print_table((title, *(f">{header}" for header in HEADLINES.values())), rows)


def print_sweeps(evaluation: Evaluation) -> None:
    from firstcheck_services.evaluation.verdict import sweep_finding

    _print_counts(evaluation.splits[0])
    rows = [
        (
            found.chosen.model,
            f"{found.chosen.inner_rs:.4f}",
            f"{found.chosen.rs:.4f}",
            f"reach={found.optimistic.reach},lambda={found.optimistic.lambda_value:g}",
            f"{found.optimistic.rs:.4f}",
        )
        for found in sorted(evaluation.sweeps, key=lambda sweep: sweep.chosen.inner_rs)
    ]
    fair = ("Chosen inside training", ">RS there", ">RS")
    print_table((*fair, "Chosen on the test set", ">Optimistic RS"), rows)
    say()
    say(sweep_finding(evaluation))


def _print_counts(split: SplitResult) -> None:
    say(
        f"Cutoff {split.cutoff}: {split.targets:,} targets, {split.pairs:,} pairs,"
        f" {split.unreachable_pairs:,} unreachable pairs, {split.candidates:,} candidates"
    )
