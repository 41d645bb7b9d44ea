"""Draw trees as SVG. Nothing here recurses, so a tree may be as deep as an utterance is long."""

import html
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from ...grammar.logic.printing import fresh_name, show
from ...grammar.logic.terms import App, Lam, Term
from ..model import Branch, Result

CELL, LINE, PADDING, GAP, DROP = 7.3, 15, 6, 10, 20
"""In pixels: a character's width, a line's height, a box's padding, and the space beside and below a box."""
LONGEST_LABEL = 36
STYLE = (
    ".tree text{font:12px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;text-anchor:middle;fill:#1c2430}"
    ".tree rect{fill:#f4f6f9;stroke:#b8c1cc}.tree path{fill:none;stroke:#8a95a3}.tree .paper{fill:#fff;stroke:none}"
    ".tree .marked{fill:#ffe3b8;stroke:#b45309;stroke-width:2}"
    ".tree .name{fill:#1d5fa8}.tree .meaning{font-weight:bold}.tree .words{fill:#1a6b3c;font-style:italic}"
)
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escape(text: str, longest: int = 2000) -> str:
    """Text that stays text in HTML or XML, on one line."""
    return html.escape(_NOT_TEXT.sub("\ufffd", re.sub(r"[\t\n\u2028\u2029]", " ", _clipped(text, longest))))


def _clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def walk(root: Branch) -> Iterator[tuple[Branch, int, bool]]:
    """Each node in reading order, with its depth and whether it is the last child."""
    stack = [(root, 0, True)]
    while stack:
        yield (entry := stack.pop())
        branch, depth, _ = entry
        stack += [(child, depth + 1, not place) for place, child in enumerate(reversed(branch.children))]


def form_tree(form: Term) -> Branch:
    """A logical form as a tree, with a predicate above its arguments."""
    roots: list[Branch] = []
    stack: list[tuple[Term, tuple[str, ...], list[Branch]]] = [(form, (), roots)]
    while stack:
        term, bound, siblings = stack.pop()
        children: list[Branch] = []
        if type(term) is Lam:
            name = fresh_name(term, bound)
            label = f"λ{name}"
            stack.append((term.body, (name, *bound), children))
        elif type(term) is App:
            label = show(term.head, bound=bound).strip("`")
            stack += [(arg, bound, children) for arg in reversed(term.args)]
        else:
            label = show(term, bound=bound)
        siblings.append(Branch("", label, "", children))
    return roots[0]


def caption(reading: Result) -> str:
    figures = reading.as_dict()
    names = [name for name in ("score", "confidence") if figures.get(name) is not None]
    return ", ".join(f"{name} {figures[name]:.2f}" for name in names)


class Drawing(NamedTuple):
    width: float
    height: float
    shapes: str

    def svg(self, label: str, alone: bool = False) -> str:
        """An element for a page that has `STYLE`, or `alone`, a whole document."""
        size = f'width="{self.width:.0f}" height="{self.height:.0f}"'
        namespace = ' xmlns="http://www.w3.org/2000/svg"' * alone
        backing = f'<style>{STYLE}</style><rect class="paper" {size}/>' * alone
        return (
            f'<svg{namespace} class="tree" {size} viewBox="0 0 {self.width:.0f} {self.height:.0f}" role="img" '
            f'aria-label="{escape(label)}">{backing}{self.shapes}</svg>'
        )


def draw_svg(result: Result) -> str:
    """A reading and its alternatives as an SVG document on one line; the empty string if there is no reading."""
    if result.error is not None:
        return ""
    parts = []
    for reading in [result, *result.alternatives]:
        tree = reading.tree() or Branch("", reading.text(), reading.utterance, ())
        parts += [_heading(f"{_clipped(reading.text(), 160)}  {caption(reading)}"), draw_tree(tree)]
    return _stacked(parts).svg(result.utterance, alone=True)


def _heading(text: str) -> Drawing:
    width = _width(text) + 2 * GAP
    return Drawing(width, LINE + DROP, f'<text x="{width / 2:.0f}" y="{LINE + GAP}">{escape(text)}</text>')


def _stacked(parts: Iterable[Drawing]) -> Drawing:
    parts, top, shapes = list(parts), 0.0, ""
    width = max(part.width for part in parts)
    for part in parts:
        shapes += f'<g transform="translate({(width - part.width) / 2:.0f} {top:.0f})">{part.shapes}</g>'
        top += part.height
    return Drawing(width, top, shapes)


def _width(text: str) -> float:
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    return CELL * (len(text) + wide)


class _Box:
    def __init__(self, branch: Branch, depth: int) -> None:
        self.branch, self.depth = branch, depth
        texts = zip(("name", "meaning", "words"), branch[:3], strict=True)
        self.lines = [(kind, text) for kind, text in texts if text]
        self.width = 2 * PADDING + max((_width(text[:LONGEST_LABEL]) for _, text in self.lines), default=0)
        self.height = LINE * len(self.lines) + PADDING
        self.children: list[_Box] = []
        self.room = self.left = self.x = 0.0
        """The width and left edge of the strip that holds this box and all below it, and the box's middle."""

    def shapes(self, top: float, marked: bool) -> str:
        texts = "".join(
            f'<text class="{kind}" x="{self.x:.0f}" y="{top + LINE * row - 1:.0f}">{escape(text, LONGEST_LABEL)}</text>'
            for row, (kind, text) in enumerate(self.lines, 1)
        )
        if whole := [escape(text, 300) for _, text in self.lines if len(text) > LONGEST_LABEL]:
            texts += f"<title>{'&#10;'.join(whole)}</title>"
        style = ' class="marked"' * marked
        return (
            f'<g><rect{style} x="{self.x - self.width / 2:.0f}" y="{top:.0f}" width="{self.width:.0f}" '
            f'height="{self.height}" rx="4"/>{texts}</g>'
        )


def _arranged(root: Branch) -> list[_Box]:
    """Each subtree gets a strip of its own, so no two boxes overlap."""
    boxes, path = list[_Box](), list[_Box]()
    for branch, depth, _ in walk(root):
        path[depth:] = [box := _Box(branch, depth)]
        boxes.append(box)
        if depth:
            path[depth - 1].children.append(box)
    for box in reversed(boxes):
        box.room = max(box.width + GAP, sum(child.room for child in box.children))
    for box in boxes:
        left = box.left + (box.room - sum(child.room for child in box.children)) / 2
        for child in box.children:
            child.left, left = left, left + child.room
    for box in reversed(boxes):
        middle = (box.children[0].x + box.children[-1].x) / 2 if box.children else box.left + box.room / 2
        reach = (box.width + GAP) / 2
        box.x = min(max(middle, box.left + reach), box.left + box.room - reach)
    return boxes


def draw_tree(root: Branch, marked: Container[int] = ()) -> Drawing:
    """`marked` counts nodes in reading order."""
    boxes = _arranged(root)
    step = max(box.height for box in boxes) + DROP
    edges = "".join(
        f"M{box.x:.0f} {2 + step * box.depth + box.height}L{child.x:.0f} {2 + step * child.depth}"
        for box in boxes
        for child in box.children
    )
    shapes = "".join(box.shapes(2 + step * box.depth, place in marked) for place, box in enumerate(boxes))
    height = step * (1 + max(box.depth for box in boxes)) - DROP + GAP
    return Drawing(boxes[0].room, height, f'<path d="{edges}"/>' * bool(edges) + shapes)
