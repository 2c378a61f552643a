"""What the dialogs and lists tell their user, and the slips that they catch."""

from datetime import date

import pytest

from employment.models import Submission
from graduates.models import Student
from tests.actions import THIS_YEAR, act, bring, finish_runs, student, talk_to, tell


@pytest.fixture(autouse=True)
def roster(cast):
    bring(
        "graduates",
        f"""
        student_id,name,cohort,counsellor,phone,email
        N1,Ann,{THIS_YEAR},owner,13800138000,ann@example.edu
        N2,Bo,{THIS_YEAR},owner,,
        N3,Cy,{THIS_YEAR},owner,,
        """,
    )


def address(number, action):
    return f"/students/{student(number).pk}/do/{action}/"


def test_a_merge_names_both_students_and_needs_a_tick_for_that_duplicate(cast):
    for posted in ({}, {}, {"confirmed": student("N3").pk}):
        page = cast.admin.browser.post(address("N1", "merge"), {"duplicate": "N2"} | posted)
        assert f"Bo (N2) · {THIS_YEAR} will be merged into Ann (N1)" in page.text
        box = str(page.context["form"]["confirmed"])
        assert "required" in box
        assert "checked" not in box
        assert f'value="{student("N2").pk}"' in box
    assert not act(cast.admin, "N1", "merge", duplicate="N2", confirmed=student("N2").pk)
    assert Student.objects.count() == 2


def test_an_untouched_assignment_unassigns_nobody(cast):
    page = cast.admin.browser.post("/lists/week/together/?action=assign&everyone=on", {})
    assert "counsellor" in page.context["form"].errors
    assert not Student.objects.filter(counsellor=None).exists()


def test_a_step_for_a_selection_says_how_many_it_replaces(cast):
    together = "/lists/week/together/?action=next-step&everyone=on"
    assert "replaces" not in cast.owner.browser.get(together).text
    act(cast.owner, "N1", "next-step", next_step="Call", next_step_on=date.today())
    assert "Students with one: 1." in cast.owner.browser.get(together).text


def test_the_contact_dialog_shows_how_to_reach_the_student_and_the_last_note(cast):
    talk_to(cast.owner, "N1", days_ago=2, note="Wants <b>Wuhan")
    talk_to(cast.owner, "N1", days_ago=9, note="Undecided")
    talk_to(cast.owner, "N1", channel="no_answer")
    page = cast.owner.browser.get(address("N1", "contact")).text
    assert all(each in page for each in ("13800138000", "ann@example.edu", "Wants &lt;b&gt;Wuhan"))
    assert "Undecided" not in page
    assert cast.viewer.browser.get(address("N1", "contact")).status_code == 403


def test_a_returned_outcome_is_corrected_beside_its_reason(cast):
    tell(cast.owner, "N1", "10", monthly_salary=7000)
    returning = f"/approvals/{Submission.objects.get().pk}/return/"
    assert cast.admin.browser.post(returning, {"reason": "No contract"}).status_code == 302
    page = cast.owner.browser.get(address("N1", "outcome")).text
    assert "No contract" in page
    assert 'value="7000"' in page


def test_impossible_dates_and_salaries_are_refused(cast):
    assert "too long ago" in act(cast.owner, "N1", "contact", channel="call", on="1990-05-01")
    assert "too long ago" in tell(cast.owner, "N1", "10", reported_on=date(THIS_YEAR - 20, 5, 1))
    assert "too much" in tell(cast.owner, "N1", "10", monthly_salary=80_000_000)
    assert not tell(cast.owner, "N1", "10", reported_on=date(THIS_YEAR - 4, 5, 1))


@pytest.mark.parametrize("ending", ["?follow", "progress/"])
def test_an_erasure_says_that_it_is_done(cast, ending):
    act(cast.admin, "N1", "erase", number="N1")
    cast.admin.browser.get(finish_runs()[0].get_absolute_url() + ending)
    assert "Finished: Erase a student." in cast.admin.browser.get("/students/").text


def test_a_search_without_a_match_does_not_say_that_all_are_placed(cast):
    page = cast.owner.browser.get("/week/?q=zzz").text
    assert "No student on this list matches." in page
    assert "not placed yet" not in page
    assert "Nobody here" not in page
    assert "1 student is not placed yet." in cast.owner.browser.get("/week/?q=Ann").text
