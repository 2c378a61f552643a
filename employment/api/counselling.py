from typing import Any

import django_filters
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from employment import counselling, review
from employment.models import (
    Channel,
    Contact,
    Destination,
    EmployerSize,
    EmployerType,
    OutcomeClass,
    Submission,
    SubmissionState,
)
from gradcast.accounts.access import Counsels, IsAdmin, account_of
from gradcast.errors import RefusalError
from gradcast.forms import DayField
from graduates.models import Student
from graduates.models.students import of_visible_students


class StudentIdField(serializers.CharField):
    """A student whom the account reaches, by their ID or a former one."""

    def run_validation(self, data: Any = serializers.empty) -> Any:
        reach = Student.objects.visible_to(account_of(self.context["request"]))
        if student := reach.with_number(super().run_validation(data)).first():
            return student
        raise serializers.ValidationError(gettext("You have no student with this ID."))

    def to_representation(self, student: Any) -> str:
        return str(student.number)


def _past_day() -> serializers.DateField:
    validators = [*DayField.default_validators, review.check_not_in_future]
    return serializers.DateField(default=timezone.localdate, validators=validators)


def _code(model: Any, **options: Any) -> serializers.SlugRelatedField:
    rows = model.objects.all()
    return serializers.SlugRelatedField(
        "code", queryset=rows, required=False, allow_null=True, **options
    )


class ByStudent(django_filters.FilterSet):
    student_id = django_filters.CharFilter(method="find")

    def find(self, rows: QuerySet[Any], name: str, number: str) -> QuerySet[Any]:
        return rows.filter(student__in=Student.objects.with_number(number))


class ContactSerializer(serializers.ModelSerializer):
    student_id = StudentIdField(source="student")
    on = _past_day()

    class Meta:
        model = Contact
        fields = ["id", "student_id", "on", "channel", "note", "author"]
        read_only_fields = ["author"]

    def validate(self, told: dict[str, Any]) -> dict[str, Any]:
        review.in_their_time(told["on"], Student.objects.filter(pk=told["student"].pk))
        return told


class ContactViewSet(mixins.CreateModelMixin, mixins.ListModelMixin, viewsets.GenericViewSet):
    """Contacts with students, the latest logged first."""

    queryset = Contact.objects.none()
    permission_classes = [Counsels]
    serializer_class = ContactSerializer
    filterset_class = ByStudent

    def get_queryset(self) -> QuerySet[Contact]:
        contacts = Contact.objects.select_related("student")
        return of_visible_students(contacts, account_of(self.request))

    def perform_create(self, serializer: Any) -> None:
        told = {"channel": Channel.MEETING, "note": ""} | serializer.validated_data
        students = Student.objects.filter(pk=told.pop("student").pk)
        by = account_of(self.request)
        [serializer.instance] = counselling.log_contact(students=students, by=by, **told)


class SubmissionSerializer(serializers.ModelSerializer):
    student_id = StudentIdField(source="student")
    reported_on = _past_day()
    destination = _code(Destination)
    status = _code(OutcomeClass, source="stated_class")
    employer_type = _code(EmployerType)
    employer_size = _code(EmployerSize)
    monthly_salary = serializers.FloatField(
        min_value=0, required=False, allow_null=True, validators=[review.check_salary]
    )

    class Meta:
        model = Submission
        read_only_fields = [
            *("state", "submitted_by", "submitted_at", "reviewed_by", "reviewed_at", "reason")
        ]
        fields = [
            *("id", "student_id", "reported_on", "destination", "status", "employer"),
            *("employer_type", "employer_size", "industry", "city", "job_title"),
            *("monthly_salary", "feedback", "source", *read_only_fields),
        ]
        validators: list[Any] = []  # A new one replaces the one that waits.

    def validate(self, told: dict[str, Any]) -> dict[str, Any]:
        if bool(told.get("destination")) == bool(told.get("stated_class")):
            raise serializers.ValidationError(gettext("Give a destination or a status."))
        review.in_their_time(told["reported_on"], Student.objects.filter(pk=told["student"].pk))
        review.check_agrees(Submission(**told))
        return told


class SubmissionFilter(ByStudent):
    state = django_filters.ChoiceFilter(choices=SubmissionState.choices)


class ReasonForReturnSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=Submission._meta.get_field("reason").max_length)


class SubmissionViewSet(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet):
    """Outcomes that people entered, and their review. An admin's is approved as it arrives."""

    queryset = Submission.objects.none()
    permission_classes = [Counsels]
    serializer_class = SubmissionSerializer
    filterset_class = SubmissionFilter

    def get_queryset(self) -> QuerySet[Submission]:
        related = ["student", "destination", "stated_class", "employer_type", "employer_size"]
        return review.submissions_for(account_of(self.request)).select_related(*related)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = Submission(**serializer.validated_data)
        review.submit(submission=serializer.instance, by=account_of(self.request))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], permission_classes=[IsAdmin])
    def approve(self, request: Request, pk: str) -> Response:
        """Make it the student's outcome."""
        this = Submission.objects.filter(pk=self.get_object().pk)
        if not review.approve(submissions=this, by=account_of(request)):
            raise RefusalError(gettext("This outcome is no longer waiting for approval."))
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=ReasonForReturnSerializer)
    @action(detail=True, methods=["post"], permission_classes=[IsAdmin], url_path="return")
    def send_back(self, request: Request, pk: str) -> Response:
        """Give it back to the counsellor, with a reason."""
        submission, told = self.get_object(), ReasonForReturnSerializer(data=request.data)
        told.is_valid(raise_exception=True)
        review.send_back(submission=submission, by=account_of(request), **told.validated_data)
        return Response(self.get_serializer(self.get_object()).data)
