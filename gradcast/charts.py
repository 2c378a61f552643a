"""A chart as the data that static/gradcast/charts.js draws."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any


@dataclass
class Chart:
    title: str
    # Pairs of a name and its points: [x, y] for lines, or a number for each category.
    series: Sequence[tuple[str, Sequence[Any]]]
    x: str = ""
    y: str = ""
    categories: Sequence[str] = ()
    # "x" and "y" for axes that run from 0 to 1, "diagonal" for the line of chance, "log" for y.
    # Categories stand as bars, unless marked "lines", or "rows" for bars that lie; and "stacked".
    # "quiet" draws every series after the first in grey, as something to compare with.
    marks: Sequence[str] = ()
    # The style of each series, where they are outcome classes.
    colours: Sequence[str] = ()
    # Where a click leads: an address for each point of each series.
    links: Sequence[Sequence[str]] = ()

    @property
    def data(self) -> dict[str, Any]:
        return asdict(self)
