"""From a sent link to a changed placement rate, and from an import to an exported appraisal."""

import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.actions import THIS_YEAR
from tests.deployment import PASSWORD
from tests.postings.career_site import CareerSite, json_ld
from tests.servers import wait_until
from tests.system.browsing import Visitor


def bring(site, tmp_path, kind, text):
    (file := tmp_path / f"{kind}.csv").write_text(text)
    assert site.ended(site.upload(kind, file)["run"])["state"] == "succeeded"


def collect_postings(admin):
    with CareerSite() as careers:
        careers.pages["/"] = json_ld(
            {"title": "Trainee in commercial law", "description": "<p>Draft contracts.</p>"},
            {"title": "Pastry chef", "description": "Bake cakes."},
        )
        admin.go("Jobs")
        admin.go("Career pages")
        admin.go("Add a career page")
        admin.type_into(admin.page.locator("[name=url]"), careers.url)
        admin.check_access()
        admin.go("Save and collect now", role="button")
        admin.sees(
            "Found: %(found)s. New: %(new)s. No longer there: %(gone)s. %(problem)s",
            found=2,
            new=2,
            gone=0,
            problem="",
        )


def use_own_page(student, link):
    page = student.page
    page.context.clear_cookies(name="sessionid")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(link)
    student.sees("Major: %(text)s", text="Law")
    student.check_access()
    student.activate(page.get_by_role("button", name=student.words("Save", "a job"), exact=True))
    page.get_by_role("status").wait_for()
    student.go("Saved")
    expect(page.locator(".offers a")).to_have_text(["Trainee in commercial law"])

    student.go("Outcome")
    student.choose("Where you stand", student.words("Labour contract"))
    student.type_into(page.locator("[name=employer]"), "Lex")
    student.check_access()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    student.go("Send to the career office", role="button")
    student.sees("Thank you. The career office will check it.")
    page.set_viewport_size({"width": 1280, "height": 720})


@pytest.fixture
def mailing_site(production, mailbox, settings):
    production.environment |= {
        "GRADCAST_EMAIL_URL": f"smtp://127.0.0.1:{settings.EMAIL_PORT}",
        "GRADCAST_EMAIL_FROM": "careers@example.edu",
        "GRADCAST_COLLECTING_NETWORKS": "127.0.0.1",
    }
    production.make_admin()
    production.start_services("worker", "web")
    return production


def test_from_a_sent_link_to_the_placement_rate(mailing_site, mailbox, page, tmp_path):
    def rate():
        return site.api(f"reports/placement/?cohort={THIS_YEAR}")["rate"]

    site, visitor = mailing_site, Visitor(page, mailing_site, "en-gb")
    roster = f"student_id,name,major,cohort,email\nS1,Ann,Law,{THIS_YEAR},ann@example.edu\n"
    bring(site, tmp_path, "graduates", f"{roster}S2,Bo,Art,{THIS_YEAR},")
    visitor.sign_in("admin", PASSWORD)
    collect_postings(visitor)

    visitor.go("Office")
    visitor.go("Surveys")
    visitor.open_dialog(visitor.control("link", "Start a survey"))
    visitor.fill("Name", "Where now?")
    visitor.go("Start", role="button")
    wait_until(
        lambda: mailbox and site.api("recommendations/S1/")["results"], "the mail and the index"
    )
    use_own_page(visitor, re.search(r"http\S+", mailbox[0].get_content())[0])
    assert rate() == 0

    visitor.sign_in("admin", PASSWORD)
    page.goto(f"{site.url}/office/surveys/1/")
    expect(page.locator(".big-number")).to_have_text("50%")
    visitor.check_access()
    visitor.go("Approvals", page.locator("main"))
    visitor.go("Approve", role="button")
    assert rate() == 0.5


def test_from_an_import_to_an_appraisal_and_its_export(embedded, page, tmp_path):
    embedded.make_admin()
    embedded.serve()
    admin, year = Visitor(page, embedded, "zh-hans"), THIS_YEAR - 1
    (file := tmp_path / "合作.csv").write_text(
        "合作企业,年度,实习人数,满意度,投诉,投入经费（万元）,科研经费（万元）,共建课程数\n"
        f"甲公司,{year},50,5,0,20,30,4\n乙公司,{year},25,3,5,10,15,2\n",
        encoding="gbk",
    )
    admin.sign_in("admin", PASSWORD)
    admin.go("Imports")
    page.locator("[name=kind][value=partnerships]").check()
    page.locator("[name=file]").set_input_files(file)
    admin.go("Check the file", role="button")
    admin.go("Apply", role="button")
    page.get_by_role("button", name=admin.words("Undo")).wait_for()

    # These six carry 45.5% of the weight, which is too little for a grade.
    admin.go("Partners")
    admin.sees("Too little is known for a grade.")
    admin.check_access()
    with page.expect_navigation():
        admin.activate(page.get_by_role("link", name="乙公司"))
    admin.open_dialog(admin.control("link", "Enter the values of %(year)s", year=year))
    admin.fill("Mentors from the employer", "5")
    admin.save_dialog("Save", "Saved.")
    expect(page.locator(".big-number").first).to_have_text("50.0")
    admin.sees("The smallest change that reaches grade %(grade)s", grade="B")
    admin.check_access()

    admin.go("Partners")
    with page.expect_download() as download:
        admin.activate(admin.control("link", "Export"))
    download.value.save_as(tmp_path / "appraisal.xlsx")
    _, first, second = openpyxl.load_workbook(tmp_path / "appraisal.xlsx").worksheets[0].values
    assert (first[:5], second[:5]) == (
        (1, "乙公司", None, 50, "C"),
        (None, "甲公司", None, None, None),
    )
