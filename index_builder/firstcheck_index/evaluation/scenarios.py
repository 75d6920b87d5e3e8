"""Variations on a split: which targets are asked about, and what they reveal."""

from dataclasses import replace

import numpy as np

from firstcheck_index.attributes.definitions import PITCH, STAGE, TAG
from firstcheck_index.attributes.stages import EARLY_STAGES
from firstcheck_index.errors import Refused
from firstcheck_index.queries.split import Split
from firstcheck_index.queries.startup import Startup, resolve


def tags_only(split: Split) -> Split:
    targets = [Startup({TAG.name: startup.texts.get(TAG.name, [])}) for startup in split.targets]
    return replace(split, targets=targets)


def one_tag(split: Split) -> Split:
    """Each target gives only its rarest known tag."""
    train = split.train
    sizes = np.bincount(train.company_tag.indices)
    known = [resolve(train, startup).tags for startup in tags_only(split).targets]
    chosen = [[train.tags[tags[sizes[tags].argmin()]]] if tags else [] for tags in known]
    return replace(split, targets=[Startup({TAG.name: tag}) for tag in chosen])


def pitch_only(split: Split) -> Split:
    """Targets with a description hide their tags, and give all else."""
    described = [PITCH.name in startup.texts for startup in split.targets]
    split = _only(split, described, "has a description")
    targets = [
        Startup({name: texts for name, texts in startup.texts.items() if name != TAG.name})
        for startup in split.targets
    ]
    return replace(split, targets=targets, hidden=split.targets)


def early_stage(split: Split) -> Split:
    stages = [startup.texts.get(STAGE.name, [""])[0] for startup in split.targets]
    early = [stage in EARLY_STAGES for stage in stages]
    return _only(split, early, "is at series A or earlier")


def filling_round(split: Split) -> Split:
    """Targets with several investors reveal one, drawn at random, and seek the others."""
    split = _only(split, (np.diff(split.pairs.indptr) > 1).tolist(), "has several known investors")
    pairs = split.pairs.copy()
    revealed = np.random.default_rng(0).integers(pairs.indptr[:-1], pairs.indptr[1:])
    targets = [
        startup._replace(committed=(split.train.investors.ids[investor],))
        for startup, investor in zip(split.targets, pairs.indices[revealed], strict=True)
    ]
    pairs.data[revealed] = 0
    pairs.eliminate_zeros()
    return replace(split, targets=targets, pairs=pairs)


def _only(split: Split, keep: list[bool], quality: str) -> Split:
    kept = np.flatnonzero(keep)
    if not len(kept):
        raise Refused(f"no startup in the test period {quality}")
    targets, companies = [split.targets[at] for at in kept], split.companies.take(kept.tolist())
    return replace(split, targets=targets, pairs=split.pairs[kept], companies=companies)
