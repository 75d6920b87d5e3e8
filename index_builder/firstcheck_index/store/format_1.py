"""The migration of a format 1 version, which happens in memory each time that one is opened.

Its keys are as in format 2, so nothing in Redis changes. It had tags, a stage and a region, no ids,
and 16-bit rows for blend.
"""

import json
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array

from firstcheck_index.arrays import Sparse, counts
from firstcheck_index.attributes.data import AttributeData
from firstcheck_index.attributes.definitions import BUILT_IN
from firstcheck_index.data.entities import Entities, derived_id
from firstcheck_index.data.events import Events
from firstcheck_index.data.packing import ReadPart, no_attributes
from firstcheck_index.vocabulary import Vocabulary


def upgrade_manifest(manifest: dict[str, Any]) -> None:
    for model in manifest["models"].values():
        model["rows"] = {kind: range(count) for kind, count in model["rows"].items()}
        model["layout"] = {
            "attributes": [kind for kind in model["kinds"] if kind in BUILT_IN],
            "blended": model["blended"],
            "sparse": [kind for kind in model["kinds"] if kind == "committed"],
            "damping": 0.0,  # Its weights were fitted to the plain mean of the tag rows.
            "unit": 1 / 1024 if model["blended"] else 1.0,
            "number_type": model["number_type"],
            "prior_type": model["number_type"],
        }


def unpack(part: ReadPart) -> Events:
    def numbers(name: str) -> Any:
        return np.frombuffer(part(name), "<i4")

    def entities(kind: str) -> Entities:
        names = json.loads(part(kind))
        return Entities(names, [derived_id(name) for name in names])

    day = numbers("day")
    attributes = no_attributes(len(day))
    for name in ("tag", "stage", "region"):
        texts, text = json.loads(part(f"{name}s")), numbers(name)
        shape = (len(day), len(texts))
        said: Sparse
        if name == "tag":
            said = csr_array((np.ones(len(text), np.uint8), text, numbers("tag_start")), shape)
        else:
            said = counts(np.flatnonzero(text >= 0), text[text >= 0], shape)
        itself = csr_array(eye_array(len(texts), dtype=np.float32))
        attributes[name] = AttributeData(BUILT_IN[name], texts, said, Vocabulary(texts), itself)
    return Events(
        *(entities("investors"), entities("companies")),
        *(numbers("investor"), numbers("company"), day),
        attributes,
        led=np.zeros(len(day), np.bool_),
    )
