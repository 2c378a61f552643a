from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import permissions, serializers, viewsets
from rest_framework.routers import SimpleRouter

from gradcast.accounts.access import account_of
from graduates.models import Standing, Student
from graduates.models.students import LONGEST_SEARCH, StudentQuerySet

# Any ID at all, slashes and points included.
STUDENT_ID_IN_PATH = ".+"


class GraduateSerializer(serializers.ModelSerializer):
    student_id = serializers.CharField(source="number")
    major = serializers.CharField(source="major.name", allow_null=True)
    college = serializers.CharField(source="college.name", allow_null=True)
    cohort = serializers.IntegerField(source="cohort_id", allow_null=True)
    id_card = serializers.CharField(source="masked_id_card", help_text="Masked.")
    counsellor = serializers.CharField(source="counsellor.username", allow_null=True)

    class Meta:
        model = Student
        fields = [
            *("student_id", "name", "gender", "major", "college", "cohort", "id_card"),
            *("political_status", "origin", "class_cadre", "english_level", "email", "phone"),
            *("standing", "counsellor"),
        ]


class GraduateFilter(django_filters.FilterSet):
    cohort = django_filters.NumberFilter("cohort__year", min_value=1, max_value=9999)
    major = django_filters.CharFilter("major__name")
    college = django_filters.CharFilter("college__name")
    standing = django_filters.ChoiceFilter(choices=Standing.choices)
    search = django_filters.CharFilter(
        method="find", max_length=LONGEST_SEARCH, help_text="Part of a name or a student ID."
    )

    def find(self, students: StudentQuerySet, name: str, text: str) -> StudentQuerySet:
        return students.search(text)


class GraduateViewSet(viewsets.ReadOnlyModelViewSet):
    """The roster, as far as the account's role reaches."""

    queryset = Student.objects.none()
    permission_classes = [permissions.IsAuthenticated]
    serializer_class = GraduateSerializer
    filterset_class = GraduateFilter
    lookup_field, lookup_url_kwarg, lookup_value_regex = "number", "student_id", STUDENT_ID_IN_PATH
    paged_by = "id"

    def get_queryset(self) -> QuerySet[Student]:
        students = Student.objects.visible_to(account_of(self.request))
        return students.select_related("major", "college", "counsellor").defer("extra")

    def get_object(self) -> Student:
        students: Any = self.filter_queryset(self.get_queryset())
        return get_object_or_404(students.with_number(self.kwargs["student_id"]))


router = SimpleRouter()
router.register("graduates", GraduateViewSet)
urlpatterns = router.urls
