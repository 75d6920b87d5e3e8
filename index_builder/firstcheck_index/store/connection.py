"""Connecting to one Redis, a Sentinel group or a Cluster."""

import re
from contextlib import suppress
from typing import Any, cast
from urllib.parse import urlsplit

import redis
from redis.backoff import ConstantBackoff
from redis.connection import parse_url
from redis.retry import Retry

from firstcheck_index.errors import BadInput
from firstcheck_index.store.failures import redis_errors

_FORMS = (
    "redis://[:PASSWORD@]HOST:PORT[/DB], redis+cluster://HOST:PORT or"
    " redis+sentinel://HOST:PORT,HOST:PORT/NAME, with rediss for TLS and special characters in"
    " the password percent-encoded"
)


def connect(url: str, timeout: float, retries: int) -> redis.Redis:
    """A client for a URL. No message repeats the URL, which may hold a password."""
    settings: dict[str, Any] = {
        "socket_timeout": timeout,
        "socket_connect_timeout": timeout,
        "protocol": 2,
        "retry": Retry(ConstantBackoff(0.5), retries),
    }
    scheme, _, rest = url.partition("://")
    scheme, _, topology = scheme.partition("+")
    try:
        if "@" in "".join(urlsplit(f"//{rest}")[2:]) and scheme != "unix":
            raise ValueError("part of the password would be taken for the host")
        if topology == "sentinel":
            return _primary(scheme, rest, settings)
        if topology == "cluster":
            return _cluster(f"{scheme}://{rest}", settings)
        _check_options(_options(url))
        return redis.Redis.from_url(url, **settings)
    except ValueError, TypeError:
        raise BadInput(f"the Redis URL is not valid; write {_FORMS}") from None


def primary_of(client: Any, key: str) -> tuple[redis.Redis, int]:
    """A client of the one server that takes a key's writes, and how many replicas it has.

    A server does not count a replica that is cut off from it. A failover may still choose that
    one, so the Sentinels or the Cluster are asked too.
    """
    primary, replicas = client, 0
    if isinstance(client, redis.RedisCluster):
        client.nodes_manager.initialize()
        node, *others = client.nodes_manager.slots_cache[client.keyslot(key)]  # type: ignore[no-untyped-call]
        primary, replicas = client.get_redis_connection(node), len(others)
    elif isinstance(pool := client.connection_pool, redis.SentinelConnectionPool):
        replicas = len(pool.sentinel_manager.discover_slaves(pool.service_name))
    with suppress(redis.ResponseError):  # Some hosts withhold INFO.
        replicas = max(replicas, primary.info("replication")["connected_slaves"])
    return primary, replicas


def _cluster(url: str, settings: dict[str, Any]) -> redis.Redis:
    _check_options(_options(url))
    with redis_errors():
        # By default the URL's address is forgotten, and it is the only one that lasts.
        client = redis.RedisCluster.from_url(url, dynamic_startup_nodes=False, **settings)
    # Everything that the store calls has the same meaning on both clients.
    return cast(redis.Redis, client)


def _primary(scheme: str, rest: str, settings: dict[str, Any]) -> redis.Redis:
    parts = urlsplit(f"//{rest}")
    login, at, hosts = parts.netloc.rpartition("@")
    name, _, database = parts.path.strip("/").partition("/")
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    if not name or not all(address.hostname for address in addresses):
        raise ValueError("no name or no host")

    given = _options(f"{scheme}://{login}{at}primary/{database}?{parts.query}")
    for_sentinels = {key: given.pop(f"sentinel_{key}", None) for key in ("username", "password")}
    _check_options(given)
    del given["host"]
    if given.pop("connection_class", None):
        given["ssl"] = True
    for_sentinels |= settings | {key: given[key] for key in given if key.startswith("ssl")}
    for_sentinels["retry"] = Retry(ConstantBackoff(0), 0)  # Ask the next one instead.
    sentinel = redis.Sentinel(
        [(str(address.hostname), address.port or 26379) for address in addresses],
        sentinel_kwargs=for_sentinels,
    )
    return cast(redis.Redis, sentinel.master_for(name, **settings | given))


def _options(url: str) -> dict[str, Any]:
    return dict(parse_url(url))  # type: ignore[no-untyped-call]


def _check_options(options: dict[str, Any]) -> None:
    """Refuse a bad option now. redis-py would fail at its first use, or on a Cluster ignore it."""
    try:
        redis.ConnectionPool(**options).make_connection()  # This opens nothing.
    except TypeError as error:
        if unknown := re.search(r"unexpected keyword argument ('\w+')", str(error)):
            raise BadInput(f"this kind of Redis URL has no option {unknown[1]}") from None
        raise
