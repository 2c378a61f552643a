"""The test that leads into a node."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Condition:
    """A category among `values`, or a number with `above < x <= up_to`.

    `missing` says whether rows with no value pass too. With no values and no bounds, the test is
    of presence alone: "has no value" if `missing`, and "has a number" if not.
    """

    attribute: str
    values: tuple[str, ...] | None = None
    above: float | None = None
    up_to: float | None = None
    missing: bool = False

    @property
    def tests_presence(self) -> bool:
        return self.values is None and self.above is None and self.up_to is None

    @property
    def only_missing(self) -> bool:
        return self.missing and self.tests_presence


@dataclass(frozen=True)
class Band(Condition):
    """A fuzzy number is low, medium or high. Between the bounds, it is more that than any other."""

    band: str = ""


class Ramp(NamedTuple):
    """Where a fuzzy number passes from one band to the next. At `cut` it is half in each."""

    start: float
    cut: float
    end: float


def band_names(ramps: tuple[Ramp, ...]) -> tuple[str, ...]:
    return ("low", "medium", "high") if len(ramps) == 2 else ("low", "high")


def bands_of(attribute: str, ramps: tuple[Ramp, ...]) -> list[Band]:
    """Return the conditions on a number with these ramps, lowest first."""
    bounds = [None, *(ramp.cut for ramp in ramps), None]
    return [
        Band(attribute, above=above, up_to=up_to, band=name)
        for name, above, up_to in zip(band_names(ramps), bounds, bounds[1:], strict=False)
    ]
