import json
import re
from datetime import date, timedelta

import pytest
from django.test import Client

from employment.models import Submission
from gradcast.logs import Discreet
from graduates.erasing import erasing_job
from graduates.merging import merge_students
from postings.models import JobMark, Link, Search, Wishes
from postings.urls import own_pages
from tests.actions import bring, bring_history, logged, student, talk_to, tell, train, undo
from tests.postings.conftest import OwnPage, posting, recommended

pytestmark = pytest.mark.usefixtures("jobs")


def every_path():
    job = str(posting("Paralegal").pk)
    return [str(each.pattern).replace("<int:pk>", job) for each in own_pages]


def alter(page, cast):
    page.address = page.address[:6] + "AB"[page.address[6] == "A"] + page.address[7:]


def cut_signature(page, cast):
    page.address = f"/my/{Link.objects.get().key}/"


def expire(page, cast):
    Link.objects.update(expires_on=date.today() - timedelta(1))


def revoke(page, cast):
    cast.owner.browser.post(f"/students/{student('S1').pk}/link/", {"do": "revoke"})


def merge_away(page, cast):
    merge_students(kept=student("S2"), duplicate=student("S1"), by=cast.admin.account)


@pytest.mark.parametrize("end", [alter, cut_signature, expire, revoke, merge_away])
def test_a_link_that_has_ended_shows_nothing_even_after_a_new_one_is_made(cast, end):
    page = OwnPage("S1")
    assert "Ann" in page.get().text
    end(page, cast)
    OwnPage("S2" if end is merge_away else "S1")
    for path in every_path():
        for answer in (page.get(path), page.post(path, reaction="saved")):
            assert answer.status_code == 404
            assert not re.search("Ann|Paralegal", answer.text)
    assert not JobMark.objects.exists()


def test_no_page_shows_a_forecast_a_note_or_another_student(cast):
    bring_history()
    train()
    bring("graduates", "student_id,counsellor\nN2,owner")
    talk_to(cast.owner, "N2", note="in confidence")
    tell(cast.owner, "N2", "70", feedback="in confidence")
    assert student("N2").forecasts.get().risk > 0.5
    page = OwnPage("N2")
    for path in every_path():
        answer = page.get(path)
        assert answer.status_code == (405 if "react" in path else 200)
        assert not re.search(r"risk|probabilit|\d%|confidence|Student [134]|Ann", answer.text), path
        assert "no-store" in answer["Cache-Control"]
        assert answer["Referrer-Policy"] == "same-origin"
    assert page.client.get("/students/").status_code == 302


def test_a_reported_outcome_counts_only_once_it_is_approved(cast):
    def placed():
        return student("S1").summary.placed

    page = OwnPage("S1")
    assert page.report(employer="Lex").status_code == 302
    assert "waits to be checked" in page.get("outcome/").text
    assert placed() is None
    assert "the student" in cast.admin.browser.get("/approvals/").text
    address = f"/api/v1/submissions/{Submission.objects.get().pk}/"
    cast.admin.api.post(f"{address}return/", {"reason": "Which city?"})
    assert "Which city?" in page.get("outcome/").text
    page.report(employer="Lex", city="Wuhan")
    cast.admin.browser.post("/approvals/", {"only": Submission.objects.latest("pk").pk})
    assert placed() is True
    assert student("S1").outcomes.get().source == "student"


def test_a_link_gives_neither_the_office_s_words_nor_the_end_of_an_id_number(cast):
    bring("graduates", "student_id,id_card,born_on\nS1,110105200412310021,2004-12-31")
    tell(cast.owner, "S1", "70", feedback="in confidence")
    cast.admin.browser.post("/approvals/", {"only": Submission.objects.get().pk})
    page = OwnPage("S1")
    shown = page.get("outcome/").text + page.get("data/").text
    assert "2004-12-31" in shown
    assert re.findall(r"in confidence|\*0021", shown) == []


def test_reports_are_limited_in_a_day():
    page = OwnPage("S1")
    answers = [page.report() for _ in range(11)]
    assert "enough reports" in answers[-1].text
    assert Submission.objects.count() == 10


