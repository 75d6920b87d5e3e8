"""What a richer export adds to the synthetic market: descriptions, cities, amounts and leads."""

import numpy as np
import polars as pl

from firstcheck_index.arrays import Ints

# What companies of each sector make, and for whom.
SECTORS = {
    "fintech": ("bookkeeping|payments|invoicing|payroll|lending", "accountants|banks|freelancers"),
    "health": ("patient records|telemedicine|therapy|diagnostics", "clinics|doctors|hospitals"),
    "climate": ("carbon accounting|recycling|emissions tracking", "polluters|foresters|councils"),
    "robotics": ("robot arms|drones|machine vision|automation", "factories|welders|assembly lines"),
    "education": ("tutoring|online courses|exam practice", "schools|teachers|students"),
    "gaming": ("multiplayer games|esports leagues|game engines", "players|streamers|studios"),
    "security": ("threat detection|encryption|password vaults", "data centres|IT teams|auditors"),
    "logistics": ("freight booking|route planning|parcel delivery", "carriers|warehouses|fleets"),
    "biotech": ("drug discovery|gene editing|protein design", "laboratories|pharma|scientists"),
    "commerce": ("checkout|storefronts|loyalty schemes|resale", "retailers|brands|online shops"),
    "media": ("podcasts|video editing|newsletters|advertising", "publishers|creators|newsrooms"),
    "food": (
        "meal kits|menu planning|grocery ordering",
        "restaurants|bakeries|farms|grocers|caterers",
    ),
    "energy": ("solar panels|batteries|grid balancing|heat pumps", "utilities|wind parks|homes"),
    "travel": ("trip planning|flight search|guided tours", "hotels|airlines|tourists"),
    "property": ("rent collection|home valuation|leasing", "landlords|tenants|builders"),
    "legal": ("contract review|compliance|patent search", "law firms|lawyers|courts"),
}
NICHES = {
    "": "Simple|Affordable|Modern",
    "analytics": "AI|Data-driven|Predictive",
    "marketplace": "Peer-to-peer|On-demand",
    "hardware": "Sensor-based|Device-based",
    "platform": "Cloud|All-in-one",
    "tools": "Open-source|No-code",
    "services": "Managed|Outsourced",
    "mobile": "Smartphone|App-based",
}
_TEMPLATES = ("{} {} for {}.", "{} {} that {} rely on.", "{} {}, built with {} in mind.")
_TOWN_ENDINGS = ("wick", "bridge", "stead", "combe")
_USUAL_ROUND = {"pre-seed": 4e5, "seed": 1.5e6, "series-a": 7e6, "series-b": 2.5e7}
_EURO_REGION = "Eastmere"
FIRM_TYPES = {
    "Capital": "Venture capital",
    "Ventures": "Venture capital",
    "Partners": "Corporate",
    "Angels": "Angel group",
    "Fund": "Seed fund",
}
_COUNTRIES = {"United States": 0.5, "United Kingdom": 0.2, "Germany": 0.2, "France": 0.1}


def with_details(market: pl.DataFrame) -> pl.DataFrame:
    """A `synthetic_market` with more columns. Its deals stay the same.

    Each investor has a taste for a size of round, and is more or less keen to lead.
    """
    rng = np.random.default_rng([0, 1])
    investor, company = _numbered(market, "investor"), _numbered(market, "company")
    rounds = _numbered(market, "company", "date")
    companies = market.filter(pl.col("company").is_first_distinct())
    countries = rng.choice(len(_COUNTRIES), int(investor.max()) + 1, p=list(_COUNTRIES.values()))
    kind = pl.col("investor").str.split(" ").list.last().replace_strict(FIRM_TYPES)
    return market.with_columns(
        kind.alias("investor.type"),
        pl.Series("investor.country", list(_COUNTRIES)).gather(countries[investor]),
        region=_places(rng, companies["region"]).gather(company),
        description=_descriptions(rng, companies["tags"]).gather(company),
        amount=_amounts(rng, market, investor, rounds),
        led=_leads(rng, investor, rounds),
    )


def _numbered(market: pl.DataFrame, *columns: str) -> Ints:
    """A number for each row's values, in the order of their first appearance."""
    first = market.with_row_index().select(pl.first("index").over(columns).rank("dense") - 1)
    return first.to_series().cast(pl.Int64).to_numpy()


def _places(rng: np.random.Generator, regions: pl.Series) -> pl.Series:
    """A town in each region, such as "Northwick, Northport"."""
    endings = pl.Series(_TOWN_ENDINGS).gather(rng.integers(len(_TOWN_ENDINGS), size=len(regions)))
    return regions.str.extract("^(North|East|South|West|Mid|Lake)") + endings + ", " + regions


def _descriptions(rng: np.random.Generator, tags: pl.Series) -> pl.Series:
    """A company makes what its first tag's sector makes, for the customers of any other it has."""

    def sentence(own: list[str], draws: list[int]) -> str:
        sector, _, niche = own[0].partition(" ")
        served = next((tag.partition(" ")[0] for tag in own if not tag.startswith(sector)), sector)
        choices = (
            _TEMPLATES,
            NICHES.get(niche, NICHES[""]).split("|"),
            SECTORS[sector][0].split("|") if sector in SECTORS else [f"{sector} software"],
            SECTORS[served][1].split("|") if served in SECTORS else [f"{served} teams"],
        )
        template, *words = (
            options[draw % len(options)] for options, draw in zip(choices, draws, strict=True)
        )
        return template.format(*words)

    draws = rng.integers(1 << 30, size=(len(tags), 4)).tolist()
    return pl.Series(map(sentence, tags.to_list(), draws, strict=True), dtype=pl.String)


def _amounts(
    rng: np.random.Generator, market: pl.DataFrame, investor: Ints, rounds: Ints
) -> pl.Series:
    """A round's size follows its stage, and the mean taste of its investors."""
    taste = rng.normal(0, 0.8, int(investor.max()) + 1)
    shared_taste = np.bincount(rounds, taste[investor]) / np.bincount(rounds)
    factor = np.exp(rng.normal(shared_taste, 0.25))[rounds]
    size = (pl.col("stage").replace_strict(_USUAL_ROUND) * pl.Series(factor)).round_sig_figs(2)
    currency = pl.when(region=_EURO_REGION).then(pl.lit("EUR")).otherwise(pl.lit("USD"))
    return market.select(pl.format("{} {}", size.round().cast(pl.Int64), currency)).to_series()


def _leads(rng: np.random.Generator, investor: Ints, rounds: Ints) -> pl.Series:
    """The keenest investor leads a round, if any is keen enough."""
    keenness = rng.normal(rng.normal(0, 1, int(investor.max()) + 1)[investor], 0.5)
    keenest = np.full(rounds.max() + 1, 0.3)
    np.maximum.at(keenest, rounds, keenness)
    return pl.Series(keenness == keenest[rounds])
