"""Sign-in, limits, headers and logs."""

import logging
import re
from datetime import timedelta
from pathlib import Path

from axes.models import AccessAttempt
from django.conf import settings as configured
from django.contrib.sessions.models import Session
from django.db import IntegrityError
from django.test import Client
from django.utils import timezone

from gradcast.logs import Discreet
from gradcast.models import Account
from graduates.api import GraduateViewSet
from tests.actions import downloaded, signs_in, talk_to

PASSWORD = "a-password-for-tests"


def test_ten_wrong_passwords_lock_the_name_for_a_while_however_it_is_spelt(cast):
    for turn in range(10):
        assert not signs_in(["owner", "OWNER", " ｏwner"][turn % 3], "wrong")
    refused = Client().post("/sign-in/", {"username": "owner", "password": PASSWORD})
    assert (refused.status_code, refused["Retry-After"]) == (429, "900")
    assert signs_in("admin", PASSWORD)
    assert not re.search("wner|wrong|127.0", str(list(AccessAttempt.objects.values())))
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert signs_in("owner", PASSWORD)


def test_a_new_password_ends_the_lock(cast):
    for _ in range(10):
        signs_in("owner", "wrong")
    made = cast.admin.browser.post(f"/office/accounts/{cast.owner.account.pk}/link/")
    browser, new = Client(), "another-long-password"
    browser.post(
        browser.get(made.context["link"]).url, {"new_password1": new, "new_password2": new}
    )
    assert signs_in("owner", new)


def test_the_audit_log_exports_what_its_filter_shows(cast, colleges):
    talk_to(cast.owner, "N1")
    answer = cast.admin.browser.get("/office/audit/?actor=owner&export=csv")
    _, entry = downloaded(answer).decode().splitlines()
    assert entry.endswith(",owner,Logged a contact,N1,")


def test_the_api_catches_the_same_slips_as_the_dialogs(cast, colleges):
    told = {"student_id": "N1", "destination": "10"}
    for path, slip in [
        ("submissions", {"monthly_salary": 8e6}),
        ("submissions", {"monthly_salary": "nan"}),
        ("submissions", {"reported_on": "2002-01-01"}),
        ("contacts", {"on": "2002-01-01"}),
    ]:
        assert cast.owner.api.post(f"/api/v1/{path}/", told | slip).status_code == 400


def test_a_session_ends_after_twelve_hours(cast):
    ends_in = Session.objects.first().expire_date - timezone.now()
    assert timedelta(hours=11) < ends_in <= timedelta(hours=12)
    Session.objects.update(expire_date=timezone.now())
    assert cast.admin.browser.get("/students/").status_code == 302


def test_the_api_limits_each_account_by_itself(cast, settings, stopped_clock):
    settings.API_RATE = 3
    answers = [cast.robot.api.get("/api/v1/graduates/") for _ in range(4)]
    assert [each.status_code for each in answers] == [200, 200, 200, 429]
    assert (answers[-1].json()["error"]["code"], answers[-1]["Retry-After"]) == ("throttled", "40")
    assert cast.admin.api.get("/api/v1/graduates/").status_code == 200


def test_nobody_can_be_flooded_with_reset_links(cast, mailbox, stopped_clock):
    Account.objects.filter(username="owner").update(email="owner@example.edu")
    for _ in range(8):
        assert (
            Client().post("/password/forgotten/", {"email": "Owner@example.edu"}).status_code == 302
        )
    assert len(mailbox) == 5


def test_pages_allow_only_the_site_s_own_scripts_and_have_none_inline(cast):
    policy = cast.admin.browser.get("/students/")["Content-Security-Policy"]
    assert "script-src 'self'" in policy.split("; ")
    for template in Path(configured.TEMPLATES[0]["DIRS"][0]).rglob("*.html"):
        assert not re.search(r"<script(?![^>]* src=)| on[a-z]+=\"|hx-on", template.read_text())


def test_a_crash_is_logged_without_the_student(cast, caplog, monkeypatch):
    def crash(view):
        raise IntegrityError(f"Key (number)=({view.kwargs['student_id']}) already exists.")

    monkeypatch.setattr(GraduateViewSet, "get_object", crash)
    cast.robot.api.raise_request_exception = False
    with caplog.at_level(logging.ERROR):
        assert cast.robot.api.get("/api/v1/graduates/" + "S" + "4711/").status_code == 500
    [logged] = map(Discreet().format, caplog.records)
    assert logged.startswith("500 GET /api/v1/graduates/")
    assert re.search(r"in crash\n.*IntegrityError$", logged, re.DOTALL)
    assert "S4711" not in logged
    assert configured.LOGGING["formatters"]["plain"]["class"] == "gradcast.logs.Discreet"
