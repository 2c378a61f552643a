from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import FileResponse
from django.utils.translation import gettext
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, mixins, permissions, serializers, views, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from employment.models import OutcomeClass, Snapshot
from employment.placement_rates import STANDARDS, Placement, placements_by
from employment.reports import report_kinds
from employment.reports.base import AllReports, Report
from employment.reports.placement import PlacementReport, tells_of_few
from employment.reports.scope import Scope
from employment.reports.small_groups import hidden_note, is_few
from employment.reports.workbook import workbook_download
from employment.snapshots import snapshots_for
from gradcast.accounts.access import IsOffice, account_of
from gradcast.accounts.models import Account
from gradcast.api.schema import A_WORKBOOK
from gradcast.forms import DayField
from graduates.cohort_choice import EVERYONE
from graduates.models import College, Major


class ScopeSerializer(serializers.Serializer):
    cohort = serializers.IntegerField(required=False, min_value=1, max_value=9999)
    college = serializers.SlugRelatedField("name", queryset=College.objects.all(), required=False)
    major = serializers.SlugRelatedField("name", queryset=Major.objects.all(), required=False)
    as_of = serializers.DateField(required=False, validators=DayField.default_validators)
    snapshot = serializers.IntegerField(required=False, min_value=1, max_value=2**31)
    public = serializers.BooleanField(default=False, help_text="Hide small groups.")
    target = serializers.FloatField(required=False, min_value=0.01, max_value=1)

    def scope(self, account: Account, kind: type[Report]) -> Scope:
        self.is_valid(raise_exception=True)
        given = {name: value for name, value in self.validated_data.items() if value}
        if not account.is_in_office:
            if "public" not in kind.takes:
                raise exceptions.PermissionDenied(IsOffice.message)
            # The difference between two narrow reports could be one student.
            self._refuse(given, {"college", "major", "as_of"}, IsOffice.message)
        untaken = {"as_of", "snapshot", "public", "target"} - set(kind.takes)
        self._refuse(given, untaken, gettext("This report does not take it."))
        snapshot = snapshots_for(account).filter(pk=given.get("snapshot", 0)).first()
        if not snapshot:
            self._refuse(given, {"snapshot"}, gettext("There is no such snapshot."))
        return Scope(
            account,
            cohort=str(given.get("cohort", EVERYONE)),
            college=getattr(given.get("college"), "pk", None),
            major=getattr(given.get("major"), "pk", None),
            as_of=None if snapshot else given.get("as_of"),
            snapshot=snapshot,
            public="public" in given or not account.is_in_office,
            target=given.get("target"),
        )

    def _refuse(self, given: dict[str, Any], names: set[str], why: Any) -> None:
        if refused := given.keys() & names:
            raise serializers.ValidationError({name: [why] for name in refused})


class PlacementQuerySerializer(ScopeSerializer):
    standard = serializers.ChoiceField(list(STANDARDS), required=False, allow_blank=True)


class TableSerializer(serializers.Serializer):
    title = serializers.CharField()
    note = serializers.CharField()
    columns = serializers.DictField(child=serializers.CharField(), help_text="Labels by key.")
    rows = serializers.ListField(child=serializers.DictField(), help_text="`name`, and each key.")


class ReportSerializer(serializers.Serializer):
    cohort = serializers.IntegerField(allow_null=True)
    as_of = serializers.DateField()
    note = serializers.CharField(help_text="What to know of the figures, or why one is missing.")
    tables = serializers.DictField(child=TableSerializer())


class PlacementSerializer(ReportSerializer):
    standard = serializers.CharField()
    formula = serializers.CharField()
    graduates = serializers.IntegerField()
    known = serializers.IntegerField(allow_null=True)
    placed = serializers.IntegerField(allow_null=True)
    rate = serializers.FloatField(allow_null=True)
    breakdown = serializers.DictField(child=serializers.IntegerField(), allow_null=True)


def _cohort_sizes(scope: Scope) -> dict[int | None, int]:
    """Where an outsider asks for several cohorts at once, the size of each. Otherwise empty."""
    if scope.year or not scope.account or scope.account.is_in_office:
        return {}
    sizes = dict(scope.population().grouped("cohort_id"))
    return sizes if len(sizes) > 1 else {}


