"""Trees, words and word vectors on their way in."""

import gzip

import pytest
import torch

from semparse.data import vectors
from semparse.data.trees import read_tree
from semparse.grammar.errors import SemparseError
from semparse.learn.modelfile import reading_model
from semparse.learn.neural import restore, train
from semparse.learn.neural.sentences import split_words
from semparse.learn.neural.vocabulary import Words


def test_every_small_tree_survives_printing(all_trees):
    for tree in all_trees(list("abcde")):
        assert read_tree(str(tree)) == tree


def test_wide_nodes_are_joined_from_the_left_and_chains_collapse():
    tree = read_tree("( S (NP (N cats)) (V like) milk )")
    assert str(tree) == "(S (S' (NP cats) (V like)) (S' milk))"
    assert tree.spans() == [(0, 1), (1, 2), (0, 2), (2, 3), (0, 3)]
    assert tree.productions() == ["S' -> NP V", "S -> S' S'"]


def test_a_tree_may_be_deeper_than_the_call_stack():
    assert read_tree("(X a " * 5000 + "b" + ")" * 5000).heights[-1] == 5000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(X (X a) (X b)", "never closed"),
        ("(X a))", "outside"),
        ("(X a) (X b)", "outside"),
        ("a b", "outside"),
        ("((X a) (X b))", "no tag"),
        ("(", "no tag"),
        ("(X (X) b)", "no words"),
        (" ", "empty"),
    ],
)
def test_a_malformed_tree_is_explained(text, cause):
    with pytest.raises(SemparseError, match=f"malformed tree: .*{cause}"):
        read_tree(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It isn’t Ann's, is it?", "It is n't Ann 's , is it ?"),
        ("It is n't Ann 's , is it ?", "It is n't Ann 's , is it ?"),
        ('("12,500.5 well-made")', '( " 12,500.5 well-made " )'),
        ("打开灯。", "打 开 灯 。"),
    ],
)
def test_text_splits_the_same_whether_or_not_it_was_tokenised(text, words):
    assert split_words(text) == words.split()


def test_leaves_of_training_trees_stay_whole():
    assert split_words("Mr. Oak left.", {"Mr."}) == ["Mr.", "Oak", "left", "."]


def test_an_unknown_word_gets_the_rows_that_it_shares():
    vocabulary = Words.collect(["sadly", "badly", "madly", "it"])
    assert vocabulary.rows("oddly") == vocabulary.rows("sadly")[1:] != []
    assert vocabulary.rows("IT") == vocabulary.rows("it")
    assert vocabulary.rows("qqq") == []


@pytest.mark.parametrize("header", ["", "4 2\n"])
@pytest.mark.parametrize("name", ["vectors.txt", "vectors.txt.gz"])
def test_vectors_of_common_and_wanted_words_are_read(tmp_path, monkeypatch, header, name):
    monkeypatch.setattr(vectors, "COMMON_WORDS", 2)
    text = f"{header}The 1 2 \nthe 0 0\nnew york 9 9\nof 3 4\nrare 5 6\nwanted 7 -8e-1\n".encode()
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith("gz") else text)
    words, table = vectors.read_vectors(tmp_path / name, {"wanted"})
    assert words == ["the", "of", "wanted"]
    assert table.ravel().tolist() == pytest.approx([1, 2, 3, 4, 7, -0.8])


@pytest.mark.parametrize("line", ["b 1", "b 1 x", "b 1 nan", "b 1 1e99"])
def test_a_bad_vector_is_placed(tmp_path, line):
    (tmp_path / "vectors.txt").write_text(f"a 1 2\n{line}\n")
    with pytest.raises(SemparseError, match="line 2: expected a word"):
        vectors.read_vectors(tmp_path / "vectors.txt", set())


SYNONYMS = {"good": [1, 0, 0], "superb": [1, 0.1, 0], "bad": [-1, 0, 0], "dire": [-1, 0, 0.1]}


def text_file(folder):
    (folder / "vectors.txt").write_text("".join(f"{w} {x} {y} {z}\n" for w, (x, y, z) in SYNONYMS.items()))
    return folder / "vectors.txt"


def model_folder(folder):
    tokenizers, safetensors = pytest.importorskip("tokenizers"), pytest.importorskip("safetensors.torch")
    numbers = {word: number for number, word in enumerate([*SYNONYMS, "[UNK]"])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(numbers, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.enable_padding(length=50, pad_id=0)
    tokenizer.save(str(folder / "tokenizer.json"))
    table = torch.tensor([*SYNONYMS.values(), [0, 0, 0]], dtype=torch.bfloat16)
    safetensors.save_file({"embeddings.word_embeddings.weight": table}, folder / "model.safetensors")
    return folder


@pytest.mark.parametrize("source", [text_file, model_folder])
def test_pretrained_vectors_reach_words_that_training_never_saw(tmp_path, opinions, source):
    rows = [opinions.rows[0]._replace(utterance=word, label=word, tree=None) for word in ("good", "bad")]
    options = {"vectors": str(source(tmp_path)), "size": 8, "dropout": 0.0, "learning_rate": 0.02}
    model = train(opinions.subset(rows), "add", epochs=1, **options)
    for file in tmp_path.iterdir():
        file.unlink()
    model.save(tmp_path / "model")
    with reading_model(tmp_path / "model") as stored:
        assert [result.label for result in restore(stored).parse_batch(["superb", "dire"])] == ["good", "bad"]


def test_missing_vectors_are_one_clear_error(tmp_path, opinions):
    with pytest.raises(SemparseError, match="cannot be read: No such file"):
        train(opinions, "add", vectors=str(tmp_path / "glove.txt"))
    with pytest.raises(SemparseError, match=r"tokenizer\.json|pip install"):
        train(opinions, "add", vectors=str(tmp_path))
