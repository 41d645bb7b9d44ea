"""What a model holds: how it was made, and what it has learned."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...grammar.syntax.splitting import COPY, FILLER, WORD
from ...grammar.syntax.tokens import normal
from ..features import fact_names
from ..kernels import FIRST_ROW
from ..linear import Linear
from ..modelfile import Stored
from ..parser import Parser
from .associations import word_scores
from .wording import evidence_text, fact_text, item_text, role_text

TELLING = 0.5
"""A word is listed under a label if it scores there at least this share of its best score for any label."""


def describe_parser(parser: Parser, top: int, match: str) -> dict[str, Any]:
    """`top` bounds each list, and `match` keeps only the entries that hold this text."""
    from ..induction import is_induced

    linear, rules, match = parser.linear, parser.grammar.rules, normal(match)
    summary = {name: value for name, value in parser.summary.items() if name not in ("curve", "settings")}
    origin = "induced" if is_induced(rules) else "from tables" if "tables" in parser.attachments else "given"
    summary |= {"grammar": origin, "executor": parser.executor_name}
    phrases = [entry for entry in rules.entries if match in normal(f"{entry.phrase}\t{entry.form}")]
    return {
        "training": summary | {"attachments": sorted(parser.attachments)},
        "settings": parser.summary.get("settings", {}),
        "sizes": {
            "rules": len(rules.productions),
            "phrases": len(rules.entries),
            "words": len(linear.vocabulary.values["word"]),
            "weights": int(np.count_nonzero(linear.weights)),
        },
        "lexicon": _lexicon(linear, top, match),
        "phrases": [{"phrase": entry.phrase, "logical_form": entry.form} for entry in phrases[:top]],
        "features": list(_features(linear, top, match)),
    }


def describe_network(stored: Stored) -> dict[str, Any]:
    """Read from the file's plain contents, so that torch is not needed."""
    sizes = {"weights": sum(array.size for array in stored.arrays.values())}
    vocabulary = stored.document.get("vocabulary")
    parts = vocabulary if isinstance(vocabulary, dict) else {}
    sizes |= {name: len(values) for name, values in parts.items() if isinstance(values, list)}
    described = {name: stored.document[name] for name in ("settings", "task") if name in stored.document}
    return described | {
        "sizes": sizes,
        "arrays": {name: list(array.shape) for name, array in stored.arrays.items()},
    }


def _lexicon(linear: Linear, top: int, match: str) -> dict[str, dict[str, float]]:
    """For each label, the words that would rather stand for it than be skipped, by how much."""
    roles, scores = linear.grammar.compiled.roles, word_scores(linear)
    known = linear.vocabulary.values["word"]
    spoken = [number for number, (role, _) in enumerate(roles) if role == WORD]
    passed = [number for number, (role, _) in enumerate(roles) if role in (FILLER, COPY)]
    leads = scores[:, spoken] - scores[:, passed].max(1, initial=0, keepdims=True)
    leads[leads < TELLING * leads.max(1, initial=0, keepdims=True)] = 0
    lexicon = {}
    for column, number in enumerate(spoken):
        label, lead = item_text(roles[number][1]), leads[:, column]
        ranked = np.argsort(-lead, kind="stable")[
            : np.count_nonzero(lead > max(0.1 * lead.max(initial=0), 0.05))
        ]
        if chosen := [n for n in ranked.tolist() if match in normal(label) or match in known[n]][:top]:
            lexicon[label] = {known[n]: round(lead.item(n), 4) for n in chosen}
    return dict(sorted(lexicon.items()))


def _features(linear: Linear, top: int, match: str) -> Iterator[dict[str, Any]]:
    """The strongest first."""
    grammar, names = linear.grammar, fact_names(linear.grammar, linear.lecture)
    facts = {name: fact for each in grammar.compiled.facts for fact in each for name in names(fact)}
    rows = np.zeros(len(linear.table), bool)
    for template, first in zip(linear.templates, linear.layout[:, FIRST_ROW].tolist(), strict=False):
        values = ["", "", *linear.vocabulary.values[template.attribute]]
        rows[first : first + len(values)] = [match in normal(value) for value in values]
    columns = np.array([match in normal(column.partition(":")[2]) for column in linear.columns], bool)
    rules = np.array([match in normal(name) for name in linear.features], bool)
    places = np.flatnonzero(
        np.concatenate([rules, (rows[:, None] | columns).ravel()]) & (linear.weights != 0)
    )
    for place in places[np.argsort(-np.abs(linear.weights[places]), kind="stable")][:top].tolist():
        name = linear.name(place)
        if place < len(linear.features):
            text = fact_text(grammar, facts[name], name)
        else:
            row, column = divmod(place - len(linear.features), len(linear.columns))
            number = int(linear.layout[:, FIRST_ROW].searchsorted(row, "right")) - 1
            template, (role, _, label) = linear.templates[number], linear.columns[column].partition(":")
            evidence = evidence_text(linear, template, row - linear.layout.item(number, FIRST_ROW))
            own = template[:3] in (("word", 0, 0), ("prefix", 0, 0), ("suffix", 0, 0), ("bias", 0, 0))
            text = (
                role_text(role, label, evidence)
                if own
                else f"{role_text(role, label, 'a word')}, given {evidence}"
            )
        yield {"name": name, "text": text, "weight": round(linear.weights.item(place), 4)}
