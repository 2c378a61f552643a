"""Every algorithm, through the whole product."""

import pandas as pd
import pytest

from courses.models import Course, CourseGroup
from gradcast.errors import RefusalError
from graduates.models import Major
from mining.learners import LEARNER_NAMES
from mining.models import Comparison, Forecast, TrainedModel
from mining.tree_export import export_model
from mining.trial import trial_forecast
from mining.wording import Wording
from tests.actions import THIS_YEAR, bring, bring_history, command, finish_runs, train


def keys(model):
    return [attribute["key"] for attribute in model.attributes]


@pytest.mark.parametrize("algorithm", LEARNER_NAMES)
def test_each_algorithm_forecasts_with_true_reasons_and_shows_its_pages(cast, algorithm):
    bring_history()
    bring("graduates", f"student_id,cohort\nN5,{THIS_YEAR}")
    model = train(algorithm=algorithm)
    listed = cast.robot.api.get("/api/v1/forecasts/").json()["results"]
    assert [each["predicted"] for each in listed[:2]] == ["Large enterprise", "Not employed"]

    inputs = pd.DataFrame([each["inputs"] for each in listed])
    for forecast, chances in zip(listed, model.load_predictor().predict_proba(inputs), strict=True):
        assert [forecast["probabilities"][code] for code in model.classes] == pytest.approx(chances)
    assert listed[1]["reasons"][0]["text"].startswith("Professional course average is 55")
    assert any("is not known" in reason["text"] for reason in listed[4]["reasons"])
    for_office = cast.admin.api.get("/api/v1/forecasts/").json()["results"]
    assert [[reason["text"] for reason in each["reasons"]] for each in for_office] == [
        [reason.text for reason in Wording(model).reasons(each)]
        for each in Forecast.objects.order_by("student")
    ]

    students = [each.student.get_absolute_url() for each in Forecast.objects.all()]
    page = model.get_absolute_url()
    for path in [
        "/",
        "/students/",
        "/models/",
        *students,
        page,
        f"{page}card/",
        f"{page}export/json/",
    ]:
        assert cast.admin.browser.get(path).status_code == 200, path


def bring_mathematics():
    """Synthetic: a second course that says what the earlier graduates' outcome was."""
    rows = [f"E{n:03},M1,Calculus,Mathematics,{(90, 50)[n % 2]}" for n in range(120)]
    rows += ["N1,M1,Calculus,Mathematics,52", "N1,M2,Algebra,Mathematics,60"]
    bring("grades", "\n".join(["student_id,course_code,course_name,course_group,score", *rows]))


def test_a_course_or_group_can_be_added_as_a_number_or_a_band(office):
    bring_history()
    bring_mathematics()
    train(add=["calculus", "Mathematics"])
    inputs = Forecast.objects.get(student__number="N1").inputs
    assert (inputs["course:M1"], inputs["group:Mathematics"]) == (52, 56)

    model = train(add=["M1"], bands=True)
    inputs = Forecast.objects.get(student__number="N1").inputs
    assert (inputs["course:M1"], inputs["professional_grade"]) == ("fair", "excellent")
    assert {attribute["kind"] for attribute in model.attributes} == {"category"}
    assert trial_forecast(model, {"course:M1": 90}).inputs["course:M1"] == "excellent"
    with pytest.raises(RefusalError, match="no course or course group “Latin”"):
        train(add=["Latin"])


def test_an_added_course_or_group_outlives_its_name(office):
    bring_history()
    bring_mathematics()
    train(add=["M1", "Mathematics"])
    CourseGroup.objects.update(name="Maths")
    Course.objects.filter(code="M1").update(code="MA1")
    bring("grades", "student_id,course_code,score\nN1,M2,70")
    inputs = Forecast.objects.get(student__number="N1").inputs
    assert (inputs["course:M1"], inputs["group:Mathematics"]) == (52, 61)


def test_an_added_group_follows_the_major_s_plan(cast):
    bring_history()
    bring_mathematics()
    train(add=["Mathematics"])
    first, second = Course.objects.values_list("pk", flat=True)
    posted = {"applies_to": "this", f"course_{first}": "Mathematics", f"course_{second}": "Other"}
    cast.admin.browser.post(f"/curriculum/majors/{Major.objects.get(name='Law').pk}/plan/", posted)
    assert Forecast.objects.get(student__number="N1").inputs["group:Mathematics"] == 52


def test_adjustment_coefficients_are_given_or_searched(cast):
    bring_history()
    assert "Major is adjusted by 0.4." in command("train", "--adjust", "major=0.4")
    command("train", "--adjust-for", "Not employed")
    model = TrainedModel.objects.latest("pk")
    chart = cast.admin.browser.get(model.get_absolute_url()).context["sweep"]
    assert (chart.y, len(chart.series[0][1])) == ("Accuracy for Not employed", 11)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"adjustments": {"major": 2}}, "from 0 to 1"),
        ({"adjustments": {"shoe": 0.5}}, "no attribute “shoe”"),
        ({"adjustments": "auto", "algorithm": "c45"}, "Only corr-id3"),
        ({"adjust_for": "Astronaut"}, "No outcome is in the class"),
        ({"priorities": {"major": 1}}, "Only priority-id3"),
        ({"weights": {"major": 1}}, "Only fuzzy-c45"),
        ({"weights": {"major": -1}, "algorithm": "fuzzy-c45"}, "from 0 to 1,000"),
        ({"weights": {"shoe": 1}, "algorithm": "fuzzy-c45"}, "no attribute “shoe”"),
        ({"study": "table"}, "not about your students"),
    ],
)
def test_options_that_cannot_hold_are_explained(office, options, message):
    bring_history()
    with pytest.raises(RefusalError, match=message):
        train(**options)


