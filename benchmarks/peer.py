"""LightFM, given what blend is given: tags, stage, region and time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from lightfm import LightFM
from scipy.sparse import coo_matrix, csr_matrix, hstack

from firstcheck_index.arrays import Floats, Ints, counts, row_shares
from firstcheck_index.evaluation.replay import place
from firstcheck_index.evaluation.scenarios import tags_only
from firstcheck_index.events.split import Startup, cutoff_day, split_at
from firstcheck_index.events.table import Events
from firstcheck_index.models.blend.history import FOREVER, History
from firstcheck_index.scoring import resolve


class Settings(NamedTuple):
    factors: int
    epochs: int
    l2: float
    half_life: float


GRID = [Settings(*point) for point in product((32, 64), (5, 15), (1e-6, 1e-4), (1, 3, FOREVER))]


@dataclass(frozen=True, eq=False)
class Peer:
    events: Events
    model: Any

    def features(self, startup: Startup) -> tuple[list[int], list[float]]:
        """Columns and values: a bias, the tags sharing one unit, the stage and the region."""
        query, tags, stages = resolve(self.events, startup), self.events.tags, self.events.stages
        columns = [0]
        if query.stage is not None:
            columns.append(1 + len(tags) + query.stage)
        if query.region is not None:
            columns.append(1 + len(tags) + len(stages) + query.region)
        values = [1.0] * len(columns) + [1 / len(query.tags) for _ in query.tags]
        return columns + [1 + tag for tag in query.tags], values

    def score(self, startup: Startup) -> Floats:
        """LightFM's factors, scored with plain NumPy."""
        columns, values = self.features(startup)
        factor = np.array(values, np.float32) @ self.model.user_embeddings[columns]
        return np.asarray(self.model.item_embeddings @ factor + self.model.item_biases)

    def scores(self, startups: Sequence[Startup]) -> Iterator[Floats]:
        return map(self.score, startups)


def fit(events: Events, settings: Settings, seed: int, only_tags: bool = False) -> Peer:
    """A LightFM user is a round, since the stage belongs to the round. Items are investors."""
    history = History(events)
    first = np.unique(history.round, return_index=True)[1]

    def one_hot(positions: Ints, size: int) -> Any:
        rounds = np.flatnonzero((positions[first] >= 0) & (not only_tags))
        return counts(rounds, positions[first][rounds], (len(first), size))

    blocks = [
        csr_matrix(np.ones((len(first), 1))),
        row_shares(events.company_tag)[events.company[first]],
        one_hot(events.stage, len(events.stages)),
        one_hot(events.region, len(events.regions)),
    ]
    where, every = (history.round, events.investor), np.ones(len(events))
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
        sample_weight=coo_matrix((history.weights(settings.half_life, every), where)),
        epochs=settings.epochs,
    )
    return Peer(events, model)


def tune(events: Events, only_tags: bool = False) -> Settings:
    """The point of the grid with the best RS on a split inside the events."""
    split = split_at(events, cutoff_day(events))
    split = tags_only(split) if only_tags else split

    def mean_rank(settings: Settings) -> float:
        scores = fit(split.train, settings, 0, only_tags).scores(split.targets)
        return float(place(scores, split).ranks.mean())

    return min(GRID, key=mean_rank)
