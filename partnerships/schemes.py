"""Checking and storing a new scheme."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.database import writing_records
from gradcast.spelling import letters
from partnerships.computed import COMPUTED
from partnerships.indicators import IndicatorNames, latest_criteria
from partnerships.models import Appraisal, AppraisalYear, Criterion, Group, Indicator, Scheme
from partnerships.models.schemes import LARGEST_VALUE, MOST_INDICATORS, figure
from partnerships.units import stored_size

# What a scheme says of each indicator, besides its name.
TERMS = ["group", "weight", "unit", "direction", "lowest", "highest", "full_at", "is_count"]
# So that three weights of 33.3 will do.
_SLACK = 0.11


def adopt_scheme(
    *,
    group_weights: Mapping[str, float],
    a_from: float,
    b_from: float,
    criteria: Sequence[Mapping[str, Any]],
    from_year: int | None,
    by: Account,
) -> Scheme:
    """Each criterion has a `name` and TERMS. Open years from `from_year` on move to the scheme."""
    with writing_records():
        scheme = Scheme(group_weights=dict(group_weights), a_from=a_from, b_from=b_from)
        names = IndicatorNames()
        rows = [
            Criterion(
                indicator=names.find(each["name"]) or names.new(each["name"]),
                **{term: each[term] for term in TERMS if term in each},
            )
            for each in criteria
        ]
        moving = AppraisalYear.objects.filter(year__gte=from_year or 10_000, is_closed=False)
        if faults := list(_faults(scheme, rows)) or list(_clashes_with_values(rows, moving)):
            raise ValidationError(faults)
        scheme.group_weights = dict(
            zip(group_weights, _in_percent([*group_weights.values()]), strict=True)
        )
        scheme.made_at = timezone.now()
        scheme.save()
        for group in Group.values:
            members = [each for each in rows if each.group == group]
            for each, weight in zip(members, _in_percent([e.weight for e in members]), strict=True):
                each.scheme, each.weight = scheme, weight
                if not each.indicator.pk:
                    each.indicator.save()
        Criterion.objects.bulk_create(rows)
        moving.update(scheme=scheme)
        audit(by, gettext_noop("Changed the scheme of appraisal"), str(scheme.pk))
    return scheme


def _in_percent(weights: list[float]) -> list[float]:
    total = sum(weights)
    return weights if not total or math.isclose(total, 100) else [100 * w / total for w in weights]


def _clashes_with_values(
    criteria: list[Criterion], moving: QuerySet[AppraisalYear]
) -> Iterator[str]:
    """Values are not converted, and one off its scale would pass for the best or the worst."""
    before = latest_criteria()
    moved = list(Appraisal.objects.filter(year__in=moving))
    # A file is read in the latest unit, whatever its year.
    staying = AppraisalYear.objects.exclude(pk__in=moving)
    for each in criteria:
        was = before.get(each.code, each)
        old_size, new_size = (stored_size(c.code, c.unit) or 1 for c in (was, each))
        if old_size != new_size and (
            each.code in COMPUTED
            or Indicator.used_among([each.indicator.pk])
            or staying.filter(scheme__criterion__indicator=each.indicator).exists()
        ):
            yield gettext(
                "“%(name)s” has values in its present unit. For another unit, give it a new name."
            ) % {"name": each}
            continue
        for appraisal in moved:
            value = appraisal.values.get(each.code)
            if value is not None and (fault := each.off_the_scale(value)):
                yield f"{appraisal}: {fault}"
                break


def _faults(scheme: Scheme, criteria: list[Criterion]) -> Iterator[str]:
    if not 0 < scheme.b_from < scheme.a_from <= 100:
        yield gettext("Grade A must begin above grade B, and both between 0 and 100.")
    if not abs((total := sum(scheme.group_weights.values())) - 100) <= _SLACK:
        yield gettext("The weights of the three groups add up to %(total)s, not to 100.") % {
            "total": figure(total)
        }
    for group in Group:
        total = sum(each.weight for each in criteria if each.group == group)
        if (scheme.group_weights[group] or total) and not abs(total - 100) <= _SLACK:
            yield gettext("The weights under “%(group)s” add up to %(total)s, not to 100.") % {
                "group": group.label,
                "total": figure(total),
            }
    if (
        Indicator.objects.count() + sum(not each.indicator.pk for each in criteria)
        > MOST_INDICATORS
    ):
        yield gettext("There can be at most %(most)s indicators.") % {"most": MOST_INDICATORS}
    times = Counter(letters(each.indicator.name) for each in criteria)
    for each in criteria:
        name = {"name": each.indicator.label}
        if times.pop(letters(each.indicator.name), 0) > 1:
            yield gettext("“%(name)s” is there twice.") % name
        if not -LARGEST_VALUE <= each.lowest < each.highest <= LARGEST_VALUE:
            yield (
                gettext("The scale of “%(name)s” must run from a lower number to a higher.") % name
            )
        elif each.off_the_scale(each.best) or abs(each.best - each.worst) < 1 / LARGEST_VALUE:
            yield (
                gettext(
                    "Full marks for “%(name)s” must lie on its scale, and not at its worse end."
                )
                % name
            )
