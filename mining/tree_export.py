"""A model as a file: rules, a picture, Graphviz source or its stored JSON."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.translation import gettext

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.templatetags.display import percent
from mining.models import TrainedModel
from mining.tree_display import condition_in_words, viewer_data, worded_ramps, worded_rules
from mining.wording import Wording

_LINE, _PADDING, _GAP_ACROSS, _GAP_DOWN, _LETTER = 16, 8, 40, 10, 7
_NOT_PRINTABLE = re.compile("[\x00-\x1f\ufffe\uffff]")


def export_model(model: TrainedModel, file_type: str) -> str:
    if file_type != "json" and not model.is_tree:
        raise RefusalError(Phrase("An ensemble is not one tree. It can be exported only as JSON."))
    return EXPORTS[file_type][1](Wording(model))


def as_json(wording: Wording) -> str:
    return json.dumps(wording.model.predictor, ensure_ascii=False, sort_keys=True) + "\n"


def as_rules(wording: Wording) -> str:
    """One rule holds for any row or part of one: a leaf's, or one for values with no branch."""
    lines = [
        gettext("%(text)s (%(probability)s; %(matching)s of %(support)s)")
        % {
            "text": rule.text,
            "probability": percent(rule.probability),
            "matching": f"{rule.matching:,}",
            "support": f"{rule.support:,}",
        }
        for rule in worded_rules(wording, with_fallbacks=True)
    ]
    tree = wording.model.load_predictor()
    if tree.ramps:
        lines.append(
            gettext("A number between two bands follows the rules of both, each by its share.")
        )
        lines += worded_ramps(wording, tree)
    if tree.blends_missing:
        lines.append(
            gettext("A row that lacks a tested value blends the rules of all that test's branches.")
        )
    return "".join(f"{_NOT_PRINTABLE.sub(' ', line)}\n" for line in lines)


def as_outline(wording: Wording) -> str:
    """The tree as indented text, for a terminal."""
    data = viewer_data(wording)
    return "".join(
        f"{'|  ' * depth}{': '.join(_lines(data, node))}\n" for node, depth in _walk(data)
    )


def as_dot(wording: Wording) -> str:
    data = viewer_data(wording)
    lines = [
        "digraph tree {",
        "  rankdir=LR;",
        '  node [shape=box, style=rounded, fontname="sans"];',
    ]
    for node, _ in _walk(data):
        texts = (
            re.sub(r'([\\"])', r"\\\1", each).replace("&", "&amp;") for each in _lines(data, node)
        )
        label = r"\n".join(texts)
        lines.append(f'  {node} [label="{label}"];')
        lines += [f"  {node} -> {child};" for child in data["nodes"][node]["children"]]
    return "\n".join([*lines, "}\n"])


def as_svg(wording: Wording) -> str:
    data = viewer_data(wording)
    walk, nodes = list(_walk(data)), data["nodes"]
    width = max(_text_width(line) for node, _ in walk for line in _lines(data, node)) + 2 * _PADDING
    height = 2 * _LINE + 2 * _PADDING
    left = {node: _PADDING + depth * (width + _GAP_ACROSS) for node, depth in walk}
    leaves = [node for node, _ in walk if not nodes[node]["children"]]
    top = {node: _PADDING + row * (height + _GAP_DOWN) for row, node in enumerate(leaves)}
    for node, _ in reversed(walk):
        if children := nodes[node]["children"]:
            top[node] = top[children[0]]  # So that a large picture opens at its root.

    size = {"width": max(left.values()) + width, "height": max(top.values()) + height}
    svg = Element("svg", {k: str(v + _PADDING) for k, v in size.items()})
    svg.attrib |= {
        "xmlns": "http://www.w3.org/2000/svg",
        "font-family": "sans-serif",
        "font-size": "12",
    }

    def draw(tag: str, **attributes: object) -> Element:
        return SubElement(svg, tag, {name: str(value) for name, value in attributes.items()})

    draw("rect", width="100%", height="100%", fill="white")
    for node, _ in walk:
        x, y, children = left[node], top[node], nodes[node]["children"]
        for child in children:
            bend = f"M{x + width},{y + height // 2}h{_GAP_ACROSS // 2}V{top[child] + height // 2}"
            draw("path", d=f"{bend}H{left[child]}", fill="none", stroke="#8793a1")
        fill = "white" if children else "#eef5fd"
        draw("rect", x=x, y=y, width=width, height=height, rx=6, fill=fill, stroke="#8793a1")
        for row, line in enumerate(_lines(data, node), 1):
            draw("text", x=x + _PADDING, y=y + _PADDING + row * _LINE - 4).text = line
    return tostring(svg, encoding="unicode") + "\n"


def _walk(data: dict[str, Any]) -> Iterator[tuple[int, int]]:
    """Each node with its depth, depth first."""
    pending = [(0, 0)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        pending += [(child, depth + 1) for child in reversed(data["nodes"][node]["children"])]


def _lines(data: dict[str, Any], node: int) -> list[str]:
    shown = data["nodes"][node]
    test = condition_in_words(shown["attribute"], shown["test"]) if node else shown["test"]
    name, chance = data["classes"][shown["predicted"]]["name"], shown["chances"][shown["predicted"]]
    forecast = f"{name} {percent(chance)} (n = {shown['support']:,})"
    return [_NOT_PRINTABLE.sub(" ", line) for line in (test, forecast)]


def _text_width(text: str) -> int:
    return _LETTER * sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


# By file type: the media type, and the writer.
EXPORTS: dict[str, tuple[str, Callable[[Wording], str]]] = {
    "txt": ("text/plain", as_rules),
    "svg": ("image/svg+xml", as_svg),
    "dot": ("text/vnd.graphviz", as_dot),
    "json": ("application/json", as_json),
}
