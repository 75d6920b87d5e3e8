"""One small vocabulary of stages, for files and queries alike."""

import re
from collections.abc import Sequence
from functools import lru_cache

from firstcheck_index.attributes.columns import Columns
from firstcheck_index.vocabulary import name_key

EARLY_STAGES = ("pre-seed", "seed", "angel", "pre-series-a", "series-a")

# Patterns see a spelling folded, without punctuation, and without words such as "round".
_SPELLINGS = {
    "pre-seed": r"preseed\+*|种子前",
    "seed": r"(ser[ie]{2}s?)?seed(vc|capital)?[+\d]*|seedang(el|le)|angel&?seed|种子\+*",
    "angel": r"angel(individual)?\+*|天使\+*",
    "pre-series-a": r"(pre(ser[ie]{2}s?)?|seriespre)a[+\d]*",
    "series-a": r"(ser[ie]{2}s?)?a[+\d]*|(pre(ser[ie]{2}s?)?|seriespre)b[+\d]*",
    "series-b": r"(ser[ie]{2}s?)?b[+\d]*",
    "series-c+": r"(ser[ie]{2}s?)?[c-k][+\d]*(上市前|及以[上后])?|preipo",
    "venture": r"venture(seriesunknown|capital)?|seriesunknown|(early|later?)?(vc|venture)",
    "strategic": r"strategic|corporate(minority)?|战略",
    "private-equity": r"privateequity|pe(growth(expansion)?)?|growthequity|私募股权",
    "debt": r"(venture|structured)?debt(general)?|(term)?loan|债权",
    "grant": r"grants?|subsidy|prize",
    "non-equity-assistance": r"nonequity(assistance)?",
    "crowdfunding": r"(equity|product)?crowd|(股权)?众筹",
    "acquisition": r"exit(ed)?|acquisitions?|acquired(by.*)?|acq(pending|p2p|fin|talent)"
    r"|acquihired?|m&a|merged|mergers?((&|and)?acquisitions?|ofequals)?"
    r"|(leveraged|management|secondary)?buyout(lbo)?|[lm]bo|takeover|takeprivate|publictoprivate|corporatemajority|tradesale"
    r"|被?(战略|全资)?(并购|收购)|合并|兼并|私有化",
    "ipo": r"(spac)?ipo(上市)?|initialpublicoffering(ipo)?|(direct|public)?listing"
    r"|listed|wentpublic|(de)?spac(merger)?|reverse(merger|takeover)|rto"
    r"|(已|借壳|[a港美]股|主板|[科创业]{2}板)?上市"
    r"|新[三四]板(挂牌|上市)?|挂牌|基石",
    "post-ipo": r"postipo(equity|debt|secondary)?|(spac)?pipe|spacprivateplacement"
    r"|(2nd|second(ary)?|followon)publicoffering|public2ndoffering|(ipo)?上市后"
    r"|(上市公司|新三板)?(定增|定向增发)",
}
STAGES = tuple(_SPELLINGS)
"""The usual stages, earliest first."""
_DEFINITE = tuple(stage for stage in _SPELLINGS if stage != "venture")
"""The usual stages that say more than that a round took place."""
_PATTERN = re.compile("|".join(f"(?P<s{i}>{p})" for i, p in enumerate(_SPELLINGS.values())))
_FILLER = re.compile(
    r"-(ii|iii|iv|v)$|[-_/.()–]|round|stage|funding|financing|investment|extension|轮|融资|投资"
)
_IN_ENGLISH = {
    **dict.fromkeys(("シリーズ", "시리즈", "серия"), "series"),
    **dict.fromkeys(("シード", "시드", "semente", "semilla", "amorçage", "tohum", "種子"), "seed"),
    **dict.fromkeys(("エンジェル", "엔젤", "anjo"), "angel"),
    **dict.fromkeys(("プレ", "프리"), "pre"),
    **dict.fromkeys(("ラウンド", "輪", "rodada", "ronda", "runde"), "round"),
}


@lru_cache(maxsize=1024)
def canonical_stage(spelling: str) -> str:
    """The usual name of a stage. An unknown stage stays as it is.

    >>> [canonical_stage(s) for s in ("Series A", "A轮", "series_d", "Seed Funding", "ICO")]
    ['series-a', 'series-a', 'series-c+', 'seed', 'ICO']
    """
    found = _PATTERN.fullmatch(_FILLER.sub("", _translated(name_key(spelling))))
    if found and found.lastgroup:
        return STAGES[int(found.lastgroup[1:])]
    return spelling.strip()


def _translated(key: str) -> str:
    for word, english in _IN_ENGLISH.items():
        key = key.replace(name_key(word), english)
    return key


def is_usual(spelling: str) -> bool:
    return canonical_stage(spelling) in STAGES


def read_stages(columns: Columns) -> list[str]:
    """The first definite stage in each row: "venture" beside the code "A" is series A."""
    texts = []
    for cells in zip(*(column.cells for column in columns["stage"]), strict=True):
        stages = [canonical_stage(cell) for cell in cells if cell]
        texts.append(next((stage for stage in stages if stage in _DEFINITE), "".join(stages[:1])))
    return texts


def usual_name(stage: str) -> str:
    """A stage as people write it.

    >>> [usual_name(stage) for stage in ("pre-series-a", "series-c+", "post-ipo", "ICO")]
    ['Pre-Series A', 'Series C+', 'Post-IPO', 'ICO']
    """
    if stage not in STAGES:
        return stage
    spaced = re.sub("(?<=Series)-|(?<=Private)-|-(?=Assistance)", " ", stage.title())
    return spaced.replace("Ipo", "IPO")


def nearby_stages(spelling: str, known: Sequence[str]) -> list[str]:
    """For a usual stage that the data lacks, the closest ones that it has.

    >>> nearby_stages("Seed round", ["series-b", "angel", "series-a"])
    ['angel', 'series-a']
    """
    stage = canonical_stage(spelling)
    if stage not in STAGES:
        return []
    present = [other for other in STAGES if other in known]
    return sorted(present, key=lambda other: abs(STAGES.index(other) - STAGES.index(stage)))[:2]
