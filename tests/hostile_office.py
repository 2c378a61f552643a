"""An office in which every text that a user can set is a formula, markup and control characters."""

import csv
import io
from datetime import date
from html import escape
from itertools import count
from urllib.parse import urlencode

from bs4 import BeautifulSoup
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from employment.models import Destination, Judgement, OutcomeClass
from gradcast.importing import uploads
from gradcast.importing.options import Options
from graduates.models import Student
from mining.curriculum.findings import analysing_job
from mining.digest import due_digests
from mining.jobs import comparison_job
from partnerships.demo import synthetic_appraisals
from partnerships.models import Partnership
from postings.models import CareerPage
from tests.actions import THIS_YEAR, attempt, finish_runs, train, workbook
from tests.partnerships.conftest import save_scheme_as_shown
from tests.postings.career_site import json_ld
from tests.routes import routes

# Each way of escaping changes it. The shortest field has room for this much and a number.
MARK = "=1\"'><x-y>"
CONTROLS = "\x1b\x07\u202e\uffff"
_numbers = count()


def hostile(key="", longest=200):
    return f"{MARK}{key}{CONTROLS}</script>&amp;%(a)s{{a|b}}\\\r\nBcc: x"[:longest]


def upload(person, kind, rows, **options):
    file = io.StringIO()
    csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    source = uploads.receive(
        kind=kind, file_name=hostile(), data=file.getvalue().encode(), options=Options(**options)
    )
    uploads.start(source, uploads.import_job(source, apply=True), person.account)
    finish_runs()
    source.refresh_from_db()
    assert source.state == "applied", (source.run.error, source.report["problems"][:3])


def submit(browser, path, **chosen):
    """Send a page's form as a browser would, with hostile text in every box that is not chosen."""
    page = BeautifulSoup(browser.get(path).text, "html.parser")
    boxes = "textarea, input[type=text]"
    form = next(each for each in page.select("form[method=post]") if each.select(boxes))
    posted = {}
    for field in form.select("input[name], select[name], textarea[name]"):
        name = field["name"]
        if field.name == "select":
            options = field.select("[selected]") or field.select("option")[:1]
            posted[name] = [each["value"] for each in options]
        elif field.css.match(boxes) and not field.css.match(
            ".vDateField, .vForeignKeyRawIdAdminField"
        ):
            posted[name] = hostile(next(_numbers), int(field.get("maxlength", 200)))
        elif field.get("type") not in {"checkbox", "radio", "file"} or field.has_attr("checked"):
            posted.setdefault(name, []).append(field.get("value", "on" * field.has_attr("checked")))
    answer = browser.post(form.get("action") or path, posted | chosen)
    assert answer.status_code == 302, (path, answer.context["form"].errors)


