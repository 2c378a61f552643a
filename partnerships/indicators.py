"""Telling which indicator a name or a header means."""

from django.conf import settings
from django.utils import translation

from gradcast.spelling import letters, split_aliases
from partnerships.models import Indicator

# The columns of a file that are no indicator, and what a header can be mapped to besides.
_TAKEN = {
    *("employer", "year", "partnership", "kind", "college", "startson", "endson", "ourcontact"),
    *("theircontact", "grade", "ignore", "extra", "source", "values", ""),
}


def spellings_of(indicator: Indicator) -> list[str]:
    labels = []
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            labels.append(str(indicator.label))
    return list(dict.fromkeys([*labels, *split_aliases(indicator.aliases)]))


def new_code(name: str) -> str:
    return f"indicator {name}"[:200] if letters(name) in _TAKEN else name


class IndicatorNames:
    def __init__(self) -> None:
        stored = list(Indicator.objects.all())
        self._known = {letters(word): each for each in stored for word in spellings_of(each)}
        self._known |= {letters(word): each for each in stored for word in (each.code, each.name)}

    def find(self, name: str) -> Indicator | None:
        return self._known.get(letters(name))
