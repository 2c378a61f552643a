"""Which forecasts a client asks for, and the queries that read them."""

from functools import cache, cached_property
from typing import Any

import django_filters
from django.db.models import BigIntegerField, CharField, QuerySet
from django.http import QueryDict
from django.utils.translation import gettext
from django_filters.utils import translate_validation
from rest_framework import serializers

from gradcast.accounts.models import Account
from gradcast.api.paging import beyond
from gradcast.errors import RefusalError
from gradcast.memory import Memory
from gradcast.prepared import Prepared, Slot
from graduates.models import Student
from graduates.models.students import reach_of
from mining.api.forecast_json import Row, as_rows
from mining.late_warnings import warned
from mining.models import DEFAULT_STUDY, GRADUATION_STUDY, ReplacedForecast, TrainedModel
from mining.studies import study_named

ORDER = "student_id"


class ForecastFilter(django_filters.FilterSet):
    cohort = django_filters.NumberFilter("student__cohort__year", min_value=1, max_value=9999)
    major = django_filters.CharFilter("student__major__name")
    college = django_filters.CharFilter("student__college__name")
    predicted = django_filters.CharFilter()
    min_risk = django_filters.NumberFilter("risk", "gte")
    warning = django_filters.BooleanFilter(method="warned", help_text="For graduation.")
    # Whose forecasts they are, if not the published model's.
    model_id: int | None = None

    def warned(self, forecasts: QuerySet[Any], name: str, is_wanted: bool) -> QuerySet[Any]:
        test = warned(self.model_id)
        return forecasts.filter(test if is_wanted else ~test)


class StudySerializer(serializers.Serializer):
    study = serializers.ChoiceField([DEFAULT_STUDY, GRADUATION_STUDY], default=DEFAULT_STUDY)


class PullSerializer(StudySerializer):
    model = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31, help_text="Set by `next`. Leave it out."
    )
    stream = serializers.BooleanField(
        default=False, help_text="Send them all in one answer, a forecast to a line."
    )


def pull_for(query: QueryDict, account: Account, memory: Memory) -> "Pull":
    asked = tuple((name, str(value)) for name, value in query.items() if name != "cursor")
    return memory.recall((Pull, asked, reach_of(account)), lambda: Pull(query.dict(), account))


class Pull:
    """It keeps to one training's forecasts, even across a publish."""

    def __init__(self, query: dict[str, Any], account: Account) -> None:
        asked = PullSerializer(data={name: value for name, value in query.items() if value})
        asked.is_valid(raise_exception=True)
        self._query, self._reach = query, Student.objects.visible_to(account)
        self._study = study_named(asked.validated_data["study"])
        self._current = self._narrowed(self._study.current_forecasts(account))
        self._published = TrainedModel.objects.filter(study=self._study.name, is_published=True)
        self._window = cache(self._prepare_window)
        self.is_stream: bool = asked.validated_data["stream"]
        self.model: int | None = asked.validated_data.get("model") or (
            self._published.values_list("pk", flat=True).first()
        )

    def one(self, number: str) -> list[Row]:
        if rows := self._by_number.rows(number=number):
            return rows
        present = self._reach.with_number(number).exclude(number=number)
        return [row for each in present.only("number") for row in self.one(each.number)]

    def window(self, key: int | None, backwards: bool, most: int) -> list[Row]:
        rows = self._window(key is None, backwards, most).rows(key=key or 0)
        # Asked in this order, a publish between the two queries cannot lose a page.
        if rows or not self.model or self._published.filter(pk=self.model).exists():
            return rows
        replaced = ReplacedForecast.objects.filter(study=self._study.name, model__in=self._family)
        waiting = self._study.awaiting_forecast() & self._reach
        theirs = self._narrowed(replaced.filter(student__in=waiting), self.model)
        rows = list(as_rows(beyond(theirs, ORDER, key, backwards))[:most])
        if not rows and not replaced.exists():
            raise RefusalError(gettext("That model's forecasts are gone. Start again."))
        return rows

    @cached_property
    def _family(self) -> list[int]:
        if not self.model:
            return []
        return list(TrainedModel(pk=self.model).family().values_list("pk", flat=True))

    @cached_property
    def _by_number(self) -> Prepared:
        return Prepared(as_rows(self._current.filter(student__number=Slot("number", CharField()))))

    def _prepare_window(self, is_first: bool, backwards: bool, most: int) -> Prepared:
        key = None if is_first else Slot("key", BigIntegerField())
        pinned = self._current.filter(model__in=self._family)
        return Prepared(as_rows(beyond(pinned, ORDER, key, backwards))[:most])

    def _narrowed(self, forecasts: QuerySet[Any], model: int | None = None) -> QuerySet[Any]:
        filters = ForecastFilter(self._query, forecasts)
        filters.model_id = model
        if not filters.is_valid():
            raise translate_validation(filters.errors)
        narrowed: QuerySet[Any] = filters.qs
        return narrowed
