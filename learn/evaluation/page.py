"""An evaluation as one HTML page, with no script and no link to any other file. Its size is bounded."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, islice
from pathlib import Path
from typing import TypeVar

from ...data.examples import Example
from ...data.files import StrPath, replacing
from ...grammar.errors import SemparseError
from ...grammar.logic.reading import read_term
from ...grammar.syntax.tokens import words
from ..model import Branch
from ..outputs import check_output
from ..reports import Curve, Evaluation, Mistake, show_figure
from . import drawing, plots
from .causes import CAUSES
from .drawing import draw_tree, escape, form_tree, walk
from .plots import bar, line_plot
from .statistics import share_interval

T = TypeVar("T")

MOST_GROUPS, MOST_ERRORS, MOST_NODES, MOST_DRAWN = 20, 20, 150, 8000
"""Causes that are listed; errors shown for each; nodes in one drawn tree, and on the whole page."""
MOST_CATEGORIES, LENGTH_BANDS, MOST_POINTS = 50, 10, 200
_OPENING = (
    '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="semparse">'
)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
body{font:15px/1.45 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:1040px;margin:2em auto;padding:0 1em}
h1{font-size:1.5em;overflow-wrap:anywhere}h2{font-size:1.2em;margin-top:2em;border-bottom:1px solid #d5dbe3}
section{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums;margin:.6em 0}
th,td{padding:.2em 1.2em .2em 0;text-align:right;white-space:nowrap}th{font-weight:600;color:#4b5563}
th:first-child,td:first-child{text-align:left}.note,.line,figcaption{color:#4b5563}
figure{display:inline-block;margin:.5em 1.5em .5em 0}figcaption span{margin-right:1em}
details{border:1px solid #d5dbe3;border-radius:6px;margin:.6em 0;padding:.5em 1em}
summary{cursor:pointer;font-weight:600}summary .note{font-weight:400}
article{border-top:1px solid #e3e7ec;padding:.6em 0;overflow-wrap:anywhere}article p{margin:.2em 0}
.pair{display:grid;grid-template-columns:1fr 1fr;gap:1.5em}.pair>div{min-width:0;overflow-x:auto}
.pair b{display:block;font-size:.8em}.expected b{color:#1a6b3c}.predicted b{color:#b42318}
code{font-size:13px}.pair svg{display:block;margin-top:.5em}
"""


def check_report_path(path: StrPath) -> None:
    """Refuse to write over anything but a report, and so over any input."""
    check_output(path, "report", _is_report)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING.encode()


def write_page(path: StrPath, evaluation: Evaluation, title: str) -> None:
    check_report_path(path)
    sections = {
        "Figures": _figures(evaluation),
        "Accuracy by length": _by_length(evaluation),
        "Accuracy by category": _by_category(evaluation),
        "Learning curve": _learning_curve(evaluation.curve),
        "Precision against coverage": _precision(evaluation),
        "Errors by cause": _errors(evaluation),
    }
    body = "".join(f"<section><h2>{name}</h2>\n{html}</section>\n" for name, html in sections.items() if html)
    page = (
        f'{_OPENING}\n<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f'<meta name="viewport" content="width=device-width">\n<title>{escape(title)}</title>\n'
        f"<style>{_STYLE}{plots.STYLE}\n{drawing.STYLE}</style></head>\n"
        f"<body><h1>{escape(title)}</h1>\n{body}</body></html>\n"
    )
    with replacing(path) as file:
        file.write(page.encode())


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are HTML."""
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in rows)
    return f"<table><tr>{''.join(f'<th>{escape(head)}</th>' for head in heads)}</tr>\n{body}</table>\n"


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>\n'


def _spread(items: Sequence[T], most: int) -> list[T]:
    """At most so many items, evenly spaced, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(number * (len(items) - 1) / (most - 1))] for number in range(most)]


def _figures(evaluation: Evaluation) -> str:
    rows = []
    for name, value in evaluation.items():
        if isinstance(value, list):
            continue
        shown, more = escape(show_figure(name, value)), ["", "", ""]
        if (interval := evaluation.interval(name)) and isinstance(value, float):
            ends = " to ".join(show_figure(name, end) for end in interval)
            more = [ends, f"{evaluation.sizes[name]:,}", bar(value, interval) if "%" in shown else ""]
        shown = f"<b>{shown}</b>" if name == evaluation.main_figure else shown
        rows.append([escape(name.replace("_", " ")), shown, *more])
    return _table(["Figure", "Value", "95% interval", "Rows", ""], rows) + _note(
        "An interval allows for the choice of test rows, but not for the seed or the training rows."
    )


