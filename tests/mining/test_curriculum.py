"""The study `curriculum`, from grades files to advice."""

import json

import numpy as np
import pytest
from django.core.management import CommandError

from courses.group_scores import group_scores
from courses.models import Course, CourseGroup, GroupHours
from courses.plans import whose_plans
from graduates.models import Major, Student
from mining.curriculum.rating import rated
from mining.models import Advice, CityTier
from tests.actions import THIS_YEAR, bring, command, finish_runs, student

GRADES = "student_id,course_code,course_group,credits,score"


def bring_law(count=300, *, noise=False):
    """Synthetic: 80 in Torts goes with a good salary. N1 is still studying."""
    random = np.random.default_rng(1)
    roster = ["student_id,major,cohort", f"N1,Law,{THIS_YEAR}"]
    grades = [GRADES, "N1,T,Torts,1,71.5", "N1,H,History,3,90"]
    outcomes = ["student_id,destination,city,monthly_salary,job_title,feedback"]
    for n in range(count):
        torts, history = random.integers(60, 100, 2)
        good = random.random() < (0.5 if noise else 0.9 if torts >= 80 else 0.1)
        roster.append(f"E{n},Law,{THIS_YEAR - 2 - n % 2}")
        grades += [f"E{n},T,Torts,1,{torts}", f"E{n},H,History,3,{history}"]
        job = "11000,Advocate" if good else "5000,Clerk"
        outcomes.append(f"E{n},10,Beijing,{job},{'' if n else '<b>More moots</b>'}")
    for kind, lines in {"graduates": roster, "grades": grades, "outcomes": outcomes}.items():
        bring(kind, "\n".join(lines))


def groups_of(*numbers):
    students = whose_plans([student(each).pk for each in numbers])
    scores = group_scores(students, attempt_rule="best", pass_mark=60, a_from=85, b_from=70)
    names = dict(CourseGroup.objects.values_list("pk", "name"))
    return [
        [frame.loc[student(n).pk].dropna().rename(names).to_dict() for n in numbers]
        for frame in (scores.means, scores.letters)
    ]


def test_the_cleaning_and_the_rating(office):
    bring("graduates", "student_id\n" + "\n".join("ABCDEFGH"))
    bring(
        "outcomes",
        """
        student_id,destination,employer,employer_type,city,monthly_salary
        A,10,,,北京市海淀区,9999
        B,10,,,北京,10000
        C,10,,,Hangzhou,8000
        D,10,,,Smalltown,6000
        E,10,Grid,国有企业,Beijing,3000
        F,10,,,Hangzhou,
        G,10,,,Beijing,1
        H,研究生,,,,
        """,
    )
    rows, cleaning = rated(Student.objects.all())
    assert rows["good"].tolist() == [False, True, True, True, True, True, None, None]
    assert cleaning == {
        "salaries_filled": 1,
        "without_salary": 0,
        "impossible_salaries": 1,
        "further_study": 1,
    }
    CityTier.objects.filter(good_salary=10_000).update(good_salary=9_000)
    assert rated(Student.objects.all())[0]["good"].iloc[0] is True


def test_one_salary_does_not_stand_in_for_many(office):
    bring("graduates", "student_id\nA\nB\nC")
    bring("outcomes", "student_id,destination,monthly_salary\nA,10,6500\nB,10,\nC,10,")
    rows, cleaning = rated(Student.objects.all())
    assert (rows["good"].tolist(), cleaning["without_salary"]) == ([True, False, False], 2)


def test_hours_entered_for_the_newest_cohort_are_used_and_reach_is_kept(cast):
    bring_law(80)
    for name, hours in {"Torts": 300, "History": 100}.items():
        group = CourseGroup.objects.get(name=name)
        GroupHours.objects.create(
            major=Major.objects.get(), cohort=THIS_YEAR, group=group, hours=hours
        )
    found = json.loads(command("curriculum", "--major", "Law", "--json"))
    assert (found["taught_in"], found["groups"][0]["taught_share"]) == ("hours", 0.75)

    advice = Advice.objects.get()
    pages = [advice.get_absolute_url(), advice.on_means.get_absolute_url()]
    assert [cast.owner.browser.get(each).status_code for each in pages] == [404, 404]
    bring("graduates", "student_id,counsellor\nN1,owner")
    assert [cast.owner.browser.get(each).status_code for each in pages] == [200, 200]


