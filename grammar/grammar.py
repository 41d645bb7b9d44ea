"""A grammar that is ready to parse with."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from .chart.chart import Chart, Scores, check_size
from .chart.derivations import Reader
from .chart.restriction import Restrictor
from .chart.search import Search
from .errors import SemparseError
from .executor import FAILURES
from .logic.meanings import SORTED, arrange
from .logic.terms import App, Hole, Splice, Term, head_of
from .numerals import COMPUTED, NUMERALS
from .syntax.compiler import compile_rules
from .syntax.rules import START, Production, Rules, Terminal, reachable
from .syntax.scanner import Batch, Computed, Scanner
from .syntax.tables import Floats

LONGEST_COMPUTED = 30


class Grammar:
    def __init__(self, rules: Rules, whole: bool = True) -> None:
        """`whole` is False for the grammar of a computed category, which is read off any span."""
        self.rules = rules
        roots = {p.category for p in rules.productions if head_of(p.meaning) == COMPUTED} if whole else set()
        self.computed = {f"<={root}>": _Values(rules, root) for root in sorted(roots)}
        computed = {name: values.as_computed() for name, values in self.computed.items()}
        if computed:
            productions = [p for p in rules.productions if p.category not in roots]
            productions += [Production(root, (f"<={root}>",), Hole(0), name=root) for root in sorted(roots)]
            terminals = {**rules.terminals, **dict.fromkeys(computed, Terminal())}
            rules = _used(rules._replace(productions=productions, terminals=terminals))
        self.scanner = Scanner(
            rules, {name: each for name, each in computed.items() if name in rules.terminals}
        )
        self.compiled = compile_rules(rules, self.scanner.numbers, self.scanner.wide, whole)
        self.tables = self.compiled.tables
        self.reader = Reader(rules, self.compiled)
        self.restrictor = Restrictor(self.compiled, self.reader)
        if not len(self.tables.rules):
            empty = [name for name, labels in self.scanner.numbers.items() if not labels]
            raise SemparseError(
                f"the terminal {empty[0]} is declared but has no phrases; give them with --lexicon"
                if empty
                else "the grammar matches no words; check that each recursive rule has a way to end"
            )

    @cached_property
    def priorities(self) -> Floats:
        """The score that each rule weight starts from."""
        facts = self.compiled.facts
        return np.array(
            [sum(float(fact[1]) for fact in each if fact[0] == "priority") for each in facts], float
        )

    @cached_property
    def orders(self) -> dict[Term, App]:
        """The `@sorted` call of each predicate whose meaning is `predicate(*@sorted(...))`."""
        calls = [
            p.meaning for p in self.rules.productions if type(p.meaning) is App and len(p.meaning.args) == 1
        ]
        lists = [(call.head, call.args[0].items) for call in calls if type(call.args[0]) is Splice]
        return {head: items for head, items in lists if type(items) is App and items.head == SORTED}

    def in_written_order(self, form: Term) -> Term:
        """The form with the arguments of those predicates sorted, since their order in the data means nothing."""
        if type(form) is not App or not self.orders:
            return form
        args = tuple(map(self.in_written_order, form.args))
        return App(form.head, arrange(args, self.orders[form.head]) if form.head in self.orders else args)

    def tokenize(self, text: str) -> list[str]:
        """The tokens of a text, as typed. Raises an error if there are too many for the chart."""
        tokens = self.scanner.tokenize(text)
        if len(tokens) > 20:
            check_size(self.tables, len(tokens))
        return tokens

    def scan(self, texts: Sequence[str]) -> Batch:
        return self.scanner.scan(texts, list(map(self.tokenize, texts)))

    def unweighted(self, length: int) -> Scores:
        return Scores(self.priorities, np.zeros((length, len(self.compiled.roles))))

    def why_no_parse(self, batch: Batch, index: int) -> str:
        tokens, hits = batch.sentences[index].tokens, batch.hits_of(index)
        if not tokens:
            return "no parse: there are no words"
        covered = {position for start, end, *_ in hits.tolist() for position in range(start, end)}
        if unknown := list(dict.fromkeys(token for at, token in enumerate(tokens) if at not in covered)):
            return f"no parse: unknown word{'s' * (len(unknown) > 1)} {', '.join(map(repr, unknown[:5]))}"
        reached = Chart(self.tables, self.unweighted(len(tokens)), hits).progress()
        if reached == len(tokens):
            return f"no parse: more is expected after the last word, {tokens[-1]!r}"
        return f"no parse: stopped at word {reached + 1}, {tokens[reached]!r}"


class _Values:
    """Parses a computed category (one whose meaning is `@value(...)`) apart, with no learning."""

    def __init__(self, rules: Rules, root: str) -> None:
        productions = [p for p in rules.productions if p.category != START]
        self.rules = _used(
            rules._replace(productions=[*productions, Production(START, (root,), Hole(0))], entries=())
        )
        self.scanner = Scanner(self.rules, {})
        self.words = {word for phrase in self.scanner.phrases for word in phrase.split()}

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(self.rules, whole=False)

    def as_computed(self) -> Computed:
        return Computed(lru_cache(1 << 16)(self.knows), lru_cache(1 << 14)(self.values))

    def knows(self, word: str) -> bool:
        return word in self.words or bool(self.scanner.terminals_of(word))

    def values(self, words: tuple[str, ...]) -> list[tuple[int, int, Term]]:
        """The best value of each span that has one."""
        grammar, found = self.grammar, []
        for first in range(0, len(words), LONGEST_COMPUTED):
            part = list(words[first : first + LONGEST_COMPUTED])
            batch = grammar.scanner.scan([" ".join(part)], [part])
            chart = Chart(grammar.tables, grammar.unweighted(len(part)), batch.hits)
            search = Search(chart, grammar.reader, batch.sentences[0], NUMERALS.key(), np.inf)
            root = search.root[0]
            for start, end in combinations(range(len(part) + 1), 2):
                if chart.has(root, start, end) and (item := search.item((root, start, end), 0, np.inf)):
                    found += [(first + start, first + end, term) for term in _numeral(item.term)]
        return found


def _numeral(term: Term) -> list[Term]:
    try:
        value = Fraction(NUMERALS.execute(App(COMPUTED, (term,))))
        return [value.numerator if value.denominator == 1 else float(value)]
    except FAILURES:
        return []


def _used(rules: Rules) -> Rules:
    edges: dict[str, list[str]] = {}
    for production in rules.productions:
        edges.setdefault(production.category, []).extend(production.items)
    used = reachable(edges, [START, *rules.ignored])
    return rules._replace(
        productions=[production for production in rules.productions if production.category in used],
        terminals={name: terminal for name, terminal in rules.terminals.items() if name in used},
    )
