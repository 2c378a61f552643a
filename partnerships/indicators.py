"""Telling which indicator a name or a header means."""

from collections.abc import Callable

from django.conf import settings
from django.db.models import Max
from django.utils import translation

from gradcast.spelling import letters, split_aliases
from partnerships.default_names import is_default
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
    labels = [indicator.name]
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            labels.append(str(indicator.label))
    return list(dict.fromkeys(labels))


class IndicatorNames:
    def __init__(self) -> None:
        self.stored = list(Indicator.objects.all())
        self._aliased = self._by(lambda each: split_aliases(each.aliases))
        self._coded = self._by(lambda each: [each.code])
        # The code of an office's own indicator is its first name.
        self._named = self._by(lambda each: [] if is_default(each.name) else [each.code])
        self._named |= self._by(_names_of)

    def _by(self, words: Callable[[Indicator], list[str]]) -> dict[str, Indicator]:
        return {letters(word): each for each in self.stored for word in words(each)}

    def new(self, name: str) -> Indicator:
        is_taken = letters(name) in _TAKEN or letters(name) in self._coded
        return Indicator(name=name, code=f"indicator {name}" if is_taken else name)

    def named(self, name: str) -> Indicator | None:
        return self._named.get(letters(name))

    def find(self, name: str) -> Indicator | None:
        """One indicator's name goes before another's alias."""
        key = letters(name)
        return self._named.get(key) or self._coded.get(key) or self._aliased.get(key)

    def spellings_of(self, indicator: Indicator) -> list[str]:
        words = [*_names_of(indicator), *split_aliases(indicator.aliases)]
        return [word for word in words if self.find(word) == indicator]
