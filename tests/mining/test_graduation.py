"""The study `graduation`, from a roster to its warnings."""

from datetime import date, timedelta

import pandas as pd
import pytest

from courses.averages import term_results
from gradcast.errors import RefusalError
from graduates.models import Student
from mining.models import Forecast
from mining.studies.graduation import timeliness
from tests.actions import THIS_YEAR, bring, exported, finish_runs, listed, refusal, student, train

GRADES = "student_id,course_code,term,credits,score"
TERMS = ["2020-2021-1", "2020-2021-2", "2021-2022-1"]


def bring_students():
    """Synthetic: term 1 tells something of who was late, and term 2 nearly all."""
    roster, grades = ["student_id,college,enrolment date,graduation status"], [GRADES]
    for n in range(120):
        late = n % 3 == 0
        roster.append(f"E{n},Law,{2010 + n % 2}-09-01,{'late' if late else 'on time'}")
        scores = [62 if late != (n % 7 == 0) else 85, 50 if late else 80, 70]
        grades += [f"E{n},C{t},{TERMS[t]},2,{score + n % 5}" for t, score in enumerate(scores)]
    for number, scores in {"N1": [62], "N2": [85, 50], "N3": [85, 82], "N4": []}.items():
        roster.append(f"{number},Law,{THIS_YEAR - 1}-09-01,")
        grades += [f"{number},C{t},{TERMS[t]},2,{score}" for t, score in enumerate(scores)]
    bring("graduates", "\n".join(roster))
    bring("grades", "\n".join(grades))


def forecasts():
    stored = Forecast.objects.filter(study="graduation", withdrawn_at=None)
    return {f.student.number: (f.model.stage, f.risk, f.reasons, f.inputs) for f in stored}


def test_a_student_within_their_time_is_unknown_and_one_past_it_is_late(office):
    recent = date.today() - timedelta(3 * 365)
    bring(
        "graduates",
        f"""
        student_id,入学日期,学制,date graduated,是否按期毕业
        within,{recent},,,
        past,2015-09-01,,,
        short,{recent},4 semesters,,
        prompt,2015-09-01,四年,2019-06-30,
        slow,2015-09-01,4.0E+00,2020-06-30,
        stated,2015-09-01,4,2020-06-30,按期毕业
        undated,,,,
        """,
    )
    assert dict(Student.objects.annotate(t=timeliness()).values_list("number", "t")) == {
        **dict.fromkeys(["within", "undated"]),
        **dict.fromkeys(["past", "short", "slow"], "Late"),
        **dict.fromkeys(["prompt", "stated"], "On time"),
    }


@pytest.mark.parametrize(
    ("header", "cells", "label"),
    [
        ("入学时间,毕业时间", "2018-09,2022.6", "On time"),
        ("入学时间,毕业时间", "2018-09,44742", "On time"),
        ("入学时间,届别,毕业时间", "2018级,2022,2022届", "On time"),
        ("入学时间,届别,毕业时间", "2018,2022,2022-06-30", "On time"),
        ("入学时间,学制,毕业时间", "2018年秋,4+1,2023-06-30", "On time"),
        ("入学时间,学制,毕业时间", "2018-09,两年半,2022-06-30", "Late"),
        ("入学时间,毕业时间,学籍状态", "2018-09,2022-06-30,退学", "Late"),
        ("入学时间,毕业情况", "2018-09,已毕业", None),
        ("学制,生日,是否按期毕业", "四年制本科,5月3日,是", "On time"),
        ("cohort,start date", "2021,2021-08-01", None),
    ],
)
def test_rosters_as_registrars_write_them(office, header, cells, label):
    bring("graduates", f"学号,{header}\nA,{cells}")
    assert Student.objects.values_list(timeliness()).get() == (label,)


def test_an_intake_with_no_degree_on_record_is_not_all_late(office):
    bring("graduates", "\n".join(["学号,入学时间", *(f"S{n},2018-09" for n in range(12))]))
    assert set(Student.objects.values_list(timeliness())) == {(None,)}
    bring("graduates", "学号,实际毕业日期\nS0,2022-06-30")
    assert set(Student.objects.values_list(timeliness())) == {("On time",), ("Late",)}


def test_only_results_that_a_model_can_use_decide_a_student_s_term(office):
    earlier = [f"E{n},,{2 + n % 2},{n % 3 + 1},{'yes' if n % 2 else 'no'}" for n in range(60)]
    waiting = ["N1,3,0,0,", "N2,3,2,0,", "N3,,,,"]
    bring("graduates", "\n".join(["学号,GPA 1,GPA 2,GPA 3,是否按期毕业", *earlier, *waiting]))
    bring("grades", "\n".join([GRADES, *(f"N3,X,{term},2,30" for term in TERMS)]))
    assert [each["term"] for each in train(study="graduation").by_term()] == [2, 3]
    assert {number: each[0] for number, each in forecasts().items()} == {"N2": 2}


