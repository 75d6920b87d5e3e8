"""The keywords that several methods share. Each is the request's field of the same name."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import TypedDict

from firstcheck.v1.scorer_pb2 import AttributeValue

type Texts = Iterable[str] | None


class Choices(TypedDict, total=False):
    """What a ranking should be like, whichever startup it is for."""

    model: str | None
    exclude_investors: Texts
    only_investors: Texts
    active_since: date | str | None
    min_deals: int | None
    in_sector: bool | None
    leads: bool | None
    investor_types: Texts
    exclude_investor_types: Texts
    investor_countries: Texts


class Startup(TypedDict, total=False):
    """What a startup says of itself."""

    pitch: str | None
    tags: Texts
    ignored_tags: Texts
    stage: str | None
    region: str | None
    raising: float | str | None
    attributes: Mapping[str, object] | Iterable[AttributeValue] | None
    committed_investors: Texts
    competitors: Texts
    exclude_competitor_investors: bool | None


class Question(Startup, Choices, total=False):
    """A startup, and what its ranking should be like."""


class Page(TypedDict, total=False):
    """Which part of a long answer is wanted."""

    page_size: int | None
    page_token: str | None


class PagedQuestion(Question, Page, total=False):
    """A question, and which page of its ranking is wanted."""

    explain: bool | None


class Study(TypedDict, total=False):
    """What an evaluation should measure."""

    models: Texts
    test_fractions: Iterable[float] | None
    cutoffs: Iterable[date | str] | None
    rolling: int | None
    scenario: str | int | None
    sweep: bool | None
    each_attribute: bool | None
    with_ranks: bool | None
