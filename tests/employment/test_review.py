from datetime import date, timedelta

import pytest

from employment.models import Destination, Employer, Outcome, Submission
from tests.actions import act, bring, command, listed, student, tell, train, undo

pytestmark = pytest.mark.usefixtures("colleges")


def placed(person):
    return person.api.get("/api/v1/reports/placement/").json()["placed"]


def timeline(person, number):
    return person.browser.get(student(number).get_absolute_url()).text


def test_a_counsellor_s_outcome_counts_only_once_it_is_approved(cast):
    train()
    assert not tell(
        cast.owner, "N1", "10", employer="Acme", industry="Software", monthly_salary=8000
    )
    assert (placed(cast.owner), Employer.objects.count()) == (0, 0)
    assert listed(cast.owner, "/") == ["N3"]

    cast.dean.browser.post("/approvals/", {"only": Submission.objects.get().pk})
    outcome = student("N1").outcomes.get()
    assert (outcome.source, outcome.employer.industry, outcome.monthly_salary) == (
        "counsellor",
        "Software",
        8000,
    )
    assert placed(cast.owner) == 1
    assert cast.robot.api.get("/api/v1/forecasts/N1/").status_code == 404


def test_a_returned_outcome_comes_back_with_its_reason_until_it_is_answered(cast):
    tell(cast.owner, "N1", "10", employer="Acme")
    page = f"/approvals/{Submission.objects.get().pk}/return/"
    assert "required" in cast.admin.browser.post(page, {"reason": " "}).text
    cast.admin.browser.post(page, {"reason": "No contract"})
    assert "No contract" in cast.owner.browser.get("/").text
    assert "N1" in listed(cast.owner, "/")
    assert (
        'value="Acme"' in cast.owner.browser.get(f"/students/{student('N1').pk}/do/outcome/").text
    )
    assert "no longer waiting" in cast.admin.browser.post(page, {"reason": "Again"}).text

    tell(cast.owner, "N1", "11", employer="Acme")
    assert "No contract" not in cast.owner.browser.get("/").text
    assert "No contract" in timeline(cast.owner, "N1")


def test_a_withdrawn_student_s_returned_outcome_leaves_monday_s_list(cast):
    tell(cast.owner, "N1", "10")
    cast.admin.browser.post(f"/approvals/{Submission.objects.get().pk}/return/", {"reason": "Why?"})
    assert "Why?" in cast.owner.browser.get("/").text
    act(cast.admin, "N1", "standing", standing="withdrawn")
    assert "Why?" not in cast.owner.browser.get("/").text


def test_an_admin_approves_only_what_they_saw_and_may_reach(cast):
    tell(cast.owner, "N1", "10", employer="Acme")
    tell(cast.teammate, "N2", "80")
    seen = list(Submission.objects.values_list("pk", flat=True))
    tell(cast.owner, "N1", "10", employer="Changed since")
    cast.dean.browser.post("/approvals/", {"chosen": [*seen, "x", "9" * 30]})
    assert not Outcome.objects.filter(student__number__startswith="N").exists()


def test_a_cancelled_contract_puts_the_student_back_and_keeps_the_history(cast):
    train()
    tell(cast.admin, "N1", "10", employer="Acme")
    assert listed(cast.owner, "/") == ["N3"]
    tell(cast.admin, "N1", "70")
    assert "N1" in listed(cast.owner, "/")
    assert "It said: Employment agreement, Acme" in timeline(cast.owner, "N1")


def test_an_earlier_report_is_history_and_does_not_count(cast):
    tell(cast.admin, "N1", "80")
    tell(cast.admin, "N1", "70", reported_on=date.today() - timedelta(30))
    assert placed(cast.owner) == 1
    assert "Superseded" in timeline(cast.owner, "N1")


@pytest.mark.parametrize(
    ("code", "posted", "why"),
    [
        ("70", {"employer": "Acme"}, "no employer"),
        ("10", {"reported_on": date.today() + timedelta(2)}, "in the future"),
        ("10", {"monthly_salary": "-1"}, "greater than"),
        ("10", {"monthly_salary": "nan"}, "Enter a number"),
        ("10", {"city": "a\0b"}, "Null characters"),
    ],
)
def test_an_impossible_outcome_is_refused(cast, code, posted, why):
    assert why in tell(cast.owner, "N1", code, **posted)
    assert not Submission.objects.exists()


