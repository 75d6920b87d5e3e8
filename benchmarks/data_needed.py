"""How many deals blend needs before it clearly beats popularity.

python -m benchmarks.data_needed TABLE...
"""

import sys
from pathlib import Path

import numpy as np

from firstcheck_index.data.events import Events
from firstcheck_index.evaluation.metrics import estimates
from firstcheck_index.evaluation.replay import replay
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.reading.reader import read_events

SIZES = (1_000, 2_500, 5_000, 10_000)
SAMPLES = 5


def clearly_better(events: Events, size: int, seed: int) -> bool:
    """On about so many events of random companies, by the paired 95% interval of recall@10."""
    kept = np.random.default_rng(seed).random(len(events.companies)) < size / len(events)
    sample = events.where(kept[events.company])
    split = split_at(sample, cutoff_day(sample))
    blend, popularity = (estimates(replay(m, split), split) for m in ("blend", "popularity"))
    return (blend["recall_at_10"] - popularity["recall_at_10"]).interval[0] > 0


def main(tables: list[Path]) -> None:
    every = [read_events([table]).events for table in tables]
    print("| Events | Samples in which blend is clearly better |\n|---|---|")
    for size in SIZES:
        wins = [clearly_better(events, size, seed) for events in every for seed in range(SAMPLES)]
        print(f"| {size:,} | {sum(wins)} of {len(wins)} |", flush=True)


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
