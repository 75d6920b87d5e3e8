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
from firstcheck_index.attributes.definitions import AMOUNT, PITCH
from firstcheck_index.attributes.money.sizes import money_of
from firstcheck_index.engine.ranking import scores_of
from firstcheck_index.evaluation import scenarios
from firstcheck_index.evaluation.metrics import tag_guessing
from firstcheck_index.evaluation.replay import place
from firstcheck_index.models.registry import parse_model
from firstcheck_index.models.trained import Trained
from firstcheck_index.queries.split import Split, cutoff_day, split_at
from firstcheck_index.reading.reader import read_events

SEEDS = (0, 1, 2)
type Figures = dict[tuple[str, str], Floats]
"""RS and recall@10, by scenario and model."""


def figures(model: Trained | peer.Peer, split: Split, asked: Split | None = None) -> Floats:
    targets = (asked or split).targets
    scores = scores_of(model, targets) if isinstance(model, Trained) else model.scores(targets)
    outcome = place(scores, split)
    return np.array([outcome.ranks.mean() / split.pairs.shape[1], outcome.hits(10).mean()])


def with_hoped_for_sizes(split: Split) -> Split:
    """A founder knows only what they hope to raise, so each amount is off by a random factor."""
    rng, targets = np.random.default_rng(0), []
    for startup in split.targets:
        real = map(money_of, startup.texts.get(AMOUNT.name, ()))
        hoped = [str(it._replace(number=it.number * 1.5 ** rng.uniform(-1, 1))) for it in real]
        targets.append(startup._replace(texts={**startup.texts, AMOUNT.name: hoped}))
    return replace(split, targets=targets)


def measure(table: Path) -> Figures:
    events = read_events([table]).events
    split = split_at(events, cutoff_day(events))
    ours = {n: Trained(parse_model(n), split.train) for n in ("popularity", "probs-cit-w", "blend")}
    peers = {}
    for only_tags in (False, True):
        settings = peer.tune(split.train, only_tags)
        print(f"{table.stem}: LightFM, tags only {only_tags}: {settings}", file=sys.stderr)
        peers[only_tags] = [peer.fit(split.train, settings, seed, only_tags) for seed in SEEDS]

    asking = {
        "all inputs": split,
        "tags only": scenarios.tags_only(split),
        "one tag": scenarios.one_tag(split),
        "early stage": scenarios.early_stage(split),
        "size off by up to 1.5x": with_hoped_for_sizes(split),
    }
    if split.train.attributes[PITCH.name].texts:
        asking["pitch only"] = scenarios.pitch_only(split)
        guessing = "{:.2f}, and the commonest for {:.2f}".format(
            *tag_guessing(asking["pitch only"])
        )
        print(f"{table.stem}: a pitch's best tag is right for {guessing}", file=sys.stderr)
    found: Figures = {}
    for scenario, asked in asking.items():
        found |= {(scenario, name): figures(model, asked) for name, model in ours.items()}
        fitted = peers[scenario in ("tags only", "one tag")]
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
    for scenario, model in dict.fromkeys(key for found in results for key in found):
        own = [found.get((scenario, model)) for found in results]
        cells = " | ".join("" if it is None else "{:.3f} / {:.3f}".format(*it) for it in own)
        ratios = [
            it[scenario, "blend"] / it[scenario, model] for it in results if (scenario, model) in it
        ]
        ratio = "{:.2f} / {:.2f}".format(*map(geometric_mean, np.array(ratios).T.tolist()))
        print(f"| {scenario} | {model} | {cells} | {'' if model == 'blend' else ratio} |")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
