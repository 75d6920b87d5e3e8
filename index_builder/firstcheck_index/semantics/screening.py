"""What is no pitch, what is in another language, and which of a pitch's words would mislead."""

import re
import threading
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from firstcheck_index.arrays import Floats
from firstcheck_index.semantics.embeddings import Embeddings

ENGLISH, CHINESE = "en", "zh"
_LANGUAGES = "ar cs da de el en es fi fr he hi id it ja ko nl pl pt ru sv th tr vi zh"
"""Among many more, a few English words often pass for one of them."""
_ODDS = 25
"""Another language must be this many times as likely as English."""
_LOADING = threading.Lock()

_EXAMPLES: dict[str, list[str]] = tomllib.loads(
    files(__package__).joinpath("examples.toml").read_text("utf-8")
)
EXAMPLES = [text for texts in _EXAMPLES.values() for text in texts]

_DENIED = (
    r"(?:no|not(?! only| just)|without|never|instead of|rather than|nothing to do with)"
    r"(?: (?:an?|any|the|another|using|use))?(?! code\b) [\w-]+(?:,? n?or [\w-]+)*"
)
_PUFFERY = (
    r"game[- ]chang\w+|(?:cutting|leading|bleeding)[- ]edge|state[- ]of[- ]the[- ]art"
    r"|(?:world|best[- ]in|first)[- ]class|one[- ]stop[- ]shop|(?:rocket|turbo|super)-?charg\w+"
    r"|(?:award|prize)[- ]winning|ground-?breaking|(?:industry|market)[- ]leading"
)
_MISLEADING = re.compile(rf"(?i)\b(?:{_DENIED}|{_PUFFERY})\b")


def what_it_claims(pitch: str) -> str:
    """The pitch without what it denies, and without figures of speech that name a sector.

    >>> what_it_claims("A game-changing, no code till with no crypto or cash")
    'A , no code till with'
    """
    return " ".join(_MISLEADING.sub("", pitch).split())


def language_of(text: str) -> str:
    """Its ISO code. A word or two is mostly jargon that English has too."""
    if text.isascii() and len(text.split()) < 3:
        return ENGLISH
    with _LOADING:
        identifier = _identifier()
    chances = dict(identifier.rank(text[:500].lower()))
    likeliest: str = max(chances, key=chances.__getitem__)
    return likeliest if chances[likeliest] > _ODDS * chances[ENGLISH] else ENGLISH


def languages_of(texts: Sequence[str]) -> list[str]:
    """Those of at least a fifth of some texts."""
    found = Counter(map(language_of, texts[:: len(texts) // 200 + 1]))
    return sorted(code for code, count in found.items() if 5 * count >= found.total())


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES.split())
    return identifier


class Sorts:
    """A ridge regression from a text's vector to the sorts of text in `examples.toml`."""

    def __init__(self, embeddings: Embeddings) -> None:
        vectors = embeddings.of(EXAMPLES)
        sorts = np.eye(len(_EXAMPLES)).repeat([*map(len, _EXAMPLES.values())], axis=0)
        self._middle, self._usual = vectors.mean(axis=0), sorts.mean(axis=0)
        self.usual_cosine = float(self._middle @ self._middle)
        """That of two unrelated texts, which differs from encoder to encoder."""
        vectors -= self._middle
        products = vectors @ vectors.T + 0.5 * np.eye(len(vectors))
        self._weights = vectors.T @ np.linalg.solve(products, sorts - self._usual)

    def of(self, vector: Floats) -> dict[str, float]:
        """How far a text is of each sort, from about 0 to 1."""
        shares = (vector - self._middle) @ self._weights + self._usual
        return dict(zip(_EXAMPLES, shares.tolist(), strict=True))
