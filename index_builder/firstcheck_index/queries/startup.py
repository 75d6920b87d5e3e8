"""A startup as someone describes it, and the same startup in an index's positions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from firstcheck_index.attributes.data import AttributeData
from firstcheck_index.attributes.definitions import PITCH, TAG
from firstcheck_index.data.entities import DERIVED
from firstcheck_index.data.events import Events
from firstcheck_index.pitches.reader import Pitch, ReadPitch

MAX_TEXT = 300
"""Only this many characters of a text are looked up."""
BESIDE_TAGS = 0.3
"""The weight of a pitch's best tag where the startup gives tags of its own."""


class Startup(NamedTuple):
    texts: Mapping[str, Sequence[str]]
    """What is said of it, by the attribute's name."""
    committed: Sequence[str] = ()
    """The names or ids of the investors who have already said yes."""
    ignored_tags: Sequence[str] = ()
    """Tags that are not to be taken from its pitch."""


class Unknown(NamedTuple):
    """A text that stands for nothing in an index, or for several things."""

    kind: str
    """An attribute's name, "investor" or "company"; or "attribute" for the name of one."""
    text: str
    candidates: Sequence[int] = ()


@dataclass(slots=True)
class Query:
    startup: Startup
    values: dict[str, Mapping[int, float]]
    """For each attribute with a known value, the weights by position, in order of position."""
    understood: list[tuple[str, str]]
    """An attribute's name, and what one of its texts was taken to mean."""
    unknown: list[Unknown]
    committed: Sequence[int] = ()
    pitch: Pitch | None = None
    inferred: Collection[int] = ()
    """The sectors that come from the pitch alone."""

    @property
    def tags(self) -> list[int]:
        return list(self.values.get(TAG.name, ()))


def resolve(events: Events, startup: Startup, read_pitch: ReadPitch | None = None) -> Query:
    """Look a startup's texts up. Nothing is substituted: an unknown one is listed and left out.

    Without `read_pitch`, a pitch is read by its words alone.
    """
    query = Query(startup, {}, [], [])
    for name, texts in startup.texts.items():
        readers = events.readers.get(name)
        if readers is None:
            query.unknown.append(Unknown("attribute", name))
        elif name != PITCH.name:
            if events.aliases.names:
                texts = [events.aliases.renamed(name, text) for text in texts]
            for data in readers:
                _look_up(data, texts, query)
    if PITCH.name in startup.texts:
        _add_pitch(events, read_pitch or events.pitch_reader.read, query)
    if startup.committed:
        query.committed = singled_out(events, "investor", startup.committed, query.unknown)
    return query


def _add_pitch(events: Events, read_pitch: ReadPitch, query: Query) -> None:
    startup = query.startup
    text, sectors = " ".join(startup.texts[PITCH.name]), events.attributes[events.sector].values
    ignored = {at for name in startup.ignored_tags for at in sectors.matches(name)}
    query.pitch = read_pitch(text, ignored)
    if not query.pitch.tags:
        if not ignored:
            _report(query.unknown, Unknown(PITCH.name, text))
        return
    given = query.values.get(events.sector, {})
    scale = BESIDE_TAGS if given else 1
    inferred = {tag: scale * weight for tag, weight in query.pitch.tags.items()}
    query.inferred = inferred.keys() - given.keys()
    query.values[events.sector] = dict(sorted({**inferred, **given}.items()))


def _look_up(data: AttributeData, texts: Sequence[str], query: Query) -> None:
    name, is_own_text = data.attribute.name, not data.attribute.source
    weights: dict[int, float] = {}
    for text in texts:
        found, label, candidates = data.understand(text[:MAX_TEXT])
        if is_own_text and not found:
            _report(query.unknown, Unknown(name, text, candidates))
        elif is_own_text and (name, label) not in query.understood:
            query.understood.append((name, label))
        weights.update(found)
    if weights:
        query.values[name] = dict(sorted(weights.items())) if len(texts) > 1 else weights


def entities_named(events: Events, kind: str, name: str) -> Sequence[int]:
    """The positions of the investors or companies that a name, an alias or an id stands for.

    An id that was merged away stands for what it was merged into.
    """
    entities, aliases = events.entities[kind], events.aliases
    if name in entities.by_id:
        return entities.matches(name)
    if found := entities.matches(aliases.merged_id(kind, name) or aliases.renamed(kind, name)):
        return found
    own_id = name.removesuffix("]").rpartition(" [")[2]
    if own_id.startswith(DERIVED):  # A namesake's has its place after the name.
        return entities.matches(aliases.renamed(kind, own_id[len(DERIVED) :].partition("@")[0]))
    return entities.matches(merged) if (merged := aliases.merged_id(kind, own_id)) else ()


def singled_out(
    events: Events, kind: str, names: Iterable[str], unknown: list[Unknown]
) -> list[int]:
    """The entities that these names or ids single out. The other names join `unknown`."""
    found = set()
    for name in names:
        matches = entities_named(events, kind, name)
        if len(matches) == 1:
            found.add(matches[0])
        else:
            _report(unknown, Unknown(kind, name, tuple(matches)))
    return sorted(found)


def all_named(events: Events, kind: str, names: Iterable[str], unknown: list[Unknown]) -> set[int]:
    """All entities that have one of these names or ids. A name that none has joins `unknown`."""
    found: set[int] = set()
    for name in names:
        if matches := entities_named(events, kind, name):
            found.update(matches)
        else:
            _report(unknown, Unknown(kind, name))
    return found


def _report(unknown: list[Unknown], entry: Unknown) -> None:
    if entry.text.strip() and entry not in unknown:
        unknown.append(entry)
