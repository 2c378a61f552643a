from datetime import date, timedelta

import pytest
from django.db import connection

from employment.counselling import finish_next_step, steps_due_by
from gradcast.installation import Installation
from gradcast.models import Account
from gradcast.runs.daily import start_daily_jobs
from mining.models import SavedFilter, TrainedModel
from tests.actions import (
    act,
    bring,
    downloaded,
    finish_runs,
    listed,
    logged,
    student,
    talk_to,
    tell,
    train,
)
from tests.servers import free_port

pytestmark = pytest.mark.usefixtures("colleges")
TODAY = date.today()


def week(cast):
    return listed(cast.admin, "/week/")


def test_risk_comes_first_and_then_the_time_since_contact(cast):
    train()
    assert week(cast) == ["N2", "N4", "N1", "N3"]
    talk_to(cast.admin, "N2", days_ago=1)
    talk_to(cast.admin, "N4", days_ago=30)
    talk_to(cast.admin, "N1", days_ago=200)
    assert week(cast) == ["N4", "N2", "N3", "N1"]
    assert "Professional course average is 52" in cast.teammate.browser.get("/").text


def test_a_call_that_nobody_answered_is_no_contact_and_a_mistake_can_be_deleted(cast):
    talk_to(cast.owner, "N1", days_ago=20)
    talk_to(cast.owner, "N1", channel="no_answer")
    talk_to(cast.admin, "N1", days_ago=3)
    mistake = f"/contacts/{student('N1').contacts.latest('pk').pk}/delete/"
    assert cast.owner.browser.post(mistake).status_code == 404
    cast.admin.browser.post(mistake)
    assert student("N1").case.last_contact_on == TODAY - timedelta(20)
    assert "in the future" in act(
        cast.owner, "N1", "contact", channel="call", on=TODAY + timedelta(2)
    )


@pytest.mark.parametrize("has_weak_model", [False, True])
def test_without_a_usable_model_it_goes_by_failed_courses_and_says_so(cast, has_weak_model):
    if has_weak_model:
        model = train()
        TrainedModel.objects.update(headline=model.headline | {"beats_base_rate": False})
    bring("grades", "student_id,course_code,score\nN3,C1,40\nN3,C2,40\nN4,C1,40\nN1,C1,90")
    talk_to(cast.admin, "N1")
    assert week(cast) == ["N3", "N4", "N2", "N1"]
    page = cast.owner.browser.get("/").text
    assert "This order is no forecast" in page
    assert "Main reason" not in page


def test_a_follow_up_is_due_until_it_is_done(cast):
    act(cast.owner, "N1", "next-step", next_step="Check the CV", next_step_on=TODAY - timedelta(1))
    act(cast.owner, "N3", "next-step", next_step="Much later", next_step_on=TODAY + timedelta(8))
    assert [each.student.number for each in cast.owner.browser.get("/").context["due"]] == ["N1"]
    talk_to(cast.owner, "N1", done="on")
    assert not cast.owner.browser.get("/").context["due"]
    assert "Next step done" in cast.owner.browser.get(student("N1").get_absolute_url()).text
    assert "Say what" in act(cast.owner, "N1", "next-step", next_step_on=TODAY)
    assert "Say when" in act(cast.owner, "N1", "next-step", next_step="Call")


def test_a_disagreement_moves_the_student_and_leaves_the_forecast(cast):
    train()
    before = cast.robot.api.get("/api/v1/forecasts/N3/").json()
    assert "required" in act(cast.owner, "N3", "disagree", judgement="higher")
    act(cast.owner, "N3", "disagree", judgement="higher", why="Has stopped coming")
    assert listed(cast.owner, "/") == ["N3", "N1"]
    assert cast.robot.api.get("/api/v1/forecasts/N3/").json() == before
    assert "Has stopped coming" in cast.owner.browser.get(student("N3").get_absolute_url()).text
    act(cast.owner, "N3", "disagree", judgement="agree", why="Is back")
    assert listed(cast.owner, "/") == ["N1", "N3"]


