"""Grow a tree on coded attributes, under any criterion.

The ID3 learners send each row down one branch at most. C4.5 divides a row with no value among the
branches, and a fuzzy number between two bands. Where `fractions` is None, numba compiles the
kernels without the code for that.
"""

from typing import Any

import numpy as np

from mining.learners.c45_choice import choose_by_gain_ratio
from mining.learners.compiling import int64, kernel_calling
from mining.learners.guide import sum_guide_parts, with_guide
from mining.learners.id3_choice import choose_by_score
from mining.learners.routing import LAST_CODE, MISSING, Branches, read_code
from mining.learners.tabulating import DUST, NEITHER, tabulate
from mining.learners.workspace import Nodes, Problem, Scratch, Shelves

OUT_OF_NODES, OUT_OF_SHELF = -1, -2

kernel = kernel_calling("routing.py", "tabulating.py", "guide.py", "id3_choice.py", "c45_choice.py")


def grow(
    criterion: Any, problem: Problem, rows: np.ndarray, *, divided: bool = False
) -> tuple[Branches, Nodes]:
    """Grow an unpruned tree on the given rows. With `divided`, grow it as C4.5 does."""
    if problem.guided:
        problem, rows = with_guide(problem, rows), np.arange(len(rows))
    # Whole rows always fit: every split has two branches or more, and every leaf enough rows.
    capacity, room = 2 * len(rows) // problem.least_rows + 1, len(rows)
    if divided:  # a guess, raised below if it proves too small
        capacity, room = capacity + int(problem.offsets[-1]), 4 * room
    while True:
        shelves = Shelves.holding(problem, rows, room, divided)
        branches, nodes = Branches.blank(capacity), Nodes.blank(capacity, problem.n_classes)
        nodes.parent[0], nodes.span[0, 1] = -1, len(rows)
        nodes.counts[0] = np.bincount(shelves.records[0, : len(rows), -1], None, problem.n_classes)
        scratch = Scratch.sized_for(problem, divided)
        size = _grow(criterion, problem, *shelves, branches, nodes, scratch)
        if size == OUT_OF_NODES:
            capacity *= 4
        elif size == OUT_OF_SHELF:
            room *= 4
        else:
            return Branches(*(a[:size] for a in branches)), Nodes(*(a[:size] for a in nodes))


@kernel
def _grow(
    criterion: Any,
    problem: Problem,
    shelves: np.ndarray,
    fractions: np.ndarray | None,
    branches: Branches,
    nodes: Nodes,
    scratch: Scratch,
) -> int:
    """Split nodes until none is left to try, and return their number."""
    node, size = int64(-1), int64(1)
    while True:
        node = _next_node(branches, nodes, node, size, fractions)
        if node == size:
            return size
        rows = shelves[nodes.span[node, 2]][nodes.span[node, 0] : nodes.span[node, 1]]
        if problem.guided:
            sum_guide_parts(rows, nodes.guide_parts[node])
        attribute, cut, side = _choose(
            criterion, problem, rows, fractions, branches, nodes, node, scratch
        )
        if attribute < 0:
            continue
        m = tabulate(problem, attribute, scratch)
        branches.attribute[node], branches.first_child[node] = attribute, size
        if fractions is not None and size + len(scratch.child_of) >= len(nodes.parent):
            return OUT_OF_NODES
        if problem.ordered[attribute]:
            _branch_at_threshold(branches, nodes, node, scratch, m, cut, side)
        elif fractions is None:
            _branch_by_common_value(branches, node, scratch, m, problem.least_rows)
        else:
            _branch_by_every_value(branches, node, scratch, problem.offsets)
        _count_children(nodes, scratch, m, fractions)
        start = nodes.span[node, 0]
        if fractions is not None:
            _share_missing(branches, nodes, node, rows, scratch, problem.fuzzy[attribute])
            # The children may outgrow the node, but from its parent's rows on that shelf is free.
            start = nodes.span[nodes.parent[node], 0] if node else 0
        if _reserve_spans(branches, nodes, node, start) > shelves.shape[1]:
            return OUT_OF_SHELF
        _partition(branches, nodes, node, scratch, shelves, fractions, problem.fuzzy[attribute])
        for child in range(size, size + branches.n_children[node]):
            nodes.n_spent[child] = nodes.n_spent[node] + (not problem.ordered[attribute])
        size += branches.n_children[node]


@kernel
def _next_node(
    branches: Branches, nodes: Nodes, node: int, size: int, fractions: np.ndarray | None
) -> int:
    """Go breadth first. Divided rows multiply at each level, so take those depth first instead."""
    if fractions is None or node < 0:
        return node + 1
    if branches.n_children[node]:
        return size - 1
    while node and node == branches.first_child[nodes.parent[node]]:
        node = nodes.parent[node]
    return node - 1 if node else size


@kernel
def _choose(
    criterion: Any,
    problem: Problem,
    rows: np.ndarray,
    fractions: np.ndarray | None,
    branches: Branches,
    nodes: Nodes,
    node: int,
    scratch: Scratch,
) -> tuple[int, int, int]:
    if fractions is None:
        return choose_by_score(criterion, problem, rows, nodes, node, scratch)
    parts = fractions[nodes.span[node, 2]][nodes.span[node, 0] : nodes.span[node, 1]]
    return choose_by_gain_ratio(criterion, problem, rows, parts, branches, nodes, node, scratch)


