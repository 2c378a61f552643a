"""The admin's and the counsellor's week, in a real browser."""

import re
import shutil

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.actions import THIS_YEAR
from tests.deployment import PASSWORD, Deployment
from tests.system.browsing import Visitor


@pytest.fixture(scope="module")
def prepared(tmp_path_factory, migrated_folder):
    with Deployment(tmp_path_factory.mktemp("prepared")) as site:
        shutil.copytree(migrated_folder, site.home, dirs_exist_ok=True)
        site.run("make_demo", "--students", 400)
        site.run("train", "--publish")
        site.make_admin()
        return site


@pytest.fixture
def served(prepared, embedded):
    shutil.copytree(prepared.home, embedded.home, dirs_exist_ok=True)
    embedded.token = prepared.token
    embedded.serve()
    return embedded


def placed(site):
    return site.api(f"reports/placement/?cohort={THIS_YEAR}")["placed"]


def invite_a_counsellor(admin):
    admin.go("Office")
    admin.check_access()
    admin.go("Accounts")
    admin.go("Add an account")
    admin.type_into(admin.page.locator("[name=username]"), "mei")
    admin.check_access()
    admin.go("Save", role="button")
    link = admin.page.locator(".secret").inner_text()

    admin.go("Office")
    admin.go("Caseloads")
    admin.open_dialog(admin.control("link", "Assign a college or a major"))
    admin.choose("College", "College of Computing")
    admin.choose("To", "mei")
    admin.activate(admin.control("button", "Assign"))
    expect(admin.page.locator("tbody a").first).to_have_text(re.compile(r"^\d\d$"))
    admin.check_access()

    admin.page.goto(link)
    for name in ("new_password1", "new_password2"):
        admin.type_into(admin.page.locator(f"[name={name}]"), PASSWORD)
    admin.go("Save", role="button")


def work_down_mondays_list(counsellor):
    page = counsellor.page
    counsellor.sees("Monday's list")
    counsellor.check_access()
    names = page.locator("[data-selection] .student-cell a")
    rows, (first, second, third) = (
        page.locator("[data-selection] tbody tr"),
        names.all_inner_texts()[:3],
    )
    page.evaluate("window.hasStayed = true")

    counsellor.open_dialog(counsellor.control("link", "Contact", rows.first, context="verb"))
    counsellor.fill("Note", "想去上海 <b>soon</b>")
    counsellor.fill("Next step", "Check the CV")
    page.locator("dialog [name=next_step_on]").fill(page.locator("dialog [name=on]").input_value())
    counsellor.save_dialog("Save", "The contact is logged.")
    expect(names.first).to_have_text(second)
    expect(counsellor.control("link", "Contact", rows.first, context="verb")).to_be_focused()
    counsellor.sees("Follow-ups due this week")

    follow_up = page.locator("[id^=due-contact-]")
    counsellor.open_dialog(follow_up)
    expect(page.locator("dialog [name=done]")).to_be_checked()
    counsellor.choose("How", counsellor.words("Tried, no answer"))
    with page.expect_event("dialog"):
        page.once("dialog", lambda question: question.dismiss())
        page.keyboard.press("Escape")
    counsellor.save_dialog("Save", "The contact is logged.")
    expect(follow_up).to_be_focused()

    for name in (second, third):
        expect(names.first).to_have_text(name)
        counsellor.open_dialog(counsellor.control("link", "Outcome", rows.first))
        counsellor.choose("What happened", counsellor.words("Employment agreement"))
        counsellor.fill("Employer", "Acme")
        counsellor.save_dialog(
            "Save", "The outcome is submitted. It counts once an admin approves it."
        )

    for row in (rows.nth(0), rows.nth(1)):
        counsellor.activate(row.get_by_role("checkbox"), "Space")
    expect(page.locator("[data-ticked-count]")).to_have_text("2")
    counsellor.open_dialog(counsellor.control("button", "Log a contact"))
    counsellor.save_dialog("Save", "The contact is logged.")
    counsellor.open_dialog(counsellor.control("link", "Save this filter"))
    page.keyboard.type("Mondays")
    counsellor.save_dialog("Save", "Saved.")
    assert page.evaluate("window.hasStayed")

    with page.expect_navigation():
        counsellor.activate(page.get_by_role("link", name=first, exact=True).first)
    expect(page.get_by_text("想去上海 <b>soon</b>")).to_be_visible()
    counsellor.check_access()
    counsellor.activate(page.locator("#more"))
    counsellor.open_dialog(counsellor.control("link", "Disagree with the forecast"))
    counsellor.activate(page.locator("dialog [value=higher]"), "Space")
    counsellor.fill("Why", "Has stopped answering")
    counsellor.save_dialog("Save", "Saved.")
    expect(page.get_by_text("Has stopped answering")).to_be_visible()


def review_and_report(admin, folder):
    page = admin.page
    with page.expect_navigation():
        admin.activate(page.locator("#sections [href='/approvals/']"))
    admin.check_access()
    admin.open_dialog(admin.control("link", "Return"))
    page.keyboard.type("No contract yet")
    admin.save_dialog("Return it", "The outcome is returned.")
    admin.go("Approve", role="button")
    admin.sees("Nothing waits for approval.")

    admin.go("Reports")
    for report in (
        "Expected rates",
        "Destinations",
        "Attributes",
        "Hindsight",
        "Data quality",
        "Placement",
    ):
        admin.go(report, page.locator(".tabs"))
        page.locator("[data-chart] svg").first.wait_for()
        admin.check_access()
    with page.expect_download() as download:
        admin.activate(admin.control("link", "Workbook"))
    download.value.save_as(folder / "reports.xlsx")
    assert openpyxl.load_workbook(folder / "reports.xlsx").sheetnames[0] == admin.words("Placement")

    figure = page.locator("#placement-rates tbody a").first
    count = int(figure.inner_text())
    with page.expect_navigation():
        admin.activate(figure)
    expect(page.locator("[data-selection] tbody tr")).to_have_count(count)
    admin.check_access()

    admin.go("Reports")
    admin.go("Snapshots")
    admin.type_into(page.locator("[name=name]"), "January return")
    admin.go("Freeze", role="button")
    with page.expect_navigation(url="**snapshot=*"):
        admin.activate(page.get_by_role("link", name="January return", exact=True))
    admin.go("Annual report")
    page.locator("[data-chart] svg").first.wait_for()
    admin.check_access()
    return count


@pytest.mark.parametrize("language", ["en-gb", "zh-hans"])
def test_the_week_with_the_keyboard_alone(served, page, language, tmp_path):
    visitor, before = Visitor(page, served, language), placed(served)
    visitor.sign_in("admin", PASSWORD)
    visitor.check_access()
    invite_a_counsellor(visitor)

    visitor.sign_in("mei", PASSWORD)
    work_down_mondays_list(visitor)
    assert placed(served) == before

    visitor.sign_in("admin", PASSWORD)
    assert review_and_report(visitor, tmp_path) == placed(served) == before + 1

    visitor.sign_in("mei", PASSWORD)
    expect(page.get_by_text("No contract yet")).to_be_visible()
