"""The compiler and the kernels against brute force, on random small grammars."""

import functools
import itertools
import math
import random
from collections import Counter

import lark
import numpy as np
import pytest

from semparse import SemparseError
from semparse.grammar.chart import jit
from semparse.grammar.chart.chart import Chart, Counts, Scores, parse_all
from semparse.grammar.chart.restriction import Goals
from semparse.grammar.chart.search import Search
from semparse.grammar.grammar import Grammar
from semparse.grammar.logic.meanings import builder
from semparse.grammar.logic.terms import Text
from semparse.grammar.syntax import tables
from semparse.grammar.syntax.desugar import load_rules
from semparse.grammar.syntax.rules import TYPED

SENTENCES = [" ".join(words) for length in range(1, 5) for words in itertools.product("ab", repeat=length)]


def random_grammar(seed, cycles):
    """Without `cycles`, a rule that may match no word of its own uses only later rules."""
    choice, names = random.Random(seed).choice, ["start", "p", "q"]
    lines = []
    for place, name in enumerate(names):
        alternatives = {('"a"',): "=> k | 1", ('"b"',): "=> k"} if place == 2 else {}
        for _ in range(3):
            words = ['"a"', '"b"', '"a b"', '"b"?', "W"]
            items = [choice([*words, *names, *names]) for _ in range(choice([1, 2, 2, 3]))]
            if sum(item != '"b"?' for item in items) < 2 and not cycles:
                items = [choice(['"a"', *names[place + 1 :]])]
            if len(items) > 1 and '"a"' in items[1:] and items[0] in names:
                items[0] += choice(["", "?", "*"]) if len(items) == 2 else ""
            holes = [
                f"{'*' * item.endswith('*')}${n}"
                for n, item in enumerate(items, 1)
                if item.strip("?*") in names
            ]
            holes += [f"text(${items.index('W') + 1})"] if "W" in items else []
            meanings = [f"f({', '.join(holes)})", f"g({', '.join(holes[::-1])})"] if holes else ["k", "m"]
            passes = [holes[0]] if len(holes) == 1 and not any(item[-1] in "?*" for item in items) else []
            if items.count('"b"?') < 2 and all(
                [i for i in other if i[-1] not in "?*"] != [i for i in items if i[-1] not in "?*"]
                for other in alternatives
            ):
                alternatives[tuple(items)] = "=> " + " | ".join(meanings[: choice([1, 2])] + passes)
        lines.append(
            f"{name}: "
            + "\n | ".join(f"{' '.join(items)} // {meaning}" for items, meaning in alternatives.items())
        )
    return "\n".join(lines) + '\nW: /[ab]/\n%ignore " "\n'


def load(text):
    try:
        return Grammar(load_rules(text, "random.lark", None))
    except SemparseError as error:
        assert "matches no words" in str(error)
        pytest.skip("this random grammar is empty")


def all_meanings(rules, words):
    """The meaning of every derivation, straight from the uncompiled productions."""

    @functools.cache
    def sequences(items, start, end):
        if not items:
            return [()] if start == end else []
        found = []
        for split in range(start, end + 1):
            if split == end and len(items) > 1 and any(needs_a_word(item) for item in items[1:]):
                continue
            if split == start and needs_a_word(items[0]):
                continue
            for rest in sequences(items[1:], split, end):
                found += [
                    rest if rules.silent(items[0]) else (first, *rest)
                    for first in derive(items[0], start, split)
                ]
        return found

    def needs_a_word(item):
        return not any(p.category == item and not p.items for p in rules.productions)

    @functools.cache
    def derive(item, start, end):
        text = " ".join(words[start:end])
        if item in rules.terminals:
            return [None] * (text in (rules.terminals[item].phrases or ["a", "b"]))
        return [
            Text(text) if production.meaning == TYPED else builder(production.meaning)(children)
            for production in rules.productions
            if production.category == item
            for children in sequences(production.items, start, end)
        ]

    return derive("start", 0, len(words))


def all_derivations(grammar, scores, hits):
    """(score, steps, weights used, token scores used) for every derivation of the compiled tables."""
    symbols, rules = grammar.tables

    @functools.cache
    def derive(symbol, start, end):
        terminal, role, edges = symbols[symbol, [tables.TERMINAL, tables.ROLE, tables.EDGES]]
        if terminal != tables.INNER:
            return [((), (), tuple((n, role) for n in range(start, end)))] * hits.tolist().count(
                [start, end, terminal, -1]
            )
        found, own = [], ((start, edges), (end - 1, edges + 1)) if edges >= 0 else ()
        for _, left, right, weight, source, _ in rules[rules[:, tables.PARENT] == symbol].tolist():
            step = ((source, start, end),) * bool(grammar.reader.acts[source])
            for split in [end] if right < 0 else range(start + 1, end):
                for a, b in itertools.product(
                    derive(left, start, split), derive(right, split, end) if right >= 0 else [((), (), ())]
                ):
                    found.append((a[0] + b[0] + step, (*a[1], *b[1], weight), a[2] + b[2] + own))
        return found

    return [
        (
            sum(scores.weights[w] for w in weights) + sum(scores.tokens[cell] for cell in cells),
            steps,
            weights,
            cells,
        )
        for steps, weights, cells in derive(len(symbols) - 2, 0, len(scores.tokens))
    ]


