"""A namespace's keys in Redis: one catalog, and each version's checksummed parts."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import batched, islice
from typing import Any, cast

import redis

from firstcheck_index.errors import BadInput, Damaged
from firstcheck_index.store.catalog import Catalog
from firstcheck_index.store.connection import connect, primary_of
from firstcheck_index.store.failures import redis_errors

DEFAULT_NAMESPACE = "default"
CHUNK = 1 << 20
"""The largest value, so that no one command stalls Redis."""
_BATCH = 4 << 20
_REPLICA_SECONDS = 3

# A script does not roll back, so the catalog changes in its last command. A full Redis refuses a
# script only if its first write needs memory. Deleting a key that never exists is a write that
# needs none, and lets rollback and prune work exactly when they are needed most.
_SWAP = """
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('DEL', KEYS[2])
redis.call('SET', KEYS[1], ARGV[2])
return 1
"""
_TIME = "return redis.call('TIME')"


class Store:
    """Every key starts with `firstcheck:NAMESPACE:`, and no other key is ever touched."""

    def __init__(self, client: Callable[[], redis.Redis], namespace: str) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", namespace):
            raise BadInput("a namespace is 1 to 64 letters, digits, dots, dashes or underscores")
        self.namespace = namespace
        self._connect = client
        self._catalog = f"firstcheck:{namespace}:catalog"
        self._never_set = f"{self._catalog}:{{{self._catalog}}}"  # In the catalog's Cluster slot.
        self._versions = f"firstcheck:{namespace}:v:"

    @staticmethod
    def at(url: str, namespace: str | None, timeout: float = 10, retries: int = 3) -> Store:
        """Connects on first use, so that a service can start before its Redis."""
        name = DEFAULT_NAMESPACE if namespace is None else namespace
        return Store(partial(connect, url, timeout, retries), name)

    @cached_property
    def _redis(self) -> Any:
        return self._connect()

    @redis_errors()
    def now(self) -> float:
        """The time at the catalog's node: one clock for every builder."""
        seconds, microseconds = self._redis.eval(_TIME, 1, self._catalog)
        return int(seconds) + int(microseconds) / 1e6

    @redis_errors()
    def catalog(self) -> Catalog:
        return Catalog.from_json(self._redis.get(self._catalog) or b"")

    @redis_errors()
    def update(self, change: Callable[[Catalog], Catalog]) -> Catalog:
        """Change the catalog atomically, starting over if someone else changed it meanwhile."""
        while True:
            catalog, swap = self._prepare(change)
            if self._redis.eval(*swap):
                return catalog

    @redis_errors()
    def update_replicated(self, change: Callable[[Catalog], Catalog]) -> tuple[Catalog, str]:
        """Update, and wait for replicas. Also gives a warning, if some did not confirm."""
        primary, replicas = primary_of(self._redis, self._catalog)
        if not replicas:
            return self.update(change), ""
        while True:
            catalog, swap = self._prepare(change)
            # WAIT covers only the writes of its own connection.
            pipeline = primary.pipeline(transaction=False)
            pipeline.eval(*swap)
            pipeline.wait(replicas, _REPLICA_SECONDS * 1000)
            swapped, confirmed = pipeline.execute(raise_on_error=False)
            if isinstance(swapped, Exception):
                raise swapped
            if swapped:
                break
        if isinstance(confirmed, Exception):
            doubt = f"Redis would not wait for its replicas ({confirmed})"
        elif confirmed < replicas:
            doubt = f"only {confirmed} of {replicas} replicas confirmed it in {_REPLICA_SECONDS} s"
        else:
            return catalog, ""
        return catalog, f"{catalog.served} is now served, but {doubt}, so a failover may undo this"

    def _prepare(self, change: Callable[[Catalog], Catalog]) -> tuple[Catalog, tuple[Any, ...]]:
        """The changed catalog, and the arguments of the EVAL that swaps it in."""
        stored = self._redis.get(self._catalog) or b""
        catalog = change(Catalog.from_json(stored))
        return catalog, (_SWAP, 2, self._catalog, self._never_set, stored, catalog.to_json())

    @redis_errors()
    def reset_catalog(self) -> None:
        self._redis.delete(self._catalog)

    def write(self, version: str, parts: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, int]]:
        """Store parts a batch at a time, giving each one's name and size as it is taken."""
        batch: list[tuple[str, bytes]] = []
        waiting = 0
        for name, data in parts:
            for number, key in enumerate(self._chunk_keys(version, name, len(data))):
                chunk = data[number * CHUNK : (number + 1) * CHUNK]
                batch.append((key, chunk + _seal(key, chunk)))
                waiting += len(chunk)
                if waiting >= _BATCH:
                    self._each("set", batch)
                    batch, waiting = [], 0
            yield name, len(data)
        self._each("set", batch)

    def read(self, version: str, parts: Sequence[tuple[str, int]]) -> Iterator[bytes]:
        """The parts with these names and sizes. A missing or altered one is an error."""
        keys = [self._chunk_keys(version, name, size) for name, size in parts]
        largest = min(max((size for _, size in parts), default=0), CHUNK)
        chunks = self._chunks([key for part in keys for key in part], _BATCH // (largest + 4096))
        for part in keys:
            yield b"".join(islice(chunks, len(part)))

    def _chunks(self, keys: Sequence[str], batch: int) -> Iterator[memoryview]:
        for some in batched(keys, batch, strict=False):
            for key, value in zip(some, self._each("get", [(key,) for key in some]), strict=True):
                if value is None:
                    raise Damaged(f"the key {key} is missing from Redis; rebuild or roll back")
                chunk = memoryview(value)[:-4]
                if value[-4:] != _seal(key, chunk):
                    raise Damaged(f"the key {key} fails its checksum; rebuild or roll back")
                yield chunk

    @redis_errors()
    def keys(self, version: str = "") -> list[bytes]:
        """The keys of one version, or else of all."""
        prefix = f"{self._versions}{version}:" if version else self._versions
        return list(self._redis.scan_iter(match=f"{prefix}*", count=5000))

    def has(self, keys: Sequence[bytes]) -> bool:
        """Whether all of these keys exist. It reads no value."""
        return all(self._each("exists", [(key,) for key in keys]))

    @redis_errors()
    def collect(self) -> int:
        """Delete the keys of every version that the catalog does not list, and count them."""
        # Scan first: a builder enters the catalog before it writes, so its keys are safe.
        keys = self.keys()
        catalog = self.catalog()
        live = [entry.version for entry in (*catalog.entries, catalog.draft) if entry]
        prefixes = tuple(f"{self._versions}{version}:".encode() for version in live)
        dead = [(key,) for key in keys if not key.startswith(prefixes)]
        for some in batched(dead, 200, strict=False):
            self._each("delete", some)
        return len(dead)

    @redis_errors()
    def room(self) -> int | None:
        """The bytes that Redis can still take, or None if it will not say."""
        try:
            if isinstance(self._redis, redis.RedisCluster):
                nodes = self._redis.get_primaries()  # type: ignore[no-untyped-call]
                reports = [self._redis.info("memory", target_nodes=node) for node in nodes]
            else:
                reports = [self._redis.info("memory")]
        except redis.ResponseError:
            return None
        room = []
        for report in cast(list[dict[str, int]], reports):
            limit = report.get("maxmemory") or report.get("total_system_memory")
            if not limit:
                return None
            room.append(limit - report["used_memory"])
        return max(min(room), 0) * len(room)

    @redis_errors()
    def _each(self, command: str, arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        """One command per key, pipelined, since keys spread over a Cluster's slots."""
        pipeline = self._redis.pipeline(transaction=False)
        for argument in arguments:
            getattr(pipeline, command)(*argument)
        return list(pipeline.execute())

    def _chunk_keys(self, version: str, name: str, size: int) -> list[str]:
        return [f"{self._versions}{version}:{name}:{n}" for n in range(max(-(-size // CHUNK), 1))]


def _seal(key: str, chunk: bytes | memoryview) -> bytes:
    """The checksum covers the key too, so a value under another key fails it."""
    return zlib.crc32(chunk, zlib.crc32(key.encode())).to_bytes(4, "little")
