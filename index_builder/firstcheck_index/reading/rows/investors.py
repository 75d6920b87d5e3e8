"""What a row says about its investor, in a funding file or in the directory."""

import re

import polars as pl

from firstcheck_index.attributes.columns import Column
from firstcheck_index.attributes.definitions import REGION
from firstcheck_index.attributes.places.gazetteer import (
    KNOWN_BY_CODE,
    country_named,
    name_of,
    state_named,
)
from firstcheck_index.attributes.places.spelling import TOO_WIDE, parts_of, read_places
from firstcheck_index.data.facts import ACTIVE, CITY, COUNTRY, FACTS, Fact
from firstcheck_index.reading.cells import contents
from firstcheck_index.reading.columns.table import Table, clean_values
from firstcheck_index.reading.files.sheets import ITEM_END
from firstcheck_index.reading.rows.cheques import cheques_of

_ACTIVE = r"active(ly .*)?|operating|open|investing|live|deploying|活跃|运营中"
_INACTIVE = (
    r"in-?active|(not|no longer) (active|investing|making .*)|closed|defunct|dormant|dead|dissolved"
    r"|liquidated|retired|shut ?down|(wound|winding) (down|up)|out of business"
    "|不活跃|已?(关闭|注销)"
)


def facts_of(table: Table) -> pl.DataFrame:
    """A column for each of the `FACTS` that the table has for some row."""
    facts = {name: _texts(table, fact) for name, fact in FACTS.items()} | cheques_of(table)
    city, country = _located(table.values("investor_location", "label"))
    table.noting("investor_location", city.fill_null(country))
    facts[CITY.name] = facts[CITY.name].fill_null(city)
    facts[COUNTRY.name] = facts[COUNTRY.name].fill_null(country)
    facts[ACTIVE.name] = _active(table).replace_strict({True: "yes", False: "no"}, default=None)
    return pl.DataFrame({FACTS[name].column: own for name, own in facts.items() if own.count()})


def _texts(table: Table, fact: Fact) -> pl.Series:
    cells = table.raw(fact.role)[0]
    if fact.many:
        cells = cells.str.replace_all(f"[\n{ITEM_END}]", ",")
    cells = clean_values(cells, "text" if fact.many else "label")
    texts = {cell: fact.read(cell) or None for cell in cells.drop_nulls().unique()}
    return table.noting(
        fact.role, cells.replace_strict(texts, default=None, return_dtype=pl.String)
    )


def _active(table: Table) -> pl.Series:
    """Whether each row's investor still invests, or null."""
    answers = []
    for role, yes, no in (
        ("investor_active", contents.YES, contents.NO),
        ("investor_inactive", contents.NO, contents.YES),
    ):
        said = contents.yes_or_no(table.values(role), f"{yes}|{_ACTIVE}", f"{no}|{_INACTIVE}")
        answers.append(table.noting(role, said))
    # Where some are marked as inactive, a blank says that an investor is not.
    marks = table.raw("investor_inactive")[0]
    answers.append(pl.select(pl.when(marks.is_null() & bool(marks.count())).then(True)).to_series())
    return pl.select(pl.min_horizontal(answers)).to_series()


def _located(locations: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The city and the country of each location."""
    distinct = locations.drop_nulls().unique().to_list()
    columns = {role: [Column("", "", [""] * len(distinct))] for role in REGION.columns}
    places = read_places(columns | {REGION.role: [Column("", "", distinct)]})
    found = [*map(_city_and_country, distinct, places, strict=True)]
    cities, countries = (
        locations.replace(distinct, [pair[at] or None for pair in found]) for at in (0, 1)
    )
    return cities, countries


def _city_and_country(location: str, place: str) -> tuple[str, str]:
    is_address, written = bool(re.search(r"\d", location)), parts_of(location)
    if len(written) > 2 and not is_address and not country_named(written[-1]):
        return "", ""  # A list of cities, of which the last is also a state.
    *inside, last = parts = place.split(", ")
    country = country_named(last)
    if not country or not inside:
        is_city = not (is_address or country or state_named(parts[0], "US") or TOO_WIDE.match(last))
        return parts[0] if is_city else "", country and name_of(country)
    has_state = bool(state_named(inside[-1], country))
    if not has_state and any(map(country_named, inside)):
        return "", ""  # A list of countries.
    # An address starts with its street, so its city is what stands before the state or country.
    city = inside[-2 if has_state and country in KNOWN_BY_CODE and len(inside) > 1 else -1]
    city = city if is_address else inside[0]
    is_city = not re.search(r"\d", city) and not (
        country == "US" and has_state and len(inside) == 1
    )
    return city if is_city else "", name_of(country)
