"""`gettext` for loops. Django's asks a chain of catalogues each time, which is slow for English."""

from functools import cache

from django.utils import translation


def gettext(message: str) -> str:
    """Only for literal texts: each one is remembered for good."""
    return _translated(translation.get_language(), message)


@cache
def _translated(language: str, message: str) -> str:
    return translation.gettext(message)
