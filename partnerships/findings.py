"""The latest study of partnerships, as one reader may see it."""

from typing import Any

from gradcast.accounts.models import Account
from mining.models import TrainedModel
from partnerships.models import Indicator, Scheme
from partnerships.results import appraisals_for
from partnerships.study import STUDY


def latest_model() -> TrainedModel | None:
    model: TrainedModel | None = TrainedModel.objects.filter(study=STUDY).order_by("pk").last()
    return model


def has_findings(model: TrainedModel) -> bool:
    """A model that is no better than the base rate has no standing to propose or to disagree."""
    return bool(model.findings) and model.beats_base_rate


def proposal(model: TrainedModel) -> list[dict[str, Any]]:
    """Each indicator's weight now, and as proposed, in shares of the whole."""
    if not has_findings(model) or not (kept := dict(model.findings["shares"]["kept"])):
        return []
    repeats = model.findings["shares"]["repeats"]
    present = {each.code: each.share for each in Scheme.objects.latest().criteria}
    labels = {each.code: each.label for each in Indicator.objects.all()}
    rows: list[dict[str, Any]] = [
        {
            "indicator": code,
            "name": label,
            "present": present.get(code, 0),
            "proposed": kept.get(code, 0),
            "repeats": labels.get(repeats.get(code)),
            "was_studied": code in model.labels,
        }
        for code, label in labels.items()
        if code in present or code in kept
    ]
    return sorted(rows, key=lambda row: (-row["proposed"], -row["present"]))


def disagreements_for(account: Account, model: TrainedModel) -> list[dict[str, Any]]:
    """Those that still stand: a grade that has been changed since is passed over."""
    found = model.findings["disagreements"] if has_findings(model) else []
    stored = appraisals_for(account).in_bulk([each["appraisal"] for each in found])
    return [
        each | {"appraisal": appraisal}
        for each in found
        if (appraisal := stored.get(each["appraisal"]))
        and appraisal.panel_grade == each["panel_grade"]
    ]
