"""A sentence encoder: an ONNX model and its tokenizer, which turn texts into unit vectors."""

import hashlib
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import batched
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstcheck_index.arrays import Floats
from firstcheck_index.progress import Progress, silent
from firstcheck_index.threads import in_threads

MAX_TOKENS = 128
"""About a hundred words. Reading twice as far gave no better tags."""
_BATCH = 16
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Encoder:
    """It holds its files as arrays, which workers can share. They are loaded when first used."""

    name: str
    checksum: str
    model: NDArray[np.uint8]
    tokenizer: NDArray[np.uint8]

    @staticmethod
    def of(name: str, model: bytes, tokenizer: bytes) -> Encoder:
        checksum = hashlib.sha256(model + tokenizer).hexdigest()
        return Encoder(
            name, checksum, *(np.frombuffer(own, np.uint8) for own in (model, tokenizer))
        )

    def __hash__(self) -> int:
        return hash(self.checksum)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Encoder) and self.checksum == other.checksum

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        """A row for each text. Texts of like length go together, so that little is padding."""
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        batches = [*batched((texts[at] for at in order), _BATCH, strict=False)]
        vectors = []
        for done, found in enumerate(in_threads(self._run, batches), start=1):
            vectors.append(found)
            progress("Encoding texts", min(done * _BATCH, len(texts)), len(texts))
        return np.concatenate(vectors)[np.argsort(order)]

    def _run(self, texts: Sequence[str]) -> Floats:
        with _LOADING:
            tokenizer, session = _loaded(self)
        tokens = tokenizer.encode_batch(list(texts))
        ids = np.array([own.ids for own in tokens], np.int64)
        mask = np.array([own.attention_mask for own in tokens], np.int64)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        by_token = session.run(None, {own.name: given[own.name] for own in session.get_inputs()})[0]
        return unit(np.einsum("nt,ntd->nd", mask.astype(np.float32), by_token))


@lru_cache(maxsize=2)
def _loaded(encoder: Encoder) -> tuple[Any, Any]:
    """Versions with the same encoder share it, so a swap loads nothing."""
    # Otherwise the runtime reports on its use to its maker.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Padding, Tokenizer, Truncation

    tokenizer = Tokenizer.from_str(encoder.tokenizer.tobytes().decode())
    tokenizer.padding, tokenizer.truncation = Padding(), Truncation(MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # One call must not take the cores of all others.
    options.log_severity_level = 4
    model = encoder.model.tobytes()
    return tokenizer.compile(), onnxruntime.InferenceSession(
        model, options, ["CPUExecutionProvider"]
    )


def unit(vectors: Floats) -> Floats:
    """Each row at length 1."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
