"""What fitting leaves, and its stored form."""

import io
import json
import zipfile
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

VERSION = 1
GAIN_STEP = 0.125  # `gains` holds whole numbers of these


@dataclass(frozen=True)
class Index:
    """Postings that share a title share its column. Nothing here changes after fitting."""

    titles: list[str]
    title_of: np.ndarray  # per posting
    grams: list[str]  # sorted
    terms: list[str]  # sorted
    words: list[str]  # the usual word for each term
    spellings: csr_array  # (terms, then grams) × titles
    neighbours: csr_array  # titles × titles
    background: np.ndarray  # each term's probability in the corpus
    gains: csr_array  # terms × postings: see `divergence`
    described: float  # the share of postings that have a description
    key_terms: csr_array  # postings × terms: the few that mark each out
    related: csr_array  # terms × terms: see `expansion`
    groups: list[str]  # categories; a cluster's name is ""
    group_of: np.ndarray  # per posting
    term_groups: csr_array  # terms × groups: the chance of each group, given the term
    model: str  # the sentence model, or ""
    vectors: np.ndarray  # titles × dimensions, as the model gave them
    centre: np.ndarray  # see `sentences.whitening`
    whitener: np.ndarray

    def only(self, position: int) -> Self:
        """A view for scoring one posting."""
        title = int(self.title_of[position])
        return replace(
            self,
            title_of=np.zeros(1, np.int32),
            spellings=self.spellings[:, title : title + 1],
            gains=self.gains[:, position : position + 1],
        )

    def dump(self) -> bytes:
        """A NumPy archive, whose texts and shapes are JSON."""
        header: dict[str, Any] = {"version": VERSION}
        arrays = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is csr_array:
                header[field.name] = [int(size) for size in value.shape]
                arrays[f"{field.name}.values"] = value.data
                arrays[f"{field.name}.starts"] = value.indptr
                # Steps between columns are small, so their high bytes compress to nothing.
                steps = np.diff(value.indices, prepend=np.int32(0)).astype("<i4")
                arrays[f"{field.name}.steps"] = steps.view(np.uint8).reshape(-1, 4).T.copy()
            elif field.type is np.ndarray:
                arrays[field.name] = value
            else:
                header[field.name] = value
        arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        stored = io.BytesIO()
        with zipfile.ZipFile(stored, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
        return stored.getvalue()

    @classmethod
    def load(cls, data: bytes) -> Self:
        try:
            arrays = np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False)
            header = json.loads(arrays["header"].tobytes())
        except (zipfile.BadZipFile, KeyError) as error:
            raise ValueError("This is not a stored ranker.") from error
        if (version := header.pop("version")) != VERSION:
            raise ValueError(f"This ranker has format {version}, not {VERSION}. Fit it again.")
        for field in fields(cls):
            if f"{field.name}.steps" in arrays:
                steps = np.stack(list(arrays[f"{field.name}.steps"]), axis=1).view("<i4")
                values, starts = arrays[f"{field.name}.values"], arrays[f"{field.name}.starts"]
                parts = (values, steps.cumsum(dtype=np.int32), starts)
                header[field.name] = csr_array(parts, shape=tuple(header[field.name]))
            elif field.name in arrays:
                header[field.name] = arrays[field.name]
        return cls(**header)
