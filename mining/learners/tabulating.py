"""Count a node's rows into contingency tables, and find the best threshold in one."""

from typing import Any

import numpy as np

from mining.learners.compiling import int64, kernel_calling
from mining.learners.routing import MISSING, read_code
from mining.learners.workspace import Problem, Scratch

NEITHER, LOWER, UPPER = -1, 0, 1  # the side of a threshold that takes rows with no value
DUST = 1e-6  # sums of fractions that differ by less than this are equal

kernel = kernel_calling("routing.py")


@kernel
def count_rows(rows: np.ndarray, offsets: np.ndarray, histogram: np.ndarray) -> None:
    n_attributes = len(offsets) - 1
    for line in range(len(histogram)):
        for column in range(histogram.shape[1]):
            histogram[line, column] = 0
    for row in range(len(rows)):
        label = rows[row, -1]
        for attribute in range(n_attributes):
            histogram[np.uint64(offsets[attribute] + rows[row, attribute]), label] += 1


@kernel
def count_memberships(
    rows: np.ndarray, fractions: np.ndarray, problem: Problem, histogram: np.ndarray
) -> None:
    """Count parts of rows, sharing each fuzzy number between its two bands."""
    n_attributes = rows.shape[1] - 1
    for line in range(len(histogram)):
        for column in range(histogram.shape[1]):
            histogram[line, column] = 0
    for row in range(len(rows)):
        label, part = rows[row, n_attributes], fractions[row]
        for attribute in range(n_attributes):
            code, spill = read_code(rows[row, attribute], problem.fuzzy[attribute])
            line = problem.offsets[attribute] + code
            histogram[np.uint64(line), label] += part * (1 - spill)
            histogram[np.uint64(line + (spill > 0)), label] += part * spill


@kernel
def count_fractions(
    rows: np.ndarray, fractions: np.ndarray, offsets: np.ndarray, scratch: Scratch
) -> None:
    """Count parts of rows. Unbinned numbers make a long histogram, so visit only lines in use."""
    histogram, n_attributes = scratch.histogram, rows.shape[1] - 1
    for index in range(scratch.bounds[n_attributes]):
        for label in range(histogram.shape[1]):
            histogram[scratch.lines[index], label] = 0
    for row in range(len(rows)):
        for attribute in range(n_attributes):
            line = offsets[attribute] + rows[row, attribute]
            histogram[line, rows[row, n_attributes]] += fractions[row]
            scratch.marks[line >> 5] |= 1 << (line & 31)
    _list_marked_lines(offsets, scratch)


@kernel
def _list_marked_lines(offsets: np.ndarray, scratch: Scratch) -> None:
    n_listed = attribute = 0
    for word in range(len(scratch.marks)):
        line, bits = word << 5, scratch.marks[word]
        scratch.marks[word] = 0
        while bits:
            while line >= offsets[attribute + 1]:
                attribute += 1
                scratch.bounds[attribute] = n_listed
            scratch.lines[n_listed] = line
            n_listed += bits & 1
            line, bits = line + 1, bits >> 1
    scratch.bounds[len(offsets) - 1] = n_listed


@kernel
def tabulate(problem: Problem, attribute: int, scratch: Scratch) -> int:
    """Fill the contingency table of one attribute, and return the number of values present."""
    start, histogram, m = problem.offsets[attribute], scratch.histogram, 0
    for line in scratch.lines[scratch.bounds[attribute] : scratch.bounds[attribute + 1]]:
        size = 0.0
        for label in range(histogram.shape[1]):
            size += histogram[line, label]
            scratch.table[np.uint64(m), label] = histogram[line, label]
        scratch.sizes[m], scratch.present[m] = size, line - start
        m += size > 0
    return m


@kernel
def best_cut(
    criterion: Any, scratch: Scratch, m: int, missing_side: int, least: float, lead: float
) -> tuple[float, int, int]:
    """Return the best threshold's score, the first line above it, and how many were tried.

    Each side needs `least` rows, and a higher threshold must score `lead` more to be preferred.
    """
    table, sizes = scratch.table, scratch.sizes
    sides, side_sizes = scratch.sides, scratch.side_sizes
    first = int64(scratch.present[0] == MISSING)
    best_score, best, n_tried = 0.0, first, 0
    gather_sides(scratch, m, first, missing_side)
    for cut in range(first, m):
        if side_sizes[LOWER] >= least and side_sizes[UPPER] >= least:
            score = criterion(sides, side_sizes, 2)
            n_tried += 1
            if score > best_score + lead:
                best_score, best = score, cut
        for label in range(table.shape[1]):
            sides[LOWER, label] += table[cut, label]
            sides[UPPER, label] -= table[cut, label]
        side_sizes[LOWER] += sizes[cut]
        side_sizes[UPPER] -= sizes[cut]
    return best_score, best, n_tried


@kernel
def gather_sides(scratch: Scratch, m: int, cut: int, missing_side: int) -> None:
    for side in range(2):
        scratch.side_sizes[side] = 0
        for label in range(scratch.table.shape[1]):
            scratch.sides[side, label] = 0
    for line in range(m):
        side = missing_side if scratch.present[line] == MISSING else int64(line >= cut)
        if side != NEITHER:
            scratch.side_sizes[side] += scratch.sizes[line]
            for label in range(scratch.table.shape[1]):
                scratch.sides[side, label] += scratch.table[line, label]
