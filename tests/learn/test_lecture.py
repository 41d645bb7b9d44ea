"""Liang and Potts's tables, features and update, typed as the lecture has them."""

import math
import random

import pytest

import semparse
from semparse.grammar.chart.chart import Chart
from semparse.grammar.chart.search import Search

TABLE = [
    ("seven minus five", "(- 7 5)", 2),
    ("five minus seven", "(- 5 7)", -2),
    ("three plus one", "(+ 3 1)", 4),
    ("minus three plus one", "(+ -3 1)", -2),
    ("minus three plus one", "¬(+ 3 1)", -4),
    ("two minus two times two", "(× (- 2 2) 2)", 0),
    ("two minus two times two", "(- 2 (× 2 2))", -2),
    ("two plus three plus four", "(+ 2 (+ 3 4))", 9),
]
ROWS = [dict(zip(("utterance", "logical_form", "denotation"), row, strict=True)) for row in TABLE]
X = "two times two plus three"
Y1, Y2, Y3 = "(+ (* 2 2) 3)", "(+ (+ 2 2) 3)", "(* 2 (+ 2 3))"
PLAIN = {"optimizer": "sgd", "feature_set": "lecture"}
# The lecture's example takes the numbers as known, and "plus" too.
EXAMPLE = """
start: number
number: "two"  // => 2
      | "three"  // => 3
      | number op number  // => $2($1, $3)
op: "times"  // => + | *
  | "plus"  // => +
"""


@pytest.mark.parametrize("options", [{}, PLAIN, {"cost": "meaning"}])
@pytest.mark.parametrize("grammar", ["arithmetic", "arithmetic-lifted"])
def test_the_table_of_logical_forms_trains(grammar, options):
    model = semparse.train(ROWS, grammar, **options)
    assert model.summary["unreachable"] == 0
    assert model.evaluate(ROWS)["oracle_accuracy"] == 1
    if options is not PLAIN:  # The table gives two forms for some utterances, so plain SGD never settles.
        tests = ["three minus one", "three times one"]
        assert [model.parse(text).logical_form for text in tests] == ["(- 3 1)", "(* 3 1)"]


@pytest.mark.parametrize("options", [{}, PLAIN])
def test_the_table_of_denotations_trains(options):
    model = semparse.train(ROWS, "arithmetic", supervision="denotation", **options)
    assert model.summary["unreachable"] == 0
    assert model.evaluate(ROWS)["denotation_accuracy"] > 0


def one_step(write, **row):
    return semparse.train(
        [{"utterance": X, **row}],
        write("x.lark", EXAMPLE),
        executor="arithmetic",
        epochs=1,
        eta=0.25,
        **PLAIN,
    )


def test_the_three_candidates_have_the_lectures_feature_vectors(write):
    vectors = {
        parse.logical_form: vector for parse, vector in one_step(write, logical_form=Y1).features(X, k=9)
    }
    numbers = {"2[two]": 2, "3[three]": 1}
    assert vectors[Y1] == numbers | {"*[times]": 1, "+[plus]": 1, "top[+]": 1}
    assert vectors[Y2] == numbers | {"+[times]": 1, "+[plus]": 1, "top[+]": 1}
    assert vectors[Y3] == numbers | {"*[times]": 1, "+[plus]": 1, "top[*]": 1}


@pytest.mark.parametrize(
    "row",
    [
        {"logical_form": Y1},
        {"denotation": 10},
        {
            "derivation": "(number (number (number two) (op:× times) (number two)) (op:+ plus) (number:3 three))"
        },
    ],
)
def test_a_step_is_eta_times_the_difference_of_two_vectors(write, row):
    model = one_step(write, **row)
    readings = model.features(X, k=9)
    right = 10 if "denotation" in row else 7
    gold = next(vector for parse, vector in readings if parse.denotation == right and vector.get("*[times]"))
    steps = [
        {name: 0.25 * (gold.get(name, 0) - rival.get(name, 0)) for name in gold | rival}
        for _, rival in readings
    ]
    assert model.weights()
    assert model.weights() in [{name: change for name, change in step.items() if change} for step in steps]


def test_minus_three_has_two_derivations_of_one_form_when_lifted():
    model = semparse.train([{"utterance": "minus three", "logical_form": "¬(3)"}], "arithmetic-lifted")
    grammar, batch = model.grammar, model.grammar.scan(["minus three"])
    search = Search(
        Chart(grammar.tables, grammar.unweighted(2), batch.hits),
        grammar.reader,
        batch.sentences[0],
        lambda t: t,
        math.inf,
    )
    (item,) = [item for item in list(search.items()) if item.term == model.parse("minus three").term]
    routes = Chart(search.forest([item]), grammar.unweighted(2), batch.hits, summing=True)
    assert math.exp(routes.value) == pytest.approx(2)


@pytest.mark.parametrize("options", [{}, {"optimizer": "sgd"}])
@pytest.mark.parametrize(
    "tree",
    ["(number (sign:neg minus) (number:3 three))", "(number (sign:neg minus) (lifted (number:3 three)))"],
)
def test_a_derivation_teaches_its_own_route(tree, options):
    model = semparse.train([{"utterance": "minus three", "derivation": tree}], "arithmetic-lifted", **options)
    assert model.parse("minus three").derivation == tree


def test_a_dozen_denotations_teach_the_lexicon():
    values, operators = {"one": 1, "two": 2, "three": 3}, {"plus": "+", "minus": "-", "times": "*"}
    results = {"plus": int.__add__, "minus": int.__sub__, "times": int.__mul__}
    every = [(a, op, b) for a in values for op in operators for b in values]
    learned = 0
    for seed in range(10):
        chosen = random.Random(seed).sample(every, 12)
        rows = [
            {"utterance": " ".join(each), "denotation": results[each[1]](values[each[0]], values[each[2]])}
            for each in chosen
        ]
        model = semparse.train(rows, "arithmetic", seed=seed)
        learned += all(
            model.parse(f"{a} {op} {b}").logical_form == f"{operators[op]}({values[a]}, {values[b]})"
            for a, op, b in every
        )
    assert learned >= 9
