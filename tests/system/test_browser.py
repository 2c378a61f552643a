import random

from mining.demo.setup import DEMO_PASSWORD
from tests.deployment import PASSWORD


def sign_in(page, site, name, password):
    page.goto(site.url)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def press(page, role, name):
    page.get_by_role(role, name=name, exact=True).first.click()


def synthetic_summary(path):
    dice = random.Random(0)
    lines = ["学号,姓名,专业课成绩,Internships,status"]
    for number in range(400):
        score, internships = dice.randint(50, 99), dice.randint(0, 2)
        placed = dice.random() < 0.1 + 0.5 * (score > 70) + 0.3 * (internships > 0)
        status = "" if number < 40 else "Placed" if placed else "Not Placed"
        lines.append(f"{number:05},学生{number},{score},{internships},{status}")
    path.write_text("\n".join(lines), encoding="gb18030")
    return path


def test_from_an_empty_installation_to_a_students_forecast(site, page, tmp_path):
    sign_in(page, site, "admin", PASSWORD)
    press(page, "link", "Import a file")
    page.locator("[name=kind][value=summary]").check()
    page.get_by_label("File", exact=True).set_input_files(synthetic_summary(tmp_path / "all.csv"))
    page.get_by_label("Keep unknown columns").check()
    press(page, "button", "Check the file")
    press(page, "button", "Apply")

    press(page, "link", "Go to the dashboard")
    press(page, "link", "Choose now")
    page.get_by_role("group", name="Placed", exact=True).get_by_label("Placed", exact=True).check()
    page.get_by_role("group", name="Not Placed").get_by_label("Not placed").check()
    press(page, "button", "Save")

    press(page, "link", "train a model")
    press(page, "button", "Train")
    press(page, "button", "Publish")
    press(page, "link", "See its forecasts")
    page.locator("tbody a").first.click()

    page.locator(".last-lit").wait_for()
    number = page.get_by_text("Student ID").first.inner_text().split()[2]
    forecast = site.api(f"forecasts/{number}/")
    text = " ".join(page.locator("main").inner_text().split())
    assert forecast["risk"] == max(each["risk"] for each in site.every("forecasts/"))
    assert f"{forecast['risk']:.0%} risk of not being placed" in text
    last = forecast["reasons"][-1]
    assert f"{last['matching']} of {last['support']} earlier graduates like this" in text


def read_the_curriculum_and_a_late_warning(page, url):
    page.goto(f"{url}/curriculum/")
    major = page.get_by_role("group", name="Computer Science")
    major.get_by_role("button", name="Analyse").click()
    # The worker comes to this after the demo's model of graduation.
    page.get_by_text("does not show that they cause").wait_for(timeout=120_000)
    page.locator("[data-chart] svg").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.goto(f"{url}/reports/graduation/")
    page.get_by_text("Accuracy with each term known").first.wait_for()
    page.locator("tr", has_text="Computer Science").get_by_role("link").last.click()
    page.locator("tbody a").first.click()
    assert "earlier students like this" in page.locator("#graduation").inner_text()
    assert page.get_by_text("May graduate late").is_visible()
    page.get_by_text("Points needed").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_demo_on_a_phone_with_its_tree_and_studies(never_run, page):
    never_run.serve("--demo")
    page.set_viewport_size({"width": 375, "height": 740})
    sign_in(page, never_run, "admin", DEMO_PASSWORD)
    paths = ["/", "/students/", "/students/1/", "/imports/", "/imports/2/", "/runs/", "/models/"]
    paths += ["/week/", "/approvals/", "/reports/", "/reports/associations/", "/office/caseloads/"]
    for path in [*paths, "/models/1/"]:
        page.goto(never_run.url + path)
        assert page.get_by_text("These records are synthetic").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path

    nodes = page.locator(".tree-node")
    at_first, width = nodes.count(), nodes.first.bounding_box()["width"]
    press(page, "button", "Expand all")
    assert nodes.count() > at_first
    press(page, "button", "Zoom in")
    assert nodes.first.bounding_box()["width"] > width
    nodes.first.click()
    assert nodes.count() == 1

    read_the_curriculum_and_a_late_warning(page, never_run.url)
    page.goto(f"{never_run.url}/api/v1/docs/")
    page.get_by_text("/api/v1/forecasts/").first.wait_for()
    assert not (never_run.home / "gradcast.sqlite3").exists()


def test_comparing_algorithms_a_model_card_and_a_what_if(embedded, page, tmp_path):
    embedded.make_admin()
    embedded.run(
        "import_records", "summary", synthetic_summary(tmp_path / "all.csv"), "--accept-new"
    )
    embedded.run("train", "--publish")
    embedded.serve()
    sign_in(page, embedded, "admin", PASSWORD)
    press(page, "link", "See its card")
    page.locator("[data-chart] svg").wait_for()

    press(page, "link", "Students")
    page.locator("tbody a").first.click()
    chances = []
    for score in ("50", "99"):
        with page.expect_response(f"**/what-if/*={score}*"):
            page.get_by_label("Professional course average").fill(score)
        page.wait_for_load_state("networkidle")
        page.locator("#what-if-result table:not(.htmx-added)").wait_for()
        chances.append(page.locator("#what-if-result tbody b").all_inner_texts())
    assert chances[0] != chances[1]

    press(page, "link", "Models")
    press(page, "button", "Compare all algorithms")
    page.get_by_text("Time against sample size").wait_for(timeout=180_000)
    page.locator("[data-chart] svg").nth(8).wait_for()
    assert page.locator("[data-chart]").last.get_by_text("ensemble").is_visible()
