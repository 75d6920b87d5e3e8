"""What blend loses to eight-bit rows and to sparse ones, pooled over three splits of each table.

python -m benchmarks.compaction TABLE...
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np

from firstcheck.v1.evaluation_pb2 import EvaluateRequest
from firstcheck_index.arrays import Floats
from firstcheck_index.evaluation.replay import replay
from firstcheck_index.models import layout as scoring
from firstcheck_index.models import registry
from firstcheck_index.queries.split import Split
from firstcheck_index.reading.reader import read_events
from firstcheck_services.evaluation.study import splits_of

SPLITS = 3
EXACT = "Every row dense, and not rounded"
SETTINGS = {
    EXACT: (sys.maxsize, "float32"),
    "As built": (scoring.DENSE_ENTRIES, registry.LOG_ODDS_TYPE),
    "With only a large market's room for each event": (0, registry.LOG_ODDS_TYPE),
}
"""The dense entries that always have room, and the rows' number type."""


def outcomes(split: Split, room: int, number_type: str) -> Floats:
    """For each pair, its rank as a share of the candidates, and whether it is in the top ten."""
    with (
        patch.object(scoring, "DENSE_ENTRIES", room),
        patch.object(registry, "LOG_ODDS_TYPE", number_type),
    ):
        outcome = replay("blend", split)
    return np.column_stack([outcome.ranks / split.pairs.shape[1], outcome.hits(10)])


def main(tables: list[Path]) -> None:
    rolling = EvaluateRequest(rolling=SPLITS)
    splits = [
        split for table in tables for split in splits_of(read_events([table]).events, rolling)
    ]
    pairs = {
        name: np.concatenate([outcomes(split, *setting) for split in splits])
        for name, setting in SETTINGS.items()
    }
    print(f"| Rows, over {len(pairs[EXACT]):,} pairs | RS | Recall@10 |\n|---|---|---|")
    for name, found in pairs.items():
        figures = zip(found.mean(axis=0), pairs[EXACT].mean(axis=0), strict=True)
        cells = " | ".join(f"{own:.4f} ({own / exact - 1:+.1%})" for own, exact in figures)
        print(f"| {name} | {cells} |")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