def test_an_attribute_that_gives_the_answer_away_is_left_out_unless_kept(office):
    bring_history(",Offer kind", lambda n: "," + "ab"[n % 4 > 1] * ((n % 2 == 0) != (n % 20 < 2)))
    model = train()
    assert "Offer kind" not in keys(model)
    assert any(note.startswith("Offer kind is left out.") for note in model.notes)
    kept = train(allow_suspect=["Offer kind"])
    assert "Offer kind" in keys(kept)
    assert "against advice" in kept.caveat


def test_students_who_differ_from_the_training_rows_are_pointed_out(cast):
    bring_history()
    train()
    assert "differ from those" not in cast.admin.browser.get("/").text
    rows = [f"M{n},Law,{THIS_YEAR},{20 + n % 10}" for n in range(80)]
    bring("summary", "\n".join(["student_id,major,cohort,professional_grade", *rows]))
    assert "Professional course average is lower" in cast.admin.browser.get("/").text


def test_the_card_audits_errors_by_a_gender_that_the_model_never_saw(cast):
    bring_history()
    model = train()
    groups = cast.owner.browser.get(f"/models/{model.pk}/card/").context["groups"]
    by_gender = {each["value"]: each for each in groups if each["attribute"] == "Gender"}
    assert "gender" not in keys(model)
    assert by_gender["male"]["rows"] == by_gender["female"]["rows"] == 60
    assert by_gender["male"]["found"] == pytest.approx(0.9)


def test_a_comparison_from_the_api_is_drawn_on_its_page(cast):
    bring_history()
    posted = {"algorithms": ["c45", "corr-id3"]}
    assert (
        cast.admin.api.post("/api/v1/comparisons/", posted, "application/json").status_code == 202
    )
    finish_runs()
    charts = cast.owner.browser.get(Comparison.objects.get().get_absolute_url()).context["charts"]
    assert [chart.title for chart in charts][2] == "ROC: Not employed"
    for chart in charts:
        assert [name for name, points in chart.series if points] == ["corr-id3", "c45"]


def test_a_what_if_moves_the_forecast_and_stores_nothing(cast):
    bring_history()
    train(allow_protected=["gender"])
    page = Forecast.objects.get(student__number="N2").student.get_absolute_url()
    assert "Gender" not in [
        field.label for field in cast.admin.browser.get(page).context["what_if"]
    ]

    train()
    before = list(Forecast.objects.values())
    answer = cast.admin.browser.get(f"{page}what-if/?attribute_0=95")
    assert answer.context["tried"].risk < 0.3 < answer.context["forecast"].risk
    assert "go with" in answer.text
    assert "cannot be read" in cast.admin.browser.get(f"{page}what-if/?attribute_0=many").text
    assert cast.owner.browser.get(f"{page}what-if/").status_code == 404
    assert list(Forecast.objects.values()) == before


def test_a_fuzzy_tree_takes_weights_names_its_repeats_and_words_its_bands(cast):
    """Synthetic: the chance of a job rises with the grade, which a second column repeats."""
    rows = [
        f"E{n},{THIS_YEAR - 2},{40 + n / 2},{35 + n / 2},Law,"
        + ("Large enterprise" if n + n % 5 * 10 > 80 else "Not employed")
        for n in range(120)
    ]
    rows += [f"N{grade},{THIS_YEAR},{grade},{grade - 5},Law," for grade in (41, 68)]
    header = "student_id,cohort,professional_grade,basic_grade,major,status"
    bring("summary", "\n".join([header, *rows]))
    weights = ["--weight", "professional_score=2", "--weight", "major=3"]
    printed = command("train", "--algorithm", "fuzzy-c45", "--publish", *weights)
    model = TrainedModel.objects.get()
    tree = model.load_predictor()
    assert tree.repeats == {"basic_score": "professional_score"}
    assert "is left out: it repeats Professional course average." in printed

    first = tree.ramps["professional_score"][0]
    clear, between = cast.robot.api.get("/api/v1/forecasts/").json()["results"]
    assert clear["reasons"][0]["text"].startswith(
        f"Professional course average is 41, which is low (up to about {first.cut:g})."
    )
    (shares,) = tree.memberships("professional_score", pd.Series([68]))
    assert len(shares) == 2
    assert all(f"{n}% as {band}" in between["reasons"][0]["text"] for band, n in shares.items())

    page = cast.admin.browser.get(Forecast.objects.latest("pk").student.get_absolute_url())
    drawn = page.context["tree"]
    parts = [drawn["nodes"][node]["part"] for node in sorted(drawn["lit"])]
    assert parts == [f"{part}% of this forecast" for part in (100, *shares.values())]
    for file_type in "txt", "svg", "dot":
        assert "average is high (above about" in export_model(model, file_type)
    assert f"low to medium between {first.start:g} and {first.end:g}" in export_model(model, "txt")
