from employment.models import Destination, OutcomeClass
from tests.actions import bring


def report(person, query=""):
    return person.api.get(f"/api/v1/reports/placement/?{query}").json()


def bring_cohort(year, *statuses):
    rows = [f"{year}-{number},{year},{status}" for number, status in enumerate(statuses)]
    bring("summary", "\n".join(["student_id,cohort,status", *rows]), accept_new=True)


def test_a_worked_example(cast):
    bring_cohort(2026, "10", "10", "80", "70", "72", "", "", "10")
    bring("graduates", "student_id,standing\n2026-7,withdrawn")
    moe, nace = report(cast.admin, "cohort=2026"), report(cast.admin, "cohort=&standard=nace")
    assert (moe["graduates"], moe["known"], moe["placed"], moe["rate"]) == (7, 5, 3, 3 / 7)
    assert nace["rate"] == 3 / 4
    assert report(cast.admin, "cohort=2001")["rate"] is None


def test_rates_wait_for_the_choice_of_placed_classes(cast):
    bring_cohort(2026, "Placed", "Placed", "Not Placed", "")
    assert report(cast.admin)["rate"] is None
    assert "Choose now" in cast.admin.browser.get("/").text
    choices = {f"class_{c.pk}": not c.code.startswith("Not") for c in OutcomeClass.objects.all()}
    cast.admin.browser.post("/classes/", choices)
    assert report(cast.admin)["rate"] == 0.5


def test_an_api_account_learns_nothing_of_small_groups(cast):
    bring_cohort(2025, *["10"] * 6, "70")
    bring_cohort(2026, "70")
    assert report(cast.robot, "cohort=2025")["rate"] == 6 / 7
    assert report(cast.robot, "cohort=2025")["breakdown"] is None
    assert report(cast.robot, "cohort=2026")["placed"] is None
    assert report(cast.robot)["placed"] is None


def test_a_sub_code_is_not_seeking_whenever_its_parent_is(cast):
    cast.admin.browser.post("/admin/employment/destination/add/", {"code": "729", "name": "Ill"})
    bring("graduates", "student_id\n1\n2\n3")
    bring("outcomes", "student_id,destination\n1,10\n2,721\n3,729")
    assert report(cast.admin, "standard=nace")["rate"] == 1
    idle = Destination.objects.get(code="72")
    edited = {"name": idle.name, "outcome_class": idle.outcome_class_id}
    cast.admin.browser.post(f"/admin/employment/destination/{idle.pk}/change/", edited)
    assert report(cast.admin, "standard=nace")["rate"] == 1 / 3
