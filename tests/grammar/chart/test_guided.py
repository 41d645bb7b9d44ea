from itertools import product

import pytest

from semparse import Progress
from semparse.data.examples import read_examples
from semparse.grammar.chart.chart import Chart, Counts
from semparse.grammar.chart.guided import GuidedSearch, Outline
from semparse.grammar.logic.printing import show
from semparse.grammar.logic.terms import App, Text
from semparse.tables import table_parser

SHIPS = "name,port,crew\nArk,Oban,4\nBee,Oban,9\nCod,Oban,6\nDab,Wick,12\nEel,Wick,2\nFin,Ayr,7\nGar,Bude,5\n"


@pytest.fixture
def parser(write):
    return table_parser(
        write("ships.csv", SHIPS), read_examples([{"utterance": "x", "denotation": "1"}]), None, Progress()
    )


def search(parser, text, answer, effort=3000):
    grammar, batch = parser.grammar, parser.grammar.scan([text])
    counts = Counts.like(scores := grammar.unweighted(len(batch.sentences[0].tokens)))
    Chart(grammar.tables, scores, batch.hits, summing=True).expect(counts, 1.0)
    outline, expected = Outline(grammar.compiled, grammar.reader.productions), parser.executor.read(answer)
    return GuidedSearch(outline, batch.sentences[0], counts.weights, parser.executor, expected).forms(
        effort, 20
    )


def test_the_answer_of_every_short_form_is_found_and_only_by_right_forms(parser):
    executor, tried = parser.executor, 0
    for outer, inner in product(executor.operators, repeat=2):
        try:
            value = executor.execute(App(outer, (App(inner, (App("port.named", (Text("Oban"),)),)),)))
        except TypeError:
            continue
        if value.cells:
            answer = str(value.cells).replace("'", '"')
            forms, tried = search(parser, "what of the ships in oban", answer), tried + 1
            assert forms, (outer, inner)
            assert all(executor.same(executor.execute(form), executor.read(answer)) for form in forms)
    assert tried > 15


def test_no_form_has_a_part_that_changes_nothing(parser):
    forms = list(map(show, search(parser, "what is the crew of the bee", "9")))
    assert forms[0] == "crew.of.ships(ships.named('Bee'))"
    assert not any(f"{idle}(ships.named" in form for form in forms for idle in ("max.crew", "sum.ships"))


def test_an_answer_that_no_form_gives_finds_nothing(parser):
    assert search(parser, "what of the ships in oban", "Zulu") == []
