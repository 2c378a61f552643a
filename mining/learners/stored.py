"""A model's predictor, which is a tree or a blend: from its stored form, or from an estimator."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mining.learners.blending.blend import Blend
    from mining.learners.tree import Tree


def load_predictor(stored: dict[str, Any]) -> "Tree | Blend":
    """Read what a predictor's `to_json` wrote."""
    if stored.get("kind") == "blend":
        from mining.learners.blending.blend import Blend

        return Blend.from_json(stored)
    from mining.learners.tree import Tree

    return Tree.from_json(stored)


def predictor_of(estimator: Any) -> "Tree | Blend":
    """Return the part of a fitted estimator that predicts, and is stored."""
    return estimator.blend_ if hasattr(estimator, "blend_") else estimator.tree_
