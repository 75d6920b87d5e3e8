"""Typed clients for firstcheck's gRPC services, with deadlines and retries by default."""

from firstcheck_client.client import AsyncClient, Client
from firstcheck_client.connection import CallError, Tls

__all__ = ["AsyncClient", "CallError", "Client", "Tls"]
