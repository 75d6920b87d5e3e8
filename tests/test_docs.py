"""Every `sh` and `python` block of the manual, run in order on the demo's data."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from firstcheck_services.local import LocalClient
from tests.harness import ENV, ROOT, free_port, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text("utf-8"))


@pytest.fixture(scope="module")
def demo_deals(tmp_path_factory):
    """Only a fifth of the demo's deals, since dozens of examples each fit a model."""
    path = tmp_path_factory.mktemp("demo") / "deals.csv"
    run("demo", "--save", path)
    header, *rows = path.read_text("utf-8").splitlines(keepends=True)
    return "".join([header, *rows[::5]])


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, redis, start, program, demo_deals):
    (tmp_path / "deals.csv").write_text(demo_deals, "utf-8")
    for folder in ("docs/examples", "protos"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    ports = {port: free_port() for port in ("50051", "50052", "8080", "9090")} | {
        "6379": redis.port
    }
    variables = {"FIRSTCHECK_PORT": str(ports["50051"]), "no_proxy": "localhost"}

    def output(*command):
        settings = {"cwd": tmp_path, "env": ENV | variables, "timeout": 300}
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **settings)
        assert done.returncode == 0 and "ignored the unknown" not in done.stderr, (command, done)
        return done.stdout

    for language, code in blocks(page):
        code = re.sub("|".join(ports), lambda port: str(ports[port[0]]), code)
        if language == "python":
            assert output(sys.executable, "-c", code)
            continue
        for line in code.splitlines():
            name, *arguments = shlex.split(line)
            if name == "export":
                variables.update(argument.split("=") for argument in arguments)
            elif line.endswith("&"):
                daemon = start(*arguments[:-1], env=variables, cwd=tmp_path)
                daemon.wait_for("listening" if arguments[0] == "serve" else "unchanged")
            elif line.endswith("/healthz"):
                assert '"SERVING"' in output(program(name), *arguments)
            elif name in ("grpcurl", "node", "curl"):
                best = LocalClient(tmp_path / "deals.csv").recommend(tags=["fintech"]).investors[0]
                assert best.name in output(program(name), *arguments)
            else:
                assert name != "npm" or program(name)
                output("sh", "-c", line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
