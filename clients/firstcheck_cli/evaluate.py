"""`firstcheck evaluate` and `firstcheck sweep`."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from firstcheck_cli import figures
from firstcheck_cli.options import Caller, Files, Json, Models, OptionalFiles, Reader, grouped
from firstcheck_cli.output import note, note_reading, print_json, progress_bar
from firstcheck_index.errors import BadInput

if TYPE_CHECKING:
    from firstcheck.v1.evaluation_pb2 import EvaluateRequest, Evaluation

Report = Annotated[
    Path | None,
    Option(metavar="FILE.html", dir_okay=False, help="Also write a report, with a sweep."),
]


class Scenario(StrEnum):
    tags_only = "tags-only"
    early_stage = "early-stage"
    filling_round = "filling-round"


@dataclass(frozen=True)
class Splits:
    test_fraction: Annotated[
        list[float] | None,
        Option(
            metavar="F", help="The latest share of events to test on: 0.1 if unset. Repeatable."
        ),
    ] = None
    cutoff: Annotated[
        list[str] | None, Option(metavar="DATE", help="Test from this date on. Repeatable.")
    ] = None
    rolling: Annotated[
        int, Option(min=1, max=1000, metavar="N", help="Repeat at N ever earlier cutoffs.")
    ] = 1
    scenario: Annotated[
        Scenario | None, Option(help="Change which startups are asked about, or what they reveal.")
    ] = None

    def request(self, models: list[str] | None, sweep: bool) -> "EvaluateRequest":
        from firstcheck.v1 import evaluation_pb2 as pb

        scenario = self.scenario.name.upper() if self.scenario else "UNSPECIFIED"
        return pb.EvaluateRequest(
            models=models,
            test_fractions=self.test_fraction,
            cutoffs=self.cutoff,
            rolling=self.rolling,
            scenario=pb.Scenario.Value(f"SCENARIO_{scenario}"),
            sweep=sweep,
        )


@grouped
def evaluate(
    splits: Splits,
    reader: Reader,
    caller: Caller,
    files: OptionalFiles = None,
    server: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Ask this evaluation service instead.")
    ] = None,
    live: Annotated[
        str | None,
        Option(
            metavar="HOST:PORT", help="Replay the files against this scorer; see build --until."
        ),
    ] = None,
    models: Models = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Replay the latest deals, and measure accuracy. `--model all` tries every method."""
    if bool(files) == bool(server) or (live and server):
        raise BadInput("give funding files, perhaps with --live, or else --server HOST:PORT")
    _check_writable(report)
    if models and "all" in models:
        models = [*(model for model in models if model != "all"), *_every_model()]
    sweeping = bool(report) and not live and splits.scenario != Scenario.filling_round
    request = splits.request(models, sweeping)
    if server:
        with progress_bar() as progress, caller.connect(server, progress) as client:
            evaluation = client.evaluate(**{f.name: value for f, value in request.ListFields()})
    else:
        evaluation = _from_files(files or [], reader, request, live, caller)
    _write_report(report, evaluation)
    if as_json:
        print_json(figures.evaluation_json(evaluation))
    else:
        figures.print_evaluation(evaluation)


@grouped
def sweep(
    files: Files, splits: Splits, reader: Reader, report: Report = None, as_json: Json = False
) -> None:
    """Find the best reach and lambda for each diffusion model."""
    _check_writable(report)
    request = splits.request(_every_model() if report else ["popularity"], sweep=True)
    if not report and splits.rolling * len([*request.test_fractions, *request.cutoffs] or [0]) > 1:
        raise BadInput("a sweep takes one split; run it once for each")
    evaluation = _from_files(files, reader, request, None, Caller())
    _write_report(report, evaluation)
    if as_json:
        print_json(figures.evaluation_json(evaluation))
    else:
        figures.print_sweeps(evaluation)


def _from_files(
    files: list[Path], reader: Reader, request: "EvaluateRequest", live: str | None, caller: Caller
) -> "Evaluation":
    from firstcheck_index.events.reading.reader import read_events
    from firstcheck_index.index import Origin
    from firstcheck_services.evaluation.live import replay_live
    from firstcheck_services.evaluation.study import study

    reading = read_events(files, reader.options)
    events, origin = reading.events, Origin(reading.checksums)
    with progress_bar() as progress:
        if live:
            with caller.connect(live) as client:
                evaluation = replay_live(client, events, origin, request, progress)
        else:
            evaluation = study(events, origin, request, progress)
    note_reading(reading)
    return evaluation


def _every_model() -> list[str]:
    from importlib.util import find_spec

    from firstcheck_index.models.registry import EVALUATED_ONLY, SERVED_NAMES

    if find_spec("implicit"):
        return [*SERVED_NAMES, EVALUATED_ONLY]
    note(f"left out {EVALUATED_ONLY}, which needs firstcheck's bpr extra")
    return [*SERVED_NAMES]


def _check_writable(report: Path | None) -> None:
    """Before the slow work. The suffix also keeps `--report deals.csv` from destroying data."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"--report writes HTML, so its file should end in .html, unlike {report}")
    if report and not report.parent.is_dir():
        raise BadInput(f"cannot write {report}: there is no folder {report.parent}")


def _write_report(report: Path | None, evaluation: "Evaluation") -> None:
    if report:
        from firstcheck_services.evaluation.report import report_html

        report.write_text(report_html(evaluation), "utf-8")
        note(f"wrote {report}")
