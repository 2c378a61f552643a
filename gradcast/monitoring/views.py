"""What an IT department watches: two checks, metrics, and a page."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseFault
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare

from gradcast.accounts.access import for_full_admins
from gradcast.installation import is_migrated
from gradcast.monitoring.status import broker_is_up, failed_within, status
from gradcast.runs.models import ACTIVE_STATES, Run

_RUNS_LISTED = 20


def _database_is_up() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseFault:
        return False
    return True


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    if _database_is_up():
        return JsonResponse({"status": "ok"})
    return JsonResponse({"status": "database unavailable"}, status=503)


@login_not_required
def ready(request: HttpRequest) -> JsonResponse:
    is_up = _database_is_up()
    checks = {"database": is_up, "migrated": is_up and is_migrated(), "broker": broker_is_up()}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

    if not settings.METRICS_TOKEN:
        raise Http404
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    # All are read from the database, so it does not matter which process is asked.
    now, registry = status(), CollectorRegistry()
    for name, meaning, value in (
        ("workers", "Workers that are alive.", now.working),
        ("scheduler_up", "Whether the sweep has run lately.", now.is_scheduled),
        ("broker_up", "Whether Redis answers.", now.broker_is_up),
        ("longest_wait_seconds", "Age of the oldest run that waits.", now.longest_wait),
        ("runs_failed_last_day", "Refused imports count too.", failed_within(1).count()),
    ):
        Gauge(f"gradcast_{name}", meaning, registry=registry).set(value)
    runs = Gauge("gradcast_runs", "Stored runs, by state.", ["state"], registry=registry)
    for state, count in now.runs.items():
        runs.labels(state).set(count)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


@for_full_admins
def system(request: HttpRequest) -> HttpResponse:
    active = Run.objects.filter(state__in=ACTIVE_STATES)
    context = {
        "status": status(),
        "active": active.select_related("owner").order_by("pk")[:_RUNS_LISTED],
        "failed": failed_within(7).select_related("owner").order_by("-pk")[:_RUNS_LISTED],
    }
    return render(request, "runs/system.html", context)
