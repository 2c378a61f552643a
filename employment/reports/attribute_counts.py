"""Counting students by outcome class and the value of each attribute."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Count, TextField
from django.db.models.functions import Cast
from django.utils.functional import Promise
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employment.models import Ability, Band
from employment.population import Population
from gradcast.forms import key_in
from gradcast.frames import read_frame
from graduates.importers.extras import extra_columns
from graduates.models import (
    AttributeKind,
    AttributeUse,
    College,
    ExtraAttribute,
    Gender,
    Major,
)
from graduates.models.students import StudentQuerySet

_CLASS = "summary__outcome_class"
# Each list is counted in one query, so its attributes have few values between them.
_RECORDED: list[dict[str, Promise]] = [
    {
        "summary__professional_grade": _("Professional course grade"),
        "summary__basic_grade": _("Public basic course grade"),
        "summary__practical_grade": _("Practical course grade"),
        "summary__competition_ability": _("Competition ability"),
        "class_cadre": _("Class cadre"),
        "english_level": _("English level"),
    },
    {"college": _("College"), "major": _("Major")},
    {"gender": _("Gender"), "political_status": _("Political status"), "origin": _("Origin")},
]
_LINKS: dict[str, Any] = {"college": College, "major": Major}
_FEWEST_TO_BAND = 6


@dataclass
class Counted:
    key: str
    label: str
    # A row for each value, and a column for each class's primary key.
    counts: pd.DataFrame
    # For values that are not shown as they are stored. Its order is that of the rows.
    names: dict[Any, Any] = field(default_factory=dict)


def count_attributes(students: StudentQuerySet, population: Population) -> Iterator[Counted]:
    """`students` are those of the population who have an outcome."""
    for labels in _RECORDED:
        if labels.keys() == _LINKS.keys():
            # The outcomes have these themselves, which spares a join.
            columns = ["outcome_class_id", *(f"{name}_id" for name in labels)]
            groups = population.outcomes_by(*columns, outcome_class_id__isnull=False)
        else:
            groups = list(students.values_list(_CLASS, *labels).annotate(n=Count("*")).order_by())
        rows = pd.DataFrame(groups, columns=[_CLASS, *labels, "n"], dtype=object)
        for lookup, label in labels.items():
            yield Counted(lookup, str(label), _crossed(rows, rows[lookup]), _names(lookup))
    rows, extras = _extras(students, by="n")
    for attribute, values in extras.items():
        order = values.cat.categories if attribute.kind == AttributeKind.NUMBER else []
        counts = _crossed(rows, values.astype(object))
        yield Counted(f"extra_{attribute.pk}", attribute.name, counts, {v: v for v in order})


def with_value(students: StudentQuerySet, key: str, value: str) -> StudentQuerySet:
    if any(key in labels for labels in _RECORDED):
        return students.filter(**{key: key_in(value) if key in _LINKS else value})
    rows, extras = _extras(students, by="pk")
    values = {f"extra_{attribute.pk}": each for attribute, each in extras.items()}[key]
    return students.among(rows["pk"][values == value].tolist())


def _crossed(rows: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """Students without a value are left out, as in the paper's table."""
    codes, distinct = pd.factorize(values.where(values != "", None))
    of_class, classes = pd.factorize(rows[_CLASS])
    counts = np.zeros((len(distinct) + 1, len(classes)), dtype=int)
    np.add.at(counts, (codes, of_class), rows["n"].to_numpy(dtype=int))
    return pd.DataFrame(counts[:-1], pd.Index(distinct, dtype=object), classes)


def _names(lookup: str) -> dict[Any, Any]:
    if lookup in _LINKS:
        return dict(_LINKS[lookup].objects.values_list("pk", "name"))
    if lookup.endswith("_grade"):
        return dict(Band.choices)
    names: dict[str, dict[Any, Any]] = {
        "summary__competition_ability": dict(Ability.choices),
        "gender": dict(Gender.choices),
        "class_cadre": {True: gettext("Yes"), False: gettext("No")},
        "english_level": {"none": gettext("None")},
    }
    return names.get(lookup, {})


def _extras(
    students: StudentQuerySet, by: str
) -> tuple[pd.DataFrame, dict[ExtraAttribute, pd.Series]]:
    """Rows `by` student ("pk") or by like students ("n"), and each attribute's value in them."""
    attributes = list(ExtraAttribute.objects.exclude(use=AttributeUse.NEVER))
    if not attributes:
        return pd.DataFrame(), {}
    groups = students.annotate(text=Cast("extra", TextField())).values(_CLASS, "text")
    groups = groups.values(_CLASS, "text", "pk") if by == "pk" else groups
    rows = read_frame(groups.annotate(n=Count("*")).order_by(), _CLASS, "text", *{by, "n"})
    extras = pd.Series(json.loads(f"[{','.join(rows['text'])}]"), dtype=object)
    columns = extra_columns(extras, attributes)
    return rows, {
        each: _banded(columns[each.name], rows["n"])
        if each.kind == AttributeKind.NUMBER
        else columns[each.name]
        for each in attributes
    }


def _banded(values: pd.Series, weights: pd.Series) -> pd.Series:
    """A number's quarters, or its own values if it has only a few."""
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    known = np.repeat(numbers.to_numpy(), weights.to_numpy(dtype=int))
    known = known[np.isfinite(known)]
    tops = np.unique(known)
    if len(tops) >= _FEWEST_TO_BAND:
        tops = np.unique(np.quantile(known, [0.25, 0.5, 0.75, 1], method="inverted_cdf"))
    lows = [known[known > below].min() for below in [-np.inf, *tops][:-1]]
    names = [
        f"{low:.15g}" if low == top else f"{low:.15g}–{top:.15g}"
        for low, top in zip(lows, tops, strict=True)
    ]
    codes = np.where(np.isfinite(numbers), tops.searchsorted(numbers), -1)
    return pd.Series(pd.Categorical.from_codes(codes, names), values.index)
