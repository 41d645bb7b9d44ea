"""Neural scores in the chart, and tree encoders as rerankers."""

import json
import re
import shutil
from functools import partial
from random import Random

import numpy as np
import pytest
import torch

import semparse
from semparse import Executor, Progress, SemparseError
from semparse.data.examples import read_examples
from semparse.grammar.logic.printing import show
from semparse.learn.losses import Hinge, LabelCost, likelihood
from semparse.learn.modelfile import reading_model, write_model
from semparse.learn.neural.scoring.objectives import chart_loss
from semparse.learn.neural.scoring.trees import tree_of
from semparse.learn.recombination import Recombiner
from semparse.learn.training import read_targets

PLACES = ["hall", "den", "attic", "porch"]
ROWS = [
    {"utterance": f"{verb} the {place} door", "logical_form": f"{meaning}(door({place}))"}
    for verb, meaning in [("open", "open"), ("close", "close")]
    for place in PLACES
]
SMALL = {"epochs": 2, "size": 16, "batch_size": 4}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tiny BERT in which "unbar" has the vector of "open", and "shut" that of "close"."""
    transformers, tokenizers = pytest.importorskip("transformers"), pytest.importorskip("tokenizers")
    words = ["[PAD]", "[UNK]", "open", "close", "unbar", "shut", "the", "door", "##s", *PLACES]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece({word: n for n, word in enumerate(words)}))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    model = transformers.BertModel(
        transformers.BertConfig(vocab_size=len(words), max_position_embeddings=14, **sizes)
    )
    table = model.get_input_embeddings().weight.data
    table[4:6] = table.mul_(50)[2:4]
    path = tmp_path_factory.mktemp("tiny-bert")
    model.save_pretrained(path)
    tokenizer.save(str(path / "tokenizer.json"))
    return path


@pytest.fixture(scope="module")
def pretrained(folder, tmp_path_factory):
    """A parser, and its file. The folder that its encoder came from is gone."""
    copy = shutil.copytree(folder, tmp_path_factory.mktemp("copy") / "tiny")
    parser = semparse.train(ROWS, encoder=str(copy), epochs=2, learning_rate=0.02)
    shutil.rmtree(copy)
    parser.save(path := copy.with_name("doors.model"))
    return parser, path


def targets_of(parser, rows):
    return read_targets(parser.grammar, read_examples(rows), "logical-form", Executor(), Progress())[1]


@pytest.mark.parametrize("name", ["likelihood", "hinge by label", "hinge by meaning"])
def test_the_charts_gradient_agrees_with_finite_differences(name, home, samples):
    loss = {
        "likelihood": partial(likelihood, effort=100),
        "hinge by label": Hinge(home.grammar, LabelCost(home.grammar)),
        "hinge by meaning": Hinge(home.grammar, None),
    }[name]
    examples, generator = read_examples(samples / "home-train.tsv"), torch.Generator().manual_seed(0)
    for target in targets_of(home, examples.subset(examples.rows[:4])):
        base = home.grammar.unweighted(len(target.sentence.tokens))
        draw = partial(torch.randn, base.tokens.shape, dtype=torch.float64, generator=generator)
        tokens = draw().requires_grad_()
        chart_loss(loss, target, base, tokens)[0].backward()
        for direction in (tokens.grad.sign(), draw(), draw()):
            up, down = (
                chart_loss(loss, target, base, tokens.detach() + h * direction)[0] for h in (1e-6, -1e-6)
            )
            slope = (tokens.grad * direction).sum().item()
            assert slope == pytest.approx((up - down).item() / 2e-6, rel=0.02, abs=0.02)
        assert tokens.grad.abs().sum() > 1


def test_a_pretrained_encoder_reads_words_that_training_never_saw(pretrained):
    texts, forms = ["unbar the den door", "shut the den door"], ["open(door(den))", "close(door(den))"]
    assert [parse.logical_form for parse in semparse.train(ROWS).parse_many(texts)] != forms
    assert [parse.logical_form for parse in pretrained[0].parse_many(texts)] == forms


def test_input_outside_the_domain_is_still_declined(pretrained):
    assert "outside the model's domain" in pretrained[0].parse("water my ferns please").error


def test_the_file_stands_alone_and_a_batch_changes_nothing(pretrained):
    parser, path = pretrained
    texts = [
        "open the hall doors",
        "",
        "close the den door " + "the " * 30,
        "shut, the porch door\udcff",
        "?",
    ]
    have, want = semparse.load(path).parse_many(texts), map(parser.parse, texts)
    for one, other in zip(have, want, strict=True):
        assert (one.logical_form, one.score) == (other.logical_form, pytest.approx(other.score, abs=1e-3))
    with reading_model(path) as stored:
        assert str(path.parent) not in json.dumps(stored.document)


@pytest.mark.parametrize(
    "claim",
    [{"num_hidden_layers": 10**9}, {"hidden_size": 2**20}, {"model_type": "llama"}, {"vocab_size": "x"}],
)
def test_a_false_configuration_is_a_clean_error(claim, pretrained, tmp_path):
    with reading_model(pretrained[1]) as stored:
        stored.document["scorer"]["model"]["encoder"]["config"] |= claim
        write_model(tmp_path / "false.model", stored)
    with pytest.raises(SemparseError, match=r"damaged|cannot score"):
        semparse.load(tmp_path / "false.model")


def test_a_folder_never_gets_its_code_run(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    (copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((copy / "config.json").read_text()) | {"auto_map": {"AutoModel": "own.Model"}}
    (copy / "config.json").write_text(json.dumps(config))
    assert semparse.train(ROWS, encoder=str(copy), epochs=1).scorer
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("encoder", "source"), [("bilstm", "logical-form"), ("cnn", "denotation"), ("tree-lstm", "denotation")]
)
def test_our_encoders_change_a_parsers_scores_and_survive_its_file(encoder, source, samples, tmp_path):
    examples = read_examples(samples / "arithmetic-train.tsv")
    few = examples.subset(examples.rows[:120])
    parser = semparse.train(
        few, "arithmetic", supervision=source, encoder=encoder, dev=few.subset(few.rows[:9]), **SMALL
    )
    parser.save(tmp_path / "sums.model")
    have, want = (
        each.parse("two plus three times four", 3)
        for each in (semparse.load(tmp_path / "sums.model"), parser)
    )
    assert (have.denotation, have.score) == (14, pytest.approx(want.score, abs=1e-4))
    parser.scorer = None
    assert parser.parse("two plus three times four", 3).score != pytest.approx(have.score, abs=1e-4)


def test_a_tree_encoder_learns_to_rank_the_right_reading_first():
    parser = semparse.train(ROWS, encoder="tree-rnn", **SMALL | {"dropout": 0.0, "learning_rate": 0.02})
    for row in ROWS:
        best = parser.parse(row["utterance"], 8)
        readings = [best, *best.alternatives]
        assert len(readings) > 2
        assert readings[np.argmax(parser.scorer.bonuses(readings))].logical_form == row["logical_form"]


def test_a_derivation_becomes_a_tree_of_its_names_and_words():
    sentence = tree_of(semparse.load_grammar("arithmetic").parse("minus one"))
    assert [word for word in sentence.words if word[0] != "<"] == ["minus", "one"]
    assert "<sign:neg>" in sentence.words
    assert "sign:neg -> sign:neg word" in sentence.trees[0].productions()


def test_recombined_examples_are_new_and_mean_what_they_say():
    parser = semparse.load_grammar("arithmetic-gold")
    rows = [
        {"utterance": "minus one plus two times three", "logical_form": "+(neg(1), *(2, 3))"},
        {"utterance": "minus four plus five times six", "logical_form": "+(neg(4), *(5, 6))"},
    ]
    scored = ((each, parser.grammar.unweighted(6)) for each in targets_of(parser, rows))
    made = {
        each.sentence.text: show(each.form)
        for each in Recombiner(parser.grammar, scored).sample(40, Random(0))
    }
    assert made == {row["utterance"]: row["logical_form"] for row in rows} | {
        "minus one plus five times six": "+(neg(1), *(5, 6))",
        "minus four plus two times three": "+(neg(4), *(2, 3))",
    }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--encoder", "rl-spinn"], "draws its own trees"),
        (["--encoder", "bert"], "no encoder named bert"),
        (["--encoder", "./"], "Hugging Face|cannot score"),
        (["--encoder", "./", "--size", "8"], "has its own size"),
        (["--encoder", "cnn", "--align"], "--align is not an option for a parser"),
    ],
)
def test_a_bad_encoder_is_told_before_training(flags, message, cli, samples):
    result = cli("train", samples / "home-train.tsv", *flags)
    assert result.exit_code == 2
    assert re.search(message, result.stderr)
    assert "epoch" not in result.stderr


def test_a_file_with_no_header_gives_a_classifier_or_a_parser_by_its_look(write):
    forms = write("forms.tsv", "".join("\t".join(row.values()) + "\n" for row in ROWS))
    labels = write("labels.tsv", "".join(f"{row['utterance']}\t{n // 4}\n" for n, row in enumerate(ROWS)))
    assert (
        semparse.train(forms, encoder="add", **SMALL).parse("open the den door").logical_form
        == "open(door(den))"
    )
    assert semparse.train(labels, encoder="add", **SMALL).parse("open the den door").label in ("0", "1")
