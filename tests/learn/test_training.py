import itertools
import random
import zipfile

import pytest

import semparse
from semparse import SemparseError
from semparse.data.examples import read_examples


@pytest.mark.parametrize("grammar", ["arithmetic", "arithmetic-lifted"])
@pytest.mark.parametrize(
    ("supervision", "measure"),
    [("denotation", "denotation_accuracy"), ("logical-form", "logical_form_accuracy")],
)
def test_short_sums_teach_longer_ones(samples, grammar, supervision, measure):
    model = semparse.train(samples / "arithmetic-train.tsv", grammar, supervision=supervision)
    assert model.evaluate(samples / "arithmetic-test.tsv")[measure] == 1


def test_derivations_that_parse_printed_can_be_trained_on(samples, sums):
    teacher, rows = semparse.load(sums), read_examples(samples / "arithmetic-train.tsv").rows
    trees = [
        {"utterance": row.utterance, "derivation": teacher.parse(row.utterance).derivation} for row in rows
    ]
    model = semparse.train(trees, "arithmetic")
    assert model.summary["from"] == "derivation"
    assert model.evaluate(samples / "arithmetic-test.tsv")["logical_form_accuracy"] == 1


def test_the_scan_grammar_learns_invented_words_from_actions():
    acts, turns = (
        {"dax": "I_WALK", "lug": "I_JUMP", "wif": "I_RUN"},
        {"zup": "I_TURN_LEFT", "fep": "I_TURN_RIGHT"},
    )
    phrases = acts | {f"{a} {t}": f"{turns[t]} {acts[a]}" for a in acts for t in turns}
    phrases |= {f"{words} kiki": f"{actions} {actions}" for words, actions in phrases.items()}
    pairs = random.Random(0).sample(list(itertools.product(phrases, repeat=2)), 120)
    rows = [{"utterance": f"{a} blick {b}", "denotation": f"{phrases[b]} {phrases[a]}"} for a, b in pairs]
    model = semparse.train(rows[:60] + [{"utterance": a, "denotation": b} for a, b in acts.items()], "scan")
    assert model.evaluate(rows[60:])["denotation_accuracy"] == 1


def test_context_is_brought_in_when_words_alone_cannot_decide(write):
    rules = (
        'start: side thing  // => $2\nside: "river" | "money"  // => x\nthing: "bank"  // => shore | vault'
    )
    rows = [
        {"utterance": f"{a} bank", "logical_form": b}
        for a, b in [("river", "shore"), ("money", "vault")] * 15
    ]
    assert semparse.train(rows, write("g.lark", rules)).evaluate(rows)["logical_form_accuracy"] == 1


def test_a_dev_file_is_scored_each_epoch(cli, samples):
    data = samples / "arithmetic-train.tsv"
    log = cli(
        "train", data, "-g", "arithmetic", "--dev", samples / "arithmetic-test.tsv", "--epochs", 4
    ).stderr
    assert log.count("dev accuracy") == 4
    assert log.count("objective hinge") == 1


def test_a_users_features_rerank_and_must_be_named_again(write, tmp_path):
    def features(parse):
        return [f"answer is {'even' if parse.denotation % 2 == 0 else 'odd'}"]

    rules = 'start: /\\d+/ "or" /\\d+/  // => $1 | $3'
    pairs = [(1, 2), (4, 3), (5, 8), (6, 9), (7, 10), (12, 11)]
    rows = [{"utterance": f"{a} or {b}", "denotation": b if a % 2 else a} for a, b in pairs]
    semparse.train(rows, write("g.lark", rules), features=features, feature_set="lecture").save(
        tmp_path / "m"
    )
    with pytest.raises(SemparseError, match="--features"):
        semparse.load(tmp_path / "m")
    model = semparse.load(tmp_path / "m", features=features)
    assert [model.parse(text).denotation for text in ("21 or 40", "40 or 21")] == [40, 40]


def test_a_domain_is_a_grammar_and_a_file_of_functions(cli, write):
    write(
        "words.py", "def shout(text):\n    return text.upper()\n\ndef reverse(text):\n    return text[::-1]\n"
    )
    write("g.lark", "start: verb WORD  // => $1($2)\nverb: WORD  // => shout | reverse\nWORD: /\\w+/")
    write("x.tsv", "utterance\tdenotation\nyell hi\tHI\nflip abc\tcba\nyell no\tNO\nflip on\tno\n")
    assert cli("train", "x.tsv", "-g", "g.lark", "--executor", "words.py").exit_code == 0
    assert (
        cli("parse", "-m", "x.model", "--executor", "words.py", "flip star").stdout
        == "reverse('star') = rats\n"
    )
    # The file names the executor, but loading it runs nothing that was not asked for.
    assert cli("parse", "-m", "x.model", "flip star").stdout == "reverse('star')\n"


def test_a_saved_model_parses_as_before_and_saves_the_same_bytes(home, samples, tmp_path):
    home.save(tmp_path / "a")
    loaded = semparse.load(tmp_path / "a")
    loaded.save(tmp_path / "b")
    texts = [row.utterance for row in read_examples(samples / "home-test.tsv").rows]
    assert [p.as_dict() for p in loaded.parse_many(texts)] == [p.as_dict() for p in home.parse_many(texts)]
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_damaged_model_gives_one_clean_error(sums, tmp_path):
    with zipfile.ZipFile(sums) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    generator, refused = random.Random(0), 0
    for _ in range(150):
        name = generator.choice(sorted(members))
        content = bytearray(members[name])
        content[generator.randrange(len(content))] = generator.choice(b'0129-"[,a\xff')
        with zipfile.ZipFile(tmp_path / "bad", "w") as archive:
            for each, data in (members | {name: bytes(content)}).items():
                archive.writestr(each, data)
        try:
            semparse.load(tmp_path / "bad").parse("one plus two").as_dict()
        except SemparseError:
            refused += 1
    assert refused > 30
