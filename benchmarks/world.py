"""A synthetic market of world size, with the long tails of keywords and cities of a real one."""

from pathlib import Path

import numpy as np
import polars as pl

from firstcheck_index.synthetic.details import with_details
from firstcheck_index.synthetic.market import synthetic_market

INDUSTRIES, KEYWORDS, STATES, CITIES = 800, 20_000, 2_500, 20_000
KEYWORDS_A_COMPANY = 3


def world_table(folder: Path, shrink: int = 1) -> Path:
    """The market as a CSV file, or a fraction of it with that fraction of keywords and places."""
    path = folder / f"world-{shrink}.csv"
    if not path.exists():
        # A few more rows and investors than stated, since some rows repeat a deal.
        sizes = (2_050_000 // shrink, 309_000 // shrink, 600_000 // shrink)
        market = with_details(synthetic_market(*sizes, INDUSTRIES))
        market = market.join(_tails(market["company"].unique().sort(), shrink), on="company")
        market.select(
            "investor",
            "company",
            "date",
            "stage",
            "amount",
            "description",
            tags=pl.col("tags").list.concat("keywords").list.join("|"),
            region="place",
        ).write_csv(path)
    return path


def _tails(companies: pl.Series, shrink: int) -> pl.DataFrame:
    """Each company's keywords and place, drawn by Zipf's law."""
    rng = np.random.default_rng(0)
    keywords = (KEYWORDS // shrink + 1) ** rng.random((len(companies), KEYWORDS_A_COMPANY))
    cities = (CITIES // shrink + 1) ** rng.random(len(companies))
    drawn = pl.DataFrame([companies, pl.Series("keywords", keywords.astype(int)).arr.to_list()])
    city = pl.lit(pl.Series(cities.astype(int)))
    state = city % (STATES // shrink)
    return drawn.with_columns(
        pl.col("keywords").list.eval(pl.format("keyword{}", pl.element())),
        place=pl.format("Town{}, Shire{}, Land{}", city, state, state % 50),
    )
