"""Which column holds what, from one table of aliases."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from rapidfuzz.distance import OSA

from firstcheck_index.errors import BadInput
from firstcheck_index.events.reading.sheets import Sheet

# Aliases are separated by "|", and " > " starts a group that counts only if no earlier one fits.
# Letter case, punctuation, plurals and bracketed remarks do not matter.
_ALIASES = {
    "investor": "investor|investor name|other investor|all investor|participating investor"
    "|investor list|name of investor|投资方|投资人|投资机构|投资者|投资方名称|投资机构名称"
    " > backer|funder|co investor|vc|vc firm|venture firm|investment firm|funded by|跟投方|跟投"
    " > fund|fund name|firm|firm name|participant|机构|机构名称",
    "lead": "lead investor|lead investor name|lead|led by|领投|领投方|领投机构",
    "investor_id": "investor id|investor uuid|investor permalink|investor object id|投资方id",
    "company": "company|company name|startup|startup name|organization|organization name"
    "|organisation|organisation name|org name|investee|investee name|investee shortname"
    "|target company|portfolio company|funded company|company brand"
    "|公司|公司名|公司名称|公司简称|企业|企业名称|企业简称|项目|项目名|项目名称|融资方|被投公司"
    "|被投企业|融资企业|融资公司|受资方"
    " > investee fullname|project|project name|target|brand|recipient|公司全称|企业全称"
    " > name|名称",
    "company_id": "company id|company uuid|company permalink|organization id|organization uuid"
    "|organization permalink|org id|org uuid|startup id|investee id|funded object id|公司id"
    " > organization name url",
    "tags": "tag|标签|行业标签 > industry|category list|industry vertical|行业|所属行业|行业领域"
    "|行业分类 > category|category code > sector > vertical|market|field|category group list"
    "|category group|industry group|keyword|segment|领域|所属领域|赛道|分类",
    "date": "date|announced date|announced on|announcement date|date announced|funded at"
    "|funding date|deal date|round date|investment date|date of funding|transaction date"
    "|日期|时间|融资时间|融资日期|投资时间|投资日期|获投时间"
    " > announced|closed on|close date|closing date|last funding date|time|timestamp|when"
    "|发布时间|披露时间|披露日期",
    "year": "year|funded year|funding year|founding round year|deal year|年|年份",
    "month": "month|funded month|funding month|deal month|月|月份",
    "day": "day|funded day|funding day|deal day|日",
    "stage": "stage|round|series|funding type|funding round type|round type|investment type"
    "|round name|轮次|融资轮次|投资轮次|获投轮次 > funding round|funding stage|investment stage"
    "|deal stage|deal type|round series|last funding type|阶段|融资阶段|投资阶段",
    "region": "region|地区|区域|所在地区 > location|city location|place|headquarters|hq"
    "|headquarters location|hq location|所在地|地点|地域 > state|state code|province|省份|省"
    " > city|城市|所在城市 > country|country code|国家",
}
ROLES = tuple(_ALIASES)
_OF_THE_COMPANY = re.compile(r"^(company|organi[sz]ation|org|startup|investee|公司|企业|项目)")
# Such as "Top 5 Investors" or "Date Raised", but not "Number of Investors" or "Founded Date".
_LAST_RESORT = {
    "lead": "lead.*investor$",
    "investor": "(investor|投资方|投资机构)$",
    "date": "^date|date$|(日期|时间)$",
}
_SOMETHING_ELSE = re.compile(
    "^(no|num|total|is|ha)|count|found|incorp|creat|update|ipo|exit|成立|更新"
)
_NUMBERED = ("investor", "tags")


def _key(header: str) -> str:
    """
    >>> _key("leadInvestors (if any)"), _key("Date dd/mm/yyyy"), _key("Industries")
    ('leadinvestor', 'date', 'industry')
    """
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", header)).casefold()
    text = re.sub(r"\(.*?\)|\[.*?\]|\b([dmy]{2,4}[-/.]){2}[dmy]{2,4}\b", " ", text)
    return "".join(re.sub("s$", "", re.sub("ies$", "y", w)) for w in re.findall(r"[^\W_]+", text))


_KNOWN = {
    _key(alias): (role, 2 * tier)
    for role, aliases in _ALIASES.items()
    for tier, group in enumerate(aliases.split(" > "))
    for alias in group.split("|")
}


def _meaning(header: str) -> tuple[str, int]:
    """A header's role, or "", and how loosely it fits."""
    key = _key(header[:100])
    if key in _KNOWN:
        return _KNOWN[key]
    for bare, roles in (
        (_OF_THE_COMPANY.sub("", key), ("tags", "stage", "region")),
        (key.rstrip("0123456789"), _NUMBERED),
    ):
        if _KNOWN.get(bare, ("", 0))[0] in roles:
            return _KNOWN[bare]
    for alias, (role, tier) in _KNOWN.items():
        if len(alias) >= 8 and OSA.distance(key, alias, score_cutoff=1) == 1:
            return role, tier + 1
    for role, pattern in _LAST_RESORT.items():
        if re.search(pattern, key) and not _SOMETHING_ELSE.search(key):
            return role, 50
    return "", 0


def header_score(row: Sequence[str], named: Mapping[str, str]) -> int:
    """How many roles a row would fill as the header."""
    roles = {_meaning(cell)[0] for cell in row[:200] if cell} - {""}
    return len(roles | {role for role, header in named.items() if find_header(row, header)})


def find_header(header: Sequence[str], wanted: str) -> list[int]:
    """The first column with a header as the user typed it."""
    wanted = wanted.strip().casefold()
    return [i for i, cell in enumerate(header) if wanted and cell.strip().casefold() == wanted][:1]


def choose_columns(sheet: Sheet, named: Mapping[str, str]) -> dict[str, list[int]]:
    """The columns of each role. Only numbered ones, "Investor 1", "Investor 2", share a role."""
    chosen = {role: find_header(sheet.header, header) for role, header in named.items()}
    chosen = {role: found for role, found in chosen.items() if found or not named[role]}
    taken = {column for found in chosen.values() for column in found}
    fits: dict[str, list[tuple[int, int]]] = {}
    for column, header in enumerate(sheet.header):
        role, looseness = _meaning(header)
        if role and role not in chosen and column not in taken:
            empty = sheet.cells.to_series(column).null_count() == sheet.cells.height
            fits.setdefault(role, []).append((looseness + 100 * empty, column))
    for role, found in fits.items():
        best = [column for looseness, column in found if looseness == min(found)[0]]
        headers = [sheet.header[column].strip() for column in best]
        numbered = role in _NUMBERED and len({_key(h).rstrip("0123456789") for h in headers}) == 1
        first, *rivals = (sheet.cells.to_series(column) for column in best)
        if not numbered and not all(first.equals(rival) for rival in rivals):
            raise BadInput(
                f"{sheet.name}: {' and '.join(map(repr, headers))} fit the {role} column equally;"
                f' choose with --column {role}="{headers[0]}"'
            )
        chosen[role] = best if numbered else best[:1]
    return {role: chosen[role] for role in ROLES if chosen.get(role)}


def missing_column(sheet: Sheet, role: str, chosen: Mapping[str, list[int]]) -> str:
    """What to tell the user when no column fits a role."""
    used = {column for found in chosen.values() for column in found}
    spare = [repr(h.strip()[:40]) for i, h in enumerate(sheet.header) if h and i not in used]
    among = f" (unused: {', '.join(spare[:15])}{', ...' * (len(spare) > 15)})" if spare else ""
    return f'{sheet.name} has no {role} column{among}; name one with --column {role}="HEADER"'
