"""Read another system's output, and line it up with the examples that it answers."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from ...data.examples import SYNONYMS, Examples
from ...data.files import StrPath, display_name, read_text
from ...data.sheets import split_cells
from ...grammar.errors import SemparseError
from ...grammar.logic.reading import read_term
from ...grammar.syntax.tokens import words

TARGETS = ("logical_form", "denotation", "label", "score")
_PREDICTION = "prediction"
_NAMES = {
    name: column for name, column in SYNONYMS.items() if column in ("utterance", "utterance2", *TARGETS)
}
_NAMES |= dict.fromkeys([_PREDICTION, "predictions", "predicted", "pred", "output"], _PREDICTION)
_NAMES |= {"confidence": "confidence", "verdict": "label"}

Source = StrPath | Iterable[Mapping[str, object] | str | None]
"""A file's path; or for each example a dictionary, the prediction alone, or None."""


class Predicted(NamedTuple):
    name: str
    line: int
    cells: dict[str, str]
    """By column name, without what the system gave no answer for."""

    def error(self, message: str) -> SemparseError:
        return SemparseError(message, self.name, self.line)


def read_predictions(source: Source, examples: Examples, runs_forms: bool) -> list[Predicted]:
    """One for each example, in their order. `runs_forms` says that an executor will give forms their denotations."""
    targets = [column for column in TARGETS if examples.has(column)]
    if not targets:
        raise SemparseError(
            f"there is nothing to score against; add one of {', '.join(TARGETS)}", examples.name
        )
    if isinstance(source, Iterable) and not isinstance(source, str):
        name = "the predictions"
        records = [
            (line, _cells(each if isinstance(each, Mapping) else {_PREDICTION: each}))
            for line, each in enumerate(source, 1)
        ]
    else:
        name = display_name(source)
        records = _read(read_text(source).removesuffix("\n").split("\n"), name, examples, targets)
    if targets[0] == "denotation":
        bare = [cells[_PREDICTION] for _, cells in records if _PREDICTION in cells]
        if runs_forms or (
            _are_calls(bare) and not _are_calls([row.denotation or "" for row in examples.rows])
        ):
            targets = ["logical_form"]
    for _, cells in records:
        if _PREDICTION in cells:
            cells |= _bare(cells.pop(_PREDICTION), targets)
    return _lined_up([Predicted(name, *record) for record in records], name, examples)


def _read(
    lines: list[str], name: str, examples: Examples, targets: list[str]
) -> list[tuple[int, dict[str, str]]]:
    numbered = list(enumerate(lines, 1))
    if _is_record(next(filter(str.strip, lines), "")):
        return [(number, _cells(_record(line, name, number))) for number, line in numbered]
    rows = [(number, split_cells(line, "\t")) for number, line in numbered]
    header = [_column(cell) for cell in rows[0][1]]
    if {_PREDICTION, *TARGETS} & {*header} and (len(header) > 1 or len(lines) > len(examples.rows)):
        # Beside a column of predictions, the other targets are a copy of the gold.
        columns = ["" if column in TARGETS and _PREDICTION in header else column for column in header]
        rows = rows[1:]
    elif all(len(cells) == 1 for _, cells in rows):
        columns = [_PREDICTION]
    elif words(rows[0][1][0]) in {words(row.utterance) for row in examples.rows}:
        parsed = ["logical_form", "denotation"] if targets[0] in TARGETS[:2] else targets
        columns = ["utterance", *(parsed if len(rows[0][1]) > 2 else [_PREDICTION])]
    else:
        raise SemparseError(
            f"the columns are not known; add a first line such as: utterance<TAB>{targets[0]}", name
        )
    return [
        (number, {a: b for a, b in zip(columns, cells, strict=False) if a and b}) for number, cells in rows
    ]


def _are_calls(texts: list[str]) -> bool:
    return 2 * sum(text.endswith(")") for text in texts) > len(texts)


def _column(name: str) -> str:
    return _NAMES.get(re.sub(r"[\s_-]+", "_", name.strip().casefold()), "")


def _is_record(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(record := json.loads(line), dict) and (not record or any(map(_column, record)))
    return False


def _record(line: str, name: str, number: int) -> Mapping[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line.strip() or "{}"), dict):
            return record
    raise SemparseError("this is not a JSON object, as the first line is; put one on each line", name, number)


def _cells(record: Mapping[str, object]) -> dict[str, str]:
    cells = {
        column: value if isinstance(value, str) else json.dumps(value, default=str)
        for name, value in record.items()
        if (column := _column(name)) and value is not None and value != ""
    }
    if any(_column(name) == _PREDICTION for name in record):
        return {column: cell for column, cell in cells.items() if column not in TARGETS}
    return cells


def _bare(text: str, targets: list[str]) -> dict[str, str]:
    """A prediction with no column name is of the strictest target, or is `form = denotation` as `parse` prints."""
    if targets[0] in TARGETS[:2]:
        for equals in re.finditer(" = ", text[:10_000]):
            with suppress(SemparseError):
                read_term(text[: equals.start()])
                return {"logical_form": text[: equals.start()], "denotation": text[equals.end() :]}
    elif targets == ["label", "score"] and (both := re.fullmatch(r"(?:(.+) )?(-?\d+\.?\d*(?:e-\d+)?)", text)):
        return (
            {"label": both[1], "score": both[2]} if both[1] else {"score" if "." in text else "label": text}
        )
    return {targets[0]: text}


def _lined_up(rows: list[Predicted], name: str, examples: Examples) -> list[Predicted]:
    if not any("utterance" in row.cells for row in rows):
        while len(rows) > len(examples.rows) and not rows[-1].cells:
            rows.pop()
        if len(rows) != len(examples.rows):
            raise SemparseError(
                f"there are {len(rows):,} predictions for {len(examples.rows):,} examples; give one line for each, "
                "blank where there is none, or add an utterance column",
                name,
            )
        return rows
    waiting: dict[tuple[str, ...], deque[Predicted]] = defaultdict(deque)
    for row in rows:
        if row.cells:
            waiting[_key(row.cells.get("utterance"), row.cells.get("utterance2"))].append(row)
    lined_up = []
    for example in examples.rows:
        found = waiting.get(_key(example.utterance, example.utterance2)) or waiting.get(
            _key(example.utterance)
        )
        if not found:
            raise examples.error(
                example,
                f"{name} has no line for this utterance; add one, with an empty prediction if need be",
            )
        lined_up.append(found.popleft() if len(found) > 1 else found[0])
    return lined_up


def _key(*texts: str | None) -> tuple[str, ...]:
    """The same for two sentences in two cells as for both in one, as `parse` echoes them."""
    return words(" ".join(filter(None, texts)).replace("|||", " "))
