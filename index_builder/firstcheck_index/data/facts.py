"""What is known of investors besides their deals."""

from collections.abc import Mapping, Sequence

import polars as pl

from firstcheck_index.vocabulary import plain_key

FACTS = {fact: f"investor.{fact}" for fact in ("type", "country", "city", "website", "active")}
"""Each fact's column in a clean frame. "active" is "yes" or "no"."""
TYPES_APART = ", "
"""What stands between an investor's types, the main one first. No type has a comma."""


def types_in(text: str) -> list[str]:
    return text.split(TYPES_APART) if text else []


def facts_from(
    rows: pl.DataFrame, investors: int, known: Mapping[str, Sequence[str]] | None = None
) -> dict[str, list[str]]:
    """The facts that some investor has: what most rows with their `position` say, or else "".

    What is `known` already stays where the rows say nothing.
    """
    facts = {}
    for fact, column in FACTS.items():
        texts = pl.Series((known or {}).get(fact) or [""] * investors, dtype=pl.String)
        if column in rows.columns:
            said = rows.select("position", text=pl.col(column).cast(pl.String))
            usual = _commonest(said.filter(pl.col("text") != ""), "position")
            texts.scatter(usual["position"], usual["text"])
        if (texts != "").any():
            facts[fact] = (_in_one_spelling(texts) if fact == "type" else texts).to_list()
    return facts


def _commonest(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """Each key's commonest `text`, alphabetically on a tie."""
    tally = rows.group_by(key, "text").len().sort("len", "text", descending=[True, False])
    return tally.filter(pl.col(key).is_first_distinct())


def _in_one_spelling(texts: pl.Series) -> pl.Series:
    """Spellings such as "Family Offices" and "family_office" become the commonest of them."""
    each = texts.str.split(TYPES_APART).explode()
    keys = each.replace({own: plain_key(own).removesuffix("s") for own in each.unique()})
    usual = _commonest(pl.DataFrame({"key": keys, "text": each}), "key")
    spelled = dict(zip(each, keys.replace(usual["key"], usual["text"]), strict=True))
    merged = pl.element().replace(spelled).unique(maintain_order=True)
    return texts.str.split(TYPES_APART).list.eval(merged).list.join(TYPES_APART)
