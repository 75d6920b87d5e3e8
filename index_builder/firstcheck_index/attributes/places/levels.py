"""From the places' texts to their values: each city, area, state and country, named uniquely."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from firstcheck_index.attributes.attribute import Expansion
from firstcheck_index.attributes.places.gazetteer import country_named, state_named
from firstcheck_index.vocabulary import plain_key

type Path = tuple[str, ...]
"""What identifies a place: its own key, and then the keys of the places around it."""
_AREA = "area"
_CLEAR_MAJORITY = 0.95
"""With this share of the deals under a name, a place is what that name means."""


def expand_places(texts: Sequence[str], deals: Sequence[int]) -> Expansion:
    """Every level of every place, the wider before the narrower."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    paths = []
    for text, count in zip(texts, deals, strict=True):
        parts = text.split(", ")
        del parts[1:-3]  # A city, an area, a state and a country are the most.
        paths.append(_path(parts))
        for key, part in zip(paths[-1], parts, strict=True):
            spellings[key][part] += count
    completed = _completed(paths)
    areas: set[Path] = {(path[1], _AREA, path[3]) for path in paths if len(path) == 4}
    levels = [_levels(completed.get(path, path), areas) for path in paths]

    def spelled(path: Path) -> list[str]:
        return [spellings[key].most_common(1)[0][0] for key in path if key != _AREA]

    places = sorted(
        {place for own in levels for place in own}, key=lambda place: (_depth(place), place)
    )
    names = _names({place: spelled(place) for place in places}, levels, deals)
    positions = {place: position for position, place in enumerate(places)}
    return names, [{positions[place]: 1.0 for place in own} for own in levels]


def _path(parts: Sequence[str]) -> Path:
    """The parts' keys. All spellings of a country, or of one of its states, have the same."""
    keys = [f"={plain_key(part)}" for part in parts]
    if country := country_named(parts[-1]):
        keys[-1] = country
        if len(parts) > 2 and (state := state_named(parts[-2], country)):
            keys[-2] = state
    return tuple(keys)


def _completed(paths: Sequence[Path]) -> dict[Path, Path]:
    """For a place given in short, such as "Aachen, Germany", the one fuller path that fits it."""
    places = {path[start:] for path in paths for start in range(len(path))}
    containers = {path[start:] for path in paths for start in range(1, len(path))}
    by_name: defaultdict[str, list[Path]] = defaultdict(list)
    for place in places:
        by_name[place[0]].append(place)
    completed = {}
    for path in {path for path in paths if len(path) < 3} - containers:
        namesakes = [
            other for other in by_name[path[0]] if other != path and {*path[1:]} <= {*other[1:]}
        ]
        fuller = [other for other in namesakes if other in containers or len(other) > len(path)]
        widest = [other for other in fuller if other[1:] not in fuller]
        if len(widest) == 1:
            completed[path] = widest[0]
    return completed


def _levels(path: Path, areas: set[Path]) -> list[Path]:
    """A place and those around it. An area, such as "SF Bay", may span states."""
    levels = [path[start:] for start in range(len(path))]
    if len(path) >= 3 and (area := (path[-3], _AREA, path[-1])) in areas:
        levels[-3] = area
    if len(path) == 4:
        levels[0] = (path[0], *path[2:])  # So that it is the same city with or without its area.
    return levels


def _depth(place: Path) -> float:
    return len(place) - 0.5 * (_AREA in place)


def _names(
    parts: dict[Path, list[str]], levels: Sequence[list[Path]], deals: Sequence[int]
) -> list[str]:
    """A name for each place: its own where that clearly means it, and otherwise a longer one."""
    namesakes: defaultdict[str, Counter[Path]] = defaultdict(Counter)
    sizes: Counter[Path] = Counter()
    for own, count in zip(levels, deals, strict=True):
        sizes.update(dict.fromkeys(own, count))
    for own, count in zip(levels, deals, strict=True):
        # A city counts for the state of the same name around it: they are not rivals.
        by_size = sorted(own, key=lambda place: (sizes[place], -_depth(place)))
        for key, place in {plain_key(parts[place][0]): place for place in by_size}.items():
            namesakes[key][place] += count

    names: dict[str, str] = {}
    for place, own_parts in parts.items():
        rivals = namesakes[plain_key(own_parts[0])]
        choices = [", ".join(own_parts[:end]) for end in range(2, len(own_parts) + 1)]
        if _AREA in place:
            choices.insert(0, f"{own_parts[0]} area")
        if rivals[place] >= _CLEAR_MAJORITY * rivals.total() or len(own_parts) == 1:
            choices.insert(0, own_parts[0])
        choices.append(f"{', '.join(own_parts)} ({len(names)})")
        name = next(name for name in choices if plain_key(name) not in names)
        names[plain_key(name)] = name
    return list(names.values())
