"""Connecting to one Redis, a Sentinel group or a Cluster, and naming what goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast
from urllib.parse import urlsplit

import redis
from redis.backoff import ConstantBackoff
from redis.connection import parse_url
from redis.exceptions import RedisClusterException
from redis.retry import Retry

from firstcheck_index.errors import BadInput, Refused, Unavailable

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
            with redis_errors():
                # Everything that the store calls has the same meaning on both clients.
                return cast(
                    redis.Redis, redis.RedisCluster.from_url(f"{scheme}://{rest}", **settings)
                )
        client = redis.Redis.from_url(url, **settings)
        client.connection_pool.make_connection()  # Checks the options, and opens nothing.
        return client
    except (ValueError, TypeError):
        raise BadInput(f"the Redis URL is not valid; write {_FORMS}") from None


def _primary(scheme: str, rest: str, settings: dict[str, Any]) -> redis.Redis:
    parts = urlsplit(f"//{rest}")
    login, at, hosts = parts.netloc.rpartition("@")
    name, _, database = parts.path.strip("/").partition("/")
    given = parse_url(f"{scheme}://{login}{at}primary/{database}?{parts.query}")  # type: ignore[no-untyped-call]
    del given["host"]
    if given.pop("connection_class", None):
        given["ssl"] = True
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    if not name or not all(address.hostname for address in addresses):
        raise ValueError("no name or no host")
    for_sentinels = {key: value for key, value in given.items() if key.startswith("ssl")}
    for_sentinels |= {"password": given.pop("sentinel_password", None), **settings}
    for_sentinels["retry"] = Retry(ConstantBackoff(0), 0)  # Ask the next one instead.
    sentinel = redis.Sentinel(
        [(str(address.hostname), address.port or 26379) for address in addresses],
        sentinel_kwargs=for_sentinels,
    )
    return cast(redis.Redis, sentinel.master_for(name, **settings | given))


@contextmanager
def redis_errors() -> Iterator[None]:
    """Turn redis-py's failures into ours."""
    try:
        yield
    except redis.exceptions.OutOfMemoryError:
        raise Refused("Redis is full; raise its maxmemory, or build fewer models") from None
    except redis.exceptions.AuthenticationError:
        raise Unavailable("Redis refused the login; check the password in its URL") from None
    except redis.exceptions.MovedError:
        raise BadInput("this Redis is a Cluster; start its URL with redis+cluster://") from None
    except redis.sentinel.MasterNotFoundError:
        raise Unavailable("no Sentinel that can be reached knows the primary") from None
    except (redis.RedisError, RedisClusterException) as error:
        # A failed pipeline quotes its command, data and all, before the cause.
        cause = str(error).rpartition("caused error: ")[2][:200]
        raise Unavailable(f"Redis is not answering properly: {cause}") from None
