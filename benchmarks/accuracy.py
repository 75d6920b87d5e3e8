"""blend against the paper's model and tuned LightFM, on each table's default split.

python -m benchmarks.accuracy TABLE...
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmarks import peer
from firstcheck_index.arrays import Floats
from firstcheck_index.evaluation import scenarios
from firstcheck_index.evaluation.replay import place
from firstcheck_index.events.reading.reader import read_events
from firstcheck_index.events.split import Split, cutoff_day, split_at
from firstcheck_index.models.registry import parse_model
from firstcheck_index.trained import Trained

SEEDS = (0, 1, 2)
Figures = dict[tuple[str, str], Floats]
"""RS and recall@10, by scenario and model."""


def figures(model: Trained | peer.Peer, split: Split, asked: Split | None = None) -> Floats:
    outcome = place(model.scores((asked or split).targets), split)
    return np.array([outcome.ranks.mean() / split.pairs.shape[1], outcome.hits(10).mean()])


def measure(table: Path) -> Figures:
    events = read_events([table]).events
    split = split_at(events, cutoff_day(events))
    ours = {n: Trained(parse_model(n), split.train) for n in ("popularity", "probs-cit-w", "blend")}
    peers = {}
    for only_tags in (False, True):
        settings = peer.tune(split.train, only_tags)
        print(f"{table.stem}: LightFM, tags only {only_tags}: {settings}", file=sys.stderr)
        peers[only_tags] = [peer.fit(split.train, settings, seed, only_tags) for seed in SEEDS]

    found: Figures = {}
    for scenario, asked in {
        "all inputs": split,
        "tags only": scenarios.tags_only(split),
        "early stage": scenarios.early_stage(split),
    }.items():
        found |= {(scenario, name): figures(model, asked) for name, model in ours.items()}
        fitted = peers[scenario == "tags only"]
        found[scenario, "LightFM"] = np.mean([figures(one, asked) for one in fitted], axis=0)
    told = scenarios.filling_round(split)
    untold = replace(told, targets=[startup._replace(committed=()) for startup in told.targets])
    found["filling a round", "blend, not told"] = figures(ours["blend"], told, untold)
    found["filling a round", "blend"] = figures(ours["blend"], told)
    return found


def main(tables: list[Path]) -> None:
    results = [measure(table) for table in tables]
    names = " | ".join(table.stem for table in tables)
    print(f"| Scenario | Model | {names} | blend's ratio |")
    print("|---" * (len(tables) + 3) + "|")
    for scenario, model in results[0]:
        cells = " | ".join("{:.3f} / {:.3f}".format(*found[scenario, model]) for found in results)
        ratios = np.array([found[scenario, "blend"] / found[scenario, model] for found in results])
        ratio = "{:.2f} / {:.2f}".format(*map(geometric_mean, ratios.T.tolist()))
        print(f"| {scenario} | {model} | {cells} | {'' if model == 'blend' else ratio} |")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
