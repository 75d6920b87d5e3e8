"""Flags, variables and help."""

import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest

from firstcheck_cli.main import app
from tests.harness import BIN, run


def parsed(*words):
    return app.parse_args(words, print_error=False, exit_on_error=False)[1].arguments


@pytest.mark.parametrize(
    "value", ["-x", "--json", "--version", "-h", "a, b c", '["a"]', "none", ""]
)
def test_a_value_is_taken_as_typed(value):
    found = parsed("recommend", "--tag", value, "--stage", value, "--encoding", value)
    assert (found["tags"], found["stage"], found["reader"].encoding) == ([value], value, value)


def test_files_may_stand_between_flags_and_the_last_flag_wins():
    found = parsed("build", "a.csv", "--redis", "x", "b.csv", "--redis", "y", "--", "-c.csv")
    assert (found["files"], found["redis"]) == (tuple(map(Path, ["a.csv", "b.csv", "-c.csv"])), "y")


def test_variables_stand_in_for_flags_unless_empty(monkeypatch):
    variables = {"HOST": "", "TLS_CERT": "", "PORT": "1", "WORKERS": "3", "TOKEN": "a, b"}
    variables |= {"SERVICE": "scorer evaluation", "ALLOW_UNAUTHENTICATED": "On"}
    for name, value in variables.items():
        monkeypatch.setenv(f"FIRSTCHECK_{name}", value)
    found = parsed("serve", "--port", "2")
    security = found.pop("security")
    assert found == {"services": ["scorer", "evaluation"], "port": 2, "workers": 3}
    assert (security.token, security.tls_cert) == ("a, b", None) and security.allow_unauthenticated


def test_version_and_help():
    assert run("--version").stdout == f"firstcheck {version('firstcheck')}\n"
    shown = run("recommend", "--help", env={"COLUMNS": "80"}).stdout
    assert "--exclude-competitor-investors" in shown and "FIRSTCHECK_TOKEN" in shown
    assert "recommend" in run(status=2).stderr and "rollback" in run("index", status=2).stderr


def test_a_reader_that_leaves_early_gets_no_complaint(server):
    command = [
        BIN / "firstcheck",
        "recommend",
        "--server",
        server.address,
        "--top=300",
        "--explain",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as asking:
        asking.stdout.close()
        assert b"pipe" not in asking.stderr.read()
    assert asking.returncode == 1
