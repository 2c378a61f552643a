"""The report `associations`: each attribute against the outcome, as in the paper's Table 5."""

from collections.abc import Mapping

import pandas as pd
from django.utils.translation import gettext, gettext_lazy

from employment.class_colours import colours_of
from employment.models import OutcomeClass
from employment.open_outcomes import UNKNOWN, in_open_cohort
from employment.population import LivePopulation
from employment.reports.attribute_counts import Counted, count_attributes, with_value
from employment.reports.base import Keys, Report
from employment.reports.tables import Column, Row, Table, share
from gradcast.forms import key_in
from graduates.models import Cohort
from graduates.models.students import CohortQuerySet, StudentQuerySet

_VALUES_LISTED = 12
_SIGNIFICANCE = 0.01


class AssociationsReport(Report):
    name = "associations"
    title = gettext_lazy("Attributes")
    purpose = gettext_lazy("Each attribute against the outcome. Association is not cause.")

    @classmethod
    def usual_cohort(cls, cohorts: CohortQuerySet) -> Cohort | None:
        return cohorts.exclude(pk__in=cohorts.open()).first() or cohorts.graduating()

    def make_tables(self) -> list[Table]:
        students = self._known()
        if self.scope.students().filter(in_open_cohort()).exists():
            self.notes.append(
                gettext("This includes a cohort that is still open. Early signers are not typical.")
            )
        live = LivePopulation(self.scope.account, None, **self.scope.groups())
        telling = [each for each in count_attributes(students, live) if len(each.counts) > 1]
        strengths = {each.key: _strength(each) for each in telling}
        telling.sort(key=lambda each: -strengths[each.key].cells["strength"])
        classes = list(OutcomeClass.objects.all())
        columns = [
            Column("students", gettext("Students")),
            Column("strength", gettext("Cramér's V"), "number"),
            Column("reading", gettext("Association"), "text"),
        ]
        ranking = Table(
            "strength",
            gettext("Strength of association"),
            gettext("Attribute"),
            columns,
            [strengths[each.key] for each in telling],
            gettext("V runs from 0, for no association, to 1."),
            drawn=["strength"],
        )
        return [ranking, *(_table(each, classes) for each in telling)]

    def students(self, where: Mapping[str, str]) -> Keys:
        students = with_value(self._known(), where["attribute"], where["value"])
        if "class" in where:
            students = students.filter(summary__outcome_class=key_in(where["class"]))
        return students.values("pk")

    def _known(self) -> StudentQuerySet:
        return self.scope.students().counted().exclude(UNKNOWN)


def _strength(counted: Counted) -> Row:
    from scipy.stats.contingency import association, chi2_contingency

    counts = counted.counts.loc[:, counted.counts.any()].to_numpy()
    strength = float(association(counts)) if counts.shape[1] > 1 else 0.0
    if chi2_contingency(counts, correction=False).pvalue > _SIGNIFICANCE:
        reading = gettext("Could be chance")
    elif strength < 0.1:
        reading = gettext("Weak")
    else:
        reading = gettext("Moderate") if strength < 0.3 else gettext("Strong")
    cells = {"students": int(counts.sum()), "strength": strength, "reading": reading}
    return Row(counted.label, cells)


def _table(counted: Counted, classes: list[OutcomeClass]) -> Table:
    colours = colours_of({each.code: each.placed is False for each in classes})
    classes = [each for each in classes if each.pk in counted.counts]
    counts = counted.counts[[each.pk for each in classes]]
    commonest = counts.sum(axis=1).nlargest(_VALUES_LISTED).index
    named = [value for value in counted.names if value in commonest]
    values = [*named, *sorted(set(commonest) - set(named))]

    def row(name: str, of_class: pd.Series, where: dict[str, object] | None) -> Row:
        pairs = list(zip(classes, of_class.tolist(), strict=True))
        total, is_marked = sum(n for _, n in pairs), all(c.placed is not None for c in classes)
        placed = sum(n for each, n in pairs if each.placed) if is_marked else None
        cells = {f"in:{each.code}": n for each, n in pairs}
        return Row(name, cells | {"students": total, "rate": share(placed, total)}, where)

    by_value = dict(counts.iterrows())
    rows = [
        row(str(counted.names.get(v, v)), by_value[v], {"attribute": counted.key, "value": v})
        for v in values
    ]
    if len(counts) > len(values):
        rows.append(row(gettext("All others"), counts.drop(commonest).sum(), None))
    of_classes = [
        Column(f"in:{each.code}", each.label, where={"class": each.pk}, colour=colours[each.code])
        for each in classes
    ]
    columns = [
        *of_classes,
        Column("students", gettext("Students"), where={}),
        Column("rate", gettext("Placed"), "share"),
    ]
    key, drawn = counted.key.removeprefix("summary__"), [each.key for each in of_classes]
    return Table(key, counted.label, counted.label, columns, rows, "", drawn, "stacked")
