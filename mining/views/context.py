from typing import Any

from mining.models import TrainedModel
from mining.verdict import verdict
from mining.wording import Wording


def model_context(model: TrainedModel | None) -> dict[str, Any]:
    """What every page that shows a model or its forecasts needs, its warnings included."""
    if model is None:
        return {"model": None, "wording": None}
    wording = Wording(model)
    return {
        "model": model,
        "wording": wording,
        "undecided": wording.undecided,
        "verdict": verdict(wording),
        "importances": [(wording.labels[key], share) for key, share in model.importances if share],
    }
