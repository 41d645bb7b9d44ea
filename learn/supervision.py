"""What an example says about its derivation: all of it, only its logical form, or only its denotation.

Each kind of target gives GEN(x, target) as a small grammar, so the trainer treats them all alike.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable
from functools import cached_property, lru_cache

from ..data.examples import Example, Examples
from ..grammar.chart.brackets import restrict_to_tree
from ..grammar.chart.chart import Chart, Counts, Scores
from ..grammar.chart.derivations import Steps
from ..grammar.chart.guided import GuidedSearch, Outline
from ..grammar.chart.jit import expect_work
from ..grammar.chart.restriction import Goals
from ..grammar.chart.search import Item, Key, Search
from ..grammar.errors import SemparseError
from ..grammar.executor import FAILURES, Executor, StepExecutor
from ..grammar.grammar import Grammar
from ..grammar.logic.reading import read_term
from ..grammar.logic.terms import LIST, App, Lam, Term, Text, subterms
from ..grammar.syntax.scanner import Batch
from ..grammar.syntax.tables import Ints, Tables
from .explaining.unreachable import why_unreachable
from .settings import SUPERVISIONS

SEARCH_EFFORT = 30_000
"""How many candidates a search for a target may try."""
FOREST_REGRET = 4.0
"""Derivations of a target that score this far below its best one carry too little probability to look for."""
GUIDED_EFFORT, FORMS_FOUND, FORMS_KEPT = 1500, 20, 30
"""The steps of one guided search, how many right forms it gives, and how many an example remembers."""


class Target(ABC):
    """One example's sentence and supervision."""

    form: Term | None = None

    def __init__(self, grammar: Grammar, batch: Batch, index: int) -> None:
        self.grammar, self.batch, self.index = grammar, batch, index
        self.sentence, self.hits = batch.sentences[index], batch.hits_of(index)
        self.fixed: Tables | None = None
        """GEN(x, target), if all of it is known."""
        self.searched = True
        """Whether GEN(x, target) has to be searched for, under the current weights."""
        self.growing = False
        """Whether `fixed` holds only the part of GEN(x, target) that `grow` has found so far."""
        self.trivial = False
        """Whether so many wrong forms meet the target that it can only confirm what other examples teach."""

    def grow(self, scores: Scores) -> None:  # noqa: B027
        """Look for more of GEN(x, target) under the current weights."""

    @abstractmethod
    def accepts(self, term: Term) -> bool:
        """Whether a logical form is right."""

    @abstractmethod
    def key(self, pruning: bool) -> Key:
        """What a search merges by. With `pruning`, it also rules out parts that cannot be in the target."""

    def is_right(self, steps: Ints) -> bool:
        return self.accepts(self.grammar.reader.term(self.grammar.reader.acting(steps)[0], self.sentence))

    def search(self, chart: Chart, pruning: bool, effort: float = SEARCH_EFFORT) -> Search:
        return Search(chart, self.grammar.reader, self.sentence, self.key(pruning), effort)

    def first_right(self, search: Search) -> Item | None:
        return next((item for item in search.items() if self.accepts(item.term)), None)

    def forest(self, chart: Chart, effort: int) -> Tables | None:
        """The likely part of GEN(x, target). `effort` bounds the search once one derivation is found."""
        search = self.search(chart, pruning=True)
        if (best := self.first_right(search)) is None:
            return None
        search.effort = effort
        others = [item for item in search.items(best.regret + FOREST_REGRET) if self.accepts(item.term)]
        forest = search.forest(others or [best])
        if search.complete:
            self.fixed, self.searched = forest, False
        return forest

    def best(self, scores: Scores) -> tuple[Tables, Ints] | None:
        """The best derivation that meets the target, and the tables that its steps refer to."""
        if self.growing:
            self.grow(scores)
        if not self.searched:
            return self.fixed and (self.fixed, Chart(self.fixed, scores, self.hits).best())
        search = self.search(Chart(self.grammar.tables, scores, self.hits), pruning=True)
        item = self.first_right(search)
        return None if item is None else (self.grammar.tables, search.steps(item))

    def is_reachable(self, chart: Chart) -> bool:
        return (
            self.first_right(self.search(chart, pruning=True)) is not None
            if self.searched
            else self.fixed is not None
        )

    def fix(self, tables: Tables | None) -> None:
        scores = self.grammar.unweighted(len(self.sentence.tokens))
        self.fixed = tables if tables and Chart(tables, scores, self.hits).parses else None
        self.searched = False

    def why_unreachable(self) -> str:
        chart = Chart(self.grammar.tables, self.grammar.unweighted(len(self.sentence.tokens)), self.hits)
        return self.why_not_derived() if chart.parses else self.grammar.why_no_parse(self.batch, self.index)

    @abstractmethod
    def why_not_derived(self) -> str: ...


class FormTarget(Target):
    form: Term

    def __init__(self, grammar: Grammar, batch: Batch, index: int, form: Term) -> None:
        super().__init__(grammar, batch, index)
        self.form = form
        if grammar.compiled.first_order:
            try:
                self.fix(Goals(grammar.restrictor, self.sentence).solve_root(form))
            except SemparseError:  # Too many ways to run the meanings backwards: search forwards instead.
                self.searched = True

    def accepts(self, term: Term) -> bool:
        return term == self.form

    @cached_property
    def parts(self) -> set[Term]:
        parts = set(subterms(self.form))
        return parts | {App(p.head, p.args[:n]) for p in parts if type(p) is App for n in range(len(p.args))}

    def key(self, pruning: bool) -> Key:
        def if_a_part(term: Term) -> Hashable | None:
            if type(term) is App and term.head == LIST:
                return None if None in map(if_a_part, term.args) else term
            if type(term) is Lam:
                return (
                    term
                    if all(type(p) not in (str, int, float, Text) or p in self.parts for p in subterms(term))
                    else None
                )
            return term if term in self.parts else None

        return if_a_part if pruning else lambda term: term

    def why_not_derived(self) -> str:
        return why_unreachable(self.grammar, self.sentence, self.hits, self.form)


