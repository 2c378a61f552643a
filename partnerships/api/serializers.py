import math
from typing import Any

from rest_framework import serializers

from gradcast.forms import DayField
from graduates.models import College
from partnerships.models import Criterion, Grade, Partnership, Scheme
from partnerships.models.schemes import LARGEST_VALUE, MOST_INDICATORS
from partnerships.schemes import TERMS


class Figure(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        options = {"min_value": -LARGEST_VALUE, "max_value": LARGEST_VALUE} | options
        super().__init__(**options)

    def to_internal_value(self, data: Any) -> float:
        if math.isnan(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


def _percent() -> Figure:
    return Figure(min_value=0, max_value=100)


def _day() -> serializers.DateField:
    return serializers.DateField(
        required=False, allow_null=True, validators=DayField.default_validators
    )


class PartnershipSerializer(serializers.ModelSerializer):
    employer = serializers.CharField(max_length=200)
    college = serializers.SlugRelatedField(
        "name", queryset=College.objects.all(), required=False, allow_null=True
    )
    starts_on = _day()
    ends_on = _day()

    class Meta:
        model = Partnership
        fields = [
            *("id", "employer", "name", "kind", "college", "starts_on", "ends_on"),
            *("our_contact", "their_contact"),
        ]
        validators: list[Any] = []


class ParticipantsSerializer(serializers.Serializer):
    student_ids = serializers.ListField(
        child=serializers.CharField(max_length=64), max_length=20_000
    )


class ValuesSerializer(serializers.Serializer):
    partnership = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    year = serializers.IntegerField()
    values = serializers.DictField(
        child=Figure(allow_null=True),
        default=dict,
        help_text="By an indicator's code. Null takes a value away; others stay as they are.",
    )
    panel_grade = serializers.ChoiceField(Grade.choices, allow_blank=True, required=False)

    def validate_values(self, values: dict[str, Any]) -> dict[str, Any]:
        for code in values:
            serializers.CharField(max_length=200).run_validation(code)
        return values


class PartSerializer(serializers.Serializer):
    indicator = serializers.CharField(source="criterion.code")
    name = serializers.CharField(source="criterion")
    weight = serializers.FloatField(source="criterion.share", help_text="Of the whole, 0 to 1.")
    value = serializers.FloatField(allow_null=True, help_text="Null where it is missing.")
    points = serializers.FloatField(allow_null=True)
    contribution = serializers.FloatField(allow_null=True)


class NeededChangeSerializer(serializers.Serializer):
    indicator = serializers.CharField(source="criterion.code")
    value = serializers.FloatField()
    needed = serializers.FloatField()


class AppraisalSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="appraisal.pk")
    partnership = serializers.IntegerField(source="appraisal.partnership_id")
    employer = serializers.CharField(source="appraisal.partnership.employer.name")
    name = serializers.CharField(source="appraisal.partnership.name")
    year = serializers.IntegerField(source="appraisal.year_id")
    scheme = serializers.IntegerField(source="score.scheme.pk")
    score = serializers.FloatField(source="score.graded_total", allow_null=True)
    grade = serializers.CharField(source="score.grade", help_text="Empty with too little known.")
    panel_grade = serializers.CharField(source="appraisal.panel_grade")
    rank = serializers.IntegerField(allow_null=True)
    coverage = serializers.FloatField(
        source="score.coverage", help_text="The weight that is known."
    )
    values = serializers.DictField(
        source="appraisal.values", child=Figure(), help_text="All that was entered, scored or not."
    )
    indicators = PartSerializer(source="score.parts", many=True)
    next_grade = serializers.CharField(source="score.next_grade")
    smallest_change = NeededChangeSerializer(source="score.smallest_change", many=True)


class CriterionSerializer(serializers.ModelSerializer):
    code = serializers.CharField(read_only=True)
    name = serializers.CharField(source="indicator.name", max_length=190)
    weight = _percent()
    lowest = Figure(default=0)
    highest = Figure()
    full_at = Figure(allow_null=True, required=False)

    class Meta:
        model = Criterion
        fields = ["code", "name", *TERMS]


class GroupWeightsSerializer(serializers.Serializer):
    people = _percent()
    finance = _percent()
    materials = _percent()


class SchemeSerializer(serializers.ModelSerializer):
    group_weights = GroupWeightsSerializer()
    a_from = _percent()
    b_from = _percent()
    criteria = CriterionSerializer(many=True, max_length=MOST_INDICATORS)  # type: ignore[call-arg]
    years = serializers.PrimaryKeyRelatedField(many=True, read_only=True)  # type: ignore[var-annotated]
    from_year = serializers.IntegerField(
        min_value=1,
        max_value=9999,
        write_only=True,
        allow_null=True,
        default=None,
        help_text="Open years from this one on move to the new scheme.",
    )

    class Meta:
        model = Scheme
        fields = ["id", "group_weights", "a_from", "b_from", "criteria", "years", "from_year"]
