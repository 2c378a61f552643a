"""The feed by which a client keeps a copy of the forecasts in step."""

from datetime import UTC, datetime
from operator import itemgetter
from typing import Any

from django.db.models import Q
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import permissions, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from gradcast.accounts.access import account_of
from gradcast.accounts.models import Account
from gradcast.api.paging import Paging, window_on
from gradcast.installation import Installation
from gradcast.memory import Memory, current_memory
from graduates.models.students import of_visible_students
from mining.api.forecast_json import Row, as_rows, shown
from mining.api.forecasts import ForecastSerializer, with_parameter_in_links
from mining.api.pulls import ORDER, StudySerializer
from mining.models import Forecast
from mining.studies import study_named

_BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)


class Moment(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        # The + of a time zone arrives as a space where a client has not escaped it.
        date, _, time = str(value).partition("T")
        return super().to_internal_value(f"{date}T{time.replace(' ', '+')}" if time else value)


class ChangesQuerySerializer(StudySerializer):
    since = Moment(required=False, help_text="The last pull's `as_of`. Leave it out at first.")
    as_of = Moment(required=False, help_text="Set by `next`. Leave it out.")


class ChangeSerializer(serializers.Serializer):
    student_id = serializers.CharField()
    changed_at = serializers.DateTimeField()
    withdrawn = serializers.BooleanField()
    forecast = ForecastSerializer(allow_null=True, help_text="Null if it is withdrawn.")


@extend_schema_serializer(many=False)
class ChangesSerializer(serializers.Serializer):
    as_of = serializers.DateTimeField(help_text="Give it as `since` next time.")
    reset = serializers.BooleanField(
        help_text="If true, this pull has every current forecast: drop any other that you hold."
    )
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = ChangeSerializer(many=True)


class ChangeViewSet(viewsets.GenericViewSet):
    queryset = Forecast.objects.none()
    permission_classes = [permissions.IsAuthenticated]
    serializer_class = ForecastSerializer

    @extend_schema(parameters=[ChangesQuerySerializer], responses=ChangesSerializer)
    def list(self, request: Request) -> Response:
        """The forecasts that were made or withdrawn after a time."""
        query = ChangesQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        account, since = account_of(request), query.validated_data.get("since")
        memory = current_memory()
        # Read before the rows: whatever changes meanwhile then comes again in the next pull.
        clock = Installation.objects.first() or Installation()
        as_of = query.validated_data.get("as_of") or clock.changed_at or _BEGINNING
        is_reset = since is None or _must_start_again(clock, account, since)
        if since and "as_of" in query.validated_data:
            is_reset = "reset" in request.query_params  # As the pull's first page decided.

        study = study_named(query.validated_data["study"])
        if is_reset:
            rows = study.current_forecasts(account)
        else:
            changed = Q(made_at__gt=since) | Q(withdrawn_at__gt=since)
            rows = of_visible_students(Forecast.objects.filter(changed, study=study.name), account)
        paging, listed = Paging(), as_rows(rows, "withdrawn_at")
        page = paging.paginate(request, window_on(listed, ORDER), itemgetter(0))
        response = paging.get_paginated_response(_changes(page, account, memory))
        stamp = as_of.astimezone(UTC).isoformat().replace("+00:00", "Z")
        response.data = {"as_of": stamp, "reset": is_reset, **response.data}
        if is_reset:
            with_parameter_in_links(response, "reset", "true")
        return with_parameter_in_links(response, "as_of", stamp)


def _changes(page: list[Row], account: Account, memory: Memory) -> list[dict[str, Any]]:
    forecasts = iter(shown((row for row in page if not row[-1]), account, memory))
    return [
        {
            "student_id": number,
            "changed_at": withdrawn_at or made_at,
            "withdrawn": bool(withdrawn_at),
            "forecast": None if withdrawn_at else next(forecasts),
        }
        for _, number, _, _, _, made_at, *_, withdrawn_at in page
    ]


def _must_start_again(clock: Installation, account: Account, since: datetime) -> bool:
    """Nothing is left of a student who is erased or out of reach, so no row could tell of them."""
    moments = [clock.students_left_at, None if account.reaches_everyone else clock.reach_changed_at]
    return any(moment and moment > since for moment in moments)
