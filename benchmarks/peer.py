"""LightFM, given what blend is given: every attribute, and time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np
from lightfm import LightFM
from scipy.sparse import coo_matrix, csr_matrix, hstack

from firstcheck_index.arrays import Floats, row_shares
from firstcheck_index.attributes.definitions import AMOUNT, CURRENCY, TAG
from firstcheck_index.data.events import Events
from firstcheck_index.evaluation.replay import place
from firstcheck_index.evaluation.scenarios import tags_only
from firstcheck_index.models.blend.history import FOREVER, History
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.queries.startup import Startup, resolve


class Settings(NamedTuple):
    factors: int
    epochs: int
    l2: float
    half_life: float
    sized: bool = True
    """Whether it uses a round's size and currency."""


_CHOICES = product((32, 64), (2, 5, 15), (1e-6, 1e-4), (1, 3, FOREVER), (True, False))
GRID = [Settings(*point) for point in _CHOICES]


@dataclass(frozen=True, eq=False)
class Peer:
    events: Events
    model: Any

    @cached_property
    def _first_columns(self) -> dict[str, int]:
        sizes = {name: len(self.events.attributes[name].values) for name in _used(self.events)}
        return dict(zip(sizes, accumulate(sizes.values(), initial=1), strict=False))

    def features(self, startup: Startup) -> tuple[list[int], list[float]]:
        """Columns and values: a bias, and for each attribute its values sharing one unit."""
        columns, values = [0], [1.0]
        for name, weights in resolve(self.events, startup).values.items():
            columns += [self._first_columns[name] + position for position in weights]
            total = sum(weights.values())
            values += [weight / total for weight in weights.values()]
        return columns, values

    def factor(self, startup: Startup) -> Floats:
        columns, values = self.features(startup)
        return np.asarray(np.array(values, np.float32) @ self.model.user_embeddings[columns])

    def score(self, startup: Startup) -> Floats:
        """LightFM's factors, scored with plain NumPy."""
        model = self.model
        return np.asarray(model.item_embeddings @ self.factor(startup) + model.item_biases)

    def scores(self, startups: Sequence[Startup]) -> Iterator[Floats]:
        return map(self.score, startups)


def _used(events: Events) -> list[str]:
    return [name for name, data in events.attributes.items() if data.has_rows]


def fit(
    events: Events, settings: Settings, seed: int, only_tags: bool = False, threads: int = 1
) -> Peer:
    """A LightFM user is a round, since stage and size belong to the round. Items are investors."""
    if only_tags:
        events = reduce(Events.without, events.attributes.keys() - {TAG.name}, events)
    elif not settings.sized:
        events = events.without(AMOUNT.name).without(CURRENCY.name)
    first = np.unique(events.round, return_index=True)[1]
    blocks: list[Any] = [csr_matrix(np.ones((len(first), 1)))]
    blocks += [row_shares(events.deal_values(name)[first]) for name in _used(events)]
    where, every = (events.round, events.investor), np.ones(len(events))
    decay = 0.5 ** (History(events).age / settings.half_life)
    model = LightFM(
        settings.factors,
        loss="warp",
        item_alpha=settings.l2,
        user_alpha=settings.l2,
        random_state=seed,
    )
    model.fit(
        coo_matrix((every, where)),
        user_features=csr_matrix(hstack(blocks), dtype=np.float32),
        sample_weight=coo_matrix((decay, where)),
        epochs=settings.epochs,
        num_threads=threads,
    )
    return Peer(events, model)


def tune(events: Events, only_tags: bool = False) -> Settings:
    """The point of the grid with the best RS on a split inside the events."""
    split = split_at(events, cutoff_day(events))
    split = tags_only(split) if only_tags else split

    def mean_rank(settings: Settings) -> float:
        scores = fit(split.train, settings, 0, only_tags).scores(split.targets)
        return float(place(scores, split).ranks.mean())

    return min((point for point in GRID if point.sized or not only_tags), key=mean_rank)
