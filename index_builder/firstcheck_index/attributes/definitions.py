"""Every attribute: the built-in ones, and those that a platform names."""

import re
from collections.abc import Iterable

from firstcheck_index.attributes.attribute import Attribute, by_name
from firstcheck_index.attributes.columns import Role
from firstcheck_index.attributes.regions import read_regions, region_of
from firstcheck_index.attributes.stages import canonical_stage, nearby_stages, read_stages
from firstcheck_index.errors import BadInput

TAG = Attribute(
    "tag",
    field="tags",
    columns={
        "tags": Role(
            "tag|标签|行业标签 > industry|category list|industry vertical|行业|所属行业|行业领域"
            "|行业分类 > category|category code > sector > vertical|market|field"
            "|category group list|category group|industry group|keyword|segment"
            "|领域|所属领域|赛道|分类"
            " > primary industry code|primary industry > primary industry group"
            " > primary industry sector|industry sector",
            "names",
            prefixed=True,
            numbered=True,
        ),
    },
    lasting=True,
)
STAGE = Attribute(
    "stage",
    field="stage",
    columns={
        "stage": Role(
            "stage|round|+series|funding type|funding round type|round type|investment type"
            "|round name|raise type|轮次|融资轮次|投资轮次|获投轮次"
            " > funding round|+funding stage|investment stage|deal stage|round stage|deal type"
            "|financing type|+round series|+funding round code|+round code|+deal type 2"
            "|阶段|融资阶段|投资阶段"
            " > last funding type|last round|last financing deal type",
            "names",
            prefixed=True,
        ),
    },
    read=read_stages,
    of_round=True,
    finder=by_name(canonical_stage),
    nearby=nearby_stages,
)
REGION = Attribute(
    "region",
    field="region",
    columns={
        "region": Role(
            "region|地区|区域|所在地区 > location|place|headquarters|hq|所在地|地点|地域",
            "names",
            prefixed=True,
        ),
        "state": Role(
            "state|state code|us state|province|state province|省份|省",
            prefixed=True,
            any_will_do=True,
            part_of="region",
        ),
        "city": Role(
            "city|city location|town|城市|所在城市",
            prefixed=True,
            any_will_do=True,
            part_of="region",
        ),
        "country": Role(
            "country|country code|country territory|country territory region|国家",
            prefixed=True,
            any_will_do=True,
            part_of="region",
        ),
    },
    read=read_regions,
    finder=by_name(region_of),
)
BUILT_IN = {attribute.name: attribute for attribute in (TAG, STAGE, REGION)}

OWN_FIELD = "attributes"
MAX_OWN = 16
MAX_OWN_VALUES = 5_000
OWN_ROLE = "attribute."
"""The start of the role of a platform's own attribute, as in "attribute.accelerator"."""
_RESERVED = ("prior", "activity", "committed", "investor", "company", "attribute")


def attribute_named(name: str) -> Attribute:
    """A built-in attribute, or else a platform's own."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    if not re.fullmatch(r"[\w-]{1,40}", name) or name in _RESERVED:
        raise BadInput(
            f"an attribute cannot be called {name[:60]!r}; use up to 40 letters, digits, dashes or"
            f" underscores, and none of {', '.join(_RESERVED)}"
        )
    return Attribute(name, OWN_FIELD, {OWN_ROLE + name: Role("")})


def attributes_among(roles: Iterable[str]) -> list[Attribute]:
    """The built-in attributes, and then the platform's own that have one of these roles."""
    own = sorted(role.removeprefix(OWN_ROLE) for role in roles if role.startswith(OWN_ROLE))
    if len(own) > MAX_OWN:
        raise BadInput(f"too many attributes: {len(own):,}, and the limit is {MAX_OWN}")
    return [attribute_named(name) for name in dict.fromkeys([*BUILT_IN, *own])]
