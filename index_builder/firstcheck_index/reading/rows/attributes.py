"""What a row says about its company and its round: the texts of each attribute."""

import polars as pl

from firstcheck_index.attributes.attribute import Attribute
from firstcheck_index.attributes.columns import Column, Read, Unclear
from firstcheck_index.attributes.definitions import REGION
from firstcheck_index.reading.columns.table import Table, clean_values


def attribute_roles(table: Table, of_round: bool) -> list[str]:
    """The roles that describe a round, or else those that describe its company."""
    attributes = [
        attribute for attribute in table.options.attributes if attribute.of_round == of_round
    ]
    return [role for attribute in attributes for role in attribute.columns]


def attributes_of(table: Table) -> pl.DataFrame:
    """The company in each row, and a column for each attribute, under its role."""
    columns = {
        "company": table.values("company", "company"),
        "company_id": table.values("company_id"),
    }
    for attribute in table.options.attributes:
        if attribute.read:
            columns[attribute.role] = _texts(
                table, attribute, attribute.read, columns.get(REGION.role)
            )
        else:
            # A platform's own values may be anything, such as "Other" or a long title.
            kind = "label" if attribute.lasting else "text"
            columns[attribute.role] = table.names(attribute.role, kind)
    return pl.DataFrame(columns)


def _texts(table: Table, attribute: Attribute, read: Read, places: pl.Series | None) -> pl.Series:
    """Each distinct combination of the attribute's cells is read once."""
    if not table.has(*attribute.columns):
        return table.raw(attribute.role)[0]
    given = {role: table.raw(role) for role in attribute.columns}
    if attribute.by_country and places is not None:
        given["country"] = [places.str.split(", ").list.last()]
    cells = pl.DataFrame(
        own.rename(f"{role} {number}") for role in given for number, own in enumerate(given[role])
    )
    keys = [name for name in cells.columns if cells[name].count()] or cells.columns
    distinct = cells.unique(keys, maintain_order=True)

    def column(role: str, number: int, header: str) -> Column:
        clean = clean_values(distinct[f"{role} {number}"], "label").fill_null("").to_list()
        return Column(header, table.options.units.get(role, header), clean)

    headers = {role: table.headers(role) if role in attribute.columns else [] for role in given}
    columns = {
        role: [column(role, number, header) for number, header in enumerate(own or [""])]
        for role, own in headers.items()
    }
    try:
        read_texts = read(columns)
    except Unclear as cause:
        table.notes.append(f"{table.sheet.name}: {cause}")
        table.left_out.add(attribute.role)
        read_texts = [""] * distinct.height
    texts = distinct.with_columns(text=pl.Series(read_texts, dtype=pl.String).replace("", None))
    found = cells.join(texts, keys, "left", nulls_equal=True, maintain_order="left")["text"]
    _note_understood(table, attribute, found)
    return found


def _note_understood(table: Table, attribute: Attribute, texts: pl.Series) -> None:
    """A currency beside no amount has been understood, and a stage that is no usual one has not."""
    main, *parts = attribute.columns
    if recognises := attribute.columns[main].recognises:
        texts = texts.replace(
            {own: None for own in texts.drop_nulls().unique() if not recognises(own)}
        )
    table.noting(main, texts)
    has_main = table.raw(main)[0].is_not_null()
    for role in filter(table.has, parts):
        table.noting(role, table.values(role, "label").set(has_main & texts.is_null(), None))
