"""The `firstcheck` command. Each subcommand imports what it needs, so that all start fast."""

import atexit
import gc
import io
import os
import sys

import typer

from firstcheck_cli import build, demo, evaluate, index, inspect, recommend, serve
from firstcheck_index.errors import FirstcheckError

app = typer.Typer(
    help="Tells a startup that has never raised money which investors to approach.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    inspect.inspect,
    build.build,
    serve.serve,
    recommend.recommend,
    recommend.cohort,
    recommend.investor,
    recommend.tags,
    evaluate.evaluate,
    evaluate.sweep,
):
    app.command()(command)
app.add_typer(index.app, name="index")


def main() -> None:
    """A mistake ends in one line on stderr: status 2 for the command line itself, else 1."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # A quick command spends a fifth of its time on these: typer's pydantic looking for plugins,
    # and a last garbage collection over every module.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        message = error.format_message()
        print(message if message.startswith("Usage:") else f"error: {message}", file=sys.stderr)
        sys.exit(error.exit_code)
    except Exception as error:
        from firstcheck_client import CallError

        if not isinstance(error, FirstcheckError | CallError | OSError | UnicodeError):
            raise
        sys.exit(f"error: {' '.join(str(error).splitlines())}")
