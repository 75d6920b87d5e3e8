"""What a row says about its investor, in a funding file or in the directory."""

import polars as pl

from firstcheck_index.attributes.columns import Column
from firstcheck_index.attributes.definitions import REGION
from firstcheck_index.attributes.places.gazetteer import country_named, name_of, state_named
from firstcheck_index.attributes.places.spelling import TOO_WIDE, read_places
from firstcheck_index.events.facts import FACTS
from firstcheck_index.events.reading import contents
from firstcheck_index.events.reading.table import Table

_ACTIVE = r"active(ly .*)?|operating|open|investing|live|deploying|活跃|运营中"
_INACTIVE = (
    r"in-?active|(not|no longer) (active|investing|making .*)|closed|defunct|dormant|dead|dissolved"
    r"|liquidated|retired|shut ?down|(wound|winding) (down|up)|out of business"
    "|不活跃|已?(关闭|注销)"
)


def facts_of(table: Table) -> pl.DataFrame:
    """A column for each of the `FACTS` that the table has for some row."""
    city, country = _located(table.values("investor_location", "label"))
    countries = table.values("investor_country", "label").fill_null(country)
    codes = {text: country_named(text) for text in countries.drop_nulls().unique()}
    types = table.values("investor_type")
    facts = {
        "type": types.str.extract(r"[\w(][^,;|，、\]\"]*", 0).str.strip_chars(" '"),
        "country": countries.replace({text: name_of(it) for text, it in codes.items() if it}),
        "city": table.values("investor_city", "label").fill_null(city),
        "website": table.values("investor_website"),
        "active": _active(table).replace_strict({True: "yes", False: "no"}, default=None),
    }
    return pl.DataFrame({FACTS[fact]: texts for fact, texts in facts.items() if texts.count()})


def _active(table: Table) -> pl.Series:
    """Whether each row's investor still invests, or null. A cell that says neither is noted."""
    answers = []
    for role, yes, no in (
        ("investor_active", contents.YES, contents.NO),
        ("investor_inactive", contents.NO, contents.YES),
    ):
        cells = table.values(role)
        answers.append(contents.yes_or_no(cells, f"{yes}|{_ACTIVE}", f"{no}|{_INACTIVE}"))
        if len(unread := cells.filter(answers[-1].is_null()).drop_nulls()):
            table.notes.append(
                f"{table.sheet.name}: {len(unread):,} cells of {table.header(role)!r}, such as"
                f" {unread[0][:40]!r}, say neither active nor inactive"
            )
    return pl.select(pl.min_horizontal(answers)).to_series()


def _located(locations: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The city and the country of each location."""
    distinct = locations.drop_nulls().unique().to_list()
    columns = {role: [Column("", "", [""] * len(distinct))] for role in REGION.columns}
    places = read_places(columns | {REGION.role: [Column("", "", distinct)]})
    found = [_city_and_country(place.split(", ")) for place in places]
    cities, countries = (
        locations.replace(distinct, [pair[at] or None for pair in found]) for at in (0, 1)
    )
    return cities, countries


def _city_and_country(parts: list[str]) -> tuple[str, str]:
    first, last = parts[0], parts[-1]
    is_state = len(parts) < 3 and state_named(first, "US")
    if country_named(first) and not is_state and country_named(first) != country_named(last):
        return "", ""  # A list of countries.
    is_city = not (is_state or country_named(first) or TOO_WIDE.fullmatch(first))
    return first if is_city else "", last if country_named(last) else ""
