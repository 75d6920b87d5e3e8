"""What a whole list promises: how many names a founder needs, and whether it rests on little."""

from collections.abc import Sequence

from firstcheck_index.data.events import Events
from firstcheck_index.wording import counted

FEW_DEALS = 2


def outlook(half_list_size: int, newcomer_share: float, is_filtered: bool) -> list[str]:
    """These speak of where cheques come from. None may read as a chance that someone says yes."""
    names = counted(half_list_size, "name") if half_list_size > 1 else "name"
    which = " of the whole ranking, before your filters" * is_filtered
    return [
        "In rounds like yours, about half of the cheques from investors we know come from the"
        f" first {names}{which}.",
        f"About {newcomer_share:.0%} of all cheques come from investors who are new to the data,"
        " whom no list can name.",
    ]


def caution(events: Events, has_sector: bool, first: Sequence[tuple[int, bool]]) -> str:
    """`first` has each of the first ten's deals, and whether any is in the startup's sector."""
    outside = sum(not in_sector for _, in_sector in first)
    thin = sum(deals <= FEW_DEALS for deals, _ in first)
    if not events.attributes[events.sector].values:
        cause = "the data does not say what its companies do"
    elif not has_sector:
        cause = "no sector was understood, so it takes no account of what you do"
    elif 2 * outside > len(first) > 1:
        cause = f"{outside} of its first {len(first)} have no deal in your sector"
    elif 2 * thin > len(first) > 1:
        cause = f"{thin} of its first {len(first)} are listed on only one or two deals"
    else:
        return ""
    return f"This list rests on little: {cause}."
