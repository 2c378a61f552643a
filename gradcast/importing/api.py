from dataclasses import fields, replace
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import FileResponse
from django.utils.translation import gettext
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, parsers, serializers, status, views, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from gradcast.accounts.access import IsAdmin, account_of
from gradcast.api.schema import A_SHEET, A_WORKBOOK
from gradcast.importing import downloads, uploads
from gradcast.importing.models import Import
from gradcast.importing.options import DATE_ORDERS, DECIMAL_MARKS, Options
from gradcast.runs.api import RunSerializer
from gradcast.runs.queue import Job
from gradcast.sheets.writing import download


class ImportSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(source="owner.username", read_only=True, allow_null=True)
    run = RunSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Import
        fields = read_only_fields = [
            *("id", "kind", "file_name", "size", "owner", "state", "options", "counts", "run"),
            *("created_at", "applied_at", "undone_at"),
        ]


class ImportDetailSerializer(ImportSerializer):
    class Meta(ImportSerializer.Meta):
        fields = read_only_fields = [*ImportSerializer.Meta.fields, "report"]


class ImportOptionsSerializer(serializers.Serializer):
    dry_run = serializers.BooleanField(default=False, help_text="Preview, and write nothing.")
    accept_new = serializers.BooleanField(required=False, allow_null=True)
    skip_bad_rows = serializers.BooleanField(required=False, allow_null=True)
    mapping = serializers.JSONField(required=False, help_text='As in {"Header": "field"}.')
    sheet = serializers.CharField(required=False)
    date_order = serializers.ChoiceField(list(DATE_ORDERS), required=False)
    decimal_mark = serializers.ChoiceField(list(DECIMAL_MARKS), required=False)

    def validate_mapping(self, mapping: Any) -> dict[str, str]:
        if not isinstance(mapping, dict):
            raise serializers.ValidationError(gettext('Give an object, as in {"Header": "field"}.'))
        header, field = serializers.CharField(trim_whitespace=False), serializers.CharField()
        return {header.run_validation(h): field.run_validation(f) for h, f in mapping.items()}

    def over(self, earlier: Options) -> Options:
        given = {field.name: self.validated_data.get(field.name) for field in fields(Options)}
        return replace(earlier, **{name: each for name, each in given.items() if each is not None})


class UploadSerializer(ImportOptionsSerializer):
    kind = serializers.ChoiceField(list(settings.IMPORTERS))
    file = serializers.FileField(max_length=255)


class ImportViewSet(viewsets.ReadOnlyModelViewSet):
    """Imports, newest first. Each is worked on by a run; poll the import until that has ended."""

    queryset = Import.objects.none()
    permission_classes = [IsAdmin]
    parser_classes = [parsers.MultiPartParser, parsers.JSONParser, parsers.FormParser]
    filterset_fields = ["kind", "state"]

    def get_queryset(self) -> QuerySet[Import]:
        imports = Import.objects.visible_to(account_of(self.request))
        imports = imports.select_related("owner", "run__owner")
        return imports.defer("report") if self.action == "list" else imports

    def get_serializer_class(self) -> type[ImportSerializer]:
        return ImportSerializer if self.action == "list" else ImportDetailSerializer

    @extend_schema(
        request={"multipart/form-data": UploadSerializer}, responses={202: ImportSerializer}
    )
    def create(self, request: Request) -> Response:
        """Upload a file, and import or preview it."""
        upload = UploadSerializer(data=request.data)
        upload.is_valid(raise_exception=True)
        given = upload.validated_data
        source = uploads.receive(
            kind=given["kind"],
            file_name=given["file"].name,
            data=given["file"].read(),
            options=upload.over(Options()),
            owner=account_of(request),
        )
        return self._start(source, uploads.import_job(source, apply=not given["dry_run"]))

    @extend_schema(request=ImportOptionsSerializer, responses={202: ImportSerializer})
    @action(detail=True, methods=["post"])
    def apply(self, request: Request, pk: str) -> Response:
        """Apply a previewed or refused file, with any options changed."""
        source = self.get_object()
        changes = ImportOptionsSerializer(data=request.data)
        changes.is_valid(raise_exception=True)
        job = uploads.import_job(source, apply=not changes.validated_data["dry_run"])
        return self._start(source, job, changes.over(Options(**source.options)))

    @extend_schema(request=None, responses={202: ImportSerializer})
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Restore what an applied import changed. Later edits are kept."""
        source = self.get_object()
        return self._start(source, uploads.undo_job(source))

    @extend_schema(responses=A_WORKBOOK)
    @action(detail=True, url_path="bad-rows")
    def bad_rows(self, request: Request, pk: str) -> FileResponse:
        """The bad rows as an XLSX sheet to correct and upload again."""
        sheet = downloads.bad_rows_sheet(self.get_object(), account_of(request))
        return download("to-correct", "xlsx", sheet)

    def _start(self, source: Import, job: Job, options: Options | None = None) -> Response:
        uploads.start(source, job, account_of(self.request), options)
        location = reverse("api:import-detail", args=[source.pk], request=self.request)
        return Response(
            ImportSerializer(source).data, status.HTTP_202_ACCEPTED, headers={"Location": location}
        )


class ExportQuerySerializer(serializers.Serializer):
    file_type = serializers.ChoiceField(["xlsx", "csv"], default="xlsx")
    cohort = serializers.IntegerField(required=False, min_value=1, max_value=9999)


class ExportView(views.APIView):
    permission_classes = [IsAdmin]

    @extend_schema(
        parameters=[
            ExportQuerySerializer,
            OpenApiParameter("kind", location="path", enum=list(settings.IMPORTERS)),
        ],
        responses=A_SHEET,
    )
    def get(self, request: Request, kind: str) -> FileResponse:
        """All records of one kind, in the columns that import again unchanged."""
        if kind not in settings.IMPORTERS:
            raise exceptions.NotFound(
                gettext("Choose one of: %(kinds)s.") % {"kinds": ", ".join(settings.IMPORTERS)}
            )
        query = ExportQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        cohort = query.validated_data.get("cohort")
        sheet = downloads.export_sheet(kind, cohort, account_of(request))
        return download(kind, query.validated_data["file_type"], sheet)
