"""What a ranker is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Interest:
    """A short text, such as a major, a course, a wish or a search.

    One that `is_inferred` was never asked for, so its commoner words alone do not match.
    """

    text: str
    weight: float = 1.0
    is_inferred: bool = False


@dataclass(frozen=True)
class Profile:
    """`liked` and `disliked` are the row positions of saved and dismissed postings."""

    interests: Sequence[Interest] = ()
    liked: Sequence[int] = ()
    disliked: Sequence[int] = ()


@dataclass(frozen=True)
class Match:
    """A recommended posting, and why."""

    position: int
    score: float
    interests: tuple[int, ...]  # indexes into the profile's, best first, at most three
    like: int | None  # a liked position, if it is a main cause
    words: tuple[str, ...]
    category: str  # given or predicted; empty for a mere cluster
