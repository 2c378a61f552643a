"""Whose risk of graduating late is high enough to warn of."""

from dataclasses import dataclass

from django.db.models import Q

from graduates.models import Student
from mining.models import GRADUATION_STUDY, Forecast, TrainedModel

LATE = "Late"


def _threshold(model: TrainedModel) -> float | None:
    """More likely than not, or twice the usual risk. None for a model that cannot tell."""
    if not model.beats_base_rate:
        return None
    return min(0.5, 2 * model.class_counts[model.classes.index(LATE)] / model.rows)


def is_warned(risk: float | None, model: TrainedModel) -> bool:
    threshold = _threshold(model)
    return threshold is not None and (risk or 0) >= threshold


def warned(model_id: int | None = None) -> Q:
    """The same test, of the forecasts of a model's training. By default, of the published one's."""
    models = TrainedModel.objects.only("lead").filter(study=GRADUATION_STUDY)
    lead = models.filter(Q(pk=model_id) if model_id else Q(is_published=True)).first()
    test = Q(pk=0)
    for model in lead.family().only("classes", "class_counts", "headline") if lead else ():
        if (threshold := _threshold(model)) is not None:
            test |= Q(model=model.pk, risk__gte=threshold)
    return test


@dataclass
class LateWarning:
    student: Student
    risk: float | None
    reason: tuple[str, str]


def warnings_of(students: list[int]) -> list[LateWarning]:
    """For students whom the Listing warns of, in the same order."""
    from mining.wording import Wording

    if not students:
        return []
    stored = Forecast.objects.filter(
        study=GRADUATION_STUDY, withdrawn_at=None, student__among=students
    )
    forecasts = {each.student_id: each for each in stored.select_related("student")}
    models = TrainedModel.objects.light().in_bulk({each.model_id for each in forecasts.values()})
    wordings = {pk: Wording(model) for pk, model in models.items()}
    return [
        LateWarning(each.student, each.risk, wordings[each.model_id].in_brief(each))
        for each in filter(None, map(forecasts.get, students))
    ]
