import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import django_filters
from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import permissions, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.validators import ProhibitSurrogateCharactersValidator

from employment.reports.small_groups import SMALLEST_GROUP
from gradcast.accounts.access import account_of
from gradcast.errors import RefusalError
from graduates.api import STUDENT_ID_IN_PATH
from graduates.models import Student
from graduates.models.students import StudentQuerySet
from mining.late_warnings import is_warned, warned
from mining.models import (
    DEFAULT_STUDY,
    GRADUATION_STUDY,
    Forecast,
    ReplacedForecast,
    TrainedModel,
)
from mining.studies import study_named
from mining.studies.base import Study
from mining.wording import Wording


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
    """Declared for the schema. The fields are filled by hand, which is several times faster."""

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

    @cached_property
    def _wordings(self) -> dict[int, Wording]:
        return {}

    def to_representation(self, forecast: Forecast) -> dict[str, Any]:
        wordings = self._wordings
        if forecast.model_id not in wordings:
            model = TrainedModel.objects.light().get(pk=forecast.model_id)
            wordings[model.pk] = Wording(model)
        wording = wordings[forecast.model_id]
        staged = (
            {"term": wording.model.stage, "warning": is_warned(forecast, wording.model)}
            if wording.model.stage
            else {}
        )
        return {
            "student_id": getattr(forecast, "number", None),
            "predicted": forecast.predicted,
            "probabilities": {c.code: p for c, p in wording.by_class(forecast.probabilities)},
            "risk": forecast.risk,
            "reasons": list(self._reasons(wording, forecast)),
            "inputs": forecast.inputs,
            "model": forecast.model_id,
            "beats_base_rate": wording.model.beats_base_rate,
            "made_at": forecast.made_at,
            **staged,
        }

    def _reasons(self, wording: Wording, forecast: Forecast) -> Iterator[dict[str, Any]]:
        is_outsider = not account_of(self.context["request"]).is_in_office
        wider = wording.model.rows
        for reason in wording.reasons(forecast):
            shown: dict[str, Any] = {"text": reason.text, "attribute": reason.attribute}
            # A count of a few, or the difference of two counts, would give their outcomes away.
            if is_outsider and (
                reason.support < SMALLEST_GROUP or 0 < wider - reason.support < SMALLEST_GROUP
            ):
                yield shown | {"text": reason.fact, "matching": None, "support": None}
            else:
                yield shown | {"matching": reason.matching, "support": reason.support}
                wider = reason.support if wording.model.is_tree else wider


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


class ForecastFilter(django_filters.FilterSet):
    cohort = django_filters.NumberFilter("student__cohort__year", min_value=1, max_value=9999)
    major = django_filters.CharFilter("student__major__name")
    college = django_filters.CharFilter("student__college__name")
    predicted = django_filters.CharFilter()
    min_risk = django_filters.NumberFilter("risk", "gte")
    warning = django_filters.BooleanFilter(method="warned", help_text="For graduation.")

    def warned(self, forecasts: QuerySet[Any], name: str, is_wanted: bool) -> QuerySet[Any]:
        return forecasts.filter(warned() if is_wanted else ~warned())


class StudySerializer(serializers.Serializer):
    study = serializers.ChoiceField([DEFAULT_STUDY, GRADUATION_STUDY], default=DEFAULT_STUDY)


def study_asked_for(request: Request) -> Study:
    query = StudySerializer(data=request.query_params)
    query.is_valid(raise_exception=True)
    return study_named(query.validated_data["study"])


class PinSerializer(StudySerializer):
    model = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31, help_text="Set by `next`. Leave it out."
    )


def numbered(forecasts: QuerySet[Any]) -> QuerySet[Any]:
    return forecasts.annotate(number=F("student__number"))


def with_parameter_in_links(response: Response, name: str, value: object) -> Response:
    for link in ("next", "previous"):
        if response.data[link]:
            response.data[link] = replace_query_param(response.data[link], name, str(value))
    return response


@extend_schema_view(retrieve=extend_schema(parameters=[StudySerializer]))
class ForecastViewSet(viewsets.ReadOnlyModelViewSet):
    """The published model's forecast for each student whose outcome is open."""

    queryset = Forecast.objects.none()
    permission_classes = [permissions.IsAuthenticated]
    serializer_class = ForecastSerializer
    filterset_class = ForecastFilter
    lookup_field, lookup_url_kwarg = "student__number", "student_id"
    lookup_value_regex = STUDENT_ID_IN_PATH
    paged_by = "student_id"

    def get_queryset(self) -> QuerySet[Forecast]:
        return numbered(study_asked_for(self.request).current_forecasts(account_of(self.request)))

    def get_object(self) -> Forecast:
        student = self._reach().with_number(self.kwargs["student_id"])
        return get_object_or_404(self.filter_queryset(self.get_queryset()), student__in=student)

    @extend_schema(parameters=[PinSerializer])
    def list(self, request: Request) -> Response:
        """Each `next` names the model, so that a pull is of one model even across a publish."""
        pin = PinSerializer(data=request.query_params)
        pin.is_valid(raise_exception=True)
        study = study_asked_for(request)
        published = TrainedModel.objects.filter(study=study.name, is_published=True)
        model = pin.validated_data.get("model") or published.values_list("pk", flat=True).first()
        family = list(TrainedModel(pk=model).family().values_list("pk", flat=True)) if model else []
        page = self._page(self.get_queryset().filter(model__in=family))
        # Asked in this order, a publish between the two queries cannot lose a page.
        if model and not page and not published.filter(pk=model).exists():
            replaced = ReplacedForecast.objects.filter(study=study.name, model__in=family)
            if not replaced.exists():
                raise RefusalError(gettext("That model's forecasts are gone. Start again."))
            waiting = study.awaiting_forecast() & self._reach()
            page = self._page(numbered(replaced.filter(student__in=waiting)))
        response = self.get_paginated_response(self.get_serializer(page, many=True).data)
        return with_parameter_in_links(response, "model", model)

    def _reach(self) -> StudentQuerySet:
        return Student.objects.visible_to(account_of(self.request))

    def _page(self, forecasts: QuerySet[Any]) -> Any:
        return self.paginate_queryset(self.filter_queryset(forecasts))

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
        return Response(self.get_serializer(forecast).data)
