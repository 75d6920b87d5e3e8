"""Results to stdout, as tables or JSON; notes and progress to stderr."""

import json
import re
import sys
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from firstcheck_index.progress import Progress

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from firstcheck_index.events.reading.reader import Reading


def plain(text: str) -> str:
    """Text from data, unable to steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def say(text: str = "") -> None:
    print(plain(text))


def note(text: str) -> None:
    print(f"note: {plain(text)}", file=sys.stderr)


def as_dict(message: "Message") -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def print_json(fields: dict[str, Any]) -> None:
    # Indenting makes the encoder several times slower, so only people get it.
    print(json.dumps(fields, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def table_lines(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    """Aligned columns, never cut or wrapped. A header that starts with ">" is right-aligned."""
    cells = [[title.lstrip(">") for title in header], *([plain(str(c)) for c in r] for r in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, title: str) -> str:
        gap = " " * (width - _width(cell))
        return gap + cell if title.startswith(">") else cell + gap

    return ["  ".join(map(padded, row, widths, header)).rstrip() for row in cells]


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print("\n".join(table_lines(header, rows)))


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def note_reading(reading: "Reading") -> None:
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
                task, description=escape(step), completed=done, total=total
            )
        return
    last = time.monotonic()

    def report(step: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > 5:
            print(f"{step}: {done:,} of {total:,}" if done else step, file=sys.stderr, flush=True)
            last = time.monotonic()

    yield report
