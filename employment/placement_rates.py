"""Counting outcomes, and the rates that offices report."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Count

from employment.models import OutcomeClass
from graduates.models.students import StudentQuerySet

STANDARDS = {
    "moe": "placed / all graduates",
    "nace": "placed / (known outcome − not seeking)",
}


@dataclass
class Placement:
    graduates: int = 0
    not_seeking: int = 0
    size_assumed: int = 0
    by_class: Counter[OutcomeClass] = field(default_factory=Counter)

    @property
    def known(self) -> int:
        return self.by_class.total()

    @property
    def undecided(self) -> list[OutcomeClass]:
        """Classes in use of which nobody has said whether they count as placed."""
        return [each for each in self.by_class if each.placed is None]

    @property
    def placed(self) -> int | None:
        return None if self.undecided else sum(n for c, n in self.by_class.items() if c.placed)

    def rate(self, standard: str = "moe") -> float | None:
        base = self.graduates if standard == "moe" else self.known - self.not_seeking
        return self.placed / base if base and self.placed is not None else None


def placement_of(students: StudentQuerySet) -> Placement:
    classes = OutcomeClass.objects.in_bulk()
    groups = students.counted().values_list(
        "summary__outcome_class",
        "summary__outcome__destination__not_seeking",
        "summary__outcome__destination__parent__not_seeking",
        "summary__size_assumed",
    )
    placement = Placement()
    for class_id, own, parents, size_assumed, count in groups.annotate(Count("pk")).order_by():
        placement.graduates += count
        if class_id:
            placement.by_class[classes[class_id]] += count
            placement.not_seeking += (
                count if (own or parents) and not classes[class_id].placed else 0
            )
            placement.size_assumed += count if size_assumed else 0
    return placement
