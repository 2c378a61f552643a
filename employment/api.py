from typing import Any

from django.db.models import Count
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from employment.models import OutcomeClass
from employment.placement_rates import STANDARDS, Placement, placement_of, undecided_classes
from employment.population import LivePopulation
from gradcast.accounts.access import account_of
from gradcast.accounts.models import Role
from graduates.models import Student

SMALLEST_GROUP = 5


class PlacementQuerySerializer(serializers.Serializer):
    cohort = serializers.IntegerField(required=False, min_value=1, max_value=9999)
    standard = serializers.ChoiceField(list(STANDARDS), required=False, allow_blank=True)


class PlacementSerializer(serializers.Serializer):
    cohort = serializers.IntegerField(allow_null=True)
    standard = serializers.CharField()
    formula = serializers.CharField()
    graduates = serializers.IntegerField()
    known = serializers.IntegerField(allow_null=True)
    placed = serializers.IntegerField(allow_null=True)
    rate = serializers.FloatField(allow_null=True)
    breakdown = serializers.DictField(child=serializers.IntegerField(), allow_null=True)
    note = serializers.CharField(help_text="Why a figure is missing.")


class PlacementView(views.APIView):
    permission_classes = [permissions.IsAuthenticated]

    @extend_schema(parameters=[PlacementQuerySerializer], responses=PlacementSerializer)
    def get(self, request: Request) -> Response:
        """The placement rate of one cohort, or of everyone."""
        query = PlacementQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        cohort = query.validated_data.get("cohort")
        standard = query.validated_data.get("standard") or "moe"
        students = Student.objects.visible_to(account_of(request))
        placement = placement_of(
            population := LivePopulation(students.filter(cohort=cohort) if cohort else students)
        )
        codes = dict(OutcomeClass.objects.values_list("pk", "code"))
        breakdown = {codes[pk]: n for pk, n in population.grouped("outcome_class_id") if pk}
        undecided = ", ".join(each.name for each in undecided_classes(population))
        report = {
            "cohort": cohort,
            "standard": standard,
            "formula": STANDARDS[standard],
            "graduates": placement.graduates,
            "known": placement.known,
            "placed": placement.placed,
            "rate": placement.rate(standard),
            "breakdown": breakdown,
            "note": undecided and f"An admin must say which of these count as placed: {undecided}.",
        }
        if account_of(request).role == Role.API:
            report |= _hidden(placement, breakdown, is_total=not cohort)
        return Response(PlacementSerializer(report).data)


def _hidden(placement: Placement, breakdown: dict[str, int], *, is_total: bool) -> dict[str, Any]:
    """The figures that would tell an API account about fewer than five students."""
    sizes = [placement.graduates]
    if is_total:
        # The total less the cohorts that can be asked for must not leave a handful.
        cohorts = Student.objects.counted().values_list("cohort").annotate(Count("pk")).order_by()
        sizes.append(sum(n for year, n in cohorts if year is None or n < SMALLEST_GROUP))
    note = {"note": f"Figures about fewer than {SMALLEST_GROUP} students are hidden."}
    if any(0 < size < SMALLEST_GROUP for size in sizes):
        return dict.fromkeys(["known", "placed", "rate", "breakdown"]) | note
    by_subtraction = is_total and Student.objects.values("cohort").distinct().count() > 1
    if by_subtraction or any(count < SMALLEST_GROUP for count in breakdown.values()):
        return {
            "breakdown": None,
            "note": "The breakdown could single out students, so it is hidden.",
        }
    return {}


urlpatterns = [path("reports/placement/", PlacementView.as_view(), name="placement")]
