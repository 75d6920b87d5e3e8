"""The report's charts, as SVG."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from firstcheck.v1.evaluation_pb2 import DataProfile, ModelResult, SweepResult

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "firstcheck",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_OURS, _SHUFFLED = "#0b6e5f", "#b4bcc2"


def charts(
    models: Sequence[ModelResult], sweeps: Sequence[SweepResult], data: DataProfile
) -> dict[str, str]:
    """Each chart that the evaluation has figures for, by name."""
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figures = {"recall": _recall(models), "time": _time(models), "degrees": _degrees(data)}
        if sweeps:
            figures |= {"lambda": _sweep(sweeps, "λ"), "reach": _sweep(sweeps, "reach")}
        if data.HasField("favourite_tag_share"):
            figures["preference"] = _preference(data)
        return {name: _svg(figure) for name, figure in figures.items()}


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
    )
    return text.getvalue()[text.getvalue().index("<svg") :]


def _panels(count: int, height: float = 3.4) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10, height), layout="constrained")
    return figure, [figure.add_subplot(1, count, at + 1) for at in range(count)]


def _recall(models: Sequence[ModelResult]) -> Figure:
    figure, [axes] = _panels(1, 4.4)
    for at, model in enumerate(models):
        ks = sorted(model.recall_at)
        color, dashes = colormaps["tab10"](at % 10), ("-", "--", ":", "-.")[at // 10]
        recalls = [model.recall_at[k] for k in ks]
        axes.plot(ks, recalls, marker=".", label=model.model, color=color, linestyle=dashes)
    axes.set(xscale="log", xlabel="k", ylabel="Recall at k")
    axes.set_xticks(ks, [str(k) for k in ks])
    figure.legend(loc="outside right upper", fontsize=9)
    return figure


def _time(models: Sequence[ModelResult]) -> Figure:
    figure, [axes] = _panels(1, 0.8 + 0.24 * len(models))
    bars = axes.barh([m.model for m in models], [m.ms_per_startup for m in models], color=_OURS)
    axes.bar_label(bars, fmt="%.3f", padding=3)
    axes.invert_yaxis()
    axes.set_xlabel("Milliseconds per startup")
    return figure


def _sweep(sweeps: Sequence[SweepResult], against: str) -> Figure:
    figure, panels = _panels(2)
    for axes, process in zip(panels, ("ProbS", "HeatS"), strict=True):
        for found in (s for s in sweeps if s.name.startswith(process.lower())):
            grid = np.array([curve.rs for curve in found.curves])
            lambdas, best = np.linspace(0, 1, grid.shape[1]), found.optimistic
            name = found.name.partition("-")[2]
            if against == "λ":
                axes.plot(
                    lambdas[1:-1], grid[best.reach - 1, 1:-1], label=f"{name}, reach {best.reach}"
                )
            else:
                curve = grid[:, np.abs(lambdas - best.lambda_value).argmin()]
                label = f"{name}, λ = {best.lambda_value:g}"
                axes.plot(range(1, len(curve) + 1), curve, marker=".", label=label)
        axes.set(title=process, xlabel=against, ylabel="RS (lower is better)")
        axes.legend(fontsize=9)
    return figure


def _degrees(data: DataProfile) -> Figure:
    figure, panels = _panels(3, 3)
    tallies = {
        "Companies per investor": data.investor_degrees,
        "Investors per company": data.company_degrees,
        "Companies per tag": data.tag_degrees,
    }
    for axes, (label, tally) in zip(panels, tallies.items(), strict=True):
        if degrees := sorted(tally, reverse=True):
            at_least = np.cumsum([tally[degree] for degree in degrees])
            axes.loglog(degrees, at_least / at_least[-1], ".", color=_OURS, markersize=4)
        axes.set_xlabel(label)
    panels[0].set_ylabel("Share with at least this many")
    return figure


def _preference(data: DataProfile) -> Figure:
    figure, panels = _panels(2)
    statistics = {
        "Share of a portfolio with its commonest tag": data.favourite_tag_share,
        "Share in its largest tag-connected group": data.giant_component_share,
    }
    middles = np.arange(10) / 10 + 0.05
    for axes, (label, found) in zip(panels, statistics.items(), strict=True):
        real, shuffled = f"Real, mean {found.mean:.0%}", f"Shuffled, mean {found.shuffled_mean:.0%}"
        axes.bar(middles - 0.02, list(found.histogram), 0.04, color=_OURS, label=real)
        axes.bar(
            middles + 0.02, list(found.shuffled_histogram), 0.04, color=_SHUFFLED, label=shuffled
        )
        axes.set(xlabel=label, ylabel="Share of investors")
        axes.legend()
    return figure
