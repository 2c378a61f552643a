"""What an import changed in one table, and the form in which that is stored."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from django.apps import apps
from django.db.models import Model

from gradcast.frames import object_array

FORMAT = 1


@dataclass
class Step:
    """Rows that were created, and rows that were changed, before and after.

    Each frame has the primary key, and the columns in `together` only change as one.
    """

    model: type[Model]
    key: Sequence[str]
    together: Sequence[str]
    created: pd.DataFrame
    before: pd.DataFrame
    after: pd.DataFrame

    @property
    def pk(self) -> str:
        return self.model._meta.pk.attname

    def pack(self) -> bytes:
        facts = {"model": self.model._meta.label, "key": self.key, "together": self.together}
        return pack_frames(facts, created=self.created, before=self.before, after=self.after)

    @classmethod
    def unpack(cls, packed: bytes) -> "Step":
        facts, frames = unpack_frames(packed)
        return cls(apps.get_model(facts["model"]), facts["key"], facts["together"], **frames)


def pack_frames(facts: dict[str, Any], **frames: pd.DataFrame) -> bytes:
    """A zip file: `facts.json`, and for each column its distinct values and their positions."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        columns = {name: list(frame.columns) for name, frame in frames.items()}
        archive.writestr("facts.json", json.dumps({"format": FORMAT, "frames": columns, **facts}))
        for name, frame in frames.items():
            for position, (_, values) in enumerate(frame.items()):
                stored, codes = _encode(values.to_numpy(dtype=object))
                archive.writestr(f"{name}/{position}.json", json.dumps(stored))
                archive.writestr(f"{name}/{position}.codes", codes.astype("<i4").tobytes())
    return packed.getvalue()


def unpack_frames(packed: bytes) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        facts = json.loads(archive.read("facts.json"))

        def column(path: str) -> pd.Series:
            codes = np.frombuffer(archive.read(f"{path}.codes"), dtype="<i4")
            return _decode(json.loads(archive.read(f"{path}.json")), codes)

        frames = {
            name: pd.DataFrame({each: column(f"{name}/{i}") for i, each in enumerate(columns)})
            for name, columns in facts["frames"].items()
        }
    return facts, frames


def _encode(values: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
    if len(values) and isinstance(values[0], dict):
        codes, distinct = np.arange(len(values)), values.tolist()
    else:
        codes, found = pd.factorize(values)
        distinct = found.tolist()
    are_dates = bool(distinct) and isinstance(distinct[0], date)
    stored = [each.isoformat() for each in distinct] if are_dates else distinct
    # Differences compress far better: rising IDs become a run of ones.
    return {"dates": are_dates, "values": stored}, np.diff(codes, prepend=0)


def _decode(stored: dict[str, Any], differences: np.ndarray) -> pd.Series:
    distinct = map(date.fromisoformat, stored["values"]) if stored["dates"] else stored["values"]
    return pd.Series(object_array([*distinct, None])[differences.cumsum()], dtype=object)
