"""What the study proposes: weights for a shorter set of indicators, and cases to look at again."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mining.learners import make_learner

_SAMPLES, _SHARE_SAMPLED = 20, 0.8
_LEAST_SHARE = 0.05


def proposed_shares(
    frame: pd.DataFrame, grades: pd.Series, weights: Mapping[str, float]
) -> dict[str, Any]:
    """`kept` has a share of the weight for each indicator, and `repeats` those that copy another.

    One tree on a few dozen cases is too fickle, so importances are averaged over samples. The
    present weights only choose among copies: the trees would otherwise hand them back.
    """
    present = {code: weight for code, weight in weights.items() if code in frame}
    repeats = make_learner("fuzzy-c45", weights=present).fit(frame, grades).tree_.repeats
    distinct, random = frame.drop(columns=list(repeats)), np.random.default_rng(0)
    importances: Counter[str] = Counter()
    for _ in range(_SAMPLES):
        rows = random.permutation(len(frame))[: round(len(frame) * _SHARE_SAMPLED)]
        learner = make_learner("fuzzy-c45").fit(distinct.iloc[rows], grades.iloc[rows])
        importances.update(learner.tree_.importances())
    least = _LEAST_SHARE * importances.total()
    kept = {code: each for code, each in importances.most_common() if each and each >= least}
    return {
        "kept": [[code, each / sum(kept.values())] for code, each in kept.items()],
        "repeats": repeats,
    }


def disagreements(grades: pd.Series, held_out: pd.DataFrame) -> list[dict[str, Any]]:
    """Where a model that never saw the employer gives another grade. The surest come first."""
    cases = pd.DataFrame(
        {
            "panel_grade": grades.loc[held_out.index],
            "model_grade": held_out.idxmax(axis=1),
            "chance": held_out.max(axis=1).round(3),
        }
    ).reset_index(names="appraisal")
    differing = cases[cases["panel_grade"] != cases["model_grade"]]
    return list(differing.sort_values("chance", ascending=False, kind="stable").to_dict("records"))
