from django.utils.translation import gettext

from partnerships.models import Scheme
from partnerships.models.schemes import figure
from partnerships.scoring import Change


def change_in_words(change: Change) -> str:
    return (
        gettext("%(name)s from %(value)s to %(needed)s %(unit)s")
        % {
            "name": change.criterion,
            "value": figure(change.value),
            "needed": figure(change.needed),
            "unit": change.criterion.shown_unit,
        }
    ).strip()


def grades_in_words(scheme: Scheme) -> str:
    return gettext("Grade A begins at a score of %(a)s, and B at %(b)s.") % {
        "a": figure(scheme.a_from),
        "b": figure(scheme.b_from),
    }
