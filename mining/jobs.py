"""The runs that mining offers. Naming one loads none of the numerical libraries."""

from collections.abc import Sequence

from gradcast.errors import RefusalError
from gradcast.runs.queue import Job
from mining.learners import LEARNER_NAMES
from mining.models import DEFAULT_ALGORITHM, DEFAULT_STUDY, TrainedModel
from mining.studies import study_named


def training_job(
    *,
    study: str = DEFAULT_STUDY,
    algorithm: str = DEFAULT_ALGORITHM,
    publish: bool = False,
    allow_protected: Sequence[str] = (),
    leave_out: Sequence[str] = (),
) -> Job:
    chosen = study_named(study)
    if algorithm not in LEARNER_NAMES:
        raise RefusalError(
            f"There is no algorithm “{algorithm}”. Choose {', '.join(LEARNER_NAMES)}."
        )
    keys = [attribute.key for attribute in chosen.attributes()]
    if unknown := [key for key in [*allow_protected, *leave_out] if key not in keys]:
        raise RefusalError(f"There is no attribute “{unknown[0]}”. Choose from: {', '.join(keys)}.")
    options = {"allow_protected": sorted(allow_protected), "leave_out": sorted(leave_out)}
    return Job(
        "mining.training.train",
        f"Train{' and publish' if publish else ''} {chosen.label.lower()} forecasts ({algorithm})",
        {"study_name": study, "algorithm": algorithm, "options": options, "publish": publish},
    )


def publishing_job(model: TrainedModel) -> Job:
    return Job("mining.forecasting.publish", f"Publish model {model.pk}", {"model_id": model.pk})
