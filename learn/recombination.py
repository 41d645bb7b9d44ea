"""New examples from old ones, by exchanging phrases of their derivations, after Jia and Liang (2016).

An encoder that has seen a phrase in many places relies less on the places where it happened to stand.
"""

from collections.abc import Hashable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from ..grammar.chart.chart import Chart, Scores
from ..grammar.errors import SemparseError
from ..grammar.grammar import Grammar
from ..grammar.logic.terms import App, Term, Text, subterms
from ..grammar.syntax.scanner import Sentence
from .supervision import FormTarget, Target


class Phrase(NamedTuple):
    before: str
    text: str
    after: str
    meaning: Term
    form: Term
    """That of the whole sentence, which holds `meaning` once."""
    place: tuple[Term, int]
    """The head of the call that it is an argument of, and which argument."""

    @property
    def kind(self) -> Hashable:
        """Phrases of one kind may fill each other's places. Copied text is known only by its place."""
        return self.meaning.head if type(self.meaning) is App else self.place


class Recombiner:
    def __init__(self, grammar: Grammar, examples: Iterator[tuple[Target, Scores]]) -> None:
        """The scores choose among each example's right derivations."""
        self.grammar = grammar
        found = [phrase for target, scores in examples for phrase in _phrases(target, scores)]
        # The members of a list are not told by their place, so exchanging them makes nonsense.
        lists = {phrase.place[0] for phrase in found if phrase.place[1] > 1}
        self.phrases = [phrase for phrase in found if phrase.place[0] not in lists]
        self.by_place: dict[Hashable, list[Phrase]] = {}
        self.by_kind: dict[Hashable, list[Phrase]] = {}
        for phrase in self.phrases:
            self.by_place.setdefault(phrase.place, []).append(phrase)
            self.by_kind.setdefault(phrase.kind, []).append(phrase)

    def sample(self, count: int, random: Random) -> Sequence[Target]:
        """At most `count` examples, all of which the grammar reaches."""
        texts, tokens, forms = [], [], []
        for host in random.choices(self.phrases, k=count) if self.phrases else ():
            guest = random.choice(self.by_kind[random.choice(self.by_place[host.place]).kind])
            try:
                tokens.append(self.grammar.tokenize(text := host.before + guest.text + host.after))
            except SemparseError:  # Together they are too long.
                continue
            texts.append(text)
            forms.append(self.grammar.in_written_order(_replaced(host.form, host.meaning, guest.meaning)))
        batch = self.grammar.scanner.scan(texts, tokens)
        targets = [FormTarget(self.grammar, batch, index, form) for index, form in enumerate(forms)]
        return [target for target in targets if target.fixed]


def _phrases(target: Target, scores: Scores) -> Iterator[Phrase]:
    reader, sentence = target.grammar.reader, target.sentence
    if not (target.fixed and (chart := Chart(target.fixed, scores, target.hits)).parses):
        return
    steps = reader.acting(chart.best())[0]
    form, nodes, spans = reader.term(steps, sentence), [reader.tree(steps)], {}
    parts = list(subterms(form))
    places = {
        argument: (part.head, number)
        for part in parts
        if type(part) is App
        for number, argument in enumerate(part.args)
        if type(argument) in (App, Text) and parts.count(argument) == 1
    }
    for node in nodes:  # Top down, so the last node with a meaning has the fewest skipped words.
        nodes += node.children
        if 0 < node.end - node.start < len(sentence.tokens):
            spans[reader.meaning(node, sentence)] = node.start, node.end
    for meaning, span in spans.items():
        if meaning in places:
            yield Phrase(*_cut(sentence, *span), meaning, form, places[meaning])


def _cut(sentence: Sentence, start: int, end: int) -> tuple[str, str, str]:
    first, last = sentence.places[start][0], sentence.places[end - 1][1]
    return sentence.text[:first], sentence.text[first:last], sentence.text[last:]


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if term == old:
        return new
    return (
        App(term.head, tuple(_replaced(each, old, new) for each in term.args)) if type(term) is App else term
    )
