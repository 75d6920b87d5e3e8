"""What a row says about its company and its round: the texts of each attribute."""

import polars as pl

from firstcheck_index.attributes.attribute import Attribute
from firstcheck_index.attributes.columns import Column, Read, Unclear
from firstcheck_index.events.reading.table import Table, clean_values


def trait_roles(table: Table, of_round: bool) -> list[str]:
    """The roles that describe a round, or else those that describe its company."""
    attributes = [it for it in table.options.attributes if it.of_round == of_round]
    return [role for attribute in attributes for role in attribute.columns]


def traits_of(table: Table) -> pl.DataFrame:
    """The company in each row, and a column for each attribute, under its role."""
    columns = {
        "company": table.values("company", "company"),
        "company_id": table.values("company_id"),
    }
    for attribute in table.options.attributes:
        if attribute.read:
            columns[attribute.role] = _texts(table, attribute, attribute.read)
        else:
            # A platform's own values may be anything, such as "Other" or a long title.
            kind = "label" if attribute.lasting else "text"
            columns[attribute.role] = table.names(attribute.role, kind)
    return pl.DataFrame(columns)


def _texts(table: Table, attribute: Attribute, read: Read) -> pl.Series:
    """Each distinct combination of the attribute's cells is read once."""
    if not table.has(*attribute.columns):
        return table.raw(attribute.role)[0]
    cells = pl.DataFrame(
        cells.rename(f"{role} {number}")
        for role in attribute.columns
        for number, cells in enumerate(table.raw(role))
    )
    keys = [name for name in cells.columns if cells[name].count()] or cells.columns
    distinct = cells.unique(keys, maintain_order=True)
    columns = {
        role: [
            Column(
                header,
                table.options.units.get(role, header),
                clean_values(distinct[f"{role} {number}"], "label").fill_null("").to_list(),
            )
            for number, header in enumerate(table.headers(role) or [""])
        ]
        for role in attribute.columns
    }
    try:
        read_texts = read(columns)
    except Unclear as doubt:
        table.notes.append(f"{table.sheet.name}: {doubt}")
        read_texts = [""] * distinct.height
    texts = distinct.with_columns(text=pl.Series(read_texts, dtype=pl.String).replace("", None))
    return cells.join(texts, keys, "left", nulls_equal=True, maintain_order="left")["text"]
