import csv
import io
import re
from datetime import date, timedelta

import pytest
from django.test import Client

from postings.models import Invitation, Link, Survey
from postings.surveys import due_reminders
from tests.actions import THIS_YEAR, bring, downloaded, finish_runs, logged, student
from tests.postings.conftest import OwnPage

pytestmark = pytest.mark.usefixtures("jobs")


def start(person, **posted):
    told = {"name": "Where now?", "cohort": THIS_YEAR, "ends_on": date.today() + timedelta(60)}
    answer = person.browser.post("/office/surveys/new/", told | posted)
    assert answer.status_code == 302, answer.context["form"].errors
    finish_runs()
    return Survey.objects.latest("pk")


def by_email(person):
    return start(person, by_email="on", reminders=1, language="en-gb")


def sheet(person, survey):
    text = downloaded(person.browser.get(f"{survey.get_absolute_url()}links/?file_type=csv"))
    return {row[0]: row[6] for row in list(csv.reader(io.StringIO(text.decode())))[1:]}


def a_week_on():
    for each in Invitation.objects.exclude(mailed_on=None):
        each.mailed_on -= timedelta(7)
        each.save()
    for job in due_reminders(date.today()):
        job.run_here()


def test_a_sheet_has_a_working_link_for_each_student_without_an_outcome(cast):
    bring("outcomes", "student_id,destination\nS1,10\nS2,70")
    survey = start(cast.admin)
    links = sheet(cast.admin, survey)
    assert list(links) == ["S2", "S3"]
    assert "Cy" in Client().get(links["S3"]).text
    assert logged("Exported students' links") == [("admin", "")]

    OwnPage("S2").report()
    total = cast.admin.browser.get(survey.get_absolute_url()).context["total"]
    assert [total[name] for name in ("invited", "opened", "answered", "rate")] == [2, 2, 1, 0.5]
    assert list(sheet(cast.admin, survey)) == ["S3"]


def test_reminders_go_weekly_to_those_who_have_not_answered_and_then_stop(cast, mailbox):
    by_email(cast.admin)
    assert sorted(each["To"] for each in mailbox) == ["ann@example.edu", "cy@example.edu"]
    for each in mailbox:
        page = Client().get(re.search(r"/my/\S+", each.get_content())[0])
        assert page.context["student"].email == each["To"]
    assert due_reminders(date.today()) == []

    OwnPage("S1").report()
    for _ in range(3):
        a_week_on()
    assert [(each["To"], each["Subject"]) for each in mailbox[2:]] == [
        ("cy@example.edu", "Reminder: Where now?")
    ]


def test_nobody_is_mailed_who_declined_or_whose_link_was_revoked(cast, mailbox):
    by_email(cast.admin)
    OwnPage("S1").post("privacy/", declines_mail="on")
    cast.owner.browser.post(f"/students/{student('S3').pk}/link/", {"do": "revoke"})
    a_week_on()
    assert len(mailbox) == 2


def test_an_ended_survey_sends_nothing_and_its_links_can_be_revoked(cast, mailbox):
    survey, page = by_email(cast.admin), OwnPage("S1")
    cast.admin.browser.post(f"{survey.get_absolute_url()}change/", {"end": ""})
    a_week_on()
    assert (len(mailbox), page.get().status_code) == (2, 200)
    cast.admin.browser.post(f"{survey.get_absolute_url()}change/", {"revoke": ""})
    assert page.get().status_code == 404


def test_mail_that_failed_is_sent_later_and_once(cast, mailbox, settings):
    settings.EMAIL_USE_TLS = True  # The server offers none.
    survey = by_email(cast.admin)
    assert not Invitation.objects.filter(mails__gt=0).exists()
    settings.EMAIL_USE_TLS = False
    for _ in range(2):
        cast.admin.browser.post(f"{survey.get_absolute_url()}change/", {"remind": ""})
    finish_runs()
    assert len(mailbox) == 2


def test_a_running_survey_follows_the_site_s_address(cast, mailbox, settings):
    settings.SITE_URL = "http://127.0.0.1:8000"
    survey = by_email(cast.admin)
    assert "Set GRADCAST_URL" in cast.admin.browser.get(survey.get_absolute_url()).text
    settings.SITE_URL = "https://careers.example.edu"
    a_week_on()
    assert "https://careers.example.edu/my/" in mailbox[-1].get_content()
    assert sheet(cast.admin, survey)["S1"].startswith("https://careers.example.edu/my/")
    assert "Set GRADCAST_URL" not in cast.admin.browser.get(survey.get_absolute_url()).text


def test_a_dean_surveys_only_their_college(cast):
    bring("graduates", "student_id,college\nS1,Law\nS2,Arts")
    cast.dean.account.limit_to([student("S1").college])
    everyone = start(cast.admin)
    assert list(sheet(cast.dean, start(cast.dean))) == ["S1"]
    assert cast.dean.browser.get(everyone.get_absolute_url()).status_code == 404


def test_a_second_click_starts_no_second_survey(cast, mailbox):
    survey = by_email(cast.admin)
    told = {"name": survey.name, "cohort": THIS_YEAR, "ends_on": survey.ends_on, "by_email": "on"}
    again = cast.admin.browser.post(
        "/office/surveys/new/", told | {"reminders": 1, "language": "en-gb"}
    )
    assert "already in a survey of this name" in again.text
    assert (Survey.objects.count(), finish_runs(), len(mailbox)) == (1, [], 2)


def test_a_link_revoked_while_the_mail_goes_out_is_not_sent(cast, settings, monkeypatch):
    def send_and_revoke(subject, body, sender, addresses, connection):
        sent.extend(addresses)
        Link.objects.update(is_revoked=True)

    sent, settings.SENDS_MAIL = [], True
    monkeypatch.setattr("postings.surveys._READ_AT_ONCE", 1)
    monkeypatch.setattr("django.core.mail.send_mail", send_and_revoke)
    by_email(cast.admin)
    assert sent == ["ann@example.edu"]
