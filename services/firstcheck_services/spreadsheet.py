"""Explained shortlists as the one CSV that the command line and the page both hand out."""

import csv
import io
from collections.abc import Iterable
from datetime import datetime

from firstcheck_client.tables.shortlists import Answer, columns_of, rows_of
from firstcheck_index.spreadsheets import MAX_CELL, guarded
from firstcheck_services.terminal import plain


def shortlists_csv(answers: Iterable[Answer], with_parts: bool = False) -> bytes:
    """The CSV for each startup's name, id and answer. `with_parts` adds the parts of each score.

    It is UTF-8 with a byte-order mark, without which Excel garbles Chinese.
    """
    text = io.StringIO()
    writer = csv.DictWriter(text, columns_of(with_parts))
    writer.writeheader()
    for row in rows_of(answers, with_parts):
        writer.writerow({column: _written(cell) for column, cell in row.items()})
    return text.getvalue().encode("utf-8-sig")


def _written(cell: object) -> object:
    if isinstance(cell, float):
        return f"{cell:.6g}"
    if isinstance(cell, datetime):
        return cell.date()
    if isinstance(cell, str):
        text = guarded(plain(cell))
        return text if len(text) <= MAX_CELL else f"{text[: MAX_CELL - 1]}…"
    return cell
