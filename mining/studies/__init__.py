from django.conf import settings
from django.utils.module_loading import import_string

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from mining.models import DEFAULT_STUDY
from mining.options import TrainingOptions
from mining.studies.base import Study


def study_named(name: str = DEFAULT_STUDY, options: TrainingOptions | None = None) -> Study:
    if name not in settings.STUDIES:
        raise RefusalError(
            Phrase(
                "There is no study “%(name)s”. Choose %(studies)s.",
                name=name,
                studies=", ".join(settings.STUDIES),
            )
        )
    study: Study = import_string(settings.STUDIES[name])(options or TrainingOptions())
    return study
