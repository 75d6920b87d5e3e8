"""The roles that a column can have, each with its headers and what its cells look like."""

import re
from dataclasses import replace

from firstcheck_index.attributes.columns import Role
from firstcheck_index.attributes.definitions import BUILT_IN
from firstcheck_index.data.facts import FACTS

# As a directory has them. In a funding file, each header starts with "investor".
_FACT_HEADERS = {
    **{fact.role: fact.headers for fact in FACTS.values()},
    "investor_location": "location|hq|headquarters|origin|所在地 > based in|geography|address",
    "investor_cheque": "cheque size|check size|ticket size|cheque range|check range|ticket range"
    "|investment size|investment range > ticket|first cheque|first check",
    "investor_inactive": "inactive|is inactive|defunct|is defunct",
}


def _of_investor(headers: str) -> str:
    """The same headers, each with the word for an investor in front."""
    latin = re.sub(r"(^|\|| > )(?=[a-z])", r"\1investor ", headers)
    return re.sub(r"\|(?![a-z])", "|投资方", latin)


FACT_ROLES = {
    role: Role(_of_investor(headers), any_will_do=True) for role, headers in _FACT_HEADERS.items()
}
ROLES = {
    "investor": Role(
        "investor|investor name|investor list|name of investor|round investor|deal investor"
        "|+other investor|+participating investor|+participating|+additional investor"
        "|+new investor|+follow on investor|+returning investor|+other participant"
        "|+non lead investor|投资方|投资人|投资机构|投资者|投资方名称|投资机构名称|+跟投方|+跟投"
        "|+跟投机构|+其他投资方|investisseur|investoren|inversores|investidores|投資家|투자자"
        " > all investor|backer|funder|vc|vc firm|vc fund|venture firm|investment firm|funded by"
        "|investment company|backed by"
        "|syndicate|+co investor|+angel investor"
        "|+institutional investor|+individual investor|+vc investor"
        "|+corporate investor|+strategic investor"
        " > fund|fund name|firm|firm name|participant|机构|机构名称",
        "names",
        strict=True,
        hint="(investor|investorname|投资方|投资机构)$",
        numbered=True,
    ),
    "lead": Role(
        "lead investor|lead investor name|lead sole investor|investor lead|led by|+co lead"
        "|+co lead investor|领投|领投方|领投机构 > lead",
        "names",
        strict=True,
        hint="lead.*investor$",
        numbered=True,
    ),
    "lead_flag": Role(
        "is lead|is lead investor|lead flag|是否领投 > lead|lead investor|led|led round|领投"
        " > role|investor role|participation",
        "flags",
        any_will_do=True,
        strict=True,
    ),
    "investor_id": Role("investor id|investor uuid|investor permalink|investor object id|投资方id"),
    "company": Role(
        "company|company name|startup|startup name|organization|organization name"
        "|organisation|organisation name|org name|investee|investee name|investee shortname"
        "|target company|portfolio company|funded company|company brand"
        "|公司|公司名|公司名称|公司简称|企业|企业名称|企业简称|项目|项目名|项目名称|融资方|被投公司"
        "|被投企业|融资企业|融资公司|受资方"
        " > investee fullname|project|project name|target|brand|recipient|公司全称|企业全称"
        " > name|名称",
        "names",
    ),
    "company_id": Role(
        "company id|company uuid|company permalink|organization id|organization uuid"
        "|organization permalink|org id|org uuid|startup id|investee id|funded object id|公司id"
        " > organization name url"
    ),
    "round_id": Role(
        "funding round uuid|funding round id|round uuid|round id > deal id", any_will_do=True
    ),
    "row_id": Role("+permalink > +uuid > +id"),
    "date": Role(
        "date|announced date|announced on|announcement date|date announced|funded at"
        "|funding date|deal date|round date|investment date|date of funding|transaction date"
        "|日期|时间|融资时间|融资日期|投资时间|投资日期|获投时间"
        " > announced|announced at|closed on|close date|closing date|date raised|funded on|datum"
        "|fecha|time|timestamp|when|发布时间|披露时间|披露日期"
        " > last funding date|last funding at|last financing date|latest funding date",
        "dates",
        hint="^date|date$|(日期|时间)$",
    ),
    "year": Role("year|funded year|funding year|founding round year|deal year|年|年份"),
    "month": Role("month|funded month|funding month|deal month|月|月份"),
    "day": Role("day|funded day|funding day|deal day|日"),
    **{name: role for attribute in BUILT_IN.values() for name, role in attribute.columns.items()},
    **FACT_ROLES,
}
"""In a funding file."""
DIRECTORY_ROLES = {
    "investor": Role(
        "investor|investor name|投资方|投资机构|机构名称 > name|名称 > firm|firm name|vc|vc name"
        "|organization|organization name|organisation|organisation name > fund|fund name"
        " > company|company name",
        "names",
    ),
    "investor_id": ROLES["investor_id"],
    "row_id": ROLES["row_id"],
    **{
        name: replace(role, headers=f"{role.headers} > {_FACT_HEADERS[name]}")
        for name, role in FACT_ROLES.items()
    },
}

_NEUTRAL = (
    "of the name list main primary hq headquarter head office location company organization"
    " organisation org 公司 企业 总部"
)
NEUTRAL_IN_DEALS = (
    f"{_NEUTRAL} startup investee business investment funding financing deal round 项目"
)
"""Words that change nothing in the header of a funding file, in the singular."""
NEUTRAL_IN_DIRECTORY = f"{_NEUTRAL} global investor firm fund vc person"
OTHER_MATTERS = (
    r"\b(no|num|number|count|total|is|has|type of|existing|previous|prior|past|former|potential"
    r"|found\w*|incorp\w*|establish\w*|launch\w*|regist\w*|birth|start|creat\w*|updat\w*|modif\w*"
    r"|add(ed)?|scrap\w*|export\w*|contact\w*|next|first|ipo|exit\w*|acqui\w*|valuation|maturity"
    r"|inventor|growth|preferred)\b|成立|更新|注册|创建|上市|抓取|历史|数量"
)
"""A header with one of these words is about something else, however close it is to a known one."""
