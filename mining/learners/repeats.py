"""Find the attributes that repeat another one."""

import numpy as np

from mining.learners.lines import Lines

LEAST_LIKENESS = 0.9
LEAST_COVER = 0.75  # the part of a repeat's variation on rows where the attribute kept is known
FEWEST_SHARED_ROWS = 12  # fewer can be alike by chance


def find_repeats(attributes: Lines, weights: dict[str, float]) -> dict[str, str]:
    """Return each attribute to drop, with the one that is kept in its place.

    Of near copies, that is the one with the highest weight, and then the most informative.
    """
    names, repeating = attributes.names, _repeating(attributes)
    informs = attributes.shared_with(attributes.classes).sum(axis=1) / attributes.widths
    ranking = np.lexsort((names, -informs.round(9), [-weights.get(name, 1.0) for name in names]))
    undecided, repeats = np.ones(len(names), np.bool_), {}
    for kept in ranking:
        if undecided[kept]:
            undecided[kept] = False
            for copy in np.flatnonzero(repeating[:, kept] & undecided):
                undecided[copy], repeats[names[copy]] = False, names[kept]
    return {name: repeats[name] for name in names if name in repeats}


def _repeating(attributes: Lines) -> np.ndarray:
    """Return whether attribute a says little that b does not, at [a, b]."""
    known, widths = attributes.known.astype(float), attributes.widths
    # The part of a's variation on rows where b is known, and the number of rows that have both.
    cover = np.ones((len(known), len(known)))
    n_shared = cover * known.sum(axis=1, keepdims=True)
    if len(gapped := np.flatnonzero(~attributes.known.all(axis=1))):
        variation = attributes.sum_lines(attributes.lines**2) / widths[:, None]
        cover[:, gapped], n_shared[:, gapped] = variation @ known[gapped].T, known @ known[gapped].T
    shared = attributes.sum_lines(attributes.shared_with(attributes.lines).T)
    # Measuring against the larger width keeps a major from passing for a repeat of its college.
    alike = shared >= LEAST_LIKENESS**2 * np.maximum.outer(widths, widths) * cover * cover.T
    covered = (cover >= LEAST_COVER) & (cover.T > 0) & (n_shared >= FEWEST_SHARED_ROWS)
    return np.asarray(alike & covered)
