"""Training published models again on a schedule, and deciding whether to publish the new one."""

from datetime import date, timedelta
from typing import TYPE_CHECKING

from django.utils import timezone

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.models import ACTIVE_STATES, Run
from gradcast.runs.queue import Job
from graduates.models.students import MOST_TERMS
from mining.models import Retraining, TrainedModel

if TYPE_CHECKING:
    from mining.contest import Contest

_JOB = "mining.retraining.retrain"


def next_trainings(schedule: Retraining) -> list[tuple[TrainedModel, date]]:
    """Each published model, and the day from which it is due."""
    if not schedule.every_days:
        return []
    days = []
    for model in TrainedModel.objects.light().filter(is_published=True).order_by("study"):
        trained_on = timezone.localdate(model.created_at)
        tried_on = date.fromisoformat(schedule.done_on.get(model.study, trained_on.isoformat()))
        days.append((model, max(trained_on, tried_on) + timedelta(schedule.every_days)))
    return days


def due_retrainings(today: date) -> list[Job]:
    under_way = Run.objects.filter(job=_JOB, state__in=ACTIVE_STATES)
    return [
        Job(
            _JOB,
            Phrase("Retrain on %(title)s", title=model.load_study().title),
            {"study_name": model.study},
        )
        for model, day in next_trainings(Retraining.present())
        if day <= today and not under_way.filter(arguments__study_name=model.study).exists()
    ]


def retrain(work: Work, study_name: str) -> None:
    # Imported late, so that the scheduler and the pages do not load the learners.
    from mining.contest import Contest
    from mining.forecasting import make_published
    from mining.studies import study_named
    from mining.training import learn_stages, store

    published = TrainedModel.objects.published(study_name)
    if published is None:
        raise RefusalError(Phrase("No model is published any more, so none is retrained."))
    work.report(0.05, Phrase("Gathering the records"))
    study = published.load_study()
    offered = {each.key for each in study.as_of(MOST_TERMS).attributes()}
    stages = study_named(study_name, study.options.for_attributes(offered)).stages()
    contest = Contest(published)
    *earlier, lead = learn_stages(work, stages, published.algorithm, on_held_out=contest.add)
    work.report(0.85, Phrase("Storing the model"))
    with work.committing():
        schedule = Retraining.objects.select_for_update().get_or_create(id=1)[0]
        publish, why = _decide(schedule, published, contest)
        origin = Phrase(
            "It was trained on schedule, with the options of %(model)s.", model=published.title
        )
        lead.notes = [origin, contest.in_words(), why, *lead.notes]
        store(work, lead, earlier)
        if publish:
            make_published(lead, None)
        schedule.done_on[study_name] = timezone.localdate().isoformat()
        schedule.save(update_fields=["done_on"])
        work.result = {"model": lead.pk}


def _decide(schedule: Retraining, published: TrainedModel, contest: "Contest") -> tuple[bool, str]:
    if not (schedule.every_days and schedule.publishes):
        return False, Phrase("It was not published by itself: that is left to an admin.")
    as_it_was = {"pk": published.pk, "is_published": True, "published_at": published.published_at}
    if not TrainedModel.objects.filter(**as_it_was).exists():
        return False, Phrase("It was not published by itself: someone published a model meanwhile.")
    if not contest.has_enough_students:
        return False, Phrase("It was not published by itself: the two could not be compared.")
    if not contest.new_is_no_worse:
        return False, Phrase("It was not published by itself: it did worse.")
    return True, Phrase("It was published by itself: it did no worse.")
