"""One small vocabulary of stages, for files and queries alike."""

import re
from collections.abc import Sequence
from functools import lru_cache

from firstcheck_index.vocabulary import fold

EARLY_STAGES = ("pre-seed", "seed", "angel", "pre-series-a", "series-a")

# Patterns see a spelling folded, without punctuation, and without words such as "round".
_SPELLINGS = {
    "pre-seed": r"preseed|种子前",
    "seed": r"seed[+\d]*|seedangel|angelseed|种子\+*",
    "angel": r"angel\+*|天使\+*",
    "pre-series-a": r"(pre(series)?|seriespre)a[+\d]*",
    "series-a": r"(series)?a[+\d]*|(pre(series)?|seriespre)b[+\d]*",
    "series-b": r"(series)?b[+\d]*",
    "series-c+": r"(series)?[c-k][+\d]*(上市前|及以[上后])?|preipo",
    "venture": r"venture(seriesunknown|capital)?|seriesunknown|vc",
    "strategic": r"strategic|corporate|战略",
    "private-equity": r"privateequity|pe|私募股权",
    "debt": r"debt|venturedebt|loan|债权",
    "grant": r"grant",
    "crowdfunding": r"(equity|product)?crowd|(股权)?众筹",
    "acquisition": r"acquisition|m&a|并购|收购",
    "ipo": r"ipo(上市)?|上市",
    "post-ipo": r"postipo(equity|debt|secondary)?|(ipo)?上市后|上市公司定增",
}
_PATTERN = re.compile("|".join(f"(?P<s{i}>{p})" for i, p in enumerate(_SPELLINGS.values())))
_FILLER = re.compile(r"[-_/.()–]|round|stage|funding|financing|investment|extension|轮|融资|投资")


@lru_cache(maxsize=1024)
def canonical_stage(spelling: str) -> str:
    """The usual name of a stage. An unknown stage stays as it is.

    >>> [canonical_stage(s) for s in ("Series A", "A轮", "series_d", "Seed Funding", "ICO")]
    ['series-a', 'series-a', 'series-c+', 'seed', 'ICO']
    """
    found = _PATTERN.fullmatch(_FILLER.sub("", fold(spelling)))
    if found and found.lastgroup:
        return list(_SPELLINGS)[int(found.lastgroup[1:])]
    return spelling.strip()


def nearby_stages(spelling: str, known: Sequence[str]) -> list[str]:
    """For a usual stage that the data lacks, the closest ones that it has.

    >>> nearby_stages("Seed round", ["series-b", "angel", "series-a"])
    ['angel', 'series-a']
    """
    ladder, stage = list(_SPELLINGS), canonical_stage(spelling)
    if stage not in ladder:
        return []
    present = [other for other in ladder if other in known]
    return sorted(present, key=lambda other: abs(ladder.index(other) - ladder.index(stage)))[:2]
