"""Results to stdout, as tables or JSON; notes and progress to stderr."""

import io
import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from firstcheck_index.progress import Progress
from firstcheck_services.terminal import plain, plain_json

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from firstcheck_index.reading.reader import Reading


def say(text: str = "") -> None:
    print(plain(text))


def note(text: str) -> None:
    print(f"note: {plain(text)}", file=sys.stderr)


def as_dict(message: Message) -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def print_json(fields: dict[str, Any]) -> None:
    # Indenting makes the encoder several times slower, so only people get it.
    indent = 2 if sys.stdout.isatty() else None
    print(plain_json(json.dumps(fields, ensure_ascii=False, indent=indent)))


def table_lines(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    """Aligned columns, never cut or wrapped. A header that starts with ">" is right-aligned."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [
        Column(Text(plain(title.lstrip(">"))), justify="right" if title.startswith(">") else "left")
        for title in header
    ]
    table = Table(*columns, box=None, pad_edge=False)
    if rows:
        # Each column is one tall cell, which rich lays out over twice as fast as many small ones.
        texts = [[plain(str(cell)) for cell in column] for column in zip(*rows, strict=True)]
        table.add_row(*(Text("\n".join(column)) for column in texts))
    console = Console(file=io.StringIO(), width=sys.maxsize)
    lines = console.render_lines(table, pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print("\n".join(table_lines(header, rows)))


def note_reading(reading: Reading) -> None:
    """Nothing vanishes silently, whichever command read the files."""
    for skipped in reading.skipped:
        lines = ", ".join(str(line) for line, _ in skipped.examples)
        more = ", ..." if skipped.count > len(skipped.examples) else ""
        note(
            f"{skipped.sheet}: skipped {skipped.count:,} for {skipped.reason!r}: line {lines}{more}"
        )
    for text in reading.notes:
        note(text)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere a line every few seconds, so that quick work prints none."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress as Bar

        with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            yield lambda step, done, total: bar.update(
                task, description=escape(plain(step)), completed=done, total=total
            )
        return
    last = time.monotonic()

    def report(step: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > 5:
            line = f"{step}: {done:,} of {total:,}" if done else step
            print(plain(line), file=sys.stderr, flush=True)
            last = time.monotonic()

    yield report
