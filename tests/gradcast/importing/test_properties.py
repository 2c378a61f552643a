"""Export then import changes nothing, and import then undo restores everything."""

import csv
import io
from datetime import date

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from gradcast.importing.downloads import export_sheet
from gradcast.sheets.writing import write_csv, write_xlsx
from tests.actions import attempt, bring, command, stored_records, undo

pytestmark = pytest.mark.usefixtures("office")

# Each example rebuilds the database, so shrinking a failure would take minutes.
QUICK = settings(phases=[Phase.generate])

IDS = ["007", "7a", "S-1", "=1+1", "20230001", "甲1"]
AWKWARD = [
    "=SUM(A1)",
    "'=x",
    "+86 1",
    "-",
    "@a",
    "NA",
    'a"b,c;d',
    "a\\tb",
    "<b>王</b>",
    "1.50",
    "a\nb",
]
TEXT = st.sampled_from(AWKWARD) | st.text("ab 王é'=,\"", max_size=6)
DATES = st.dates(date(2024, 1, 1), date(2024, 1, 3)).map(str)


def one_of(*values):
    return st.sampled_from(values)


STUDENT = {
    "name": TEXT,
    "gender": one_of("F", "男"),
    "major": TEXT,
    "cohort": one_of("2026", "2099届"),
    "id_card": one_of("11010120050101123X", "A1234567"),
    "class_cadre": one_of("是", "no"),
    "english_level": one_of("四级", "none", "IELTS 7"),
    "phone": one_of("+86 138 0000 0000", "013800"),
    "standing": one_of("deferred", "在读"),
    "Club": TEXT.map("x{}".format),
    "Hours": one_of("-1.5", "3", "2,5"),
}
COLUMNS = {
    "graduates": STUDENT,
    "summary": STUDENT
    | {
        "professional_grade": one_of("优秀", "fair", "77.5"),
        "competition_ability": one_of("strong", "weak", "2"),
        "status": one_of("Placed", "State-owned", "升学"),
    },
    "grades": {
        "course_code": one_of("001", "C2"),
        "course_name": TEXT,
        "course_type": one_of("专业课", "practical"),
        "course_group": TEXT,
        "term": one_of("2023-1", "Fall 2024"),
        "attempt": one_of("1", "补考", "重修"),
        "teacher": TEXT,
        "credits": one_of("0", "2.5"),
        "score": one_of("0", "88,5", "A-", "缺考", "缓考", "通过", "30 (缺考)", "100"),
    },
    "awards": {
        "competition": one_of("Maths Cup", "=Cup"),
        "competition_type": TEXT,
        "award_level": one_of("国家级一等奖", "Finalist"),
        "points": one_of("0", "2.5"),
        "awarded_on": DATES,
    },
    "outcomes": {
        "destination": one_of("10", "升学", "70", "271"),
        "status": one_of("Large enterprise", "Gap year"),
        "employer": one_of("Acme", "+Plus"),
        "employer_type": one_of("31", "其他企业"),
        "employer_size": one_of("large", "small"),
        "city": TEXT,
        "monthly_salary": one_of("8k", "0", "1234.56"),
        "feedback": TEXT,
        "reported_on": DATES,
    },
}


@st.composite
def files(draw):
    kind = draw(st.sampled_from(list(COLUMNS)))
    cells = [values | st.just("") for values in COLUMNS[kind].values()]
    rows = draw(st.lists(st.tuples(st.sampled_from(IDS), *cells), min_size=1, max_size=5))
    text = io.StringIO()
    csv.writer(text).writerows([["student_id", *COLUMNS[kind]], *rows])
    return kind, text.getvalue().encode()


@pytest.fixture
def start_afresh(reinstall):
    def start():
        reinstall()
        bring("graduates", "\n".join(["student_id", *IDS[:4]]))

    return start


def import_all(some_files):
    return [attempt(*file, accept_new=True, skip_bad_rows=True) for file in some_files]


def export(kind, write):
    file = io.BytesIO()
    write(file, export_sheet(kind, None, None))
    return file.getvalue()


@settings(QUICK, max_examples=15)
@given(st.lists(files(), min_size=2, max_size=5), st.sampled_from([write_csv, write_xlsx]))
def test_export_then_import_changes_nothing(start_afresh, some_files, write):
    start_afresh()
    import_all(some_files)
    before = stored_records()
    for kind in COLUMNS:
        source = bring(kind, export(kind, write))
        assert source.report["tables"] == []
    assert stored_records() == before


@settings(QUICK, max_examples=15)
@given(st.lists(files(), min_size=2, max_size=5))
def test_exports_fill_another_installation_alike(start_afresh, some_files):
    start_afresh()
    import_all(some_files)
    exports = {kind: command("export_records", kind) for kind in ("graduates", "grades", "awards")}
    start_afresh()
    for kind, text in exports.items():
        bring(kind, text.encode(), accept_new=True)
    for kind in ("grades", "awards"):
        assert command("export_records", kind) == exports[kind]


@settings(QUICK, max_examples=15)
@given(st.lists(files(), min_size=2, max_size=5))
def test_import_then_undo_restores_everything(start_afresh, some_files):
    start_afresh()
    history = [(stored_records(), *import_all([file])) for file in some_files]
    for before, source in reversed(history):
        if source.state == "applied":
            assert undo(source)["kept"] == []
        assert stored_records() == before


@settings(QUICK, max_examples=10)
@given(st.lists(files(), min_size=1, max_size=3))
def test_a_file_imported_twice_changes_nothing(start_afresh, some_files):
    start_afresh()
    for file in some_files:
        import_all([file])
        before = stored_records()
        import_all([file])
        assert stored_records() == before
