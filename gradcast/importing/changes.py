"""Describing what an import changes, old beside new, for people to read."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django.db.models import Field
from django.utils.translation import gettext

from gradcast.importing.history import Step

_CHANGES_SHOWN = 200


def count_changes(steps: list[Step]) -> list[dict[str, Any]]:
    return [
        {
            "what": str(model._meta.verbose_name_plural),
            "new": sum(len(step.created) for step in steps if step.model is model),
            "changed": sum(len(step.after) for step in steps if step.model is model),
        }
        for model in dict.fromkeys(step.model for step in steps)
    ]


def list_changes(steps: list[Step]) -> list[dict[str, str]]:
    labels = _Labels(steps)
    every = (change for step in steps for change in _changes_in(step, labels))
    return list(islice(every, _CHANGES_SHOWN))


def shown_value(field: Field, value: Any) -> str:
    if isinstance(value, bool):
        return gettext("yes") if value else gettext("no")
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(getattr(field, "shown", dict(field.flatchoices).get)(value) or value)


class _Labels:
    """Values as people know them: a major's name for its ID, an ID number masked."""

    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps
        self._linked: dict[tuple[Any, Any], str] = {}

    def of(self, field: Field, value: Any) -> str:
        if value is None or value == "":
            return ""
        if field.related_model:
            if (field.related_model, value) not in self._linked:
                self._linked[field.related_model, value] = self._find(field.related_model, value)
            return self._linked[field.related_model, value]
        return shown_value(field, value)

    def _find(self, model: Any, pk: Any) -> str:
        for step in self._steps:
            if step.model is model and (made := step.created[step.created[step.pk] == pk]).size:
                return self._unsaved(model, made.iloc[0].to_dict(), step.key)
        return str(model._default_manager.get(pk=pk))

    def _unsaved(self, model: Any, row: dict[str, Any], key: Sequence[str]) -> str:
        """What its key links to may be just as new, and in a preview is not stored."""
        fields = [each for each in model._meta.concrete_fields if each.attname in key]
        if any(each.related_model for each in fields):
            return ": ".join(filter(None, (self.of(each, row[each.attname]) for each in fields)))
        return str(model(**row))


def _changes_in(step: Step, labels: _Labels) -> Iterator[dict[str, str]]:
    fields = {field.attname: field for field in step.model._meta.concrete_fields}
    olds, news = (
        rows.head(_CHANGES_SHOWN).to_dict("records") for rows in (step.before, step.after)
    )
    for old, new in zip(olds, news, strict=True):
        record = ", ".join(filter(None, (labels.of(fields[k], old[k]) for k in step.key)))
        for name, value in new.items():
            field = fields[name]
            if isinstance(value, dict):
                cells = [(key, old[name].get(key, ""), each) for key, each in value.items()]
                cells = [cell for cell in cells if cell[1] != cell[2]]
            elif value != old[name]:
                was, now = labels.of(field, old[name]), labels.of(field, value)
                cells = [(str(field.verbose_name), was, now)]
            else:
                cells = []
            for label, was, now in cells:
                yield {"record": record, "field": label, "old": was, "new": now}
