"""What users do, in a line each, inside the test's own process."""

import csv
import io
import textwrap
from contextlib import suppress
from datetime import date, timedelta

import openpyxl
from django.apps import apps
from django.core.management import call_command
from django.test import Client

from employment.models import Destination, Spell
from gradcast.errors import RefusalError
from gradcast.importing import uploads
from gradcast.importing.options import Options
from gradcast.models import AuditEntry
from gradcast.runs.execution import claim_and_execute
from gradcast.runs.models import Run
from graduates.models import Student
from mining.jobs import training_job
from mining.models import TrainedModel

THIS_YEAR = date.today().year


def attempt(kind, content, *, apply=True, **options):
    """Import a file, and return the import whether it was refused or not."""
    if isinstance(content, str):
        content = textwrap.dedent(content).lstrip("\n").encode()
    source = uploads.receive(kind=kind, file_name="file", data=content, options=Options(**options))
    with suppress(RefusalError):
        uploads.run_here(source, uploads.import_job(source, apply=apply))
    assert source.state != "uploaded", source.run.error
    return source


def bring(kind, content, **options):
    source = attempt(kind, content, **options)
    assert source.state in {"applied", "previewed"}, (source.run.error, source.report["problems"])
    return source


def refusal(kind, content, **options):
    """Everything that the refusal of a file says, as one text."""
    before = stored_records()
    source = attempt(kind, content, **options)
    assert source.state == "refused"
    assert stored_records() == before
    problems = [
        " | ".join(str(p[k]) for k in ("row", "column", "value", "remedy"))
        for p in source.report["problems"]
    ]
    return "\n".join([source.run.error, *problems])


def undo(source):
    uploads.run_here(source, uploads.undo_job(source))
    return source.report["undo"]


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def exported(kind, *columns):
    """An export's rows, as tuples of some columns, or values of one."""
    rows = list(csv.DictReader(io.StringIO(command("export_records", kind))))
    if len(columns) == 1:
        return [row[columns[0]] for row in rows]
    return [tuple(row[each] for each in columns) for row in rows] if columns else rows


def stored_records():
    labels = ("graduates", "courses", "employment")
    models = [model for label in labels for model in apps.get_app_config(label).get_models()]
    records = {model: list(model.objects.order_by("pk").values_list()) for model in models}
    # Spells are made anew, with new keys, whenever their student changes.
    spells = Spell.objects.order_by("student", "since").values_list()
    return records | {Spell: [row[1:] for row in spells]}


def finish_runs():
    """Do what a worker would."""
    runs = list(Run.objects.filter(state="queued").order_by("pk"))
    for run in runs:
        claim_and_execute(run.pk)
        run.refresh_from_db()
    return runs


def train(**options):
    run = training_job(**{"publish": True, **options}).run_here()
    return TrainedModel.objects.get(pk=run.result["model"])


def workbook(rows=None, *, merge=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in (sheets or {"Sheet1": rows}).items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    for cells in merge:
        book.worksheets[0].merge_cells(cells)
    return saved(book)


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def downloaded(response):
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def bring_history(extra_header="", extra_cell=lambda number: ""):
    """Synthetic: 120 earlier graduates whose grade mostly decides, and four open students."""
    lines = [f"student_id,name,gender,major,cohort,professional_grade,status{extra_header}"]
    for number in range(120):
        good = number % 2 == 0
        status = "Large enterprise" if good != (number % 20 < 2) else "Not employed"
        major, gender = ["Law", "Art", "Maths"][number % 3], "FM"[status == "Not employed"]
        score = (80 if good else 55) + number // 20
        lines.append(
            f"E{number:03},,{gender},{major},{THIS_YEAR - 1},{score},{status}{extra_cell(number)}"
        )
    for number, score in enumerate([90, 55, 88, 52], 1):
        lines.append(f"N{number},Student {number},F,Law,{THIS_YEAR},{score},{extra_cell(number)}")
    return bring("summary", "\n".join(lines), accept_new=True)


def student(number):
    return Student.objects.get(number=number)


def act(person, number, action, /, **posted):
    """Post one of a student's dialogs. Returns its errors, as one text."""
    response = person.browser.post(f"/students/{student(number).pk}/do/{action}/", posted)
    assert response.status_code in {200, 302}, response.status_code
    return response.context["form"].errors.as_text() if response.status_code == 200 else ""


def talk_to(person, number, days_ago=0, **posted):
    on = date.today() - timedelta(days_ago)
    assert not act(person, number, "contact", **{"channel": "call", "on": on} | posted)


def tell(person, number, code, **posted):
    """Record an outcome by its destination's code."""
    told = f"destination-{Destination.objects.get(code=code).pk}"
    return act(person, number, "outcome", **{"told": told, "reported_on": date.today()} | posted)


def listed(person, path):
    return [row.student.number for row in person.browser.get(path).context["rows"]]


def signs_in(name, password, browser=None):
    posted = {"username": name, "password": password}
    return (browser or Client()).post("/sign-in/", posted).status_code == 302


def logged(action):
    entries = AuditEntry.objects.filter(action=action).order_by("pk")
    return list(entries.values_list("actor", "student_number"))
