"""Everything that has happened to a student, newest first."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.utils import timezone

from graduates.models import Student
from mining.models import DEFAULT_STUDY


@dataclass
class Moment:
    on: date
    # Chooses the part of the template that shows the record.
    kind: str
    record: Any
    at: datetime | None = None


def timeline_of(student: Student) -> list[Moment]:
    related = ["destination", "stated_class", "employer", "employer_type"]
    outcomes = list(student.outcomes.select_related(*related).order_by("reported_on"))
    forecast = student.forecasts.filter(study=DEFAULT_STUDY).exclude(predicted="").first()
    moments = [
        *(Moment(each.on, "contact", each, each.created_at) for each in student.contacts.all()),
        *(
            Moment(timezone.localdate(e.at), "event", e, e.at)
            for e in student.events.order_by("pk")
        ),
        *(Moment(each.reported_on, "superseded", each) for each in outcomes[:-1]),
        *(Moment(each.reported_on, "outcome", each) for each in outcomes[-1:]),
    ]
    if forecast:
        made_at = forecast.made_at
        moments.append(Moment(timezone.localdate(made_at), "forecast", forecast, made_at))
    # An outcome has only a date. It is put last in its day, after what led to it.
    return sorted(moments, key=lambda each: (each.on, each.at or timezone.now()))[::-1]
