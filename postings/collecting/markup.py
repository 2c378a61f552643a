"""Markup as plain text."""

import re

from bs4 import NavigableString, PageElement, Tag

from gradcast.sheets.cells import clean
from postings.collecting.parsing import parsed

_BLOCKS = {
    *("p", "div", "br", "hr", "li", "ul", "ol", "tr", "dt", "dd", "section", "article", "header"),
    *("footer", "address", "blockquote", "pre", *(f"h{n}" for n in range(1, 7))),
}
_CELLS = {"td", "th"}
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def text_of(element: Tag) -> str:
    """A line for each block. Scripts, styles and comments are strings of other types."""
    pieces: list[str] = []
    waiting: list[PageElement | str] = [element]
    while waiting:
        each = waiting.pop()
        if isinstance(each, Tag):
            gap = "\n" if each.name in _BLOCKS else " " * (each.name in _CELLS)
            waiting += [gap, *reversed(each.contents), gap]
        elif type(each) is NavigableString:
            pieces.append(re.sub(r"\s+", " ", each))
        elif type(each) is str:
            pieces.append(each)
    return "\n".join(filter(None, map(clean, "".join(pieces).split("\n"))))


def without_markup(text: str) -> str:
    """For a value of JSON-LD, in which sites put plain text, HTML, or HTML escaped once more."""
    text = text.encode(errors="replace").decode()
    text = text_of(parsed(text if _TAG.search(text) else text.replace("\n", "<br>")))
    return text_of(parsed(text)) if _TAG.search(text) else text
