"""Cells that hold several names, with the separators decided once per column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from firstcheck_index.reading.cells.names import (
    CLAUSE_END,
    CROWD,
    CROWD_IN_LIST,
    LEAD_MARK,
    LEGAL_FORMS,
    any_form,
    names_in,
)
from firstcheck_index.reading.files.sheets import ITEM_END


@dataclass(frozen=True)
class _Separator:
    pattern: str
    weight: float
    """As evidence of a list: names often hold a comma, but seldom a semicolon. One without weight
    counts only where it stands between names that are known from other cells."""
    in_tags: bool = True
    alone: bool = False
    """Whether it is part of a name in a column that has another separator."""


_SEPARATORS = {
    "|": _Separator(r"\|", 3),
    ";": _Separator("[;；]", 3),
    "++": _Separator(r"\+\+", 3, in_tags=False),
    ",": _Separator("[,，、]", 1),
    " | ": _Separator(r"\s\|\s", 1),
    " + ": _Separator(r"\s\+\s", 1),
    "line break": _Separator(r"\n", 1),
    "/": _Separator("[/／]", 0.2),
    "+": _Separator(r"\+", 0, in_tags=False),
    " and ": _Separator(r"\sand\s", 0, in_tags=False, alone=True),
    " & ": _Separator(r"\s&\s", 0, in_tags=False, alone=True),
    "·": _Separator(r"\s[·•]\s|\t", 0),
}
_KEPT_COMMA = "\ue000"
_WEAK_COMMA = "weak comma"
"""Among the separators, it says that a comma counts only in a cell without a clearer one."""
BY_HAND = ("|", ";", "line break", ",", _WEAK_COMMA)
"""A few cells typed by hand are no evidence, so any of the usual separators counts in them."""
_MOST_INNER_COMMAS = 10
_TITLE = r"[js]r|ii|iii|iv|m\.?d|ph\.?d|esq|cfa|cpa|mba"
_SUFFIX = rf"(?i),(\s*({any_form(LEGAL_FORMS)}|({_TITLE})\.?)\s*([,;|+(，、；\n]|$|\band\b|& ))"
_AND_THE_REST = (
    r"(?i)\s*(&|\band\b|\+)\s*(\d+ )?(others?|more|existing|several|undisclosed|unnamed|group of"
    r"|angel investors)\b[^,;|]*$|^\s*\d+ (others|angels)$|等\d*家?(机构|投资[方人者])?$"
)
_PARTNERSHIP = r"^(\w+, )+\w+ (&|and) \w"
"""As in "Hale, Dunn & Partners"."""
_SURNAME_FIRST = r"^((van|von|de|der|la|le|di) )*[\w'’-]+, [\w'’.-]+( \w\.?)?$"
"""As in "Marn, Jo"."""
_FIRM = r"\w (Capital|Ventures|Fund|Partners|VC)$"
_LONGEST_TAG = 8
"""In words. Anything longer is a description."""


def choose_separators(cells: pl.Series, kind: str, plural: bool, shared_deals: float) -> list[str]:
    """What separates the names in a column's cells, the main separator first.

    `plural` says whether the header promises lists. `shared_deals` is the share of rows that repeat
    an earlier deal, by which a table with one investor a row shows itself.
    """
    cells = cells.drop_nulls()
    cells = cells.gather_every(len(cells) // 60_000 + 1).str.strip_chars()
    if cells.str.contains(ITEM_END, literal=True).any():
        return ["list"]
    if cells.str.contains(r"(?s)^(\[.*\]|\{.*\})$").sum() > len(cells) / 2:
        return ["brackets"]
    cells = _keep_inner_commas(cells)
    possible = [
        name for name, separator in _SEPARATORS.items() if kind == "investor" or separator.in_tags
    ]
    shares = {name: _share_with(cells, name) for name in possible}
    possible = [name for name in possible if shares[name]]
    weighty = [name for name in possible if _SEPARATORS[name].weight]
    if kind != "investor" and "," in weighty and _commas_are_inside(cells, weighty):
        weighty.remove(",")
    main = max(weighty, key=lambda name: shares[name] * _SEPARATORS[name].weight, default=None)
    chosen = [main] if main and _separates(cells, main, kind, plural, shared_deals) else []
    for name in possible:
        if name in chosen or (chosen and _SEPARATORS[name].alone):
            continue
        if name == "/" and kind != "investor":  # "VR" and "AR" are tags, and so is "VR/AR".
            continue
        if not chosen and shares[name] <= shared_deals:
            continue
        # In typed lists of investors, a comma that is common mostly stands between names.
        likely = bool(chosen) and name == "," and kind == "investor" and shares[name] >= 0.1
        names = _parts(cells.unique(), chosen)["name"]
        if (chosen and name == ";") or _joins_names(names, name, likely):
            chosen.append(name)
    return chosen


def _commas_are_inside(cells: pl.Series, present: Sequence[str]) -> bool:
    """Beside a clearer separator, as in "Homes; Heat, Light", commas whose parts never regroup."""
    if not (clearer := [name for name in present if name in (";", "|")]):
        return False
    names = _parts(cells.unique(), clearer)["name"].str.strip_chars().str.to_lowercase().unique()
    return not _joins_names(names, ",", likely=False)


def with_separators(chosen: list[str], sure: Sequence[str]) -> list[str]:
    """The chosen separators and the `sure` ones, unless the cells are real or printed lists."""
    return chosen if {"list", "brackets"} & {*chosen} else [*dict.fromkeys([*chosen, *sure])]


def _share_with(cells: pl.Series, separator: str) -> float:
    """The share of cells in which a separator stands between two things."""
    pattern = _SEPARATORS[separator].pattern
    sign = r"\S\|\S" if separator == "|" else rf"\S\s*({pattern})\s*\S"
    return int(cells.str.contains(sign).sum()) / max(len(cells), 1)


def _separates(cells: pl.Series, name: str, kind: str, plural: bool, shared_deals: float) -> bool:
    """A list shows itself by parts that recur in other cells, or by being common."""
    share = _share_with(cells, name)
    distinct = cells.unique()
    lowered = pl.col("name").str.strip_chars().str.to_lowercase()
    parts = _parts(distinct, [name]).with_columns(lowered)
    listed = pl.len().over("cell") > 1
    lists = parts.with_columns(recurs=pl.col("name").is_duplicated()).filter(listed)
    count = lists["cell"].n_unique()
    recurring = lists.filter("recurs")["cell"].n_unique() >= count / 2
    if name == "/":
        # Tags such as "VR/AR" are common, so a slash needs much evidence.
        return recurring and share >= 0.3 and count >= 10
    if name == "," and kind == "investor" and _are_people(distinct, plural):
        return False
    if name not in (",", " + ") and share >= 0.05:
        return True
    if share <= shared_deals:
        return recurring and share >= 0.02
    share -= int(cells.str.contains(_PARTNERSHIP).sum()) / len(cells)
    return recurring or plural or share >= 0.25


def _are_people(cells: pl.Series, plural: bool) -> bool:
    """Whether the commas are those of "Marn, Jo": no surname is also a first name or a whole cell.

    One or two such cells among few others, or under a plural header, are more likely a list.
    """
    with_comma = cells.filter(cells.str.contains(",", literal=True))
    people = with_comma.filter(with_comma.str.contains(_SURNAME_FIRST))
    partnerships = int(with_comma.str.contains(_PARTNERSHIP).sum())
    if len(people) + partnerships < 0.8 * len(with_comma) or not len(people):
        return False
    surnames, first_names = ({*people.str.split(", ").list.get(at)} for at in (0, 1))
    if surnames & first_names or (surnames | first_names) & {*cells}:
        return False
    return len(people) < len(cells) / 4 or (len(people) > 2 and not plural)


def _joins_names(names: pl.Series, separator: str, likely: bool) -> bool:
    """Whether most of what a separator would cut from these names is known from other cells.

    For a `likely` separator it is enough to have two words, as "Marn" of "Marn, Jo" has not.
    """
    names = names.str.strip_chars().str.to_lowercase().unique()
    joined = names.filter(names.str.contains(_SEPARATORS[separator].pattern))
    parts = _parts(joined, [separator])["name"].str.strip_chars()
    # One word, such as "Capital", recurs by chance.
    two_words = parts.str.contains(r" |\p{Han}{3}")
    known = parts.is_in(names.implode()) | (two_words & (parts.is_duplicated() | likely))
    return 2 * int(known.sum()) > len(parts)


def split_cells(cells: pl.Series, separators: Sequence[str], kind: str) -> pl.DataFrame:
    """Each `name` in each `cell`, by position, and whether it is marked as having `led`.

    A placeholder keeps its place, as a null.
    """
    if "list" in separators:
        parts = _parts(cells.str.strip_suffix(ITEM_END), [])
    elif "brackets" in separators:
        items = cells.str.strip_chars(" []{}").str.extract_all(r""""[^"]*"|'[^']*'|[^,\s][^,]*""")
        parts = _exploded(items).with_columns(pl.col("name").str.strip_chars("'\""))
    else:
        if kind == "investor" and separators:
            cells = cells.str.replace(CROWD_IN_LIST, "")
        if _WEAK_COMMA in separators:
            whole = cells.str.contains(rf"[;；|]|{_PARTNERSHIP.replace('(&|and)', '&')}")
            cells = cells.str.replace_all(",", _KEPT_COMMA).zip_with(whole, cells)
            separators = [name for name in separators if name != _WEAK_COMMA]
        parts = _parts(
            _keep_inner_commas(cells) if {",", ";"} & {*separators} else cells, separators
        )
    if kind == "investor":
        parts = _with_leads(parts, listed=bool(separators))
        if {",", ";"} & {*separators}:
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


