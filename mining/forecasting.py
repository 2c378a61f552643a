"""Making forecasts with a stored model, and keeping them current."""

import json

import pandas as pd
from django.utils import timezone
from django.utils.translation import gettext_noop

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.change_clock import next_change
from gradcast.frames import copy_rows, each_distinct, insert_frame, objects, replan, with_none
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from graduates.models import Student
from mining.learners.drift import drift
from mining.learners.tree import Tree
from mining.listing import refresh_listing
from mining.models import Forecast, ReplacedForecast, TrainedModel
from mining.reasons import blend_reasons, fuzzy_reasons, reasons_at
from mining.wording import Wording

# Bounds memory, whatever the size of the installation.
_STUDENTS_AT_ONCE = 20_000


def publish(work: Work, model_id: int) -> None:
    """The job that makes a stored model the published one, be it the newest or an earlier one."""
    work.report(0.1, Phrase("Forecasting every student whose outcome is open"))
    with work.committing():
        make_published(TrainedModel.objects.get(pk=model_id), work.run.owner)
        work.result = {"model": model_id}


def make_published(model: TrainedModel, account: Account | None) -> None:
    """Call inside `writing_records`: readers see all of the old forecasts or all of the new."""
    TrainedModel.objects.filter(study=model.study, is_published=True).update(is_published=False)
    ReplacedForecast.objects.filter(study=model.study).delete()
    current = Forecast.objects.filter(study=model.study, withdrawn_at=None)
    copy_rows(current, ReplacedForecast)
    model.is_published, model.published_at = True, timezone.now()
    model.save(update_fields=["is_published", "published_at"])
    audit(account, gettext_noop("Published a model"), model.title)
    # Who had a forecast until now, and who has one from now on.
    students = set(current.values_list("student", flat=True))
    refresh_forecasts(model, None)
    refresh_listing([*students.union(current.values_list("student", flat=True))])


def refresh_forecasts(model: TrainedModel, students: list[int] | None) -> None:
    """Forecast those of the students whose outcome is open, and withdraw the others' forecasts."""
    study, now = model.load_study(), next_change()
    waiting = list(study.awaiting_forecast().among(students).values_list("pk", flat=True))
    family, stages = list(model.family().light()), study.stage_of(waiting, model.load_attributes())
    stages = stages[stages.isin([member.stage for member in family])]
    stored = Forecast.objects.filter(study=model.study)
    theirs = stored if students is None else stored.filter(student__among=students)
    ended = theirs.filter(withdrawn_at=None).exclude(student__among=stages.index.tolist())
    ended.update(withdrawn_at=now)
    _forget_opted_out(model.study, students)

    # A handful of edits cannot move a whole cohort, and should not wait for it to be read.
    is_many = students is None or len(students) >= study.fewest_rows
    for member in family:
        judged = stages.index[stages == member.stage].tolist()
        if not (judged or is_many):
            continue
        forecaster, staged = Forecaster(member), study.as_of(member.stage)
        for start in range(0, len(judged), _STUDENTS_AT_ONCE):
            part = judged[start : start + _STUDENTS_AT_ONCE]
            inputs = staged.values(Student.objects.among(part), forecaster.attributes)
            rows = forecaster.rows(inputs).reset_index(names="student_id")
            stored.filter(student__among=part).delete()
            insert_frame(Forecast, rows.assign(study=model.study, model_id=member.pk, made_at=now))
        if is_many:
            member.drift = drift(member.profile, staged.waiting_values(forecaster.attributes))
            member.save(update_fields=["drift"])
    if students is None:
        replan(Forecast, len(stages))  # Every row names a model that the planner has not met.


def _forget_opted_out(study: str, students: list[int] | None) -> None:
    """Only an empty row stays, so that the feed of changes can say that it is withdrawn."""
    theirs = {"study": study, "student__in": Student.objects.among(students).filter(opted_out=True)}
    ReplacedForecast.objects.filter(**theirs).delete()
    Forecast.objects.filter(**theirs).update(
        predicted="", probabilities=[], risk=None, node=None, reasons=[], inputs={}
    )


def withdraw_settled(work: Work, model_id: int) -> None:
    """The job that follows a cohort's closing by the calendar, which no write announces."""
    with work.committing():
        study = TrainedModel.objects.light().get(pk=model_id).load_study()
        students = list(study.lapsed_forecasts().values_list("student", flat=True))
        study.lapsed_forecasts().update(withdrawn_at=next_change())
        refresh_listing(students)


class Forecaster:
    def __init__(self, model: TrainedModel) -> None:
        self.attributes, self._predictor = model.load_attributes(), model.load_predictor()
        self._wording = Wording(model)
        self._withheld = [each.key for each in self._wording.study.withheld(self.attributes)]

    def rows(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """A Forecast's own fields for each row of inputs, with its JSON fields as text."""
        predictor, inputs = self._predictor, inputs.assign(**dict.fromkeys(self._withheld))
        chances = predictor.predict_proba(inputs)
        if isinstance(predictor, Tree):
            nodes = objects(predictor.apply(inputs).tolist())
            reasons = (
                objects(fuzzy_reasons(predictor, inputs))
                if predictor.is_fuzzy
                else each_distinct(nodes, lambda node: json.dumps(reasons_at(predictor, node)))
            )
        else:
            nodes, reasons = (
                objects([None] * len(inputs)),
                objects(blend_reasons(predictor, inputs)),
            )
        keys = list(inputs)
        cells = zip(*(with_none(values).tolist() for _, values in inputs.items()), strict=True)
        return pd.DataFrame(
            {
                "node": nodes,
                "predicted": objects(predictor.classes[best] for best in chances.argmax(axis=1)),
                "probabilities": objects(map(json.dumps, chances.tolist())),
                "risk": objects(map(self._wording.risk, chances.tolist())),
                "reasons": reasons,
                "inputs": objects(json.dumps(dict(zip(keys, row, strict=True))) for row in cells),
            }
        ).set_axis(inputs.index)
