"""The words of descriptions and pitches, in English and Chinese."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence

from Stemmer import Stemmer

from firstcheck_index.attributes.attribute import Expansion
from firstcheck_index.vocabulary import unaccented

MAX_PITCH = 4_000
"""Characters in a pitch. Only so many of a description are read."""
_TOPICS = 300
_WORD = re.compile(r"[\u4e00-\u9fff]+|[^\W_\u4e00-\u9fff]+[+#]*")
_FILLER = frozenset(
    """a about all allow allows also an and any are as at based be been best better both build
    building builds but by can co company could do does each easy enable enables first for from get
    has have help helping helps how i in inc into is its just leading like make makes making more
    most my new next no not of offer offering offers on one or other our out over own provide
    provider provides providing s so some startup such than that the their them then there these
    they this those through to up us use uses using via was way we were what when where which while
    who will with without you your
    一家 是一 家专 专注 注于 致力 力于 提供 我们 公司 以及 通过 包括 主要 基于 面向 一个 一款
    """.split()  # noqa: SIM905
)
_CHINESE_FILLER = re.compile("[的是了和与及为等于]")


class _Stemmers(threading.local):
    """A stemmer must stay with one thread."""

    def __init__(self) -> None:
        self.english = Stemmer("english")


_STEMMERS = _Stemmers()


def words_of(text: str) -> list[str]:
    """The telling words of a text, in order. Chinese has no spaces, so its pairs of signs count.

    >>> words_of("We build AI for Cafés"), words_of("智能客服")
    (['ai', 'cafes'], ['智能', '能客', '客服'])
    """
    words = []
    for run in _WORD.findall(unaccented(text[:MAX_PITCH])):
        if "\u4e00" <= run[0] <= "\u9fff":
            pairs = (run[at : at + 2] for at in range(len(run) - 1))
            words += [pair for pair in pairs if not _CHINESE_FILLER.search(pair)]
        else:
            words.append(run)
    return [word for word in words if word not in _FILLER]


def stems_of(words: Sequence[str]) -> list[str]:
    """The words without their endings, so that "robots" meets "robotics"."""
    stems: list[str] = _STEMMERS.english.stemWords(words)
    return stems


def expand_words(texts: Sequence[str], deals: Sequence[int]) -> Expansion:
    own = [set(stems_of(words_of(text))) for text in texts]
    return _numbered(own, sorted(set().union(*own)))


def expand_topics(texts: Sequence[str], deals: Sequence[int]) -> Expansion:
    """The commonest words that still tell descriptions apart, each in its commonest form."""
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    own = []
    for words in map(words_of, texts):
        own.append(dict(zip(stems_of(words), words, strict=True)))
        for stem, word in own[-1].items():
            forms[stem][word] += 1
    most = max(len(texts) / 2, 2)
    sizes = Counter(
        {
            stem: spellings.total()
            for stem, spellings in forms.items()
            if 1 < spellings.total() <= most
        }
    )
    topics = sorted(stem for stem, _ in sizes.most_common(_TOPICS))
    _, weights = _numbered([set(stems) for stems in own], topics)
    return [forms[stem].most_common(1)[0][0] for stem in topics], weights


def _numbered(own: Sequence[set[str]], stems: list[str]) -> Expansion:
    positions = {stem: position for position, stem in enumerate(stems)}
    return stems, [{positions[stem]: 1.0 for stem in stems if stem in positions} for stems in own]
