"""A seeded synthetic market with invented names, for the demo, tests and benchmarks."""

from datetime import date

import numpy as np
import polars as pl

from firstcheck_index.arrays import Floats, Ints
from firstcheck_index.data.days import YEAR, to_day
from firstcheck_index.synthetic.details import FIRM_TYPES, NICHES, SECTORS

_STAGES = {"pre-seed": 0.15, "seed": 0.4, "series-a": 0.3, "series-b": 0.15}
_REGIONS = ("Northport", "Eastmere", "Southvale", "Westhaven", "Midfield", "Lakeshore")
_SYLLABLES = tuple(lead + vowel for lead in "bdfgklmnprstvz" for vowel in "aeiou")
_FIRMS = tuple(FIRM_TYPES)
_START = to_day(date(2015, 1, 1))
_YEARS = 10


def synthetic_market(
    events: int = 20_000,
    investors: int = 2_000,
    companies: int = 6_000,
    tags: int = 96,
    seed: int = 0,
) -> pl.DataFrame:
    """A clean frame of about `events` rows, in which nearly every investor and company occurs.

    Investors are heavy-tailed in size. Each favours a sector, a stage and a region, and is active
    for some years. Sectors rise and fall, and a company's backers often return for later rounds.
    """
    rng = np.random.default_rng(seed)
    sectors = max(1, min(tags // 6, 64))
    founded = np.sqrt(rng.random(companies)) * _YEARS
    wave = rng.normal(founded / _YEARS, 0.4) % 1
    sector = (wave * sectors).astype(np.int64)
    region = _zipf(rng, np.full(companies, len(_REGIONS)))
    first_stage = rng.choice(len(_STAGES), companies, p=list(_STAGES.values()))

    company = np.concatenate([np.arange(companies), rng.integers(companies, size=events)])[:events]
    rounds = rng.geometric(0.6, events) - 1
    rounds[:companies] = 0
    rounds = np.minimum(rounds, ((_YEARS - founded[company]) / 1.3).astype(np.int64))
    year = founded[company] + 1.3 * rounds
    stage = np.minimum(first_stage[company] + rounds, len(_STAGES) - 1)
    traits = np.stack([sector[company], stage, region[company], (year / 2).astype(np.int64)])
    investor = _backers(rng, traits, investors)
    returning = (rounds > 0) & (rng.random(events) < 0.3)
    investor[returning] = investor[company[returning]]

    firms = [f"{_word(i)} {_FIRMS[i % len(_FIRMS)]}" for i in range(investors)]
    return pl.DataFrame(
        {
            "investor": pl.Series(firms).gather(investor),
            "company": pl.Series([_word(investors + c) for c in range(companies)]).gather(company),
            "tags": _tag_lists(rng, sector, sectors, tags).gather(company),
            "date": pl.Series(_START + year * YEAR).cast(pl.Int32).cast(pl.Date),
            "stage": pl.Series(list(_STAGES)).gather(stage),
            "region": pl.Series(_REGIONS).gather(region[company]),
        }
    ).sort("date", maintain_order=True)


def _backers(rng: np.random.Generator, traits: Ints, investors: int) -> Ints:
    """An investor for each event, drawn by size among those who share some of its traits."""
    events = traits.shape[1]
    debut = rng.permutation(events)[:investors]
    tastes = traits[:, debut]
    size = np.minimum(rng.pareto(1.0, len(debut)) + 0.2, 0.03 * investors)
    heeded = rng.random(traits.shape) < np.array([[0.6], [0.6], [0.6], [0.8]])
    backer = _by_size(rng, size, np.zeros(len(debut), np.int64), np.zeros(events, np.int64))
    for pattern in np.ndindex((2,) * len(traits)):
        which = np.flatnonzero(np.equal(heeded.T, pattern).all(axis=1))
        code = np.array(pattern) * 100 ** np.arange(len(traits))
        drawn = _by_size(rng, size, code @ tastes, code @ traits[:, which])
        backer[which[drawn >= 0]] = drawn[drawn >= 0]
    backer[debut] = np.arange(len(debut))
    return backer


def _by_size(rng: np.random.Generator, size: Floats, groups: Ints, wanted: Ints) -> Ints:
    """A member of each wanted group, in proportion to size; -1 if the group is empty."""
    order = np.argsort(groups, kind="stable")
    edges = np.concatenate([[0], np.cumsum(size[order])])
    first = np.searchsorted(groups[order], wanted, "left")
    last = np.searchsorted(groups[order], wanted, "right")
    drawn = np.searchsorted(edges, rng.uniform(edges[first], edges[last]), "right") - 1
    return np.asarray(np.where(first < last, order[np.minimum(drawn, len(order) - 1)], -1))


def _tag_lists(rng: np.random.Generator, sector: Ints, sectors: int, tags: int) -> pl.Series:
    """Up to five tags a company, mostly from its own sector."""
    home = np.repeat(sector, 5).reshape(-1, 5)
    home = np.where(rng.random(home.shape) < 0.15, rng.integers(sectors, size=home.shape), home)
    tag = home + sectors * _zipf(rng, (tags - home + sectors - 1) // sectors)
    heads = [*SECTORS, *(_word(i).lower() for i in range(sectors))]
    tails = [*NICHES, *(_word(i).lower() for i in range(tags))]
    names = pl.Series([f"{heads[t % sectors]} {tails[t // sectors]}".strip() for t in range(tags)])
    lists = names.gather(tag.ravel()).reshape(tag.shape).arr.to_list()
    lengths = pl.lit(pl.Series(rng.integers(2, 6, len(sector))))
    return pl.select(pl.lit(lists).list.head(lengths).list.unique(maintain_order=True)).to_series()


def _zipf(rng: np.random.Generator, sizes: Ints) -> Ints:
    """A number below each size; low numbers are the likelier."""
    return np.asarray((sizes + 1.0) ** rng.random(sizes.shape), np.int64) - 1


def _word(number: int) -> str:
    """A pronounceable word that no other number gives."""
    base = len(_SYLLABLES)
    higher, low = divmod(number, base**3)
    low = (low + 1) * 104_729 % base**3
    word = "".join(_SYLLABLES[low // base**place % base] for place in range(3))
    return (word + _word(higher).lower() if higher else word).capitalize()
