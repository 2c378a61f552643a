"""Tables to learn from, and a plain reading of conditions to check the kernels against."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from hypothesis import strategies as st

from mining.learners import make_learner

ID3_LEARNERS = ("corr-id3", "id3", "priority-id3", "correction-id3")
THRESHOLD_LEARNERS = (*ID3_LEARNERS, "c45")
TREE_LEARNERS = (*THRESHOLD_LEARNERS, "fuzzy-c45")
each_id3 = pytest.mark.parametrize("learner", ID3_LEARNERS)
each_tree = pytest.mark.parametrize("learner", TREE_LEARNERS)
# The ID3 learners differ only in their score, so a property test shares its examples among them.
any_id3 = st.sampled_from(ID3_LEARNERS)
QUICK = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def fit(frame, labels, learner="corr-id3", **params):
    return make_learner(learner, **params).fit(pd.DataFrame(frame), labels)


def graduates(rows=600, seed=0, gaps=0.0):
    """Outcomes follow score, major and cadre. `height` is noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "score": rng.normal(70, 10, rows).round(1),
            "major": rng.choice(["law", "art", "maths", "rare"], rows, p=[0.4, 0.3, 0.29, 0.01]),
            "cadre": rng.random(rows) < 0.3,
            "height": rng.normal(170, 8, rows),
        }
    )
    merit = (frame.score - 70) / 5 + 2 * (frame.major == "maths") + 1.5 * frame.cadre
    labels = np.array(["seeking", "employed", "study"])[
        np.digitize(merit + rng.logistic(size=rows), [0, 2.5])
    ]
    return frame.mask(rng.random(frame.shape) < gaps) if gaps else frame, labels


def noise(rows, seed):
    frame, labels = graduates(rows, seed)
    return frame, np.random.default_rng(seed).permutation(labels)


any_graduates = st.builds(
    graduates,
    rows=st.integers(1, 700),
    seed=st.integers(0, 10_000),
    gaps=st.sampled_from([0, 0.01, 0.2, 0.6]),
)


def holds(condition, row):
    value = row[condition.attribute]
    if pd.isna(value):
        return condition.missing
    if condition.values is not None:
        return str(value) in condition.values
    if condition.above is None and condition.up_to is None:
        return not condition.missing
    return (condition.above is None or value > condition.above) and (
        condition.up_to is None or value <= condition.up_to
    )


def walk(tree, row):
    """Return the node that a reader of the tree would reach."""
    node = 0
    while taken := [child for child in tree.children(node) if holds(tree.condition(child), row)]:
        (node,) = taken
    return node
