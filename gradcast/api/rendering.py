from typing import Any

import orjson
from rest_framework import renderers
from rest_framework.utils.encoders import JSONEncoder

_OPTIONS = orjson.OPT_UTC_Z | orjson.OPT_NAIVE_UTC | orjson.OPT_NON_STR_KEYS
_other_types = JSONEncoder().default


def as_json(data: Any) -> bytes:
    return orjson.dumps(data, _other_types, _OPTIONS)


class JSONRenderer(renderers.JSONRenderer):
    """Several times quicker than the standard library's encoder."""

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else as_json(data)
