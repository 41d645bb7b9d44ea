import json
from copy import copy

import numpy as np
import pytest

import semparse
from semparse.learn.reranking import Reranker
from semparse.learn.scorer import Opinion, Scorer

SHOP = r"""
%import numbers (number)
start: "please"? command                 // => $2
command: "order" number item             // => order($2, $3)
       | "note" words                    // => note($2)
       | "stop" "it" "now"               // => stop
       | command "then" command          // => both($1, $3)  // -1.5
item: "red tea"                          // => 'tea'
    | "coffee"                           // => coffee
words: _ANY+                             // => text($1)
_ANY: /\S+/
"""


def reasons(step):
    return [*step.reasons, *(reason for child in step.children for reason in reasons(child))]


def features(reading):
    totals = {}
    for name, _, score in (each for reason in reasons(reading.derivation) for each in reason.features):
        totals[name] = totals.get(name, 0) + score
    return totals


def utterances(path, count):
    return [line.split("\t")[0] for line in path.read_text().splitlines()[1 : count + 1]]


@pytest.mark.parametrize("name", ["home", "arithmetic"])
def test_the_features_are_the_learners_own_and_add_up_to_the_score(name, home, sums, samples):
    parser = home if name == "home" else semparse.load(sums)
    weights = parser.weights()
    for text in utterances(samples / f"{name}-test.tsv", 8):
        found = semparse.explain(parser, text)
        (parse, vector), (second, _) = parser.features(text, 2)
        want = {name: weights[name] * count for name, count in vector.items() if name in weights}
        have = features(found.best)
        assert {name: have[name] for name in want} == pytest.approx(want, abs=1e-4)
        assert not have.keys() & {"reranker", "encoder"}
        assert sum(have.values()) == pytest.approx(parse.score, abs=1e-4)
        assert found.best.logical_form == parse.logical_form
        assert found.rival.margin == pytest.approx(parse.score - second.score, abs=1e-4)


def test_a_reason_sits_on_the_node_of_its_word(home):
    node = semparse.explain(home, "switch off the kitchen lights").best.derivation
    while node.meaning != "kitchen":
        node = next(child for child in node.children if "kitchen" in child.words)
    strongest = max(node.reasons, key=lambda reason: reason.score)
    assert (strongest.text, strongest.evidence()[0][0]) == ('"kitchen" stands for kitchen', '"kitchen"')


def test_the_reasons_by_which_the_expected_form_lost_add_up_to_the_margin(home):
    found = semparse.explain(home, "switch on the kitchen lights", "turn_off(light(hall))")
    rival = found.rival
    assert (found.expected, rival.reading.logical_form) == ("lost", "turn_off(light(hall))")
    lead = sum(each.score for each in rival.only_best) - sum(each.score for each in rival.only_rival)
    assert lead == pytest.approx(rival.margin) and lead > 5
    assert sum(share for _, share in rival.by_token()) == pytest.approx(lead)
    shares = dict(rival.by_token())
    assert shares[found.tokens.index("kitchen")] > 5 > abs(shares.get(found.tokens.index("lights"), 0))
    assert '"kitchen" stands for kitchen' in [each.text for each in rival.only_best]
    assert '"lights" stands for light' not in [each.text for each in rival.only_best]
    assert semparse.explain(home, "switch on the fan", "turn_on(fan(here))").expected == "chosen"


def test_an_encoder_and_a_reranker_get_features_of_their_own(home):
    class Constant(Scorer):
        def opinion(self, batch):
            return Opinion(
                np.full((len(batch.ids), len(home.grammar.compiled.roles)), 0.25), np.ones(1, bool)
            )

        def stored(self):
            raise NotImplementedError

    parser = copy(home)
    parser.scorer = Constant()
    parser.reranker = Reranker("mine", lambda parse: [parse.logical_form], {"turn_on(fan(here))": 2.0})
    have = features(semparse.explain(parser, "switch on the fan").best)
    assert have["encoder"] >= 1 and have["encoder"] % 0.25 == pytest.approx(0, abs=1e-6)
    assert have["turn_on(fan(here))"] == 2 and have["reranker"] == pytest.approx(-2, abs=0.1)
    assert sum(have.values()) == pytest.approx(parser.parse("switch on the fan").score, abs=1e-4)


