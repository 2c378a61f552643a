"""The Celery app. The broker only wakes a worker; the run row is the truth."""

import logging
import os
from typing import Any

import django
from celery import Celery
from celery.signals import import_modules, worker_ready
from django.conf import settings
from django.db import connections

logger = logging.getLogger(__name__)
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gradcast.settings")

# Celery's Django fix-up would put the current folder first on sys.path, where a stray
# mining.py shadows the app. Its two useful parts are done below instead.
app = Celery("gradcast", fixups=set())
app.conf.update(
    task_ignore_result=True,
    task_default_queue="gradcast",
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    beat_scheduler="gradcast.runs.scheduler:DirectScheduler",
    beat_schedule={
        "sweep": {"task": "gradcast.sweep_runs", "schedule": settings.RUN_LEASE_SECONDS / 3}
    },
)

if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    app.conf.broker_transport_options = {"socket_connect_timeout": 2, "socket_keepalive": True}
else:
    _queue = settings.HOME / "queue"
    _queue.mkdir(exist_ok=True)
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport = "gradcast.runs.file_queue:Transport"
    app.conf.broker_transport_options = {
        "data_folder_in": str(_queue),
        "data_folder_out": str(_queue),
        "control_folder": str(_queue / "control"),
        "polling_interval": 0.05,
    }


@import_modules.connect
def _set_up_django(**_: object) -> None:
    django.setup()


@worker_ready.connect
def _show_signs_of_life(sender: Any, **_: object) -> None:
    from gradcast.monitoring.signs import keep_leaving_signs

    keep_leaving_signs(sender.hostname)


@app.task(name="gradcast.execute_run")
def execute_run(run_id: int) -> None:
    from gradcast.runs.execution import claim_and_execute

    try:
        claim_and_execute(run_id)
    finally:
        connections.close_all()


@app.task(name="gradcast.help_with")
def help_with_run(parcel_id: int) -> None:
    from gradcast.runs.sharing import help_with

    try:
        help_with(parcel_id)
    finally:
        connections.close_all()


@app.task(name="gradcast.sweep_runs")
def sweep_runs() -> None:
    """Never raises: whatever fails is tried again by the next sweep."""
    from gradcast.monitoring.signs import SCHEDULER, note_alive
    from gradcast.runs.daily import start_daily_jobs
    from gradcast.runs.queue import sweep
    from gradcast.runs.sharing import delete_forsaken_parcels

    try:
        sweep()
        delete_forsaken_parcels()
        start_daily_jobs()
        note_alive(SCHEDULER)
    except Exception:
        logger.exception("The sweep failed, and will be tried again.")
    finally:
        connections.close_all()