def test_an_office_s_own_classes_can_be_recorded(cast):
    bring("outcomes", "student_id,status\nN2,Sailing", accept_new=True)
    form = cast.owner.browser.get(f"/students/{student('N1').pk}/do/outcome/").context["form"]
    key, label = form.fields["told"].choices[1]
    assert not act(cast.admin, "N1", "outcome", told=key, reported_on=date.today())
    assert label == student("N1").summary.outcome_class.name == "Sailing"


def test_a_source_changes_only_with_the_report(cast):
    tell(cast.admin, "N1", "10", employer="Acme", industry="Software")
    assert bring("outcomes", command("export_records", "outcomes")).counts["changed"] == 0
    assert student("N1").outcomes.get().source == "admin"
    source = bring("outcomes", f"student_id,destination,reported_on\nN1,80,{date.today()}")
    assert student("N1").outcomes.get().source == "import"
    undo(source)
    assert student("N1").outcomes.values_list("source", "employer__name").get() == ("admin", "Acme")


def test_contacts_and_review_over_the_api(cast):
    def post(person, path, **body):
        return person.api.post(f"/api/v1/{path}/", body, "application/json")

    assert post(cast.owner, "contacts", student_id="N1", note="Met").json()["author"] == "owner"
    assert student("N1").case.last_contact_on == date.today()
    assert post(cast.owner, "submissions", student_id="N1").status_code == 400
    first = post(cast.owner, "submissions", student_id="N1", destination="10").json()
    assert (
        post(cast.dean, f"submissions/{first['id']}/return", reason="Where?").json()["state"]
        == "returned"
    )
    assert post(cast.dean, f"submissions/{first['id']}/approve").status_code == 409
    second = post(
        cast.owner, "submissions", student_id="N1", destination="10", employer="Acme"
    ).json()
    assert post(cast.dean, f"submissions/{second['id']}/approve").json()["reviewed_by"] == "dean"
    assert (
        post(cast.admin, "submissions", student_id="N3", status="State-owned").json()["state"]
        == "approved"
    )
    assert placed(cast.owner) == 2
    rows = cast.owner.api.get("/api/v1/submissions/?student_id=N1&state=returned").json()["results"]
    assert [row["reason"] for row in rows] == ["Where?"]


def test_only_an_outcome_that_arrives_after_the_return_answers_it(cast):
    bring("outcomes", "student_id,destination\nN1,70")
    tell(cast.owner, "N1", "10", employer="Acme")
    page = f"/approvals/{Submission.objects.get().pk}/return/"
    cast.admin.browser.post(page, {"reason": "No contract"})
    bring("outcomes", "student_id,destination,reported_on\nN1,70,\nN1,80,2020-01-01")
    assert "No contract" in cast.owner.browser.get("/").text
    source = bring("outcomes", "student_id,destination\nN1,80")
    assert source.counts["changed"] == 1
    assert "No contract" not in cast.owner.browser.get("/").text
    undo(source)
    assert "No contract" in cast.owner.browser.get("/").text


def test_a_file_replaces_a_typed_outcome_only_with_a_date_and_the_timeline_keeps_it(cast):
    tell(cast.admin, "N1", "10", employer="Acme")
    assert "it stands" in bring("outcomes", "student_id,destination\nN1,70").report["notes"][0]
    dated = f"student_id,destination,reported_on\nN1,70,{date.today()}"
    bring("outcomes", dated, apply=False)
    assert student("N1").summary.placed is True
    bring("outcomes", dated)
    assert student("N1").summary.placed is False
    assert timeline(cast.owner, "N1").count("It said: Employment agreement, Acme") == 1


@pytest.mark.parametrize("how", ["typed", "edited", "imported"])
def test_an_undated_report_that_was_overwritten_is_not_news_when_its_file_comes_again(cast, how):
    file = "student_id,destination,monthly_salary,city\nN1,70,0,Wuhan"
    bring("outcomes", file)
    if how == "typed":
        tell(cast.admin, "N1", "10", employer="Acme")
    elif how == "edited":
        posted = {"student": student("N1").pk, "reported_on": date.today(), "source": "admin"}
        posted["destination"] = Destination.objects.get(code="10").pk
        page = f"/admin/employment/outcome/{student('N1').outcomes.get().pk}/change/"
        cast.admin.browser.post(page, posted)
    else:
        undo(bring("outcomes", "student_id,destination\nN1,12"))
        assert student("N1").outcomes.get().overwritten == ""
        bring("outcomes", "student_id,destination\nN1,12")
        bring("outcomes", "student_id,destination\nN1,10")
    student("N1").outcomes.update(reported_on=date.today() - timedelta(7))
    assert "arrived before" in bring("outcomes", file).report["notes"][0]
    assert student("N1").summary.placed is True