@kernel
def _branch_by_common_value(
    branches: Branches, node: int, scratch: Scratch, m: int, least: int
) -> None:
    for line in range(m):
        code, child = scratch.present[line], 0
        if scratch.sizes[line] >= least:
            child = branches.first_child[node] + branches.n_children[node]
            branches.n_children[node] += 1
            branches.low[child] = branches.high[child] = code
        if code == MISSING:
            branches.missing_child[node] = child
        scratch.child_of[code] = child


@kernel
def _branch_by_every_value(
    branches: Branches, node: int, scratch: Scratch, offsets: np.ndarray
) -> None:
    attribute = branches.attribute[node]
    branches.n_children[node] = offsets[attribute + 1] - offsets[attribute] - 1
    scratch.child_of[MISSING] = 0
    for code in range(1, branches.n_children[node] + 1):
        child = branches.first_child[node] + code - 1
        branches.low[child] = branches.high[child] = code
        scratch.child_of[code] = child


@kernel
def _branch_at_threshold(
    branches: Branches, nodes: Nodes, node: int, scratch: Scratch, m: int, cut: int, side: int
) -> None:
    lower = branches.first_child[node]
    below, above = scratch.present[cut - 1], scratch.present[cut]
    nodes.gap[node, 0], nodes.gap[node, 1] = below, above
    boundary = MISSING if below == MISSING else (below + above) >> 1
    branches.n_children[node] = 2
    branches.high[lower] = boundary
    branches.low[lower + 1], branches.high[lower + 1] = boundary + 1, LAST_CODE
    for line in range(m):
        scratch.child_of[scratch.present[line]] = lower + (line >= cut)
    branches.missing_child[node] = 0 if side == NEITHER else lower + side
    scratch.child_of[MISSING] = branches.missing_child[node]


@kernel
def _count_children(nodes: Nodes, scratch: Scratch, m: int, fractions: np.ndarray | None) -> None:
    """Give each child its counts. For whole rows, they also say how long its span must be."""
    for line in range(m):
        child = scratch.child_of[scratch.present[line]]
        if child:
            if fractions is None:
                nodes.span[child, 1] += np.int64(scratch.sizes[line])
            for label in range(scratch.table.shape[1]):
                nodes.counts[child, label] += scratch.table[line, label]


@kernel
def _share_missing(
    branches: Branches, nodes: Nodes, node: int, rows: np.ndarray, scratch: Scratch, fuzzy: bool
) -> None:
    """Give each child its share of the rows with no value, and count the rows it will hold."""
    n_missing, known, first = 0, 0.0, branches.first_child[node]
    children = range(first, first + branches.n_children[node])
    for row in range(len(rows)):
        code, spill = read_code(rows[row, branches.attribute[node]], fuzzy)
        child = scratch.child_of[code]
        if child:
            nodes.span[child, 1] += 1
            if spill:
                nodes.span[child + 1, 1] += 1
        else:
            n_missing += 1
    for child in children:
        for count in nodes.counts[child]:
            nodes.share[child] += count
        known += nodes.share[child]
    for child in children:
        nodes.share[child] /= known
        if n_missing and nodes.share[child] > DUST:
            nodes.span[child, 1] += n_missing
            for label in range(scratch.table.shape[1]):
                nodes.counts[child, label] += nodes.share[child] * scratch.table[0, label]


@kernel
def _reserve_spans(branches: Branches, nodes: Nodes, node: int, start: int) -> int:
    """Give each child an empty span with room for its rows, and return where the last will end."""
    span, first = nodes.span, branches.first_child[node]
    for child in range(first, first + branches.n_children[node]):
        nodes.parent[child], size = node, span[child, 1]
        span[child, 0], span[child, 1], span[child, 2] = start, start, 1 - span[node, 2]
        start += size
    return start


@kernel
def _partition(
    branches: Branches,
    nodes: Nodes,
    node: int,
    scratch: Scratch,
    shelves: np.ndarray,
    fractions: np.ndarray | None,
    fuzzy: bool,
) -> None:
    """Copy the node's rows into its children's spans, so that each child's lie together."""
    span, shelf, first = nodes.span, nodes.span[node, 2], branches.first_child[node]
    source, target, attribute = shelves[shelf], shelves[1 - shelf], branches.attribute[node]
    for row in range(span[node, 0], span[node, 1]):
        cell = source[np.uint64(row), np.uint64(attribute)]
        code, spill = read_code(cell, fractions is not None and fuzzy)
        child = scratch.child_of[np.uint64(code)]
        if child:
            place = _append(source, row, target, span, int64(child))
            if fractions is not None:
                fractions[1 - shelf, place] = fractions[shelf, row] * (1 - spill)
                if spill:
                    place = _append(source, row, target, span, int64(child + 1))
                    fractions[1 - shelf, place] = fractions[shelf, row] * spill
        elif fractions is not None:
            for sharer in range(first, first + branches.n_children[node]):
                if nodes.share[sharer] > DUST:
                    place = _append(source, row, target, span, sharer)
                    fractions[1 - shelf, place] = fractions[shelf, row] * nodes.share[sharer]


@kernel
def _append(source: np.ndarray, row: int, target: np.ndarray, span: np.ndarray, child: int) -> int:
    place = span[child, 1]
    span[child, 1] += 1
    for column in range(source.shape[1]):
        target[np.uint64(place), column] = source[np.uint64(row), column]
    return place
