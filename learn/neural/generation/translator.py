"""A trained seq2seq network as a `Model`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from ....data.examples import Example, Examples
from ....grammar.errors import SemparseError
from ....grammar.executor import FAILURES, Executor
from ....grammar.logic.printing import Notation, show
from ....grammar.logic.terms import App, Lam, Term
from ....grammar.shapes import from_json
from ...evaluation import causes
from ...evaluation.metrics import Judgement, expected_denotation, form_marks, summarize
from ...model import Branch
from ...modelfile import Stored
from ...reports import Evaluation, Mistake
from ...supervision import read_form
from ..base import EncoderModel, restored_parts
from ..encoders.base import Trees
from ..items import read_items
from ..network import SentenceNetwork
from ..sentences import Sentence
from .forms import WellFormed, term_of
from .results import Translation
from .seq2seq import MAX_TARGET, Copier, Seq2Seq
from .settings import MAX_BEAM, WriterSettings

KIND = "seq2seq"
_PLAIN = Executor()


class Language(NamedTuple):
    """What the training targets were like."""

    notation: Sequence[str]
    """The fields of a `Notation`; empty if the targets are texts."""
    arities: Mapping[str, Sequence[int | None]]
    lower: bool
    longest: int

    def network(
        self, sentences: SentenceNetwork, counts: Mapping[str, int], settings: WriterSettings
    ) -> Seq2Seq:
        network = Seq2Seq(sentences, counts, settings)
        network.copier, network.longest = Copier(self.lower), min(abs(int(self.longest)), MAX_TARGET)
        if self.notation:
            network.constraint = WellFormed(list(counts), self.arities)
        return network


def text_of(cell: str) -> str:
    """The text to write for a denotation. JSON's quotes are left off a string, unless it needs them."""
    value = _PLAIN.read(cell)
    return value if isinstance(value, str) and value and _PLAIN.read(value) == value else cell


@dataclass(frozen=True, kw_only=True)
class Translator(EncoderModel[Translation, Seq2Seq]):
    kind = KIND
    language: Language
    executor: Executor | None = None

    def usual_column(self) -> str:
        return "logical-form" if self.language.notation else "denotation"

    def parse_batch(self, texts: Sequence[str], k: int = 1) -> list[Translation]:
        return self._translate(texts, *self._read(texts), k)

    def measure(self, examples: Examples) -> Evaluation:
        """A row with no result counts as wrong."""
        inputs = [
            item.sentences for item in read_items(examples, self.reader, False, self._trees is Trees.ALWAYS)
        ]
        errors = [None if sentences else "the parser gives no tree" for sentences in inputs]
        results = self._translate([row.utterance for row in examples.rows], inputs, errors, 1)
        judgements = list(map(partial(self._judge, examples), examples.rows, results))
        if all(len(each.marks) == 1 for each in judgements):
            column = self.usual_column().replace("-", "_")
            raise SemparseError(
                f"there is nothing to score the model on; add a {column} column", examples.name
            )
        return summarize(judgements, examples)

    def _document(self) -> dict[str, Any]:
        return {"tokens": self.network.counts, "language": self.language._asdict()}

    def _translate(
        self, texts: Sequence[str], inputs: Sequence[Sequence[Sentence]], errors: Sequence[str | None], k: int
    ) -> list[Translation]:
        width = min(max(k, self.network.settings.beam), MAX_BEAM)
        # A form may fail to execute, and then the next one is wanted.
        found = self.network.translate(inputs, width, width if self.executor or k > 1 else 1)
        results = []
        for text, error, candidates in zip(texts, errors, found, strict=True):
            distinct: dict[str, Translation] = {}
            for reading in filter(None, (self._reading(text, *candidate) for candidate in candidates)):
                distinct.setdefault(reading.text(), reading)
            if ranked := list(distinct.values())[:k]:
                results.append(replace(ranked[0], alternatives=ranked[1:]))
            else:
                cause = (
                    "no form in the beam can be executed"
                    if candidates
                    else "the decoder never finished a form"
                )
                results.append(Translation(text, error=error or cause))
        return results

    def _reading(self, text: str, tokens: list[str], score: float) -> Translation | None:
        join = partial(self.network.copier.join, text)
        if not self.language.notation:
            return Translation(text, denotation=_PLAIN.plain(_PLAIN.read(join(tokens))), score=score)
        term, notation = term_of(iter(tokens), join), Notation(*self.language.notation)
        denotation = None
        if self.executor:
            try:
                denotation = self.executor.plain(self.executor.execute(self.executor.normalize(term)))
            except FAILURES:
                return None
        return Translation(text, show(term, notation), denotation, score, term, _branch(term, notation))

    def _judge(self, examples: Examples, row: Example, result: Translation) -> Judgement:
        executor, is_form = self.executor or _PLAIN, bool(self.language.notation)
        want = read_form(examples, row, executor) if is_form and row.logical_form is not None else None
        have = None if result.term is None else executor.normalize(result.term)
        marks = {} if want is None else form_marks(want, have)
        if self.executor or not is_form:
            with suppress(*FAILURES):
                expected = expected_denotation(executor, row, want)
                value = result.denotation if have is None else executor.execute(have)
                marks["denotation_accuracy"] = bool(result) and executor.same(value, expected)
        mistake = None
        if marks and not next(iter(marks.values())):
            cause = causes.WRONG_ANSWER if result else causes.NO_PARSE
            if want is not None and have is not None:
                cause = causes.difference(want, have, marks.get("denotation_accuracy", False))
            form = None if want is None else row.logical_form
            texts = form or text_of(row.denotation or ""), result.error or result.text()
            mistake = Mistake(row.line, row.utterance, *texts, cause, form, result.logical_form)
        confidence = result.confidence if marks else None
        return Judgement(row.line, marks | {"coverage": bool(result)}, confidence, mistake)


def _branch(term: Term, notation: Notation) -> Branch:
    """The form's own tree. Variables have names only under their lambda, so that is one node."""
    if type(term) is App and type(term.head) is not Lam:
        return Branch(show(term.head, notation), "", "", [_branch(arg, notation) for arg in term.args])
    return Branch(show(term, notation), "", "", ())


def restore_translator(stored: Stored, executor: Executor | None = None) -> Translator:
    document = stored.document
    settings, language = WriterSettings(**document["settings"]), Language(**document["language"])
    language = language._replace(
        notation=() if language.notation == [] else from_json(Notation, language.notation),
        arities={name: from_json(list[int | None], pair) for name, pair in language.arities.items()},
    )
    if executor and not language.notation:
        raise SemparseError(
            "this model writes text, and an executor runs logical forms; leave out --executor"
        )
    parts = restored_parts(
        stored, settings, lambda sentences: language.network(sentences, document["tokens"], settings)
    )
    return Translator(language=language, executor=executor, **parts)
