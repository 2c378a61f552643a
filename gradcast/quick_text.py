"""`gettext` for loops. Django's asks a chain of catalogues each time, which is slow for English."""

from functools import lru_cache

from django.utils import translation


def gettext(message: str) -> str:
    return _translated(translation.get_language(), message)


@lru_cache(10_000)
def _translated(language: str, message: str) -> str:
    return translation.gettext(message)
