import pytest
from django.contrib import admin
from django.urls import reverse

from courses.models import Grade
from graduates.models import ExtraAttribute, Student
from tests.actions import bring, command, exported


@pytest.fixture
def student(cast):
    bring("graduates", "student_id,name,Hours\n1,Ann,3\n2,Bo,4", accept_new=True)
    bring("grades", "student_id,course_code,course_type,score\n1,C1,basic,90")
    return Student.objects.get(number="1")


def test_every_admin_page_opens(cast):
    command("make_demo", "--students", 40)
    bring("summary", "student_id,Club\nX1,go", accept_new=True)
    for model, model_admin in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        pages = [reverse(f"{name}_changelist") + "?q=a" * bool(model_admin.search_fields)]
        pages += [reverse(f"{name}_change", args=[row.pk]) for row in model.objects.all()[:1]]
        for page in pages:
            assert cast.admin.browser.get(page).status_code == 200, page
        assert cast.admin.browser.get(reverse(f"{name}_add")).status_code in {200, 403}


def test_a_student_is_edited_with_extra_attributes_and_id_number(cast, student):
    hours = f"extra_{ExtraAttribute.objects.get().pk}"
    posted = {"number": "1", "standing": "enrolled", "english_level": "六级", hours: "7.5"}
    posted["new_id_card"] = "123456789012"
    cast.admin.browser.post(f"/admin/graduates/student/{student.pk}/change/", posted)
    assert exported("graduates", "Hours", "english_level", "id_card")[0] == (
        *("7.5", "CET-6", "********9012"),
    )
    stored = Student.objects.get(pk=student.pk).id_card
    for same in "********9012", "1234 5678 9012":
        posted["new_id_card"] = same
        page = f"/admin/graduates/student/{student.pk}/change/"
        assert cast.admin.browser.post(page, posted).status_code == 302
        assert Student.objects.get(pk=student.pk).id_card == stored


def test_moving_or_deleting_a_grade_refreshes_the_students_concerned(cast, student):
    grade, other = Grade.objects.get(), Student.objects.get(number="2")
    page = f"/admin/courses/grade/{grade.pk}/"
    posted = {"student": other.pk, "course": grade.course_id, "attempt": "1", "score": 75}
    cast.admin.browser.post(f"{page}change/", posted)
    assert exported("summary", "basic_grade") == ["", "good"]
    cast.admin.browser.post(f"{page}delete/", {"post": "yes"})
    assert exported("summary", "basic_grade") == ["", ""]


def test_changed_bands_reach_everyone(cast, student):
    posted = {"attempt_rule": "best", "pass_mark": 60, "good_from": 70, "excellent_from": 95}
    posted |= {"moderate_from": 1, "strong_from": 4, "usual_years": 4, "grace_months": 4}
    cast.admin.browser.post("/admin/employment/summaryrules/1/change/", posted)
    assert exported("summary", "basic_grade")[0] == "good"


def test_deleting_an_attribute_erases_its_values(cast, student):
    page = f"/admin/graduates/extraattribute/{ExtraAttribute.objects.get().pk}/delete/"
    cast.admin.browser.post(page, {"post": "yes"})
    assert [each.extra for each in Student.objects.all()] == [{}, {}]


def test_a_student_can_be_deleted_with_all_their_records(cast, student):
    cast.admin.browser.post(f"/admin/graduates/student/{student.pk}/delete/", {"post": "yes"})
    assert (exported("graduates", "student_id"), exported("grades")) == (["2"], [])
