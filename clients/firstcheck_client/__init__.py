"""Typed clients for firstcheck's gRPC services, with deadlines and retries by default."""

from firstcheck_client.calls.connection import Tls
from firstcheck_client.client import AsyncClient, Client
from firstcheck_client.errors import CallError
from firstcheck_client.evaluation import Evaluation

__all__ = ["AsyncClient", "CallError", "Client", "Evaluation", "Tls"]
