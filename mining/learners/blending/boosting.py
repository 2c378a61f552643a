"""The ensemble's boosted trees, grown by LightGBM and stopped on the inner folds."""

from typing import Any

import lightgbm
import numpy as np

from mining.learners.blending.additive import Additive
from mining.learners.blending.grove import Grove
from mining.learners.blending.grove_building import Fork, GroveBuilder, Leaf
from mining.learners.blending.member import Member
from mining.learners.blending.problem import BlendProblem

MAX_ROUNDS = 400
MAX_TREES = 900
UNHURRIED_ROUNDS = 300
FASTEST_RATE = 0.3
LEAST_GAIN = 1e-4
PATIENCE = 20
CHECK_EVERY = 4


def boost_from_logistic(
    problem: BlendProblem, logistic: Member, fold_models: list[Additive]
) -> Member:
    """Add the steps and interactions that a logistic model misses, if there are any."""
    starts = [model.scores(problem.codes) for model in fold_models]
    start = Additive(logistic.intercept, logistic.effects or []).scores(problem.codes)
    held_out, grove = _boost(problem, starts, start, rate=0.06)
    return logistic._replace(tree_kind="boosted", held_out=held_out, grove=grove)


def boost_from_prior(problem: BlendProblem) -> Member:
    """Boost with random thresholds, which give smoother forecasts and other mistakes."""
    start = np.tile(problem.prior, (len(problem.labels), 1))
    starts = [start] * len(problem.splits)
    held_out, grove = _boost(problem, starts, start, rate=0.12, extra_trees=True)
    return Member("boosted", held_out, problem.prior, grove=grove)


def _boost(
    problem: BlendProblem, starts: list[np.ndarray], start: np.ndarray, rate: float, **settings: Any
) -> tuple[np.ndarray, Grove | None]:
    """Boost from given scores for every row: `starts` in each inner fold, and `start` at last.

    Return the held-out scores, and the trees unless none helped.
    """
    most = max(min(MAX_ROUNDS, MAX_TREES // _width(problem)), CHECK_EVERY)
    # Many classes leave few rounds, so each must do more.
    rate = min(rate * max(UNHURRIED_ROUNDS / most, 1), FASTEST_RATE)
    params = _parameters(problem) | {"learning_rate": rate} | settings
    boosters = []
    for split, scores in zip(problem.splits, starts, strict=True):
        training = _dataset(problem, split.train, scores, params)
        boosters.append(lightgbm.Booster(params, training))
        boosters[-1].add_valid(_dataset(problem, split.test, scores, params, training), "held out")
    rounds = _best_rounds(boosters, most)
    held_out = np.vstack([s[split.test] for split, s in zip(problem.splits, starts, strict=True)])
    if not rounds:
        return held_out, None
    gains = [
        booster.predict(
            problem.tree_matrix[split.test], num_iteration=rounds, raw_score=True, num_threads=1
        )
        for split, booster in zip(problem.splits, boosters, strict=True)
    ]
    held_out[:, -_width(problem) :] += np.concatenate(gains).reshape(len(held_out), -1)
    final = boosters[0]
    if problem.refits:
        final = lightgbm.Booster(params, _dataset(problem, np.arange(len(start)), start, params))
        for _ in range(rounds):
            final.update()
    return held_out, as_grove(problem, final, rounds)


def _width(problem: BlendProblem) -> int:
    """Return the trees in a round. Two classes need one, which scores the second."""
    return 1 if problem.n_classes == 2 else problem.n_classes


def _parameters(problem: BlendProblem) -> dict[str, Any]:
    n_rows = len(problem.labels)
    return {
        "objective": "binary" if problem.n_classes == 2 else "multiclass",
        "num_class": _width(problem),
        "num_leaves": int(np.clip(np.sqrt(n_rows) / 5, 12, 24)),
        "min_data_in_leaf": int(np.clip(n_rows / 50, 3, 20)),
        "min_data_in_bin": 1,
        "lambda_l2": 2.0,
        "feature_fraction_bynode": 0.5,
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "feature_pre_filter": False,
        "seed": problem.seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,  # threads can hang a worker that was forked
        "verbosity": -1,
    }


def _dataset(
    problem: BlendProblem,
    rows: np.ndarray,
    scores: np.ndarray,
    params: dict[str, Any],
    reference: Any = None,
) -> Any:
    start = scores[rows, 1] - scores[rows, 0] if problem.n_classes == 2 else scores[rows]
    return lightgbm.Dataset(
        problem.tree_matrix[rows],
        problem.labels[rows],
        init_score=start,
        reference=reference,
        params=params,
    )


def _best_rounds(boosters: list[Any], most: int) -> int:
    """Grow the folds' models in step, until their held-out loss has stopped falling."""
    best, best_loss = 0, np.inf
    for rounds in range(0, most + 1, CHECK_EVERY):
        loss = np.mean([booster.eval_valid()[0][2] for booster in boosters])
        if loss < best_loss - LEAST_GAIN:
            best, best_loss = rounds, float(loss)
        elif rounds - best >= PATIENCE:
            break
        for booster in boosters * CHECK_EVERY:
            booster.update()
    return best


def as_grove(problem: BlendProblem, booster: Any, rounds: int) -> Grove:
    builder, width = GroveBuilder(problem), _width(problem)
    for position, tree in enumerate(booster.dump_model(num_iteration=rounds)["tree_info"]):
        label = problem.n_classes - width + position % width
        builder.add_tree(tree["tree_structure"], _read_node, label)
    return builder.build()


def _read_node(node: dict[str, Any]) -> Leaf | Fork:
    if "leaf_value" in node:
        return Leaf(node["leaf_value"], node.get("leaf_count", 1))
    return Fork(
        node["split_feature"],
        node["threshold"],
        # Where it met no missing cell, LightGBM reads one as 0.
        node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0,
        node["left_child"],
        node["right_child"],
    )
