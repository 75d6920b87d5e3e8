"""Cells that hold several names, with the separator decided once per column."""

import re

import polars as pl

from firstcheck_index.events.reading.names import names_in
from firstcheck_index.events.reading.sheets import ITEM_END

_COMMA = "[,，、]"
# Each separator's pattern, with its weight as evidence: names often hold a comma or " | ", but
# seldom a semicolon or a bare "|".
_SEPARATORS = (
    ("|", r"\|", r"\S\|\S", 3),
    (";", "[;；]", r"[;；]\s*\S", 3),
    (",", _COMMA, _COMMA + r"\s*\S", 1),
    ("|", r"\|", r"\|", 1),
    ("line break", r"\n", r"\S\s*\n\s*\S", 1),
    ("/", "[/／]", "[/／]", 0.2),
)
_KEPT_COMMA = "\ue000"
_SUFFIX = (
    r"(?i),(\s*(l\.?l\.?[cp]|l\.?p|inc|ltd|limited|co|corp|plc|gmbh|pte|pty|s\.a|n\.a|p\.c|[js]r"
    r"|ii|iii|iv|m\.?d|ph\.?d|esq|cfa|cpa|mba)\b\.?\s*([,(]|$))"
)
_AND_THE_REST = (
    r"(?i)\s*(&|\band\b|\+)\s*(\d+ )?(others?|more|existing|several|undisclosed|unnamed|group of"
    r"|angel investors)\b[^,;|]*$|等\d*家?(机构|投资[方人者])?$|(联合|独家)?[领跟]投$"
)
_PARTNERSHIP = r"^(\w+, )+\w+ (&|and) \w"
"""As in "Hale, Dunn & Partners"."""
_LONGEST_TAG = 8
"""In words. Anything longer is a description."""


def choose_separator(cells: pl.Series, plural: bool, shared_deals: float) -> str:
    """What separates the names in a column's cells, or "none".

    A list shows itself by parts that recur in other cells, or by being common. A table with one
    investor a row shows itself by `shared_deals`, the share of rows that repeat an earlier deal.
    """
    cells = cells.drop_nulls()
    cells = cells.gather_every(len(cells) // 60_000 + 1).str.strip_chars()
    if cells.str.contains(ITEM_END, literal=True).any():
        return "list"
    if len(cells) and cells.str.contains(r"(?s)^(\[.*\]|\{.*\})$").sum() > len(cells) / 2:
        return "brackets"
    cells = _keep_inner_commas(cells)
    weights = [int(cells.str.contains(sign).sum()) * weight for _, _, sign, weight in _SEPARATORS]
    name, pattern, sign, _ = _SEPARATORS[weights.index(max(weights))]
    if not max(weights):
        return "none"
    share = int(cells.str.contains(sign).sum()) / len(cells)
    parts = _parts(cells.unique(), pattern).with_columns(
        recurs=pl.col("name").str.strip_chars().str.to_lowercase().is_duplicated()
    )
    lists = parts.group_by("cell").agg(pl.col("recurs").any(), pl.len()).filter(pl.col("len") > 1)
    recurring = lists["recurs"].sum() >= lists.height / 2
    if name == "/":
        # Tags such as "VR/AR" are common, so a slash needs much evidence.
        return name if recurring and share >= 0.3 and lists.height >= 10 else "none"
    if name != "," and share >= 0.05:
        return name
    if share <= shared_deals:
        return name if recurring and share >= 0.02 else "none"
    share -= int(cells.str.contains(_PARTNERSHIP).sum()) / len(cells)
    return name if recurring or plural or share >= 0.25 else "none"


def split_cells(cells: pl.Series, separator: str, kind: str) -> pl.DataFrame:
    """Each `name` in each `cell`, by position. A placeholder keeps its place, as a null."""
    if separator == "none":
        parts = cells.to_frame("name").with_row_index("cell")
    elif separator == "list":
        parts = _parts(cells.str.strip_suffix(ITEM_END), ITEM_END)
    elif separator == "brackets":
        items = cells.str.strip_chars(" []{}").str.extract_all(r""""[^"]*"|'[^']*'|[^,\s][^,]*""")
        parts = _exploded(items).with_columns(pl.col("name").str.strip_chars("'\""))
    else:
        patterns = {name: pattern for name, pattern, _, _ in _SEPARATORS}
        pattern = patterns.get(separator, re.escape(separator))
        parts = _parts(_keep_inner_commas(cells) if separator == "," else cells, pattern)
    if kind == "investor" and separator in (",", ";"):
        parts = _split_last_pair(parts)
    spellings = parts["name"].drop_nulls().unique()
    names = names_in(spellings.str.replace_all(_KEPT_COMMA, ",", literal=True), kind)
    parts = parts.with_columns(
        pl.col("name").replace_strict(spellings, names, default=None, return_dtype=pl.String)
    )
    if kind == "label":
        prose = names.filter(names.str.count_matches(" ", literal=True) >= _LONGEST_TAG)
        described = parts.filter(pl.col("name").is_in(prose.implode()))["cell"]
        parts = parts.filter(~pl.col("cell").is_in(described.implode()))
    return parts


def _keep_inner_commas(cells: pl.Series) -> pl.Series:
    """Hide the commas of "Acme Co., Ltd" and of "Acme (Berlin, Paris)" from the split."""
    for _ in range(2):
        cells = cells.str.replace_all(_SUFFIX, _KEPT_COMMA + "${1}")
        cells = cells.str.replace_all(r"(\([^(),]*),([^()]*\))", "${1}" + _KEPT_COMMA + "${2}")
    return cells


def _parts(cells: pl.Series, pattern: str) -> pl.DataFrame:
    return _exploded(cells.str.replace_all(pattern, ITEM_END).str.split(ITEM_END))


def _exploded(lists: pl.Series) -> pl.DataFrame:
    return lists.to_frame("name").with_row_index("cell").explode("name")


def _split_last_pair(parts: pl.DataFrame) -> pl.DataFrame:
    """Typed lists end in "A and B" or "A & others", but "Hale & Dunn Capital" is one name.

    So a pair splits only if one side stands alone elsewhere, and the other looks like a name.
    """
    name = pl.col("name")
    parts = parts.with_columns(
        name.str.replace(_AND_THE_REST, "").str.replace(r"^\s*(and|&)\s", "").str.strip_chars()
    )
    known = parts["name"].drop_nulls().unique().str.to_lowercase().implode()
    sides = name.str.extract_groups(r"^(.+\S)\s+(?:&|and)\s+(.+)$")
    left, right = sides.struct[0], sides.struct[1]
    alone = [side.str.to_lowercase().is_in(known) for side in (left, right)]
    is_pair = (
        (alone[0] & (alone[1] | right.str.contains(" "))) | (alone[1] & left.str.contains(" "))
    ) & (left != right)
    is_last = pl.col("cell").is_last_distinct()
    # A name that is ever followed by another is whole.
    whole = parts.filter(~is_last & name.str.contains("&| and "))["name"].implode()
    halves = pl.when(is_last & is_pair & ~name.is_in(whole)).then(pl.concat_list(left, right))
    return parts.with_columns(name=halves.otherwise(pl.concat_list(name))).explode("name")