def _described(report: Report) -> dict[str, Any]:
    # The whole less the single cohorts would give away what each of them hides.
    if _cohort_sizes(report.scope):
        tables, notes = [], [gettext("Ask for one cohort to get its tables.")]
    else:
        tables, notes = report.tables, report.notes
    return {
        "cohort": report.scope.year,
        "as_of": report.scope.day,
        "note": " ".join(notes),
        "tables": {
            table.key: {
                "title": table.title,
                "note": table.note,
                "columns": {column.key: str(column.label) for column in table.columns},
                "rows": [table.as_data(row) for row in table.rows],
            }
            for table in tables
        },
    }


class ReportView(views.APIView):
    permission_classes = [permissions.IsAuthenticated]

    @extend_schema(
        parameters=[
            ScopeSerializer,
            OpenApiParameter("name", location="path", enum=list(settings.REPORTS)),
        ],
        responses=ReportSerializer,
    )
    def get(self, request: Request, name: str) -> Response:
        """A report's tables, as its page and the workbook have them."""
        if not (kind := report_kinds().get(name)):
            raise exceptions.NotFound
        scope = ScopeSerializer(data=request.query_params).scope(account_of(request), kind)
        return Response(_described(kind(scope)))


class PlacementView(views.APIView):
    permission_classes = [permissions.IsAuthenticated]

    @extend_schema(parameters=[PlacementQuerySerializer], responses=PlacementSerializer)
    def get(self, request: Request) -> Response:
        """The placement rate of one cohort, or of everyone, and the report's tables."""
        query = PlacementQuerySerializer(data=request.query_params)
        report = PlacementReport(query.scope(account_of(request), PlacementReport))
        standard, whole = query.validated_data.get("standard") or "moe", report.whole
        figures = _described(report) | {
            "standard": standard,
            "formula": str(STANDARDS[standard]),
            "graduates": whole.graduates,
            "known": whole.known,
            "placed": whole.placed,
            "rate": whole.rate(standard),
            "breakdown": _breakdown(report),
        }
        return Response(figures | _hidden(report, figures) if report.scope.public else figures)


def _breakdown(report: PlacementReport) -> dict[str, int]:
    counts = dict(report.population.outcomes_by("outcome_class_id"))
    # A snapshot may have a class that has been deleted since.
    codes = report.population.names("outcome_class_id", counts)
    codes |= dict(OutcomeClass.objects.values_list("pk", "code"))
    return {codes[pk]: count for pk, count in counts.items()}


def _hidden(report: PlacementReport, figures: dict[str, Any]) -> dict[str, Any]:
    """The figures that would tell of fewer than five students."""
    cohorts = placements_by(report.population, "cohort_id") if _cohort_sizes(report.scope) else {}
    # The total less the cohorts that can be asked for must not leave a handful.
    left = Placement.sum(c for (year,), c in cohorts.items() if year is None or tells_of_few(c))
    if tells_of_few(report.whole) or tells_of_few(left):
        return dict.fromkeys(["known", "placed", "rate", "breakdown"]) | {"note": hidden_note()}
    hidden: dict[str, Any] = {}
    not_seeking = (each.not_seeking for each in (report.whole, *cohorts.values()))
    if figures["standard"] == "nace" and is_few(*not_seeking):
        hidden["rate"] = None
    if cohorts or is_few(*figures["breakdown"].values()):
        why = gettext("The breakdown could single out students, so it is hidden.")
        hidden |= {"breakdown": None, "note": f"{figures['note']} {why}".strip()}
    return hidden


class WorkbookView(views.APIView):
    permission_classes = [IsOffice]

    @extend_schema(parameters=[ScopeSerializer], responses=A_WORKBOOK)
    def get(self, request: Request) -> FileResponse:
        """All reports as one XLSX workbook, with charts."""
        query = ScopeSerializer(data=request.query_params)
        return workbook_download(query.scope(account_of(request), AllReports))


class SnapshotSerializer(serializers.ModelSerializer):
    class Meta:
        model = Snapshot
        fields = ["id", "name", "cohort", "as_of", "taken_at"]


class SnapshotViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """Frozen figures. Give an `id` to a report as `snapshot`."""

    queryset = Snapshot.objects.none()
    permission_classes = [permissions.IsAuthenticated]
    serializer_class = SnapshotSerializer

    def get_queryset(self) -> QuerySet[Snapshot]:
        return snapshots_for(account_of(self.request)).defer("names")
