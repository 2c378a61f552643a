"""The order of Monday's list: how much a student needs help, times how long they have waited."""

from datetime import date
from typing import Any

from django.db.models import Case, Expression, F, FloatField, Func, Value, When
from django.db.models.functions import Coalesce, Greatest

from employment.models import Judgement
from mining.wording import Wording

# Waiting counts for (days + 7) / (days + 28): a quarter on the day of a contact, five eighths
# four weeks later, and in full for someone who has never been reached.
_SOONEST, _SCALE = 7, 28
_NEED_IF_HIGHER, _SHARE_IF_LOWER = 0.75, 0.25
# Without a forecast, need is (failed courses + 1) / (failed courses + 5).
_FAILED_SCALE = 5.0


class DaysSince(Func):
    output_field = FloatField()
    template, arg_joiner = "(%(expressions)s)::float", " - "

    def __init__(self, column: str, today: date) -> None:
        super().__init__(Value(today), F(column))

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template, joiner = "(julianday(%(expressions)s))", ") - julianday("
        return self.as_sql(compiler, connection, template=template, arg_joiner=joiner, **context)


def ranks_by_forecast(wording: Wording | None) -> bool:
    """Whether the published model can tell who is at risk."""
    return bool(wording and wording.model.beats_base_rate and wording.base_risk is not None)


def urgency(wording: Wording | None, today: date) -> Expression:
    """Of each row of the Listing."""
    need: Any
    if wording and ranks_by_forecast(wording):
        need = Coalesce("risk", Value(wording.base_risk))
    else:
        failed = Coalesce("failed_courses", 0)
        need = (failed + Value(1.0)) / (failed + Value(_FAILED_SCALE))
    judged = Case(
        When(case__judgement=Judgement.HIGHER, then=Greatest(need, Value(_NEED_IF_HIGHER))),
        When(case__judgement=Judgement.LOWER, then=need * Value(_SHARE_IF_LOWER)),
        default=need,
    )
    days = Greatest(DaysSince("case__last_contact_on", today), Value(0.0))
    waited = Case(
        When(case__last_contact_on=None, then=Value(1.0)),
        default=(days + Value(float(_SOONEST))) / (days + Value(float(_SCALE))),
    )
    return judged * waited