class DerivationTarget(Target):
    def __init__(self, grammar: Grammar, batch: Batch, index: int, text: str, executor: Executor) -> None:
        super().__init__(grammar, batch, index)
        self.fix(restrict_to_tree(grammar.restrictor, self.sentence, text, executor.synonyms))
        self.steps: Steps = []
        if self.fixed:
            chart = Chart(self.fixed, grammar.unweighted(len(self.sentence.tokens)), self.hits)
            self.steps = grammar.reader.acting(chart.best())[0]
            self.form = grammar.reader.term(self.steps, self.sentence)

    def accepts(self, term: Term) -> bool:
        return term == self.form

    def is_right(self, steps: Ints) -> bool:
        reader = self.grammar.reader
        return reader.tree(reader.acting(steps)[0]) == reader.tree(self.steps)

    def key(self, pruning: bool) -> Key:
        return lambda _: object()  # Nothing merges: another derivation is wrong even if it means the same.

    def why_not_derived(self) -> str:
        return "the grammar has no such derivation; `parse --format jsonl` shows how it names its nodes"


class DenotationTarget(Target):
    def __init__(self, grammar: Grammar, batch: Batch, index: int, cell: str, executor: Executor) -> None:
        super().__init__(grammar, batch, index)
        self.executor, self.expected = executor, executor.read(cell)
        self.forms: list[Term] = []
        """The right forms that `grow` has found, the latest first."""
        if isinstance(executor, StepExecutor):
            self.searched, self.growing, self.trivial = False, True, executor.is_trivial(self.expected)

    def grow(self, scores: Scores) -> None:
        grammar, counts = self.grammar, Counts.like(scores)
        everything = Chart(grammar.tables, scores, self.hits, summing=True)
        if not (everything.parses and isinstance(self.executor, StepExecutor)):
            return
        everything.expect(counts, 1.0)
        search = GuidedSearch(_outline(grammar), self.sentence, counts.weights, self.executor, self.expected)
        forms = list(dict.fromkeys(search.forms(GUIDED_EFFORT, FORMS_FOUND) + self.forms))[:FORMS_KEPT]
        if set(forms) != set(self.forms):
            goals, root = Goals(grammar.restrictor, self.sentence), len(grammar.tables.symbols) - 2
            roots = [found for form in forms if (found := goals.solve(root, (form,))) is not None]
            if roots:
                self.fix(goals.result.finish(goals.result.gather(goals.result.symbol(root), roots)))
        self.forms = forms

    def is_reachable(self, chart: Chart) -> bool:
        if self.growing:
            self.grow(Scores(*chart.arrays[2:4]))
        return super().is_reachable(chart)

    def accepts(self, term: Term) -> bool:
        try:
            return self.executor.same(self.executor.execute(term), self.expected)
        except (*FAILURES, SemparseError):
            return False

    def key(self, pruning: bool) -> Key:
        return self.executor.key(self.expected if pruning else None)

    def why_not_derived(self) -> str:
        chart = Chart(self.grammar.tables, self.grammar.unweighted(len(self.sentence.tokens)), self.hits)
        if next(self.search(chart, pruning=False).items(math.inf), None) is None:
            return "no form of these words can be executed; name the domain's functions with --executor"
        return "the search found no form with this denotation"


@lru_cache(maxsize=1)
def _outline(grammar: Grammar) -> Outline:
    return Outline(grammar.compiled, grammar.reader.productions)


def choose_supervision(examples: Examples, asked: str | None) -> str:
    present = [kind for kind in SUPERVISIONS if examples.has(kind.replace("-", "_"))]
    if asked and asked not in present:
        raise SemparseError(
            f"--from {asked} needs a {asked.replace('-', '_')} column with values", examples.name
        )
    if not present:
        hint = "; for labels or scores, use --encoder" * (examples.has("label") or examples.has("score"))
        hint += ", or `semparse axioms` for entailment pairs" * bool(hint and examples.has("utterance2"))
        raise SemparseError(f"there is no logical_form, denotation or derivation column{hint}", examples.name)
    return asked or present[0]


def scan_examples(grammar: Grammar, examples: Examples) -> Batch:
    expect_work(20_000 * len(examples.rows))
    tokens = []
    for row in examples.rows:
        try:
            tokens.append(grammar.tokenize(row.utterance))
        except SemparseError as error:
            raise examples.error(row, f"{error.message}; shorten or remove it") from None
    return grammar.scanner.scan([row.utterance for row in examples.rows], tokens)


def read_form(examples: Examples, row: Example, executor: Executor | None = None) -> Term:
    try:
        form = read_term(row.logical_form or "")
    except SemparseError as error:
        raise examples.error(row, f"the logical form is malformed: {error.message}") from None
    return executor.normalize(form) if executor else form


def make_target(
    kind: str, examples: Examples, grammar: Grammar, batch: Batch, index: int, executor: Executor
) -> Target:
    row = examples.rows[index]
    try:
        if kind == "logical-form":
            return FormTarget(
                grammar, batch, index, grammar.in_written_order(read_form(examples, row, executor))
            )
        if kind == "derivation":
            return DerivationTarget(grammar, batch, index, row.derivation or "", executor)
        return DenotationTarget(grammar, batch, index, row.denotation or "", executor)
    except SemparseError as error:
        raise error.at(examples.name, row.line) from None
