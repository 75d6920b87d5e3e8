"""Us and the peers side by side, in one run. Needs Linux, two cores, h2load and redis-server.

python -m benchmarks.speed TABLE [serving] [building] [world] [features]
python -m benchmarks.speed DESCRIBED_TABLE pitches
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import building, serving
from benchmarks.features import answers, features
from benchmarks.rig import Rig
from benchmarks.world import world_table

PARTS = ("serving", "building", "world", "features")


def figures(part: str, rig: Rig, table: Path) -> Iterator[serving.Figure]:
    if part == "serving":
        yield from serving.small(rig, table)
        yield from serving.synthetic(rig, 19)
    elif part == "pitches":
        yield from serving.pitches(rig, table)
    elif part == "building":
        yield from building.small(rig, table)
    elif part == "world":
        redis = rig.redis()
        yield from building.world(rig, redis)
        yield from serving.world(rig, world_table(rig.folder), redis)
        yield from answers(rig, world_table(rig.folder), "World size", redis)
    else:
        yield from features(rig, table, table.stem, with_sweep=True)
        tenth = world_table(rig.folder, 10)
        yield from features(rig, tenth, "A tenth of world size", with_sweep=False)


def main(table: Path, parts: list[str]) -> None:
    print("| Measure | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for part in parts or PARTS:
            with Rig(Path(folder)) as rig:
                for measure, result in figures(part, rig, table):
                    print(f"| {measure} | {result} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= {*PARTS, "pitches"}:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
