"""What is known of investors besides their deals."""

from collections.abc import Mapping, Sequence

import polars as pl

from firstcheck_index.vocabulary import plain_key

FACTS = {fact: f"investor.{fact}" for fact in ("type", "country", "city", "website", "active")}
"""Each fact's column in a clean frame. "active" is "yes" or "no"."""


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
    keys = texts.replace({it: plain_key(it).removesuffix("s") for it in texts.unique()})
    usual = _commonest(pl.DataFrame({"key": keys, "text": texts}), "key")
    return keys.replace(usual["key"], usual["text"])
