"""The one scoring path, shared by serving and evaluation: startup -> rows -> sum."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from firstcheck_index.arrays import Floats
from firstcheck_index.events.regions import region_of
from firstcheck_index.events.split import Startup
from firstcheck_index.events.stages import canonical_stage
from firstcheck_index.events.table import Events
from firstcheck_index.models.rows import Kind
from firstcheck_index.vocabulary import Vocabulary

RowKey: TypeAlias = tuple[Kind, int]
Values: TypeAlias = NDArray[Any]
"""A row in its stored number type."""

Fetch: TypeAlias = Callable[[Sequence[RowKey]], list[Values]]
"""Gets one model's rows, from Redis or from a trained model."""

PRIOR: RowKey = ("prior", 0)
FIXED_POINT = 1 / 1024
"""What 1 is worth in a 16-bit row. Log odds from -32 to 32 fit, in steps of 0.001."""


@dataclass(frozen=True)
class Layout:
    """Which rows a model has, and how they add up. See `Rows` for the two rules."""

    kinds: tuple[Kind, ...]
    blended: bool

    @property
    def number_type(self) -> str:
        return "int16" if self.blended else "float32"

    @cached_property
    def unit(self) -> float:
        return FIXED_POINT if self.blended else 1.0


class Query(NamedTuple):
    """A startup in an index's positions."""

    tags: list[int]
    stage: int | None
    region: int | None
    committed: list[int]
    unknown: list[tuple[str, str]]
    """The (field, name) of everything that the index does not know."""


class Terms(NamedTuple):
    """The rows to add for a query. The first `averaged` of them count as their mean."""

    keys: list[RowKey]
    averaged: int


def find_all(
    vocabulary: Vocabulary, names: Iterable[str], field: str, unknown: list[tuple[str, str]]
) -> list[int]:
    """The distinct positions of the known names, in order. The others join `unknown`."""
    found = set()
    for name in names:
        position = vocabulary.find(name)
        if position is not None:
            found.add(position)
        elif name.strip() and (field, name) not in unknown:
            unknown.append((field, name))
    return sorted(found)


def resolve(events: Events, startup: Startup) -> Query:
    """Look a startup's names up. Nothing is guessed: an unknown name is listed and left out."""
    unknown: list[tuple[str, str]] = []
    tags = find_all(events.tags, startup.tags, "tag", unknown)
    stage = region = None
    if startup.stage and (stage := events.stages.find(canonical_stage(startup.stage))) is None:
        unknown.append(("stage", startup.stage))
    if startup.region and (region := events.regions.find(startup.region)) is None:
        region = events.regions.find(region_of(startup.region))
        if region is None:
            unknown.append(("region", startup.region))
    committed = []
    if startup.committed:
        committed = find_all(events.investors, startup.committed, "investor", unknown)
    return Query(tags, stage, region, committed, unknown)


def terms_of(layout: Layout, query: Query) -> Terms:
    """The rows that score a query. With no known tag, a plain model falls back on its prior."""
    kinds = layout.kinds
    keys: list[RowKey] = [("tag", tag) for tag in query.tags] if "tag" in kinds else []
    if not layout.blended:
        return Terms(keys or [PRIOR], 0)
    averaged = len(keys)
    keys.append(PRIOR)
    if query.stage is not None and "stage" in kinds:
        keys.append(("stage", query.stage))
    if query.region is not None and "region" in kinds:
        keys.append(("region", query.region))
    if query.committed and "committed" in kinds:
        keys += [("committed", investor) for investor in query.committed]
    return Terms(keys, averaged)


def add(rows: Sequence[Values], averaged: int) -> Floats:
    """The sum of rows, in stored units.

    Every step is element by element and never decreases with its inputs. So the same steps on a
    slice of the rows give exactly that slice of the sum, and on upper bounds give an upper bound.
    """
    if len(rows) == 1:
        return rows[0].astype(np.float32)
    total: Floats = np.add(rows[0], rows[1], dtype=np.float32)
    if averaged > 1:
        for row in rows[2:averaged]:
            total += row
        total *= 1 / averaged
    for row in rows[max(averaged, 2) :]:
        total += row
    return total
