"""Checks of a reading against its own result: unsplit lists, wrong columns and unused ones."""

import re

import polars as pl

from firstcheck_index.attributes.definitions import AMOUNT, REGION, STAGE, TAG
from firstcheck_index.attributes.money.columns import names_unit
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.cells import contents
from firstcheck_index.reading.cells.names import names_in
from firstcheck_index.reading.columns.headers import about_other_matters
from firstcheck_index.reading.columns.table import Table
from firstcheck_index.reading.columns.vendors import vendor_of

_SAMPLE = 2000
_LONG_NAME = 40
_LOOSE_MARK = re.compile(r"\w[.)]? [^\w\s&]+ \w")
"""Punctuation between spaces. Few real names have any, except "&"."""
_ROUND_TITLE = r"(?i)^(series [a-k]|(pre.?)?seed|[\w -]+ round) - "
_ATTRIBUTES = {
    STAGE: contents.stages,
    AMOUNT: contents.amounts,
    REGION: contents.places,
    TAG: contents.tag_lists,
}
"""How each shows in a column's cells."""


def check_deals(table: Table, deals: pl.DataFrame) -> None:
    """Refuse deals whose investors are whole lists, or whose companies are sentences about them."""
    if "investor" not in table.options.separators and (example := _unsplit_list(deals["investor"])):
        raise BadInput(
            f"{table.sheet.name}: investors such as {example[:80]!r} look like lists; say what"
            ' separates them with --separator investor="TEXT", or give --separator investor=none'
        )
    sample = deals.head(_SAMPLE)
    names_investor = pl.col("company").str.contains(pl.col("investor") + " in ", literal=True)
    titles = sample.filter(names_investor | pl.col("company").str.contains(_ROUND_TITLE))
    if "company" not in table.options.columns and titles.height > 0.5 * sample.height:
        raise BadInput(
            f"{table.sheet.name} has no company column: {table.header('company')!r} holds titles"
            f' such as {titles["company"][0][:80]!r}; name one with --column company="HEADER"'
        )


def _unsplit_list(investors: pl.Series) -> str | None:
    """An example, if many names have a loose mark, or start or end with the names of others."""
    distinct = investors.unique(maintain_order=True)
    known = set(distinct.str.to_lowercase())

    def is_list(name: str) -> bool:
        if _LOOSE_MARK.search(name):
            return True
        text = name.lower()
        gaps = [at for at, character in enumerate(text[:300]) if not character.isalnum()]
        first = next((at for at in gaps if text[:at] in known), None)
        last = next((at for at in reversed(gaps) if text[at + 1 :] in known), None)
        if first is not None and last is not None:
            return first <= last
        return (first is not None or last is not None) and len(text) > _LONG_NAME

    sample = distinct.gather_every(len(distinct) // _SAMPLE + 1).to_list()
    lists = [name for name in sample if is_list(name)]
    return lists[0] if len(lists) >= max(2, len(sample) / 4) else None


def ask_about_unused(table: Table, deals: pl.DataFrame) -> None:
    """Note each unused column that plainly holds investors or dates, or likely an attribute.

    Where the deals would lose their dates, or all investors but the leads, the question is a
    refusal. Naming a role's column, or none, settles it.
    """
    investors = deals["investor"].head(100_000).str.to_lowercase().unique()
    settled = {*table.options.columns, *vendor_of(table.sheet.header).columns}
    for header, cells in table.unused().items():
        role = _plain_role(table, header, contents.sample_of(cells), investors)
        if not role or role in settled:
            continue
        question = (
            f"{table.sheet.name}: is {header[:40]!r} the {role} column? Use it with"
            f' --column {role}="{header[:40]}"'
        )
        if (
            role in ("investor", "date")
            and not _filled(table, role)
            and not about_other_matters(header)
        ):
            raise BadInput(f"{question}, or do without with --column {role}=")
        table.notes.append(question)


def _filled(table: Table, role: str) -> int:
    return sum(cells.count() for cells in table.raw(role))


def _plain_role(table: Table, header: str, sample: pl.Series, investors: pl.Series) -> str:
    if not len(sample):
        return ""
    if contents.plain_dates(sample):
        return "" if _filled(table, "date") + _filled(table, "year") > len(table) / 2 else "date"
    if not contents.names(sample):
        return _likely_attribute(table, header, sample)
    parts = sample.str.extract_all(r"[^,;|+，、；]+").explode().drop_nulls()
    names = names_in(parts, "investor").drop_nulls().str.to_lowercase()
    meant = any(guess.role == "investor" for guess in table.role_set.guesses_for(header))
    # A few cities, sectors or people share their name with an investor.
    known = int(names.unique().is_in(investors.implode()).sum())
    if len(names) and (meant or known > 0.2 * names.n_unique()):
        return "investor"
    return _likely_attribute(table, header, sample)


def _likely_attribute(table: Table, header: str, sample: pl.Series) -> str:
    """The role of an attribute that the table lacks, if a header or its cells suggest it."""
    mentioned = table.role_set.mentioned_in(header)
    if about_other_matters(header) or mentioned & {"investor", "lead"}:
        return ""
    is_numbers = not contents.names(sample)
    if is_numbers and (names_unit(header) or STAGE.role in mentioned):
        mentioned.add(AMOUNT.role)
    for attribute, plainly_holds in _ATTRIBUTES.items():
        if is_numbers and attribute is not AMOUNT:
            continue
        lacks = sum(_filled(table, role) for role in attribute.columns) <= len(table) / 2
        if lacks and (mentioned & {*attribute.columns} or plainly_holds(sample)):
            return attribute.role
    return ""
