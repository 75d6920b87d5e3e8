"""Each RPC as a typed method, declared once for every kind of client."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any, Generic, ParamSpec, TypeVar, overload

from google.protobuf.message import Message

from firstcheck.v1 import evaluation_pb2, scorer_pb2

P = ParamSpec("P")
R = TypeVar("R", bound=Message)


class Awaited:
    """Marks a client whose methods are coroutines."""


class Method(Generic[P, R]):
    """Takes the fields of its request as keywords, and returns its response."""

    def __init__(self, name: str, request: Callable[P, Message], response: type[R]) -> None:
        self.name = name
        self.response = response
        self._request = request

    @overload
    def __get__(self, client: Awaited, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, client: object, owner: type) -> Callable[P, R]: ...
    def __get__(self, client: Any, owner: type) -> Callable[P, Any]:
        def call(*args: P.args, **fields: P.kwargs) -> Any:
            request = self._request(*args, **fields)
            for name, value in fields.items():
                # Protobuf would quietly take a string for a list of its letters.
                if isinstance(value, str) and request.DESCRIPTOR.fields_by_name[name].is_repeated:
                    raise TypeError(f"{name} takes a list, such as [{value!r}]")
            return client._call(self, request)

        call.__doc__ = f"Call {self.name}. The keywords are the fields of {self.name}Request."
        return call


class Methods(ABC):
    """The .proto files describe every field."""

    recommend = Method("Recommend", scorer_pb2.RecommendRequest, scorer_pb2.RecommendResponse)
    batch_recommend = Method(
        "BatchRecommend", scorer_pb2.BatchRecommendRequest, scorer_pb2.BatchRecommendResponse
    )
    rank_investors = Method(
        "RankInvestors", scorer_pb2.RankInvestorsRequest, scorer_pb2.RankInvestorsResponse
    )
    list_tags = Method("ListTags", scorer_pb2.ListTagsRequest, scorer_pb2.ListTagsResponse)
    search = Method("Search", scorer_pb2.SearchRequest, scorer_pb2.SearchResponse)
    get_investor = Method(
        "GetInvestor", scorer_pb2.GetInvestorRequest, scorer_pb2.GetInvestorResponse
    )
    get_index = Method("GetIndex", scorer_pb2.GetIndexRequest, scorer_pb2.GetIndexResponse)
    evaluate = Method("Evaluate", evaluation_pb2.EvaluateRequest, evaluation_pb2.Evaluation)

    @abstractmethod
    def _call(self, method: Method[..., Any], request: Message) -> Any:
        """Send a request, and give its response or an awaitable of it."""
