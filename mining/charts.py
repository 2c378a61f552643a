"""Evaluation figures as the data that static/gradcast/charts.js draws."""

from collections.abc import Callable, Sequence
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.charts import Chart
from mining.models import Comparison
from mining.wording import Wording

_FEWEST_IN_A_POINT = 10
_BY_CLASS = {
    "accuracy": _("Accuracy"),
    "misjudgement": _("Misjudgement rate"),
    "precision": _("Precision"),
    "recall": _("Recall"),
    "f1": _("F1"),
}


def comparison_charts(comparison: Comparison, names: list[str], chosen: int) -> list[Chart]:
    """The paper's figures. `chosen` is the class whose curves are drawn."""

    def each(points: Callable[[dict[str, Any]], Sequence[Any]]) -> list[tuple[str, Sequence[Any]]]:
        return [(result["name"], points(result)) for result in comparison.results]

    def curve(name: str) -> list[tuple[str, Sequence[Any]]]:
        return each(lambda result: result["evaluation"]["per_class"][chosen][name])

    def bars(figure: str) -> list[tuple[str, Sequence[Any]]]:
        return each(lambda result: [c[figure] for c in result["evaluation"]["per_class"]])

    convergence = each(lambda result: list(enumerate(result["convergence"])))
    return [
        Chart(
            gettext("Convergence"),
            convergence,
            gettext("Splits, best first"),
            gettext("Held-out log loss"),
        ),
        Chart(
            gettext("Time against sample size"),
            each(lambda r: r["times"]),
            gettext("Rows"),
            gettext("Seconds"),
            marks=["log"],
        ),
        Chart(
            gettext("ROC: %(name)s") % {"name": names[chosen]},
            curve("roc"),
            gettext("False alarms"),
            gettext("Recall"),
            marks=["x", "y", "diagonal"],
        ),
        Chart(
            gettext("Precision and recall: %(name)s") % {"name": names[chosen]},
            curve("pr"),
            gettext("Recall"),
            gettext("Precision"),
            marks=["x", "y"],
        ),
        *(
            Chart(str(title), bars(key), categories=names, marks=["y"])
            for key, title in _BY_CLASS.items()
        ),
    ]


def calibration_chart(wording: Wording) -> Chart:
    def points(figures: dict[str, Any]) -> list[list[float]]:
        groups = [each for each in figures["calibration"] if each["rows"] >= _FEWEST_IN_A_POINT]
        return [[each["forecast"], each["observed"]] for each in groups]

    by_class = wording.by_class(wording.model.evaluation["per_class"])
    return Chart(
        gettext("Calibration"),
        [(each.name, points(figures)) for each, figures in by_class],
        gettext("Forecast chance"),
        gettext("Share that came true"),
        marks=["x", "y", "diagonal"],
        colours=[each.colour for each in wording.classes],
    )


def sweep_chart(wording: Wording) -> Chart | None:
    sweep = wording.model.sweep
    if not sweep:
        return None
    series = [
        (
            wording.labels[curve["attribute"]],
            list(zip(sweep["alphas"], curve["accuracy"], strict=True)),
        )
        for curve in sweep["curves"]
    ]
    target = wording.by_code.get(wording.model.options["adjust_for"])
    y = gettext("Accuracy for %(name)s") % {"name": target.name} if target else gettext("Accuracy")
    return Chart(
        gettext("The search for adjustment coefficients"), series, gettext("Coefficient"), y
    )
