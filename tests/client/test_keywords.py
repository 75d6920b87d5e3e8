"""The clients' keywords: what they are, and which values they take."""

import inspect
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from firstcheck.v1 import evaluation_pb2, scorer_pb2
from firstcheck.v1.evaluation_pb2 import EvaluateRequest
from firstcheck.v1.scorer_pb2 import BatchRecommendRequest, RecommendRequest
from firstcheck_client import AsyncClient, Client
from firstcheck_client.calls.requests import request_of
from firstcheck_services.local import LocalClient

RPCS = [
    rpc
    for file in (scorer_pb2, evaluation_pb2)
    for service in file.DESCRIPTOR.services_by_name.values()
    for rpc in service.methods
]


def keywords(method):
    return set(inspect.signature(method).parameters) - {"self"}


@pytest.mark.parametrize("kind", [Client, AsyncClient, LocalClient])
@pytest.mark.parametrize("rpc", RPCS, ids=lambda rpc: rpc.name)
def test_a_methods_parameters_are_its_requests_fields(kind, rpc):
    name = "".join(f"_{it.lower()}" if it.isupper() else it for it in rpc.name)[1:]
    assert keywords(getattr(kind, name)) - {"own_models"} == set(rpc.input_type.fields_by_name)


def test_a_shortlist_takes_all_but_paging_and_help_describes_it_all():
    paging = {"page_size", "page_token"}
    assert keywords(Client.shortlist) == keywords(Client.recommend) - paging | {"top"}
    for method in (Client.recommend, Client.evaluate):
        assert [name for name in keywords(method) if f"  {name}: " not in method.__doc__] == []


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
def test_a_missing_value_is_not_given(missing):
    fields = dict.fromkeys(RecommendRequest.DESCRIPTOR.fields_by_name, missing)
    assert request_of(RecommendRequest, fields) == RecommendRequest()
    inside = {"tags": ["ai", missing], "attributes": {"batch": missing}}
    assert request_of(RecommendRequest, inside) == RecommendRequest(tags=["ai"])


@pytest.mark.parametrize(
    ("field", "given", "sent"),
    [
        *(("raising", it, "1500000") for it in (1.5e6, np.int64(1_500_000), Decimal("1.5E6"))),
        ("active_since", date(2024, 1, 2), "2024-01-02"),
        ("active_since", pd.Timestamp("2024-01-02 23:00"), "2024-01-02"),
        *(("tags", it(["ai"]), ["ai"]) for it in (set, np.array, pd.Series, pl.Series, iter)),
        ("min_deals", np.float64(3), 3),
        ("leads", np.True_, True),
        ("attributes", {"batch": 2021.0}, [{"name": "batch", "value": "2021"}]),
        ("attributes", {"a": ["X", "Y"]}, [{"name": "a", "value": it} for it in "XY"]),
    ],
)
def test_python_values_become_fields(field, given, sent):
    assert request_of(RecommendRequest, {field: given}) == RecommendRequest(**{field: sent})


def test_a_batch_takes_the_same_values():
    batch = request_of(BatchRecommendRequest, {"requests": [{"raising": 2e6}, RecommendRequest()]})
    assert [request.raising for request in batch.requests] == ["2000000", ""]


@pytest.mark.parametrize("given", ["one-tag", "SCENARIO_ONE_TAG", evaluation_pb2.SCENARIO_ONE_TAG])
def test_a_scenario_in_any_spelling(given):
    request = request_of(EvaluateRequest, {"scenario": given})
    assert request.scenario == evaluation_pb2.SCENARIO_ONE_TAG


@pytest.mark.parametrize(
    ("method", "field", "value"),
    [
        ("recommend", "stage", 3),
        ("recommend", "tags", [3]),
        ("recommend", "tags", 3),
        ("recommend", "raising", True),
        ("recommend", "active_since", 2024),
        ("recommend", "page_size", "ten"),
        ("recommend", "page_size", 2.5),
        ("recommend", "page_size", 2**40),
        ("recommend", "explain", "no"),
        ("recommend", "attributes", ["a=b"]),
        ("recommend", "tag", ["ai"]),
        ("batch_recommend", "requests", [{"stage": 3}]),
        ("shortlist", "top", 0),
        ("shortlist", "page_size", 5),
        ("evaluate", "scenario", "late"),
        ("evaluate", "test_fractions", 0.2),
        ("evaluate", "with_ranks", "no"),
    ],
)
def test_a_wrong_value_names_its_field(deals, method, field, value):
    with pytest.raises((TypeError, ValueError), match=rf"\b{field}\b"):
        getattr(LocalClient(deals), method)(**{field: value})
