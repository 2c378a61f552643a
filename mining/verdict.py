"""How a model was tested, and how far it can be trusted, in plain words."""

from typing import Any

from gradcast.quick_text import gettext
from gradcast.templatetags.display import percent
from mining.studies.base import Study
from mining.wording import Wording


def how_tested(figures: dict[str, Any], study: Study) -> str:
    if figures["method"] == "backtest":
        years = ", ".join(map(str, figures["tested_cohorts"]))
        return gettext(
            "Tested on %(rows)s %(unit)s of %(years)s, each year from the years before it"
        ) % {"rows": f"{figures['rows']:,}", "unit": study.unit, "years": years}
    return gettext("Tested on %(rows)s %(unit)s by %(folds)s-fold cross-validation") % {
        "rows": f"{figures['rows']:,}",
        "unit": study.unit,
        "folds": figures["folds"],
    }


def verdict(wording: Wording) -> str:
    """How far the model can be trusted, in a sentence or two."""
    if not (figures := wording.model.headline):
        return ""
    base_rate, (low, high) = figures["base_rate"], figures["accuracy_interval"]
    return gettext(
        "%(tested)s, it named the right outcome for %(accuracy)s (likely %(low)s "
        "to %(high)s). Always naming the commonest outcome gets %(base_accuracy)s "
        "right. Its log loss is %(log_loss)s, and the base rate's "
        "%(base_log_loss)s; lower is better."
    ) % {
        "tested": how_tested(figures, wording.study),
        "accuracy": percent(figures["accuracy"]),
        "low": percent(low),
        "high": percent(high),
        "base_accuracy": percent(base_rate["accuracy"]),
        "log_loss": f"{figures['log_loss']:.3f}",
        "base_log_loss": f"{base_rate['log_loss']:.3f}",
    }