def bring_records(person):
    """Synthetic: 60 graduates whose outcome follows an extra attribute, and four open students."""

    def texts(number, *columns):
        return {each: hostile(f"{each[:3]}{number % 2}", 55) for each in columns}

    def rows(kind, numbers, row):
        made = [{"student_id": hostile(n, 40)} | row(n) for n in numbers]
        upload(person, kind, made, accept_new=True)

    everyone, earlier = range(64), range(4, 64)
    rows(
        "graduates",
        everyone,
        lambda n: (
            texts(n // 2, "name", "major", "college", "political_status", "origin", "phone")
            | {
                "cohort": THIS_YEAR - (n > 3),
                "counsellor": "owner",
                "email": f"=1+'{n}@example.edu",
            }
            | {hostile("own"): hostile(n % 2 if n % 9 else 1 - n % 2)}
        ),
    )
    rows(
        "grades",
        everyone,
        lambda n: (
            texts(0, "course_code", "course_name", "course_group", "term", "teacher")
            | {"score": 60 + n % 2 * 25 + n % 13 - 25 * (n % 14 == 1), "credits": 2}
        ),
    )
    rows("awards", range(12), lambda n: texts(n, "competition", "competition_type", "award_level"))
    rows(
        "outcomes",
        earlier,
        lambda n: (
            texts(n, "status", "employer", "industry", "city", "job_title", "feedback")
            | {"monthly_salary": 3_000 + n % 2 * 9_000}
        ),
    )
    posting = texts(
        0, "title", "employer", "description", "category", "city", "salary", "education"
    )
    upload(person, "postings", [posting | {"url": "https://careers.example.com/?\"'><x-y>"}])
    appraisals = synthetic_appraisals(12, THIS_YEAR, seed=0, years=2).fillna(0)
    appraisals["employer"] = [hostile(n // 2) for n in appraisals.index]
    appraisals[hostile("own")] = appraisals.index
    upload(person, "partnerships", appraisals.to_dict("records"), accept_new=True)
    bad = [
        {"student_id": hostile(0, 40), "competition": hostile(), "points": each, MARK: ""}
        for each in (1, hostile())
    ]
    upload(person, "awards", bad, skip_bad_rows=True, mapping={MARK: "award_level"})
    sheets = {f"{MARK}{n}": [["student_id"], [1]] for n in range(2)}
    attempt("graduates", workbook(**sheets))


def edit_rules(browser):
    for model in admin.site._registry:
        row = model.objects.order_by("pk").first()
        page = f"admin:{model._meta.app_label}_{model._meta.model_name}_change"
        if row and model.__name__ not in {"Outcome", "Posting", "Student"}:
            path = reverse(page, args=[row.pk])
            if "vTextField" in browser.get(path).text:
                submit(browser, path)


def make_hostile(cast, career_site):
    """Returns the student who has something of everything."""
    boss, owner, today = cast.admin.browser, cast.owner.browser, date.today()
    bring_records(cast.admin)
    for position, each in enumerate(OutcomeClass.objects.filter(placed=None).order_by("name")):
        OutcomeClass.objects.filter(pk=each.pk).update(placed=bool(position))
    edit_rules(boss)
    train(algorithm="id3")
    comparison_job(algorithms=["id3"]).run_here()
    analysing_job(None).run_here()

    student, other = Student.objects.order_by("pk")[:2]

    submit(
        boss,
        reverse("admin:graduates_student_change", args=[student.pk]),
        english_level="",
        id_card="",
    )

    def send(browser, name, whose=student, **chosen):
        submit(browser, dict(routes(whose))[name], **chosen)

    told = f"destination-{Destination.objects.filter(outcome_class__isnull=False).first().pk}"
    send(owner, "act contact", next_step_on=today)
    send(owner, "act disagree", judgement=Judgement.values[0])
    send(boss, "act change-id", number=hostile("new", 40))
    for each in (student, other):
        send(owner, "act outcome", each, told=told)
    send(boss, "return-submission")
    send(boss, "snapshots", as_of=today, cohort=THIS_YEAR - 1)
    submit(boss, f"/lists/students/save/?{urlencode({'q': MARK})}")
    send(boss, "new-posting", url="")
    send(boss, "edit-partnership")
    Partnership.objects.first().participants.create(student=student)
    renamed = {f"form-{n}-{field}": hostile(n, 30) for n in range(15) for field in ("name", "unit")}
    save_scheme_as_shown(cast.admin, reverse("edit-scheme"), **renamed)
    train(study="partnerships", publish=False)
    send(boss, "new-survey")
    send(Client(), "own-wishes")
    send(boss, "account", username="@1+1", email="=1+'@example.edu", wants_digest="on")
    career_site.pages["/?%22'%3E%3Cx-y%3E"] = json_ld({"title": escape(hostile())})
    selectors = {
        each.name: "a[title='\"><x-y>']"
        for each in CareerPage._meta.fields
        if each.name.endswith("selector")
    }
    send(boss, "new-career-page", url=f"{career_site.url}/?\"'><x-y>", **selectors)
    table = io.StringIO()
    csv.writer(table).writerows(
        [[hostile("a"), "b"], *([hostile(n % 2), hostile(n % 2 * (n > 8))] for n in range(40))]
    )
    file = SimpleUploadedFile(f"{MARK}.csv", table.getvalue().encode())
    send(boss, "mine", file=file, target="b", sheet="", leave_out="", allow_suspect="")
    finish_runs()

    paths = dict(routes(student))
    Client().get(paths["own-jobs"], {"q": hostile()})
    owner.post(paths["send-job"])
    owner.post(paths["student-link"], {"do": "mail"})
    Client().post(paths["forgotten-password"], {"email": "=1+'@example.edu"})
    for job in due_digests(today):
        job.run_here()
    student.refresh_from_db()
    return student
