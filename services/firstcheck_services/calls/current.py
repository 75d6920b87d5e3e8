"""The gRPC call that this thread is handling, for the rare step that must mind its deadline."""

import threading

import grpc


class _Current(threading.local):
    context: grpc.ServicerContext | None = None


current = _Current()


def time_left(at_most: float) -> float:
    """How long to wait for something, leaving time to send an error before the deadline."""
    remaining = current.context.time_remaining() if current.context else None
    return at_most if remaining is None else min(at_most, 0.75 * remaining)
