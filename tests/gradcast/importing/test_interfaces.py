"""Importing and exporting from the browser, the API and the shell."""

import io

import openpyxl
import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from gradcast.models import AuditEntry, Import
from tests.actions import bring, command, downloaded, exported, finish_runs, saved

ROSTER = "student_id,Wer\n001,=Ann()\n002,王伟\n"


def file(text=ROSTER):
    return SimpleUploadedFile("roster.csv", text.encode())


def test_browser_preview_remap_apply_and_undo(cast):
    browser = cast.admin.browser
    page = browser.post("/imports/", {"kind": "graduates", "file": file()}).url
    assert "Waiting for a worker" in browser.get(page).text
    finish_runs()
    assert "Columns left out: Wer" in browser.get(page).text

    # Pressing Apply with another mapping previews that mapping first.
    for state in ("previewed", "applied"):
        browser.post(f"{page}decide/", {"column_0": "student_id", "column_1": "name", "apply": ""})
        finish_runs()
        assert Import.objects.get().state == state
    assert exported("graduates", "name") == ["'=Ann()", "王伟"]

    browser.post(f"{page}undo/")
    finish_runs()
    assert "2 records removed" in browser.get(page).text
    assert exported("graduates") == []


def test_browser_offers_bad_rows_and_logs_the_download(cast):
    browser = cast.admin.browser
    page = browser.post("/imports/", {"kind": "graduates", "file": file("XH,XB\n1,<i>")}).url
    finish_runs()
    text = browser.get(page).text
    assert "&lt;i&gt;" in text
    assert "--skip-bad-rows" not in text
    assert downloaded(browser.get(f"{page}bad-rows/")).startswith(b"PK")
    assert downloaded(browser.get(f"{page}file/")) == b"XH,XB\n1,<i>"
    assert AuditEntry.objects.filter(actor="admin", action__startswith="Downloaded").count() == 2


def test_api_preview_apply_and_undo(cast):
    api = cast.admin.api
    posted = {"kind": "graduates", "file": file(), "dry_run": True, "mapping": '{"Wer": "name"}'}
    response = api.post("/api/v1/imports/", posted)
    address = response["Location"]
    assert response.status_code == 202
    assert api.post(f"{address}apply/").status_code == 409
    finish_runs()
    assert api.get(address).json()["counts"]["new"] == 2
    assert exported("graduates") == []

    for action, names in (("apply", ["'=Ann()", "王伟"]), ("undo", [])):
        assert api.post(f"{address}{action}/").status_code == 202
        finish_runs()
        assert exported("graduates", "name") == names
        assert api.post(f"{address}{action}/").json()["error"]["code"] == "refused"


def test_api_reports_a_refused_file(cast):
    response = cast.admin.api.post("/api/v1/imports/", {"kind": "grades", "file": file()})
    finish_runs()
    source = cast.admin.api.get(response["Location"]).json()
    assert (source["state"], source["run"]["state"]) == ("refused", "failed")
    assert "course_code" in source["report"]["faults"][0]


def test_downloads_are_safe_in_a_spreadsheet(cast):
    bring("graduates", ROSTER, mapping={"Wer": "name"})
    for client, address in ((cast.admin.browser, "/"), (cast.admin.api, "/api/v1/")):
        content = downloaded(client.get(f"{address}exports/graduates/"))
        number, name = openpyxl.load_workbook(io.BytesIO(content)).active[2][:2]
        assert [(c.value, c.data_type) for c in (number, name)] == [("001", "s"), ("=Ann()", "s")]
        text = downloaded(client.get(f"{address}exports/graduates/?file_type=csv")).decode()
        assert text.startswith("\ufeffstudent_id")
        assert "001,'=Ann()" in text


@pytest.mark.parametrize("kind", settings.IMPORTERS)
def test_each_template_can_be_filled_in_and_imported(cast, kind):
    bring("graduates", "student_id\n001")
    content = downloaded(cast.admin.browser.get(f"/imports/templates/{kind}/"))
    book = openpyxl.load_workbook(io.BytesIO(content))
    sheet = book.worksheets[0]
    values = {"student_id": "001", "course_code": "C1", "competition": "Cup", "destination": "80"}
    values |= {"name": "Ann", "title": "Clerk", "employer": "Acme", "year": "2020"}
    sheet.append([values.get(cell.value) for cell in sheet[1]])
    counts = bring(kind, saved(book)).counts
    assert counts["new"] + counts["changed"] == 1
    assert sheet.column_dimensions["A"].number_format == "@"
    assert book["Guide"].max_row == sheet.max_column + 1


def test_commands(office, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text(ROSTER, encoding="utf-8")
    assert "nothing written: 2 new" in command("import_records", "graduates", roster, "--dry-run")
    assert exported("graduates") == []
    command("import_records", "graduates", roster, "--map", "Wer=name")
    command("export_records", "graduates", "--output", tmp_path / "out.xlsx")
    assert "2 unchanged" in command("import_records", "graduates", tmp_path / "out.xlsx")
    command("undo_import")
    assert "2 records removed" in command("undo_import")
    with pytest.raises(CommandError, match="Cannot read"):
        command("import_records", "graduates", tmp_path / "absent.csv")
