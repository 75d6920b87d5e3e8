"""From a cohort's answers to a folder of pages that work offline."""

import ntpath
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from firstcheck.v1.scorer_pb2 import GetIndexResponse
from firstcheck_client.tables import shortlists
from firstcheck_client.tables.shortlists import Answer
from firstcheck_index.errors import BadInput
from firstcheck_services.terminal import plain

_LONGEST_NAME = 50
"""Even at four bytes a character, that is a name that any file system takes."""


def write_handouts(folder: Path, answers: Sequence[Answer], index: GetIndexResponse) -> None:
    """Each page is given only its own startup's answer. An earlier page of its name is replaced."""
    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    template = pages.get_template("handout.html")
    labels = {
        (attribute.name, value): label
        for attribute in index.attributes
        for value, label in zip(attribute.values, attribute.labels, strict=True)
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, (name, _, answer) in zip(file_names(answers), answers, strict=True):
            page = template.render(
                name=name, answer=answer, index=index, labels=labels, texts=shortlists
            )
            (folder / file).write_text(page, "utf-8")
    except OSError as error:
        raise BadInput(f"cannot write the handouts to {folder}: {error.strerror}") from None


def file_names(answers: Sequence[Answer]) -> Iterator[str]:
    """Only letters and digits are kept, and no two names differ just in their case.

    >>> [*file_names([(name, "", None) for name in ("../Bolt & Co", "bolt co", "NUL", "???")])]
    ['Bolt-Co.html', 'bolt-co-2.html', 'NUL-2.html', 'startup.html']
    """
    taken = set[str]()
    for name, _, _ in answers:
        stem = "-".join(re.findall(r"[^\W_]+", name))[:_LONGEST_NAME] or "startup"
        tried = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        free = next(own for own in tried if not (own.casefold() in taken or ntpath.isreserved(own)))
        taken.add(free.casefold())
        yield f"{free}.html"
