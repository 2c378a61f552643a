import csv
import io
from datetime import date, timedelta

import pytest

from employment.models import OutcomeClass
from gradcast.errors import RefusalError
from graduates.changes import announce_everyone
from graduates.models import Cohort, ExtraAttribute, Major
from mining import forecasting
from mining.jobs import publishing_job
from mining.models import Forecast, TrainedModel
from tests.actions import bring, bring_history, command, finish_runs, train, undo

OPEN = {
    "N1": "Large enterprise",
    "N2": "Not employed",
    "N3": "Large enterprise",
    "N4": "Not employed",
}


@pytest.fixture(autouse=True)
def model(office):
    bring_history()
    return train()


def forecasts():
    rows = csv.DictReader(io.StringIO(command("forecast")))
    return {row["student_id"]: row["predicted"] for row in rows}


def report(student, destination, day):
    on = date.today() - timedelta(10 - day)
    file = f"student_id,destination,reported_on\n{student},{destination},{on}"
    return bring("outcomes", file)


def test_publishing_forecasts_everyone_whose_outcome_is_open(model):
    assert forecasts() == OPEN
    forecast = Forecast.objects.get(student__number="N2")
    assert forecast.model == model
    assert forecast.inputs == {"major": "Law", "professional_score": 55}
    assert sum(forecast.probabilities) == pytest.approx(1)
    assert 0.7 < forecast.risk == forecast.probabilities[1] < 0.95
    assert forecast.reasons[0]["counts"] == [6, 54]


def test_unplaced_is_provisional_and_a_cancelled_contract_reopens():
    report("N1", 70, 1)
    assert "N1" in forecasts()
    report("N1", 10, 2)
    assert "N1" not in forecasts()
    assert Forecast.objects.get(student__number="N1").withdrawn_at
    report("N1", 70, 3)
    assert "N1" in forecasts()


def test_closing_a_cohort_settles_unplaced_but_not_unknown():
    report("N1", 70, 1)
    # As when the year ends: nothing is written to the students.
    Cohort.objects.update(state="closed")
    assert list(forecasts()) == ["N2", "N3", "N4"]


def test_new_and_changed_students_are_forecast_again_and_undo_reverts_that():
    source = bring(
        "summary", "student_id,professional_grade,standing\nN1,51,\nN5,93,\nN2,,deferred"
    )
    expected = OPEN | {"N1": "Not employed", "N5": "Large enterprise"}
    del expected["N2"]
    assert forecasts() == expected
    undo(source)
    assert forecasts() == OPEN


def test_an_outcome_recorded_in_the_admin_stops_the_forecast_at_once(cast):
    student = Forecast.objects.get(student__number="N2").student_id
    posted = {"student": student, "reported_on": "2026-01-01", "stated_class": 3}
    cast.admin.browser.post("/admin/employment/outcome/add/", posted)
    assert "N2" not in forecasts()


def test_an_admin_can_go_back_to_an_earlier_model(cast, model):
    train(leave_out=["professional_score", "professional_grade"])
    assert len(set(forecasts().values())) == 1
    cast.admin.browser.post(f"/models/{model.pk}/publish/")
    finish_runs()
    assert forecasts() == OPEN
    assert TrainedModel.objects.published() == model


def test_a_publish_that_fails_half_way_changes_nothing(model, monkeypatch):
    other = train(publish=False)
    before = list(Forecast.objects.values())
    insert, calls = forecasting.insert_frame, []

    def fail_second_time(*arguments):
        calls.append(1)
        insert(*arguments) if len(calls) == 1 else 1 / 0

    monkeypatch.setattr(forecasting, "_STUDENTS_AT_ONCE", 2)
    monkeypatch.setattr(forecasting, "insert_frame", fail_second_time)
    with pytest.raises(RefusalError):
        publishing_job(other).run_here()
    assert list(Forecast.objects.values()) == before
    assert TrainedModel.objects.published() == model


def test_renaming_a_class_leaves_its_code_and_unmarking_it_removes_risk(cast):
    OutcomeClass.objects.filter(code="Large enterprise").update(name="Big firm", placed=None)
    announce_everyone()
    forecast = cast.robot.api.get("/api/v1/forecasts/N1/").json()
    assert (forecast["predicted"], forecast["risk"]) == ("Large enterprise", None)
    assert "“Big firm”" in forecast["reasons"][0]["text"]


def risks():
    return dict(Forecast.objects.filter(withdrawn_at=None).values_list("student__number", "risk"))


def test_renaming_a_major_changes_no_forecast(cast):
    rows = [f"E{n:03},{'Law' if n % 2 else 'Art'}" for n in range(120)]
    bring("graduates", "\n".join(["student_id,major", *rows]))
    train(leave_out=["professional_score", "professional_grade"])
    before = risks()
    page = f"/admin/graduates/major/{Major.objects.get(name='Law').pk}/change/"
    assert cast.admin.browser.post(page, {"name": "Jurisprudence"}).status_code == 302
    assert risks() == before
    assert before["N1"] > 0.7


@pytest.mark.parametrize("use", ["protected", "never"])
def test_an_attribute_barred_later_stops_feeding_forecasts(cast, use):
    rows = [f"E{n:03},{'ab'[n % 2]}" for n in range(120)]
    bring("graduates", "\n".join(["student_id,Club", *rows, "N1,a", "N2,b"]), accept_new=True)
    train(leave_out=["professional_score", "professional_grade"])
    assert risks()["N1"] < risks()["N2"]
    page = f"/admin/graduates/extraattribute/{ExtraAttribute.objects.get().pk}/change/"
    cast.admin.browser.post(page, {"kind": "category", "use": use})
    assert risks()["N1"] == risks()["N2"]
    assert cast.robot.api.get("/api/v1/forecasts/N1/").json()["inputs"]["Club"] is None
    assert "Train a new model" in cast.admin.browser.get("/").text
