import pytest

from courses.models import Grade
from gradcast.errors import RefusalError
from graduates.models import Major, Student
from tests.actions import bring, exported, stored_records, undo

pytestmark = pytest.mark.usefixtures("office")


def test_undo_keeps_a_later_edit_and_restores_the_rest():
    bring("graduates", "student_id,name,phone,Club\n1,Ann,111,chess\n2,Bo,222,go", accept_new=True)
    second = bring("graduates", "student_id,name,phone,Club\n1,Anne,999,art\n2,Bob,888,art")
    Student.objects.filter(number="1").update(phone="555", extra={"Club": "film"})
    report = undo(second)
    assert exported("graduates", "name", "phone", "Club") == [
        ("Ann", "555", "film"),
        ("Bo", "222", "go"),
    ]
    assert report["kept"] == ["Student Ann (1): edited since, and that edit is kept."]


def test_undo_keeps_new_records_that_were_edited_or_built_on():
    roster = bring("graduates", "student_id,major\n1,Law\n2,Art\n3,Maths")
    Student.objects.filter(number="1").update(name="Ann")
    bring("grades", "student_id,course_code,score\n2,C1,80")
    report = undo(roster)
    assert exported("graduates", "student_id", "major") == [("1", "Law"), ("2", "Art")]
    assert "Student 2: other records rely on it, so it is kept." in report["kept"]
    assert Grade.objects.count() == 1
    assert not Major.objects.filter(name="Maths").exists()


def test_undo_does_not_point_at_what_was_deleted_since():
    bring("graduates", "student_id,major\n1,Law")
    second = bring("graduates", "student_id,major\n1,Art")
    Major.objects.filter(name="Law").delete()
    assert undo(second)["kept_count"] == 2
    assert exported("graduates", "major") == ["Art"]


def test_undo_passes_over_records_deleted_since():
    bring("graduates", "student_id,name\n1,Ann")
    second = bring("graduates", "student_id,name\n1,Anne\n2,Bo")
    Student.objects.all().delete()
    assert undo(second) == {"removed": 0, "restored": 0, "kept_count": 0, "kept": []}


def test_undo_removes_new_attributes_and_classes_and_happens_once():
    before = stored_records()
    source = bring("summary", "student_id,Club,status,basic_grade\n1,go,Placed,90", accept_new=True)
    undo(source)
    assert stored_records() == before
    with pytest.raises(RefusalError, match="applied"):
        undo(source)


def test_a_file_written_in_several_parts_is_counted_and_undone_as_one(monkeypatch):
    monkeypatch.setattr("gradcast.importing.writer._ROWS_AT_ONCE", 2)
    bring("graduates", "student_id\n1\n2")
    bring("grades", "student_id,course_code,score\n1,C,50\n2,A,50")
    before = stored_records()
    rows = [f"{student},{course},70" for course in "ABC" for student in "21"]
    source = bring("grades", "\n".join(["student_id,course_code,score", *rows]))
    assert source.report["tables"][-1] == {"what": "grades", "new": 4, "changed": 2}
    assert exported("grades", "score") == ["70"] * 6
    undo(source)
    assert stored_records() == before
