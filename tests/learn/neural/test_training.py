from random import Random

import numpy as np
import pytest
import torch

from semparse.data.examples import read_examples
from semparse.data.trees import read_tree
from semparse.grammar.errors import SemparseError
from semparse.learn.evaluation.statistics import pearson, ranks
from semparse.learn.modelfile import reading_model, write_model
from semparse.learn.neural import restore, train
from semparse.learn.neural.batches import Batch
from semparse.learn.neural.encoders import ENCODERS
from semparse.learn.neural.sentences import MAX_WORDS, Sentence
from semparse.learn.neural.supervised import perturbed
from semparse.learn.reports import Progress

SMALL = {"size": 20, "batch_size": 16, "dropout": 0.0, "learning_rate": 0.02}


def load(path):
    with reading_model(path) as stored:
        return restore(stored)


def line_for(encoder, words):
    """The words as text, or as a chain of brackets for an encoder that needs a tree."""
    if not encoder.startswith("tree"):
        return " ".join(words)
    return "".join(f"(X (X {word}) " for word in words[:-1]) + f"(X {words[-1]})" + ")" * (len(words) - 1)


@pytest.mark.parametrize("encoder", ENCODERS)
def test_every_encoder_learns_and_survives_its_file(encoder, trained, opinions, tmp_path):
    model = trained(encoder)
    assert model.evaluate(opinions)["label_accuracy"] > 0.7
    lines = [line_for(encoder, ["the", "view", "is", word]) for word in ("lovely", "awful")]
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.parse_batch(lines) == model.parse_batch(lines)
    assert loaded.evaluate(opinions) == model.evaluate(opinions)


@pytest.mark.parametrize("encoder", ENCODERS)
def test_odd_lines_give_a_result_or_an_error(encoder, trained):
    inputs = [["zzz", "\udcff", "🙂"], ["good", "not", "warm"] * 300, ["good"] * (MAX_WORDS + 1)]
    lines = ["", *(line_for(encoder, words) for words in inputs)]
    empty, unknown, long, too_long = trained(encoder).parse_batch(lines)
    assert (empty.error, empty.text(), empty.cells()) == ("there are no words", "", [""])
    assert 0.5 <= unknown.confidence <= 1 and 0.5 <= long.confidence <= 1
    assert f"limit of {MAX_WORDS}" in too_long.error


def test_phrase_labels_teach_negation(trained, opinions):
    model = trained("tree-lstm")
    assert model.evaluate(opinions)["label_accuracy"] > 0.95
    assert [model.parse(tree).label for tree in ("(X bad)", "(X (X not) (X bad))")] == [
        "negative",
        "positive",
    ]


def test_a_tree_encoder_says_when_it_has_no_tree(trained, opinions):
    assert "--parser" in trained("tree-lstm").parse("not bad").error
    assert "malformed tree" in trained("tree-lstm").parse("(X (X not) (X bad)").error
    for encoder in ("tree-rnn", "spinn"):
        with pytest.raises(SemparseError, match=r"line 2: .*composes along a tree"):
            train(opinions.subset(row._replace(tree=None) for row in opinions.rows), encoder)


def test_spinn_learns_to_parse_for_itself(trained, opinions):
    figures = trained("spinn").evaluate(opinions)
    assert figures["transition_accuracy"] > 0.97 and figures["bracket_f1"] > 0.9
    result = trained("spinn").parse("the soup was not bad")
    assert [child.words for child in result.tree().children] == ["the soup", "was not bad"]
    assert read_tree(result.as_dict()["tree"]).words == ["the", "soup", "was", "not", "bad"]


def test_rl_spinn_never_reads_the_trees(opinions):
    broken = opinions.subset(row._replace(tree="(((") for row in opinions.rows[:8])
    assert train(broken, "rl-spinn", epochs=1, size=4, samples=2).parse("the soup").label


def test_alternatives_are_the_other_labels(trained):
    result = trained("cnn").parse("the soup was cold", k=5)
    (other,) = result.alternatives
    assert {result.label, other.label} == {"positive", "negative"}
    assert result.confidence + other.confidence == pytest.approx(1) and result.confidence > other.confidence


@pytest.mark.parametrize("align", [False, True])
def test_pairs_learn_a_label_and_a_score_from_rows_that_have_either(align):
    random, rows = Random(0), []
    for number in range(180):
        first, second = random.sample("abcd", 2), random.sample("abcd", 2)
        shared = len({*first} & {*second})
        targets = [{"label": "same" if shared == 2 else "other"}, {"score": 10 + shared}][number % 2]
        rows.append({"utterance": " ".join(first), "utterance2": " ".join(second), **targets})
    model = train(read_examples(rows), "add", epochs=4, align=align, **SMALL)
    figures = model.evaluate(rows)
    assert figures["label_accuracy"] > 0.95 and figures["pearson"] > 0.9
    same, apart, single, _ = model.parse_batch(["a b\tb a", "a b ||| c d", "a b", "a b c d a\tc"])
    assert (same.label, same.score, apart.score) == (
        "same",
        pytest.approx(12, abs=0.4),
        pytest.approx(10, abs=0.4),
    )
    assert same.score == pytest.approx(model.parse("a b\tb a").score)
    assert "two sentences" in single.error


