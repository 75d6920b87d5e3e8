"""One serving process: its services, its gRPC and HTTP servers, and their life cycle."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from google.protobuf.descriptor import ServiceDescriptor

from firstcheck.v1 import evaluation_pb2, scorer_pb2
from firstcheck_index.attributes.money.sizes import check_amount
from firstcheck_index.attributes.places import gazetteer
from firstcheck_index.engine.scores.cache import DEFAULT_CACHE_BYTES, RowCache
from firstcheck_index.errors import FirstcheckError, Unavailable
from firstcheck_services import metrics
from firstcheck_services.calls.listener import Listener
from firstcheck_services.evaluation.servicer import Evaluator, PublishedEvents
from firstcheck_services.grpc.server import GrpcServer
from firstcheck_services.runtime.polling import Watcher, polling
from firstcheck_services.scorer.follower import Follower
from firstcheck_services.scorer.servicer import Scorer
from firstcheck_services.scorer.sources import FromEvents, FromFile
from firstcheck_services.scorer.versions import FixedIndex, Versions
from firstcheck_services.sharing.handover import CopyClient
from firstcheck_services.sharing.loader import FromRedis, Loader

SCORER = scorer_pb2.DESCRIPTOR.services_by_name["ScorerService"]
EVALUATION = evaluation_pb2.DESCRIPTOR.services_by_name["EvaluationService"]
DRAIN_SECONDS = 20


@dataclass(frozen=True)
class Plan:
    """What to serve. It is plain data, so that it can be handed to a worker."""

    source: FromRedis | FromEvents | FromFile
    listener: Listener
    scorer: bool = True
    evaluation: bool = False
    cache_bytes: int = DEFAULT_CACHE_BYTES


@contextmanager
def serving(plan: Plan, copies: CopyClient | None = None) -> Iterator[dict[str, str]]:
    """Serve in background threads, giving the addresses. On the way out, drain.

    Workers are given `copies`, so that they share each version.
    """
    source, listener = plan.source, plan.listener
    cache = RowCache(plan.cache_bytes, metrics.CACHE_BYTES.set, metrics.CACHE_MISSES.inc)
    services: list[tuple[ServiceDescriptor, object]] = []
    versions: Versions
    watcher: Watcher | None
    if isinstance(source, FromRedis):
        store = source.store()
        versions = follower = Follower(store, copies or Loader(source, plan.cache_bytes), cache)
        if copies and (copy := copies.latest()):
            with suppress(FirstcheckError):  # The first poll tries again, and tells callers why.
                follower.adopt(copy)
        published = PublishedEvents(store)
        evaluator = Evaluator(published.load)
        watcher = follower if plan.scorer else published
    else:
        watcher = None
        evaluator = Evaluator(source.load)
        if plan.scorer:
            versions = FixedIndex(source.index(), cache, warm=True)
    if plan.scorer:
        gazetteer.load()
        check_amount("$1M")  # Its tables load now, and not during a call.
        services.append((SCORER, scorer := Scorer(versions)))
    if plan.evaluation:
        services.append((EVALUATION, evaluator))

    with ExitStack() as stack:
        server = GrpcServer(services, listener)
        stack.callback(server.stop, DRAIN_SECONDS)
        addresses = {"grpc": listener.address(server.port)}
        if watcher:
            stack.enter_context(polling(watcher, server.set_ready))
        else:
            server.set_ready(True)
        if plan.scorer and listener.http_port is not None:
            from firstcheck_services.web.app import serving_http

            def check_health() -> None:
                versions.current()
                if not server.is_ready():
                    raise Unavailable("the server is stopping")

            http = serving_http(SCORER, scorer, listener, DRAIN_SECONDS, check_health)
            addresses["http"] = stack.enter_context(http)
        # This runs first, so that gRPC and HTTP drain side by side, within the same seconds.
        stack.callback(server.begin_to_stop, DRAIN_SECONDS)
        yield addresses
