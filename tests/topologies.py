"""Groups of real redis-servers. `start_redis` is the fixture, and `access` its password and TLS."""

from tests.harness import eventually, free_port


def replicated(start_redis, **access):
    """A primary and its replica, in step."""
    primary = start_redis("--repl-diskless-sync-delay", 0, **access)
    replica = start_redis("--replicaof", "127.0.0.1", primary.port, **access)
    eventually(lambda: replica.client.info("replication")["master_link_status"] == "up")
    return primary, replica


def sentinel_of(start_redis, primary, **access):
    """A Sentinel that knows the primary as `main`."""
    config = f"sentinel monitor main 127.0.0.1 {primary.port} 1\n"
    config += "sentinel down-after-milliseconds main 1500\nsentinel failover-timeout main 3000\n"
    if password := access.get("password"):
        config += f"sentinel auth-pass main {password}\n"
    sentinel = start_redis("--sentinel", config=config, **access)
    eventually(lambda: sentinel.client.sentinel_slaves("main"))
    return sentinel


def cluster(start_redis, *settings, size=3, first_port=None, **access):
    """The primaries of a Cluster that is ready for use."""
    nodes = [
        cluster_node(start_redis, *settings, port=None if at else first_port, **access)
        for at in range(size)
    ]
    for at, node in enumerate(nodes):
        slots = (16384 * at // size, 16384 * (at + 1) // size - 1)
        node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
        node.client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", at + 1)
    for node in nodes[1:]:
        meet(node, nodes[0])
    for node in nodes:
        eventually(lambda node=node: b"state:ok" in node.client.execute_command("CLUSTER", "INFO"))
    return nodes


def cluster_node(start_redis, *settings, **options):
    bus = free_port()
    node = start_redis("--cluster-enabled", "yes", "--cluster-port", bus, *settings, **options)
    node.bus = bus
    return node


def meet(node, other):
    node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus)
