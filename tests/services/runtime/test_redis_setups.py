"""The fault table's rows on logins, permissions, replicas and addresses, with real processes."""

import re

import pytest
import trustme

from firstcheck_index.store import admin, catalog
from firstcheck_index.store.store import Store
from tests.harness import ROOT, error_of, eventually, publish, run, serves
from tests.topologies import cluster, cluster_node, meet, replicated, sentinel_of

MANUAL = (ROOT / "docs/operations.md").read_text("utf-8")
ACL = {line.split()[2]: line for line in re.findall(r"(?m)^ACL SETUSER .*", MANUAL)}


@pytest.fixture
def certificates(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    return tmp_path


def add_user(server, name):
    server.client.execute_command(*ACL[name].replace("PASSWORD", f"{name}-secret").split())


@pytest.mark.parametrize("topology", ["single", "sentinel", "cluster"])
def test_the_documented_users_over_tls(
    topology, start_redis, start, scorer, certificates, deals, older_deals, monkeypatch
):
    access = {"password": "admin", "tls": certificates}
    options = f"?ssl_ca_certs={certificates / 'ca.pem'}"
    nodes = (cluster if topology == "cluster" else replicated)(start_redis, **access)
    for node in nodes:
        add_user(node, "builder")
        add_user(node, "scorer")
    if topology == "single":
        form = f"rediss://LOGIN@127.0.0.1:{nodes[0].port}/2{options}"
    elif topology == "cluster":
        form = f"rediss+cluster://LOGIN@127.0.0.1:{nodes[0].port}{options}"
    else:
        sentinel = sentinel_of(start_redis, nodes[0], **access)
        add_user(sentinel, "discovery")
        nodes = [*nodes, sentinel]
        form = f"rediss+sentinel://LOGIN@127.0.0.1:{sentinel.port}/main/2{options}"
        form += "&sentinel_username=discovery&sentinel_password=discovery-secret"
    writing, reading = (form.replace("LOGIN", f"{u}:{u}-secret") for u in ("builder", "scorer"))

    builder = start("build", older_deals, "--redis", writing, "--every=6h", "--model=probs-cit")
    first = builder.wait_for("published")["version"]
    client = scorer(reading).client()
    serves(client, publish(writing, deals))
    run("index", "rollback", "--redis", writing)
    serves(client, first)
    monkeypatch.setattr(catalog, "GRACE", 0)
    assert admin.prune(Store.at(writing, None), keep=1) > 0
    assert [node.client.acl_log() for node in nodes] == [[]] * len(nodes)

    mistakes = {
        reading: "lacks a permission",
        writing.replace("builder-secret", "wrong-secret"): "Redis refused the login",
        writing.replace(options, "?ssl_check_hostname=yes"): "certificate verify failed",
        writing + "&sentinel_pasword=a-secret": "option 'sentinel_pasword'",
    }
    if topology == "sentinel":
        mistakes[writing.replace("discovery-secret", "wrong-secret")] = "Sentinel refused the login"
        mistakes[writing.replace("/main", "/other")] = "knows the primary"
    for url, cause in mistakes.items():
        message = error_of("index", "prune", "--redis", url)
        assert cause in message and "secret" not in message


@pytest.mark.parametrize("denied", ["set", "del", "get", "time"])
def test_a_missing_permission_loses_nothing(redis, deals, denied):
    publish(redis.url, deals)
    add_user(redis, "builder")
    redis.client.execute_command("ACL", "SETUSER", "builder", f"-{denied}")
    before = {key: redis.client.get(key) for key in redis.client.scan_iter()}
    url = redis.url.replace("//", "//builder:builder-secret@")
    message = error_of("index", "prune", "--redis", url)
    assert {key: redis.client.get(key) for key in redis.client.scan_iter()} == before
    assert "lacks a permission" in message


@pytest.mark.parametrize("topology", ["single", "sentinel", "cluster"])
def test_a_rollback_says_when_a_replica_has_not_confirmed(
    topology, start_redis, deals, older_deals
):
    if topology == "cluster":
        [primary] = cluster(start_redis, "--repl-diskless-sync-delay", 0, size=1)
        meet(replica := cluster_node(start_redis), primary)
        name = primary.client.execute_command("CLUSTER", "MYID")
        eventually(lambda: replica.client.execute_command("CLUSTER", "REPLICATE", name))
        url = f"redis+cluster://127.0.0.1:{primary.port}"
    else:
        primary, replica = replicated(start_redis)
        url = primary.url
    if topology == "sentinel":
        url = f"redis+sentinel://127.0.0.1:{sentinel_of(start_redis, primary).port}/main"
    good = publish(url, older_deals)
    publish(url, deals)

    if topology == "single":
        with replica.hung():
            message = error_of("index", "rollback", "--redis", url)
    else:
        if topology == "cluster":
            eventually(lambda: len(primary.client.execute_command("CLUSTER", "SLOTS")[0]) == 4)
        # The primary no longer sees a replica that is cut off, but a failover may still choose it.
        replica.client.config_set("masterauth", "wrong")
        primary.client.client_kill_filter(_type="replica")
        message = error_of("index", "rollback", "--redis", url)
        replica.client.config_set("masterauth", "")
    assert "0 of 1 replicas" in message and f"index use {good}" in message

    run("index", "use", good, "--redis", url)
    primary.kill()
    reader = replica.client.pipeline(transaction=False)
    if topology == "cluster":
        reader.readonly()
    stored = reader.get("firstcheck:default:catalog").execute()[-1]
    assert catalog.Catalog.from_json(stored).served == good


def test_a_build_says_when_a_replica_has_not_confirmed(start_redis, deals):
    primary, replica = replicated(start_redis)
    with replica.hung():
        done = run("build", deals, "--redis", primary.url, "--model=popularity")
    assert "0 of 1 replicas" in done.stderr


def test_every_cluster_node_changes_its_address(start_redis, scorer, deals, older_deals):
    def announcing(host, **options):
        """127.0.0.1 stands for a stable name, and the host for the nodes' own addresses."""
        settings = ("--bind", "127.0.0.1", host, "--cluster-announce-ip", host)
        return cluster(start_redis, *settings, size=2, **options)

    nodes = announcing("127.0.0.2")
    url = f"redis+cluster://127.0.0.1:{nodes[0].port}"
    client = scorer(url).client()
    serves(client, publish(url, older_deals))
    for node in nodes:
        node.kill()
    announcing("127.0.0.3", first_port=nodes[0].port)
    serves(client, publish(url, deals))
