"""What a client posts to start training or comparing."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from gradcast.accounts.access import account_of
from gradcast.errors import RefusalError
from gradcast.runs.api import accepted
from gradcast.runs.queue import Job
from mining.learners import LEARNER_NAMES
from mining.models import DEFAULT_STUDY
from mining.options import SEARCH


def _keys(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


class _Weights(serializers.DictField):
    child = serializers.FloatField()

    def to_internal_value(self, data: Any) -> Any:
        weights = super().to_internal_value(data)
        return {serializers.CharField().run_validation(key): w for key, w in weights.items()}


@extend_schema_field(
    {"oneOf": [{"enum": [SEARCH]}, {"type": "object", "additionalProperties": {"type": "number"}}]}
)
class _Adjustments(_Weights):
    def to_internal_value(self, data: Any) -> Any:
        return data if data == SEARCH else super().to_internal_value(data)


class OptionsSerializer(serializers.Serializer):
    study = serializers.CharField(default=DEFAULT_STUDY)
    leave_out = _keys("Attributes not to use.")
    allow_protected = _keys("Protected attributes to use. This is logged.")
    allow_suspect = _keys("Attributes to use although they seem to give the outcome away.")
    add = _keys("Courses or course groups to add as attributes, by name or code.")
    bands = serializers.BooleanField(required=False, help_text="Bands in place of numbers.")
    term = serializers.IntegerField(
        required=False, help_text="For graduation: the last term to use."
    )
    adjustments = _Adjustments(required=False, help_text="For corr-id3.")
    adjust_for = serializers.CharField(required=False, help_text="Search for one class's sake.")
    priorities = _Weights(required=False, help_text="For priority-id3.")
    weights = _Weights(required=False, help_text="For fuzzy-c45.")


class TrainingSerializer(OptionsSerializer):
    algorithm = serializers.ChoiceField(
        LEARNER_NAMES, required=False, help_text="Default: the study's."
    )
    publish = serializers.BooleanField(default=False)


class ComparingSerializer(OptionsSerializer):
    algorithms = serializers.ListField(
        child=serializers.ChoiceField(LEARNER_NAMES), default=list(LEARNER_NAMES), min_length=1
    )


def start(request: Request, posted: OptionsSerializer, job: Callable[..., Job]) -> Response:
    posted.is_valid(raise_exception=True)
    try:
        return accepted(request, job(**posted.validated_data).enqueue(account_of(request)))
    except RefusalError as refusal:
        raise serializers.ValidationError({"options": [str(refusal)]}) from None
