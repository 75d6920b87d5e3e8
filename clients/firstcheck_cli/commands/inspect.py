"""`firstcheck inspect`."""

import csv
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from firstcheck_cli.options import Json, Reader, RequiredFile
from firstcheck_cli.output import note, print_json, print_table, say
from firstcheck_index.errors import BadInput
from firstcheck_index.spreadsheets import guarded

if TYPE_CHECKING:
    from firstcheck_index.data.events import Events
    from firstcheck_index.reading.reader import Understood

_TOP = 10


def inspect(
    *files: RequiredFile,
    reader: Reader = Reader(),
    draft_aliases: Annotated[Path | None, Parameter(metavar="FILE.csv")] = None,
    as_json: Json = False,
) -> None:
    """Show how funding files are understood.

    Args:
        draft_aliases: Write likely duplicates to this new file, to check and give to --aliases.
    """
    import numpy as np

    from firstcheck_index.arrays import largest
    from firstcheck_index.reading.reader import read_events

    if draft_aliases and draft_aliases.exists():
        raise BadInput(f"{draft_aliases} exists already; choose another name")
    reading = read_events(files, reader.options)
    events = reading.events
    if draft_aliases:
        _write_draft(events, draft_aliases)
    busiest = largest(np.bincount(events.investor), _TOP)
    tops = {"investors": [events.investors[investor] for investor in busiest]}
    ranked = [data for data, *_ in events.readers.values() if data.attribute.has_rows]
    tops |= {f"{data.attribute.name}s": data.most_used(_TOP) for data in ranked}
    facts = {fact: sum(map(bool, texts)) for fact, texts in events.investors.facts.items()}
    if as_json:
        print_json(
            {
                **events.summary(),
                "skipped": reading.skipped_by_reason,
                "rows": reading.rows,
                **{f"top_{kind}": names for kind, names in tops.items()},
                "investor_facts": facts,
                "files": [asdict(sheet) for sheet in reading.sheets],
                "skipped_rows": [asdict(skipped) for skipped in reading.skipped],
                "notes": reading.notes,
            }
        )
        return
    for sheet in reading.sheets:
        say(", ".join(filter(None, (sheet.name, sheet.format, sheet.encoding))))
        _print_columns(sheet)
        say()
    say(f"{reading.rows:,} rows gave {describe(events)}")
    for kind, names in tops.items():
        say(f"Top {kind}: {'; '.join(names) or 'none'}")
    if facts:
        say(f"Investors' facts: {'; '.join(f'{fact} for {n:,}' for fact, n in facts.items())}")
    for skipped in reading.skipped:
        say()
        say(f"Skipped {skipped.count:,} in {skipped.sheet}: {skipped.reason}")
        for line, text in skipped.examples:
            say(f"  line {line}: {text}")
    for text in reading.notes:
        note(text)


def _print_columns(sheet: Understood) -> None:
    rows: list[tuple[str, ...]] = []
    for role, header in sheet.columns.items():
        counted = [cells for cells in sheet.cells if cells.role == role]
        rows += [] if counted else [(role, header, "", "", "", "", "")]
        for cells in counted:
            counts = (
                f"{count:,}" for count in (cells.filled, cells.understood, cells.placeholders)
            )
            unread = ", ".join(f"{cell.text!r} ({cell.count:,})" for cell in cells.commonest_unread)
            split = sheet.separators.get(cells.column, "").replace("none", "")
            rows.append((role, cells.column, split, *counts, unread))
    header_row = ("Role", "Column", "Split at", ">Filled", ">Understood", ">Placeholders")
    print_table((*header_row, "Commonest not understood"), rows)


def _write_draft(events: Events, path: Path) -> None:
    from firstcheck_index.reading.identity.duplicates import Duplicate, likely_duplicates

    rows = [
        duplicate._replace(alias=guarded(duplicate.alias), name=guarded(duplicate.name))
        for duplicate in likely_duplicates(events)
    ]
    # Without a byte-order mark, Excel garbles accents and Chinese.
    with path.open("x", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([Duplicate._fields, *rows])
    note(f"wrote {len(rows):,} likely duplicates to {path}; delete the wrong ones before using it")


def describe(events: Events) -> str:
    """The events' counts and dates, as the end of a sentence."""
    summary = events.summary()
    first, last = summary["first_date"], summary["last_date"]
    dates = f"from {first} to {last}" if last else "without dates"
    sizes = ", ".join(f"{summary[kind]:,} {kind}" for kind in ("investors", "companies", "tags"))
    return f"{summary['events']:,} events {dates}: {sizes}"
