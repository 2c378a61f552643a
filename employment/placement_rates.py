"""Counting outcomes, and the rates that offices report."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from employment.models import OutcomeClass
from employment.population import Population

STANDARDS = {
    "moe": _("placed / all graduates"),
    "nace": _("placed / (known outcome − not seeking)"),
}


@dataclass
class Placement:
    graduates: int = 0
    known: int = 0
    surely_placed: int = 0
    # In a class of which nobody has said whether it counts as placed.
    undecided: int = 0
    not_seeking: int = 0
    size_assumed: int = 0
    # With a report that waits for approval. It counts in no rate.
    pending: int = 0

    @classmethod
    def sum(cls, parts: Iterable["Placement"]) -> "Placement":
        return cls(*map(sum, zip(*(vars(each).values() for each in parts), strict=True)))

    @property
    def placed(self) -> int | None:
        return None if self.undecided else self.surely_placed

    def fraction(self, standard: str) -> tuple[int | None, int]:
        """For one of STANDARDS, or "knowledge": who is counted, and out of how many."""
        if standard == "knowledge":
            return self.known, self.graduates
        return self.placed, self.graduates if standard == "moe" else self.known - self.not_seeking

    def rate(self, standard: str = "moe") -> float | None:
        part, base = self.fraction(standard)
        return part / base if base and part is not None else None


def figure_tests(population: Population) -> dict[str, Q]:
    """Who counts in each of a Placement's figures, in its order, after `graduates`."""
    known = population.q(outcome_class_id__isnull=False)
    return {
        "known": known,
        "placed": population.q(placed=True),
        "undecided": known & population.q(placed=None),
        "not_seeking": population.q(not_seeking=True),
        "size_assumed": population.q(size_assumed=True),
        "pending": population.is_pending,
    }


def placements_by(population: Population, *columns: str) -> dict[tuple[Any, ...], Placement]:
    groups = population.grouped(*columns, **figure_tests(population))
    return {group[: len(columns)]: Placement(*group[len(columns) :]) for group in groups}


def regrouped(
    placements: dict[tuple[Any, ...], Placement], *positions: int
) -> dict[tuple[Any, ...], Placement]:
    """The same students, grouped by only some parts of the key."""
    parts = defaultdict(list)
    for key, placement in placements.items():
        parts[tuple(key[each] for each in positions)].append(placement)
    return {key: Placement.sum(group) for key, group in parts.items()}


def undecided_classes(population: Population) -> list[OutcomeClass]:
    groups = population.outcomes_by("outcome_class_id", placed=None)
    return list(OutcomeClass.objects.filter(pk__in=[pk for pk, _count in groups]))
