"""The runs that mining offers. Naming one loads none of the learners."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date
from typing import Any

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.runs.queue import Job
from mining.learners import LEARNER_NAMES
from mining.models import DEFAULT_STUDY, GRADUATION_STUDY, TrainedModel
from mining.options import TrainingOptions
from mining.studies import study_named
from mining.studies.base import Study


def training_job(
    *,
    study: str = DEFAULT_STUDY,
    algorithm: str = "",
    publish: bool = False,
    **options: Any,
) -> Job:
    algorithm = algorithm or study_named(study).default_algorithm
    chosen = _checked(study, [algorithm], TrainingOptions(**options))
    if publish:
        _check_publishable(chosen)
    return Job(
        "mining.training.train",
        Phrase(
            "Train and publish %(algorithm)s on %(title)s", algorithm=algorithm, title=chosen.title
        )
        if publish
        else Phrase("Train %(algorithm)s on %(title)s", algorithm=algorithm, title=chosen.title),
        {"study_name": study, "options": asdict(chosen.options)}
        | {"algorithm": algorithm, "publish": publish},
    )


def comparison_job(
    *, study: str = DEFAULT_STUDY, algorithms: Sequence[str] = LEARNER_NAMES, **options: Any
) -> Job:
    chosen = _checked(study, algorithms, TrainingOptions(**options))
    return Job(
        "mining.training.compare_algorithms",
        Phrase("Compare algorithms on %(title)s", title=chosen.title),
        {"study_name": study, "options": asdict(chosen.options)}
        | {"algorithms": [name for name in LEARNER_NAMES if name in algorithms]},
    )


def publishing_job(model: TrainedModel) -> Job:
    _check_publishable(model.load_study())
    model = model.lead or model
    return Job(
        "mining.forecasting.publish",
        Phrase("Publish model %(number)s", number=model.pk),
        {"model_id": model.pk},
    )


def due_withdrawals(today: date) -> list[Job]:
    title = Phrase("Withdraw the forecasts whose time has passed")
    return [
        Job("mining.forecasting.withdraw_settled", title, {"model_id": model.pk})
        for model in TrainedModel.objects.light().filter(is_published=True)
        if model.load_study().lapsed_forecasts().exists()
    ]


def _checked(name: str, algorithms: Sequence[str], options: TrainingOptions) -> Study:
    """The study, with the attributes to add named by their keys."""
    for algorithm in set(algorithms) - set(LEARNER_NAMES):
        raise RefusalError(
            Phrase(
                "There is no algorithm “%(algorithm)s”. Choose %(learner_names)s.",
                algorithm=algorithm,
                learner_names=", ".join(LEARNER_NAMES),
            )
        )
    options.check(algorithms)
    if options.term and name != GRADUATION_STUDY:
        raise RefusalError(Phrase("Only the study graduation goes by terms."))
    added = dict.fromkeys(map(study_named(name, options).key_to_add, options.add))
    return study_named(name, replace(options, add=list(added)))


def _check_publishable(study: Study) -> None:
    if not study.forecasts_students:
        raise RefusalError(
            Phrase("This model is not about your students, so it cannot be published.")
        )
