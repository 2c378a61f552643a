"""Sentences that are stored, and read later by someone who may speak another language.

This module is free of Django, so that the learners can use it.
"""

import gettext
from collections.abc import Callable
from typing import Any, Self

_translate: Callable[[str], str] = gettext.NullTranslations().gettext


def translate_with(function: Callable[[str], str]) -> None:
    global _translate
    _translate = function


class Phrase(str):
    """Text in the present language that remembers its English template and its values.

    A value is text, a number, another phrase, or a list of those, which is joined with commas.
    """

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> Self:
        shown = {name: _shown(value) for name, value in values.items()}
        phrase = super().__new__(cls, _translate(template) % shown)
        phrase.template, phrase.values = template, values
        return phrase

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.values


def listed(*parts: Any) -> Phrase:
    """Phrases and plain values, between commas."""
    return Phrase("%(parts)s", parts=list(parts))


def _shown(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


def pack(value: Any) -> Any:
    """A JSON value in which each phrase is its template and values."""
    if isinstance(value, Phrase):
        return {"$phrase": value.template, "values": pack(value.values)}
    if isinstance(value, dict):
        return {key: pack(each) for key, each in value.items()}
    return [pack(each) for each in value] if isinstance(value, list | tuple) else value


def unpack(packed: dict[str, Any]) -> Any:
    """An `object_hook` that turns what `pack` made into phrases in the present language."""
    is_phrase = packed.keys() == {"$phrase", "values"} and isinstance(packed["values"], dict)
    return Phrase(packed["$phrase"], **packed["values"]) if is_phrase else packed
