import io

import openpyxl
import pytest

from gradcast.errors import RefusalError
from gradcast.importing import uploads
from gradcast.importing.downloads import bad_rows_sheet
from gradcast.models import ImportFile
from gradcast.sheets.writing import write_xlsx
from graduates.changes import students_changed
from tests.actions import attempt, bring, exported, refusal, saved, stored_records

pytestmark = pytest.mark.usefixtures("office")

ROSTER = "student_id,name,major,cohort\n001,Ann,Law,2027\n002,Bo,Art,2027\n003,Cy,Art,2027\n"
FAULTY = "student_id,gender,cohort\n1,F,2027\n2,maybe,soon\n,M,2027\n"


@pytest.mark.parametrize(
    "header",
    [
        "Student ID,Full Name,MAJOR",
        "学号,姓名,专业",
        "XH,XM,ZYMC",
        "Stu_id,Stu_name,Stu_major",
        "*学号（必填）,姓 名,1. 专业：",
        "学号/Student ID,Name (required),major_name",
    ],
)
def test_headers_in_any_spelling(header):
    bring("graduates", f"{header}\n001,Ann,Law\n")
    assert exported("graduates", "student_id", "name", "major") == [("001", "Ann", "Law")]


def test_the_papers_row_number_does_not_pass_for_the_student_id():
    bring("graduates", "id,Stu_id\n1,S9\n")
    assert exported("graduates", "student_id") == ["S9"]


def test_two_columns_for_one_field_must_agree_or_be_chosen():
    assert "Both “name” and “name (column C)”" in refusal(
        "graduates", "student_id,name,name\n1,A,B"
    )
    bring("graduates", "student_id,name,name\n1,A,B", mapping={"name (column C)": "name"})
    assert exported("graduates", "name") == ["B"]


def test_a_missing_column_is_named():
    assert "no column for student_id" in refusal("graduates", "name,major\nAnn,Law\n")


def test_unknown_columns_are_listed_and_left_out():
    source = bring("graduates", "student_id,Shoe size\n1,42\n")
    assert source.report["columns"][1]["field"] == "ignore"
    assert "Shoe size" not in exported("graduates")[0]


def test_a_mapping_is_remembered_for_its_layout():
    bring("graduates", "Kennung,Wer\n1,Ann\n", mapping={"kennung": "student_id", "Wer": "name"})
    bring("graduates", "Title\nWER,Kennung\nBo,2\n")
    assert exported("graduates", "student_id", "name") == [("1", "Ann"), ("2", "Bo")]
    assert "no column for student_id" in refusal("graduates", "Kennung,Other\n3,x\n")


def test_a_mapping_that_cannot_hold_is_explained():
    assert "no column “Nope”" in refusal("graduates", ROSTER, mapping={"Nope": "name"})
    assert "no field “shoe”" in refusal("graduates", ROSTER, mapping={"name": "shoe"})


def test_every_error_is_reported_at_once_and_nothing_is_written():
    said = refusal("graduates", FAULTY).splitlines()
    assert said[1].startswith("3 | gender | maybe | This is not understood. Write one of: female")
    assert said[2].startswith("3 | cohort | soon | Write the year")
    assert said[3] == "4 | student_id |  | This cell must be filled."


def test_bad_rows_can_be_skipped():
    source = bring("graduates", FAULTY, skip_bad_rows=True)
    assert source.counts == {"new": 1, "changed": 0, "unchanged": 0, "bad": 2}
    assert exported("graduates", "student_id") == ["1"]


def test_the_sheet_of_bad_rows_imports_once_corrected():
    file = io.BytesIO()
    write_xlsx(file, bad_rows_sheet(attempt("graduates", FAULTY), None))
    book = openpyxl.load_workbook(file)
    assert book.active["D2"].value.startswith("Row 3. gender:")
    book.active["B2"], book.active["C2"], book.active["A3"] = "F", 2026, "3"
    bring("graduates", saved(book), accept_new=True)
    assert exported("graduates", "student_id", "cohort") == [("2", "2026"), ("3", "2027")]
    assert list(exported("graduates")[0])[-1] == "counsellor"


