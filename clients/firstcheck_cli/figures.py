"""An evaluation as tables, or as JSON."""

from typing import TYPE_CHECKING, Any

from firstcheck_cli.output import as_dict, note, print_table, say

if TYPE_CHECKING:
    from firstcheck.v1.evaluation_pb2 import Evaluation, Interval, SplitResult


def evaluation_json(evaluation: "Evaluation") -> dict[str, Any]:
    """The first split's keys stand at the top, and `splits` has every split."""
    fields = as_dict(evaluation)
    for split in fields["splits"]:
        split["models"] = {model.pop("model"): model for model in split["models"]}
    return {**fields["splits"][0], **fields}


def print_evaluation(evaluation: "Evaluation") -> None:
    for split in evaluation.splits:
        _print_counts(split)
        header = ("Model", ">RS (95%)", ">AUC", ">Recall@10 (95%)", ">NDCG@10", ">MRR", ">Coverage")
        rows = [
            (
                found.model,
                _with_range(found.intervals["rs"], ""),
                f"{found.auc:.4f}",
                _with_range(found.intervals["recall_at_10"], ""),
                f"{found.ndcg_at_10:.4f}",
                f"{found.mrr:.4f}",
                f"{found.coverage:.1%}",
            )
            for found in split.models
        ]
        print_table(header, rows)
        say()
        if split.differences:
            gaps = [
                (
                    gap.baseline,
                    *(_with_range(gap.intervals[n], "+") for n in ("rs", "recall_at_10")),
                )
                for gap in split.differences
            ]
            print_table((f"{split.models[0].model} minus", ">RS (95%)", ">Recall@10 (95%)"), gaps)
            say()
        if split.HasField("tag_guessing"):
            say(
                f"A pitch's best tag is right for {split.tag_guessing.by_pitch:.0%} of the targets,"
                f" and the commonest tag for {split.tag_guessing.by_commonest:.0%}."
            )
        for text in dict.fromkeys(text for found in split.models for text in found.notes):
            note(text)
    say("RS is the real investors' mean rank over the number of candidates: lower is better.")


def print_sweeps(evaluation: "Evaluation") -> None:
    _print_counts(evaluation.splits[0])
    rows = [
        (
            found.chosen.model,
            f"{found.chosen.rs:.4f}",
            f"reach={found.optimistic.reach},lambda={found.optimistic.lambda_value:g}",
            f"{found.optimistic.rs:.4f}",
        )
        for found in evaluation.sweeps
    ]
    print_table(("Chosen inside training", ">RS", "Chosen on the test set", ">Optimistic RS"), rows)
    say()
    winner = min(evaluation.sweeps, key=lambda found: found.chosen.inner_rs)
    say(f"The best inside training, to build with: --model {winner.chosen.model}")


def _print_counts(split: "SplitResult") -> None:
    say(
        f"Cutoff {split.cutoff}: {split.targets:,} targets, {split.pairs:,} pairs,"
        f" {split.unreachable_pairs:,} unreachable pairs, {split.candidates:,} candidates"
    )


def _with_range(found: "Interval", sign: str) -> str:
    return f"{found.value:{sign}.4f} ({found.low:{sign}.3f} to {found.high:{sign}.3f})"
