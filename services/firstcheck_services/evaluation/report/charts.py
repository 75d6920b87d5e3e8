"""The report's charts, as SVG panels that are each narrow enough to read on a phone."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from firstcheck.v1.evaluation_pb2 import DataProfile, Evaluation, SweepResult

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "firstcheck",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,
}
_OURS, _SHUFFLED = "#0b6e5f", "#b4bcc2"
_CURVES = 5
"""More models than this, and popularity, cannot be told apart in one chart."""
_WIDTH, _HEIGHT, _LEGEND_LINE = 4.2, 2.9, 0.21
"""In inches."""


def charts(evaluation: Evaluation) -> dict[str, list[str]]:
    """The panels of each chart that the evaluation has figures for, by the chart's name."""
    data, sweeps = evaluation.data, evaluation.sweeps
    figures = {"recall": _recall(evaluation), "degrees": _degrees(data)}
    if sweeps:
        figures |= {"lambda": _sweep(sweeps, "λ"), "reach": _sweep(sweeps, "reach")}
    if data.HasField("favourite_tag_share"):
        figures["preference"] = _preference(data)
    with rc_context(_STYLE):  # type: ignore[arg-type]
        return {name: [*map(_svg, panels)] for name, panels in figures.items()}


def _svg(figure: Figure) -> str:
    """The legend goes below the axes, in room of its own, where it can cover nothing."""
    _, labels = figure.axes[0].get_legend_handles_labels()
    figure.set_size_inches(_WIDTH, _HEIGHT + _LEGEND_LINE * len(labels))
    figure.legend(loc="outside lower left")
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
    )
    return text.getvalue()[text.getvalue().index("<svg") :]


def _recall(evaluation: Evaluation) -> Iterator[Figure]:
    axes = (figure := Figure(layout="constrained")).add_subplot()
    models = {model.model: model for model in evaluation.splits[0].models}
    for place, name in enumerate(model.name for model in evaluation.overall.models):
        if place < _CURVES or name == "popularity":
            ks, recalls = zip(*sorted(models[name].recall_at.items()), strict=True)
            axes.plot(ks, recalls, marker=".", label=name)
    axes.set(xscale="log", xlabel="Names in the list", ylabel="Real investors found")
    axes.set_xticks(ks, [str(k) for k in ks])
    axes.yaxis.set_major_formatter("{x:.0%}")
    yield figure


def _sweep(sweeps: Sequence[SweepResult], against: str) -> Iterator[Figure]:
    for process in ("probs", "heats"):
        axes = (figure := Figure(layout="constrained")).add_subplot()
        for found in (sweep for sweep in sweeps if sweep.name.startswith(process)):
            grid = np.array([curve.rs for curve in found.curves])
            lambdas, best = np.linspace(0, 1, grid.shape[1]), found.optimistic
            if against == "λ":
                label = f"{found.name}, reach {best.reach}"
                axes.plot(lambdas[1:-1], grid[best.reach - 1, 1:-1], label=label)
            else:
                curve = grid[:, np.abs(lambdas - best.lambda_value).argmin()]
                label = f"{found.name}, λ = {best.lambda_value:g}"
                axes.plot(range(1, len(curve) + 1), curve, marker=".", label=label)
        axes.set(xlabel=against, ylabel="RS (lower is better)")
        yield figure


def _degrees(data: DataProfile) -> Iterator[Figure]:
    axes = (figure := Figure(layout="constrained")).add_subplot()
    tallies = {
        "Companies per investor": data.investor_degrees,
        "Investors per company": data.company_degrees,
        "Companies per tag": data.tag_degrees,
    }
    for label, tally in tallies.items():
        if degrees := sorted(tally, reverse=True):
            at_least = np.cumsum([tally[degree] for degree in degrees])
            axes.loglog(degrees, at_least / at_least[-1], ".", markersize=4, label=label)
    axes.set(xlabel="Number", ylabel="Share with at least that many")
    for axis, form in ((axes.xaxis, "{x:,.0f}"), (axes.yaxis, "{x:g}")):
        axis.set_major_formatter(form)
        axis.set_minor_formatter("")
    yield figure


def _preference(data: DataProfile) -> Iterator[Figure]:
    statistics = {
        "Share of a portfolio with its commonest tag": data.favourite_tag_share,
        "Share in its largest tag-connected group": data.giant_component_share,
    }
    middles = np.arange(10) / 10 + 0.05
    for label, found in statistics.items():
        axes = (figure := Figure(layout="constrained")).add_subplot()
        real, shuffled = f"Real, mean {found.mean:.0%}", f"Shuffled, mean {found.shuffled_mean:.0%}"
        axes.bar(middles - 0.02, list(found.histogram), 0.04, color=_OURS, label=real)
        axes.bar(
            middles + 0.02, list(found.shuffled_histogram), 0.04, color=_SHUFFLED, label=shuffled
        )
        axes.set(xlabel=label, ylabel="Share of investors")
        yield figure