def cases(grammar, seed, spread=1.0):
    """Sentences that parse in few enough ways to list, each with random scores."""
    generator = np.random.default_rng(seed)
    for text in SENTENCES:
        batch, length = grammar.scan([text]), len(text.split())
        if (
            0
            <= Chart(grammar.tables, grammar.unweighted(length), batch.hits, summing=True).value
            < math.log(1500)
        ):
            weights = generator.normal(0, spread, len(grammar.compiled.facts))
            weights[0] = 0
            yield batch, Scores(weights, generator.normal(0, spread, (length, len(grammar.compiled.roles))))


def log_total(scores):
    return np.logaddexp.reduce(list(scores))


@pytest.mark.parametrize("seed", range(25))
def test_compiling_keeps_every_derivation_and_its_meaning(seed):
    grammar = load(random_grammar(seed, cycles=False))
    for batch, scores in cases(grammar, seed):
        have = [
            grammar.reader.term(each[1], batch.sentences[0])
            for each in all_derivations(grammar, scores, batch.hits)
        ]
        assert Counter(have) == Counter(all_meanings(grammar.rules, batch.sentences[0].tokens))


@pytest.mark.parametrize("seed", range(40))
def test_kernels_agree_with_enumeration(seed):
    grammar = load(random_grammar(seed, cycles=seed % 2))
    for batch, scores in itertools.islice(
        cases(grammar, seed, spread=15 if seed % 5 == 0 else 1), 0, None, 2
    ):
        sentence, hits = batch.sentences[0], batch.hits
        every = all_derivations(grammar, scores, hits)
        by_meaning = {}
        for score, steps, *_ in sorted(every, reverse=True):
            by_meaning.setdefault(grammar.reader.term(steps, sentence), []).append(score)

        best = Chart(grammar.tables, scores, hits)
        assert best.value == pytest.approx(max(every)[0])
        assert by_meaning[grammar.reader.term(grammar.reader.acting(best.best())[0], sentence)][
            0
        ] == pytest.approx(best.value)
        assert parse_all(grammar.tables, scores, batch)[0] == pytest.approx([best.value])

        search = Search(best, grammar.reader, sentence, lambda term: term, math.inf)
        within = [item.term for item in search.items(1.0)]
        assert set(within) == {term for term, found in by_meaning.items() if found[0] >= best.value - 1}
        items = list(search.items())
        assert [best.value - item.regret for item in items] == pytest.approx(
            [found[0] for found in by_meaning.values()]
        )
        assert {item.term for item in items} == set(by_meaning)

        total = Chart(grammar.tables, scores, hits, summing=True)
        assert total.value == pytest.approx(log_total(score for score, *_ in every))
        have, want = Counts.like(scores), Counts.like(scores)
        total.expect(have, 1.0, negligible=0.0)
        for score, _, weights, cells in every:
            np.add.at(want.weights, list(weights), math.exp(score - total.value))
            np.add.at(want.tokens, tuple(zip(*cells, strict=True)), math.exp(score - total.value))
        assert have.weights == pytest.approx(want.weights, abs=1e-9)
        assert have.tokens == pytest.approx(want.tokens, abs=1e-9)

        for term, found in list(by_meaning.items())[::7]:
            restricted = Goals(grammar.restrictor, sentence).solve_root(term)
            assert Chart(restricted, scores, hits).value == pytest.approx(found[0])
            assert Chart(restricted, scores, hits, summing=True).value == pytest.approx(log_total(found))


@pytest.mark.parametrize("seed", range(30))
def test_the_same_sentences_parse_as_with_larks_earley_parser(seed):
    text = random_grammar(seed, cycles=seed % 2)
    grammar = load(text)
    try:
        earley = lark.Lark(text, ambiguity="forest")
    except lark.GrammarError:
        pytest.skip("Lark refuses optional items that expand alike")

    def lark_parses(sentence):
        try:
            return earley.parse(sentence) is not None
        except lark.UnexpectedInput:
            return False

    batch = grammar.scan(SENTENCES)
    values = parse_all(grammar.tables, grammar.unweighted(len(batch.ids)), batch)[0]
    assert np.isfinite(values).tolist() == list(map(lark_parses, SENTENCES))


def test_totals_do_not_overflow_on_long_sentences():
    grammar = load('start: x\nx: x x // => f($1, $2)\n | "a" // => k\n')
    batch, weight = grammar.scan(["a " * 200]), 20.0
    scores = Scores(grammar.priorities, np.full((200, len(grammar.compiled.roles)), weight))
    trees = math.comb(2 * 199, 199) // 200
    tokens_and_edges = 200 + 2 * 199
    assert Chart(grammar.tables, scores, batch.hits, summing=True).value == pytest.approx(
        math.log(trees) + weight * tokens_and_edges
    )


def test_plain_python_gives_what_the_compiled_kernels_give(home, monkeypatch):
    texts = ["play Blue Train in ten minutes", "is the fan on?", ""]
    compiled = [parse.as_dict() for parse in home.parse_batch(texts, 2)]
    monkeypatch.setattr(jit, "WORTH_COMPILING", math.inf)
    assert [parse.as_dict() for parse in home.parse_batch(texts, 2)] == compiled
