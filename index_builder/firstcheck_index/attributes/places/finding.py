"""Which of an index's places a query means."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from firstcheck_index.arrays import row_of
from firstcheck_index.attributes.attribute import Known, Meaning
from firstcheck_index.attributes.places.gazetteer import (
    codes_of,
    country_named,
    is_country,
    overlap,
    states_coded,
)
from firstcheck_index.attributes.places.spelling import parts_of
from firstcheck_index.vocabulary import plain_key


class PlaceFinder:
    def __init__(self, known: Known) -> None:
        _, deals, values, meanings = known
        self._values = values
        self._meanings = meanings
        links = meanings.tocoo()
        by_deals = np.argsort(deals[links.row], kind="stable")
        self._usual_text = np.zeros(len(values), np.int32)
        self._usual_text[links.col[by_deals]] = links.row[by_deals]
        self._by_key = self._places_by_key()

    def __call__(self, text: str) -> Meaning:
        """The narrowest place of the text that the data has, and the places around it."""
        exact = self._values.find(text)
        found = self._narrowest(parts_of(text)) if exact is None else [exact]
        if len(found) != 1:
            return Meaning({}, candidates=found)
        levels = [*self._around(found[0]), found[0]]
        label = ", ".join(dict.fromkeys(map(self._own_name, reversed(levels))))
        return Meaning(dict.fromkeys(levels, 1.0), label)

    def _narrowest(self, parts: Sequence[str]) -> list[int]:
        if len(parts) == 1 and self._by_key.keys().isdisjoint(_keys(parts[0])):
            parts = _without_commas(parts[0])
        for start, part in enumerate(parts):
            if found := self._best_fits(part, parts[start + 1 :]):
                return found
        if parts and (len(parts) == 1 or not country_named(parts[-1])):
            coded = [at for code in states_coded(parts[-1]) for at in self._by_key.get(code, ())]
            if coded:
                return coded
        countries = {code[:2] for code in codes_of(parts[-1])} if parts else set()
        return self._by_key.get(countries.pop(), []) if len(countries) == 1 else []

    def _best_fits(self, name: str, wider: Sequence[str]) -> list[int]:
        """The places of a name that agree best with what is said to be around them."""
        named = sorted({place for key in _keys(name) for place in self._by_key.get(key, ())})
        fits = {place: fit for place in named if (fit := self._fit(place, wider)) is not None}
        best = [place for place, fit in fits.items() if fit == max(fits.values())]
        if (usual := self._values.find(name)) in best:
            return [usual]
        return [place for place in best if {*best}.isdisjoint(self._around(place))]

    def _fit(self, place: int, wider: Sequence[str]) -> int | None:
        """How many of the wider parts are around a place, or None if one rules it out."""
        around = [self._own_name(other) for other in self._around(place)]
        keys = {key for name in around for key in _keys(name)}
        keys.update(codes_of(self._own_name(place)) if around else ())  # As in "Genève, GE".
        unconfirmed = [
            part for part in wider if keys.isdisjoint((*_keys(part), *states_coded(part)))
        ]
        # Without anything around it, a place such as "Washington" may itself be a state.
        for known in filter(None, map(codes_of, around[:2] or [self._own_name(place)])):
            for said in filter(None, map(codes_of, unconfirmed)):
                if not any(overlap(one, other) for one in known for other in said):
                    return None
        return len(wider) - len(unconfirmed)

    def _around(self, place: int) -> list[int]:
        """Widest first. Wider places have the lower positions."""
        levels: list[int] = row_of(self._meanings, self._usual_text.item(place)).tolist()
        return [level for level in levels if level < place]

    def _own_name(self, place: int) -> str:
        return self._values[place].partition(", ")[0].removesuffix(" area")

    def _places_by_key(self) -> dict[str, list[int]]:
        places: defaultdict[str, list[int]] = defaultdict(list)
        for place in range(len(self._values)):
            name, around = self._own_name(place), self._around(place)
            # A town called Lebanon is not that country, and one called Washington not that state.
            countries = codes_of(self._own_name(around[0])) if len(around) == 1 else ()
            codes = [
                code
                for code in codes_of(name)
                if not around or (code[:2] in countries and not is_country(code))
            ]
            for key in (plain_key(name), *codes):
                places[key].append(place)
        return dict(places)


def _without_commas(text: str) -> list[str]:
    """A text such as "Austin TX" or "Cape Town South Africa", split before its state or country."""
    words = text.split()
    for at in range(max(len(words) - 3, 1), len(words)):
        if codes_of(wider := " ".join(words[at:])) or states_coded(wider):
            return [" ".join(words[:at]), wider]
    return [text]


def _keys(name: str) -> tuple[str, ...]:
    """Two names may be the same place if they share one of these. Only codes have capitals."""
    return (plain_key(name), *codes_of(name))
