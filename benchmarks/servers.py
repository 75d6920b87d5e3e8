"""The servers that ours is measured against. Each prints its port, and serves until it is ended.

python -m benchmarks.servers empty
python -m benchmarks.servers lightfm TABLE
"""

import sys
from collections.abc import Callable
from types import SimpleNamespace

import numpy as np

from benchmarks import peer
from firstcheck.v1.scorer_pb2 import (
    BatchRecommendRequest,
    BatchRecommendResponse,
    RecommendRequest,
    RecommendResponse,
)
from firstcheck_index.arrays import Floats, Ints
from firstcheck_index.reading.reader import read_events
from firstcheck_services.calls.listener import Listener
from firstcheck_services.grpc.server import GrpcServer
from firstcheck_services.runtime.plan import SCORER
from firstcheck_services.runtime.workers import become_a_server
from firstcheck_services.scorer.requests import question_of


def empty() -> tuple[object, int]:
    """Our gRPC server, with a handler that answers nothing."""
    return _behind_our_server(lambda request: RecommendResponse())


def lightfm(table: str) -> tuple[object, int]:
    """64 factors in NumPy, behind our gRPC server. One epoch, since more change no timing."""
    events = read_events([table]).events
    fitted = peer.fit(events, peer.Settings(64, 1, 1e-6, 1), seed=0)
    names, ids = events.investors.names, events.investors.ids

    def fill(response: RecommendResponse, best: Ints, scores: Floats) -> None:
        for investor, score in zip(best.tolist(), scores.tolist(), strict=True):
            response.investors.add(name=names[investor], id=ids[investor], score=score)

    def recommend(request: RecommendRequest) -> RecommendResponse:
        scores = fitted.score(question_of(request).startup)
        best = np.argpartition(scores, -10)[-10:]
        best = best[np.argsort(-scores[best])]
        fill(response := RecommendResponse(), best, scores[best])
        return response

    def batch(requests: BatchRecommendRequest) -> BatchRecommendResponse:
        """One matrix product, and one selection."""
        factors = np.array([fitted.factor(question_of(own).startup) for own in requests.requests])
        scores = factors @ fitted.model.item_embeddings.T
        scores += fitted.model.item_biases
        best = np.argpartition(scores, -10)[:, -10:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)
        answers = BatchRecommendResponse()
        for own in zip(best, np.take_along_axis(scores, best, 1), strict=True):
            fill(answers.responses.add(), *own)
        return answers

    return _behind_our_server(recommend, BatchRecommend=batch)


def _behind_our_server(
    recommend: Callable[[RecommendRequest], RecommendResponse], **others: object
) -> tuple[object, int]:
    service = SimpleNamespace(**dict.fromkeys(SCORER.methods_by_name, recommend) | others)
    server = GrpcServer([(SCORER, service)], Listener())
    return server, server.port


if __name__ == "__main__":
    kinds: dict[str, Callable[..., tuple[object, int]]] = {
        "empty": empty,
        "lightfm": lightfm,
    }
    running, port = kinds[sys.argv[1]](*sys.argv[2:])
    stop = become_a_server()  # They get our settings for the garbage collector.
    print(port, flush=True)
    stop.wait()
