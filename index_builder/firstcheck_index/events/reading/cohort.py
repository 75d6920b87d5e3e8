"""A cohort: a file with one startup a row, each of which wants a shortlist."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from firstcheck_index.attributes.definitions import OWN_ROLE
from firstcheck_index.errors import BadInput
from firstcheck_index.events.reading.companies import open_companies
from firstcheck_index.events.reading.options import ReadOptions
from firstcheck_index.events.reading.sources import Source
from firstcheck_index.events.reading.traits import traits_of
from firstcheck_index.startup import Startup


class Member(NamedTuple):
    name: str
    id: str
    """Its own id in the file, if it has one."""
    startup: Startup


def read_cohort(
    source: Source, options: ReadOptions, own: Sequence[str] = (), shared: bool = False
) -> list[Member]:
    """The startups of a file. Investors there have said yes.

    `own` names the index's own attributes, each of which is read from a column of that name. If the
    options are `shared` with the funding files, only their headers for those attributes count.
    """
    if shared:
        options = ReadOptions({r: h for r, h in options.columns.items() if r.startswith(OWN_ROLE)})
    options = replace(options, columns={**{OWN_ROLE + it: it for it in own}, **options.columns})
    table = open_companies(source, options)
    sheet = table.sheet
    for line, fault in sheet.broken.items():
        raise BadInput(f"{sheet.name} line {line} has {fault}; quote its lists")
    lists = [*table.lists("investor", "investor"), *table.lists("lead", "investor")]
    backers = [column["name"].to_list() for column in lists]
    cohort = []
    for at, row in enumerate(traits_of(table).iter_rows(named=True)):
        committed = tuple(filter(None, (name for column in backers for name in column[at] or ())))
        texts = {}
        for attribute in options.attributes:
            cell = row[attribute.role]
            if given := list(filter(None, cell if attribute.many else [cell])):
                texts[attribute.name] = given
        own_id = row["company_id"] or ""
        if row["company"] or own_id or texts or committed:
            name = row["company"] or own_id or f"line {sheet.lines[at]}"
            cohort.append(Member(name, own_id, Startup(texts, committed)))
    if not cohort:
        raise BadInput(f"{sheet.name} has a header but no startups")
    return cohort
