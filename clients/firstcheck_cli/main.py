"""The `firstcheck` command. Each subcommand imports what it needs, so that all start fast."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter
from cyclopts.help import ColumnSpec, DefaultFormatter, DescriptionRenderer, NameRenderer

from firstcheck_cli.commands import build, cohort, demo, evaluate, index, inspect, recommend, serve
from firstcheck_index.errors import FirstcheckError
from firstcheck_services.terminal import plain


def _version() -> str:
    from importlib.metadata import version

    return f"firstcheck {version('firstcheck')}"


app = App(
    name="firstcheck",
    help="Tells a startup that has never raised money which investors to approach.",
    version=_version,
    help_flags="--help",
    help_format="plaintext",
    # The default columns break a long flag in the middle.
    help_formatter=DefaultFormatter(
        column_specs=(
            ColumnSpec(NameRenderer(), style="cyan", no_wrap=True),
            ColumnSpec(DescriptionRenderer()),
        )
    ),
    default_parameter=Parameter(
        # A value is taken as it was typed, even if it looks like a flag or like JSON.
        allow_leading_hyphen=True,
        json_list=False,
        json_dict=False,
        allow_repeating=True,
        negative=(),
        show_default=lambda default: str(default) if default else None,
    ),
    result_action="return_none",
)
COMMANDS: tuple[Callable[..., None], ...] = (
    demo.demo,
    inspect.inspect,
    build.build,
    serve.serve,
    recommend.recommend,
    cohort.cohort,
    recommend.investor,
    recommend.tags,
    evaluate.evaluate,
    evaluate.sweep,
)
for position, command in enumerate(COMMANDS):
    app.command(command, sort_key=position, version_flags=())
app.command(index.app)


def main() -> None:
    """A mistake ends in one line on stderr: status 2 for the command line itself, else 1."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Our dense products are small, and its idle threads would spin on the cores that ours need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # A last search for garbage would walk every imported module.
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
    logging.basicConfig(format="note: %(message)s")
    try:
        _run()
    except BrokenPipeError:
        # The reader has seen enough, as with `| head`. Exiting would flush, and fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except CycloptsError as error:
        _fail(error, status=2)
    except Exception as error:
        from firstcheck_client import CallError

        if not isinstance(error, FirstcheckError | CallError | OSError | UnicodeError):
            raise
        _fail(error, status=1)


def _run() -> None:
    _, path, arguments = app.parse_commands()
    if not (path[-1].default_command or arguments):
        app.help_print(console=app.error_console)
        sys.exit(2)
    app(print_error=False, exit_on_error=False)


def _fail(error: Exception, status: int) -> NoReturn:
    print(f"error: {plain(str(error))}", file=sys.stderr)
    sys.exit(status)