def _tally(evaluation: Evaluation, key: Callable[[Example], T]) -> tuple[Counter[T], Counter[T]]:
    """How many rows have each key, and how many of those are right."""
    wrong, keys = {mistake.line for mistake in evaluation.mistakes}, list(map(key, evaluation.rows))
    right = (each for each, row in zip(keys, evaluation.rows, strict=True) if row.line not in wrong)
    return Counter(keys), Counter(right)


def _accuracies(head: str, groups: Iterable[tuple[str, int, int]]) -> str:
    rows = []
    for name, count, right in groups:
        low, high = interval = share_interval(share := right / count, count)
        rows.append(
            [escape(name, 60), f"{count:,}", f"{share:.1%}", f"{low:.1%} to {high:.1%}", bar(share, interval)]
        )
    return _table([head, "Rows", "Right", "95% interval", ""], rows) if rows else ""


def _by_length(evaluation: Evaluation) -> str:
    """Neighbouring lengths are joined into bands of about equal size."""
    counts, right = _tally(evaluation, lambda row: len(words(f"{row.utterance} {row.utterance2 or ''}")))
    bands, before = defaultdict(list), 0
    for length in sorted(counts):
        bands[(before + counts[length] // 2) * LENGTH_BANDS // counts.total()].append(length)
        before += counts[length]
    return _accuracies(
        "Tokens",
        (
            (
                "–".join(map(str, sorted({band[0], band[-1]}))),
                sum(counts[n] for n in band),
                sum(right[n] for n in band),
            )
            for band in bands.values()
        ),
    )


def _by_category(evaluation: Evaluation) -> str:
    """By the `category` column, or else by the gold label."""
    column = "category" if any(row.category for row in evaluation.rows) else "label"
    if column == "label" and "label_accuracy" not in evaluation:
        return ""
    counts, right = _tally(evaluation, lambda row: getattr(row, column) or "(none)")
    groups = [(name, count, right[name]) for name, count in counts.most_common()]
    shown, rest = groups[:MOST_CATEGORIES], groups[MOST_CATEGORIES:]
    shown.sort(key=lambda group: (group[2] / group[1], group[0]))
    if rest:
        shown.append(
            (f"{len(rest):,} smaller ones", sum(each[1] for each in rest), sum(each[2] for each in rest))
        )
    return _accuracies(column.capitalize(), shown)


def _learning_curve(curve: Curve) -> str:
    series: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for number, figures in _spread(list(enumerate(curve, 1)), MOST_POINTS):
        for name, value in figures.items():
            if isinstance(value, float) and math.isfinite(value):
                # Two objectives' losses are not on one scale, so no line joins them.
                stage = f" ({figures['objective']})" if name == "loss" and "objective" in figures else ""
                series[name.replace("_", " ") + stage].append((number, value))
    groups: dict[str, dict[str, plots.Points]] = defaultdict(dict)
    for name, points in series.items():
        kind = next((word for word in ("accuracy", "loss") if word in name), name)
        groups[kind]["training accuracy" if name == "accuracy" else name] = points
    return "".join(line_plot(lines, "epoch", kind == "accuracy") for kind, lines in islice(groups.items(), 6))


def _precision(evaluation: Evaluation) -> str:
    if not evaluation.confidences or not evaluation.rows:
        return ""
    wrong = {mistake.line for mistake in evaluation.mistakes}
    ranked = sorted(
        ((round(value, 4), line not in wrong) for line, value in evaluation.confidences.items()), reverse=True
    )
    # A threshold cannot part rows of equal confidence, so each confidence gives one point: that of its last row.
    totals = accumulate(is_right for _, is_right in ranked)
    points = {
        confidence: (kept / len(evaluation.rows), right / kept)
        for kept, ((confidence, _), right) in enumerate(zip(ranked, totals, strict=True), 1)
    }
    plot = line_plot({"precision": _spread(list(points.values()), MOST_POINTS)}, "coverage", True, True)
    thresholds = evaluation.get("by_confidence")
    rows = [
        [f"{row['min_confidence']:g}", f"{row['coverage']:.1%}", f"{row['precision']:.1%}"]
        for row in (thresholds if isinstance(thresholds, list) else [])
    ]
    table = f"<figure>{_table(['--min-confidence', 'Coverage', 'Precision'], rows)}</figure>" if rows else ""
    return (
        _note("Declining the least confident answers lowers coverage, and should raise precision.")
        + plot
        + table
    )


def _errors(evaluation: Evaluation) -> str:
    if not evaluation.mistakes:
        return _note("There are none.") if evaluation.rows else ""
    groups = defaultdict(list)
    for mistake in evaluation.mistakes:
        groups[mistake.cause or f"{mistake.expected} taken for {mistake.predicted or 'nothing'}"].append(
            mistake
        )
    ordered = sorted(groups.items(), key=lambda group: -len(group[1]))
    if rest := [mistake for _, mistakes in ordered[MOST_GROUPS:] for mistake in mistakes]:
        ordered[MOST_GROUPS:] = [("Other errors", sorted(rest))]
    parts, total = [], len(evaluation.mistakes)
    for place, (cause, mistakes) in enumerate(ordered):
        shown = _spread(mistakes, MOST_ERRORS)
        size = f"{len(mistakes):,} of {total:,} errors"
        size += f"; {len(shown)} shown" * (len(shown) < len(mistakes))
        parts.append(
            f'<details{" open" * (place == 0)}><summary>{escape(cause, 120)} <span class="note">{size}</span></summary>'
            f"{_note(CAUSES[cause]) if cause in CAUSES else ''}"
            f"{''.join(_articles(shown, MOST_DRAWN // len(ordered), evaluation))}</details>\n"
        )
    drawn = any(mistake.expected_form and mistake.predicted_form for mistake in evaluation.mistakes)
    overview = _table(
        ["Cause", "Errors", "Share", ""],
        (
            [escape(cause, 60), f"{len(each):,}", f"{(share := len(each) / total):.1%}", bar(share)]
            for cause, each in ordered
        ),
    )
    return overview + _note("Orange marks where two trees differ.") * drawn + "".join(parts)


def _articles(mistakes: Sequence[Mistake], nodes_left: int, evaluation: Evaluation) -> Iterator[str]:
    for mistake in mistakes:
        trees = [_tree(mistake.expected_form), _tree(mistake.predicted_form)]
        nodes_left -= sum(1 for tree in trees if tree for _ in walk(tree))
        sides = ""
        for name, text, tree, other in zip(
            ("expected", "predicted"), mistake[2:4], trees, trees[::-1], strict=True
        ):
            picture = (
                draw_tree(tree, _differing(tree, other)).svg(text[:100]) if tree and nodes_left >= 0 else ""
            )
            sides += f'<div class="{name}"><b>{name}</b><code>{escape(text, 500)}</code>{picture}</div>'
        confidence = evaluation.confidences.get(mistake.line)
        place = f"line {mistake.line}" + ("" if confidence is None else f", confidence {confidence:.2f}")
        yield (
            f'<article><p><bdi>{escape(mistake.utterance, 500)}</bdi> <span class="line">({place})</span></p>'
            f'<div class="pair">{sides}</div></article>\n'
        )


def _tree(form: str | None) -> Branch | None:
    try:
        tree = None if form is None else form_tree(read_term(form))
    except SemparseError:
        return None
    return tree if tree and sum(1 for _ in walk(tree)) <= MOST_NODES else None


def _differing(tree: Branch, other: Branch | None) -> set[int]:
    """The nodes, counted in reading order, that have no counterpart in the other tree."""
    if other is None:
        return set()
    ours, theirs = ([(node.meaning, len(node.children)) for node, *_ in walk(each)] for each in (tree, other))
    if [label for label, _ in ours] != [label for label, _ in theirs]:  # Or else only the nesting differs.
        ours, theirs = ([(label, 0) for label, _ in each] for each in (ours, theirs))
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    return {place for kind, start, end, *_ in edits if kind != "equal" for place in range(start, end)}
