"""From what many rows say of investors to one text for each fact."""

from collections.abc import Mapping, Sequence

import polars as pl

from firstcheck_index.data.facts import APART, FACTS
from firstcheck_index.vocabulary import plain_key


def facts_from(
    rows: pl.DataFrame, investors: int, known: Mapping[str, Sequence[str]] | None = None
) -> dict[str, list[str]]:
    """The facts that some investor has: what most rows with their `position` say, or else "".

    What is `known` already stays where the rows say nothing.
    """
    facts = {}
    for name, fact in FACTS.items():
        texts = pl.Series((known or {}).get(name) or [""] * investors, dtype=pl.String)
        if fact.column in rows.columns:
            said = rows.select("position", text=pl.col(fact.column).cast(pl.String))
            usual = _commonest(said.filter(pl.col("text") != ""), "position")
            texts.scatter(usual["position"], usual["text"])
        if (texts != "").any():
            facts[name] = (_in_one_spelling(texts) if fact.many else texts).to_list()
    return facts


def _commonest(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """Each key's commonest `text`, alphabetically on a tie."""
    tally = rows.group_by(key, "text").len().sort("len", "text", descending=[True, False])
    return tally.filter(pl.col(key).is_first_distinct())


def _in_one_spelling(texts: pl.Series) -> pl.Series:
    """Spellings such as "Family Offices" and "family_office" become the commonest of them."""
    each = texts.str.split(APART).explode()
    keys = each.replace({own: plain_key(own).removesuffix("s") for own in each.unique()})
    usual = _commonest(pl.DataFrame({"key": keys, "text": each}), "key")
    spelled = dict(zip(each, keys.replace(usual["key"], usual["text"]), strict=True))
    merged = pl.element().replace(spelled).unique(maintain_order=True)
    return texts.str.split(APART).list.eval(merged).list.join(APART)
