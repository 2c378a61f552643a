import json

import pytest
from django.core.management import CommandError

from gradcast.errors import RefusalError
from gradcast.models import AuditEntry
from graduates.models import Cohort, Student
from mining.models import Forecast, TrainedModel
from tests.actions import THIS_YEAR, bring, bring_history, command, exported, finish_runs, train

pytestmark = pytest.mark.usefixtures("office")


def keys(model):
    return [attribute["key"] for attribute in model.attributes]


def summary(statuses, header="", cell=lambda number: ""):
    rows = [f"S{number},{status}{cell(number)}" for number, status in enumerate(statuses)]
    bring("summary", "\n".join([f"student_id,status{header}", *rows]), accept_new=True)


def test_a_model_is_stored_as_versioned_json_with_held_out_figures():
    bring_history()
    printed = json.loads(command("train", "--json"))
    model = TrainedModel.objects.get()
    assert (model.predictor["format"], model.rows, model.is_published) == (1, 120, False)
    assert printed["evaluation"]["log_loss"] < printed["evaluation"]["base_rate"]["log_loss"]
    assert printed["importances"][0][0] == "professional_score"
    assert not Forecast.objects.exists()


@pytest.mark.parametrize(
    ("statuses", "message"),
    [
        (["Yes", "No"] * 5, "10 are known, and at least 20"),
        (["Yes"] * 30, "one class “Yes”"),
        (["Yes", "No"] * 15, "no usable attribute"),
    ],
)
def test_what_is_missing_is_said_and_the_published_model_stays(statuses, message):
    bring_history()
    published = train()
    Student.objects.exclude(number="N1").delete()
    summary(statuses, ",gender,Ticket", lambda n: f",{'FM'[n % 2]},T{n}")
    with pytest.raises(RefusalError, match=message):
        train()
    assert (
        TrainedModel.objects.get() == published == Forecast.objects.get(student__number="N1").model
    )


def test_protected_attributes_stay_out_unless_turned_on_and_that_is_logged():
    bring_history(",Ethnicity,Salary", lambda n: f",{'AB'[n % 2]},{n}")
    assert keys(train()) == ["major", "professional_score"]
    assert not AuditEntry.objects.filter(action__contains="protected").exists()
    assert "gender" in keys(train(allow_protected=["gender"]))
    assert AuditEntry.objects.get(action__contains="protected").detail.endswith("Gender")
    with pytest.raises(RefusalError, match="no attribute “Salary”"):
        train(allow_protected=["Salary"])


def test_it_learns_from_closed_cohorts_only():
    bring_history()
    bring("outcomes", "student_id,destination\nN1,80")
    bring("graduates", "student_id,standing\nE000,withdrawn")
    model = train()
    assert (model.rows, model.classes) == (119, ["Large enterprise", "Not employed"])


def test_with_no_cohort_closed_it_learns_from_what_is_known_and_says_so():
    bring_history()
    Cohort.objects.update(state="open")
    assert "Early signers" in train().caveat


def test_bands_stand_in_where_earlier_years_have_no_numbers():
    summary(
        ["Yes", "No"] * 20 + [""],
        ",basic_grade",
        lambda n: "," + ("95" if n == 40 else "AC"[n % 2]),
    )
    assert keys(train()) == ["basic_grade"]
    assert Forecast.objects.get().predicted == "Yes"


def test_an_attribute_that_open_students_lack_is_left_out():
    summary(
        ["Yes", "No"] * 20 + [""] * 20,
        ",Club,Thesis",
        lambda n: f",{'ab'[n % 4 > 0]},{'' if n >= 40 else n % 3}",
    )
    assert keys(train()) == ["Club"]


def test_training_from_the_browser_and_the_api_is_a_run(cast):
    bring_history()
    page = cast.admin.browser.post("/models/train/", {"algorithm": "corr-id3"}).url
    response = cast.admin.api.post("/api/v1/models/", {"leave_out": ["major"]}, "application/json")
    assert not TrainedModel.objects.exists()
    finish_runs()
    first, second = TrainedModel.objects.order_by("pk")
    assert cast.admin.browser.get(page).url == first.get_absolute_url()
    assert cast.admin.api.get(response["Location"]).json()["result"] == {"model": second.pk}
    assert "major" not in keys(second)


def test_the_demo_is_labelled_seeded_and_learnable(cast):
    command("make_demo", "--students", 1500, "--seed", 3)
    rows = exported("summary", "cohort", "status")
    newest = [status for cohort, status in rows if cohort == str(THIS_YEAR)]
    assert (len({cohort for cohort, _ in rows}), len({status for _, status in rows})) == (5, 6)
    assert newest.count("") > len(newest) / 2
    model = train()
    assert (model.evaluation["method"], model.beats_base_rate) == ("backtest", True)
    assert "synthetic" in model.notes[0]
    assert "synthetic" in cast.admin.browser.get("/").text
    with pytest.raises(CommandError, match="has students already"):
        command("make_demo", "--students", 10)