def test_each_sentence_is_perturbed_by_a_share_of_its_own_norm():
    batch = Batch([Sentence(["a", "b"]), Sentence(["c"]), Sentence(["d"])], torch.device("cpu"))
    words = torch.tensor([[3.0, 0], [0, 4], [10, 0], [1, 1]])
    gradient = torch.tensor([[0, 0.06], [-0.08, 0], [0, 7], [0, 0]])
    moves = torch.tensor([[0, 0.3], [-0.4, 0], [0, 1], [0, 0]])
    torch.testing.assert_close(perturbed(words, gradient, batch, 0.1), words + moves)


@pytest.mark.parametrize(
    ("encoder", "dropout", "phrases", "shares"),
    [
        ("cnn", 0.4, False, {0.05}),
        ("cnn", 0.4, True, set()),
        ("cnn", 0, False, set()),
        ("add", 0.4, False, set()),
    ],
)
def test_when_training_is_adversarial(opinions, monkeypatch, encoder, dropout, phrases, shares):
    examples = opinions if phrases else opinions.subset(row._replace(tree=None) for row in opinions.rows)
    seen = set()

    def watched(words, gradient, batch, share):
        seen.add(share)
        return perturbed(words, gradient, batch, share)

    monkeypatch.setattr("semparse.learn.neural.supervised.perturbed", watched)
    train(examples, encoder, epochs=1, size=4, dropout=dropout)
    assert seen == shares


def test_correlations_handle_ties_and_constants():
    assert ranks(np.array([5.0, 1, 5, 9])).tolist() == [2.5, 1, 2.5, 4]
    assert pearson(np.array([1.0, 2, 3]), np.array([1.0, 3, 2])) == pytest.approx(0.5)
    assert pearson(np.array([1.0, 1]), np.array([1.0, 2])) == 0


def test_the_same_seed_gives_the_same_bytes(opinions, tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        train(opinions, "add", epochs=1, seed=seed, size=4).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() != (tmp_path / "c").read_bytes()


def test_an_interrupted_run_keeps_its_best_epoch(opinions, tmp_path):
    opposite = {"positive": "negative", "negative": "positive"}
    dev = opinions.subset(row._replace(label=opposite[row.label]) for row in opinions.rows)
    seen = []

    class Interrupting(Progress):
        def epoch(self, number, figures):
            seen.append(figures["dev_label_accuracy"])

        def advance(self, items):
            if len(seen) == 3:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(opinions, "cnn", dev=dev, progress=Interrupting(), checkpoint=tmp_path / "model", size=8)
    assert load(tmp_path / "model").evaluate(dev)["label_accuracy"] == max(seen) > seen[-1]


@pytest.mark.parametrize(
    ("encoder", "change", "options", "message"),
    [
        ("gru", {}, {}, "no encoder named gru; choose from add"),
        ("add", {}, {"width": 3}, "no option width"),
        ("add", {}, {"size": 10**9}, "--size must be from 2 to"),
        ("add", {}, {"dropout": float("nan")}, "--dropout must be"),
        ("add", {}, {"productions": True}, "--productions is for tree-rnn, tree-lstm"),
        ("add", {}, {"align": True}, "no utterance2"),
        ("tree-rnn", {}, {"productions": True}, "give the answer away"),
        ("tree-rnn", {}, {"derivations": "sample"}, "needs a parser"),
        ("tree-rnn", {"tree": "(X (X a)"}, {}, "line 2: malformed tree"),
        ("add", {"score": "high"}, {}, "line 2: the score high is not a number"),
        ("add", {"score": "inf"}, {}, "line 2: the score inf is not a number"),
        ("add", {"label": None}, {}, "line 2: this row has no label or score"),
        ("add", {"utterance2": "more"}, {}, "line 3: this row has no utterance2"),
    ],
)
def test_bad_input_is_refused_before_training(opinions, encoder, change, options, message):
    examples = opinions.subset([opinions.rows[0]._replace(**change), *opinions.rows[1:]])
    with pytest.raises(SemparseError, match=message):
        train(examples, encoder, **options)


def test_a_file_with_no_target_is_refused(trained):
    rows = read_examples([{"utterance": "a"}, {"utterance": "b"}])
    with pytest.raises(SemparseError, match="nothing to learn"):
        train(rows, "add")
    with pytest.raises(SemparseError, match="add a label column"):
        trained("add").evaluate(rows)


@pytest.mark.parametrize(
    "damage",
    [
        lambda document, arrays: document["settings"].update(size=2000),
        lambda document, arrays: document["task"].update(labels=["one"]),
        lambda document, arrays: document["vocabulary"]["words"].append("more"),
        lambda document, arrays: arrays.pop("head.hidden.bias"),
        lambda document, arrays: arrays["head.hidden.bias"].fill(np.nan),
    ],
)
def test_a_damaged_model_is_one_clear_error(trained, tmp_path, damage):
    stored = trained("lstm").stored()
    stored = stored._replace(arrays={name: array.copy() for name, array in stored.arrays.items()})
    damage(stored.document, stored.arrays)
    write_model(tmp_path / "model", stored)
    with pytest.raises(SemparseError, match="damaged"):
        load(tmp_path / "model")
