from typing import Any

from django.utils.translation import gettext
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from employment.reports.small_groups import SMALLEST_GROUP
from gradcast.accounts.access import IsFullAdmin, account_of
from gradcast.errors import RefusalError
from gradcast.runs.api import RunSerializer, accepted
from graduates.models import Major
from mining.curriculum.findings import analysing_job, described, major_named
from mining.models import Advice


class MajorSerializer(serializers.Serializer):
    major = serializers.CharField(default="", allow_blank=True, help_text="Default: all students.")


def _major(given: Any, request: Request) -> Major | None:
    query = MajorSerializer(data=given)
    query.is_valid(raise_exception=True)
    try:
        return major_named(query.validated_data["major"], account_of(request))
    except RefusalError as refusal:
        raise serializers.ValidationError({"major": [str(refusal)]}) from None


class CurriculumView(views.APIView):
    def get_permissions(self) -> list[Any]:
        return [IsFullAdmin() if self.request.method == "POST" else permissions.IsAuthenticated()]

    @extend_schema(parameters=[MajorSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The latest analysis of a major, as `gradcast curriculum --json` prints it."""
        advice = Advice.objects.filter(major=_major(request.query_params, request)).last()
        if advice is None:
            raise RefusalError(gettext("This has not been analysed yet. An admin can POST here."))
        findings = described(advice)
        for each in () if account_of(request).is_in_office else findings["recommendations"]:
            each["jobs"] = [job for job in each["jobs"] if job["graduates"] >= SMALLEST_GROUP]
        return Response(findings)

    @extend_schema(request=MajorSerializer, responses={202: RunSerializer})
    def post(self, request: Request) -> Response:
        """Start an analysis."""
        job = analysing_job(_major(request.data, request))
        return accepted(request, job.enqueue(account_of(request)))
