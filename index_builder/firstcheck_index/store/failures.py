"""Naming what went wrong with Redis, in a line that holds no password and no data."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from redis import exceptions
from redis.sentinel import MasterNotFoundError

from firstcheck_index.errors import BadInput, FirstcheckError, Refused, Unavailable

_SEE_ACL = "docs/operations.md has the ACL lines"
_DENIED_IN_SCRIPT = re.compile("user executing the script|ACL failure in script")
_SENTINEL_FAILURE = re.compile(r"> - \w+:(\w+): ([^<]*?)(?:, <|$)")
"""redis-py gives each Sentinel's failure only as text: the client, the class, the message."""


@contextmanager
def redis_errors() -> Iterator[None]:
    """Turn redis-py's failures into ours."""
    try:
        yield
    except (exceptions.RedisError, exceptions.RedisClusterException) as error:
        raise _named(_unwrapped(error)) from None


def _unwrapped(error: BaseException) -> BaseException:
    """The Cluster client wraps a node's error, and takes a denial for "this is no Cluster"."""
    while isinstance(error, exceptions.RedisClusterException):
        inner = error.__cause__ or error.__context__
        if not inner:
            break
        error = inner
    return error


def _named(error: BaseException) -> FirstcheckError:
    # A failed pipeline quotes its command, data and all, before the cause.
    cause = str(error).rpartition("caused error: ")[2][:200]
    if isinstance(error, MasterNotFoundError):
        return _no_primary(dict(_SENTINEL_FAILURE.findall(str(error))))
    if isinstance(error, exceptions.OutOfMemoryError):
        return Refused("Redis is full; raise its maxmemory, or build fewer models")
    if isinstance(error, exceptions.AuthenticationError):
        return Unavailable("Redis refused the login; check the user and password in its URL")
    if isinstance(error, exceptions.NoPermissionError) or _DENIED_IN_SCRIPT.search(cause):
        return Unavailable(f"the Redis user lacks a permission ({cause}); {_SEE_ACL}")
    if isinstance(error, exceptions.MovedError):
        return BadInput("this Redis is a Cluster; start its URL with redis+cluster://")
    return Unavailable(f"Redis is not answering properly: {cause}")


def _no_primary(failures: dict[str, str]) -> Unavailable:
    """`failures` has what the Sentinels said, by the class of the error."""
    if "AuthenticationError" in failures:
        return Unavailable(
            "a Sentinel refused the login; check sentinel_username and sentinel_password in the URL"
        )
    if "NoPermissionError" in failures:
        return Unavailable(f"the Sentinel user lacks a permission; {_SEE_ACL}")
    causes = "".join(f" ({words[:200]})" for words in failures.values())
    return Unavailable(f"no Sentinel that can be reached knows the primary{causes}")
