"""`firstcheck evaluate` and `firstcheck sweep`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from firstcheck_cli import figures
from firstcheck_cli.options import (
    ADDRESS,
    DATE,
    Caller,
    File,
    Json,
    Models,
    Reader,
    RequiredFile,
    between,
    section,
)
from firstcheck_cli.output import note, note_reading, print_json, progress_bar
from firstcheck_index.errors import BadInput

if TYPE_CHECKING:
    from firstcheck.v1.evaluation_pb2 import EvaluateRequest, Evaluation

Report = Annotated[
    Path | None,
    Parameter(
        metavar="FILE.html",
        validator=validators.Path(dir_okay=False),
        help="Also write a report, with a sweep.",
    ),
]


@section("Splits")
@dataclass(frozen=True)
class Splits:
    """Which deals are replayed, and how."""

    test_fraction: Sequence[float] = ()
    """The latest share of events to test on: 0.1 if unset. Repeatable."""
    cutoff: Annotated[Sequence[str], DATE] = ()
    """Test from this date on. Repeatable."""
    rolling: Annotated[int, between(1, 1000)] = 1
    """Repeat at N ever earlier cutoffs."""
    scenario: (
        Literal["tags-only", "one-tag", "pitch-only", "early-stage", "filling-round"] | None
    ) = None
    """Change which startups are asked about, or what they reveal."""
    each_attribute: bool = False
    """Show what each attribute adds, by leaving it out."""

    def request(self, models: Sequence[str], sweep: bool) -> EvaluateRequest:
        from firstcheck_client.methods import evaluate_request

        return evaluate_request(
            {
                "models": models,
                "test_fractions": self.test_fraction,
                "cutoffs": self.cutoff,
                "rolling": self.rolling,
                "scenario": self.scenario,
                "sweep": sweep,
                "each_attribute": self.each_attribute,
                "with_ranks": False,
            }
        )


def evaluate(
    *files: File,
    splits: Splits = Splits(),
    reader: Reader = Reader(),
    caller: Caller = Caller(),
    server: Annotated[str, ADDRESS] = "",
    live: Annotated[str, ADDRESS] = "",
    models: Models = (),
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Replay the latest deals, and measure accuracy. `--model all` tries every method.

    Args:
        server: Ask this evaluation service instead.
        live: Replay the files against this scorer; see build --until.
    """
    if bool(files) == bool(server) or (live and server):
        raise BadInput("give funding files, perhaps with --live, or else --server HOST:PORT")
    _check_writable(report)
    sweeping = bool(report) and not live and splits.scenario != "filling-round"
    request = splits.request(models, sweeping)
    if server:
        with progress_bar() as progress, caller.connect(server, progress) as client:
            fields = {field.name: value for field, value in request.ListFields()}
            evaluation = client.evaluate(**fields, with_ranks=False).message
    else:
        evaluation = _from_files(files, reader, request, live, caller)
    _write_report(report, evaluation)
    if as_json:
        print_json(figures.evaluation_json(evaluation))
    else:
        figures.print_evaluation(evaluation)


def sweep(
    *files: RequiredFile,
    splits: Splits = Splits(),
    reader: Reader = Reader(),
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Find the best reach and lambda for each diffusion model."""
    _check_writable(report)
    request = splits.request(["all" if report else "blend"], sweep=True)
    has_several = splits.rolling > 1 or len(splits.test_fraction) + len(splits.cutoff) > 1
    if has_several and not report:
        raise BadInput("a sweep takes one split; run it once for each")
    evaluation = _from_files(files, reader, request, "", Caller())
    _write_report(report, evaluation)
    if as_json:
        print_json(figures.evaluation_json(evaluation))
    else:
        figures.print_sweeps(evaluation)


def _from_files(
    files: Sequence[Path], reader: Reader, request: EvaluateRequest, live: str, caller: Caller
) -> Evaluation:
    from firstcheck_index.reading.reader import read_events
    from firstcheck_index.semantics.building import Embedder
    from firstcheck_services.evaluation.live import replay_live
    from firstcheck_services.evaluation.study import study

    reading = read_events(files, reader.options)
    events, origin = reading.events, reading.origin
    with progress_bar() as progress:
        if live:
            with caller.connect(live) as client:
                evaluation = replay_live(client, events, origin, request, progress)
        else:
            evaluation = study(events, origin, request, progress, Embedder(reader.encoder))
    note_reading(reading)
    return evaluation


def _check_writable(report: Path | None) -> None:
    """Before the slow work. The suffix also keeps `--report deals.csv` from destroying data."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"--report writes HTML, so its file should end in .html, unlike {report}")
    if report and not report.parent.is_dir():
        raise BadInput(f"cannot write {report}: there is no folder {report.parent}")


def _write_report(report: Path | None, evaluation: Evaluation) -> None:
    if report:
        from firstcheck_services.evaluation.report.page import report_html

        report.write_text(report_html(evaluation), "utf-8")
        note(f"wrote {report}")
