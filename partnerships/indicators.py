"""Telling which indicator a name or a header means."""

from django.conf import settings
from django.db.models import Max
from django.utils import translation

from gradcast.spelling import letters, split_aliases
from partnerships.models import Criterion, Indicator

# The columns of a file that are no indicator, and what a header can be mapped to besides.
_TAKEN = {
    *("employer", "year", "partnership", "kind", "college", "startson", "endson", "ourcontact"),
    *("theircontact", "grade", "ignore", "extra", "source", "values", ""),
}


def latest_criteria() -> dict[str, Criterion]:
    """How each indicator was last scored, by its code."""
    latest = Criterion.objects.values("indicator").annotate(last=Max("pk")).values("last")
    return {c.code: c for c in Criterion.objects.filter(pk__in=latest).select_related("indicator")}


def _names_of(indicator: Indicator) -> list[str]:
    labels = []
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            labels.append(str(indicator.label))
    return list(dict.fromkeys(labels))


def new_code(name: str) -> str:
    return f"indicator {name}"[:200] if letters(name) in _TAKEN else name


class IndicatorNames:
    def __init__(self) -> None:
        self.stored = list(Indicator.objects.all())
        self._named = {letters(word): each for each in self.stored for word in _names_of(each)}
        self._named |= {letters(w): each for each in self.stored for w in (each.code, each.name)}
        self._aliased = {
            letters(w): each for each in self.stored for w in split_aliases(each.aliases)
        }

    def named(self, name: str) -> Indicator | None:
        return self._named.get(letters(name))

    def find(self, name: str) -> Indicator | None:
        """One indicator's name goes before another's alias."""
        return self.named(name) or self._aliased.get(letters(name))

    def spellings_of(self, indicator: Indicator) -> list[str]:
        words = [*_names_of(indicator), *split_aliases(indicator.aliases)]
        return [word for word in words if self.find(word) == indicator]
