"""Why a grammar cannot give a logical form for a sentence: the word or the rule that is missing."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

import numpy as np

from ...grammar.chart.chart import Chart
from ...grammar.chart.pieces import unanchored
from ...grammar.chart.restriction import Goals
from ...grammar.chart.subgrammar import Subgrammar
from ...grammar.errors import SemparseError
from ...grammar.grammar import Grammar
from ...grammar.logic.printing import show
from ...grammar.logic.terms import LIST, App, Hole, Splice, Term, Text, head_of, subterms
from ...grammar.syntax.binary import NONE
from ...grammar.syntax.scanner import Sentence
from ...grammar.syntax.tables import HIT_TERMINAL, INNER, LEFT, PARENT, RIGHT, TERMINAL, Ints, Tables
from .wording import brief, rule_text

SHOWN = 3


def why_unreachable(grammar: Grammar, sentence: Sentence, hits: Ints, form: Term) -> str:
    """For a form that no derivation of the sentence has. The smallest part that fails is blamed."""
    if missing := _missing_constant(grammar, sentence, form):
        return missing
    if grammar.compiled.first_order:
        try:
            return _Parts(grammar, sentence, hits).blame(form)
        except SemparseError:  # There are too many ways to run the meanings backwards.
            pass
    return "no derivation of these words gives this form"


def _missing_constant(grammar: Grammar, sentence: Sentence, form: Term) -> str | None:
    written = {part for production in grammar.reader.productions for part in subterms(production.meaning)}
    written.update(part for name in sentence.names for part in subterms(name.term))
    for part in subterms(form):
        if type(part) not in (str, int, float, Text) or part in written or part == LIST:
            continue
        if type(part) is Text and part.value.lower() in sentence.text.lower():
            continue
        if type(part) in (int, float) and str(part) in sentence.tokens:
            continue
        if phrases := _phrases_for(grammar, form, part):
            return phrases
        if type(part) is Text:
            return f"{show(part)} is neither in the utterance nor given by a rule or a lexicon phrase"
        if type(part) is not str:
            return f"no rule or lexicon phrase gives {show(part)}, and the utterance does not say it"
        known = sorted(each for each in written if type(each) is str)
        near = "".join(f"; did you mean {show(each)}?" for each in get_close_matches(part, known, 1, 0.82))
        return f"no rule or lexicon phrase gives {show(part)}{near}"
    return None


def _phrases_for(grammar: Grammar, form: Term, constant: Term) -> str | None:
    """If the lexicon has a part of the form that holds the constant, the words that it needs."""
    parts = {show(part).replace(" ", ""): part for part in subterms(form) if constant in subterms(part)}
    entries = [(entry, entry.form.replace(" ", "").replace('"', "'")) for entry in grammar.rules.entries]
    for spelling, part in parts.items():
        if phrases := [entry.phrase for entry, its_spelling in entries if its_spelling == spelling]:
            return _needs(part, phrases)
    return None


def _needs(part: Term, phrases: Iterable[str], joint: str = " or ") -> str:
    listed = list(dict.fromkeys(phrases))
    choices = joint.join(map(repr, listed[:SHOWN])) + f"{joint}others" * (len(listed) > SHOWN)
    return f"{brief(part)} needs words that the utterance lacks: {choices}"


class _Parts:
    def __init__(self, grammar: Grammar, sentence: Sentence, hits: Ints) -> None:
        self.grammar, self.hits, self.goals = grammar, hits, Goals(grammar.restrictor, sentence)
        self.goals.result = Subgrammar(unanchored(grammar.tables))
        self.scores = grammar.unweighted(len(sentence.tokens))
        self.productions = grammar.reader.productions
        # What a rule writes inside its own meaning, as `all` in `state(all)`, need not be a phrase.
        self.inner = {
            head_of(part)
            for production in self.productions
            if type(production.meaning) is App
            for arg in production.meaning.args
            for part in subterms(arg)
        }

    def blame(self, form: Term) -> str:
        for part in dict.fromkeys(_inside_out(form)):
            if part != form and head_of(part) in self.inner:
                continue
            if (tables := self.derivations(part)) is None:
                return self.no_rule(part)
            if not np.isfinite(
                Chart(tables, self.scores, self.hits).cells[:, -2]
            ).any():  # The root's column.
                return self.missing_words(part, tables) or (
                    f"no rule builds {brief(part)} from these words in this order{self.rules_for(part)}"
                )
        if (whole := self.goals.solve_root(form)) is None:
            return f"{brief(form)} can be a part of a sentence, but no rule makes it a whole one"
        return (
            self.missing_words(form, whole)
            or f"some of the words give {brief(form)}, but no rule takes in the rest"
        )

    def derivations(self, part: Term) -> Tables | None:
        """A grammar of all the ways to say a part, under any category."""
        goals, head = self.goals, self.goals.head((part,))
        found = [
            goal
            for number, symbol in enumerate(goals.symbols[:-1])
            if symbol.values == 1 and symbol.head in (None, head)
            if (goal := goals.solve(number, (part,))) is not None
        ]
        root = goals.result.symbol(len(goals.symbols) - 1)
        return goals.result.finish(goals.result.gather(root, found)) if found else None

    def no_rule(self, part: Term) -> str:
        if type(part) is Text:
            return f"no rule copies {brief(part)} from the utterance, exactly as it is typed"
        if type(part) is not App:
            return f"no rule gives {brief(part)} by itself{self.rules_for(part)}"
        meanings = [
            p.meaning for p in self.productions if type(p.meaning) is App and p.meaning.head == part.head
        ]
        sizes = sorted({len(each.args) for each in meanings})
        if (
            sizes
            and len(part.args) not in sizes
            and not any(Splice in map(type, each.args) for each in meanings)
        ):
            counts = " or ".join(map(str, sizes)) + " argument" + "s" * (sizes != [1])
            return f"{show(part.head)} takes {counts} in the grammar, and has {len(part.args)} here"
        kinds = ", ".join(brief(head_of(arg), 20) + "(...)" * (type(arg) is App) for arg in part.args)
        return f"no rule applies {brief(part.head)} to {kinds}{self.rules_for(part)}"

    def missing_words(self, part: Term, tables: Tables) -> str | None:
        """If every way to say a part needs a word that the sentence lacks: one that would do, or that all need."""
        present = set(self.hits[:, HIT_TERMINAL].tolist())
        absent = set(tables.symbols[:, TERMINAL].tolist()) - {INNER, *present}
        if _derives(tables, present):
            return None
        enough = {each for each in absent if _derives(tables, present | {each})}
        wanted = (
            enough or {each for each in absent if not _derives(tables, present | absent - {each})} or absent
        )
        fillers = self.grammar.scanner.phrases.items()
        phrases = [phrase for phrase, filled in fillers if any(each[0] in wanted for each in filled)]
        phrases += [
            f"/{regex.pattern}/" for regex, terminal in self.grammar.scanner.regexes if terminal in wanted
        ]
        return _needs(part, phrases, " or " if enough else ", ") if phrases else None

    def rules_for(self, part: Term) -> str:
        rules = [
            p for p in self.productions if head_of(p.meaning) == head_of(part) and type(p.meaning) is not Hole
        ]
        listed = "; ".join(rule_text(self.grammar.rules, production) for production in rules[:2])
        return f" (it has {listed}{f'; and {len(rules) - 2} more' * (len(rules) > 2)})" if rules else ""


def _inside_out(term: Term) -> Iterator[Term]:
    for arg in term.args if type(term) is App else ():
        yield from _inside_out(arg)
    yield term


def _derives(tables: Tables, terminals: set[int]) -> bool:
    """Whether the root derives some string of these terminals."""
    found = np.isin(tables.symbols[:, TERMINAL], list(terminals))
    found[NONE] = True  # The closing row stands for the right child that a unary rule lacks.
    parents, lefts, rights = (tables.rules[:, column] for column in (PARENT, LEFT, RIGHT))
    while not found[ready := parents[found[lefts] & found[rights]]].all():
        found[ready] = True
    return bool(found[-2])
