"""Whether blend's shares hold, and how well they rank startups for an investor.

python -m benchmarks.shares TABLE...
"""

import sys
from pathlib import Path

from firstcheck_services.local import LocalClient


def main(tables: list[Path]) -> None:
    print("| Table | Pairs | Top 10 | Top 50 | One tag: top 10 | Top 50 | Picks |")
    for table in tables:
        market = LocalClient(table)
        whole, one_tag = (
            market.evaluate(models=["blend"], rolling=3, scenario=scenario).overall.shares
            for scenario in (None, "one-tag")
        )
        cells = [
            f"{check.expected_recall_at[size]:.3f} / {check.real_recall_at[size]:.3f}"
            for check in (whole, one_tag)
            for size in (10, 50)
        ]
        picks = f"{whole.picks_by_share:.2f} / {whole.picks_by_sector:.2f}"
        print(f"| {table.stem} | {whole.picks:,} | {' | '.join(cells)} | {picks} |", flush=True)


if __name__ == "__main__":
    main([*map(Path, sys.argv[1:])])
