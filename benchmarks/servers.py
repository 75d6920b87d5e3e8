"""The servers that ours is measured against. Each prints its port, and serves until it is ended.

python -m benchmarks.servers ceiling
python -m benchmarks.servers empty
python -m benchmarks.servers lightfm TABLE
"""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import numpy as np

from benchmarks import peer
from firstcheck.v1.scorer_pb2 import RecommendRequest, RecommendResponse
from firstcheck_index.reading.reader import read_events
from firstcheck_services.calls.listener import Listener
from firstcheck_services.grpc.server import THREADS, GrpcServer
from firstcheck_services.runtime.plan import SCORER
from firstcheck_services.runtime.workers import become_a_server
from firstcheck_services.scorer.requests import question_of


def ceiling() -> tuple[object, int]:
    """Bare threaded grpcio, with a handler that neither parses nor answers anything."""
    server = grpc.server(ThreadPoolExecutor(THREADS))
    empty: grpc.RpcMethodHandler[bytes, bytes] = grpc.unary_unary_rpc_method_handler(lambda *_: b"")
    server.add_registered_method_handlers(SCORER.full_name, {"Recommend": empty})
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    return server, port


def empty() -> tuple[object, int]:
    """Our gRPC server, with a handler that answers nothing."""
    return _behind_our_server(lambda request: RecommendResponse())


def lightfm(table: str) -> tuple[object, int]:
    """64 factors in NumPy, behind our gRPC server. One epoch, since more change no timing."""
    events = read_events([table]).events
    fitted = peer.fit(events, peer.Settings(64, 1, 1e-6, 1), seed=0)
    names, ids = events.investors.names, events.investors.ids

    def recommend(request: RecommendRequest) -> RecommendResponse:
        scores = fitted.score(question_of(request).startup)
        best = np.argpartition(scores, -10)[-10:]
        best = best[np.argsort(-scores[best])]
        response = RecommendResponse()
        for investor, score in zip(best.tolist(), scores[best].tolist(), strict=True):
            response.investors.add(name=names[investor], id=ids[investor], score=score)
        return response

    return _behind_our_server(recommend)


def _behind_our_server(
    recommend: Callable[[RecommendRequest], RecommendResponse],
) -> tuple[object, int]:
    service = SimpleNamespace(**dict.fromkeys(SCORER.methods_by_name, recommend))
    server = GrpcServer([(SCORER, service)], Listener())
    return server, server.port


if __name__ == "__main__":
    kinds: dict[str, Callable[..., tuple[object, int]]] = {
        "ceiling": ceiling,
        "empty": empty,
        "lightfm": lightfm,
    }
    running, port = kinds[sys.argv[1]](*sys.argv[2:])
    stop = become_a_server()  # They get our settings for the garbage collector.
    print(port, flush=True)
    stop.wait()
