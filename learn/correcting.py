"""Change a trained parser as little as it takes to get one more example right, and to keep the rest right."""

from collections.abc import Mapping
from copy import copy
from itertools import compress

import numpy as np

from ..grammar.chart.chart import Counts
from ..grammar.chart.jit import expect_work
from ..grammar.chart.pieces import wildcards
from ..grammar.logic.terms import Term, Text, subterms
from ..grammar.syntax.scanner import Sentence
from ..grammar.syntax.splitting import WORD
from ..grammar.syntax.tables import INNER, TERMINAL
from ..grammar.syntax.tokens import normal, words
from .charts import Charts
from .features import ATTRIBUTES, IN_NAME, OWN_WORD, Vocabulary
from .kernels import FIRST_ROW, SQUARES
from .linear import Linear, Optimizer
from .losses import likelihood
from .parser import Parser
from .supervision import FormTarget

ETA = 0.5
SURE = 0.02
"""An example is learned once its loss is below this."""
ROUNDS, PASSES = 12, 60
"""How often all that is to be kept is checked, and the most passes between checks."""
MOST_ADDED = 20
"""How many newly wrong examples join the training in one round."""
RULE_INERTIA = 25.0
"""The sum of squared gradients that a rule's weight is taken to have had."""
LINK, CLOSE = 6.0, 4.0
"""What a new word gets for a label that it must stand for, and the lead of a reading that needed no such word."""


def correct(parser: Parser, utterance: str, form: Term, keep: Mapping[str, Term]) -> tuple[Parser, set[str]]:
    """A new parser that reads the utterance as this form, and each of `keep` as its own; and those of them all
    that it fails on. The old parser is untouched."""
    expect_work(20_000 * len(keep))
    old, parser = parser, _with_words(parser, utterance, form)
    _link_new_words(old, parser.linear, utterance, form)
    optimizer, wanted = _optimizer(parser.linear), {**keep, utterance: form}
    lessons = {utterance: _Lesson(parser, utterance, form)}
    wrong: list[str] = []
    for _ in range(ROUNDS):
        for _ in range(PASSES):
            if not sum(lesson.learn(optimizer) for lesson in lessons.values()):
                break
        vars(parser).pop("rule_scores", None)  # It is cached.
        parses = (parse for charts in parser.charts(list(wanted)) for parse in charts.parses(1, 0))
        wrong = [parse.utterance for parse in parses if parse.term != wanted[parse.utterance]]
        new = [text for text in wrong if text not in lessons][:MOST_ADDED]
        if not new and not sum(lessons[text].insist() for text in wrong):
            break
        lessons |= {text: _Lesson(parser, text, wanted[text]) for text in new}
    return parser, set(wrong)


class _Lesson:
    def __init__(self, parser: Parser, utterance: str, form: Term) -> None:
        charts, self.linear = Charts(parser, [utterance]), parser.linear
        self.attributes, self.goal = charts.attributes, SURE
        self.target = FormTarget(parser.grammar, charts.batch, 0, form)
        self.encoded = charts.scores.tokens - self.linear.scores(self.attributes).tokens

    def learn(self, optimizer: Optimizer) -> bool:
        """Take one step, unless it is learned or cannot be."""
        scores = self.linear.scores(self.attributes)
        scores.tokens += self.encoded
        outcome = likelihood(self.target, scores, counts := Counts.like(scores), 2000)
        if stepping := outcome is not None and outcome.loss > self.goal:
            optimizer.step(self.attributes, counts)
        return stepping

    def insist(self) -> bool:
        """Ask for a wider lead, which a reranker will not overturn. False if that has been tried."""
        tried, self.goal = self.goal == 0, 0
        return not tried


def _optimizer(linear: Linear) -> Optimizer:
    """AdaGrad as if training went on: what has large weights has been seen often, and moves slowly. So a
    correction lands on its rare words, where it does least harm."""
    optimizer, rules = Optimizer(linear, ETA, adaptive=True), len(linear.features)
    optimizer.history[:rules, SQUARES] = RULE_INERTIA
    optimizer.history[rules:, SQUARES] = np.repeat(np.abs(linear.table).sum(1), len(linear.columns))
    return optimizer


def _link_new_words(old: Parser, linear: Linear, utterance: str, form: Term) -> None:
    """Tie new words to the labels that the best wrong reading lacks, as alignment does at the start of training.

    The smallest change that fits one example would not carry a word's meaning over to other sentences.
    """
    charts = Charts(old, [utterance])
    best = charts.parses(2, 0)[0]
    wrong = next((each for each in [best, *best.alternatives] if each.term != form), None)
    if wrong is None or wrong.term is None or (best.score or 0) - (wrong.score or 0) > CLOSE:
        return
    lacking = {
        f"{WORD}:{part}" for part in set(subterms(form)) - set(subterms(wrong.term)) if type(part) is str
    }
    columns = [number for number, name in enumerate(linear.columns) if name in lacking]
    copied = {word for part in subterms(form) if type(part) is Text for word in words(part.value)}
    numbers, known = linear.vocabulary.numbers[OWN_WORD], old.linear.vocabulary.numbers[OWN_WORD]
    tokens = compress(charts.batch.sentences[0].tokens, charts.attributes[:, IN_NAME] < 0)
    new = sorted(set(map(normal, tokens)).intersection(numbers).difference(known, copied))
    if new and columns:  # The first template is the word itself.
        linear.table[np.ix_([numbers[word] for word in new], columns)] += LINK / max(len(new), len(columns))


def _with_words(parser: Parser, utterance: str, form: Term) -> Parser:
    """A copy whose vocabulary has the utterance's words, with no weights yet."""
    old, sentence = parser.linear, _as_meant(parser, utterance, form)
    new = Vocabulary.collect([sentence, sentence], old.templates, 1).values
    values = {name: list(dict.fromkeys([*old.vocabulary.values[name], *new[name]])) for name in ATTRIBUTES}
    grown = copy(parser)
    grown.grammar = copy(parser.grammar)
    grown.grammar.scanner = copy(parser.grammar.scanner)  # Its speller depends on the vocabulary.
    grown.linear = linear = Linear(grown.grammar, Vocabulary(values), old.templates, old.lecture)
    linear.weights[: len(old.features)] = old.weights[: len(old.features)]
    blocks = np.split(old.table, old.layout[1:-1, FIRST_ROW])
    for block, first in zip(blocks, linear.layout[:, FIRST_ROW], strict=False):
        linear.table[first : first + len(block)] = block
    if parser.calibration:
        grown.calibrate(parser.calibration)
    return grown


def _as_meant(parser: Parser, utterance: str, form: Term) -> Sentence:
    """What looks like a typo is one if the right form uses the corrected word. Otherwise it is a new word."""
    charts, scanner = Charts(parser, [utterance]), parser.grammar.scanner
    sentence = copy(charts.batch.sentences[0])
    if scanner.speller and (best := FormTarget(parser.grammar, charts.batch, 0, form).best(charts.scores)):
        (tables, steps), wild, sentence.tokens = best, {INNER, *wildcards(scanner)}, list(sentence.tokens)
        for _, start, end, symbol, _ in steps.tolist():
            if tables.symbols[symbol, TERMINAL] not in wild:
                sentence.tokens[start:end] = map(scanner.speller.correct, sentence.tokens[start:end])
    return sentence
