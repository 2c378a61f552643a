"""The test that leads into a node."""

from dataclasses import dataclass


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
