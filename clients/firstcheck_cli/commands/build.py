"""`firstcheck build`."""

import re
import signal
import time
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import CycloptsError, Parameter

from firstcheck_cli.commands.inspect import describe
from firstcheck_cli.options import (
    DATE,
    Host,
    Json,
    MetricsPort,
    Models,
    Namespace,
    Reader,
    Redis,
    RequiredFile,
    between,
    variable,
)
from firstcheck_cli.output import note, note_reading, print_json, progress_bar, say
from firstcheck_index.errors import BadInput
from firstcheck_index.store.catalog import KEEP

Keep = Annotated[
    int, between(1), variable("KEEP"), Parameter(help="Versions to keep, the served one included.")
]
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def build(
    *files: RequiredFile,
    redis: Redis = "",
    to: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    reader: Reader = Reader(),
    namespace: Namespace = None,
    models: Models = (),
    until: Annotated[str, DATE] = "",
    every: Annotated[str, variable("EVERY"), Parameter(metavar="DURATION")] = "",
    force: bool = False,
    keep: Keep = KEEP,
    metrics_port: MetricsPort = None,
    host: Host = "127.0.0.1",
    as_json: Json = False,
) -> None:
    """Build an index from funding files, and publish it to Redis or save it in a file.

    Args:
        to: Save it in this file, and leave Redis alone.
        until: Use only events before this date. Needs --namespace or --to.
        every: Keep rebuilding, as in 6h.
        force: Publish even data that is unchanged, shrunk or rolled back.
    """
    from firstcheck_index.data.days import parse_date
    from firstcheck_index.models.registry import parse_models
    from firstcheck_index.publishing import builder
    from firstcheck_index.store.store import Store

    if not (redis or to):
        raise CycloptsError(msg="give --redis URL, or --to FILE")
    if to and every:
        raise BadInput("--every publishes to Redis, and does not go with --to")
    if until and not (namespace or to):
        raise BadInput("--until builds an index of the past; give it a --namespace of its own")
    cutoff = parse_date(until, "--until") if until else None
    job = builder.Job(
        files, reader.options, parse_models(models), cutoff, force, keep, reader.encoder
    )
    store = Store.at(redis, namespace)
    if every:
        from firstcheck_services import logs, metrics
        from firstcheck_services.runtime import periodic

        seconds = _seconds(every)
        if force:
            raise BadInput("--force would switch the guards off for every run; force one build")
        logs.start_logging()
        if metrics_port is not None:
            logs.info("listening", metrics=f"{host}:{metrics.serve_metrics(host, metrics_port)}")
        periodic.build_periodically(store, job, seconds)
        return

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it cleans up.
    started = time.monotonic()
    with progress_bar() as progress:
        run = partial(builder.build_file, to) if to else partial(builder.build, store)
        built = run(job, progress)
    note_reading(built.reading)
    for text in built.notes:
        note(text)
    served = built.served
    if as_json:
        fields = {"outcome": built.outcome, "index_version": served.version, "bytes": served.bytes}
        print_json(fields | built.events.summary() | {"skipped": built.reading.skipped_by_reason})
        return
    say(f"Read {built.reading.rows:,} rows into {describe(built.events)}")
    if built.outcome == "published":
        say(f"Built {', '.join(model.name for model in job.models)}")
        where = str(to) if to else f"the namespace {store.namespace!r}"
        say(
            f"{'Saved' if to else 'Published'} {served.version} in {where}:"
            f" {served.bytes / 1e6:,.1f} MB in {time.monotonic() - started:.1f} s"
        )
    else:
        why = "Nothing has changed" if built.outcome == "unchanged" else "This data was rolled back"
        say(f"{why}, so {served.version} is still served. Add --force to publish anyway.")


def _seconds(duration: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", duration.strip().lower())
    if not found or not float(found[1]):
        raise BadInput(f"--every takes a duration such as 90s, 30m, 6h or 1d, not {duration!r}")
    return float(found[1]) * _SECONDS[found[2]]