def test_the_dates_and_averages_are_exported_and_impossible_ones_refused(office):
    header = "student_id,born_on,enrolled_on,programme_years,term_2_average"
    bring("graduates", f"{header}\nA,2001-02-03,2019-09-01,30 months,3.25")
    assert exported("graduates", *header.split(",")) == [
        ("A", "2001-02-03", "2019-09-01", "2.5", "3.25")
    ]
    assert "in that order" in refusal("graduates", f"{header}\nB,2020-02-03,2019-09-01,4,3")
    assert "from 0.5 to 10" in refusal("graduates", f"{header}\nB,2001-02-03,2019-09-01,48,3")


def test_a_later_resit_changes_no_earlier_term(office):
    bring("graduates", "student_id\nA")
    rows = [f"A,X,{TERMS[0]},3,40", f"A,Y,{TERMS[0]},1,80", f"A,X,{TERMS[1]},3,70"]
    bring("grades", "\n".join([GRADES, *rows, "A,Sport,2019-2020-2,0,免修"]))
    bring("grades", f"student_id,course_code,term,重修成绩\nA,X,{TERMS[0]},88")
    terms = term_results([student("A").pk], by_credit=True, pass_mark=60)
    assert terms[["average", "credits", "failed"]].values.tolist() == [[50, 1, 1], [70, 4, 0]]


def test_changing_a_later_term_leaves_an_earlier_term_s_forecast_alone(office):
    bring_students()
    first = train(study="graduation")
    before, trees = forecasts(), [each.predictor for each in first.family()]
    assert first.algorithm == "c45"
    assert {number: each[0] for number, each in before.items()} == {"N1": 1, "N2": 2, "N3": 2}

    changed = [f"E{n},C1,{TERMS[1]},2,{40 + n * 7 % 55}" for n in range(120)]
    bring("grades", "\n".join([GRADES, *changed]))
    again = [each.predictor for each in train(study="graduation").family()]
    assert (again[0], forecasts()["N1"]) == (trees[0], before["N1"])
    assert again[1] != trees[1]
    assert forecasts()["N2"] != before["N2"]


def test_warnings_reach_the_list_the_page_the_report_and_the_api(cast):
    bring_students()
    train(study="graduation")
    browser = cast.admin.browser
    assert set(listed(cast.admin, "/students/?cohort=all&outcome=late")) == {"N1", "N2"}
    late = browser.get("/week/").context["late"]
    assert [each.student.number for each in late] == ["N2", "N1"]
    page = browser.get(student("N2").get_absolute_url()).text
    assert "as of term 2" in page
    assert "May graduate late" in page
    assert "May graduate late" not in browser.get(student("N3").get_absolute_url()).text
    assert "<td" in browser.get("/reports/graduation/").text
    warned = cast.robot.api.get("/api/v1/forecasts/?study=graduation&warning=true").json()
    assert {(f["student_id"], f["term"]) for f in warned["results"]} == {("N1", 1), ("N2", 2)}
    assert all(each["reasons"] for each in warned["results"])
    assert not cast.robot.api.get("/api/v1/forecasts/").json()["results"]

    bring("grades", f"{GRADES}\nN1,C1,{TERMS[1]},2,84")
    bring("graduates", "student_id,graduation status\nN2,on time")
    finish_runs()
    assert {number: each[0] for number, each in forecasts().items()} == {"N1": 2, "N3": 2}
    assert not listed(cast.admin, "/students/?cohort=all&outcome=late")


def test_a_pull_of_warnings_keeps_its_students_across_a_publish(cast):
    def pulled(query):
        answer = cast.robot.api.get(f"/api/v1/forecasts/?study=graduation&model={old.pk}&{query}")
        return [each["student_id"] for each in answer.json()["results"]]

    bring_students()
    old = train(study="graduation")
    train(study="graduation")
    assert (pulled("warning=true"), pulled("warning=false")) == (["N1", "N2"], ["N3"])


def test_training_says_what_is_missing(colleges):
    with pytest.raises(RefusalError, match="graduation dates"):
        train(study="graduation")


def test_real_students_through_the_importer_and_the_study(office, reference_data):
    table = pd.read_csv(reference_data / "tables" / "kelulusan.csv")
    table = table.drop(columns="fold").rename(columns={"outcome": "STATUS KELULUSAN"})
    bring("graduates", table.rename_axis("student_id").to_csv(), accept_new=True)
    model = train(study="graduation")
    by_term = model.by_term()
    assert [(each["term"], each["rows"]) for each in by_term] == [(n, 379) for n in (1, 2, 3, 4)]
    assert by_term[-1]["auc"] >= 0.90
