"""deploy/alerts.yaml under promtool, with series that real processes export."""

import subprocess

import pytest
import yaml

from firstcheck_client import CallError
from tests.harness import ROOT, publish

RULES = ROOT / "deploy/alerts.yaml"
ALERTS = [rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]]


def check_firing(promtool, folder, series, minute, expected):
    """`series` has values in promtool's notation, one a minute, by name and labels."""
    firing = 'count by (alertname) (ALERTS{alertstate="firing"})'
    samples = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in expected]
    case = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [{"expr": firing, "eval_time": f"{minute}m", "exp_samples": samples}],
    }
    (folder / "case.yaml").write_text(yaml.dump({"rule_files": [str(RULES)], "tests": [case]}))
    done = subprocess.run([promtool, "test", "rules", folder / "case.yaml"], capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


def around(before, after):
    """Ten minutes of one scrape, and ten of the next. A series that is missing has no samples."""
    ours = (name for name in after if name.startswith("firstcheck_"))
    return {
        name: " ".join([str(before.get(name, "_"))] * 10 + [str(after[name])] * 10) for name in ours
    }


def test_the_first_restore_sets_off_its_alert(program, redis, start, deals, tmp_path):
    flags = ("--every", "6h", "--model", "popularity", "--metrics-port", 0)
    builder = start("build", deals, "--redis", redis.url, *flags)
    builder.wait_for("published")
    before = builder.metrics()
    redis.client.flushall()
    builder.wait_for("published", 2)
    series = around(before, builder.metrics())
    check_firing(program("promtool"), tmp_path, series, 9, [])
    check_firing(program("promtool"), tmp_path, series, 12, ["FirstcheckRedisLostData"])


def test_the_first_failed_call_sets_off_its_alert(program, redis, scorer, deals, tmp_path):
    version = publish(redis.url, deals)
    redis.client.delete(*redis.client.keys(f"*{version}:probs-cit/tag/*"))
    daemon = scorer(redis.url, "--workers", 2)
    before = daemon.metrics()
    with pytest.raises(CallError, match="missing from Redis"):
        daemon.client().recommend(tags=["fintech"])
    series = around(before, daemon.metrics())
    check_firing(program("promtool"), tmp_path, series, 9, [])
    check_firing(program("promtool"), tmp_path, series, 12, ["FirstcheckCallsFail"])


def test_each_other_alert_fires_on_its_fault(program, tmp_path):
    calls = 'firstcheck_call_seconds_count{method="Recommend",code="%s"}'
    series = {
        calls % "OK": "0+100x800",
        calls % "UNAVAILABLE": "0+5x800",
        "firstcheck_index_current": "0x800",
        'firstcheck_index_version{version="a"}': "1x800",
        'firstcheck_index_version{version="b"}': "1x800",
        "firstcheck_index_age_seconds": "700000+60x800",
        "firstcheck_cache_misses_total": "0+100x800",
        "firstcheck_unknown_tags_total": "0+90x800",
        "firstcheck_last_good_build_timestamp_seconds": "0x800",
    }
    others = {*ALERTS} - {"FirstcheckCallsFail", "FirstcheckRedisLostData"}
    check_firing(program("promtool"), tmp_path, series, 790, sorted(others))