def test_a_letter_needs_more_than_two_thirds_and_each_major_has_its_own_groups(office):
    bring("graduates", "student_id,major\nA,Law\nB,Art")
    rows = ["A,X,Core,1,90", "A,Y,Core,1,90", "A,Z,Core,1,72", "B,X,Options,1,85"]
    bring("grades", "\n".join([GRADES, *rows]))
    assert groups_of("A", "B") == [
        [{"Core": 84}, {"Options": 85}],
        [{"Core": "B"}, {"Options": "A"}],
    ]


def test_the_command_the_api_and_the_pages_give_the_same_advice(cast):
    bring_law()
    found = json.loads(command("curriculum", "--major", "LAW", "--json"))
    assert cast.admin.api.get("/api/v1/curriculum/?major=Law").json() == found
    (best,) = found["recommendations"]
    assert [(t["name"], t["score"]) for t in best["thresholds"]] == [("Torts", 80)]
    assert best["jobs"][0]["title"] == "Advocate"
    assert [(g["name"], g["taught_share"], g["balance"]) for g in found["groups"]] == [
        ("Torts", 0.25, "under-served"),
        ("History", 0.75, "over-served"),
    ]
    assert [(e["algorithm"], e["folds"]) for e in found["evaluation"]] == [("id3", 10), ("c45", 10)]

    page = cast.viewer.browser.get(Advice.objects.get().get_absolute_url()).text
    assert "&lt;b&gt;More moots" in page
    assert "does not show that they cause" in page
    (gap,) = cast.admin.browser.get(f"/students/{student('N1').pk}/advice/").context["gaps"]
    assert (gap.name, gap.needed) == ("Torts", 8.5)


def test_on_noise_nothing_is_found(cast):
    bring_law(120, noise=True)
    assert cast.admin.api.post("/api/v1/curriculum/", {"major": "Law"}).status_code == 202
    finish_runs()
    page = cast.admin.browser.get(Advice.objects.get().get_absolute_url()).text
    assert "Nothing was found" in page
    assert "-served" not in page.casefold()
    assert not cast.admin.browser.get(f"/students/{student('N1').pk}/advice/").content


def test_too_few_outcomes_and_an_unknown_major_are_explained(office):
    bring_law(20)
    with pytest.raises(CommandError, match=r"20 graduates .* 60 are needed"):
        command("curriculum", "--major", "Law")
    with pytest.raises(CommandError, match="Choose from: Law"):
        command("curriculum", "--major", "Lore")


def test_a_change_of_plan_leaves_earlier_cohorts_alone_and_is_compared(cast):
    bring_law(80)
    law, year = Major.objects.get().pk, THIS_YEAR - 2
    torts = CourseGroup.objects.get(name="Torts").pk
    posted = {f"course_{pk}": "torts" for pk in Course.objects.values_list("pk", flat=True)}
    posted |= {f"hours_{torts}": 96, "applies_to": "later"}
    saved = cast.admin.browser.post(f"/curriculum/majors/{law}/plan/?cohort={year}", posted)
    assert saved.status_code == 302
    before, after, later = map(set, groups_of("E1", "E0", "N1")[0])
    assert (before, after, later) == ({"Torts", "History"}, {"Torts"}, {"Torts"})

    shown = cast.viewer.browser.get(f"/curriculum/majors/{law}/change/").context
    assert (shown["year"], shown["hours"]) == (year, [("Torts", None, 96)])
    placed, _, good = shown["measures"]
    assert (placed.before.value, placed.before.graduates, placed.after.graduates) == (1, 40, 40)
    earned = Student.objects.filter(cohort=year, outcomes__monthly_salary=11_000).count()
    assert good.after.value == earned / 40
    assert good.after.interval[0] < good.after.value < good.after.interval[1]


def test_classes_that_are_not_marked_give_no_placement_rate(cast):
    rows = [f"S{n},Law,{THIS_YEAR - 2 - n % 2},Hired" for n in range(10)]
    bring("summary", "\n".join(["student_id,major,cohort,status", *rows]), accept_new=True)
    page = cast.admin.browser.get(f"/curriculum/majors/{Major.objects.get().pk}/change/")
    placed = page.context["measures"][0]
    assert (placed.before.value, placed.after.value, placed.direction) == (None, None, None)
