"""An evaluation's figures, as people read them."""

from collections.abc import Mapping

from firstcheck.v1 import evaluation_pb2 as pb

HEADLINES = {"recall_at_10": "Recall@10 (95%)", "rs": "RS (95%)"}
"""The measures that every table leads with, and their headers."""


def figure_text(measure: str, value: float, sign: str = "") -> str:
    """Shares are percentages, and other measures have three decimals."""
    return format(value, sign + (".1%" if measure in ("recall_at_10", "coverage") else ".3f"))


def range_text(measure: str, found: pb.Interval, sign: str = "") -> str:
    return " to ".join(figure_text(measure, end, sign) for end in (found.low, found.high))


def headline_texts(intervals: Mapping[str, pb.Interval], sign: str = "") -> list[str]:
    """Each of the `HEADLINES`, with its interval."""
    return [
        f"{figure_text(it, intervals[it].value, sign)} ({range_text(it, intervals[it], sign)})"
        for it in HEADLINES
    ]
