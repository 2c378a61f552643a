"""Stored forecasts as the API gives them. Whatever students share is worded only once."""

import json
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any

import orjson
from django.db.models import OuterRef, QuerySet, Subquery, TextField
from django.db.models.functions import Cast
from django.utils import translation

from employment.reports.small_groups import SMALLEST_GROUP
from gradcast.accounts.models import Account
from gradcast.memory import Memory
from graduates.models import Student
from mining.late_warnings import is_warned
from mining.models import Forecast, TrainedModel
from mining.wording import Wording

# The student's key and ID, then the columns that `as_rows` names.
Row = tuple[Any, ...]
_MARK = "\0"  # No stored text has one.
_MOST_PATHS, _MOST_STATEMENTS = 2_000, 20_000


def as_rows(forecasts: QuerySet[Any], *more: str) -> QuerySet[Any]:
    texts = (Cast(each, TextField()) for each in ("probabilities", "reasons", "inputs"))
    # PostgreSQL would answer a join by reading every student up to the page's first.
    number = Subquery(Student.objects.filter(pk=OuterRef("student")).values("number"))
    plain = "student_id", number, "model_id", "predicted", "risk", "made_at"
    return forecasts.values_list(*plain, *texts, *more)


def row_of(unsaved: Forecast) -> Row:
    texts = map(json.dumps, (unsaved.probabilities, unsaved.reasons, unsaved.inputs))
    return None, None, unsaved.model_id, unsaved.predicted, unsaved.risk, unsaved.made_at, *texts


def shown(rows: Iterable[Row], account: Account, memory: Memory) -> list[dict[str, Any]]:
    reader = account.is_in_office, translation.get_language()

    @lru_cache
    def teller(model: int) -> _Teller:
        return memory.recall((_Teller, model, reader), lambda: _Teller(model, account.is_in_office))

    return [teller(row[2]).tell(*row[1:9]) for row in rows]


class _Step:
    """A reason, but for the student's own value."""

    def __init__(self, wording: Wording, predicted: str, reason: dict[str, Any]) -> None:
        self.attribute, self._wording, self._reason = reason["attribute"], wording, reason
        self._worded = wording.word(reason, predicted)
        self.support = self._worded.support
        self._frames: dict[tuple[bool | None, bool], list[str]] = {}

    def tell(self, statement: str, value: object, has_counts: bool) -> dict[str, Any]:
        kind = None if value is None else value == 0, has_counts
        if (frame := self._frames.get(kind)) is None:
            fact = self._wording.in_context(_MARK, self._reason, value)
            text = replace(self._worded, fact=fact).text if has_counts else fact
            frame = self._frames[kind] = text.split(_MARK)
        return {
            "text": statement.join(frame),
            "attribute": self.attribute,
            "matching": self._worded.matching if has_counts else None,
            "support": self.support if has_counts else None,
        }


class _Teller:
    """For one model, language and kind of reader."""

    def __init__(self, model: int, is_in_office: bool) -> None:
        self._model = TrainedModel.objects.light().get(pk=model)
        self._wording, self._is_in_office = Wording(self._model), is_in_office
        self._places = [(each.code, each.index) for each in self._wording.classes]
        self._beats_base_rate, self._term = self._model.beats_base_rate, self._model.stage
        self._statement = lru_cache(_MOST_STATEMENTS)(self._wording.statement)
        self._path = lru_cache(_MOST_PATHS)(self._read_path)
        self._step = lru_cache(_MOST_PATHS)(self._read_step)

    def tell(
        self,
        number: str | None,
        model: int,
        predicted: str,
        risk: float | None,
        made_at: datetime,
        probabilities: str,
        reasons: str,
        inputs: str,
    ) -> dict[str, Any]:
        chances, values, told = orjson.loads(probabilities), orjson.loads(inputs), []
        for step, has_counts in self._path(predicted, reasons):
            value = values.get(step.attribute)
            told.append(step.tell(self._statement(step.attribute, value), value, has_counts))
        forecast = {
            "student_id": number,
            "predicted": predicted,
            "probabilities": {code: chances[index] for code, index in self._places},
            "risk": risk,
            "reasons": told,
            "inputs": values,
            "model": model,
            "beats_base_rate": self._beats_base_rate,
            "made_at": made_at,
        }
        if self._term:
            forecast |= {"term": self._term, "warning": is_warned(risk, self._model)}
        return forecast

    def _read_path(self, predicted: str, reasons: str) -> list[tuple[_Step, bool]]:
        """Each step, and whether the reader may see its counts."""
        path, wider = [], self._model.rows
        # In an ensemble or a fuzzy tree these are each student's own, and are not shown.
        unshown = {"shift": [0] * len(self._places), "parts": []}
        for reason in orjson.loads(reasons):
            step = self._step(predicted, orjson.dumps(reason | unshown))
            # A count of a few, or the difference of two counts, would give their outcomes away.
            is_telling = step.support < SMALLEST_GROUP or 0 < wider - step.support < SMALLEST_GROUP
            path.append((step, self._is_in_office or not is_telling))
            if self._model.is_tree and not is_telling:
                wider = step.support
        return path

    def _read_step(self, predicted: str, reason: bytes) -> _Step:
        return _Step(self._wording, predicted, orjson.loads(reason))