def test_a_row_shifted_by_an_unquoted_comma_is_bad():
    assert "more cells than the header" in refusal("graduates", "student_id,name\n1,Lee, Ann\n")


def test_one_key_with_different_values_is_an_error_and_an_exact_repeat_is_not():
    said = refusal("graduates", "student_id,name\n1,Ann\n2,Bo\n1,Anne\n")
    assert said.count("Rows 2, 4: the same student") == 2
    assert bring("graduates", "student_id,name\n1,Ann\n1,Ann\n").counts["new"] == 1


def test_a_preview_shows_old_beside_new_and_writes_nothing():
    bring("graduates", ROSTER)
    before = stored_records()
    changed = "student_id,name,major,cohort\n001,Ann,Maths,2027\n002,,Art,\n004,Di,Law,2027\n"
    source = bring("graduates", changed, apply=False)
    assert stored_records() == before
    assert source.counts == {"new": 1, "changed": 1, "unchanged": 1, "bad": 0}
    assert source.report["changes"] == [
        {"record": "001", "field": "major", "old": "Law", "new": "Maths"}
    ]
    assert source.report["absent"] == ["Cy (003)"]

    counts = source.counts
    uploads.run_here(source, uploads.import_job(source, apply=True))
    assert source.counts == counts
    assert exported("graduates", "name", "major")[:2] == [("Ann", "Maths"), ("Bo", "Art")]
    with pytest.raises(RefusalError, match="already been applied"):
        uploads.import_job(source, apply=True)


def test_a_second_import_changes_nothing():
    bring("graduates", ROSTER)
    before = stored_records()
    assert bring("graduates", ROSTER).counts["unchanged"] == 3
    assert stored_records() == before


def test_an_unclear_date_order_is_asked_even_when_bad_rows_may_be_skipped():
    bring("graduates", ROSTER)
    file = "student_id,destination,reported_on\n001,80,03/11/2026\n"
    assert "--date-order" in refusal("outcomes", file, skip_bad_rows=True)
    bring("outcomes", file, date_order="dmy")
    assert exported("outcomes", "reported_on") == ["2026-11-03"]


@pytest.mark.parametrize(
    ("kind", "header"),
    [
        ("graduates", "student_id"),
        ("summary", "student_id,status,basic_grade"),
        ("grades", "student_id,course_name,score"),
        ("awards", "name,competition"),
        ("outcomes", "student_id,destination"),
    ],
)
def test_a_header_alone_imports_nothing(kind, header):
    assert not any(bring(kind, header).counts.values())


def test_one_signal_for_a_whole_write():
    heard = []

    def listen(students, **_):
        heard.append(len(students))

    students_changed.connect(listen)
    bring("graduates", ROSTER)
    bring("graduates", ROSTER)
    students_changed.disconnect(listen)
    assert heard == [3]


def test_a_crash_after_writing_leaves_nothing():
    def crash(**_):
        raise ZeroDivisionError

    before = stored_records()
    students_changed.connect(crash)
    with pytest.raises(AssertionError, match="Something unexpected"):
        attempt("graduates", ROSTER)
    students_changed.disconnect(crash)
    assert stored_records() == before


def test_the_upload_is_stored_encrypted():
    bring("graduates", ROSTER)
    assert b"Ann" not in bytes(ImportFile.objects.get().content)


def test_a_process_with_another_key_stores_nothing(settings):
    bring("graduates", ROSTER)
    settings.ENCRYPTION_KEY = "another"
    with pytest.raises(RefusalError, match="GRADCAST_ENCRYPTION_KEY"):
        attempt("graduates", ROSTER)


def test_more_students_than_a_query_has_parameters():
    file = "student_id\n" + "\n".join(f"S{number}" for number in range(33_000))
    bring("graduates", file)
    assert bring("graduates", file).counts["unchanged"] == 33_000


def test_a_changed_number_is_shown_with_all_its_digits(office):
    bring("graduates", "student_id\n1")
    row = "student_id,employer,reported_on,monthly_salary\n1,Acme,2024-07-01,"
    bring("outcomes", f"{row}10416.67")
    [change] = bring("outcomes", f"{row}1000000").report["changes"]
    assert (change["old"], change["new"]) == ("10416.67", "1000000")
