"""Variations on a split: which targets are asked about, and what they reveal."""

from dataclasses import replace

import numpy as np

from firstcheck_index.errors import Refused
from firstcheck_index.events.split import Split, Startup
from firstcheck_index.events.stages import EARLY_STAGES


def tags_only(split: Split) -> Split:
    return replace(split, targets=[Startup(startup.tags) for startup in split.targets])


def early_stage(split: Split) -> Split:
    early = [startup.stage in EARLY_STAGES for startup in split.targets]
    return _only(split, early, "is at series A or earlier")


def filling_round(split: Split) -> Split:
    """Targets with several investors reveal one, drawn at random, and seek the others."""
    split = _only(split, (np.diff(split.pairs.indptr) > 1).tolist(), "has several known investors")
    pairs = split.pairs.copy()
    revealed = np.random.default_rng(0).integers(pairs.indptr[:-1], pairs.indptr[1:])
    targets = [
        startup._replace(committed=(split.train.investors[investor],))
        for startup, investor in zip(split.targets, pairs.indices[revealed], strict=True)
    ]
    pairs.data[revealed] = 0
    pairs.eliminate_zeros()
    return replace(split, targets=targets, pairs=pairs)


def _only(split: Split, keep: list[bool], quality: str) -> Split:
    kept = np.flatnonzero(keep)
    if not len(kept):
        raise Refused(f"no startup in the test period {quality}")
    return replace(split, targets=[split.targets[at] for at in kept], pairs=split.pairs[kept])
