"""Data stays text, wherever it is shown."""

import json

from firstcheck_cli.output import table_lines
from tests.harness import error_of, http, run

STEERING = "\x9b\x1b\x7f\u202e\u2066"


def test_a_table_is_aligned_and_never_cut_or_interpreted(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    long = "word " * 100 + "end"
    rows = [("青松", 1, long), ("[b]:tada:", 200, ""), ("a\nb", "", "x")]
    assert table_lines(("[i]Name", ">N", "Note"), rows) == [
        "[i]Name      N  Note",
        f"青松         1  {long}",
        "[b]:tada:  200",
        "a b             x",
    ]
    assert table_lines(("Name", ">N"), []) == ["Name  N"]
    assert table_lines(("Name",), [("a",), ("",)]) == ["Name", "a", ""]


def test_nothing_shown_can_steer_a_terminal(tmp_path, start):
    name, deals = f"Al{STEERING}der", tmp_path / f"de{STEERING}als.csv"
    deals.write_text(f"investor,company,tags\n{name},B{name},t{name}\n,{name},x\n", "utf-8")
    server = start("serve", deals, "--port", 0, "--http-port", 0, "--model=popularity")
    ask = ("recommend", "--server", server.address, "--explain", "--tag", STEERING)
    url = server.wait_for("listening")["http"] + "firstcheck.v1.ScorerService/"
    as_json = run(*ask, "--json").stdout
    assert json.loads(as_json)["unknown_tags"] == [STEERING]
    shown = [
        as_json,
        run(*ask).stdout,
        run("inspect", deals).stdout,
        run("inspect", deals, "--json").stdout,
        error_of("inspect", f"{deals}.missing"),
        error_of("inspect", f"--{STEERING}", status=2),
        http(url + "Recommend", {"tags": [STEERING]})[1],
        http(url + "Recommend", {STEERING: 1})[1],
        *server.lines,
    ]
    assert [text for text in shown if set(text) & set(STEERING)] == []


def test_a_log_cannot_steer_a_terminal(tmp_path, start, redis):
    builder = start("build", tmp_path / f"{STEERING}.csv", "--redis", redis.url, "--every", "1h")
    assert STEERING in builder.wait_for("build failed")["error"]
    assert not set("".join(builder.lines)) & set(STEERING)
