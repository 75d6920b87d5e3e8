"""Every attribute: the built-in ones, and those that a platform names."""

import copyreg
import re
from collections.abc import Iterable
from dataclasses import replace

from firstcheck_index.attributes import stages, words
from firstcheck_index.attributes.attribute import Attribute, by_name
from firstcheck_index.attributes.columns import Role, first_filled
from firstcheck_index.attributes.money import sizes
from firstcheck_index.attributes.money.columns import names_unit, read_amounts
from firstcheck_index.attributes.places.finding import PlaceFinder
from firstcheck_index.attributes.places.levels import expand_places
from firstcheck_index.attributes.places.spelling import read_places
from firstcheck_index.errors import BadInput

_FEW_ROUNDS = 20
"""A rare stage or size is mostly another word for a common one, unlike a rare tag or town."""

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
            "|phase > last funding type|last round|last financing deal type",
            "names",
            hint="^(event|transaction)?(type|kind)$",
            recognises=stages.is_usual,
        ),
    },
    read=stages.read_stages,
    of_round=True,
    shrinkage=_FEW_ROUNDS,
    finder=by_name(stages.canonical_stage),
    nearby=stages.nearby_stages,
    phrase="{value} round{s}",
    display=stages.usual_name,
    ladder=stages.STAGES,
)
REGION = Attribute(
    "region",
    field="region",
    columns={
        "region": Role(
            "region|地区|区域|所在地区 > location|place|geography|headquarters|hq|所在地|地点|地域",
            "names",
        ),
        "state": Role(
            "state|state code|us state|province|state province|canton|prefecture|省份|省",
            any_will_do=True,
            part_of="region",
        ),
        "city": Role(
            "city|city location|town|城市|所在城市",
            any_will_do=True,
            part_of="region",
        ),
        "country": Role(
            "country|country code|country territory|country territory region|国家",
            any_will_do=True,
            part_of="region",
        ),
    },
    read=read_places,
    expand=expand_places,
    separable=False,
    finder=PlaceFinder,
    investor_facts=("city", "country"),
    phrase="deal{s} in {value}",
)
AMOUNT = Attribute(
    "amount",
    field="raising",
    columns={
        "amount": Role(
            "round size|round amount|deal size|deal value|deal amount|money raised|raised amount"
            "|amount raised|funding amount|raising|+amount usd|+amount in usd|+money raised in usd"
            "|+raised amount usd|+amount raised usd|+round size usd|+deal size usd|+deal value usd"
            "|+funding amount usd|+investment amount usd|融资金额|融资额|融资规模|获投金额|調達額"
            " > amount|金额|投资金额|金額|montant|betrag|importe|monto|valor|투자금액"
            " > raised|raise|size of round|target raise|last funding amount|last round size"
            "|last financing size",
            hint="^(amount|(money|amount)raised|raisedamount|(deal|round)(size|value|amount))"
            "(in|usd|eur|gbp|inr|cny|rmb|jpy|krw|10*|k|m[mn]?|million|thousand|cr|crore|lakh)+$",
            any_will_do=True,
        ),
        "currency": Role(
            "currency|currency code|money raised currency|raised amount currency code"
            "|raised currency code|amount currency|币种|货币|通貨"
            " > ccy|curr|devise|währung|moneda|moeda|valuta|original currency|local currency",
            hint="^(unit|单位|単位)$",
            recognises=names_unit,
            any_will_do=True,
            part_of="amount",
        ),
    },
    read=read_amounts,
    by_country=True,
    of_round=True,
    shrinkage=_FEW_ROUNDS,
    expand=sizes.expand_sizes,
    covers=sizes.covering_sizes,
    finder=sizes.size_finder,
    nearby=sizes.readings_of,
    check=sizes.check_amount,
    phrase="round{s} of {value}",
    ladder=sizes.SIZE_NAMES,
)
CURRENCY = replace(
    AMOUNT,
    name="currency",
    source=AMOUNT.name,
    expand=sizes.expand_currencies,
    covers=None,
    separable=False,
    finder=sizes.currency_finder,
    phrase="round{s} in {value}",
)
PITCH = Attribute(
    "pitch",
    field="pitch",
    columns={
        "description": Role(
            "description|pitch|business description|简介|描述|介绍|一句话简介|一句话介绍|业务描述"
            " > short description|about|one liner|elevator pitch|what they do|what it does"
            " > full description|long description|overview|summary|tagline|subvertical",
            "names",
            any_will_do=True,
        ),
    },
    read=lambda columns: [text[: words.MAX_PITCH] for text in first_filled(columns, "description")],
    lasting=True,
    expand=words.expand_words,
    has_rows=False,
    max_length=words.MAX_PITCH,
)
TOPIC = replace(
    PITCH,
    name="topic",
    source=PITCH.name,
    instead_of=TAG.name,
    expand=words.expand_topics,
    separable=False,
    has_rows=True,
)
BUILT_IN = {
    attribute.name: attribute for attribute in (TAG, STAGE, REGION, AMOUNT, CURRENCY, PITCH, TOPIC)
}

OWN_FIELD = "attributes"
MAX_OWN = 16
MAX_OWN_VALUES = 5_000
OWN_ROLE = "attribute."
"""The start of the role of a platform's own attribute, as in "attribute.accelerator"."""
_RESERVED = (
    *("prior", "activity", "committed"),
    *("investor", "company", "attribute", "investor_type", "investor_country"),
)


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


# A worker process gets an attribute by its name, since its functions cannot be sent.
copyreg.pickle(Attribute, lambda attribute: (attribute_named, (attribute.name,)))
