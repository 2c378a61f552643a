"""Fit the ensemble's members, weigh them, and fold them into one blend."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gradcast.phrases import Phrase
from mining.learners.blending.additive import Additive, fit_additive
from mining.learners.blending.bagging import fit_bagged
from mining.learners.blending.blend import Blend
from mining.learners.blending.evidence import Groups
from mining.learners.blending.grove import DECIMALS, LEAF, Grove
from mining.learners.blending.member import Member
from mining.learners.blending.problem import BlendProblem
from mining.learners.blending.weights import member_weights
from mining.learners.columns import named_columns
from mining.learners.encoding import encode_attribute, missing_report

MIN_ROWS = 5
IMPORTANCE_ROWS = 2_000

Weighted = list[tuple[float, Member]]


def fit_blend(frame: pd.DataFrame, classes: list[Any], labels: np.ndarray, seed: int) -> Blend:
    """`labels` holds positions in `classes`."""
    columns = named_columns(frame)
    attributes = [encode_attribute(name, column) for name, column in columns.items()]
    problem = BlendProblem.of(attributes, columns, labels, seed)
    members = _weighted_members(problem)
    groves = [each.grove.scaled(weight).rounded() for weight, each in members if each.grove]
    intercept, effects = _centred_sum(problem, members, groves)
    used = _used_attributes(effects, groves)
    blend = Blend(
        classes=classes,
        attributes=list(columns),
        class_counts=np.bincount(labels).tolist(),
        codebooks=[problem.codebooks[attribute] for attribute in used],
        intercept=intercept,
        effects=[effects[attribute] for attribute in used],
        groves=[grove.reading_only(used) for grove in groves],
        influence=[],
        groups=[Groups.of(name, column, labels) for name, column in columns.items()],
        gaps=missing_report(attributes),
        make_up=_make_up(members),
    )
    sample = frame.iloc[np.random.default_rng(seed).permutation(len(frame))[:IMPORTANCE_ROWS]]
    sizes = dict(zip(columns, np.abs(blend.explain(sample)).sum(axis=2).mean(axis=0), strict=True))
    return replace(blend, influence=[float(sizes[codebook.name]) for codebook in blend.codebooks])


def _weighted_members(problem: BlendProblem) -> Weighted:
    if len(problem.labels) < MIN_ROWS or problem.n_classes < 2 or not problem.codebooks:
        return []
    members = _members(problem)
    held_out = [member.held_out for member in members]
    weights = member_weights(held_out, problem.prior, problem.labels[problem.held_out]).tolist()
    return [(weight, member) for weight, member in zip(weights, members, strict=True) if weight]


def _members(problem: BlendProblem) -> list[Member]:
    logistic, fold_models = fit_additive(problem)
    if not problem.tree_columns:
        return [logistic]
    try:
        from mining.learners.blending.boosting import boost_from_logistic, boost_from_prior
    except OSError as error:  # LightGBM's wheels rely on the system's OpenMP library
        warnings.warn(
            f"The ensemble has no boosted trees, because LightGBM could not load: {error}. "
            "Install libgomp1 on Linux, or libomp on macOS.",
            RuntimeWarning,
            stacklevel=2,
        )
        return [logistic, fit_bagged(problem)]
    corrected = boost_from_logistic(problem, logistic, fold_models)
    return [corrected, boost_from_prior(problem), fit_bagged(problem)]


def _centred_sum(problem: BlendProblem, members: Weighted, groves: list[Grove]) -> Additive:
    """Add up all but the trees, and move every mean into the intercept."""
    intercept = problem.prior.copy()
    effects = [np.zeros((codebook.n_codes, problem.n_classes)) for codebook in problem.codebooks]
    for weight, member in members:
        intercept += weight * (member.intercept - problem.prior)
        for attribute, effect in enumerate(member.effects or ()):
            mean = np.average(effect, axis=0, weights=problem.code_counts(attribute))
            effects[attribute] += weight * (effect - mean)
            intercept += weight * mean
    intercept += sum(grove.mean_scores(problem.n_classes) for grove in groves)
    return Additive(intercept, [effect.round(DECIMALS) for effect in effects])


def _used_attributes(effects: list[np.ndarray], groves: list[Grove]) -> list[int]:
    tested = {attribute for grove in groves for attribute in np.unique(grove.attribute).tolist()}
    with_effect = {attribute for attribute, effect in enumerate(effects) if effect.any()}
    return sorted((tested | with_effect) - {LEAF})


def _make_up(members: Weighted) -> str:
    if not any(member.effects or member.grove for _, member in members):
        return Phrase("The base rate alone, because no attribute helped.")
    total = sum(weight for weight, _ in members)
    *others, last = (
        Phrase("%(member)s (%(share)s)", member=_name(member), share=f"{weight / total:.0%}")
        for weight, member in members
    )
    if others:
        return Phrase("A blend of %(others)s and %(last)s.", others=others, last=last)
    return Phrase("A blend of %(member)s.", member=last)


def _name(member: Member) -> str:
    if member.grove is None:
        return Phrase("a logistic model") if member.effects else Phrase("the base rate")
    kind = Phrase("boosted trees") if member.tree_kind == "boosted" else Phrase("bagged trees")
    trees = Phrase("%(count)s %(trees)s", count=f"{len(member.grove.roots):,}", trees=kind)
    return (
        Phrase("a logistic model corrected by %(trees)s", trees=trees) if member.effects else trees
    )