def _with_leads(parts: pl.DataFrame, listed: bool) -> pl.DataFrame:
    """Say who `led`. Outside lists, a rare closing 领投 is how the source spells that name."""
    name = pl.col("name").str.strip_chars()
    parts = parts.with_columns(led=name.str.contains(LEAD_MARK))
    ends_clause = name.str.contains(CLAUSE_END)
    if (parts.select(ends_clause.mean()).item() or 0) <= (0 if listed else 0.01):
        return parts
    in_clause = pl.when(ends_clause).then(name.str.ends_with("领投")).backward_fill().over("cell")
    led = pl.col("led") | in_clause.fill_null(False)
    return parts.with_columns(name.str.replace(CLAUSE_END, ""), led=led)


def _keep_inner_commas(cells: pl.Series) -> pl.Series:
    """Hide the commas of "Acme Co., Ltd" and of "Acme (Berlin, Paris)" from the split."""
    for _ in range(_MOST_INNER_COMMAS):
        hidden = cells.str.replace_all(_SUFFIX, _KEPT_COMMA + "${1}")
        hidden = hidden.str.replace_all(
            r"(\([^(),;]*)[,;]([^()]*\))", "${1}" + _KEPT_COMMA + "${2}"
        )
        if hidden.equals(cells):
            break
        cells = hidden
    return cells


