"""What the first release stored must open whole in every later one. Never make the files in format1/ again.

The models were trained on parts of the bundled samples or on a few rows, and expected.json holds what they gave then.
"""

import json
from pathlib import Path

import pytest

import semparse

FOLDER = Path(__file__).parent / "format1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_keeps_its_weights_and_its_parses(name, samples):
    if neural := name.startswith("neural"):
        pytest.importorskip("transformers" if name == "neural-pretrained" else "torch")
    tables = samples / "library" / "authors.csv" if name == "tables" else None
    model, want = semparse.load(FOLDER / f"{name}.model", tables=tables), EXPECTED[name]
    if not neural:  # A feature that is renamed would lose its weight unseen.
        assert len(model.weights()) == want["weights"]
        assert sum(map(abs, model.weights().values())) == pytest.approx(want["weight"], abs=0.01)
    for parse in want["parses"]:
        have = model.parse(parse["utterance"]).as_dict()
        for key, value in parse.items():
            assert have[key] == (pytest.approx(value, abs=0.001) if type(value) is float else value), parse


def test_a_grammar_a_lexicon_and_examples_mean_what_they_did():
    parser = semparse.load_grammar(FOLDER / "orders.lark", lexicon=FOLDER / "drinks.tsv")
    figures = parser.evaluate(FOLDER / "orders.tsv")
    assert (figures["examples"], figures["logical_form_accuracy"]) == (4, 1)