def test_the_approver_sees_the_counsellor_s_report_that_the_student_s_replaced(cast):
    tell(cast.owner, "S1", "10", employer="Lex", feedback="Saw the contract")
    page = OwnPage("S1")
    for _ in range(2):
        page.report("70")
        assert "Saw the contract" in cast.admin.browser.get("/approvals/").text
    cast.admin.browser.post("/approvals/", {"only": Submission.objects.latest("pk").pk})
    page.report("70")
    assert "Saw the contract" not in cast.admin.browser.get("/approvals/").text


def test_opting_out_ends_recommendations_and_forgets_searches(cast):
    page = OwnPage("S1")
    page.get(q="nurse")
    assert Search.objects.count() == 1
    page.post("privacy/", opted_out="on")
    assert "Ward nurse" in page.get(q="nurse").text
    assert not Search.objects.exists()
    assert recommended(cast.owner, "S1") == []
    assert "You have opted out" in page.get().text
    assert logged("Recorded a student's choice") == [("(student)", "S1")]
    page.post("privacy/")
    assert recommended(cast.owner, "S1")


def test_their_data_has_their_jobs_and_never_the_link(cast):
    page = OwnPage("S2")
    page.post("wishes/", work="baking")
    page.react(posting("Paralegal"), "saved")
    bring("graduates", "student_id,Tutor's view\nS2,unreliable", accept_new=True)
    own = json.loads(page.get("data/").text)
    assert "unreliable" not in str(own)
    assert own["wishes"][0]["kinds of work"] == "baking"
    assert own["sent, saved and dismissed jobs"][0]["job posting"] == "Paralegal, Lex"
    assert len(own["grades"]) == 2
    whole = cast.admin.browser.get(f"/students/{student('S2').pk}/data/").text
    assert "baking" in whole
    assert "unreliable" in whole
    assert Link.objects.get().key not in whole


def test_erasure_takes_all_of_it():
    page = OwnPage("S1")
    page.post("wishes/", work="baking")
    page.get(q="nurse")
    page.react(posting("Paralegal"), "saved")
    erasing_job(student("S1")).run_here()
    assert not any(model.objects.exists() for model in (Wishes, Search, JobMark, Link))


def test_a_form_needs_its_csrf_token_and_the_log_hides_the_link(caplog):
    page = OwnPage("S1")
    page.client = Client(enforce_csrf_checks=True)
    assert page.post("privacy/", opted_out="on").status_code == 403
    [logged] = map(Discreet().format, caplog.records)
    assert logged == "403 POST /my/<str:token>/privacy/"


def test_a_link_takes_only_so_many_requests(monkeypatch, stopped_clock):
    monkeypatch.setattr("postings.views.own_page._REQUESTS_IN_A_MINUTE", 2)
    page = OwnPage("S1")
    assert [page.get("wishes/").status_code for _ in range(3)] == [200, 200, 429]
    assert OwnPage("S2").get("wishes/").status_code == 200


def test_a_posting_that_cannot_exist_is_not_found():
    page = OwnPage("S1")
    missing = page.get(f"jobs/{10**30}/")
    assert (missing.status_code, f'href="{page.address}"' in missing.text) == (404, True)


def test_markup_in_a_posting_stays_text(cast):
    bring("postings", "title,description,city\nLaw <i>x</i>,<script>law</script>,<u>Wuhan</u>")
    job, page = posting("Law <i>x</i>"), OwnPage("S1")
    shown = [page.get(), page.get(f"jobs/{job.pk}/"), page.get(q="<i>x</i> law")]
    shown += map(cast.owner.browser.get, ["/jobs/", job.get_absolute_url()])
    for answer in shown:
        assert "Law &lt;i&gt;x" in answer.text
        assert not re.search("<i>x|<script>law|<u>", answer.text)


def test_undoing_a_roster_import_ends_a_link_but_keeps_a_student_who_used_theirs():
    source = bring("graduates", "student_id\nU1\nU2")
    idle, busy = OwnPage("U1"), OwnPage("U2")
    busy.post("wishes/", work="baking")
    undo(source)
    assert (idle.get().status_code, busy.get().status_code) == (404, 200)
