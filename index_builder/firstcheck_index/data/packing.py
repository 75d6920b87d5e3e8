"""Events as named byte strings: texts as JSON, and numbers as little-endian arrays."""

import hashlib
import json
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from firstcheck_index.arrays import Sparse
from firstcheck_index.attributes.data import AttributeData
from firstcheck_index.attributes.definitions import BUILT_IN, attribute_named
from firstcheck_index.data.aliases import Aliases
from firstcheck_index.data.entities import Entities
from firstcheck_index.data.events import Events
from firstcheck_index.vocabulary import Vocabulary

type Parts = Iterator[tuple[str, bytes]]
type ReadPart = Callable[[str], bytes]
_ENTITIES = ("investors", "companies")
_ARRAYS = {"investor": "<i4", "company": "<i4", "day": "<i4", "led": "?"}


def pack(events: Events) -> Parts:
    """The parts. "contents" lists the attributes and facts, so a new one needs no new format."""
    facts = {kind: list(getattr(events, kind).facts) for kind in _ENTITIES}
    attributes = {name: data for name, data in events.attributes.items() if data.texts}
    yield (
        "contents",
        _json({"attributes": list(attributes), "facts": facts, "aliases": events.aliases.names}),
    )
    for kind in _ENTITIES:
        entities: Entities = getattr(events, kind)
        for name, texts in {"names": entities.names, "ids": entities.ids, **entities.facts}.items():
            yield f"{kind}/{name}", _json(texts)
    for name, number_type in _ARRAYS.items():
        yield name, getattr(events, name).astype(number_type).tobytes()
    for name, data in attributes.items():
        yield f"attributes/{name}/texts", _json(data.texts)
        yield f"attributes/{name}/values", _json(data.values.names)
        yield from pack_sparse(f"attributes/{name}/said", data.said, "u1")
        yield from pack_sparse(f"attributes/{name}/meanings", data.meanings, "<f4")


def unpack(part: ReadPart) -> Events:
    """The events whose parts `part` gives by name."""
    contents = json.loads(part("contents"))
    fields: dict[str, Any] = {
        name: np.frombuffer(part(name), number_type) for name, number_type in _ARRAYS.items()
    }
    for kind in _ENTITIES:
        names, ids = (json.loads(part(f"{kind}/{name}")) for name in ("names", "ids"))
        facts = {fact: json.loads(part(f"{kind}/{fact}")) for fact in contents["facts"][kind]}
        fields[kind] = Entities(names, ids, facts)
    attributes = no_attributes(len(fields["day"]))
    for name in contents["attributes"]:
        texts, values = (json.loads(part(f"attributes/{name}/{n}")) for n in ("texts", "values"))
        said = unpack_sparse(part, f"attributes/{name}/said", "u1", len(texts))
        meanings = unpack_sparse(part, f"attributes/{name}/meanings", "<f4", len(values))
        attribute = attribute_named(name)
        attributes[name] = AttributeData(attribute, texts, said, Vocabulary(values), meanings)
    return Events(**fields, attributes=attributes, aliases=Aliases(contents["aliases"]))


def no_attributes(events: int) -> dict[str, AttributeData]:
    """The built-in attributes for so many events that have none of them."""
    return {name: AttributeData.empty(attribute, events) for name, attribute in BUILT_IN.items()}


def pack_sparse(name: str, matrix: Sparse, number_type: DTypeLike) -> Parts:
    yield f"{name}/data", matrix.data.astype(number_type).tobytes()
    yield f"{name}/indices", matrix.indices.astype("<i4").tobytes()
    yield f"{name}/indptr", matrix.indptr.astype("<i4").tobytes()


def unpack_sparse(part: ReadPart, name: str, number_type: DTypeLike, columns: int) -> Sparse:
    data = np.frombuffer(part(f"{name}/data"), number_type)
    indices, starts = (np.frombuffer(part(f"{name}/{n}"), "<i4") for n in ("indices", "indptr"))
    return csr_array((data, indices, starts), shape=(len(starts) - 1, columns))


def checksum(events: Events) -> str:
    digest = hashlib.sha256()
    for _, part in pack(events):
        digest.update(part)
    return digest.hexdigest()


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()
