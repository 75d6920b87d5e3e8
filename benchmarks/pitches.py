"""How often the tags that are taken from founders' own pitches are right.

The file has the columns company, tags, short and long. Its first companies are asked about, with
each of their two pitches, against a table of the others.
"""

import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import polars as pl

from firstcheck_services.local import LocalClient

ASKED = 400


class Figures(NamedTuple):
    best: float
    shown: float
    without_tag: float


def figures(client: LocalClient, asked: Iterable[Mapping[str, str]]) -> Figures:
    """A pitch that gets no tag counts as one whose best tag is wrong."""
    answers = [
        [tag in row["tags"].split("|") for tag in client.recommend(pitch=pitch).inferred_tags]
        for row in asked
        for pitch in (row["short"], row["long"])
        if pitch
    ]
    best = sum(any(own[:1]) for own in answers) / len(answers)
    shown = sum(map(sum, answers)) / sum(map(len, answers))
    return Figures(best, shown, answers.count([]) / len(answers))


def main(path: str) -> None:
    companies = pl.read_csv(path)
    table = companies[ASKED:].select("company", "tags", description="short", investor=pl.lit("Elm"))
    print("| Table | Encoder | Best tag is right | Shown tags that are right | No tag |")
    for name, deals in (("Only tags", table.drop("description")), ("Descriptions too", table)):
        for encoder in ("none", ""):
            found = figures(LocalClient(deals, encoder=encoder), companies[:ASKED].to_dicts())
            print("", name, encoder or "default", *(f"{own:.3f}" for own in found), "", sep=" | ")


if __name__ == "__main__":
    main(*sys.argv[1:])
