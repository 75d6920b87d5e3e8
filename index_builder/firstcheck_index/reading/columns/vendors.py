"""Vendors' exports, where the usual reading of the headers would be wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from firstcheck_index.reading.columns.headers import key_of


@dataclass(frozen=True)
class Vendor:
    signature: tuple[str, ...] = ()
    """The headers that give the vendor away."""
    columns: dict[str, str] = field(default_factory=dict)
    """From a role to its header. The role stays unused if the sheet has no such header."""
    per_round: tuple[str, ...] = ()
    """The roles whose cells hold one entry for each of a company's rounds, between semicolons."""


VENDORS = {
    # One company a row. Its plain investor, lead and date columns sum up all its rounds.
    "Dealroom": Vendor(
        ("Each round investors",),
        {
            "investor": "Each round investors",
            "date": "Each round date",
            "stage": "Each round type",
            "lead": "",
            "region": "",
        },
        per_round=("investor", "date", "stage"),
    ),
    # "All Investors" and "Investors" include those of the company's other rounds.
    "CB Insights": Vendor(("Round Investors",), {"investor": "Round Investors"}),
    # "Announced Date" is filled for few deals.
    "PitchBook": Vendor(("Companies", "Deal Date"), {"date": "Deal Date"}),
    # Here "name" is a sentence, such as "Alder Peak in Seed - Zorbly".
    "Crunchbase investments": Vendor(
        ("name", "funding_round_uuid", "funding_round_name"),
        {"company": "org_name", "stage": "investment_type"},
    ),
}
VENDOR_HEADERS = {
    key_of(header): role
    for vendor in VENDORS.values()
    for role, header in [*(("vendor", h) for h in vendor.signature), *vendor.columns.items()]
    if header
}
"""The role of each header that a vendor needs, by key."""


def vendor_of(header: Sequence[str]) -> Vendor:
    """The first vendor whose signature a header has, or one that changes nothing."""
    keys = set(map(key_of, header))
    return next(
        (vendor for vendor in VENDORS.values() if keys >= set(map(key_of, vendor.signature))),
        Vendor(),
    )
