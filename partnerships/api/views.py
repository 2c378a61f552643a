from collections.abc import Sequence
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, permissions, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from gradcast.accounts.access import IsAdmin, IsFullAdmin, IsOffice, account_of
from gradcast.errors import RefusalError
from graduates.models.students import of_visible_students
from mining.api.models import ModelSerializer, tree_and_rules
from partnerships import editing, findings
from partnerships.api import serializers
from partnerships.forms import students_numbered
from partnerships.models import Appraisal, Partnership, Scheme
from partnerships.results import Result, appraisals_for, results_of, with_ranks
from partnerships.schemes import adopt_scheme


class ReadByTheOffice(viewsets.GenericViewSet):
    """An API account reads no outcomes, and the computed indicators count those."""

    lookup_value_regex = "[0-9]{1,18}"
    written_by: type[IsFullAdmin] = IsAdmin

    @property
    def is_reading(self) -> bool:
        return self.request.method in permissions.SAFE_METHODS

    def get_permissions(self) -> list[Any]:
        return [IsOffice() if self.is_reading else self.written_by()]


class PartnershipFilter(django_filters.FilterSet):
    employer = django_filters.CharFilter("employer__name")
    college = django_filters.CharFilter("college__name")


class PartnershipViewSet(ReadByTheOffice, viewsets.ModelViewSet):
    """Partnerships with employers."""

    queryset = Partnership.objects.none()
    serializer_class = serializers.PartnershipSerializer
    filterset_class = PartnershipFilter

    def get_queryset(self) -> QuerySet[Partnership]:
        every, account = (
            Partnership.objects.select_related("employer", "college"),
            account_of(self.request),
        )
        return every.visible_to(account) if self.is_reading else every.editable_by(account)

    def perform_create(self, serializer: Any) -> None:
        partnership, told = serializer.instance or Partnership(), dict(serializer.validated_data)
        employer = told.pop("employer", None) or partnership.employer.name
        for name, value in told.items():
            setattr(partnership, name, value)
        editing.save_partnership(
            partnership=partnership, employer=employer, by=account_of(self.request)
        )
        serializer.instance = partnership

    perform_update = perform_create

    def perform_destroy(self, instance: Partnership) -> None:
        editing.delete_partnership(partnership=instance, by=account_of(self.request))

    @action(
        detail=True, methods=["get", "put"], serializer_class=serializers.ParticipantsSerializer
    )
    def participants(self, request: Request, pk: str) -> Response:
        """The participating students, as far as the account reaches."""
        partnership, by = self.get_object(), account_of(request)
        if not self.is_reading:
            told = self.get_serializer(data=request.data)
            told.is_valid(raise_exception=True)
            students = students_numbered(told.validated_data["student_ids"], by)
            editing.set_participants(partnership=partnership, students=students, by=by)
        theirs = of_visible_students(partnership.participants.all(), by)
        return Response({"student_ids": sorted(theirs.values_list("student__number", flat=True))})


class AppraisalFilter(django_filters.FilterSet):
    year = django_filters.NumberFilter("year__year", min_value=1, max_value=9999)
    partnership = django_filters.NumberFilter("partnership__id", min_value=1, max_value=2**63 - 1)


class AppraisalViewSet(ReadByTheOffice):
    """Each partnership's yearly values, with their score, grade and rank."""

    queryset = Appraisal.objects.none()
    serializer_class = serializers.AppraisalSerializer
    filterset_class = AppraisalFilter

    def get_queryset(self) -> QuerySet[Appraisal]:
        return appraisals_for(account_of(self.request))

    def list(self, request: Request) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset())) or []
        return self.get_paginated_response(self.get_serializer(self._results(page), many=True).data)

    @extend_schema(
        request=serializers.ValuesSerializer, responses={200: serializers.AppraisalSerializer}
    )
    def create(self, request: Request) -> Response:
        """Enter or change a partnership's values for a year."""
        told, by = serializers.ValuesSerializer(data=request.data), account_of(request)
        told.is_valid(raise_exception=True)
        given = {"panel_grade": None} | told.validated_data
        partnership = get_object_or_404(
            Partnership.objects.editable_by(by), pk=given.pop("partnership")
        )
        appraisal = editing.record_values(partnership=partnership, by=by, **given)
        return Response(self.get_serializer(self._results([appraisal])[0]).data)

    def _results(self, appraisals: Sequence[Appraisal]) -> Sequence[Result]:
        return with_ranks(account_of(self.request), results_of(appraisals))


class SchemeViewSet(ReadByTheOffice, mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet):
    """Schemes of indicators. The first listed is in use, and posting one replaces it."""

    queryset = Scheme.objects.all()
    serializer_class = serializers.SchemeSerializer
    written_by = IsFullAdmin

    def perform_create(self, serializer: Any) -> None:
        told = dict(serializer.validated_data)
        told["criteria"] = [each | each["indicator"] for each in told["criteria"]]
        serializer.instance = adopt_scheme(**told, by=account_of(self.request))


class StudyViewSet(ReadByTheOffice):
    pagination_class = None

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def list(self, request: Request) -> Response:
        """The latest model of the panel's grades, with its rules, proposal and disagreements."""
        if not (model := findings.latest_model()):
            raise RefusalError(gettext("No model of the partnerships has been trained yet."))
        disagreements = [
            each
            | {"appraisal": (one := each["appraisal"]).pk}
            | {"partnership": one.partnership_id, "year": one.year_id}
            for each in findings.disagreements_for(account_of(request), model)
        ]
        return Response(
            {
                "model": ModelSerializer(model).data,
                "rules": tree_and_rules(model)["rules"],
                "proposal": findings.proposal(model),
                "disagreements": disagreements,
            }
        )


router = SimpleRouter()
router.register("partnerships", PartnershipViewSet)
router.register("appraisals", AppraisalViewSet)
router.register("schemes", SchemeViewSet)
router.register("partnership-study", StudyViewSet, "partnership-study")
urlpatterns = router.urls
