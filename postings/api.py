from functools import cached_property
from typing import Any

import django_filters
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from drf_spectacular.utils import (
    OpenApiParameter,
    extend_schema,
    extend_schema_field,
    inline_serializer,
)
from rest_framework import mixins, permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from employment.api.counselling import StudentIdField
from gradcast.accounts.access import Counsels, account_of
from gradcast.errors import RefusalError
from gradcast.forms import DayField
from gradcast.pages import site_url
from graduates.api import STUDENT_ID_IN_PATH
from graduates.cohort_choice import CohortForm, in_cohort
from graduates.models import Student
from postings import recommending
from postings.editing import save_posting, set_closed
from postings.extraction.demands import DEGREES
from postings.facts import Facts, Keywords, keywords
from postings.fitting import students_who_fit
from postings.models import Posting
from postings.models.students import LONGEST_SEARCH
from postings.sending import send_job


class FactsSerializer(serializers.Serializer):
    """What the posting states, or else what its text says."""

    skills = serializers.ListField(child=serializers.CharField())
    city = serializers.CharField(allow_blank=True)
    salary_from = serializers.FloatField(allow_null=True, help_text="A month.")
    salary_to = serializers.FloatField(allow_null=True, help_text="A month.")
    degree = serializers.ChoiceField(DEGREES, allow_blank=True)


class PostingSerializer(serializers.ModelSerializer):
    employer = serializers.CharField(
        max_length=200, required=False, allow_blank=True, allow_null=True
    )
    closes_on = serializers.DateField(
        required=False, allow_null=True, validators=DayField.default_validators
    )
    # Without null, a form that leaves it out would say false.
    is_open = serializers.BooleanField(required=False, allow_null=True)
    extracted = serializers.SerializerMethodField()

    class Meta:
        model = Posting
        fields = [
            *("id", "title", "employer", "description", "category", "city", "salary"),
            *("education", "url", "closes_on", "added_on", "is_open", "extracted"),
        ]
        validators: list[Any] = []  # Identical postings merge.

    @cached_property
    def _known(self) -> Keywords:
        return keywords()

    @cached_property
    def _facts(self) -> FactsSerializer:
        return FactsSerializer()

    @extend_schema_field(FactsSerializer)
    def get_extracted(self, posting: Posting) -> dict[str, Any]:
        return self._facts.to_representation(Facts(posting, self._known))


class OfferSerializer(serializers.Serializer):
    posting = PostingSerializer()
    reasons = serializers.ListField(child=serializers.CharField())
    words = serializers.ListField(child=serializers.CharField(), help_text="Words that match.")


class FitSerializer(serializers.Serializer):
    student_id = serializers.CharField(source="student.number")
    name = serializers.CharField(source="student.name", allow_blank=True)
    reasons = serializers.ListField(child=serializers.CharField())
    sent_at = serializers.DateTimeField(source="mark.sent_at", allow_null=True)


class TopSerializer(serializers.Serializer):
    top = serializers.IntegerField(default=20, min_value=1, max_value=100)


class SearchSerializer(TopSerializer):
    q = serializers.CharField(max_length=LONGEST_SEARCH)


class AmongSerializer(TopSerializer):
    cohort = serializers.RegexField(
        r"^(\d{4}|all|none)$", required=False, help_text="Default: the graduating one."
    )


class SendingSerializer(serializers.Serializer):
    student_id = StudentIdField(write_only=True)
    emailed = serializers.BooleanField(read_only=True)


def _ranked_list(item: type[serializers.Serializer]) -> Any:
    fields = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(item.__name__.replace("Serializer", "List"), fields)


_OFFERS, _FITS = _ranked_list(OfferSerializer), _ranked_list(FitSerializer)


def _asked(kind: type[serializers.Serializer], request: Request) -> dict[str, Any]:
    query = kind(data=request.query_params)
    query.is_valid(raise_exception=True)
    return dict(query.validated_data)


