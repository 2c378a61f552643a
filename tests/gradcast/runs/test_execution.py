import sqlite3
import threading
import time
from datetime import timedelta

import pytest
from django.db import InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

from gradcast.errors import RefusalError
from gradcast.runs import queue
from gradcast.runs.execution import claim_and_execute
from gradcast.runs.holding import name_transaction, showing_presence
from gradcast.runs.models import Run
from graduates.models import Major
from tests.actions import finish_runs

pytestmark = pytest.mark.usefixtures("office")


def add_major(work, meanwhile=""):
    """A job with one effect, and something that happens while it works."""
    work.report(0.5, "Half way")
    this = Run.objects.filter(pk=work.run.pk)
    assert this.filter(progress=0.5, step="Half way").exists()
    if meanwhile == "cancelled":
        queue.cancel(this.get())
    if meanwhile == "taken over" and work.run.attempts == 1:
        this.update(state="queued")
        finish_runs()
    with work.committing():
        Major.objects.create(
            name="First" if meanwhile == "followed" else f"Attempt {work.run.attempts}"
        )
        if meanwhile == "followed":
            job().follow()
            job().follow()
        errors = {"refused": RefusalError("Say why."), "crashed": KeyError("secret")}
        if error := (errors | {"disconnected": OperationalError()}).get(meanwhile):
            raise error


def job(meanwhile=""):
    return queue.Job(f"{__name__}.add_major", "Test", {"meanwhile": meanwhile})


def start(meanwhile=""):
    return job(meanwhile).enqueue(None)


def expire_leases():
    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def outcome():
    return Run.objects.get().state, list(Major.objects.values_list("name", flat=True))


def test_a_message_delivered_twice_takes_effect_once():
    run = start()
    claim_and_execute(run.pk)
    claim_and_execute(run.pk)
    assert outcome() == ("succeeded", ["Attempt 1"])


def test_a_waiting_run_can_be_cancelled():
    run = start()
    queue.cancel(run)
    claim_and_execute(run.pk)
    assert outcome() == ("cancelled", [])
    with pytest.raises(RefusalError, match="already ended"):
        queue.cancel(run)


def test_a_cancel_wins_even_after_the_last_progress_report():
    start("cancelled")
    finish_runs()
    assert outcome() == ("cancelled", [])


def test_a_worker_given_up_for_dead_cannot_commit():
    start("taken over")
    finish_runs()
    assert outcome() == ("succeeded", ["Attempt 2"])


def test_a_refusal_is_shown_as_it_is():
    start("refused")
    assert finish_runs()[0].error == "Say why."
    assert outcome() == ("failed", [])


def test_a_crash_shows_a_plain_message_and_logs_the_rest(caplog):
    start("crashed")
    error = finish_runs()[0].error
    assert "nothing was changed" in error
    assert "secret" not in error
    assert "KeyError" in caplog.text
    assert outcome() == ("failed", [])


def test_a_lost_database_is_tried_three_times():
    start("disconnected")
    states = []
    for _ in range(3):
        states.append(finish_runs()[0].state)
        expire_leases()
        queue.sweep()
    assert states == ["running", "running", "failed"]


def test_the_sweep_leaves_a_live_run_alone_and_gives_up_on_a_killed_command():
    start()
    Run.objects.update(state="running", attempts=1, max_attempts=1)
    queue.sweep()
    assert outcome() == ("running", [])
    expire_leases()
    queue.sweep()
    assert outcome() == ("failed", [])


def test_on_sqlite_a_process_that_lives_keeps_its_run_although_it_cannot_renew_the_lease():
    start()
    Run.objects.update(state="running", attempts=1)
    expire_leases()
    with showing_presence(Run.objects.get()):
        queue.sweep()
    assert outcome()[0] == ("running" if connection.vendor == "sqlite" else "queued")
    queue.sweep()
    assert outcome()[0] == "queued"


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no sessions")
def test_the_sweep_ends_a_transaction_that_hangs_but_not_one_that_the_server_works_on():
    def sweep_elsewhere():
        time.sleep(0.1)
        queue.sweep()
        connection.close()

    def hold(wait):
        sweeper = threading.Thread(target=sweep_elsewhere)
        with transaction.atomic(), connection.cursor() as cursor:
            name_transaction(run)
            sweeper.start()
            wait(cursor)
            sweeper.join()
            cursor.execute("SELECT pg_sleep(0.1)")

    run = start()
    hold(lambda cursor: cursor.execute("SELECT pg_sleep(1)"))
    with pytest.raises((OperationalError, InterfaceError)):
        hold(lambda cursor: None)
    connection.close()


def test_work_that_follows_is_stored_with_the_write_and_so_outlasts_a_kill(monkeypatch):
    monkeypatch.setattr(transaction, "on_commit", lambda *_, **__: None)
    job("followed").run_here()
    finish_runs()
    assert Major.objects.filter(name="Attempt 1").exists()


@pytest.mark.parametrize("by_command", [True, False])
def test_work_that_follows_is_done_once(by_command):
    if by_command:
        job("followed").run_here()
    else:
        claim_and_execute(start("followed").pk)
        finish_runs()
    assert list(Run.objects.values_list("state", flat=True)) == ["succeeded"] * 2


def test_a_full_disk_is_named_by_pages_and_the_api(cast, monkeypatch):
    def fill(*_):
        database = sqlite3.connect(":memory:")
        database.executescript("PRAGMA max_page_count = 1; CREATE TABLE more (room)")

    run = start()
    monkeypatch.setattr(queue, "cancel", fill)
    for client, prefix in ((cast.admin.browser, ""), (cast.admin.api, "/api/v1")):
        client.raise_request_exception = False
        answer = client.post(f"{prefix}/runs/{run.pk}/cancel/")
        assert (answer.status_code, "The disk is full" in answer.text) == (503, True)


def test_pages_and_api_follow_and_cancel_a_run(cast):
    run, browser = start(), cast.admin.browser
    assert "Waiting for a worker" in browser.get(f"/runs/{run.pk}/progress/").text
    assert cast.admin.api.post(f"/api/v1/runs/{run.pk}/cancel/").json()["state"] == "cancelled"
    assert browser.get(f"/runs/{run.pk}/progress/")["HX-Redirect"] == f"/runs/{run.pk}/"
    assert "was cancelled" in browser.get(f"/runs/{run.pk}/").text
