"""Tell when new rows differ from those that a model learnt from."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gradcast.phrases import Phrase
from mining.learners.blending.codebook import Codebook, common_categories
from mining.learners.columns import holds_numbers, named_columns, read_numbers

FORMAT = 1
DECILES = np.linspace(0.1, 0.9, 9)
MIN_CATEGORY_ROWS = 5
MAX_CATEGORIES = 100
MATERIAL_DISTANCE = 0.15
FALSE_ALARM_RATE = 0.02  # for the whole frame


class _Gap(NamedTuple):
    distance: float
    noise: float  # the most that chance is likely to give
    why: str


def profile(frame: pd.DataFrame) -> dict[str, Any]:
    """Describe each attribute as JSON. Its `shares` start with that of the missing cells."""
    attributes = []
    for name, column in named_columns(frame).items() if len(frame) else ():
        entry = {"attribute": name, **_bins(name, column)}
        attributes.append(entry | {"shares": (_counts(entry, column) / len(frame)).tolist()})
    return {"format": FORMAT, "rows": len(frame), "attributes": attributes}


def drift(profile: dict[str, Any], frame: pd.DataFrame) -> list[dict[str, Any]]:
    """List the attributes that differ materially and beyond chance, by distance from 1 to 0."""
    if not len(frame):
        return []
    columns, blank = named_columns(frame), pd.array(np.full(len(frame), np.nan))
    found = []
    for entry in profile["attributes"]:
        rate = FALSE_ALARM_RATE / len(profile["attributes"])
        gaps = _gaps(entry, profile["rows"], columns.get(entry["attribute"], blank), rate)
        if real := [gap for gap in gaps if gap.distance >= max(gap.noise, MATERIAL_DISTANCE)]:
            distance, _, why = max(real)
            found.append({"attribute": entry["attribute"], "distance": distance, "why": why})
    return sorted(found, key=lambda each: (-each["distance"], each["attribute"]))


def _bins(name: str, column: Any) -> dict[str, Any]:
    if not holds_numbers(column):
        return {"categories": common_categories(column, MIN_CATEGORY_ROWS, MAX_CATEGORIES)}
    numbers = read_numbers(name, column)
    finite = numbers[np.isfinite(numbers)]
    edges = np.unique(np.quantile(finite, DECILES, method="lower")) if len(finite) else finite
    return {"edges": edges.tolist(), "median": _median(finite)}


def _counts(entry: dict[str, Any], column: Any) -> np.ndarray:
    """Count the missing cells, and then those in each bin or category."""
    if "categories" in entry:
        codebook = Codebook(entry["attribute"], categories=entry["categories"])
        return np.bincount(codebook.encode(column), minlength=codebook.n_codes)
    numbers, edges = _numbers(column), np.array(entry["edges"], np.float64)
    # Each edge is also a bin of its own, so that a move away from a common value shows.
    bins = 1 + edges.searchsorted(numbers, "left") + edges.searchsorted(numbers, "right")
    return np.bincount(np.where(np.isnan(numbers), 0, bins), minlength=2 * len(edges) + 2)


def _numbers(column: Any) -> np.ndarray:
    """Read text that is no number as missing: that is drift to report, not an error."""
    return read_numbers("", pd.to_numeric(pd.Series(column), errors="coerce").array)


def _median(numbers: np.ndarray) -> float | None:
    finite = numbers[np.isfinite(numbers)]
    return float(np.quantile(finite, 0.5, method="lower")) if len(finite) else None


def _gaps(entry: dict[str, Any], rows: int, column: Any, rate: float) -> list[_Gap]:
    old, new = np.array(entry["shares"]) * rows, _counts(entry, column)
    was, now = old[0] / old.sum(), new[0] / new.sum()
    why: str = Phrase("is missing for %(now)s, against %(was)s", now=f"{now:.0%}", was=f"{was:.0%}")
    gaps = [_Gap(float(abs(now - was)), _margin(old, new, rate), why)]
    old, new = old[1:], new[1:]
    if not old.any() or not new.any():
        return gaps
    if "categories" in entry:
        return [*gaps, _category_gap(entry["categories"], old, new, rate)]
    return [*gaps, _number_gap(entry, _median(_numbers(column)), old, new, rate)]


def _margin(old: np.ndarray, new: np.ndarray, rate: float) -> float:
    """Return the gap between two samples' shares that chance exceeds at about this rate."""
    return math.sqrt(math.log(2 / rate) / 2 * (1 / old.sum() + 1 / new.sum()))


def _category_gap(categories: list[str], old: np.ndarray, new: np.ndarray, rate: float) -> _Gap:
    """Measure the share of rows that would have to change category: the total variation."""
    was, now, pooled = (counts / counts.sum() for counts in (old, new, old + new))
    variances = pooled * (1 - pooled) * (1 / old.sum() + 1 / new.sum())
    usual = np.sqrt(variances / (2 * np.pi)).sum()  # grows with the number of categories
    changes = np.abs(now - was)
    most = int(np.argmax(changes + 1e-9 * (now > was)))  # of two equal changes, quote the rise
    value = f"“{categories[most]}”" if most < len(categories) else Phrase("a new or rare value")
    why = Phrase(
        "is %(value)s for %(now)s, against %(was)s",
        value=value,
        now=f"{now[most]:.0%}",
        was=f"{was[most]:.0%}",
    )
    return _Gap(float(changes.sum() / 2), usual + _margin(old, new, rate), why)


def _number_gap(
    entry: dict[str, Any], median: float | None, old: np.ndarray, new: np.ndarray, rate: float
) -> _Gap:
    """Measure the largest change in the share of rows below any edge: Kolmogorov and Smirnov's."""
    was, now = old.cumsum() / old.sum(), new.cumsum() / new.sum()
    changes = now - was
    most = int(np.abs(changes).argmax())
    distance, usual = float(abs(changes[most])), entry["median"]
    if not distance:
        return _Gap(0.0, 0.0, "")
    one_way = min(changes.max(), -changes.min()) < distance / 2
    if one_way and median is not None and np.sign(usual - median) == np.sign(changes[most]):
        medians = {"now": _short(median), "was": _short(usual)}
        why = (
            Phrase("is lower: median %(now)s, against %(was)s", **medians)
            if median < usual
            else Phrase("is higher: median %(now)s, against %(was)s", **medians)
        )
    else:
        shares = {
            "edge": _short(entry["edges"][most // 2]),
            "now": f"{now[most]:.0%}",
            "was": f"{was[most]:.0%}",
        }
        why = (
            Phrase("is at most %(edge)s for %(now)s, against %(was)s", **shares)
            if most % 2
            else Phrase("is below %(edge)s for %(now)s, against %(was)s", **shares)
        )
    return _Gap(distance, _margin(old, new, rate), why)


def _short(number: float) -> str:
    return f"{number:.0f}" if 1_000 <= abs(number) < 1e15 else f"{number:.4g}"