def _answer(kind: type[serializers.Serializer], rows: list[Any]) -> Response:
    return Response({"results": kind(rows, many=True).data, "next": None})


class PostingFilter(django_filters.FilterSet):
    is_open = django_filters.BooleanFilter()
    employer = django_filters.CharFilter("employer__name")
    category = django_filters.CharFilter()


class PostingViewSet(
    mixins.CreateModelMixin, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet
):
    """Job postings, the latest first. Adding one that is already there gives that one."""

    queryset = Posting.objects.none()
    serializer_class = PostingSerializer
    filterset_class = PostingFilter
    lookup_value_regex = "[0-9]{1,18}"

    def get_permissions(self) -> list[Any]:
        is_reading = self.action in {"list", "retrieve", "search"}
        return [permissions.IsAuthenticated() if is_reading else Counsels()]

    def get_queryset(self) -> QuerySet[Posting]:
        return Posting.objects.to_show()

    @transaction.atomic
    def perform_create(self, serializer: Any) -> None:
        posting, by = serializer.instance or Posting(), account_of(self.request)
        told = dict(serializer.validated_data)
        is_open = told.pop("is_open", None)
        if told:
            employer = told.pop("employer", posting.employer)
            for name, value in told.items():
                setattr(posting, name, value)
            posting = save_posting(posting=posting, employer=str(employer or ""), by=by)
        if is_open is not None:
            set_closed(posting=posting, closed=not is_open, by=by)
        serializer.instance = self.get_queryset().get(pk=posting.pk)

    perform_update = perform_create

    @extend_schema(parameters=[SearchSerializer], responses=_OFFERS)
    @action(detail=False, filter_backends=[], pagination_class=None)
    def search(self, request: Request) -> Response:
        """Open postings, the best match first."""
        asked = _asked(SearchSerializer, request)
        return _answer(OfferSerializer, recommending.search(asked["q"], asked["top"]))

    @extend_schema(parameters=[AmongSerializer], responses=_FITS)
    @action(detail=True, filter_backends=[], pagination_class=None)
    def students(self, request: Request, pk: str) -> Response:
        """The unplaced students who fit it, the best first."""
        asked, form = _asked(AmongSerializer, request), CohortForm(request.GET, account_of(request))
        among = form.reach.filter(in_cohort(str(asked.get("cohort", form.data["cohort"]))))
        fits = students_who_fit(self.get_object(), among, asked["top"])
        if fits is None:
            raise RefusalError(gettext("This posting has closed, or is not indexed yet."))
        return _answer(FitSerializer, fits)

    @action(detail=True, methods=["post"], serializer_class=SendingSerializer)
    def send(self, request: Request, pk: str) -> Response:
        """Send it to a student, and log that as a contact."""
        posting, told = self.get_object(), self.get_serializer(data=request.data)
        told.is_valid(raise_exception=True)
        student, by = told.validated_data["student_id"], account_of(request)
        emailed = send_job(student=student, posting=posting, by=by, site_url=site_url(request))
        return Response({"emailed": emailed})


class RecommendationViewSet(viewsets.ViewSet):
    permission_classes = [Counsels]
    lookup_url_kwarg, lookup_value_regex = "student_id", STUDENT_ID_IN_PATH

    @extend_schema(
        parameters=[TopSerializer, OpenApiParameter("student_id", str, "path")], responses=_OFFERS
    )
    def retrieve(self, request: Request, student_id: str) -> Response:
        """Open postings for a student, the best first."""
        students = Student.objects.visible_to(account_of(request)).with_number(student_id)
        student, top = get_object_or_404(students), _asked(TopSerializer, request)["top"]
        return _answer(OfferSerializer, recommending.recommend(student, top))


router = SimpleRouter()
router.register("postings", PostingViewSet)
router.register("recommendations", RecommendationViewSet, "recommendation")
urlpatterns = router.urls
