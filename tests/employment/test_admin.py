import pytest

from employment.models import Destination, EmployerSize, Outcome, OutcomeClass
from graduates.models import Student
from tests.actions import bring, exported, logged


@pytest.fixture
def browser(cast):
    bring("graduates", "student_id\n1")
    return cast.admin.browser


def record(browser, code, **fields):
    posted = {"student": Student.objects.get().pk, "reported_on": "2026-01-01"}
    posted["destination"] = Destination.objects.get(code=code).pk
    return browser.post("/admin/employment/outcome/add/", posted | fields).text


def test_a_status_cannot_contradict_its_destination(browser):
    unplaced = OutcomeClass.objects.get(placed=False).pk
    assert "contradicts" in record(browser, "10", stated_class=unplaced)
    assert "in the future" in record(browser, "10", reported_on="2999-01-01")
    assert not Outcome.objects.exists()


def test_a_new_sub_code_follows_its_parent(browser):
    browser.post("/admin/employment/destination/add/", {"code": "709", "name": "Waiting"})
    record(browser, "709")
    assert exported("summary", "status") == ["Not employed"]


def test_one_size_is_always_assumed(browser):
    record(browser, "10")
    action = {"action": "assume", "_selected_action": EmployerSize.objects.get(code="large").pk}
    browser.post("/admin/employment/employersize/", action)
    assert exported("summary", "status") == ["Large enterprise"]
    browser.post(
        "/admin/employment/employersize/", action | {"action": "delete_selected", "post": "yes"}
    )
    assert EmployerSize.objects.get(assumed=True).code == "large"


def test_changing_what_counts_as_placed_or_the_assumed_size_is_logged(browser):
    marks = {f"class_{each.pk}": True for each in OutcomeClass.objects.all()}
    browser.post("/classes/", marks)
    assert logged("Changed a record") == [("admin", "")]
    action = {"action": "assume", "_selected_action": EmployerSize.objects.get(code="large").pk}
    browser.post("/admin/employment/employersize/", action)
    assert logged("Changed a record") == [("admin", "")] * 2
