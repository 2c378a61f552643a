from datetime import date, timedelta

import pytest

from employment.models import Destination, Employer, EmployerSize, Outcome, Spell
from graduates.changes import announce_everyone
from tests.actions import bring, exported, refusal

HEADER = "student_id,destination,employer,employer_type,employer_size,reported_on\n"
SMALL = "Small or medium enterprise"


@pytest.fixture(autouse=True)
def roster(office):
    bring("graduates", "student_id\n1\n2")


def status():
    return exported("summary", "status")[0]


def let_a_week_pass():
    for outcome in Outcome.objects.order_by("reported_on"):
        outcome.reported_on -= timedelta(days=7)
        outcome.save()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("70,,,", "Not employed"),
        ("求职中,,,", "Not employed"),
        ("出国、出境,,,", "Further study or abroad"),
        ("801,Example University,21,large", "Further study or abroad"),
        ("10 签就业协议形式就业,,机关,", "State-owned"),
        ("502,,,", "State-owned"),
        ("11,Acme,31,small", "State-owned"),
        ("11,Acme,三资企业,大型", "Large enterprise"),
        ("Employed,Acme,,", SMALL),
        ("自主创业,Mine,,large", SMALL),
        (",Acme,,", SMALL),
    ],
)
def test_the_class_follows_the_mapping(cells, expected):
    bring("outcomes", f"{HEADER}1,{cells},")
    assert status() == expected


def test_a_sub_code_is_kept_and_an_assumed_size_is_counted():
    bring("outcomes", f"{HEADER}1,271,,,,")
    assert exported("outcomes", "destination", "status") == [("271", SMALL)]
    assert Spell.objects.filter(size_assumed=True).count() == 1


@pytest.mark.parametrize("destination", ["99", "10 升学", "gone fishing"])
def test_a_destination_that_is_not_understood_is_refused(destination):
    assert f"| destination | {destination} |" in refusal("outcomes", f"{HEADER}1,{destination},,,,")


def test_an_unknown_outcome_is_never_not_employed():
    bring("outcomes", f"{HEADER}1,,,,,\n2,N/A,,,,2026-01-05")
    assert exported("summary", "status") == ["", ""]


def test_the_latest_report_counts_whole_whichever_file_came_last():
    bring("outcomes", f"{HEADER}1,80,,,,2026-05-01")
    source = bring("outcomes", f"{HEADER}1,10,Acme,31,,2026-03-01")
    assert status() == "Further study or abroad"
    assert "A newer report is stored" in source.report["notes"][0]


def test_a_report_of_the_same_day_replaces_the_other_whole():
    bring("outcomes", f"{HEADER}1,10,Acme,31,,2026-03-01")
    bring("outcomes", f"{HEADER}1,80,,,,2026-03-01")
    assert exported("outcomes", "destination", "employer", "employer_type") == [("80", "", "")]


def test_an_undated_report_is_dated_when_it_first_arrives():
    unplaced = f"{HEADER}1,70,,,,"
    bring("outcomes", unplaced)
    assert exported("outcomes", "reported_on") == [str(date.today())]
    let_a_week_pass()
    assert bring("outcomes", unplaced).counts["unchanged"] == 1
    bring("outcomes", f"{HEADER}1,80,,,,")
    let_a_week_pass()
    assert "arrived before" in bring("outcomes", unplaced).report["notes"][0]
    assert status() == "Further study or abroad"


def test_a_summary_neither_erases_the_employer_nor_overrules_a_newer_report():
    bring("outcomes", f"{HEADER}1,70,,,,2026-01-01\n1,10,Acme,31,,2026-03-01")
    for stated in ("State-owned", "Not employed"):
        assert bring("summary", f"student_id,status\n1,{stated}").counts["unchanged"] == 1
    assert status() == "State-owned"


def test_a_new_status_needs_consent_and_is_then_known():
    assert "--accept-new" in refusal("outcomes", "student_id,status\n1,Placed")
    bring("outcomes", "student_id,status\n1,Placed", accept_new=True)
    bring("outcomes", "student_id,status\n2,PLACED")
    assert exported("summary", "status") == ["Placed", "Placed"]


def test_an_exported_status_stays_derived_when_the_mapping_changes():
    bring("outcomes", f"student_id,destination,status,employer\n1,10,{SMALL},Acme")
    Employer.objects.update(size=EmployerSize.objects.get(code="large"))
    announce_everyone()
    assert status() == "Large enterprise"
    Destination.objects.filter(code="10").update(outcome_class=3)
    announce_everyone()
    assert status() == "State-owned"


def test_details_without_a_destination_are_not_dropped_silently():
    assert "belong to" in refusal("outcomes", "student_id,destination,monthly_salary\n1,,8000")


@pytest.mark.parametrize(
    ("header", "cell", "monthly"), [("Salary (LPA)", "6", "50000"), ("Salary", "8.5E+03", "8500")]
)
def test_salaries_in_other_notations(header, cell, monthly):
    bring("outcomes", f"student_id,destination,{header}\n1,10,{cell}")
    assert exported("outcomes", "monthly_salary") == [monthly]


def test_hourly_pay_is_not_taken_for_monthly():
    said = refusal("outcomes", "student_id,destination,Pay (per hour)\n1,10,25")
    assert "not pay by month or year" in said


def test_a_report_from_the_future_is_a_bad_row():
    assert "in the future" in refusal("outcomes", f"{HEADER}1,80,,,,{date.today() + timedelta(2)}")


def test_a_stated_status_stands_though_another_row_describes_its_employer():
    bring("outcomes", f"student_id,status,employer,employer_size\n1,,Acme,large\n2,{SMALL},Acme,")
    assert exported("summary", "status") == ["Large enterprise", SMALL]
