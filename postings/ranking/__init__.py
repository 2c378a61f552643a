"""Ranks job postings for a query or a student's profile. Free of Django."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from postings.ranking.ranker import Ranker

__all__ = ["Ranker"]


def __getattr__(name: str) -> Any:
    # On first use, so that importing `profile` alone loads no numerical library.
    if name == "Ranker":
        from postings.ranking.ranker import Ranker

        return Ranker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
