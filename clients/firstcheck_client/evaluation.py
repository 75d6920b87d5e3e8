"""An evaluation as people read it: a verdict, a short table, and data frames."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from firstcheck.v1 import evaluation_pb2 as pb
from firstcheck_client.tables.frames import Frame, FrameKind, frame_of

HEADLINES = {"recall_at_10": "Recall@10 (95%)", "rs": "RS (95%)"}
"""The measures that every table leads with, and their headers."""
_WITH_INTERVALS = (*HEADLINES, "auc", "ndcg_at_10", "mrr")


class Evaluation:
    """What `evaluate` measured. It has every field of its `message`."""

    def __init__(self, message: pb.Evaluation, frames: FrameKind) -> None:
        self.message = message
        self.verdict, self.splits = message.verdict, message.splits
        self._frames = frames

    def figures(self) -> Frame:
        """A row for each cutoff and model. An interval's ends are as in `rs_low` and `rs_high`."""
        rows = []
        for split in self.splits:
            for model in split.models:
                row: dict[str, object] = {"cutoff": split.cutoff, "model": model.model}
                for name in _WITH_INTERVALS:
                    found = model.intervals[name]
                    row |= {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
                row |= {"coverage": model.coverage, "popularity_bias": model.popularity_bias}
                rows.append(row | {"startups": split.targets, "candidates": split.candidates})
        return frame_of({name: [row[name] for row in rows] for name in rows[0]}, self._frames)

    def ranks(self) -> Frame:
        """A row for each cutoff, model, startup and real investor, with that investor's rank."""
        if not self.splits[0].ranked_pairs:
            raise ValueError("this evaluation has no ranks, since with_ranks was False")
        columns: dict[str, list[object]] = {}
        for split in self.splits:
            pairs = split.ranked_pairs
            names = {
                "startup": [pair.company for pair in pairs],
                "startup_id": [pair.company_id for pair in pairs],
                "investor": [pair.investor for pair in pairs],
                "investor_id": [pair.investor_id for pair in pairs],
            }
            for model in split.models:
                run = {"cutoff": [split.cutoff] * len(pairs), "model": [model.model] * len(pairs)}
                for name, cells in {**run, **names, "rank": model.ranks}.items():
                    columns.setdefault(name, []).extend(cells)
        return frame_of(columns, self._frames)

    def _table(self) -> list[list[str]]:
        rows = [
            [model.name, *headline_texts(model.intervals)] for model in self.message.overall.models
        ]
        return [["Model", *HEADLINES.values()], *rows]

    def __repr__(self) -> str:
        rows = self._table()
        name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = [
            "  ".join([name.ljust(name_width), *map(str.rjust, figures, widths, strict=True)])
            for name, *figures in rows
        ]
        return "\n".join([self.verdict, *self.message.findings, "", *lines])

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: Iterable[str]) -> str:
            return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

        header, *rows = self._table()
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        sentences = tagged("p", [self.verdict, *self.message.findings])
        return f"{sentences}<table><tr>{tagged('th', header)}</tr>{body}</table>"

    def __getattr__(self, name: str) -> Any:
        return getattr(self.message, name)

    def __dir__(self) -> list[str]:
        return [*{*super().__dir__(), *self.message.DESCRIPTOR.fields_by_name}]

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.message, self._frames)


def figure_text(measure: str, value: float, sign: str = "") -> str:
    """Shares are percentages, and other measures have three decimals."""
    return format(value, sign + (".1%" if measure in ("recall_at_10", "coverage") else ".3f"))


def range_text(measure: str, found: pb.Interval, sign: str = "") -> str:
    return " to ".join(figure_text(measure, end, sign) for end in (found.low, found.high))


def headline_texts(intervals: Mapping[str, pb.Interval], sign: str = "") -> list[str]:
    """Each of the `HEADLINES`, with its interval."""
    found = {name: intervals[name] for name in HEADLINES}
    return [
        f"{figure_text(name, own.value, sign)} ({range_text(name, own, sign)})"
        for name, own in found.items()
    ]