def _parts(cells: pl.Series, separators: Sequence[str]) -> pl.DataFrame:
    """Each `name` in each `cell`. A separator that the user made up is taken as it is."""
    for name in separators:
        pattern = _SEPARATORS[name].pattern if name in _SEPARATORS else re.escape(name)
        cells = cells.str.replace_all(pattern, ITEM_END)
    return _exploded(cells.str.split(ITEM_END))


def _exploded(lists: pl.Series) -> pl.DataFrame:
    return lists.to_frame("name").with_row_index("cell").explode("name")


def _split_last_pair(parts: pl.DataFrame) -> pl.DataFrame:
    """Typed lists end in "A and B" or "A & others", but "Hale & Dunn Capital" is one name.

    So a pair splits only if one side stands alone elsewhere, and the other looks like a name, or if
    both end as firms do.
    """
    name = pl.col("name")
    named = pl.when(~name.str.strip_chars().str.contains(f"(?i)^({CROWD})$"))
    parts = parts.with_columns(
        named.then(name)
        .str.replace(_AND_THE_REST, "")
        .str.replace(r"^\s*(and|&)\s", "")
        .str.strip_chars()
    )
    known = parts["name"].drop_nulls().unique().str.to_lowercase().implode()
    sides = name.str.extract_groups(r"^(.+\S)\s+(?:&|and|et|und)\s+(.+)$")
    left, right = sides.struct[0], sides.struct[1]
    left_known, right_known = (side.str.to_lowercase().is_in(known) for side in (left, right))
    both_names = (left_known | left.str.contains(" ")) & (right_known | right.str.contains(" "))
    both_firms = left.str.contains(_FIRM) & right.str.contains(_FIRM)
    is_pair = (((left_known | right_known) & both_names) | both_firms) & (left != right)
    is_last = pl.col("cell").is_last_distinct()
    # A name that is ever followed by another is whole.
    whole = parts.filter(~is_last & name.str.contains("&| and "))["name"].implode()
    halves = pl.when(is_last & is_pair & ~name.is_in(whole)).then(pl.concat_list(left, right))
    return parts.with_columns(name=halves.otherwise(pl.concat_list(name))).explode("name")
