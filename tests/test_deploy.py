"""deploy/, rendered by the real tools, with its commands and variables run as local processes.

Only addresses and paths are changed: to loopback, to free ports, and to the test's folders.
"""

import json
import re
import shutil
import subprocess
from base64 import b64decode

import yaml

from tests.harness import ENV, ROOT, eventually, free_port, http, is_serving, run


def output(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


def localised(arguments, variables, deals, redis_port=None):
    ports = {port: str(free_port()) for port in ("50051", "8080", "9090")}
    swaps = ports | {"0.0.0.0": "127.0.0.1", "/deals/deals.csv": str(deals)}

    def local(text):
        return swaps.get(text, text.replace("@redis:6379", f"@127.0.0.1:{redis_port}"))

    return [*map(local, arguments)], {key: local(value) for key, value in variables.items()}, ports


def check_services(scorer, evaluation, token):
    eventually(lambda: is_serving(scorer.address) and is_serving(evaluation.address))
    assert eventually(lambda: scorer.client(token=token).recommend(tags=["health"]).investors)
    assert evaluation.client(token=token).evaluate(models=["probs-cit"]).splits[0].pairs
    page = scorer.wait_for("listening")["http"]
    assert http(f"{page}firstcheck.v1.ScorerService/GetIndex", {})[0] == 401
    assert "firstcheck_index_age_seconds" in scorer.metrics()


def test_compose(program, start, start_redis, deals):
    given = {
        "FIRSTCHECK_DATA": str(deals.parent),
        "FIRSTCHECK_TOKEN": "t0k",
        "REDIS_PASSWORD": "pw",
    }
    command = (program("docker-compose"), "-f", ROOT / "deploy/compose.yaml", "config")
    services = json.loads(output(*command, "--format=json", env=ENV | given))["services"]
    assert subprocess.run(command, env=ENV, capture_output=True).returncode

    settings, port = services.pop("redis"), free_port()
    assert settings["command"][:3] == ["redis-server", "--port", "6379"]
    redis = start_redis(*settings["command"][3:], port=port)
    probe = settings["healthcheck"]["test"][1].replace("6379", str(port))
    output("sh", "-c", probe, env=ENV | settings["environment"])
    running = {}
    for name, service in services.items():
        arguments, variables, ports = localised(
            service["command"], service["environment"], deals, port
        )
        running[name] = start(*arguments, env=variables)
        listening = json.dumps(running[name].wait_for("listening"))
        assert all(ports[str(p["target"])] in listening for p in service.get("ports", []))
    version = running["builder"].wait_for("published")["version"]
    check_services(running["scorer"], running["evaluation"], "t0k")
    redis.kill()
    redis.start()
    url = f"redis://:pw@127.0.0.1:{port}"
    eventually(
        lambda: (
            not subprocess.run(["sh", "-c", probe], env=ENV | settings["environment"]).returncode
        )
    )
    assert version in run("index", "list", "--redis", url).stdout


def test_kubernetes(program, start, redis, deals, tmp_path):
    folder = shutil.copytree(ROOT / "deploy/kubernetes", tmp_path / "kubernetes")
    example = (folder / "secrets.env.example").read_text()
    filled = example.replace("REDIS=", f"REDIS={redis.url}").replace("TOKEN=", "TOKEN=t0k")
    (folder / "secrets.env").write_text(filled)
    rendered = [*yaml.safe_load_all(output(program("kubectl"), "kustomize", folder))]
    objects = {(found["kind"], found["metadata"]["name"]): found for found in rendered}

    def launch(pod):
        [container] = pod["containers"]
        assert container["image"] == "firstcheck:0.3.0" and pod["securityContext"]["runAsNonRoot"]
        variables = {}
        for source in container["envFrom"]:
            if "secretRef" in source:
                data = objects["Secret", source["secretRef"]["name"]]["data"]
                variables |= {key: b64decode(value).decode() for key, value in data.items()}
            else:
                variables |= objects["ConfigMap", source["configMapRef"]["name"]]["data"]
        return localised(container["args"], variables, deals)

    running = []
    for name in ("firstcheck-scorer", "firstcheck-evaluation"):
        template = objects["Deployment", name]["spec"]["template"]
        assert objects["Service", name]["spec"]["selector"] == template["metadata"]["labels"]
        arguments, variables, ports = launch(template["spec"])
        running.append(start(*arguments, env=variables))
        probed = template["spec"]["containers"][0]["readinessProbe"]["grpc"]["port"]
        assert running[-1].wait_for("listening") and not is_serving(
            f"127.0.0.1:{ports[str(probed)]}"
        )
    builder = objects["Deployment", "firstcheck-builder"]["spec"]["template"]["spec"]
    assert "readinessProbe" not in builder["containers"][0]  # It has no gRPC port to probe.
    arguments, variables, _ = launch(builder)
    start(*arguments, env=variables).wait_for("published")
    check_services(*running, "t0k")


def test_each_install_runs_the_demo_outside_the_checkout(tmp_path):
    """The Dockerfile's step starts from nothing. A wheel and a git URL reuse its dependencies."""
    context, venv = tmp_path / "context", tmp_path / "venv"
    context.mkdir()
    # Only what is imported gets compiled, and only once.
    env = ENV | {"PIP_COMPILE": "0", "PYTHONDONTWRITEBYTECODE": ""}

    def check():
        shown = output(venv / "bin/firstcheck", "demo", cwd=tmp_path, env=env)
        assert all(it in shown for it in ("synthetic", "why:", "Recall@10", "firstcheck inspect"))
        installed = {path.name for path in venv.glob("lib/*/site-packages/firstcheck_*/**/*")}
        assert {"index.html", "report.html", "handout.html", "examples.toml"} <= installed

    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    assert re.search(r"(?m)^USER [1-9]", dockerfile)
    for *names, _ in map(str.split, re.findall(r"(?m)^COPY ([^-].*)", dockerfile)):
        for name in names:
            assert f"!{name}\n" in (ROOT / ".dockerignore").read_text()
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, context / name)
    [step] = re.findall(r"(?m)^RUN (.*)", dockerfile)
    output("sh", "-c", step.replace("/opt/firstcheck", str(venv)), cwd=context, env=env)
    shutil.rmtree(context)
    check()

    output(venv / "bin/pip", "wheel", "--no-deps", ROOT, cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    for source in (wheel, f"git+{ROOT.as_uri()}"):
        output(venv / "bin/pip", "uninstall", "--yes", "firstcheck")
        output(venv / "bin/pip", "install", "-c", ROOT / "constraints.txt", source)
        check()
    shutil.rmtree(venv)
