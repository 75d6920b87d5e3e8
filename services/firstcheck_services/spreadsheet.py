"""Explained shortlists as the one CSV that the command line and the page both hand out."""

import csv
import io
from collections.abc import Iterable
from datetime import datetime

from firstcheck_client.tables.shortlists import Answer, Extras, columns_of, rows_of
from firstcheck_index.spreadsheets import MAX_CELL, guarded
from firstcheck_index.wording import shortened
from firstcheck_services.terminal import plain


def shortlists_csv(answers: Iterable[Answer], extras: Extras) -> bytes:
    """The CSV for each startup's name, id and answer.

    It is UTF-8 with a byte-order mark, without which Excel garbles Chinese.
    """
    text = io.StringIO()
    writer = csv.DictWriter(text, columns_of(extras))
    writer.writeheader()
    for row in rows_of(answers, extras):
        writer.writerow({column: _written(cell) for column, cell in row.items()})
    return text.getvalue().encode("utf-8-sig")


def _written(cell: object) -> object:
    if isinstance(cell, float):
        return f"{cell:.6g}"
    if isinstance(cell, datetime):
        return cell.date()
    if isinstance(cell, str):
        return shortened(guarded(plain(cell)), MAX_CELL)
    return cell
