import csv
import io

import pytest

from tests.actions import bring, bring_history, command, train


@pytest.fixture
def api(cast):
    bring_history()
    train()
    return cast.robot.api


def trial(api, **attributes):
    return api.post("/api/v1/forecasts/", {"attributes": attributes}, "application/json")


def test_the_api_and_the_command_give_the_same_forecasts(api):
    listed = api.get("/api/v1/forecasts/").json()["results"]
    rows = list(csv.DictReader(io.StringIO(command("forecast"))))
    assert [each["student_id"] for each in listed] == [row["student_id"] for row in rows]
    for forecast, row in zip(listed, rows, strict=True):
        assert forecast == api.get(f"/api/v1/forecasts/{row['student_id']}/").json()
        assert forecast["probabilities"] == pytest.approx(
            {name[2:]: float(value) for name, value in row.items() if name.startswith("p:")}
        )


def test_a_reason_carries_the_students_own_value_and_its_evidence(api):
    assert api.get("/api/v1/forecasts/N1/").json()["reasons"][0]["text"] == (
        "Professional course average is 90 (above 70). 54 of 60 earlier graduates like this "
        "had the outcome “Large enterprise”, and 6 were not placed."
    )


def test_a_missing_value_is_never_said_to_pass_a_test(api):
    bring("graduates", "student_id\nN5")
    (reason,) = api.get("/api/v1/forecasts/N5/").json()["reasons"]
    assert reason["text"].startswith("Professional course average is not known, which was too rare")


@pytest.mark.parametrize(
    ("query", "expected"),
    [("min_risk=0.5", 2), ("predicted=Large enterprise", 2), ("major=Art", 0), ("cohort=2001", 0)],
)
def test_filters(api, query, expected):
    assert len(api.get(f"/api/v1/forecasts/?{query}").json()["results"]) == expected


def test_posted_attributes_give_what_a_student_with_them_gets(api):
    stored = api.get("/api/v1/forecasts/N2/").json()
    posted = trial(api, professional_score="55", major="Law", gender="F").json()
    same = ("predicted", "probabilities", "reasons", "inputs", "risk", "model")
    assert [posted[name] for name in same] == [stored[name] for name in same]
    assert trial(api).status_code == 200


def test_posted_attributes_are_checked(api):
    response = trial(api, professional_score="high", majr="Law", major=["Law"])
    assert response.status_code == 400
    assert len(response.json()["error"]["fields"]) == 3


def test_without_a_model_there_is_nothing_to_forecast_with(cast):
    assert trial(cast.robot.api).json()["error"]["message"] == "No model is published yet."
    assert cast.robot.api.get("/api/v1/forecasts/").json()["results"] == []


def test_the_tree_comes_with_its_rules(api, cast):
    model = api.get("/api/v1/models/?is_published=true").json()["results"][0]
    rules = cast.owner.api.get(f"/api/v1/models/{model['id']}/tree/").json()["rules"]
    assert rules[0]["text"] == "IF Professional course average is 70 or less THEN Not employed"
    assert sum(rule["support"] for rule in rules) == model["rows"]


def test_a_number_posted_under_its_band_counts(api):
    assert trial(api, professional_grade=55).json()["inputs"]["professional_score"] == 55


def test_text_that_is_no_unicode_is_refused(api):
    assert trial(api, major="\ud800").status_code == 400


def test_a_missing_value_that_joins_a_branch_says_whose_count_it_is(api):
    rows = [f"U{n},2001,Not employed" for n in range(12)]
    bring("summary", "\n".join(["student_id,cohort,status", *rows, "N5,,"]))
    train()
    text = api.get("/api/v1/forecasts/N5/").json()["reasons"][0]["text"]
    assert "is not known, so counted with those where it is 70 or less." in text


def test_an_api_account_is_given_no_count_of_a_handful(cast):
    rows = [f"S{n},{'Art' if n < 3 else 'Law'},{'No' if n < 3 else 'Yes'}" for n in range(30)]
    bring(
        "summary",
        "\n".join(["student_id,major,status", *rows, "A,Art,", "L,Law,"]),
        accept_new=True,
    )
    train(algorithm="c45")
    for student, support in (("A", 3), ("L", 27)):
        path = f"/api/v1/forecasts/{student}/"
        assert cast.admin.api.get(path).json()["reasons"][0]["support"] == support
        (reason,) = cast.robot.api.get(path).json()["reasons"]
        assert (reason["support"], " of " in reason["text"]) == (None, False)
