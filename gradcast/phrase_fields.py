"""Columns that keep phrases, and give them back in the reader's language."""

import json
from typing import Any

from django.db import models
from django.utils import translation

from gradcast.phrases import Phrase, pack, unpack

# A control character, so that no ordinary text is taken for a packed phrase.
_MARK = "\x1e"


def phrase_of(constant: object) -> Phrase:
    """The phrase for a lazily translated constant, such as a choice's label."""
    with translation.override(None):
        template = str(constant)
    return Phrase(template.replace("%", "%%"))


class PhraseField(models.TextField):
    """A phrase, or plain text."""

    def get_prep_value(self, value: Any) -> Any:
        if isinstance(value, Phrase):
            return _MARK + json.dumps(pack(value), ensure_ascii=False)
        text = super().get_prep_value(value)
        return text and text.lstrip(_MARK)

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        is_packed = value and value.startswith(_MARK)
        return json.loads(str(value)[1:], object_hook=unpack) if is_packed else value


class PhraseEncoder(json.JSONEncoder):
    """With PhraseDecoder, for a JSONField that has phrases anywhere inside."""

    def encode(self, o: Any) -> str:
        return super().encode(pack(o))


class PhraseDecoder(json.JSONDecoder):
    def __init__(self, **options: Any) -> None:
        super().__init__(object_hook=unpack, **options)
