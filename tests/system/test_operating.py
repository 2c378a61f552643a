"""Production's settings, checks and metrics."""

import json
import urllib.error
import urllib.request

from prometheus_client.parser import text_string_to_metric_families

from tests.deployment import production_settings
from tests.servers import wait_until

KEYS = ["GRADCAST_SECRET_KEY", "GRADCAST_ENCRYPTION_KEY"]


def test_production_passes_the_deployment_check_and_needs_its_secrets(never_run):
    given = production_settings("sqlite:///:memory:", "")
    usual = never_run.environment
    never_run.environment = usual | given | {"GRADCAST_HTTPS": "true"}
    never_run.run("check", "--deploy", "--fail-level", "WARNING")
    for name, value in [*((each, "") for each in KEYS), ("GRADCAST_DEBUG", "true")]:
        never_run.environment = usual | given | {name: value}
        assert name in never_run.run("forecast", status=1).stderr
    assert not list(never_run.home.glob("*.key"))


def get(site, path, token=""):
    request = urllib.request.Request(site.url + path, headers={"Authorization": f"Bearer {token}"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()


def test_checks_and_metrics_follow_the_workers_and_the_broker(production, redis):
    def metrics():
        families = text_string_to_metric_families(get(site, "/metrics/", "sesame")[1])
        samples = (each for family in families for each in family.samples)
        return {each.labels.get("state", each.name): each.value for each in samples}

    site = production
    site.environment["GRADCAST_METRICS_TOKEN"] = "sesame"
    site.make_admin()
    site.start_services("web")
    assert [get(site, "/metrics/", each)[0] for each in ("", "wrong", site.token)] == [401] * 3
    run = site.api("models/", {})
    assert (metrics()["queued"], metrics()["gradcast_workers"]) == (1, 0)

    site.start_services("worker", "scheduler")
    assert site.ended(run)["state"] == "failed"
    wait_until(lambda: metrics()["gradcast_scheduler_up"], "the sweep")
    assert (metrics()["gradcast_workers"], metrics()["gradcast_runs_failed_last_day"]) == (1, 1)
    assert get(site, "/ready/")[0] == 200

    redis.stop()
    status, checks = get(site, "/ready/")
    assert (status, json.loads(checks)) == (
        503,
        {"database": True, "migrated": True, "broker": False},
    )
    assert (get(site, "/health/")[0], metrics()["gradcast_broker_up"]) == (200, 0)