def test_a_filter_is_saved_and_its_link_shows_each_their_own(cast):
    talk_to(cast.admin, "N1")
    cast.admin.browser.post("/lists/week/save/?contact=never&page=2&q=", {"name": "Unreached"})
    saved = SavedFilter.objects.get()
    assert saved.get_absolute_url() == "/week/?contact=never"
    assert listed(cast.owner, saved.get_absolute_url()) == ["N3"]
    assert "Unreached" not in cast.owner.browser.get("/week/").text
    assert cast.owner.browser.post(f"/filters/{saved.pk}/delete/").status_code == 404


def test_all_who_match_are_acted_on_although_the_action_changes_who_matches(cast):
    posted = {"channel": "email", "on": TODAY, "next_step": "Job fair", "next_step_on": TODAY}
    cast.owner.browser.post(
        "/lists/week/together/?action=contact&everyone=on&contact=never", posted
    )
    assert sorted(listed(cast.admin, "/students/?contact=due")) == ["N1", "N3"]


def test_every_page_of_a_list_has_its_own_students(cast):
    train()
    for order in ("risk", "name", "id"):
        pages = [
            listed(cast.admin, f"/students/?cohort=all&sort={order}&page={n}") for n in (1, 2, 3)
        ]
        export = cast.admin.browser.get(f"/students/?cohort=all&sort={order}&export=csv")
        lines = b"".join(export.streaming_content).decode().splitlines()[1:]
        assert [number for page in pages for number in page] == [
            line.split(",")[0] for line in lines
        ]


def next_day():
    Installation.objects.update(daily_jobs_on=None)
    start_daily_jobs()
    return finish_runs()


def test_the_digest_goes_once_a_week_in_each_reader_s_language_and_names_nobody(cast, mailbox):
    tell(cast.owner, "N1", "10")
    for account in Account.objects.all():
        Account.objects.filter(pk=account.pk).update(email=f"{account}@example.edu")
    Account.objects.filter(username="teammate").update(language="zh-hans")
    Account.objects.filter(username="admin").update(wants_digest=False)
    assert [len(next_day()), len(next_day())] == [1, 0]

    bodies = {mail["To"].partition("@")[0]: mail.get_content() for mail in mailbox}
    assert set(bodies) == {"owner", "teammate", "dean"}
    assert "not placed yet: 1" in bodies["owner"]
    assert "your approval: 1" in bodies["dean"]
    assert "学生" in bodies["teammate"]
    assert all("https://careers.example.edu/week/" in b and "N1" not in b for b in bodies.values())


def test_a_mail_server_that_is_down_is_reported_and_tried_again(cast, mailbox, settings):
    Account.objects.filter(username="owner").update(email="owner@example.edu")
    working, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    assert "mail server" in next_day()[0].error
    settings.EMAIL_PORT = working
    next_day()
    assert len(mailbox) == 1


def test_steps_are_audited_and_a_withdrawn_student_s_is_not_due(cast):
    for number in ("N1", "N3"):
        act(cast.owner, number, "next-step", next_step="Check the CV", next_step_on=TODAY)
    act(cast.admin, "N3", "standing", standing="withdrawn")
    finish_next_step(case=steps_due_by(TODAY).get(), by=cast.owner.account)
    assert logged("Set a next step") == [("owner", "N1"), ("owner", "N3")]
    assert logged("Finished a next step") == [("owner", "N1")]


def test_an_export_has_the_next_step_only_for_those_who_counsel(cast):
    act(cast.owner, "N1", "next-step", next_step="Check the CV", next_step_on=TODAY)
    for person, may_read in (cast.owner, True), (cast.viewer, False):
        assert (b"Check the CV" in downloaded(person.browser.get("/week/?export=csv"))) == may_read


def test_a_large_write_has_the_list_s_index_rebuilt_on_postgresql(cast, monkeypatch):
    def index_file():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_relation_filenode('unsettled')")
            return cursor.fetchone()

    if connection.vendor != "postgresql":
        pytest.skip("SQLite chooses the index however many of its pages are empty.")
    monkeypatch.setattr("mining.listing._ROWS_THAT_BLOAT", 2)
    before = index_file()
    bring("graduates", "student_id,name\nN1,Ann")
    assert index_file() == before
    bring("graduates", "student_id,name\nN1,Anna\nN2,Bo")
    assert index_file() != before
