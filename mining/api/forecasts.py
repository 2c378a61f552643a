import json
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from django.utils import translation
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.validators import ProhibitSurrogateCharactersValidator

from gradcast.accounts.access import account_of
from gradcast.accounts.models import Account
from gradcast.api.paging import Paging
from gradcast.api.rendering import as_json
from gradcast.errors import RefusalError
from gradcast.memory import Memory, current_memory
from graduates.api import STUDENT_ID_IN_PATH
from mining.api.forecast_json import row_of, shown
from mining.api.pulls import ForecastFilter, Pull, PullSerializer, StudySerializer, pull_for
from mining.models import DEFAULT_STUDY, GRADUATION_STUDY, Forecast, TrainedModel

_STREAMED_AT_ONCE = 1_000


class ReasonSerializer(serializers.Serializer):
    text = serializers.CharField()
    attribute = serializers.CharField(allow_null=True)
    matching = serializers.IntegerField(
        allow_null=True, help_text="Of `support`, those in the predicted class."
    )
    support = serializers.IntegerField(
        allow_null=True, help_text="Earlier graduates like this, up to this step."
    )


class ForecastSerializer(serializers.Serializer):
    """Declared for the schema. mining.api.forecast_json fills the fields."""

    student_id = serializers.CharField(allow_null=True)
    predicted = serializers.CharField()
    probabilities = serializers.DictField(child=serializers.FloatField())
    risk = serializers.FloatField(
        allow_null=True, help_text="The chance of not being placed, or of being late."
    )
    reasons = ReasonSerializer(many=True)
    inputs = serializers.DictField()
    model = serializers.IntegerField()
    beats_base_rate = serializers.BooleanField(help_text="If false, do not rely on the forecast.")
    made_at = serializers.DateTimeField()

    term = serializers.IntegerField(required=False, help_text="For graduation: the terms known.")
    warning = serializers.BooleanField(required=False, help_text="For graduation.")


class TrialSerializer(serializers.Serializer):
    attributes = serializers.DictField(help_text="By the keys in the model's `attributes`.")
    model = serializers.PrimaryKeyRelatedField(
        queryset=TrainedModel.objects.filter(study__in=[DEFAULT_STUDY, GRADUATION_STUDY]),
        required=False,
        help_text="Default: the published one.",
    )

    def validate_attributes(self, attributes: dict[str, Any]) -> dict[str, Any]:
        ProhibitSurrogateCharactersValidator()(json.dumps(attributes, ensure_ascii=False))
        return attributes


def with_parameter_in_links(response: Response, name: str, value: object) -> Response:
    for link in ("next", "previous"):
        if response.data[link]:
            response.data[link] = replace_query_param(response.data[link], name, str(value))
    return response


def _stream(pull: Pull, account: Account, memory: Memory) -> Iterator[bytes]:
    """One document, so that an answer that was cut off cannot pass for the whole."""
    language, rows = translation.get_language(), pull.window(None, False, _STREAMED_AT_ONCE)

    def parts(rows: list[Any]) -> Iterator[bytes]:
        yield b'{"next":null,"previous":null,"results":[\n'
        while rows:
            with translation.override(language):
                lines = b",\n".join(map(as_json, shown(rows, account, memory)))
            rows = pull.window(rows[-1][0], False, _STREAMED_AT_ONCE)
            yield lines + (b",\n" if rows else b"\n")
        yield b"]}\n"

    return parts(rows)


class ForecastViewSet(viewsets.GenericViewSet):
    """The published model's forecast for each student whose outcome is open."""

    queryset = Forecast.objects.none()
    permission_classes = [permissions.IsAuthenticated]
    serializer_class = ForecastSerializer
    filterset_class = ForecastFilter
    lookup_field, lookup_url_kwarg = "student__number", "student_id"
    lookup_value_regex = STUDENT_ID_IN_PATH

    @extend_schema(parameters=[PullSerializer])
    def list(self, request: Request) -> HttpResponseBase:
        """Each `next` names the model, so that a pull is of one model even across a publish."""
        account, memory, paging = account_of(request), current_memory(), Paging()
        pull = pull_for(request.query_params, account, memory)
        if pull.is_stream:
            return StreamingHttpResponse(_stream(pull, account, memory), "application/json")
        page = paging.paginate(request, pull.window, itemgetter(0))
        response = paging.get_paginated_response(shown(page, account, memory))
        return with_parameter_in_links(response, "model", pull.model)

    @extend_schema(parameters=[StudySerializer])
    def retrieve(self, request: Request, student_id: str) -> Response:
        account, memory = account_of(request), current_memory()
        if not (rows := pull_for(request.query_params, account, memory).one(student_id)):
            raise Http404
        return Response(shown(rows, account, memory)[0])

    @extend_schema(request=TrialSerializer, responses={200: ForecastSerializer})
    def create(self, request: Request) -> Response:
        """Forecast for a posted set of attributes. Nothing is stored."""
        from mining.trial import trial_forecast

        trial = TrialSerializer(data=request.data)
        trial.is_valid(raise_exception=True)
        model = trial.validated_data.get("model") or TrainedModel.objects.published()
        if model is None:
            raise RefusalError(gettext("No model is published yet."))
        try:
            forecast = trial_forecast(model, trial.validated_data["attributes"])
        except ValidationError as error:
            raise serializers.ValidationError({"attributes": error.message_dict}) from None
        return Response(shown([row_of(forecast)], account_of(request), Memory())[0])