def test_a_priority_is_a_reason(grammar):
    found = semparse.explain(grammar(SHOP), "stop it now then order 2 coffee")
    assert features(found.best) == {"priority": -1.5}


@pytest.mark.parametrize(
    ("utterance", "form", "cause"),
    [
        ("order 3 coffee", "ordr(3, coffee)", "no rule or lexicon phrase gives ordr; did you mean order?"),
        ("order 3 coffee", "order(3, 'tea')", "'tea' needs words that the utterance lacks: 'red tea'"),
        ("order 3 coffee", "order(4, coffee)", "gives 4, and the utterance does not say it"),
        ("order 3 coffee", "order(3)", "order takes 2 arguments in the grammar, and has 1 here"),
        (
            "order 3 coffee",
            "order(coffee, 3)",
            'to coffee, 3 (it has command: "order" number item => order($2, $3))',
        ),
        ("order 3 coffee", "coffee", "no rule makes it a whole one"),
        (
            "buy 3 coffee",
            "order(3, coffee)",
            "order(3, coffee) needs words that the utterance lacks: 'order'",
        ),
        ("stop", "stop", "lacks: 'it', 'now'"),
        (
            "order coffee 3",
            "order(3, coffee)",
            "no rule builds order(3, coffee) from these words in this order",
        ),
        ("order 3 coffee now", "order(3, coffee)", "no rule takes in the rest"),
        ("note Milk", "note('milk')", "no rule copies 'milk' from the utterance, exactly as it is typed"),
    ],
)
def test_an_unreachable_form_is_blamed_on_its_missing_word_or_rule(grammar, utterance, form, cause):
    found = semparse.explain(grammar(SHOP), utterance, form)
    assert found.expected == "unreachable" and cause in found.obstacle


def test_with_no_parse_there_are_unknown_words_near_spellings_and_pieces(grammar):
    found = semparse.explain(grammar(SHOP), "ordr 3 cofee then order two red tea")
    assert found.best is None and found.error
    assert [(each.word, each.near) for each in found.unknown] == [("ordr", ["order"]), ("cofee", ["coffee"])]
    assert [(each.meaning, each.words) for each in found.pieces] == [
        ("3", "3"),
        ("order(2, 'tea')", "order two red tea"),
    ]


def test_a_declined_reading_is_still_explained(home):
    found = semparse.explain(home, "quantum flux capacitor")
    assert "outside" in found.error and found.best and len(found.unknown) == 3


def test_an_answer_can_stand_for_the_expected_form():
    found = semparse.explain(semparse.load_grammar("arithmetic-gold"), "minus two plus three", answer="-5")
    assert found.rival.reading.logical_form == "neg(+(2, 3))"


def test_the_command_prints_text_or_json(cli, sums):
    shown = cli("explain", "-m", sums, "two plus three", "--expected", "*(2, 3)")
    assert shown.exit_code == 0
    assert '"plus" stands for +' in shown.stdout and "The expected meaning lost by" in shown.stdout
    record = json.loads(cli("explain", "-m", sums, "two plus three", "--json").stdout)
    assert (record["best"]["logical_form"], record["answer"]) == ("+(2, 3)", "5")
    assert cli("explain", "-m", sums, "two pluss three").exit_code == 1
    assert cli("explain", "-m", sums, "").exit_code == 1
    assert cli("explain", "-m", sums, "two", "--expected", "f(").exit_code == 2
    assert cli("explain", "-m", sums, "two " * 500).exit_code == 2


def test_markup_and_escape_codes_stay_text(cli, write):
    shown = cli("explain", "-g", write("shop.lark", SHOP), "note [bold]x[/] :smile: \x1b[31m \x9b2J y").stdout
    assert "[bold]x[/] :smile:" in shown and "\x1b" not in shown and "\x9b" not in shown
